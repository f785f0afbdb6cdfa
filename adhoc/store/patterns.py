"""The table `patterns`: what LEARN RELATION found, and what the user adds."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from adhoc.model.errors import AdhocError
from adhoc.model.patterns import is_telling, read_pattern
from adhoc.model.relation import Relation
from adhoc.store.database import HOME, Database

OWN_SCORE = 0.9
"""Of a pattern that the user gives without a score."""
MOST_PHRASES = 20
_COLUMNS = {
    "relation": "VARCHAR",
    "pattern": "VARCHAR",
    "score": "DOUBLE",
    "pairs": "BIGINT",
    "iteration": "INTEGER",
}


class LearnedPattern(NamedTuple):
    text: str
    score: float
    pairs: int
    """How many of the relation's pairs it matched."""
    iteration: int


def insert_learned(db: Database, relation: str, patterns: Iterable[LearnedPattern]) -> None:
    db.insert("patterns", _COLUMNS, [(relation, *pattern) for pattern in patterns])


def delete_learned(db: Database, relation: str) -> None:
    """The user's own stay, to start the next LEARN RELATION from."""
    db.run(f"DELETE FROM {HOME}.patterns WHERE relation = ? AND iteration IS NOT NULL", relation)


def with_patterns(relation: Relation, scores: Mapping[str, float]) -> Relation:
    """A learned relation is also searched for with the words of its patterns."""
    if not scores:
        return relation
    relation = replace(relation, patterns=tuple(scores.items()))
    if not relation.learned:
        return relation
    best = sorted(scores, key=lambda text: -scores[text])
    phrases = [phrase for text in best for phrase in read_pattern(text).phrases()[:1]]
    telling = [phrase for phrase in phrases if any(map(is_telling, phrase.split()))]
    keywords = [*list(dict.fromkeys(telling))[:MOST_PHRASES], *relation.keywords]
    return replace(relation, keywords=tuple(dict.fromkeys(keywords or phrases[:MOST_PHRASES])))


def checked_pattern(
    relations: Mapping[str, Relation], name: str | None, text: str | None, score: float | None
) -> tuple[str, str, float]:
    """A row as it is used. Its relation need not exist yet."""
    name = (name or "").strip().lower()
    if not name:
        raise AdhocError("a pattern needs the name of its relation")
    if score is not None and not 0 <= score <= 1:
        raise AdhocError("a score is from 0 to 1")
    relation = relations.get(name)
    read_pattern(text or "", relation and tuple(key.name for key in relation.keys))
    return name, text or "", OWN_SCORE if score is None else score

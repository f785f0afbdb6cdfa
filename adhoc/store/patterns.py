"""The table `patterns`: what LEARN RELATION found, and what the user adds."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from adhoc.model.errors import AdhocError
from adhoc.model.patterns import read_pattern
from adhoc.model.relation import Relation
from adhoc.store.database import HOME, Database

OWN_SCORE = 0.9
"""Of a pattern that the user gives without a score."""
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

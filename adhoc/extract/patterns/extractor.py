"""Reads a relation with its patterns."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import lru_cache
from statistics import fmean

from adhoc.extract.patterns.arguments import TokenizedSentence, keys_of
from adhoc.extract.patterns.matching import Matcher
from adhoc.extract.patterns.name_types import have_types, prepare_name_types
from adhoc.extract.patterns.screen import Screen, traits_of
from adhoc.model.errors import AdhocError
from adhoc.model.mention import Finding
from adhoc.model.page import Passage
from adhoc.model.patterns import read_pattern
from adhoc.model.relation import Relation

VERSION = "patterns-1"


class PatternExtractor:
    version = VERSION

    def extract(
        self, relation: Relation, passages: Sequence[Passage]
    ) -> list[list[Finding] | None]:
        reader = _reader(relation, relation.patterns)
        return [list(reader.findings(passage)) for passage in passages]


def version_with(relation: Relation) -> str:
    """Changes with the relation's patterns, which only a learned one's fingerprint does."""
    return f"{VERSION}-{hashlib.sha256(repr(relation.patterns).encode()).hexdigest()[:16]}"


def require_patterns(relation: Relation) -> None:
    """Fails without patterns, or without the model that their matches are checked by."""
    if not relation.patterns:
        raise AdhocError(
            f"{relation.name} has no patterns to be read with: INSERT INTO patterns (relation, "
            f"pattern) VALUES ('{relation.name}', '...')"
            + ("" if relation.learned else ", or use another --extractor")
        )
    if relation.screen and Screen.of(relation).checked:
        prepare_name_types()


class _PatternReader:
    def __init__(self, relation: Relation, patterns: Sequence[tuple[str, float]]) -> None:
        require_patterns(relation)
        self._names = tuple(key.name for key in relation.keys)
        parsed = [read_pattern(text, self._names) for text, _ in patterns]
        self._types = [key.type for key in relation.keys]
        self._patterns = patterns
        self._screen = screen = Screen.of(relation)
        self._vague = frozenset(screen.vague)
        self._matcher = Matcher(parsed, screen.forms, frozenset(screen.known))

    def findings(self, passage: Passage) -> Iterator[Finding]:
        screen = self._screen
        matches = list(self._matcher.matches(TokenizedSentence(passage.sentence)))
        for spellings, context, numbers in matches:
            keys = keys_of(self._types, spellings)
            is_sound = screen.has_types(spellings) and screen.is_delimited(
                spellings, context, passage
            )
            if not is_sound or screen.is_barred(keys):
                continue
            scores = dict(self._patterns[number] for number in numbers)
            if self._vague.issuperset(scores) and not (
                screen.is_anchored(keys)
                and not screen.is_chained(spellings, context, (each[:2] for each in matches))
                and screen.margin(traits_of(spellings, context, passage)) >= 0
            ):
                continue
            if not all(have_types(screen.claims(self._types, spellings, passage))):
                continue
            spans = dict(zip(self._names, spellings, strict=True))
            yield Finding(spans, round(fmean(scores.values()), 3), tuple(scores))


_reader = lru_cache(maxsize=8)(_PatternReader)

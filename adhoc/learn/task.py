"""What a learner is given, and what it gives back after each iteration."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from adhoc.extract.patterns.arguments import keys_of
from adhoc.extract.patterns.screen import Pair, Screen
from adhoc.learn.merging import LEAST_PAIRS
from adhoc.learn.occurrences import Occurrence, Types
from adhoc.model.errors import AdhocError
from adhoc.model.patterns import Pattern, read_pattern
from adhoc.model.relation import ColumnType, Relation

MOST_PATTERNS = 100


class LearningTask:
    """A relation to be learned. Fails for too few seeds, or one of the wrong type."""

    def __init__(self, relation: Relation) -> None:
        first, second = relation.keys
        self.relation = relation
        self.columns = first.name, second.name
        self.types: Types = first.type, second.type
        self.seeds: dict[Pair, Pair] = {}
        """Their spellings, by their keys."""
        for seed in relation.seeds:
            self.seeds.setdefault(self._checked_keys(seed), self._as_pages_write(seed))
        self.given = {read_pattern(text, self.columns): score for text, score in relation.patterns}
        """The user's own patterns, which are always kept."""
        if len(self.seeds) < LEAST_PAIRS and not (self.given or relation.keywords):
            raise AdhocError(
                f"{relation.name} needs at least {LEAST_PAIRS} different seeds, and has "
                f"{len(self.seeds)}. About ten work well: name their file or table after FROM. "
                "Or add KEYWORDS, or first insert a pattern into the table patterns"
            )

    def _checked_keys(self, seed: Pair) -> Pair:
        keys = keys_of(self.types, seed)
        for column, key, text in zip(self.relation.keys, keys, seed, strict=True):
            if not any(map(str.isalnum, key)):
                raise AdhocError(f"{text!r} in the seeds is no {column.type}, as {column.name} is")
        return keys

    def _as_pages_write(self, seed: Pair) -> Pair:
        """Pages write 4,200 where a table has 4200."""
        first, second = (
            f"{int(text):,}" if kind is ColumnType.INTEGER and text.isdecimal() else text
            for kind, text in zip(self.types, seed, strict=True)
        )
        return first, second


@dataclass(frozen=True)
class IterationResult:
    screen: Screen
    patterns: Mapping[Pattern, float]
    """With their scores, best first."""
    pairs: Mapping[Pair, Sequence[Occurrence]]
    """Where the patterns found each."""
    confidences: Mapping[Pair, float]
    keywords: Sequence[str] = ()
    """What later queries search for, besides the words of the patterns."""

"""What the ways of learning share: their sources, their time, and the shape of their result."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from adhoc.engine.query.page_finder import PageFinder
from adhoc.extract.patterns.arguments import Form, form_of, keys_of
from adhoc.extract.patterns.screen import Pair, Screen
from adhoc.learn.sightings import Sighting, Types
from adhoc.model.page import Page
from adhoc.model.patterns import Pattern, read_pattern
from adhoc.model.relation import ColumnType, Relation
from adhoc.search.protocol import KeywordQuery

T = TypeVar("T")

MOST_PATTERNS = 100
PAIRS_SEARCHED = 30
"""In one iteration."""
PAIR_PAGES = 400
"""The most that one iteration takes from each backend."""
MOST_OF_A_PAIR = 40  # occurrences; a famous pair has thousands
SEEDS_SHARE = 0.45
"""Of all the time that is left: without the seeds' pages there is nothing to go on."""
PAIRS_SHARE, DELIBERATION_SHARE = 0.3, 0.3  # of an iteration's time


@dataclass(frozen=True)
class Harvest:
    """What is known at the end of an iteration."""

    screen: Screen
    patterns: Mapping[Pattern, float]
    """With their scores, best first."""
    pairs: Mapping[Pair, Sequence[Sighting]]
    """Where the patterns found each. A seed that they missed has its occurrences instead."""
    confidences: Mapping[Pair, float]
    keywords: Sequence[str] = ()
    """What later queries search for, besides the words of the patterns."""


@dataclass
class Study:
    relation: Relation
    finder: PageFinder
    iterations: int
    ends: float
    """In seconds of the run."""
    iteration: int = 0
    deliberation: float = 0.0
    """The seconds that the last iteration spent on anything but searching."""
    occurrences: dict[Pair, list[Sighting]] = field(default_factory=dict)
    """Of the pairs that were searched for."""

    def __post_init__(self) -> None:
        first, second = self.relation.keys
        self.types: Types = first.type, second.type
        self.seeds = {
            keys_of(self.types, seed): self._written(seed) for seed in self.relation.seeds
        }
        self.given = {
            read_pattern(text, (first.name, second.name)): score
            for text, score in self.relation.patterns
        }
        """The user's own patterns, which are always kept."""

    def _written(self, seed: Pair) -> Pair:
        """Pages write 4,200 where a table has 4200."""
        first, second = (
            f"{int(text):,}" if kind is ColumnType.INTEGER and text.isdecimal() else text
            for kind, text in zip(self.types, seed, strict=True)
        )
        return first, second

    @property
    def _left(self) -> float:
        return max(self.ends - self.finder.clock.seconds, 0)

    def seconds(self, share: float) -> float:
        """That share of the time that this iteration has for searching."""
        rounds = self.iterations - self.iteration + 1
        # With little time, a few whole iterations find more than many that only deliberate.
        while rounds > 1 and self._left / rounds < 3 * self.deliberation:
            rounds -= 1
        own = self._left / rounds
        return share * max(own - max(1.5 * self.deliberation, DELIBERATION_SHARE * own), 0)

    def unsearched(self, pairs: Mapping[Pair, Pair]) -> dict[Pair, Pair]:
        """The first of the pairs whose turn it is."""
        waiting = [keys for keys in pairs if keys not in self.occurrences]
        return {keys: pairs[keys] for keys in waiting[:PAIRS_SEARCHED]}

    async def search_pairs(
        self, pairs: Mapping[Pair, Pair], job: Callable[[Page], T]
    ) -> dict[str, T]:
        has_seeds = not self.seeds.keys().isdisjoint(pairs)
        found = await self.finder.search(
            self.relation.name,
            {pair_query(pair): job for pair in pairs.values()},
            pages=PAIR_PAGES,
            depth=4 if has_seeds else 1,
            seconds=SEEDS_SHARE * self._left if has_seeds else self.seconds(PAIRS_SHARE),
        )
        for keys, pair in pairs.items():  # the others get their turn in the next iteration
            if self.finder.was_answered(pair_query(pair)):
                self.occurrences.setdefault(keys, [])
        return found

    def note_occurrences(self, found: Iterable[Sighting]) -> None:
        for each in found:
            own = self.occurrences.setdefault(each.keys, [])
            if len(own) < MOST_OF_A_PAIR and each not in own:
                own.append(each)

    async def search_patterns(
        self, jobs: Mapping[KeywordQuery, Callable[[Page], T]], pages: int
    ) -> dict[str, T]:
        seconds = self.seconds(1)
        return await self.finder.search(
            self.relation.name, jobs, pages=pages, depth=10, seconds=seconds
        )

    def forms(self) -> tuple[Form, Form]:
        """A text column is written as the pages write its seeds."""
        written = [
            own[0].spellings for k, own in self.occurrences.items() if own and k in self.seeds
        ]
        forms = [form_of(kind) for kind in self.types]
        for side in (side for side, kind in enumerate(self.types) if kind is ColumnType.TEXT):
            in_lower_case = Counter(spellings[side].islower() for spellings in written)
            if in_lower_case[True] > in_lower_case[False]:
                forms[side] = Form.WORD
        return forms[0], forms[1]


def pair_query(spellings: Pair) -> KeywordQuery:
    return KeywordQuery(spellings[0], keywords=(spellings[1],))


def phrase_query(phrases: Sequence[str]) -> KeywordQuery:
    """A query holds two exact phrases at most, so the words of the others go singly."""
    return KeywordQuery(phrases[0] if phrases else None, tuple(phrases[2:]), tuple(phrases[1:2]))

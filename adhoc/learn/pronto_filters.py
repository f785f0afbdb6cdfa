"""The paper's five ways to score a pattern."""

import asyncio
import math
import random
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from adhoc.engine.query.page_finder import PageFinder
from adhoc.extract.patterns.screen import Pair
from adhoc.learn.occurrences import FindMatches, Occurrence
from adhoc.learn.schedule import Schedule
from adhoc.learn.searches import LearnerSearches, pair_query, phrase_query
from adhoc.learn.task import LearningTask
from adhoc.model.page import Page
from adhoc.model.patterns import ANY, Pattern
from adhoc.search.protocol import KeywordQuery

SUBSET = 10
"""The accepted pairs over which a pattern's PMI is averaged."""
MOST_COUNTED = 300
"""The patterns whose PMI is worked out: those that match most pairs."""
COUNTING_SHARE = 0.3  # of an iteration's time

Matched = Mapping[Pattern, Sequence[Occurrence]]
"""Each pattern's matches among the occurrences of the accepted pairs."""


class Cooccurrence(NamedTuple):
    """|t1, p, t2| in the paper, where None stands for its `*`."""

    first: str | None
    pattern: Pattern | None
    second: str | None


Count = Callable[[str | None, Pattern | None, str | None], int]


def pmi1(count: Count, t1: str, p: Pattern, t2: str) -> float:
    return count(t1, p, t2) / count(t1, None, t2)


def pmi2(count: Count, t1: str, p: Pattern, t2: str) -> float:
    return math.log(count(t1, p, t2) / (count(None, p, None) * count(t1, None, t2)))


def pmi3(count: Count, t1: str, p: Pattern, t2: str) -> float:
    together = count(t1, p, t2) * count(None, p, None)
    return math.log(together / (count(t1, p, None) * count(None, p, t2)))


MEASURES = {"pmi1": pmi1, "pmi2": pmi2, "pmi3": pmi3}


class PatternFilter:
    def __init__(
        self,
        name: str,
        task: LearningTask,
        searches: LearnerSearches,
        finder: PageFinder,
        schedule: Schedule,
    ) -> None:
        self._name, self._task, self._searches = name, task, searches
        self._finder, self._schedule = finder, schedule
        self._random = random.Random(repr(sorted(task.seeds)))
        self._drawn: dict[Pattern, float] = {}
        self._hits: dict[KeywordQuery, int] = {}

    async def scores(self, matched: Matched, accepted: Mapping[Pair, Pair]) -> dict[Pattern, float]:
        """From 0 to 1."""
        pairs = {pattern: {each.keys for each in own} for pattern, own in matched.items()}
        if self._name == "random":
            return {each: self._drawn.setdefault(each, self._random.random()) for each in pairs}
        if self._name == "precision":
            return {pattern: len(own) / max(len(accepted), 1) for pattern, own in pairs.items()}
        seen = sorted(set().union(*pairs.values()))
        subset = self._random.sample(seen, min(SUBSET, len(seen)))
        counted = sorted(pairs, key=lambda pattern: -len(pairs[pattern]))[:MOST_COUNTED]
        cases = [(t[0], p, t[1]) for p in counted for t in subset if t in pairs[p]]
        values = await self._measured(cases, matched, {keys: accepted[keys] for keys in subset})
        # A pair that a pattern does not match has no finite logarithm, and counts as the lowest.
        low = 0.0 if self._name == "pmi1" else min(values, default=0.0) - 1
        high = max([*values, low + 1])
        scores = dict.fromkeys(pairs, 0.0)
        for (_, pattern, _), value in zip(cases, values, strict=True):
            scores[pattern] += (value - low) / (high - low) / len(subset)
        return scores

    async def _measured(
        self,
        cases: Sequence[tuple[str, Pattern, str]],
        matched: Matched,
        subset: Mapping[Pair, Pair],
    ) -> list[float]:
        measure = MEASURES[self._name]
        events: dict[Cooccurrence, None] = {}

        def note(first: str | None, pattern: Pattern | None, second: str | None) -> int:
            events[Cooccurrence(first, pattern, second)] = None
            return 1

        for case in cases:
            measure(note, *case)
        counts = await self._from_hits(events, subset) or await self._from_text(events, matched)
        # Each event was seen at least once, whatever a backend says.
        return [
            measure(lambda *event: max(counts[Cooccurrence(*event)], 1), *case) for case in cases
        ]

    async def _from_hits(
        self, events: Iterable[Cooccurrence], subset: Mapping[Pair, Pair]
    ) -> dict[Cooccurrence, int] | None:
        written = [{keys[side]: pair[side] for keys, pair in subset.items()} for side in (0, 1)]

        def query(event: Cooccurrence) -> KeywordQuery:
            pair = written[0].get(event.first or "", ANY), written[1].get(event.second or "", ANY)
            return phrase_query(event.pattern.phrases(*pair)) if event.pattern else pair_query(pair)

        queries = {event: query(event) for event in events}
        unknown = [each for each in dict.fromkeys(queries.values()) if each not in self._hits]
        seconds = COUNTING_SHARE * self._schedule.seconds_to_search
        if (backend := self._finder.counter(len(unknown), seconds)) is None:
            return None
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                for each in unknown:
                    total = await self._finder.count(backend, self._task.relation.name, each)
                    if total is None:
                        return None
                    self._hits[each] = total
                return {event: self._hits[each] for event, each in queries.items()}
        return None

    async def _from_text(
        self, events: Mapping[Cooccurrence, None], matched: Matched
    ) -> Counter[Cooccurrence]:
        """Pages again, among those that hold an occurrence of an accepted pair."""
        counts: Counter[Cooccurrence] = Counter()
        for (first, second), own in self._searches.occurrences.items():
            counts[Cooccurrence(first, None, second)] = len({each.url for each in own})
        patterns = list(dict.fromkeys(event.pattern for event in events if event.pattern))
        job = _FindCooccurrences(
            FindMatches(self._task.types, self._searches.forms(), patterns), frozenset(events)
        )
        jobs = {each.url: job for pattern in patterns for each in matched[pattern]}
        for on_page in (await self._finder.revisit(jobs)).values():
            counts.update(on_page)
        return counts


@dataclass(frozen=True)
class _FindCooccurrences:
    """A worker's job: which of the events a page holds."""

    matches: FindMatches
    wanted: frozenset[Cooccurrence]

    def __call__(self, page: Page) -> frozenset[Cooccurrence]:
        return self.wanted.intersection(
            Cooccurrence(first, pattern, second)
            for each in self.matches(page)
            for pattern in each.patterns
            for first in (each.keys[0], None)
            for second in (each.keys[1], None)
        )

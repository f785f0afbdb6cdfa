"""A learner's searches, for pairs and for patterns, and where the pairs were found."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from adhoc.engine.query.page_finder import PageFinder
from adhoc.extract.patterns.arguments import Form, form_of
from adhoc.extract.patterns.screen import Pair
from adhoc.learn.occurrences import Occurrence
from adhoc.learn.schedule import Schedule
from adhoc.learn.task import LearningTask
from adhoc.model.page import Page
from adhoc.model.relation import ColumnType
from adhoc.search.protocol import KeywordQuery

T = TypeVar("T")

PAIRS_SEARCHED = 30  # in an iteration
PAIR_PAGES = 400  # in an iteration, from each backend
MOST_OF_A_PAIR = 40  # occurrences; a famous pair has thousands
SEEDS_SHARE = 0.45
"""Of all the time that is left: without the seeds' pages there is little to go on."""
PAIRS_SHARE = 0.3  # of an iteration's time


class LearnerSearches:
    def __init__(self, task: LearningTask, finder: PageFinder, schedule: Schedule) -> None:
        self._task, self._finder, self._schedule = task, finder, schedule
        self._name = task.relation.name
        self.occurrences: dict[Pair, list[Occurrence]] = {}
        """Of the pairs that were searched for."""

    def unsearched(self, pairs: Mapping[Pair, Pair]) -> dict[Pair, Pair]:
        """The first of the pairs whose turn it is."""
        waiting = [keys for keys in pairs if keys not in self.occurrences]
        return {keys: pairs[keys] for keys in waiting[:PAIRS_SEARCHED]}

    async def for_pairs(self, pairs: Mapping[Pair, Pair], job: Callable[[Page], T]) -> dict[str, T]:
        depth, seconds = 4, SEEDS_SHARE * self._schedule.seconds_left
        if self._task.seeds.keys().isdisjoint(pairs):
            depth, seconds = 1, PAIRS_SHARE * self._schedule.seconds_to_search
        jobs = {pair_query(pair): job for pair in pairs.values()}
        found = await self._finder.search(
            self._name, jobs, pages=PAIR_PAGES, depth=depth, seconds=seconds
        )
        for keys, pair in pairs.items():  # the others get their turn in the next iteration
            if self._finder.was_answered(pair_query(pair)):
                self.occurrences.setdefault(keys, [])
        return found

    async def for_patterns(
        self, jobs: Mapping[KeywordQuery, Callable[[Page], T]], pages: int, share: float = 1
    ) -> dict[str, T]:
        seconds = share * self._schedule.seconds_to_search
        return await self._finder.search(self._name, jobs, pages=pages, depth=10, seconds=seconds)

    def note(self, found: Iterable[Occurrence]) -> None:
        for each in found:
            own = self.occurrences.setdefault(each.keys, [])
            if len(own) < MOST_OF_A_PAIR and each not in own:
                own.append(each)

    def occurrences_of(self, pairs: Iterable[Pair]) -> list[Occurrence]:
        return [each for keys in pairs for each in self.occurrences.get(keys, ())]

    def forms(self) -> tuple[Form, Form]:
        """A text column is written as the pages write its seeds."""
        types, seeds = self._task.types, self._task.seeds
        written = [own[0].spellings for k, own in self.occurrences.items() if own and k in seeds]
        forms = [form_of(kind) for kind in types]
        for side in (side for side, kind in enumerate(types) if kind is ColumnType.TEXT):
            in_lower_case = Counter(spellings[side].islower() for spellings in written)
            if in_lower_case[True] > in_lower_case[False]:
                forms[side] = Form.WORD
        return forms[0], forms[1]


def pair_query(spellings: Pair) -> KeywordQuery:
    return KeywordQuery(spellings[0], keywords=(spellings[1],))


def phrase_query(phrases: Sequence[str]) -> KeywordQuery:
    """A query holds two exact phrases at most, so the words of the others go singly."""
    return KeywordQuery(phrases[0] if phrases else None, tuple(phrases[2:]), tuple(phrases[1:2]))

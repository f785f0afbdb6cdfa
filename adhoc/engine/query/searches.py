"""Decides which search to send next, and keeps to each backend's pace."""

import asyncio
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from adhoc.engine.query.context import Context
from adhoc.engine.query.fetch_queue import Supply
from adhoc.engine.query.goals import PROMISING, Goal
from adhoc.engine.query.queues import BestFirst
from adhoc.model.run import SearchRecord
from adhoc.search.protocol import KeywordQuery, Results, SearchBackend, SearchError

FIRST_PROMISE = 0.7
"""What a search is expected to pay before it is tried, in facts for each usual passage read."""
NEXT_PHRASE = 0.93
WITHOUT_KEYWORDS = 0.02
PHRASES_FOR_A_NAME = 3  # with a backend that takes one at a time
RANKING_COST = 0.25  # of a page, in passages read
SEARCH_COST = 0.5
TRIES = 3
LOCAL_AT_ONCE = 2
SHARED_HITS = 3
TURN_CHECK = 0.02  # seconds
CREDENTIALS = re.compile(r"(?<=:)//[^/?#]*@")


@dataclass(eq=False, slots=True)
class Search:
    """One query to one backend, and how far its results have been paged."""

    goal: Goal
    backend: SearchBackend
    query: KeywordQuery
    promise: float
    cursor: str | None = None
    done: bool = False
    failures: int = 0
    last_results: int | None = None

    @property
    def identity(self) -> str:
        return f"{self.backend.name}|{self.goal.identity}|{'|'.join(self.query.keywords)}"

    @property
    def is_worthwhile(self) -> bool:
        return not self.done and self.promise >= PROMISING


@dataclass(slots=True)
class Pace:
    next_start: float = 0.0
    refusal: str = ""
    """Why the backend asked to be left alone until then, if it did."""


def searches_for(goal: Goal, backend: SearchBackend) -> Iterator[Search]:
    """Best first. The last has no keywords, so that with time enough nothing is missed."""
    ranker, narrow = goal.ranker, goal.name is not None or bool(goal.topics)
    groups: list[tuple[str, ...]] = [(phrase,) for phrase in ranker.keywords]
    if backend.capabilities.any_of:
        listed = goal.relation.keywords or ranker.query
        groups = [listed] if narrow else [ranker.query, *groups, listed]
    elif narrow:
        groups = [(phrase,) for phrase in goal.relation.keywords[:PHRASES_FOR_A_NAME]]
    groups = list(dict.fromkeys(filter(None, groups)))
    for place, keywords in enumerate(groups):
        yield _search(goal, backend, keywords, FIRST_PROMISE * NEXT_PHRASE**place)
    if narrow or backend.capabilities.local:
        # A pattern such as "{city} , {country}" has no word to search for.
        is_last_resort = groups and not (narrow and goal.relation.learned)
        yield _search(goal, backend, (), WITHOUT_KEYWORDS if is_last_resort else FIRST_PROMISE)


def _search(
    goal: Goal, backend: SearchBackend, keywords: tuple[str, ...], promise: float
) -> Search:
    return Search(
        goal, backend, KeywordQuery(goal.name, goal.topics, keywords, goal.dates), promise
    )


class Searches:
    """`saved` is an earlier run's `state()`, to go on from."""

    def __init__(self, context: Context, supply: Supply, saved: Mapping[str, Sequence[object]]):
        self._context, self._supply, self._saved = context, supply, dict(saved)
        self._backends = context.resources.backends
        self._queues: dict[str, BestFirst[Search]] = {
            backend.name: BestFirst(lambda search: search.goal.weight * search.promise)
            for backend in self._backends
        }
        self._of_goal: defaultdict[Goal, list[Search]] = defaultdict(list)
        self._under_way = dict.fromkeys(self._queues, 0)
        self._failures_in_a_row = dict.fromkeys(self._queues, 0)
        self._given_up: set[str] = set()
        self.records: list[SearchRecord] = []
        """Those not saved yet."""
        self.answered = 0
        self.first_sent: float | None = None

    def __len__(self) -> int:
        return sum(map(len, self._queues.values()))

    def promote(self, goal: Goal) -> None:
        """To be called for a new goal, and when a goal's weight has risen."""
        if goal in self._of_goal:
            for search in self._of_goal[goal]:
                if search in (queue := self._queues[search.backend.name]):
                    queue.push(search)
            return
        for backend in self._backends:
            if backend.capabilities.local or not goal.private:
                for search in searches_for(goal, backend):
                    self._add(search)

    def add_phrases(self, goal: Goal, phrases: Sequence[str]) -> None:
        for backend in self._backends:
            for phrase in phrases:
                self._add(_search(goal, backend, (phrase,), FIRST_PROMISE))

    def _add(self, search: Search) -> None:
        match self._saved.pop(search.identity, None):
            case [str() | None as cursor, float(promise)]:
                search.cursor, search.promise, search.done = cursor, promise, cursor is None
        self._of_goal[search.goal].append(search)
        if search.backend.name in self._given_up:
            search.goal.failed = True
        elif not search.done:
            self._queues[search.backend.name].push(search)

    def dispatch(self, is_worth: Callable[[float, bool], bool]) -> None:
        """Sends the searches that the pace allows and `is_worth(priority, local)` accepts."""
        for backend in self._backends:
            queue = self._queues[backend.name]
            while (
                len(queue)
                and self._is_free(backend)
                and (search := queue.best())
                and is_worth(queue.priority(search), backend.capabilities.local)
            ):
                queue.discard(search)
                self._take_turn(backend)
                self._context.spawn(self._send(search))

    async def ask(
        self, backend: SearchBackend, relation: str, query: KeywordQuery, cursor: str | None
    ) -> Results | None:
        """One page of results for no goal, as soon as the pace allows. None if it fails."""
        for _ in range(TRIES):
            while backend.name not in self._given_up and not self._is_free(backend):
                await asyncio.sleep(TURN_CHECK)
            if backend.name in self._given_up:
                break
            self._take_turn(backend)
            try:
                return await self._request(backend, relation, query, cursor)
            except SearchError as error:
                if self._is_hopeless(backend.name, error):
                    self._give_up(backend.name)
                if error.retry_after is None:
                    break
            finally:
                self._under_way[backend.name] -= 1
        return None

    def _pace(self, backend: str) -> Pace:
        return self._context.resources.paces.setdefault(backend, Pace())

    def _is_free(self, backend: SearchBackend) -> bool:
        """Gives the backend up if it has asked to be left alone until after the deadline."""
        pace, can = self._pace(backend.name), backend.capabilities
        if pace.refusal and pace.next_start > self._context.deadline:
            self.first_sent = self.first_sent or time.monotonic()
            self._context.tally.failed_searches.setdefault(pace.refusal, 1)
            self._give_up(backend.name)
        most = LOCAL_AT_ONCE if can.local else can.concurrency
        return self._under_way[backend.name] < most and pace.next_start <= time.monotonic()

    def _take_turn(self, backend: SearchBackend) -> None:
        pace = self._pace(backend.name)
        pace.next_start, pace.refusal = time.monotonic() + backend.capabilities.interval, ""
        self._under_way[backend.name] += 1

    async def _request(
        self, backend: SearchBackend, relation: str, query: KeywordQuery, cursor: str | None
    ) -> Results:
        def record(cursor: str | None, urls: tuple[str, ...], error: str | None) -> None:
            described, tally = backend.describe(query), self._context.tally
            self.records.append(
                SearchRecord(backend.name, relation, described, cursor, urls, error)
            )
            tally.searches += 1
            if error:
                tally.failed_searches[error] += 1

        self.first_sent = self.first_sent or time.monotonic()
        try:
            results = await backend.search(query, cursor)
        except SearchError as error:
            record(cursor, (), str(error))
            raise
        self.answered += 1
        self._failures_in_a_row[backend.name] = 0
        hits = tuple(replace(hit, url=CREDENTIALS.sub("//", hit.url, 1)) for hit in results.hits)
        record(results.cursor, tuple(hit.url for hit in hits), results.warning)
        return replace(results, hits=hits)

    @property
    def local_under_way(self) -> bool:
        return any(self._under_way[b.name] for b in self._backends if b.capabilities.local)

    @property
    def under_way(self) -> bool:
        return any(self._under_way.values())

    async def _send(self, search: Search) -> None:
        backend, goal = search.backend, search.goal
        try:
            results = await self._request(backend, goal.relation.name, search.query, search.cursor)
            hits, search.failures = results.hits, 0
            goal.spent += SEARCH_COST
            goal.failed |= results.warning is not None
            values, pages = await self._supply.offer(goal, hits)
            if not backend.capabilities.local:  # such searches are scarce, so each serves them all
                for other in self._context.goals.namesakes(goal):
                    await self._supply.offer(other, hits[:SHARED_HITS])
        except SearchError as error:
            self._fail(search, error)
        else:
            good = [value for value in values if value >= PROMISING]
            paid = sum(good) / (len(good) + RANKING_COST * pages + SEARCH_COST)
            if search.query.keywords:
                kept = 0.5 if goal.name is None else 0.1  # a name's best pages come first
                search.promise = kept * search.promise + (1 - kept) * paid
            if len(search.query.keywords) == 1 and goal.name is None:
                goal.ranker.picker.paid(search.query.keywords[0], sum(good), len(results.hits))
            # A server that ignores the page number would be asked for ever.
            fingerprint = hash(tuple(hit.url for hit in hits)) if hits else None
            repeated = fingerprint is not None and fingerprint == search.last_results
            search.cursor = None if repeated else results.cursor
            search.done, search.last_results = search.cursor is None, fingerprint
        finally:
            self._under_way[backend.name] -= 1
        if not search.done and backend.name not in self._given_up and search.failures < TRIES:
            self._queues[backend.name].push(search)

    def _is_hopeless(self, backend: str, error: SearchError) -> bool:
        """Takes note of a failure, and tells whether to give the backend up."""
        if error.retry_after is not None:
            pace = self._pace(backend)
            self._failures_in_a_row[backend] += 1
            pace.next_start = max(pace.next_start, time.monotonic() + error.retry_after)
            pace.refusal = str(error)
        return error.final or self._failures_in_a_row[backend] >= 2 * TRIES

    def _fail(self, search: Search, error: SearchError) -> None:
        name = search.backend.name
        search.failures = TRIES if error.retry_after is None else search.failures + 1
        if self._is_hopeless(name, error):
            self._queues[name].push(search)
            self._give_up(name)
        elif search.failures >= TRIES:
            search.goal.failed |= search.is_worthwhile

    def _give_up(self, backend: str) -> None:
        self._given_up.add(backend)
        for search in list(self._queues[backend]):
            self._queues[backend].discard(search)
            search.goal.failed |= search.is_worthwhile

    def have_covered(self, goal: Goal) -> bool:
        """Whether the goal had searches, and none that looks worthwhile is left."""
        own = self._of_goal.get(goal, ())
        return bool(own) and not any(search.is_worthwhile for search in own)

    def have_failed(self, goal: Goal) -> bool:
        return goal.failed or any(s.failures and s.is_worthwhile for s in self._of_goal[goal])

    def state(self) -> dict[str, Sequence[object]]:
        return self._saved | {
            search.identity: [search.cursor, float(search.promise)]
            for own in self._of_goal.values()
            for search in own
            if search.done or search.cursor
        }

"""Decides which search to send next."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from adhoc.engine.query.background import Background
from adhoc.engine.query.fetch_queue import FetchQueue
from adhoc.engine.query.goals import PROMISING, Goal, WantedName
from adhoc.engine.query.look_ups import LookUps
from adhoc.engine.query.queues import BestFirst
from adhoc.engine.query.ranked_page import OWN_PAGE
from adhoc.engine.query.requests import TRIES, PacedBackend
from adhoc.model.relation import ColumnType
from adhoc.names.other_spellings import looser_spellings
from adhoc.names.search_names import bare_name
from adhoc.search.protocol import Capabilities, KeywordQuery, Register, Results, SearchError

FIRST_PROMISE = 0.7
"""What a search is expected to pay before it is tried, in facts for each usual passage read."""
NEXT_PHRASE = 0.93
OTHER_NAME = 0.7  # of the promise of the name as it was given
WITHOUT_KEYWORDS = 0.02
BESIDE_OWN_PAGE = 0.04  # at most, from a register that has given the name's own page
PHRASES_FOR_A_NAME = 3  # with a backend that takes one at a time
RANKING_COST = 0.25  # of a page, in passages read
SEARCH_COST = 0.5


@dataclass(eq=False, slots=True)
class Search:
    """One query to one backend, and how far its results have been paged."""

    goal: Goal
    backend: PacedBackend
    query: KeywordQuery
    promise: float
    cursor: str | None = None
    done: bool = False
    failures: int = 0
    last_results: int | None = None

    @property
    def identity(self) -> str:
        query, goal = self.query, self.goal
        parts = [self.backend.name, goal.identity, *query.keywords]
        if (query.name, query.dates) != (goal.name.text if goal.name else None, goal.dates):
            parts.append(repr((query.name, query.dates)))
        return "|".join(parts)

    @property
    def priority(self) -> float:
        """The first under a name of the user's may find its own page, for all its goals."""
        name = self.goal.name
        if name and name.asked and self.is_worthwhile and self.query.name not in name.searched:
            return OWN_PAGE * len(name.goals) * self.goal.weight * self.promise
        return self.goal.weight * self.promise

    @property
    def is_worthwhile(self) -> bool:
        return not self.done and self.promise >= PROMISING


def first_searches(goal: Goal, can: Capabilities) -> Iterator[tuple[KeywordQuery, float]]:
    """With their promise, best first. The last has no keywords, so that nothing is missed."""
    ranker, narrow = goal.ranker, goal.name is not None or bool(goal.topics)
    query = KeywordQuery(goal.name.text if goal.name else None, goal.topics, (), goal.dates)
    groups: list[tuple[str, ...]]
    if narrow:
        groups = keyword_groups(goal.relation.keywords or (ranker.query if can.any_of else ()), can)
    else:
        groups = [(phrase,) for phrase in ranker.keywords]
        if can.any_of:
            groups = [ranker.query, *groups, goal.relation.keywords]
    groups = list(dict.fromkeys(filter(None, groups)))
    for place, keywords in enumerate(groups):
        yield replace(query, keywords=keywords), FIRST_PROMISE * NEXT_PHRASE**place
    if narrow or can.local:
        # A pattern such as "{city} , {country}" has no word to search for.
        is_last_resort = groups and not (narrow and goal.relation.learned)
        yield query, WITHOUT_KEYWORDS if is_last_resort else FIRST_PROMISE


def keyword_groups(keywords: tuple[str, ...], can: Capabilities) -> list[tuple[str, ...]]:
    return [keywords] if can.any_of else [(each,) for each in keywords[:PHRASES_FOR_A_NAME]]


class Searches:
    """`saved` is an earlier run's `state()`, to go on from."""

    def __init__(
        self,
        backends: Sequence[PacedBackend],
        pages: FetchQueue,
        background: Background,
        saved: Mapping[str, Sequence[object]],
    ) -> None:
        self._backends, self._pages, self._background = backends, pages, background
        self._saved = dict(saved)
        self._queues: dict[PacedBackend, BestFirst[Search]] = {
            backend: BestFirst(lambda search: search.priority) for backend in backends
        }
        self._look_ups = {
            each: LookUps(each, each.backend.names_at_once, pages, self._release)
            for each in backends
            if isinstance(each.backend, Register)
        }
        self._of_goal: defaultdict[Goal, dict[tuple[PacedBackend, KeywordQuery], Search]]
        self._of_goal = defaultdict(dict)
        self._held: defaultdict[WantedName, list[Search]] = defaultdict(list)
        """Those that wait for a register's answer."""
        self._looser: dict[tuple[PacedBackend, WantedName], Iterator[str]] = {}
        """The spellings that are left to try, for the names that found nothing."""

    def __len__(self) -> int:
        """Those that can still be sent."""
        usable = [backend for backend in self._backends if backend.is_usable]
        return sum(len(self._queues[b]) + len(self._look_ups.get(b, ())) for b in usable)

    @property
    def left(self) -> int:
        """Those that a later run could send."""
        held = (search for own in self._held.values() for search in own)
        queued = sum(len(queue) for backend, queue in self._queues.items() if not backend.given_up)
        return queued + sum(not search.backend.given_up for search in held)

    def promote(self, goal: Goal) -> None:
        """To be called for a new goal, and when a goal's weight has risen."""
        if goal not in self._of_goal:
            self.add_names(goal)
            return
        for search in self._of_goal[goal].values():
            if search in (queue := self._queues[search.backend]):
                queue.push(search)

    def add_names(self, goal: Goal) -> None:
        """Adds the first searches under each of the goal's names that has none yet."""
        name = goal.name
        self._of_goal.setdefault(goal, {})
        for backend in self._allowed(goal):
            others = (
                [n for n, public in name.others.items() if public or backend.can.local]
                if name
                else []
            )
            if name and (look_ups := self._look_ups.get(backend)) is not None:
                for spelling in (name.text, *others):
                    look_ups.add(name, spelling)
            for query, promise in first_searches(goal, backend.can):
                self._add(Search(goal, backend, query, promise))
                for other in others:
                    if backend.can.local or not _holds(other, query.name or ""):
                        renamed = replace(query, name=other)
                        self._add(Search(goal, backend, renamed, OTHER_NAME * promise))

    def add(self, goal: Goal, query: KeywordQuery, promise: float = FIRST_PROMISE) -> None:
        """A further search for a goal, with every backend that can be given it."""
        for backend in self._allowed(goal):
            if backend.can.dates or query.dates == goal.dates:
                for keywords in keyword_groups(query.keywords, backend.can):
                    self._add(Search(goal, backend, replace(query, keywords=keywords), promise))

    def _allowed(self, goal: Goal) -> Iterable[PacedBackend]:
        is_private = goal.name and goal.name.private
        return (backend for backend in self._backends if backend.can.local or not is_private)

    def _add(self, search: Search) -> None:
        if self._of_goal[search.goal].setdefault((search.backend, search.query), search) is search:
            match self._saved.pop(search.identity, None) if self._saved else None:
                case [str() | None as cursor, float(promise)]:
                    search.cursor, search.promise, search.done = cursor, promise, cursor is None
            if search.done:
                self._loosen(search)
            else:
                self._enqueue(search)

    def _loosen(self, ended: Search) -> None:
        """While a listed company has met no page, each search that ends tries a looser spelling."""
        goal, name = ended.goal, ended.goal.name
        if not (name and name.asked and name.kind is ColumnType.COMPANY):
            return
        place = ended.backend, name
        if ended.query.name == name.text and place not in self._looser:
            self._looser[place] = iter(looser_spellings(name.text))
        elif ended.query.name not in name.looser:
            return
        is_unmet = not any(each.seen for each in name.goals)
        if is_unmet and (spelling := next(self._looser.get(place, iter(())), None)):
            name.add_looser(spelling)
            query = KeywordQuery(spelling, goal.topics, (), goal.dates)
            self._add(Search(goal, ended.backend, query, OTHER_NAME * FIRST_PROMISE))

    def _enqueue(self, search: Search) -> None:
        name, look_ups = search.goal.name, self._look_ups.get(search.backend)
        if name and look_ups is not None:
            if look_ups.is_pending(name):
                self._held[name].append(search)
                return
            if name in look_ups.found:
                search.promise = min(search.promise, BESIDE_OWN_PAGE)
        self._queues[search.backend].push(search)

    def _release(self, name: WantedName) -> None:
        for search in self._held.pop(name, ()):
            self._enqueue(search)

    def dispatch(self, is_worth: Callable[[float, bool], bool]) -> None:
        """Sends the requests that the pace allows and `is_worth(priority, local)` accepts."""
        for backend in self._backends:
            while (send := self._next(backend, is_worth)) and backend.is_free():
                backend.take_turn()
                send()

    def _next(
        self, backend: PacedBackend, is_worth: Callable[[float, bool], bool]
    ) -> Callable[[], None] | None:
        queue, look_ups = self._queues[backend], self._look_ups.get(backend)
        search = queue.best()
        priority = queue.priority(search) if search else 0.0
        if look_ups and (wanted := look_ups.best_priority) >= (search.goal.weight if search else 0):
            # A request for many names is cheap enough to go ahead of any reading.
            is_cheap = len(look_ups) > 1 and look_ups.at_once > 1
            if is_cheap or is_worth(OWN_PAGE * wanted, backend.can.local):
                return lambda: self._background.spawn(look_ups.send(look_ups.take()))
        elif search and is_worth(priority, backend.can.local):
            # Fetches share a service's rate, and own pages are worth more than a poor search.
            is_late = look_ups is not None and (look_ups.is_busy or self._pages.awaits_own_pages)
            if search.is_worthwhile or not is_late:
                return lambda: self._start(search)
        return None

    def _start(self, search: Search) -> None:
        self._queues[search.backend].discard(search)
        if search.goal.name:
            search.goal.name.searched.add(search.query.name)
        self._background.spawn(self._send(search))

    async def _send(self, search: Search) -> None:
        backend, goal = search.backend, search.goal
        try:
            results = await backend.search(goal.relation.name, search.query, search.cursor)
            goal.spend(SEARCH_COST)
            goal.failed |= results.warning is not None
            _note_results(search, results, *await self._pages.offer(goal, results.hits))
        except SearchError as error:
            search.failures = TRIES if error.retry_after is None else search.failures + 1
        finally:
            backend.end_turn()
        if search.done:
            self._loosen(search)
        elif search.failures < TRIES:
            self._queues[backend].push(search)

    def have_covered(self, goal: Goal) -> bool:
        """Whether the goal had searches, and none that looks worthwhile is left."""
        own = self._of_goal.get(goal, {}).values()
        return bool(own) and not any(search.is_worthwhile for search in own)

    def have_failed(self, goal: Goal) -> bool:
        own = (search for search in self._of_goal.get(goal, {}).values() if search.is_worthwhile)
        return goal.failed or any(search.failures or search.backend.given_up for search in own)

    def state(self) -> dict[str, Sequence[object]]:
        return self._saved | {
            search.identity: [search.cursor, float(search.promise)]
            for own in self._of_goal.values()
            for search in own.values()
            if search.done or search.cursor
        }


def _holds(longer: str, shorter: str) -> bool:
    """Whether a search for the shorter name finds the pages that have the longer."""
    return f" {bare_name(shorter).casefold()} " in f" {bare_name(longer).casefold()} "


def _note_results(search: Search, results: Results, values: Sequence[float], pages: int) -> None:
    goal, keywords = search.goal, search.query.keywords
    good = [value for value in values if value >= PROMISING]
    if keywords:
        paid = sum(good) / (len(good) + RANKING_COST * pages + SEARCH_COST)
        kept = 0.5 if goal.name is None else 0.1  # a name's best pages come first
        search.promise = kept * search.promise + (1 - kept) * paid
    elif goal.name and search.query.name in goal.name.looser:
        search.promise = WITHOUT_KEYWORDS  # a page that is the company's gives its other names
    if len(keywords) == 1 and goal.name is None:
        goal.ranker.picker.paid(keywords[0], sum(good), len(results.hits))
    # A server that ignores the page number would be asked for ever.
    fingerprint = hash(tuple(hit.url for hit in results.hits)) if results.hits else None
    repeated = fingerprint is not None and fingerprint == search.last_results
    search.cursor = None if repeated else results.cursor
    search.done, search.last_results, search.failures = search.cursor is None, fingerprint, 0

"""The ranked pages that still hold unread passages, best first."""

import time
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator

from adhoc.engine.query.goals import PROMISING, Goal, WantedName
from adhoc.engine.query.queues import BestFirst
from adhoc.engine.query.ranked_page import RankedPage
from adhoc.rank.ranker import Ranker

MAX_BYTES = 200_000_000
RESCORE_SLICE = 0.005  # seconds at a time, so that the deadline is never kept waiting
RESCORE_SHARE = 0.04  # of the run's time


class Frontier:
    def __init__(self) -> None:
        self._queue: BestFirst[RankedPage] = BestFirst(lambda page: page.priority)
        self._by_url: dict[str, RankedPage] = {}
        self._of_goal: defaultdict[Goal, set[RankedPage]] = defaultdict(set)
        self._finished: dict[str, set[str]] = {}
        """By address, the relations for which a page that has left was read to its end."""
        self._bytes = 0
        self._revisions: dict[Ranker, int] = {}
        self._stale: deque[RankedPage] = deque()
        self._changed: set[Ranker] = set()
        self._rescore_after = 0.0
        self.recent: deque[RankedPage] = deque(maxlen=30)

    def __len__(self) -> int:
        return len(self._queue)

    def __iter__(self) -> Iterator[RankedPage]:
        return iter(self._queue)

    def __contains__(self, page: RankedPage) -> bool:
        return page in self._queue

    def get(self, url: str) -> RankedPage | None:
        return self._by_url.get(url)

    def has_finished(self, url: str, relation: str) -> bool:
        return relation in self._finished.get(url, ())

    def add(self, page: RankedPage) -> None:
        self._by_url[page.url] = page
        self._bytes += page.size
        self.recent.append(page)
        self.add_goals(page, ())

    def add_goals(self, page: RankedPage, goals: Iterable[Goal]) -> None:
        page.add_goals(goals)
        for goal in page.goals:
            self._of_goal[goal].add(page)
        self.update(page)

    def update(self, page: RankedPage) -> None:
        """To be called when a page's values have changed."""
        if self._by_url.get(page.url) is not page:
            return
        if page.is_read:
            self._finished.setdefault(page.url, set()).update(page.relations)
            self.remove(page)
        else:
            self._queue.push(page)

    def remove(self, page: RankedPage) -> None:
        del self._by_url[page.url]
        self._queue.discard(page)
        self._bytes -= page.size
        for goal in page.goals:
            self._of_goal[goal].discard(page)

    def best(self, count: int) -> list[RankedPage]:
        return self._queue.top(count)

    @property
    def best_priority(self) -> float:
        """What any other use of the time has to beat."""
        return best.priority if (best := self._queue.best()) else 0.0

    @property
    def is_full(self) -> bool:
        return self._bytes > 0.8 * MAX_BYTES

    def promote(self, goal: Goal) -> None:
        """To be called when a goal's weight has risen."""
        for page in self._of_goal.get(goal, ()):
            self._queue.push(page)

    def refit(self, name: WantedName) -> None:
        for page in {page for goal in name.goals for page in self._of_goal.get(goal, ())}:
            page.refit(name)
            self._queue.push(page)

    def has_promising(self, goal: Goal) -> bool:
        return any(page.values(goal).max() >= PROMISING for page in self._of_goal.get(goal, ()))

    def rescore(self, rankers: Collection[Ranker]) -> None:
        """Takes one short step in bringing the values up to what the rankers have learned."""
        started = time.monotonic()
        if not self._stale and started >= self._rescore_after:
            self._rescore_after = started
            self._changed = {r for r in rankers if self._revisions.get(r, 0) != r.revision}
            self._revisions = {ranker: ranker.revision for ranker in rankers}
            self._stale.extend(self._queue if self._changed else ())
        if self._stale:
            while self._stale and time.monotonic() < started + RESCORE_SLICE:
                if (page := self._stale.pop()) in self:
                    page.rescore([goal for goal in page.goals if goal.ranker in self._changed])
                    self._queue.push(page)
            self._rescore_after += (time.monotonic() - started) / RESCORE_SHARE

    def overflow(self) -> list[RankedPage]:
        """Takes out the poorest pages when there are too many to keep in memory."""
        removed: list[RankedPage] = []
        if self._bytes > MAX_BYTES:
            pages = sorted(self, key=lambda page: -page.priority)
            while self._bytes > 0.9 * MAX_BYTES and len(pages) > 1:
                self.remove(page := pages.pop())
                removed.append(page)
        return removed

"""A run's use of the store, on a thread of its own so that the loop never waits for DuckDB."""

import asyncio
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from adhoc.engine.evidence import NewEvidence
from adhoc.engine.report import FactFound, Tally
from adhoc.store.facts import NewFact
from adhoc.store.store import Store

T = TypeVar("T")

MENTIONS_EVERY, READINGS_EVERY = 0.4, 1.0  # seconds
COMMIT_SHARE = 0.1  # of the time, where a large database makes commits slow
LONGEST_PAUSE = 2.0
DELAY_SHARE = 0.15  # of the run so far, so that its first facts are not held back


class Clock:
    """A run's time. `started` is by the monotonic clock."""

    def __init__(self, started: float, budget: float = float("inf")) -> None:
        self.started, self.budget = started, budget
        self.deadline = started + budget

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.started


class Writer:
    """Commits evidence in groups, and only then tells of the new facts."""

    def __init__(
        self,
        store: Store,
        run_id: int,
        clock: Clock,
        tally: Tally,
        emit: Callable[[FactFound], None] | None = None,
    ) -> None:
        self.store, self.run_id = store, run_id
        self._clock, self._tally, self._emit = clock, tally, emit
        self._thread = ThreadPoolExecutor(1, "adhoc-store")
        self._last_write = self._thread.submit(lambda: None)
        self._waiting = NewEvidence()
        self._committed = -READINGS_EVERY
        self.commit_seconds = 0.0
        """About how long a commit takes."""
        self.revision = 0
        """Goes up with each commit that can change an answer."""
        self.error: BaseException | None = None
        """Of the first write that failed. None is made after it."""

    @property
    def is_busy(self) -> bool:
        """Whether anything is yet to be written."""
        return bool(self._waiting) or not self._last_write.done()

    async def ask(self, function: Callable[..., T], *arguments: Any) -> T:
        """Runs on the store's thread, after the writes so far."""
        return await asyncio.wrap_future(self._thread.submit(function, *arguments))

    async def catch_up(self) -> None:
        """Returns once the store's thread has done all that it was given."""
        await self.ask(lambda: None)

    def write(self, function: Callable[..., None], *arguments: Any) -> None:
        """Queues work for the store's thread, where not even the deadline cancels it."""

        def guarded() -> None:
            try:
                if self.error is None:
                    function(*arguments)
            except BaseException as error:
                self.error = error

        self._last_write = self._thread.submit(guarded)

    def add(self, evidence: NewEvidence) -> None:
        self._waiting.add(evidence)

    def is_due(self, least_pause: float = 0.0) -> bool:
        usual = MENTIONS_EVERY if self._waiting.mentions else READINGS_EVERY
        seconds = self._clock.seconds
        for_cost = min(self.commit_seconds / COMMIT_SHARE, seconds * DELAY_SHARE, LONGEST_PAUSE)
        pause = max(usual, least_pause, for_cost)
        return self._last_write.done() and seconds >= self._committed + pause

    def commit(self) -> None:
        self._committed = self._clock.seconds
        if self._waiting:
            self.write(self._commit, self._waiting)
            self._waiting = NewEvidence()

    def _commit(self, found: NewEvidence) -> None:
        started = self._clock.seconds
        parts = found.readings, found.mentions, found.links, found.reads
        self.announce(self.store.commit(self.run_id, started, *parts))
        self.commit_seconds = (self.commit_seconds + self._clock.seconds - started) / 2
        self.revision += bool(found.mentions or found.links)

    def announce(self, facts: Iterable[NewFact]) -> None:
        for fact in facts:
            self._tally.new_facts += 1
            if self._emit:
                self._emit(FactFound(fact.relation, fact.fact_id, fact.values))

    def close(self) -> None:
        """Waits for the writes."""
        self._thread.shutdown()

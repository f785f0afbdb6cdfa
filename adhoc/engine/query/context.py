"""What the parts of one run share."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from adhoc.engine.query.frontier import Frontier
from adhoc.engine.query.goals import Goals
from adhoc.engine.query.spellings import Spellings
from adhoc.engine.report import Tally, Watcher
from adhoc.engine.resources import Resources
from adhoc.model.relation import Relation
from adhoc.rank.ranker import Ranker
from adhoc.store.store import Store

T = TypeVar("T")


class Context:
    def __init__(
        self,
        store: Store,
        resources: Resources,
        run_id: int,
        started: float,
        budget: float,
        emit: Watcher,
    ) -> None:
        self.store, self.resources, self.options = store, resources, resources.options
        self.run_id, self.emit = run_id, emit
        self.tally = Tally()
        self.mentions = 0
        """How many were committed: the answer can change only when this does."""
        self.rankers: dict[Relation, Ranker] = {}
        self.goals = Goals(self._ranker_of, store.entity_key)
        self.spellings = Spellings(store, self.goals)
        self.frontier = Frontier(self.options.strategy)
        self.changed = asyncio.Event()
        """Set whenever a task ends, so that the scheduler looks again."""
        self.error: BaseException | None = None
        self.budget, self.deadline = budget, started + budget
        self._started = started
        self._tasks: set[asyncio.Task[None]] = set()
        self._database_thread = ThreadPoolExecutor(1, "adhoc-store")

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    @property
    def busy(self) -> bool:
        return bool(self._tasks)

    def _ranker_of(self, relation: Relation) -> Ranker:
        if relation not in self.rankers:
            self.rankers[relation] = self.resources.ranker(relation)
        return self.rankers[relation]

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        """An error that the work lets through ends the run."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._ended)

    def _ended(self, task: asyncio.Task[None]) -> None:
        self._tasks.remove(task)
        if not task.cancelled():
            self.error = self.error or task.exception()
        self.changed.set()

    async def in_store(self, function: Callable[..., T], *arguments: Any) -> T:
        """Runs on the one thread that uses the connection, and keeps the loop free meanwhile."""
        return await asyncio.wrap_future(self._database_thread.submit(function, *arguments))

    def write(self, function: Callable[..., None], *arguments: Any) -> None:
        """Queues work for the store's thread, where not even the deadline cancels it."""
        written = self._database_thread.submit(function, *arguments)
        written.add_done_callback(self._note_error)
        self.spawn(self.in_store(lambda: None))  # the run is busy until its turn has passed

    def _note_error(self, work: Future[None]) -> None:
        self.error = self.error or work.exception()

    async def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def close(self) -> None:
        self._database_thread.shutdown()

"""The asyncio tasks of one run."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from adhoc.engine.loop_thread import cancel_all


class Background:
    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[None]] = set()
        self.changed = asyncio.Event()
        """Set whenever a task ends, so that the scheduler looks again."""
        self.error: BaseException | None = None
        """The first that a task let through. It ends the run."""

    @property
    def is_busy(self) -> bool:
        return bool(self._tasks)

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._ended)

    def _ended(self, task: asyncio.Task[None]) -> None:
        self._tasks.remove(task)
        if not task.cancelled():
            self.error = self.error or task.exception()
        self.changed.set()

    async def cancel(self) -> None:
        await cancel_all(self._tasks)

"""Hands out a scan's jobs, so that a process keeps to the pages that its machine has parsed."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence

from adhoc.engine.scan.workers import LeftClusterError, Process

Job = Callable[[Process], Awaitable[None]]

ANYWHERE = ""


class JobQueue:
    """For one step of a scan. `fresh` has the jobs by the machine that should do them."""

    def __init__(self, fresh: Mapping[str, Iterator[Job]]) -> None:
        self._fresh = dict(fresh)
        self._own: defaultdict[Process, deque[Job]] = defaultdict(deque)
        self._running = 0
        self._changed = asyncio.Event()

    @property
    def is_done(self) -> bool:
        return not (self._running or self._fresh or any(self._own.values()))

    def add(self, process: Process, jobs: Sequence[Job]) -> None:
        """Jobs that follow from one of the process's. It does them next, in order."""
        self._own[process].extendleft(reversed(jobs))
        self._changed.set()

    def _take(self, process: Process) -> Job | None:
        own = self._own[process]
        for host in () if own else sorted(self._fresh, key=lambda each: each != process.host):
            if job := next(self._fresh[host], None):
                return job
            del self._fresh[host]
        if not own:  # it takes the later half of the longest queue, so that both read forwards
            longest = max(self._own.values(), key=len)
            own.extendleft([longest.pop() for _ in range((len(longest) + 1) // 2)])
        return own.popleft() if own else None

    async def serve(self, process: Process) -> None:
        """Until all is done, or the process has left; its job then goes to another."""
        while not self.is_done:
            if job := self._take(process):
                self._running += 1
                try:
                    await job(process)
                except LeftClusterError:
                    self._own[process].appendleft(job)
                    return
                finally:
                    self._running -= 1
                    self._changed.set()
            elif not self.is_done:
                self._changed.clear()
                await self._changed.wait()
        self._changed.set()

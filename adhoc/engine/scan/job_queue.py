"""Hands jobs to lanes, so that each keeps to the file it has open and the pages its machine has."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence

from adhoc.engine.scan.workers import Lane, LaneLostError

Job = Callable[[Lane], Awaitable[None]]

ANYWHERE = ""
AT_ONCE = 2  # jobs of a lane, so that its next call waits while the writer is busy


class Board:
    """For one step of a scan. `fresh` has the jobs by the machine that should do them."""

    def __init__(self, fresh: Mapping[str, Iterator[Job]]) -> None:
        self._fresh = dict(fresh)
        self._own: defaultdict[Lane, deque[Job]] = defaultdict(deque)
        self._busy = 0
        self._changed = asyncio.Event()

    @property
    def is_done(self) -> bool:
        return not (self._busy or self._fresh or any(self._own.values()))

    def add(self, lane: Lane, jobs: Sequence[Job]) -> None:
        """Jobs that follow from one of the lane's. It does them next, in order."""
        self._own[lane].extendleft(reversed(jobs))
        self._changed.set()

    def _next_fresh(self, host: str) -> Job | None:
        if job := next(self._fresh.get(host, iter(())), None):
            return job
        self._fresh.pop(host, None)
        return None

    def _steal(self, lane: Lane, others: Iterable[Lane]) -> Job | None:
        """The later half of the longest queue, so that both lanes go on reading forwards."""
        longest = max((self._own[other] for other in others), key=len, default=deque())
        self._own[lane].extendleft([longest.pop() for _ in range((len(longest) + 1) // 2)])
        return self._own[lane].popleft() if self._own[lane] else None

    def _take(self, lane: Lane) -> Job | None:
        if self._own[lane]:
            return self._own[lane].popleft()
        neighbours = (other for other in self._own if other.host == lane.host)
        return (
            self._next_fresh(lane.host)
            or self._next_fresh(ANYWHERE)
            or self._steal(lane, neighbours)
            or next(filter(None, map(self._next_fresh, list(self._fresh))), None)
            or self._steal(lane, self._own)
        )

    async def serve(self, lane: Lane) -> None:
        """Until all is done, or the lane is lost; its job then goes to another."""
        while True:
            if job := self._take(lane):
                self._busy += 1
                try:
                    await job(lane)
                except LaneLostError:
                    self._own[lane].appendleft(job)
                    return
                finally:
                    self._busy -= 1
                    self._changed.set()
            elif self.is_done:
                self._changed.set()
                return
            else:
                self._changed.clear()
                await self._changed.wait()

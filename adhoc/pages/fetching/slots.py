"""How many requests run at once, for each host and in all."""

import asyncio
from collections import Counter, deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Slots:
    """The last quarter of the slots is for hosts that have none, so slow hosts can't fill it."""

    def __init__(self, per_host: int, total: int) -> None:
        self._per_host = per_host
        self._total = total
        self._taken = 0
        self._taken_by: Counter[str] = Counter()
        self._waiting: dict[str, deque[asyncio.Future[None]]] = {}

    def has_room(self, host: str) -> bool:
        if not self._taken_by[host]:
            return self._taken < self._total
        return self._taken_by[host] < self._per_host and self._taken < self._total * 3 / 4

    @asynccontextmanager
    async def hold(self, host: str) -> AsyncIterator[None]:
        if self.has_room(host):
            self._take(host)
        else:
            turn = asyncio.get_running_loop().create_future()
            self._waiting.setdefault(host, deque()).append(turn)
            try:
                await turn
            except asyncio.CancelledError:
                if not turn.cancelled():
                    self._release(host)
                raise
        try:
            yield
        finally:
            self._release(host)

    def _take(self, host: str) -> None:
        self._taken += 1
        self._taken_by[host] += 1

    def _release(self, host: str) -> None:
        self._taken -= 1
        self._taken_by[host] -= 1
        if not self._taken_by[host]:
            del self._taken_by[host]
        while (ready := next(filter(self.has_room, self._waiting), None)) is not None:
            queue = self._waiting.pop(ready)
            turn = queue.popleft()
            if queue:
                self._waiting[ready] = queue  # At the back: hosts take turns.
            if not turn.cancelled():
                self._take(ready)
                turn.set_result(None)

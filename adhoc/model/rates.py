"""How fast a session may ask each host. Its searches and its fetches take turns here."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from adhoc.model.hosts import is_loopback

MOST_IN_A_SECOND = 10
"""For any host on the web. The SEC blocks a client that sends more."""
BLOCKED_SECONDS = 600.0
"""For how long to leave alone a host that blocks us. Asking the SEC sooner renews its block."""
LONGEST_INTERVAL = 60.0
"""A longer Crawl-delay is obeyed by not asking again."""
_RECHECK_SECONDS = 0.05


@dataclass(slots=True)
class Rate:
    """The turns of one host, or of the hosts of one service."""

    interval: float = 0.0
    """The least seconds from the start of one request to the start of the next."""
    is_capped: bool = True
    """Whether MOST_IN_A_SECOND holds."""
    refusals_to_block: int = 3
    """How many refusals in a row mean that we are blocked, and not just denied some pages."""
    _next_start: float = float("-inf")
    _paused_until: float = float("-inf")
    _under_way: int = 0
    _ends: deque[float] = field(default_factory=lambda: deque(maxlen=MOST_IN_A_SECOND))

    def slow_to(self, interval: float) -> None:
        self.interval = max(self.interval, interval)

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    @property
    def pause_left(self) -> float:
        """For how many seconds more the host has asked to be left alone."""
        return max(0.0, self._paused_until - time.monotonic())

    @property
    def wait(self) -> float:
        """The seconds until the next turn, at the least."""
        now = time.monotonic()
        start = max(self._next_start, self._paused_until)
        # A request reaches its server at some time before it ends. So counting each until a second
        # after its end keeps the cap by the server's clock, however the network bunches them.
        room = MOST_IN_A_SECOND - self._under_way
        if self.is_capped and len(self._ends) >= room:
            start = max(start, self._ends[-room] + 1 if room else now + _RECHECK_SECONDS)
        return max(0.0, start - now)

    @asynccontextmanager
    async def turn(self, patience: float) -> AsyncIterator[None]:
        """Waits, then counts the block as one request. Raises PausedError for a longer pause."""
        while wait := self.wait:
            if self.pause_left > patience or wait > LONGEST_INTERVAL:
                raise PausedError(wait)
            await asyncio.sleep(wait)
        self._next_start = time.monotonic() + self.interval
        self._under_way += 1
        try:
            yield
        finally:
            self._under_way -= 1
            self._ends.append(time.monotonic())


class PausedError(Exception):
    def __init__(self, seconds: float) -> None:
        super().__init__(seconds)
        self.seconds = seconds


class Rates:
    """The rate of each host. A host is its name, with the port if its URL gives one."""

    def __init__(self) -> None:
        self._of_host: dict[str, Rate] = {}

    def of(self, host: str) -> Rate:
        if host not in self._of_host:
            name = host.rpartition(":")[0] if host.rpartition(":")[2].isdecimal() else host
            self._of_host[host] = Rate(is_capped=not is_loopback(name.strip("[]")))
        return self._of_host[host]

    def share(self, hosts: Iterable[str], interval: float) -> Rate:
        """Gives the hosts of one service one rate."""
        first, *others = hosts
        rate = self.of(first)
        rate.is_capped = True
        rate.slow_to(interval)
        self._of_host |= dict.fromkeys(others, rate)
        return rate

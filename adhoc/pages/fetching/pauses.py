"""Hosts that have asked us to wait."""

import asyncio
import time

from adhoc.model.waits import retry_after
from adhoc.pages.fetching.client import Reply
from adhoc.pages.fetching.errors import FetchError

_UNSTATED_SECONDS = 1.0


class Pauses:
    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._until: dict[str, float] = {}

    def note(self, host: str, reply: Reply) -> bool:
        """Whether the reply asks for a pause."""
        if reply.status not in (429, 503) and reply.location is None:
            return False
        seconds = retry_after(reply.headers.get("retry-after", ""))
        if seconds is None:
            if reply.status != 429:
                return False
            seconds = _UNSTATED_SECONDS
        self._until[host] = time.monotonic() + max(seconds, self._left(host))
        return True

    def would_wait(self, host: str) -> bool:
        return 0 < self._left(host) <= self._patience

    async def wait(self, host: str) -> None:
        while (left := self._left(host)) > 0:
            if left > self._patience:
                raise FetchError(f"the site asks to wait more than {self._patience:g} s")
            await asyncio.sleep(left)

    def _left(self, host: str) -> float:
        return self._until[host] - time.monotonic() if host in self._until else 0.0

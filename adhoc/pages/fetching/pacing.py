"""Sends each request in its host's turn, and leaves alone a host that refuses us."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable

import httpx

from adhoc.model.rates import BLOCKED_SECONDS, PausedError, Rate, Rates
from adhoc.model.waits import retry_after
from adhoc.pages.fetching.client import Client, HttpReply
from adhoc.pages.fetching.errors import FetchError

_UNSTATED_SECONDS = 1.0


class PacedClient:
    def __init__(self, client: Client, rates: Rates, patience: float, has_contact: bool) -> None:
        self._client, self._rates, self._patience = client, rates, patience
        self._refusals: Counter[str] = Counter()
        self._blocking: set[str] = set()
        self.advice = "" if has_contact else " (the site may want a contact: set ADHOC_CONTACT)"
        """What to add to the reason for a 403."""

    def rate(self, url: httpx.URL) -> Rate:
        return self._rates.of(host_of(url))

    def is_pausing(self, url: httpx.URL) -> bool:
        """Whether the host has asked for a pause that is short enough to wait for."""
        return 0 < self.rate(url).pause_left <= self._patience

    async def get(
        self,
        url: httpx.URL,
        headers: dict[str, str],
        limit: int,
        seconds: float,
        vet: Callable[[HttpReply], None] | None = None,
    ) -> tuple[HttpReply, float]:
        """The reply, and how long it took. Waiting for the turn is not part of the `seconds`."""
        try:
            async with self.rate(url).turn(self._patience):
                started = time.monotonic()
                async with asyncio.timeout(seconds):
                    reply = await self._client.get(url, headers, limit, vet)
        except PausedError:
            if host_of(url) in self._blocking:
                raise FetchError(f"the site blocks us, so it is left alone{self.advice}") from None
            raise FetchError(f"the site asks to wait more than {self._patience:g} s") from None
        return reply, time.monotonic() - started

    def note(self, url: httpx.URL, reply: HttpReply) -> bool:
        """Pauses the host if the reply calls for it. Tells whether to ask again afterwards."""
        host, rate = host_of(url), self.rate(url)
        asked = retry_after(reply.headers.get("retry-after", ""))
        if asked is not None and (reply.status in (429, 503) or reply.location is not None):
            rate.pause(asked)
            return True
        if reply.status not in (403, 429):
            del self._refusals[host]
            return False
        if not rate.pause_left:  # else it was sent before the pause, and tells nothing new
            self._refusals[host] += 1
        if self._refusals[host] >= rate.refusals_to_block:
            self._blocking.add(host)
            rate.pause(BLOCKED_SECONDS)
        elif reply.status == 429:
            rate.pause(_UNSTATED_SECONDS * self._refusals[host])
            return True
        return False


def host_of(url: httpx.URL) -> str:
    return url.netloc.decode()

"""Fetches pages politely and safely, any number at once."""

import asyncio
import time
from dataclasses import dataclass
from typing import Self

import httpx

from adhoc.model.identity import user_agent
from adhoc.model.page import Document
from adhoc.model.rates import Rates
from adhoc.pages.fetching.addresses import Resolver, system_resolver, web_url
from adhoc.pages.fetching.client import Client, Reply
from adhoc.pages.fetching.errors import FetchError, PrivateAddressError
from adhoc.pages.fetching.pauses import Pauses
from adhoc.pages.fetching.robots import Robots
from adhoc.pages.fetching.slots import Slots
from adhoc.pages.formats import unreadable
from adhoc.pages.limits import MAX_REDIRECTS, MAX_WEB_BYTES, too_large

__all__ = ["FetchError", "Fetched", "Fetcher", "PrivateAddressError"]

_ACCEPT = "text/html, application/xhtml+xml, application/pdf;q=0.9, text/*;q=0.8, */*;q=0.1"


@dataclass(frozen=True, slots=True)
class Fetched:
    document: Document | None
    """None when the page has not changed. Its url is the one that the redirects ended at."""
    etag: str | None = None
    last_modified: str | None = None


class Fetcher:
    def __init__(
        self,
        allow_private: bool = False,
        *,
        contact: str = "",
        rates: Rates | None = None,
        timeout: float = 10.0,
        per_host: int = 4,
        total: int = 256,
        max_bytes: int = MAX_WEB_BYTES,
        resolver: Resolver = system_resolver,
    ) -> None:
        self._timeout = timeout
        self._max_bytes = max_bytes
        self._user_agent = user_agent(contact)
        self._rates = rates or Rates()
        self._client = Client(resolver, allow_private, per_host)
        self._robots = Robots(self._client, self._user_agent, timeout)
        self._slots = Slots(per_host, total)
        self._pauses = Pauses(patience=timeout)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            await self._robots.aclose()
        finally:
            self._client.close()

    def has_room(self, url: str) -> bool:
        """Whether a fetch would start, or fail, at once. A new task counts once it has run."""
        try:
            host = _host(web_url(url))
        except FetchError:
            return True
        return self._slots.has_room(host) and not self._pauses.would_wait(host)

    async def fetch(
        self, url: str, etag: str | None = None, last_modified: str | None = None
    ) -> Fetched:
        """Raises FetchError with the reason."""
        offered = {
            "If-None-Match": _validator(etag),
            "If-Modified-Since": _validator(last_modified),
        }
        conditions = {name: value for name, value in offered.items() if value}
        headers = {"User-Agent": self._user_agent, "Accept": _ACCEPT, **conditions}
        try:
            address, reply = await self._follow(web_url(url), headers)
        except TimeoutError:
            raise FetchError(f"no whole answer within {self._timeout:g} s") from None
        new_etag = _validator(reply.headers.get("etag"))
        new_last_modified = _validator(reply.headers.get("last-modified"))
        if reply.status == 304 and conditions:
            return Fetched(None, new_etag or etag, new_last_modified or last_modified)
        if reply.status not in (200, 203):
            raise FetchError(f"HTTP {reply.status}")
        if len(reply.body) > self._max_bytes:
            raise FetchError(too_large(self._max_bytes))
        document = Document(str(address), reply.body, reply.headers.get("content-type", ""))
        return Fetched(document, new_etag, new_last_modified)

    async def _follow(self, url: httpx.URL, headers: dict[str, str]) -> tuple[httpx.URL, Reply]:
        """The last reply, after redirects and one retry. Only time spent waiting is free."""
        seconds_left = self._timeout
        redirects = 0
        may_retry = True
        while True:
            host = _host(url)
            async with self._slots.hold(host):
                await self._pauses.wait(host)
                started = time.monotonic()
                async with asyncio.timeout(seconds_left):
                    await self._robots.check(url)
                    reply = await self._client.get(url, headers, self._max_bytes, self._vet)
                seconds_left -= time.monotonic() - started
                paused = self._pauses.note(host, reply)
            if reply.location is not None:
                redirects += 1
                if redirects > MAX_REDIRECTS:
                    raise FetchError(f"more than {MAX_REDIRECTS} redirects")
                url = web_url(reply.location, url)
            elif paused and may_retry:
                may_retry = False
            else:
                return url, reply

    def _vet(self, reply: Reply) -> None:
        if reason := unreadable(reply.headers.get("content-type", "")):
            raise FetchError(reason)
        length = reply.headers.get("content-length", "")
        if length.isdecimal() and int(length) > self._max_bytes:
            raise FetchError(too_large(self._max_bytes))


def _host(url: httpx.URL) -> str:
    return url.netloc.decode()


def _validator(value: str | None) -> str | None:
    """Only what can be sent back in a header as it is."""
    return value.strip() if value and value.isascii() and value.isprintable() else None

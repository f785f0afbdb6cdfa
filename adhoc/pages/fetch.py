"""Fetches pages politely and safely, any number at once."""

from dataclasses import dataclass
from typing import Self

import httpx

from adhoc.model.identity import user_agent
from adhoc.model.page import Document
from adhoc.model.rates import Rates
from adhoc.pages.fetching.addresses import Resolver, system_resolver, web_url
from adhoc.pages.fetching.client import Client, HttpReply
from adhoc.pages.fetching.errors import FetchError
from adhoc.pages.fetching.pacing import PacedClient, host_of
from adhoc.pages.fetching.robots import Robots
from adhoc.pages.fetching.slots import Slots
from adhoc.pages.formats import unreadable
from adhoc.pages.limits import MAX_REDIRECTS, MAX_WEB_BYTES, too_large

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
        self._client = Client(resolver, allow_private, per_host)
        self._paced = PacedClient(self._client, rates or Rates(), timeout, bool(contact))
        self._robots = Robots(self._paced, self._user_agent, timeout)
        self._slots = Slots(per_host, total)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            await self._robots.aclose()
        finally:
            self._client.close()

    def has_room(self, url: str) -> bool:
        """Whether a fetch would be among its host's next. A new task counts once it has run."""
        try:
            address = web_url(url)
        except FetchError:
            return True
        return self._slots.has_room(host_of(address)) and not self._paced.is_pausing(address)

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
            advice = self._paced.advice if reply.status == 403 else ""
            raise FetchError(f"HTTP {reply.status}{advice}")
        if len(reply.body) > self._max_bytes:
            raise FetchError(too_large(self._max_bytes))
        document = Document(str(address), reply.body, reply.headers.get("content-type", ""))
        return Fetched(document, new_etag, new_last_modified)

    async def _follow(self, url: httpx.URL, headers: dict[str, str]) -> tuple[httpx.URL, HttpReply]:
        """The last reply, after redirects and one retry. Only time spent waiting is free."""
        seconds_left = self._timeout
        redirects = 0
        may_retry = True
        while True:
            async with self._slots.hold(host_of(url)):
                await self._robots.check(url)  # which has a time limit of its own
                reply, seconds = await self._paced.get(
                    url, headers, self._max_bytes, seconds_left, self._vet
                )
                seconds_left -= seconds
                paused = self._paced.note(url, reply)
            if reply.location is not None:
                redirects += 1
                if redirects > MAX_REDIRECTS:
                    raise FetchError(f"more than {MAX_REDIRECTS} redirects")
                url = web_url(reply.location, url)
            elif paused and may_retry:
                may_retry = False
            else:
                return url, reply

    def _vet(self, reply: HttpReply) -> None:
        if reason := unreadable(reply.headers.get("content-type", "")):
            raise FetchError(reason)
        length = reply.headers.get("content-length", "")
        if length.isdecimal() and int(length) > self._max_bytes:
            raise FetchError(too_large(self._max_bytes))


def _validator(value: str | None) -> str | None:
    """Only what can be sent back in a header as it is."""
    return value.strip() if value and value.isascii() and value.isprintable() else None

"""What the backends on the web share: one bounded request, and failures that name their cause."""

import asyncio
import json
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from datetime import UTC, date, datetime
from functools import cache
from typing import Any, ClassVar, TypeVar
from urllib.parse import urlsplit

import httpx

from adhoc.model.certificates import tls_context
from adhoc.model.demand import DateRange
from adhoc.model.errors import UsageError
from adhoc.model.identity import user_agent
from adhoc.model.name_link import NameLink
from adhoc.model.rates import PausedError, Rate, Rates
from adhoc.model.waits import retry_after
from adhoc.search.endpoint import Redactor, parse_endpoint, read_key
from adhoc.search.protocol import (
    Capabilities,
    Hit,
    KeywordQuery,
    Results,
    SearchError,
    cursor_number,
)
from adhoc.search.replies import BACK_OFF, MALFORMED, Reply
from adhoc.search.syntax import Syntax, describe_dates

T = TypeVar("T")

MAX_REPLY_BYTES = 32_000_000
_MESSAGE_LENGTH = 400
_RECONNECT_AFTER = 1.0

_tls_context = cache(tls_context)  # reading the certificates takes a while


class HttpBackend(ABC):
    """A subclass sets the class variables and writes `_search`, often `_set_up` and `_check`."""

    service: ClassVar[str]
    default_url: ClassVar[str | None] = None
    example_url: ClassVar[str] = ""
    """Shown when there is no default and the user gave none."""
    key_variable: ClassVar[str | None] = None
    syntax: ClassVar[Syntax] = Syntax()
    first_cursor: ClassVar[int] = 0
    capabilities: Capabilities
    timeout = 10.0

    def __init__(self, url: str | None = None, contact: str = "", rates: Rates | None = None):
        self._contact, self._rates = contact, rates or Rates()
        address = url or self.default_url
        if address is None:
            raise UsageError(f"{self.service} needs a URL: {self.service}={self.example_url}")
        self._endpoint = parse_endpoint(self.service, address)
        # A bare host takes the service's usual path.
        path = self._endpoint.path or urlsplit(self.default_url or "").path
        self._url = self._endpoint.origin + path
        self.name = self.service if self._url == self.default_url else f"{self.service}={self._url}"
        self._key = read_key(self.key_variable) if self.key_variable else None
        self._redactor = Redactor(filter(None, (self._key, *self._endpoint.secrets)))
        self._headers = {"User-Agent": user_agent(), "Accept-Encoding": "gzip"}
        if self._endpoint.basic_auth:
            self._headers["Authorization"] = f"Basic {self._endpoint.basic_auth}"
        self._client: httpx.AsyncClient | None = None
        self._shared_rate: Rate | None = None
        self._set_up()

    def _set_up(self) -> None:  # noqa: B027
        """Check the URL, key and contact, and add the headers that this service needs."""

    @abstractmethod
    async def _search(self, query: KeywordQuery, cursor: int) -> Results: ...

    def _check(self, reply: Reply) -> None:  # noqa: B027
        """Raise for the failures that this service reports in a way of its own."""

    def _share_rate(self, interval: float, *other_origins: str) -> Rate:
        """For a service that also serves the pages: its searches and fetches take turns."""
        origins = (self._endpoint.origin, *other_origins)
        self._shared_rate = self._rates.share(
            [o.partition("//")[2].lower() for o in origins], interval
        )
        return self._shared_rate

    async def search(self, query: KeywordQuery, cursor: str | None = None) -> Results:
        async def work() -> Results:
            if not self.syntax.write(query):
                raise SearchError("the query has no word that this service can search for")
            results = await self._search(query, cursor_number(cursor, self.first_cursor))
            warning = results.warning and f"{self.name}: {self._safe_message(results.warning)}"
            return replace(results, hits=tuple(map(self._clean, results.hits)), warning=warning)

        return await self._explained(work)

    async def _explained(self, work: Callable[[], Awaitable[T]]) -> T:
        """Turns any failure into a SearchError that names the service and holds no secret."""
        try:
            return await work()
        except PausedError as error:
            message = f"rate limited for {error.seconds:.0f} s more, so it is left alone"
            failure = SearchError(message, retry_after=error.seconds)
        except SearchError as error:
            failure = error
        except TimeoutError:
            failure = SearchError(f"no answer in {self.timeout:g} s", retry_after=_RECONNECT_AFTER)
        except (httpx.ConnectError, httpx.ProxyError) as error:
            message = f"cannot connect to {self._endpoint.origin} (no network?): {error}"
            failure = SearchError(message, retry_after=_RECONNECT_AFTER)
        except httpx.HTTPError as error:
            message = f"the reply broke off: {str(error) or type(error).__name__}"
            failure = SearchError(message, retry_after=_RECONNECT_AFTER)
        except httpx.InvalidURL:
            failure = SearchError("its URL is not valid", final=True)
        except MALFORMED as error:
            failure = SearchError(f"malformed reply: {type(error).__name__}: {error}")
        # Raised outside the handlers, so that no chained exception carries a secret along.
        message = f"{self.name}: {self._safe_message(str(failure))}"
        raise SearchError(message, final=failure.final, retry_after=failure.retry_after)

    def describe(self, query: KeywordQuery) -> str:
        dates = describe_dates(query.dates) if self.capabilities.dates else ""
        return self.syntax.write(query) + dates

    async def aclose(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.aclose()

    async def _ask(
        self, parameters: Mapping[str, str | int] | None = None, body: object = None
    ) -> dict[str, Any]:
        """GET, or POST when there is a body. Returns the JSON of a reply that is no failure."""
        return self._accept(await self._send(self._url, parameters, body))

    async def _send(
        self, url: str, parameters: Mapping[str, str | int] | None = None, body: object = None
    ) -> Reply:
        client, rate = self._connection(), self._shared_rate or Rate(is_capped=False)
        async with (
            rate.turn(patience=self.timeout),
            asyncio.timeout(self.timeout),
            client.stream(
                "GET" if body is None else "POST",
                url,
                params={**self._endpoint.parameters, **(parameters or {})},
                headers={} if body is None else {"Content-Type": "application/json"},
                content=None if body is None else json.dumps(body),
            ) as response,
        ):
            wait = retry_after(response.headers.get("Retry-After", ""))
            return Reply(response.status_code, self._mend(await _read_text(response)), wait)

    def _accept(self, reply: Reply) -> dict[str, Any]:
        try:
            self._check(reply)
            self._check_status(reply)
        except SearchError as error:
            if self._shared_rate and error.retry_after and reply.status in (403, 429):
                self._shared_rate.pause(error.retry_after)
            raise
        if reply.json is None:
            raise SearchError(f"malformed reply, not a JSON object: {reply.complaint}")
        if reply.is_complaint:
            raise SearchError(f"the service reported an error: {reply.complaint}")
        return reply.json

    def _mend(self, text: str) -> str:
        """For a service whose JSON has a known flaw."""
        return text

    def _connection(self) -> httpx.AsyncClient:
        if self._client is None:
            try:
                self._client = httpx.AsyncClient(
                    headers=self._headers,
                    verify=_tls_context(),
                    timeout=None,  # httpx's are per read; `_send` sets one for the whole request
                    follow_redirects=False,  # httpx would take custom key headers along
                    trust_env=not self._endpoint.is_loopback,  # no proxy can reach our loopback
                )
            except (ValueError, ImportError, OSError, httpx.InvalidURL):
                message = "the environment's proxy or certificate settings are not usable"
                raise SearchError(message, final=True) from None
        return self._client

    def _check_status(self, reply: Reply) -> None:
        status = reply.status
        if status == 200:
            return
        detail = f"(HTTP {status}): {reply.complaint}"
        if status == 429:
            raise reply.rate_limited()
        if status >= 500 or status == 408:
            wait = BACK_OFF if reply.retry_after is None else reply.retry_after
            raise SearchError(f"the service is failing {detail}", retry_after=wait)
        if status in (401, 403):
            refused = f"the key in {self.key_variable}" if self._key else "access"
            raise SearchError(f"{refused} was refused {detail}", final=True)
        if status in (404, 405, 410):
            raise SearchError(f"there is no such search at this URL {detail}", final=True)
        if 300 <= status < 400:
            message = f"the URL redirects (HTTP {status}); give the final address in its place"
            raise SearchError(message, final=True)
        raise SearchError(f"the query was refused {detail}")

    def _safe_message(self, text: str) -> str:
        """One short line, with nothing that a terminal would act on."""
        start = self._redactor.message(text)[:_MESSAGE_LENGTH]
        return " ".join("".join(c if c.isprintable() else " " for c in start).split()).rstrip(":")

    def _clean(self, hit: Hit) -> Hit:
        """The hit without secrets, and without the lone surrogates that JSON can hold."""

        def clean(text: str) -> str:
            return self._redactor.content(text).encode(errors="replace").decode()

        url, title, document = clean(hit.url), clean(hit.title), hit.document
        if document and isinstance(document.body, str):
            body, name = clean(document.body), clean(document.id)
            document = replace(document, url=url, title=title, body=body, id=name)
        links = tuple(
            NameLink(clean(e.name), clean(e.other), e.kind, clean(e.quote), clean(e.url))
            for e in hit.links
        )
        return Hit(url, title, clean(hit.snippet), hit.published, document, links)


def covered_dates(dates: DateRange, earliest: date) -> tuple[date, date] | None:
    """Both bounds, within the years that a service covers. None when the query has neither."""
    if not (dates.first or dates.last):
        return None
    first = max(dates.first or earliest, earliest)
    last = min(dates.last or date.max, datetime.now(UTC).date())
    if first > last:
        raise SearchError(f"the dates are outside what it covers, {earliest} to today")
    return first, last


async def _read_text(response: httpx.Response) -> str:
    # One chunk of gzip grows a thousandfold at most; stacked or newer codings have no such bound.
    if response.headers.get("Content-Encoding", "identity").lower() not in ("gzip", "identity"):
        raise SearchError("malformed reply, in a compression that was not asked for")
    body = bytearray()
    async for chunk in response.aiter_bytes():
        if len(body) + len(chunk) > MAX_REPLY_BYTES:
            raise SearchError(f"the reply is larger than {MAX_REPLY_BYTES / 1e6:g} MB")
        body += chunk
    return body.decode("utf-8-sig", errors="replace")

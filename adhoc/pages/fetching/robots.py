"""robots.txt, by RFC 9309, and its Crawl-delay."""

import asyncio
import time
from dataclasses import dataclass

import httpx
from protego import Protego

from adhoc.model.identity import PRODUCT
from adhoc.pages.fetching.addresses import web_url
from adhoc.pages.fetching.errors import FetchError
from adhoc.pages.fetching.pacing import PacedClient
from adhoc.pages.fetching.threads import in_own_thread
from adhoc.pages.text import decode

_MAX_BYTES = 512 * 1024
_MAX_REDIRECTS = 5
_KEEP_SECONDS = 24 * 3600.0
_KEEP_FAILURE_SECONDS = 30.0
_KEEP_SITES = 5000


@dataclass(frozen=True, slots=True)
class _Verdict:
    rules: Protego | None
    failure: FetchError | None
    """Why the file could not be had, which closes the whole site."""
    expires: float


class Robots:
    def __init__(self, client: PacedClient, user_agent: str, timeout: float) -> None:
        self._client = client
        self._headers = {"User-Agent": user_agent}
        self._timeout = timeout
        self._sites: dict[tuple[str, bytes], asyncio.Task[_Verdict]] = {}

    async def check(self, url: httpx.URL) -> None:
        """Raises FetchError unless the page may be fetched."""
        key = (url.scheme, url.netloc)
        task = self._sites.pop(key, None)
        if task is None or (task.done() and task.result().expires < time.monotonic()):
            task = asyncio.create_task(self._verdict(url.copy_with(raw_path=b"/robots.txt")))
        self._sites[key] = task
        if len(self._sites) > _KEEP_SITES:
            del self._sites[next(iter(self._sites))]
        verdict = await asyncio.shield(task)  # Other requests wait for the same file.
        if verdict.failure:
            raise type(verdict.failure)(*verdict.failure.args)
        if verdict.rules and not verdict.rules.can_fetch(str(url), PRODUCT):
            raise FetchError("disallowed by robots.txt")

    async def aclose(self) -> None:
        pending = [task for task in self._sites.values() if not task.done()]
        self._sites.clear()
        for task in pending:
            task.cancel()
        await asyncio.gather(*pending, return_exceptions=True)

    async def _verdict(self, url: httpx.URL) -> _Verdict:
        try:
            if rules := await self._rules(url):
                self._client.rate(url).slow_to(rules.crawl_delay(PRODUCT) or 0.0)
            return _Verdict(rules, None, time.monotonic() + _KEEP_SECONDS)
        except TimeoutError:
            failure = FetchError(f"no answer for robots.txt within {self._timeout:g} s")
        except FetchError as error:
            failure = type(error)(*error.args)  # Without the frames, and what they hold.
        return _Verdict(None, failure, time.monotonic() + _KEEP_FAILURE_SECONDS)

    async def _rules(self, url: httpx.URL) -> Protego | None:
        seconds_left = self._timeout
        for _ in range(_MAX_REDIRECTS + 1):
            reply, seconds = await self._client.get(url, self._headers, _MAX_BYTES, seconds_left)
            seconds_left -= seconds
            if reply.location is None:
                break
            url = web_url(reply.location, url)
        if reply.status == 429 or reply.status >= 500:
            self._client.note(url, reply)
            raise FetchError(f"robots.txt answered HTTP {reply.status}")
        if not reply.ok:
            return None
        text = decode(reply.body)
        if len(reply.body) > _MAX_BYTES:
            text = text.rpartition("\n")[0]  # Half a rule says something else.
        async with asyncio.timeout(seconds_left):
            return await in_own_thread(lambda: Protego.parse(text))

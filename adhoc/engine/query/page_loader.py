"""Gets a hit's page from wherever it is: a corpus, the store or the web. Keeps the record of it."""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import replace
from typing import TYPE_CHECKING

from adhoc.engine.query.context import Context
from adhoc.model.errors import AdhocError
from adhoc.model.page import Document, Page, Skipped
from adhoc.model.run import PageRecord
from adhoc.search.protocol import Hit

if TYPE_CHECKING:
    from adhoc.pages.fetch import Fetcher

RECENT_BYTES = 30_000_000  # of fetched documents, kept for other goals that find the same page


class Library:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.opened = asyncio.Event()
        self._exits = AsyncExitStack()
        self._fetcher: Fetcher | None = None
        self._fetching: dict[str, asyncio.Event] = {}
        self._recent: dict[str, Document] = {}
        self._recent_bytes = 0
        self._validators: dict[str, PageRecord] = {}
        self._seen: set[str] = set()
        self._clean: set[str] = set()
        self._quoted: set[str] = set()
        self._failed: dict[str, Skipped] = {}
        self.unsaved: dict[str, tuple[PageRecord, Page | None]] = {}

    async def open(self) -> None:
        if self._context.resources.web:
            from adhoc.pages.fetch import Fetcher

            fetcher = Fetcher(self._context.options.allow_private)
            self._fetcher = await self._exits.enter_async_context(fetcher)
        self.opened.set()

    async def close(self) -> None:
        await self._exits.aclose()

    def has_seen(self, url: str) -> bool:
        return url in self._seen

    def has_room(self, url: str) -> bool:
        """Whether `load` would start at once."""
        at_hand = url in self._recent or url in self._clean or url in self._failed
        return at_hand or self._fetcher is None or self._fetcher.has_room(url)

    async def load(self, hit: Hit, stored_will_do: bool) -> Document | Page | Skipped:
        url = hit.url
        if stored_will_do or not self._fetcher:
            for index in self._context.resources.indexes.values():
                if document := index.document(url):
                    return document
        if url in self._fetching:
            await self._fetching[url].wait()
        if known := self._failed.get(url) or self._recent.get(url):
            return known
        self._fetching[url] = done = asyncio.Event()
        try:
            return await self._from_store_or_web(hit, stored_will_do or url in self._clean)
        except _NotHadError as error:
            return Skipped(url, str(error))
        finally:
            self._fetching.pop(url, None)
            done.set()

    async def _from_store_or_web(self, hit: Hit, stored_will_do: bool) -> Document | Page:
        context = self._context
        stored = self.unsaved.get(hit.url)
        if not (stored and stored[1]):
            stored = await context.in_store(context.store.pages.load, hit.url)
        record, page = stored if stored and stored[1] else (PageRecord(hit.url, "ok"), None)
        if page and stored_will_do:
            self._validators[hit.url] = record
            return page
        if self._fetcher is None:
            raise _NotHadError("no longer in a corpus that this run was given")
        try:
            fetched = await self._fetcher.fetch(hit.url, record.etag, record.last_modified)
        except AdhocError as error:
            raise _NotHadError(str(error)) from error
        if fetched.document is None:
            if page is None:
                raise _NotHadError("HTTP 304 to a request that was not conditional")
            self._validators[hit.url] = record
            return page
        self._validators[hit.url] = PageRecord(
            hit.url, "ok", None, fetched.etag, fetched.last_modified
        )
        return self._remember(
            hit.url, replace(fetched.document, title=hit.title, published=hit.published)
        )

    def _remember(self, url: str, document: Document) -> Document:
        self._recent[url] = document
        self._recent_bytes += len(document.body)
        while self._recent_bytes > RECENT_BYTES:
            self._recent_bytes -= len(self._recent.pop(next(iter(self._recent))).body)
        return document

    def note(self, url: str, page: Page, has_text: bool) -> None:
        """Records a parsed page. Rough text is not worth storing, and a corpus keeps its own."""
        if url in self._clean or (page.rough and url in self._seen):
            return
        tally = self._context.tally
        self._seen.add(url)
        tally.pages_seen = len(self._seen)
        if not page.rough:
            self._clean.add(url)
        tally.pages_without_text += not has_text
        status = "ok" if has_text else "empty"
        record = replace(
            self._validators.get(url, PageRecord(url, status)), status=status, error=None
        )
        self.unsaved[url] = record, None if page.corpus or page.rough else page

    def note_quoted(self, url: str, page: Page) -> None:
        if page.corpus and url not in self._quoted:
            self._quoted.add(url)
            self.unsaved[url] = PageRecord(url, "ok"), page

    def note_failure(self, skipped: Skipped) -> None:
        if skipped.url not in self._failed:
            self._failed[skipped.url] = skipped
            self._context.tally.failed_pages[skipped.reason] += 1
            self.unsaved[skipped.url] = PageRecord(skipped.url, "failed", skipped.reason), None


class _NotHadError(Exception):
    pass

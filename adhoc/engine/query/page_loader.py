"""Gets a hit's page from wherever it is: a corpus, the store or the web. Keeps the record of it."""

import asyncio
from collections.abc import Mapping
from contextlib import AsyncExitStack
from dataclasses import replace
from typing import TYPE_CHECKING

from adhoc.engine.report import Tally
from adhoc.engine.resources import Resources
from adhoc.engine.writer import Writer
from adhoc.model.errors import AdhocError
from adhoc.model.page import Document, Page, Skipped
from adhoc.model.run import PageRecord
from adhoc.search.protocol import Hit

if TYPE_CHECKING:
    from adhoc.pages.fetch import Fetcher

CHUNK = 15  # documents sent to a parser at once
MOST_LOADING = 200
MOST_PARSING = 12
RECENT_BYTES = 30_000_000  # of fetched documents, kept in case they are wanted again


class PageLoader:
    """`private` has, by address, the private backend that gave a page."""

    def __init__(
        self, resources: Resources, writer: Writer, tally: Tally, private: Mapping[str, str]
    ) -> None:
        self._resources, self._writer, self._tally = resources, writer, tally
        self._private = private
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
        self._unsaved: dict[str, tuple[PageRecord, Page | None]] = {}

    async def open(self) -> None:
        if self._resources.web:
            from adhoc.pages.fetch import Fetcher

            settings, rates = self._resources.settings, self._resources.rates
            fetcher = Fetcher(settings.allow_private, contact=settings.contact, rates=rates)
            self._fetcher = await self._exits.enter_async_context(fetcher)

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
            for index in self._resources.indexes.values():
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
        stored = self._unsaved.get(hit.url)
        if not (stored and stored[1]):
            stored = await self._writer.ask(self._writer.store.pages.load, hit.url)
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
        corpus = self._private.get(hit.url)
        document = replace(
            fetched.document, title=hit.title, published=hit.published, corpus=corpus
        )
        return self._remember(hit.url, document)

    def _remember(self, url: str, document: Document) -> Document:
        self._recent[url] = document
        self._recent_bytes += len(document.body)
        while self._recent_bytes > RECENT_BYTES:
            self._recent_bytes -= len(self._recent.pop(next(iter(self._recent))).body)
        return document

    def note(self, url: str, page: Page, has_text: bool) -> bool:
        """Records a parsed page, and passes `has_text` on."""
        if url in self._clean or (page.rough and url in self._seen):
            return has_text
        tally, is_indexed = self._tally, page.corpus in self._resources.indexes
        self._seen.add(url)
        tally.pages_seen = len(self._seen)
        if not page.rough:
            self._clean.add(url)
            tally.gaps.update(() if is_indexed else page.gaps)
        tally.pages_without_text += not has_text
        status = "ok" if has_text else "empty"
        record = replace(
            self._validators.get(url, PageRecord(url, status)), status=status, error=None
        )
        # Rough text is not worth storing, and a corpus keeps its own.
        self._unsaved[url] = record, None if is_indexed or page.rough else page
        return has_text

    def note_quoted(self, url: str, page: Page) -> None:
        if page.corpus in self._resources.indexes and url not in self._quoted:
            self._quoted.add(url)
            self._unsaved[url] = PageRecord(url, "ok"), page

    def note_failure(self, skipped: Skipped) -> None:
        if skipped.url not in self._failed:
            self._failed[skipped.url] = skipped
            self._tally.failed_pages[skipped.reason] += 1
            self._unsaved[skipped.url] = PageRecord(skipped.url, "failed", skipped.reason), None

    def save(self) -> None:
        if self._unsaved:
            writer = self._writer
            writer.write(writer.store.pages.save, writer.run_id, list(self._unsaved.values()))
            self._unsaved = {}


class _NotHadError(Exception):
    pass

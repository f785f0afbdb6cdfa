"""Searches and pages on demand, for work that chooses its own searches."""

import asyncio
from collections import deque
from collections.abc import Callable, Coroutine, Mapping, Sequence
from contextlib import nullcontext
from typing import TypeVar

from adhoc.engine import tasks
from adhoc.engine.query.context import Context
from adhoc.engine.query.fetch_queue import CHUNK, MOST_LOADING, MOST_PARSING, parse_apart
from adhoc.engine.query.page_loader import Library
from adhoc.engine.query.searches import Searches
from adhoc.model.page import Document, Page, Skipped
from adhoc.search.protocol import Hit, KeywordQuery, SearchBackend

T = TypeVar("T")


class Survey:
    """It keeps to each backend's pace, and its searches and pages are recorded like any."""

    def __init__(self, context: Context, library: Library, searches: Searches) -> None:
        self.context, self._library, self._searches = context, library, searches
        self._cursors: dict[tuple[str, KeywordQuery], str | None] = {}
        self._loading = asyncio.Semaphore(MOST_LOADING)
        self._parsing = asyncio.Semaphore(context.resources.parsers.size + 1)
        self.seconds_searching = 0.0
        self.was_cut_short = False
        """Whether some search or page was left for want of time."""

    async def search(
        self,
        relation: str,
        jobs: Mapping[KeywordQuery, Callable[[Page], T]],
        *,
        pages: int,
        depth: int,
        seconds: float,
    ) -> dict[str, T]:
        """By address, what the query's job, run in a worker, makes of each page that it finds.

        Queries take turns, for at most `depth` pages of results each, until a backend has given so
        many new `pages`. A query that was sent before goes on where it stopped.
        """
        results: dict[str, T | None] = {}
        visits: list[asyncio.Task[None]] = []

        async def ask(backend: SearchBackend, waiting: deque[KeywordQuery], got: set[str]) -> None:
            ahead = MOST_PARSING if backend.capabilities.local else MOST_LOADING
            while waiting and len(got) < pages:
                # Results that the time does not reach would be lost, and they are the best left.
                if len(pending := [each for each in visits if not each.done()]) >= ahead:
                    await asyncio.wait(pending, return_when=asyncio.FIRST_COMPLETED)
                    continue
                hits = await self._next_hits(backend, relation, query := waiting.popleft())
                fresh = {hit.url: hit for hit in hits if hit.url not in results}
                results.update(dict.fromkeys(fresh))
                got.update(fresh)
                work = [(hit, jobs[query]) for hit in fresh.values()]
                visits.extend(self._visits(work, results, again=False))

        async def ask_all(backend: SearchBackend) -> None:
            got: set[str] = set()
            # One at a time in a corpus, so that the same statement gives the same answer.
            lanes = 1 if backend.capabilities.local else backend.capabilities.concurrency
            for _ in range(depth):
                waiting = deque(jobs)
                await _all([asyncio.create_task(ask(backend, waiting, got)) for _ in range(lanes)])

        await self._library.opened.wait()
        backends, started = self.context.resources.backends, self.context.seconds
        try:
            async with asyncio.timeout(seconds):
                await _all([asyncio.create_task(ask_all(backend)) for backend in backends])
                await _all(visits)
        except TimeoutError:
            self.was_cut_short = True
        finally:
            await _end(visits)
        self.seconds_searching += self.context.seconds - started
        return {url: result for url, result in results.items() if result is not None}

    async def revisit(
        self, jobs: Mapping[str, Callable[[Page], T]], quoted: bool = False
    ) -> dict[str, T]:
        """By address, for pages that `search` gave. `quoted` keeps their text as evidence."""
        results: dict[str, T | None] = dict.fromkeys(jobs)
        await _all(
            self._visits(
                [(Hit(url), job) for url, job in jobs.items()], results, again=True, quoted=quoted
            )
        )
        return {url: result for url, result in results.items() if result is not None}

    def was_answered(self, query: KeywordQuery) -> bool:
        return any((each.name, query) in self._cursors for each in self.context.resources.backends)

    def counter(self, count: int, seconds: float) -> SearchBackend | None:
        """The backend whose hit counts stand for all, if it can give so many in that time."""
        match self.context.resources.backends:
            case [one] if one.capabilities.hit_counts and one.capabilities.phrases:
                return one if count * one.capabilities.interval < seconds else None
        return None

    async def count(self, backend: SearchBackend, relation: str, query: KeywordQuery) -> int | None:
        results = await self._searches.ask(backend, relation, query, None)
        return results.total if results else None

    async def _next_hits(
        self, backend: SearchBackend, relation: str, query: KeywordQuery
    ) -> Sequence[Hit]:
        place = backend.name, query
        cursor = self._cursors.get(place)
        if cursor is None and place in self._cursors:
            return ()
        if (results := await self._searches.ask(backend, relation, query, cursor)) is None:
            return ()
        self._cursors[place] = results.cursor
        return results.hits

    def _visits(
        self,
        work: Sequence[tuple[Hit, Callable[[Page], T]]],
        results: dict[str, T | None],
        again: bool,
        quoted: bool = False,
    ) -> list[asyncio.Task[None]]:
        async def visit(some: Sequence[tuple[Hit, Callable[[Page], T]]], at_hand: bool) -> None:
            async with self._parsing if at_hand else self._loading:
                had = [
                    (hit.url, tasks.Visit(source, job))
                    for hit, job in some
                    if (source := await self._load(hit))
                ]
                async with nullcontext() if at_hand else self._parsing:
                    parsers, visits = self.context.resources.parsers, [each for _, each in had]
                    outcomes = await parse_apart(parsers, tasks.visit, visits)
            for (url, _), outcome in zip(had, outcomes, strict=True):
                if isinstance(outcome, Skipped):
                    self._library.note_failure(Skipped(url, outcome.reason))
                    continue
                page, results[url] = outcome
                self._library.note(url, page, has_text=bool(page.text))
                if quoted:
                    self._library.note_quoted(url, page)

        near = [each for each in work if again or each[0].document]
        batches = [(near[first : first + CHUNK], True) for first in range(0, len(near), CHUNK)]
        batches += [([each], False) for each in work if not (again or each[0].document)]
        return [asyncio.create_task(visit(*batch)) for batch in batches]

    async def _load(self, hit: Hit) -> Document | Page | None:
        source = hit.document or await self._library.load(hit, self._library.has_seen(hit.url))
        if isinstance(source, Skipped):
            self._library.note_failure(source)
            return None
        return source


async def _all(work: Sequence[asyncio.Task[None]]) -> None:
    try:
        await asyncio.gather(*work)
    finally:
        await _end(work)


async def _end(work: Sequence[asyncio.Task[None]]) -> None:
    for task in work:
        task.cancel()
    await asyncio.gather(*work, return_exceptions=True)


Errand = Callable[[Survey], Coroutine[None, None, None]]
"""Work that a run does in place of a plan's. The run ends when it does."""

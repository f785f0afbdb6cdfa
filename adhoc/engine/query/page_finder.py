"""Searches and pages on demand, for work that chooses its own searches."""

import asyncio
from collections import deque
from collections.abc import Callable, Coroutine, Mapping, Sequence
from contextlib import nullcontext
from typing import TypeVar

from adhoc.engine import tasks
from adhoc.engine.loop_thread import cancel_all
from adhoc.engine.query.page_loader import CHUNK, MOST_LOADING, MOST_PARSING, PageLoader
from adhoc.engine.query.requests import PacedBackend
from adhoc.engine.report import Tally
from adhoc.engine.workers import Lost, Pool
from adhoc.engine.writer import Clock, Writer
from adhoc.model.page import Document, Page, Skipped
from adhoc.search.protocol import Hit, KeywordQuery

T = TypeVar("T")


def _visit(
    visits: Sequence[tuple[Document | Page, Callable[[Page], T]]],
) -> list[tuple[Page, T] | Skipped]:
    pages = ((tasks.page_of(source, rough=False), job) for source, job in visits)
    return [page if isinstance(page, Skipped) else (page, job(page)) for page, job in pages]


class PageFinder:
    """Finds pages at each backend's pace, and records the searches and pages as a query does."""

    def __init__(
        self,
        backends: Sequence[PacedBackend],
        loader: PageLoader,
        parsers: Pool,
        writer: Writer,
        clock: Clock,
        tally: Tally,
    ) -> None:
        self._backends, self._loader = backends, loader
        self.parsers, self.writer, self.clock, self.tally = parsers, writer, clock, tally
        self._cursors: dict[tuple[str, KeywordQuery], str | None] = {}
        self._loading = asyncio.Semaphore(MOST_LOADING)
        self._parsing = asyncio.Semaphore(parsers.size + 1)
        self.seconds_searching = 0.0
        self.was_cut_short = False
        """Whether some search or page was left for want of time."""

    @property
    def uses_network(self) -> bool:
        return not all(backend.can.local for backend in self._backends)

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

        async def ask(backend: PacedBackend, waiting: deque[KeywordQuery], got: set[str]) -> None:
            ahead = MOST_PARSING if backend.can.local else MOST_LOADING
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

        async def ask_all(backend: PacedBackend) -> None:
            got: set[str] = set()
            # One at a time in a corpus, so that the same statement gives the same answer.
            lanes = 1 if backend.can.local else backend.can.concurrency
            for _ in range(depth):
                waiting = deque(jobs)
                await _all([asyncio.create_task(ask(backend, waiting, got)) for _ in range(lanes)])

        backends, started = self._backends, self.clock.seconds
        try:
            async with asyncio.timeout(seconds):
                await _all([asyncio.create_task(ask_all(backend)) for backend in backends])
                await _all(visits)
        except TimeoutError:
            self.was_cut_short = True
        finally:
            await cancel_all(visits)
        self.seconds_searching += self.clock.seconds - started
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
        return any((each.name, query) in self._cursors for each in self._backends)

    def counter(self, count: int, seconds: float) -> PacedBackend | None:
        """The backend whose hit counts stand for all, if it can give so many in that time."""
        match self._backends:
            case [one] if one.can.hit_counts and one.can.phrases:
                return one if count * one.can.interval < seconds else None
        return None

    async def count(self, backend: PacedBackend, relation: str, query: KeywordQuery) -> int | None:
        results = await backend.ask(relation, query, None)
        return results.total if results else None

    async def _next_hits(
        self, backend: PacedBackend, relation: str, query: KeywordQuery
    ) -> Sequence[Hit]:
        place = backend.name, query
        cursor = self._cursors.get(place)
        if cursor is None and place in self._cursors:
            return ()
        if (results := await backend.ask(relation, query, cursor)) is None:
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
                    (hit.url, (source, job))
                    for hit, job in some
                    if (source := await self._load(hit))
                ]
                async with nullcontext() if at_hand else self._parsing:
                    visits = [each for _, each in had]
                    limit = tasks.parse_limit(source for source, _ in visits)
                    outcomes = await self.parsers.map(_visit, visits, limit=limit)
            for (url, _), outcome in zip(had, outcomes, strict=True):
                if isinstance(outcome, Lost | Skipped):
                    self._loader.note_failure(tasks.unparsed(url, outcome))
                    continue
                page, results[url] = outcome
                self._loader.note(url, page, has_text=bool(page.text))
                if quoted:
                    self._loader.note_quoted(url, page)

        near = [each for each in work if again or each[0].document]
        batches = [(near[first : first + CHUNK], True) for first in range(0, len(near), CHUNK)]
        batches += [([each], False) for each in work if not (again or each[0].document)]
        return [asyncio.create_task(visit(*batch)) for batch in batches]

    async def _load(self, hit: Hit) -> Document | Page | None:
        source = hit.document or await self._loader.load(hit, self._loader.has_seen(hit.url))
        if isinstance(source, Skipped):
            self._loader.note_failure(source)
            return None
        return source


async def _all(work: Sequence[asyncio.Task[None]]) -> None:
    try:
        await asyncio.gather(*work)
    finally:
        await cancel_all(work)


OwnWork = Callable[[PageFinder], Coroutine[None, None, None]]
"""Work that a run does in place of a plan's. The run ends when it does."""

"""Sends requests to search backends at each one's pace, and keeps the record of them."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from adhoc.engine.evidence import NewEvidence
from adhoc.engine.report import Tally
from adhoc.engine.resources import NextRequest
from adhoc.engine.writer import Writer
from adhoc.model.errors import AdhocError
from adhoc.model.relation import ColumnType
from adhoc.model.run import SearchRecord
from adhoc.search.protocol import Hit, KeywordQuery, Register, Results, SearchBackend, SearchError

T = TypeVar("T")

TRIES = 3
TURN_CHECK = 0.02  # seconds
SILENCE = 2.0  # seconds without any answer that make a failure
CREDENTIALS = re.compile(r"(?<=:)//[^/?#]*@")


class SearchLog:
    """What all backends of a run have been asked, and have answered."""

    def __init__(self, writer: Writer, tally: Tally, most_paid: int) -> None:
        self.writer, self.tally, self.most_paid = writer, tally, most_paid
        self.private_pages: dict[str, str] = {}
        """By address, the name of the private backend that gave it."""
        self.answered = 0
        self.first_sent: float | None = None
        self._unsaved: list[SearchRecord] = []

    def add(self, record: SearchRecord) -> None:
        self._unsaved.append(record)
        self.tally.searches += 1
        if record.error:
            self.tally.failed_searches[record.error] += 1

    def save(self) -> None:
        if self._unsaved:
            writer = self.writer
            writer.write(writer.store.runs.save_searches, writer.run_id, self._unsaved)
            self._unsaved = []

    def failure(self) -> AdhocError | None:
        """That no search was answered, which must not pass for an empty answer."""
        if self.answered or self.first_sent is None:
            return None
        if failures := self.tally.failed_searches:
            return AdhocError(f"no search could be answered: {'; '.join(failures)}")
        if time.monotonic() - self.first_sent > SILENCE:
            return AdhocError("no search was answered before the time was up")
        return None


class PacedBackend:
    """A backend during one run. A request goes between `take_turn` and `end_turn`."""

    def __init__(
        self, backend: SearchBackend, next_request: NextRequest, deadline: float, log: SearchLog
    ) -> None:
        self.backend, self.name, self.can = backend, backend.name, backend.capabilities
        self._next, self._deadline, self._log = next_request, deadline, log
        self._failures_in_a_row = self.under_way = 0
        self.given_up = False

    @property
    def is_usable(self) -> bool:
        is_spent = self.can.paid and self._log.tally.paid_requests >= self._log.most_paid
        return not (self.given_up or is_spent)

    def is_free(self) -> bool:
        """To be asked when a request waits. It gives up on a pause that outlasts the run."""
        log, tally = self._log, self._log.tally
        if self._next.refusal and self._next.not_before > self._deadline:
            log.first_sent = log.first_sent or time.monotonic()
            tally.failed_searches.setdefault(self._next.refusal, 1)
            self.given_up = True
        if not self.is_usable:
            tally.paid_limit_reached |= not self.given_up
            return False
        return self.under_way < self.can.concurrency and self._next.not_before <= time.monotonic()

    def take_turn(self) -> None:
        self._next.not_before, self._next.refusal = time.monotonic() + self.can.interval, ""
        self._log.tally.paid_requests += self.can.paid
        self.under_way += 1

    def end_turn(self) -> None:
        self.under_way -= 1

    async def search(self, relation: str, query: KeywordQuery, cursor: str | None) -> Results:
        record = SearchRecord(self.name, relation, self.backend.describe(query), cursor)
        results = await self._request(record, lambda: self.backend.search(query, cursor))
        hits = self._taken_in(results.hits)
        urls = tuple(hit.url for hit in hits)
        self._log.add(replace(record, cursor=results.cursor, urls=urls, error=results.warning))
        return replace(results, hits=hits)

    async def look_up(
        self, relation: str, names: Sequence[str], kind: ColumnType
    ) -> Mapping[str, Sequence[Hit]]:
        register = self.backend
        assert isinstance(register, Register)
        record = SearchRecord(self.name, relation, f"the pages of {'; '.join(names)}", None)
        found = await self._request(record, lambda: register.look_up(names, kind))
        found = {name: self._taken_in(hits) for name, hits in found.items()}
        self._log.add(replace(record, urls=tuple(h.url for own in found.values() for h in own)))
        return found

    async def ask(self, relation: str, query: KeywordQuery, cursor: str | None) -> Results | None:
        """One page of results as soon as the pace allows, or None if it fails."""
        for _ in range(TRIES):
            while not self.is_free():
                if not self.is_usable:
                    return None
                await asyncio.sleep(TURN_CHECK)
            self.take_turn()
            try:
                return await self.search(relation, query, cursor)
            except SearchError as error:
                if error.retry_after is None:
                    break
            finally:
                self.end_turn()
        return None

    async def _request(self, record: SearchRecord, send: Callable[[], Awaitable[T]]) -> T:
        log = self._log
        log.first_sent = log.first_sent or time.monotonic()
        try:
            answer = await send()
        except SearchError as error:
            log.add(replace(record, error=str(error)))
            if error.retry_after is not None:
                self._failures_in_a_row += 1
                until = max(self._next.not_before, time.monotonic() + error.retry_after)
                self._next.not_before, self._next.refusal = until, str(error)
            self.given_up |= error.final or self._failures_in_a_row >= 2 * TRIES
            raise
        log.answered += 1
        self._failures_in_a_row = 0
        return answer

    def _taken_in(self, hits: Iterable[Hit]) -> tuple[Hit, ...]:
        """Stores their links. What a private backend gives is marked as a corpus's pages are."""
        taken = []
        for hit in hits:
            url, document = _without_credentials(hit.url), hit.document
            links = tuple(replace(each, url=_without_credentials(each.url)) for each in hit.links)
            document = document and replace(document, url=_without_credentials(document.url))
            if self.can.private and not self.can.local:
                self._log.private_pages[url] = self.name
                links = tuple(replace(link, corpus=self.name) for link in links)
                document = document and replace(document, corpus=self.name)
            self._log.writer.add(NewEvidence(links=list(links)))
            taken.append(replace(hit, url=url, links=links, document=document))
        return tuple(taken)


def _without_credentials(url: str) -> str:
    return CREDENTIALS.sub("//", url, 1)

"""Jobs over every document of a corpus, in order, on the worker processes."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import TypeVar

from adhoc.engine import tasks
from adhoc.engine.batch_meter import BatchMeter
from adhoc.engine.batches import Answers, ToRead, read_batch
from adhoc.engine.evidence import Extraction, NewEvidence
from adhoc.engine.report import Tally
from adhoc.engine.workers import Lost, Pool, Request
from adhoc.model.folders import expanded
from adhoc.model.mention import Mention
from adhoc.model.page import Document, Page, Passage, Skipped
from adhoc.model.relation import Relation
from adhoc.pages.corpus import corpus_files, read_file
from relpredict.model import LinearModel

T = TypeVar("T")

PARSE_CHUNK = 400_000  # characters or bytes sent to a worker at once
EXTRACT_CHUNK = 15_000
_END_OF_FILE = Skipped("", "the end of a file")


def documents(
    corpus: Path, on_document: Callable[[int, int, int], None] | None = None
) -> Iterator[Document | Skipped]:
    """A missing or empty corpus is an error at once, before the first document is asked for.

    `on_document` is told the document's number, the files done, and the files in all.
    """
    corpus = expanded(corpus).resolve()
    files = corpus_files(corpus)

    def each() -> Iterator[Document | Skipped]:
        numbers = count(1)
        for done, file in enumerate(files):
            for document in read_file(file, corpus):
                if on_document:
                    on_document(next(numbers), done, len(files))
                yield document

    return each()


def _chunks(items: Iterable[T], size_of: Callable[[T], int], size: int) -> Iterator[list[T]]:
    chunk: list[T] = []
    filled = 0
    for item in items:
        chunk.append(item)
        filled += 100 + size_of(item)
        if filled >= size:
            yield chunk
            chunk, filled = [], 0
    if chunk:
        yield chunk


def _body_size(item: Document | Skipped) -> int:
    return len(item.body) if isinstance(item, Document) else 0


def _parse_each(
    chunk: Sequence[Document | Skipped], then: Callable[[Page], T], rough: bool
) -> list[T | Skipped]:
    pages = (tasks.page_of(item, rough) for item in chunk)
    return [page if isinstance(page, Skipped) else then(page) for page in pages]


def over_documents(
    pool: Pool, then: Callable[[Page], T], rough: bool, items: Iterable[Document | Skipped]
) -> Iterator[tuple[Document, T] | Skipped]:
    """What `then`, run in a worker, makes of each document's page."""

    def submit(
        chunk: list[Document | Skipped],
    ) -> Future[list[T | Skipped | Lost[Document | Skipped]]]:
        return pool.start(Request(_parse_each, (then, rough), tasks.parse_limit(chunk), chunk))

    for chunk, future in pool.in_order(submit, _chunks(items, _body_size, PARSE_CHUNK)):
        for item, result in zip(chunk, future.result(), strict=True):
            if isinstance(item, Skipped):
                yield item
            elif isinstance(result, Lost):
                yield tasks.unparsed(item.url, result)
            else:
                yield result if isinstance(result, Skipped) else (item, result)


def _itself(page: Page) -> Page:
    return page


def parsed(
    pool: Pool, items: Iterable[Document | Skipped], rough: bool = True
) -> Iterator[tuple[Document, Page] | Skipped]:
    return over_documents(pool, _itself, rough, items)


def parsed_by_file(
    pool: Pool, corpus: Path, files: Sequence[Path]
) -> Iterator[Iterator[tuple[Document, Page] | Skipped]]:
    """Small files share a call to a parser. Read each file's items before the next file's."""
    items = (item for file in files for item in chain(read_file(file, corpus), [_END_OF_FILE]))
    results = parsed(pool, items)
    return (iter(results.__next__, _END_OF_FILE) for _ in files)


@dataclass(frozen=True, slots=True)
class DocumentScores:
    scores: list[tuple[str, float | None]]
    """Each document's id and its best sentence's decision value, best first; None for no text."""
    skipped: list[Skipped]


def _score(model: LinearModel, page: Page) -> float:
    from adhoc.pages.passages import split

    return model.score_page(split(page))


def rank(pool: Pool, model: LinearModel, items: Iterable[Document | Skipped]) -> DocumentScores:
    scores, skipped = [], []
    for item in over_documents(pool, partial(_score, model), True, items):
        if isinstance(item, Skipped):
            skipped.append(item)
        else:
            scores.append((item[0].id, item[1]))
    scores.sort(key=lambda each: -each[1])
    return DocumentScores([(id, s if math.isfinite(s) else None) for id, s in scores], skipped)


@dataclass(frozen=True, slots=True)
class Extracted:
    """A page that was read in full."""

    page: Page
    passages: list[Passage]
    mentions: list[list[Mention]]
    """For each passage."""
    stated: NewEvidence
    """What the page gives with no extractor."""


def extract_pages(
    pages: Sequence[Page], extraction: Extraction
) -> list[tuple[list[Extracted], Answers]]:
    """Runs in a worker, and gives one item for all the pages."""
    extraction, splits = extraction.loaded(), [tasks.split_page(page) for page in pages]
    batch = {
        digest: ToRead(passage, extraction.relations)
        for split, passages in splits
        for digest, passage in zip(split.digests.tolist(), passages, strict=True)
    }
    answers, extracted = read_batch(batch, extraction), []
    for split, passages in splits:
        rows = range(len(split))
        mentions = [extraction.found_on(split, [row], answers.findings).mentions for row in rows]
        extracted.append(
            Extracted(split.page, passages, mentions, extraction.stated_on(split.page))
        )
    return [(extracted, answers)]


def extract(
    parsers: Pool,
    readers: Pool,
    extractor: str,
    relations: Sequence[Relation],
    items: Iterable[Document | Skipped],
    tally: Tally | None = None,
) -> Iterator[Extracted | Skipped]:
    """The full scan: every passage of every page, with no ranking and no cache."""
    extraction = Extraction(extractor, {relation.name: relation for relation in relations})
    meter = BatchMeter(extractor, tally or Tally(), 0.0, 0)
    skipped: list[Skipped] = []

    def pages() -> Iterator[Page]:
        for item in parsed(parsers, items, rough=False):
            if isinstance(item, Skipped):
                skipped.append(item)
            else:
                yield item[1]

    def submit(chunk: list[Page]) -> Future[list[tuple[list[Extracted], Answers] | Lost[Page]]]:
        return readers.start(Request(extract_pages, [extraction], None, chunk))

    for _, future in readers.in_order(
        submit, _chunks(pages(), lambda p: len(p.text), EXTRACT_CHUNK)
    ):
        for outcome in future.result():
            if isinstance(outcome, Lost):
                meter.note_lost(outcome, len(tasks.split_page(outcome.item)[0]))
                yield Skipped(outcome.item.url, f"the extractor {extractor} {outcome.reason}")
            else:
                meter.note(outcome[1])
                yield from outcome[0]
        while skipped:
            yield skipped.pop(0)
    yield from skipped

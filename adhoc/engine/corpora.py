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
from adhoc.engine.workers import Pool, WorkerLostError, blaming
from adhoc.extract.mentions import mentions_on
from adhoc.model.folders import expanded
from adhoc.model.mention import Mention
from adhoc.model.page import Document, Page, Passage, Skipped
from adhoc.model.relation import Relation
from adhoc.pages.corpus import corpus_files, read_file
from relpredict.model import LinearModel

T = TypeVar("T")

PARSE_CHUNK = 400_000  # characters or bytes sent to a worker at once
EXTRACT_CHUNK = 15_000
READ_AT_ONCE = 256  # passages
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


def _chunks(items: Iterable[Document | Skipped], size: int) -> Iterator[list[Document | Skipped]]:
    chunk: list[Document | Skipped] = []
    filled = 0
    for item in items:
        chunk.append(item)
        filled += 100 + (len(item.body) if isinstance(item, Document) else 0)
        if filled >= size:
            yield chunk
            chunk, filled = [], 0
    if chunk:
        yield chunk


def _parse_each(
    then: Callable[[Page], T], rough: bool, chunk: Sequence[Document | Skipped]
) -> list[T | Skipped]:
    pages = (item if isinstance(item, Skipped) else tasks.page_of(item, rough) for item in chunk)
    return [page if isinstance(page, Skipped) else then(page) for page in pages]


def _over_documents(
    pool: Pool, then: Callable[[Page], T], rough: bool, items: Iterable[Document | Skipped]
) -> Iterator[tuple[Document, T] | Skipped]:
    """A document that crashes or stalls its parser costs that document alone."""

    def submit(chunk: Sequence[Document | Skipped]) -> Future[list[T | Skipped]]:
        return pool.submit(_parse_each, then, rough, chunk, limit=tasks.PARSE_SECONDS)

    def results(
        chunk: Sequence[Document | Skipped], future: Future[list[T | Skipped]]
    ) -> list[T | Skipped]:
        try:
            return future.result()
        except WorkerLostError as error:
            if len(chunk) == 1:
                return [Skipped(chunk[0].url, f"parsing {error}")]
            return [results([item], submit([item]))[0] for item in chunk]

    for chunk, future in pool.in_order(submit, _chunks(items, PARSE_CHUNK)):
        for item, result in zip(chunk, results(chunk, future), strict=True):
            if isinstance(item, Skipped):
                yield item
            else:
                yield result if isinstance(result, Skipped) else (item, result)


def _itself(page: Page) -> Page:
    return page


def parsed(
    pool: Pool, items: Iterable[Document | Skipped], rough: bool = True
) -> Iterator[tuple[Document, Page] | Skipped]:
    return _over_documents(pool, _itself, rough, items)


def parsed_by_file(
    pool: Pool, corpus: Path, files: Sequence[Path]
) -> Iterator[Iterator[tuple[Document, Page] | Skipped]]:
    """Small files share a call to a parser. Read each file's items before the next file's."""
    items = (item for file in files for item in chain(read_file(file, corpus), [_END_OF_FILE]))
    results = parsed(pool, items)
    return (iter(results.__next__, _END_OF_FILE) for _ in files)


@dataclass(frozen=True, slots=True)
class Ranking:
    scores: list[tuple[str, float | None]]
    """Each document's id and its best sentence's decision value, best first; None for no text."""
    skipped: list[Skipped]


def _score(model: LinearModel, page: Page) -> float:
    from adhoc.pages.passages import split

    return model.score_page(split(page))


def rank(pool: Pool, model: LinearModel, items: Iterable[Document | Skipped]) -> Ranking:
    scores, skipped = [], []
    for item in _over_documents(pool, partial(_score, model), True, items):
        if isinstance(item, Skipped):
            skipped.append(item)
        else:
            scores.append((item[0].id, item[1]))
    scores.sort(key=lambda each: -each[1])
    return Ranking([(id, s if math.isfinite(s) else None) for id, s in scores], skipped)


@dataclass(frozen=True, slots=True)
class Extracted:
    """A page that was read in full."""

    page: Page
    passages: list[Passage]
    mentions: list[list[Mention]]
    """For each passage."""
    failed: int
    """Passages that the extractor could not read."""
    dropped: int
    """Its answers that were not text of the passage."""


def extract_pages(name: str, relation: Relation, pages: Sequence[Page]) -> list[Extracted]:
    from adhoc.pages.passages import split

    passages = [split(page) for page in pages]
    everything = [passage for own in passages for passage in own]
    steps = [everything[i : i + READ_AT_ONCE] for i in range(0, len(everything), READ_AT_ONCE)]
    readings = [tasks.read(name, relation, step)[0] for step in steps]
    findings = (found for reading in readings for found in reading.findings)
    dropped, extracted = sum(reading.dropped for reading in readings), []
    for page, own in zip(pages, passages, strict=True):
        pairs = list(zip(own, findings, strict=False))
        mentions = [mentions_on(page, relation, [(p, f)]) if f else [] for p, f in pairs]
        extracted.append(Extracted(page, own, mentions, sum(f is None for _, f in pairs), dropped))
        dropped = 0
    return extracted


def extract(
    parsers: Pool, readers: Pool, name: str, relation: Relation, items: Iterable[Document | Skipped]
) -> Iterator[Extracted | Skipped]:
    """The full scan: every passage of every page, with no ranking and no cache."""
    skipped: list[Skipped] = []

    def chunks() -> Iterator[list[Page]]:
        chunk: list[Page] = []
        for item in parsed(parsers, items, rough=False):
            if isinstance(item, Skipped):
                skipped.append(item)
                continue
            chunk.append(item[1])
            if sum(100 + len(page.text) for page in chunk) >= EXTRACT_CHUNK:
                yield chunk
                chunk = []
        yield chunk

    submit = partial(readers.submit, extract_pages, name, relation)
    for _, future in readers.in_order(submit, chunks()):
        with blaming(f"the extractor {name}"):
            yield from future.result()
        while skipped:
            yield skipped.pop(0)

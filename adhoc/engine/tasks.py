"""The two things that worker processes are for: parsing a document, and running an extractor."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, cast

import numpy as np
from numpy.typing import NDArray

from adhoc.extract.protocol import Asked, SharesWork
from adhoc.extract.readings import Readings, read_passages
from adhoc.extract.registry import extractor_for, open_extractor
from adhoc.model.errors import AdhocError
from adhoc.model.page import Document, Page, Passage, Skipped
from adhoc.model.relation import Relation

if TYPE_CHECKING:
    from adhoc.engine.workers import Lost

PARSE_SECONDS, PARSE_SECONDS_A_MEGABYTE = 10.0, 5.0

extractor_named = cache(open_extractor)


def extractor_version(name: str) -> str:
    return extractor_named(name).version


def read(name: str, relation: Relation, passages: Sequence[Passage]) -> tuple[Readings, float]:
    """The extractor's answers, and the seconds that they took."""
    extractor = extractor_named(extractor_for(relation, name))
    started = time.monotonic()
    return read_passages(extractor, relation, passages), time.monotonic() - started


def expect(name: str, asked: Asked) -> float:
    """Tells the extractor what it is about to read. Gives the seconds that it spent on that."""
    own = [each for each in asked if extractor_for(each[0], name) == name]
    if not own or not isinstance(extractor := extractor_named(name), SharesWork):
        return 0.0
    started = time.monotonic()
    extractor.expect(own)
    return time.monotonic() - started


def preload(modules: Iterable[str]) -> None:
    for module in modules:
        import_module(module)


def page_of(source: Document | Page | Skipped, rough: bool) -> Page | Skipped:
    from adhoc.pages.parse import parse

    try:
        return parse(source, rough=rough) if isinstance(source, Document) else source
    except AdhocError as error:
        return Skipped(source.url, str(error))


def parse_limit(sources: Iterable[Document | Page | Skipped]) -> float:
    """The seconds after which a parser that was given these is killed."""
    size = sum(len(each.body) for each in sources if isinstance(each, Document))
    return PARSE_SECONDS + round(PARSE_SECONDS_A_MEGABYTE * size / 1e6)


def unparsed(url: str, cause: "Lost[object] | Skipped") -> Skipped:
    return Skipped(url, cause.reason if isinstance(cause, Skipped) else f"parsing {cause.reason}")


@dataclass(frozen=True, slots=True)
class SplitPage:
    """A page with its passages, which are kept as offsets since that is far smaller."""

    page: Page
    version: int
    bounds: NDArray[np.int32]
    digests: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.digests)

    def passage(self, row: int) -> Passage:
        from adhoc.pages import passages

        return passages.passage_at(self.page, cast(passages.Bounds, self.bounds), row)

    def sentence(self, row: int) -> str:
        start, end = self.bounds[row].tolist()
        return self.page.text[start:end]


def split_page(page: Page) -> tuple[SplitPage, list[Passage]]:
    from adhoc.pages.passages import split

    passages = split(page)
    bounds = np.array([(p.start, p.start + len(p.sentence)) for p in passages], np.int32)
    digests = np.array([passage.digest for passage in passages], np.int64)
    return SplitPage(page, page.version, bounds, digests), passages

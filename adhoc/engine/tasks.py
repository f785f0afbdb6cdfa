"""The functions that run in worker processes."""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Generic, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from adhoc.extract.readings import Readings, read_passages
from adhoc.extract.registry import extractor_for, open_extractor
from adhoc.model.errors import AdhocError
from adhoc.model.page import Document, Page, Passage, Skipped
from adhoc.model.relation import Relation
from adhoc.values.words import stems
from relpredict.data import cost
from relpredict.features import Features, Featurizer

T = TypeVar("T")

PARSE_SECONDS = 10.0
"""The longest that one document may take to parse."""

OPENING_LENGTH = 600

extractor_named = cache(open_extractor)


def extractor_version(name: str) -> str:
    return extractor_named(name).version


def read(name: str, relation: Relation, passages: Sequence[Passage]) -> tuple[Readings, float]:
    """The extractor's answers, and the seconds that they took."""
    extractor = extractor_named(extractor_for(relation, name))
    started = time.monotonic()
    return read_passages(extractor, relation, passages), time.monotonic() - started


def bounds_of(passages: Sequence[Passage]) -> NDArray[np.int32]:
    return np.array([(p.start, p.start + len(p.sentence)) for p in passages], np.int32)


def passage_at(page: Page, bounds: NDArray[np.int32], row: int) -> Passage:
    from adhoc.pages import passages

    return passages.passage_at(page, cast(passages.Bounds, bounds), row)


@dataclass(frozen=True, slots=True)
class Sheet:
    """A page, split and featurised. Its passages are kept as offsets, which is far smaller."""

    page: Page
    bounds: NDArray[np.int32]
    digests: NDArray[np.int64]
    costs: NDArray[np.float32]
    features: Features
    wanted: NDArray[np.bool_]
    """Whether a passage has the name and the topics that were asked for."""

    def passage(self, row: int) -> Passage:
        return passage_at(self.page, self.bounds, row)

    @property
    def size(self) -> int:
        """About how many bytes it takes."""
        return 2000 + len(self.page.text) + self.features.columns.nbytes + 40 * len(self.costs)


@dataclass(frozen=True, slots=True)
class Wanted:
    featurizer: Featurizer
    names: tuple[str, ...] = ()
    topic_stems: frozenset[str] = frozenset()


def warm_up() -> None:
    import adhoc.pages.parse
    import adhoc.pages.passages  # noqa: F401


def sheets(
    sources: Sequence[Document | Page], wanted: Wanted, rough: bool
) -> list[Sheet | Skipped]:
    return [_sheet(source, wanted, rough) for source in sources]


@dataclass(frozen=True)
class Visit(Generic[T]):
    """A job for one page."""

    source: Document | Page
    job: Callable[[Page], T]

    @property
    def url(self) -> str:
        return self.source.url


def visit(visits: Sequence[Visit[T]]) -> list[tuple[Page, T] | Skipped]:
    pages = ((page_of(each.source, rough=False), each.job) for each in visits)
    return [page if isinstance(page, Skipped) else (page, job(page)) for page, job in pages]


def page_of(source: Document | Page, rough: bool) -> Page | Skipped:
    from adhoc.pages.parse import parse

    try:
        return source if isinstance(source, Page) else parse(source, rough=rough)
    except AdhocError as error:
        return Skipped(source.url, str(error))


def _sheet(source: Document | Page, wanted: Wanted, rough: bool) -> Sheet | Skipped:
    from adhoc.pages.passages import split

    page = page_of(source, rough)
    if isinstance(page, Skipped):
        return page
    passages = split(page)
    features = wanted.featurizer.transform(passages, wanted.names)
    on_topic = _on_topic(page, passages, wanted.topic_stems)
    return Sheet(
        page,
        bounds_of(passages),
        np.array([passage.digest for passage in passages], np.int64),
        np.array([cost(passage) for passage in passages], np.float32),
        features,
        on_topic & features.named if wanted.names else on_topic,
    )


def _on_topic(page: Page, passages: Sequence[Passage], topic: frozenset[str]) -> NDArray[np.bool_]:
    """Whether about() is likely to hold for a fact in each passage."""
    opening = page.text[:OPENING_LENGTH] + page.text[OPENING_LENGTH:].partition("\n")[0]
    missing = topic and topic.difference(stems(f"{page.title}\n{opening}"))
    if not missing:
        return np.ones(len(passages), np.bool_)
    paragraphs = list(re.finditer(r"[^\n\f]+", page.text))
    holds = np.array([missing.issubset(stems(each[0])) for each in paragraphs], np.bool_)
    ends = [paragraph.end() for paragraph in paragraphs]
    return holds[np.searchsorted(ends, [passage.start for passage in passages], "right")]

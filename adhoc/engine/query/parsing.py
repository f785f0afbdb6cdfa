"""What a parser process makes of a query's document: all that ranks its passages."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adhoc.engine import tasks
from adhoc.engine.evidence import Extraction, NewEvidence
from adhoc.model.page import Document, Page, Passage, Skipped
from adhoc.values.words import stems
from relpredict.data import cost
from relpredict.features import Features, Featurizer, Flags
from relpredict.tokens import Tokens, tokenize

OPENING_LENGTH = 600


class ToParse(NamedTuple):
    source: Document | Page
    rough: bool = True
    with_links: bool = False
    """Its name links are wanted at once, since they may give other names to search for."""


@dataclass(slots=True)
class ParsedPage:
    split: tasks.SplitPage
    costs: NDArray[np.float32]
    tokens: Tokens
    features: dict[str, Features]
    """By relation."""
    on_topic: dict[frozenset[str], Flags]
    """By a topic's stems, whether about() is likely to hold for a fact in each passage."""
    stated: NewEvidence | None
    """What it gives with no extractor. None where that can wait until a passage is read."""

    @property
    def size(self) -> int:
        """About how many bytes it takes."""
        features = sum(each.columns.nbytes for each in self.features.values())
        tokens = 3 * self.tokens.stream.words.nbytes
        return 2000 + len(self.split.page.text) + features + tokens + 100 * len(self.costs)


def parse_for_ranking(
    batch: Sequence[ToParse],
    extraction: Extraction,
    featurizers: Mapping[str, Featurizer],
    topics: Sequence[frozenset[str]],
) -> list[ParsedPage | Skipped]:
    def parsed(source: Document | Page, rough: bool, with_links: bool) -> ParsedPage | Skipped:
        if isinstance(page := tasks.page_of(source, rough), Skipped):
            return page
        split, passages = tasks.split_page(page)
        tokens = tokenize(passages)
        is_telling = not page.rough and (with_links or page.records)
        return ParsedPage(
            split,
            np.array([cost(passage) for passage in passages], np.float32),
            tokens,
            {name: featurizer.transform(tokens) for name, featurizer in featurizers.items()},
            {topic: _on_topic(page, passages, topic) for topic in topics},
            extraction.stated_on(page) if is_telling else None,
        )

    return [parsed(*each) for each in batch]


def _on_topic(page: Page, passages: Sequence[Passage], topic: frozenset[str]) -> Flags:
    opening = page.text[:OPENING_LENGTH] + page.text[OPENING_LENGTH:].partition("\n")[0]
    if not (missing := topic.difference(stems(f"{page.title}\n{opening}"))):
        return np.ones(len(passages), np.bool_)
    paragraphs = list(re.finditer(r"[^\n\f]+", page.text))
    holds = np.array([missing.issubset(stems(each[0])) for each in paragraphs], np.bool_)
    ends = [paragraph.end() for paragraph in paragraphs]
    return holds[np.searchsorted(ends, [passage.start for passage in passages], "right")]

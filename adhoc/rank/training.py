"""From an extractor's answers for one relation to its saved predictors and search phrases."""

import zlib
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from adhoc.model.errors import AdhocError
from adhoc.model.page import Passage
from adhoc.model.relation import Relation
from adhoc.rank import files
from relpredict.base import Predictor
from relpredict.errors import DataError
from relpredict.estimators import RelationPredictor
from relpredict.keywords import rank_phrases
from relpredict.model import LinearModel

PHRASES = 12
CANDIDATES = 24
UNTRIED_QUERY = 5

Search = Callable[[tuple[str, ...]], Mapping[str, Sequence[Passage]]]
"""Gives the passages, by address, of each page among the first results for any of some phrases."""


class Example(NamedTuple):
    passage: Passage
    facts: int
    page: Hashable
    story: Hashable | None = None
    """Equal for copies of one story. Copies that share most sentences are found without it."""
    weight: float = 1.0
    """How many passages it stands for: one over its chance of being sampled."""


@dataclass(frozen=True)
class Trained:
    relation: Relation
    extractor: str
    default: LinearModel
    thesis: LinearModel
    phrases: tuple[str, ...]
    """Best first, for searches with one phrase each."""
    query: tuple[str, ...]
    """The best set for one search that takes any of them."""

    def save(self, shipped: bool = False) -> list[Path]:
        """Into the user's data folder, or into the package. Later queries use them."""
        paths = [
            files.shipped_file(self.relation, thesis)
            if shipped
            else files.trained_file(self.relation, self.extractor, thesis)
            for thesis in (False, True)
        ]
        for model, path in zip((self.default, self.thesis), paths, strict=True):
            files.write_model(model, path)
        return paths


def train(
    relation: Relation,
    extractor: str,
    examples: Iterable[Example],
    *,
    search: Search | None = None,
    note: Mapping[str, object] | None = None,
    seed: int = 0,
) -> Trained:
    """With `search`, the phrases are tried, and ordered by the facts that their results promise.

    `note` is saved with the models: say there what the data was.
    """
    examples = list(examples)
    default = fit(relation, RelationPredictor(relation.keywords), examples, seed)
    candidates = _candidates(examples)
    phrases = tuple(candidates[:PHRASES])
    thesis = fit(relation, RelationPredictor.thesis((*relation.keywords, *phrases)), examples, seed)
    query = tuple(dict.fromkeys([*phrases[:UNTRIED_QUERY], *relation.keywords]))
    if search is not None:
        phrases, query = _paying(candidates, relation.keywords, default, search)
    shared: dict[str, object] = {**(note or {}), "relation": relation.name, "extractor": extractor}
    shared |= {"listed": relation.keywords, "phrases": phrases, "query": query}
    default, thesis = (replace(model, note={**shared, **model.note}) for model in (default, thesis))
    return Trained(relation, extractor, default, thesis, phrases, query)


def fit(
    relation: Relation, estimator: Predictor, examples: Iterable[Example], seed: int = 0
) -> LinearModel:
    by_page: dict[Hashable, list[Example]] = {}
    for example in examples:
        by_page.setdefault(example.page, []).append(example)
    pages = by_page.values()
    estimator.random_state = seed
    try:
        return estimator.fit(
            [[example.passage for example in page] for page in pages],
            [[example.facts for example in page] for page in pages],
            [[example.weight for example in page] for page in pages],
            [_story(page[0]) for page in pages],
        ).model_
    except DataError as error:
        raise AdhocError(f"Cannot train a predictor for {relation.name}. {error}.") from error


def page_mark(url: str) -> int:
    """What a model's note keeps of a page that it was trained on."""
    return zlib.crc32(url.encode(errors="replace"))


def _story(example: Example) -> Hashable:
    return ("page", example.page) if example.story is None else ("story", example.story)


def _candidates(examples: list[Example]) -> list[str]:
    phrases = rank_phrases(
        [example.passage.sentence for example in examples],
        [example.facts for example in examples],
        CANDIDATES,
        weights=[example.weight for example in examples],
        pages=[_story(example) for example in examples],
    )
    return [phrase.text for phrase in phrases]


def _paying(
    candidates: Sequence[str], listed: tuple[str, ...], model: LinearModel, search: Search
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The phrases that promise most alone, and the set that promises most in one search."""
    expected: dict[str, float] = {}

    @cache
    def promise(*query: str) -> float:
        pages = search(query)
        for url in pages.keys() - expected.keys():
            expected[url] = model.chances(model.featurizer.transform(pages[url])).sum()
        return sum(expected[url] for url in pages)

    phrases = dict.fromkeys([*candidates, *listed])
    best = tuple(sorted(phrases, key=promise, reverse=True)[:PHRASES])
    query = best[:1]
    for phrase in best[1:]:
        if promise(*query, phrase) > promise(*query):
            query = (*query, phrase)
    # Growing stops early where each rare phrase, added alone, takes the results over.
    sets = (query, best, tuple(dict.fromkeys([*best, *listed])), listed or best)
    return best, max(sets, key=lambda each: promise(*each))

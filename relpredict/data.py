"""Labelled pages, checked, and their division into folds."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from relpredict.errors import DataError
from relpredict.features import Floats
from relpredict.tokens import PassageLike, Positions, as_passages

Pages = Sequence[Sequence[str | PassageLike]]
Facts = Sequence[Sequence[float]]
Weights = Sequence[float | Sequence[float]]
Groups = Sequence[Hashable]
Names = Sequence[Sequence[str]]

QUESTION_AND_CONTEXT, USUAL_SENTENCE = 100, 150  # characters
SHORTEST_TELLING_SENTENCE = 40


def cost(passage: PassageLike) -> float:
    """What an extractor spends on a passage, where a usual one costs 1."""
    return (QUESTION_AND_CONTEXT + len(passage.sentence)) / (QUESTION_AND_CONTEXT + USUAL_SENTENCE)


def checked_pages(pages: Pages, names: Names | None) -> tuple[list[list[PassageLike]], Names]:
    if any(isinstance(page, str) or hasattr(page, "sentence") for page in pages):
        raise DataError("Each page must be a list of sentences or passages")
    if names is None:
        names = [()] * len(pages)
    if len(names) != len(pages) or any(isinstance(page, str) for page in names):
        raise DataError(f"names must hold a list of names for each of the {len(pages)} pages")
    return [as_passages(page) for page in pages], names


@dataclass(frozen=True)
class Labelled:
    """Pages, with flat arrays that have an entry for each passage."""

    pages: list[list[PassageLike]]
    names: Names
    facts: Floats
    weights: Floats
    costs: Floats
    page: Positions
    """The number of each passage's page."""

    @classmethod
    def of(
        cls, pages: Pages, facts: Facts, weights: Weights | None = None, names: Names | None = None
    ) -> "Labelled":
        passages, names = checked_pages(pages, names)
        sizes = [len(page) for page in passages]
        if not any(sizes):
            raise DataError("There are no sentences")
        counts = _flat(facts, sizes, "labels", spread=False)
        if not counts.any():
            raise DataError("The labels are of one class: no sentence holds a fact")
        if counts.all():
            raise DataError("The labels are of one class: every sentence holds a fact")
        flat = np.ones_like(counts) if weights is None else _flat(weights, sizes, "weights", True)
        if not flat.all():
            raise DataError("The weights must be above zero")
        costs = np.array([cost(passage) for page in passages for passage in page])
        return cls(passages, names, counts, flat, costs, np.repeat(np.arange(len(sizes)), sizes))

    def page_sums(self, values: Floats) -> Floats:
        return np.bincount(self.page, values, len(self.pages)).astype(np.float64)

    def page_scores(self, scores: Floats) -> Floats:
        """Each page's best; a page with no sentence comes last."""
        best = np.full(len(self.pages), scores.min() - 1)
        np.maximum.at(best, self.page, scores)
        return best

    def folds(self, count: int, groups: Groups | None, seed: int | None) -> Positions:
        """Each page's fold. Every fold gets whole stories, of which at least one holds a fact."""
        if not isinstance(count, int) or count < 2:
            raise DataError(f"Cross-validation needs 2 folds or more, not {count!r}")
        story = stories(self.pages, groups)
        has_fact = np.bincount(story, self.page_sums(self.facts)) > 0
        has_other = np.bincount(story, self.page_sums((self.facts == 0).astype(np.float64))) > 0
        for kind, found in (("with", has_fact), ("with a sentence without", has_other)):
            if found.sum() < count:
                raise DataError(
                    f"Too few pages for {count} folds: {found.sum()} {kind} a fact, "
                    "counting copies of a story once"
                )
        # Dealt like cards, in an order that keeps each of the two kinds together.
        shuffle = np.random.default_rng(seed).random(len(has_fact))
        order = np.lexsort((shuffle, has_other ^ ~has_fact, ~has_fact))
        fold: Positions = order.argsort() % count
        return fold[story]


def stories(pages: Sequence[Sequence[PassageLike]], groups: Groups | None = None) -> Positions:
    """Numbers the pages' stories. Pages are one story if they have one group, or if over half
    of the sentences of the shorter are in the other."""
    if groups is not None and len(groups) != len(pages):
        raise DataError(f"There are {len(groups)} groups for {len(pages)} pages")
    parent = list(range(len(pages)))

    def root(page: int) -> int:
        while parent[page] != page:
            parent[page] = parent[parent[page]]
            page = parent[page]
        return page

    first_of_group: dict[Hashable, int] = {}
    holders: dict[str, list[int]] = {}
    sizes: list[int] = []
    for number, page in enumerate(pages):
        telling = {p.sentence for p in page if len(p.sentence) >= SHORTEST_TELLING_SENTENCE}
        sizes.append(len(telling))
        # Only a sentence's latest holders, as boilerplate would take quadratic time.
        shared = Counter(other for text in telling for other in holders.get(text, [])[-5:])
        copies = [o for o, count in shared.items() if 2 * count > min(sizes[o], len(telling))]
        if groups is not None:
            copies.append(first_of_group.setdefault(groups[number], number))
        for other in copies:
            parent[root(other)] = root(number)
        for text in telling:
            holders.setdefault(text, []).append(number)
    return np.unique([root(page) for page in range(len(pages))], return_inverse=True)[1]


def _flat(values: Sequence[Any], sizes: list[int], what: str, spread: bool) -> Floats:
    if len(values) != len(sizes):
        raise DataError(f"There are {what} for {len(values)} pages, but {len(sizes)} pages")
    parts = []
    for number, (value, size) in enumerate(zip(values, sizes, strict=True)):
        try:
            part = np.asarray(value, np.float64)
        except (TypeError, ValueError) as error:
            raise DataError(f"The {what} of page {number} are not numbers") from error
        if spread and not part.ndim:
            part = np.full(size, part)
        if part.shape != (size,):
            raise DataError(f"Page {number} needs {what} for each of its {size} sentences")
        parts.append(part)
    flat = np.concatenate(parts)
    if not (np.isfinite(flat) & (flat >= 0)).all():
        raise DataError(f"The {what} must be finite and not negative")
    return flat

"""Chapter 5 of the thesis, on any labelled pages."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from sklearn.base import clone
from sklearn.metrics import roc_curve

from relpredict.base import Predictor, page_auc
from relpredict.data import Facts, Groups, Labelled, Names, Pages, stories
from relpredict.estimators import ChainNaiveBayes, RankingSVM, RelationPredictor
from relpredict.features import Floats
from relpredict.model import LinearModel
from relpredict.published import PUBLISHED

SEARCH, RANDOM, PERFECT = "search order", "random order", "perfect"
Row = dict[str, str | float | None]


@dataclass(frozen=True)
class Curve:
    """Shares from 0 to 1 as one item after another is read: of the items, cost and facts."""

    items: Floats
    cost: Floats
    recall: Floats

    @classmethod
    def of(cls, priorities: Floats, costs: Floats, facts: Floats) -> "Curve":
        order = np.argsort(-priorities, kind="stable")  # ties go in search order
        sums = [np.append(0.0, v[order].cumsum()) for v in (np.ones_like(costs), costs, facts)]
        return cls(*(values / values[-1] for values in sums))

    def recall_at_items(self, share: float) -> float:
        return float(self.recall[self.items.searchsorted(share + 1e-12, "right") - 1])

    def recall_at_cost(self, share: float) -> float:
        return float(self.recall[self.cost.searchsorted(share + 1e-12, "right") - 1])


@dataclass(frozen=True)
class Result:
    """One method on one set of pages."""

    auc: float | None
    """Page AUC; None, like `roc`, when every page holds a fact."""
    roc: tuple[Floats, Floats] | None
    pages: Curve
    """Whole pages, by their best sentence."""
    passages: Curve
    """Passages, by chance per cost."""
    seconds_per_page: float = 0.0
    """Processor time from sentences to scores."""


@dataclass(frozen=True)
class Evaluation:
    pages: int
    facts: float
    share_with_fact: float
    results: dict[str, Result]


def standard_methods(keywords: Sequence[str]) -> dict[str, Predictor]:
    return {
        "bigrams": RelationPredictor.thesis(keywords, "bigrams"),
        "trigrams": RelationPredictor.thesis(keywords, "trigrams"),
        "chain naive Bayes": ChainNaiveBayes(keywords),
        "ranking SVM": RankingSVM(keywords),
        "tags + words": RelationPredictor(keywords),
    }


def evaluate(
    pages: Pages,
    facts: Facts,
    methods: Mapping[str, Predictor | LinearModel],
    *,
    folds: int = 10,
    groups: Groups | None = None,
    names: Names | None = None,
    seed: int = 0,
    nested: bool = False,
) -> Evaluation:
    """`pages` are in search order. Estimators are cross-validated; models are used as they are.

    As in the thesis, an estimator's grid is searched once, on all pages. With `nested` it is
    searched again within each fold, which is strictly fair and several times slower.
    """
    data = Labelled.of(pages, facts, names=names)
    in_order = -np.arange(len(data.facts), dtype=np.float64)
    diagonal = np.linspace(0, 1, 101)
    by_chance = Curve(diagonal, diagonal, diagonal)
    results = {
        SEARCH: _result(data, in_order, in_order),
        RANDOM: Result(0.5, (diagonal, diagonal), by_chance, by_chance),
    }
    for name, method in methods.items():
        if isinstance(method, LinearModel):
            fold, models = np.zeros(len(pages), np.intp), [method]
        else:
            fold = data.folds(folds, groups, seed)
            models = _fold_models(method, data, facts, fold.tolist(), groups, nested)
        results[name] = _held_out(data, [models[number] for number in fold])
    page_facts = data.page_sums(data.facts)
    results[PERFECT] = _result(data, page_facts[data.page], data.facts / data.costs)
    return Evaluation(len(pages), float(data.facts.sum()), float((page_facts > 0).mean()), results)


def table(evaluations: Mapping[str, Evaluation]) -> list[Row]:
    """A row for each relation and method, then the methods' means if there are several relations.

    The `thesis_` columns are None where the thesis has no such relation or method.
    """
    rows = [
        _row(relation, method, evaluation)
        for relation, evaluation in evaluations.items()
        for method in evaluation.results
    ]
    if len(evaluations) < 2:
        return rows
    methods = dict.fromkeys(row["method"] for row in rows)
    return rows + [_mean([row for row in rows if row["method"] == method]) for method in methods]


def _fold_models(
    method: Predictor,
    data: Labelled,
    facts: Facts,
    fold: list[int],
    groups: Groups | None,
    nested: bool,
) -> list[LinearModel]:
    story = stories(data.pages, groups).tolist()

    def fitted(estimator: Predictor, left_out: int | None) -> Predictor:
        kept = [page for page, number in enumerate(fold) if number != left_out]
        copy: Predictor = clone(estimator)
        return copy.fit(
            [data.pages[page] for page in kept],
            [facts[page] for page in kept],
            groups=[story[page] for page in kept],
            names=[data.names[page] for page in kept],
        )

    if not nested:  # two inner folds are left, for the calibration
        method = clone(method).set_params(**fitted(method, None).best_params_, cv=2)
    return [fitted(method, number).model_ for number in range(max(fold) + 1)]


def _held_out(data: Labelled, models: list[LinearModel]) -> Result:
    scores, priorities, seconds = [], [], 0.0
    costs = np.split(data.costs, np.cumsum([len(page) for page in data.pages]))
    for number, model in enumerate(models):
        started = time.thread_time()
        features = model.featurizer.transform(data.pages[number], data.names[number])
        scores.append(model.scores(features))
        seconds += time.thread_time() - started
        priorities.append(model.priorities(features, costs[number]))
    return _result(data, np.concatenate(scores), np.concatenate(priorities), seconds / len(models))


def _result(data: Labelled, scores: Floats, priorities: Floats, seconds: float = 0.0) -> Result:
    facts, best = data.page_sums(data.facts), data.page_scores(scores)
    return Result(
        auc=None if facts.all() else page_auc(data, scores),
        roc=None if facts.all() else roc_curve(facts > 0, best)[:2],
        pages=Curve.of(best, data.page_sums(data.costs), facts),
        passages=Curve.of(priorities, data.costs, data.facts),
        seconds_per_page=seconds,
    )


def _row(relation: str, method: str, evaluation: Evaluation) -> Row:
    result = evaluation.results[method]
    published = PUBLISHED.get((relation, method), (None,) * 4)
    columns = ("thesis_auc", "thesis_pages_5", "thesis_pages_50", "thesis_ms_per_page")
    return {
        "relation": relation,
        "method": method,
        "pages": evaluation.pages,
        "share_with_fact": evaluation.share_with_fact,
        "auc": result.auc,
        "pages_5": result.pages.recall_at_items(0.05),
        "pages_50": result.pages.recall_at_items(0.5),
        "text_5": result.passages.recall_at_cost(0.05),
        "text_50": result.passages.recall_at_cost(0.5),
        "ms_per_page": 1000 * result.seconds_per_page,
        **dict(zip(columns, published, strict=True)),
    }


def _mean(rows: list[Row]) -> Row:
    mean: Row = {"relation": "mean", "method": rows[0]["method"]}
    for column in list(rows[0])[2:]:
        values = [value for row in rows if isinstance(value := row[column], int | float)]
        mean[column] = fmean(values) if values else None
    return mean

"""What all estimators share: grid search by page folds, calibration, and scoring pages."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import ParameterGrid
from sklearn.utils.validation import check_is_fitted

from relpredict.calibration import platt, sigmoid
from relpredict.data import Facts, Groups, Labelled, Names, Pages, Weights, checked_pages
from relpredict.errors import DataError
from relpredict.features import WIDTH, Featurizer, Flags, Floats, Kind
from relpredict.model import LinearModel, compact
from relpredict.tokens import Ids

Grid = float | Sequence[float]
"""One value, or several to choose among by cross-validation."""


@dataclass(frozen=True)
class Sample:
    """Training rows, over only those `columns` that occur."""

    matrix: csr_matrix
    columns: Ids
    facts: Floats
    weights: Floats
    costs: Floats

    def only(self, rows: Flags) -> "Sample":
        return Sample(
            self.matrix[rows], self.columns, self.facts[rows], self.weights[rows], self.costs[rows]
        )


def page_auc(data: Labelled, scores: Floats) -> float:
    has_fact = data.page_sums(data.facts) > 0
    if has_fact.all():
        raise DataError("The labels are of one class: every page holds a fact")
    sizes = data.page_sums(np.ones_like(scores))
    weights = np.where(sizes, data.page_sums(data.weights) / np.maximum(sizes, 1), 1)
    return float(roc_auc_score(has_fact, data.page_scores(scores), sample_weight=weights))


class Predictor(BaseEstimator, ABC):  # type: ignore[misc]
    """X is a list of pages, each a list of sentences or passages; y holds their fact counts.

    After `fit`: `model_`, `best_params_`, `best_score_` (AUC on held-out folds), `cv_results_`.
    """

    keywords: Sequence[str]
    cv: int
    random_state: int | None
    _searched: ClassVar[tuple[str, ...]]
    _per_cost: ClassVar[bool] = False

    @abstractmethod
    def _kind(self) -> Kind: ...

    @abstractmethod
    def _solve(self, sample: Sample, setting: dict[str, float]) -> tuple[Floats, float]:
        """A weight for each of the sample's columns, and a bias."""

    def _auc(self, data: Labelled, scores: Floats) -> float:
        return float(roc_auc_score(data.facts > 0, scores, sample_weight=data.weights))

    def fit(
        self,
        X: Pages,
        y: Facts,
        sample_weight: Weights | None = None,
        groups: Groups | None = None,
        names: Names | None = None,
    ) -> Self:
        """`sample_weight`: how many sentences each stands for, by page or by sentence.
        `groups`: pages that must share a fold. `names`: each page's <entity> names."""
        if isinstance(self.keywords, str):
            raise DataError("keywords must be a list of phrases")
        data = Labelled.of(X, y, sample_weight, names)
        folds = data.folds(self.cv, groups, self.random_state)[data.page]
        featurizer = Featurizer(self._kind(), tuple(self.keywords), any(data.names))
        sample = _sample(featurizer, data)
        grid = {name: np.ravel(getattr(self, name)).tolist() for name in self._searched}
        settings = list(ParameterGrid(grid))
        held_out = np.zeros((len(settings), len(folds)))
        with warnings.catch_warnings():
            # A setting that does not converge is judged by its score, like any other.
            warnings.simplefilter("ignore", ConvergenceWarning)
            for fold in range(self.cv):
                train, test = sample.only(folds != fold), sample.matrix[folds == fold]
                for scores, setting in zip(held_out, settings, strict=True):
                    weights, bias = self._solve(train, setting)
                    scores[folds == fold] = test @ weights + bias
            aucs = [self._auc(data, scores) for scores in held_out]
            best = int(np.argmax(aucs))
            weights, bias = self._solve(sample, settings[best])
        self.cv_results_ = {"params": settings, "auc": aucs}
        self.best_params_, self.best_score_ = settings[best], aucs[best]
        wide = np.zeros(WIDTH)
        wide[sample.columns] = weights
        slope, offset = platt(held_out[best], np.sign(data.facts), data.weights)
        self.model_ = LinearModel(
            featurizer, compact(wide), bias, slope, offset, self._note(data), self._per_cost
        )
        return self

    def sentence_scores(self, X: Pages, names: Names | None = None) -> list[Floats]:
        check_is_fitted(self)
        pages, names = checked_pages(X, names)
        scores = self.model_.scores(self.model_.featurizer.transform_pages(pages, names))
        return np.split(scores, np.cumsum([len(page) for page in pages], dtype=np.intp))[:-1]

    def decision_function(self, X: Pages, names: Names | None = None) -> Floats:
        """Each page's best sentence; minus infinity for a page with none."""
        return np.array([page.max(initial=-np.inf) for page in self.sentence_scores(X, names)])

    def predict(self, X: Pages, names: Names | None = None) -> NDArray[np.bool_]:
        return self.decision_function(X, names) > 0

    def predict_proba(self, X: Pages, names: Names | None = None) -> Floats:
        """The chances that each page's best sentence holds no fact, and that it holds one."""
        best = self.decision_function(X, names)
        chances = sigmoid(self.model_.slope * best + self.model_.offset)
        return np.column_stack((1 - chances, chances))

    def score(self, X: Pages, y: Facts, names: Names | None = None) -> float:
        """Page AUC."""
        data = Labelled.of(X, y, names=names)
        return page_auc(data, np.concatenate(self.sentence_scores(X, names)))

    def _note(self, data: Labelled) -> dict[str, Any]:
        return {
            "estimator": type(self).__name__,
            "parameters": self.best_params_,
            "data": {
                "pages": len(data.pages),
                "sentences": len(data.facts),
                "with_facts": int(np.count_nonzero(data.facts)),
            },
            "seed": None if self.random_state is None else int(self.random_state),
            "versions": {name: version(name) for name in ("numpy", "scikit-learn")},
            "folds": self.cv,
            "auc": self.best_score_,
        }


def _sample(featurizer: Featurizer, data: Labelled) -> Sample:
    features = featurizer.transform_pages(data.pages, data.names)
    used = np.bincount(features.columns, minlength=WIDTH) > 0
    indices = (used.cumsum(dtype=np.int32) - 1)[features.columns]
    matrix = csr_matrix((np.ones(len(indices)), indices, features.bounds))
    matrix.sum_duplicates()
    columns = used.nonzero()[0].astype(np.uint32)
    return Sample(matrix, columns, data.facts, data.weights / data.weights.mean(), data.costs)

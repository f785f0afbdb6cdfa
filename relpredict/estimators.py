"""The linear SVM, and the two predictors that the thesis leaves as future work."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.svm import LinearSVC

from relpredict.base import Grid, Predictor, Sample, page_auc
from relpredict.data import Labelled
from relpredict.errors import DataError
from relpredict.features import Floats, Kind, tag_triple
from relpredict.tags import Tag

# The thesis's bias is free, but liblinear penalises it. With facts as rare as they are, sentence
# length would then stand in for the bias and spoil the order; this makes the penalty slight.
_INTERCEPT_SCALING = 5.0
_NB_PRIOR_SENTENCES = 4.0


class RelationPredictor(Predictor):
    """An L2-loss linear SVM over sentences, solved in the dual.

    `nb_scaling` stretches each feature by its naive Bayes log ratio. `temper` is the power to
    which sample weights are raised for the SVM; scores and chances always use them in full.
    `tune_on` says whose AUC the grid search goes by: "sentences" or "pages".
    """

    _searched = ("C", "tol")

    def __init__(
        self,
        keywords: Sequence[str] = (),
        *,
        features: Kind = "words",
        C: Grid = (0.003, 0.01, 0.03),
        tol: Grid = 0.1,
        nb_scaling: bool = True,
        temper: float = 0.5,
        tune_on: str = "sentences",
        cv: int = 5,
        random_state: int | None = 0,
    ) -> None:
        self.keywords = keywords
        self.features = features
        self.C = C
        self.tol = tol
        self.nb_scaling = nb_scaling
        self.temper = temper
        self.tune_on = tune_on
        self.cv = cv
        self.random_state = random_state

    @classmethod
    def thesis(cls, keywords: Sequence[str] = (), features: Kind = "bigrams") -> Self:
        """The thesis to the letter, with "bigrams" or "trigrams". It does not print its grid."""
        return cls(
            keywords,
            features=features,
            C=(0.01, 0.1, 1.0),
            tol=(1.0, 0.1),
            nb_scaling=False,
            temper=1.0,
            tune_on="pages",
            cv=10,
        )

    def _kind(self) -> Kind:
        return self.features

    def _auc(self, data: Labelled, scores: Floats) -> float:
        if self.tune_on not in ("sentences", "pages"):
            raise DataError(f"tune_on must be 'sentences' or 'pages', not {self.tune_on!r}")
        # Pages cannot be told apart when all of them hold a fact, but sentences can.
        if self.tune_on == "pages" and not data.page_sums(data.facts).all():
            return page_auc(data, scores)
        return super()._auc(data, scores)

    def _solve(self, sample: Sample, setting: dict[str, float]) -> tuple[Floats, float]:
        weights = sample.weights**self.temper
        scale = _nb_ratios(sample) if self.nb_scaling else np.ones(len(sample.columns))
        svm = LinearSVC(
            loss="squared_hinge",
            dual=True,
            intercept_scaling=_INTERCEPT_SCALING,
            random_state=self.random_state,
            **setting,
        )
        svm.fit(_scaled(sample.matrix, scale), sample.facts > 0, weights / weights.mean())
        return svm.coef_[0] * scale, float(svm.intercept_[0])


class RankingSVM(Predictor):
    """An SVM on pairs of passages, which learns to put more facts per unit of cost first."""

    _searched = ("C",)
    _per_cost = True

    def __init__(
        self,
        keywords: Sequence[str] = (),
        *,
        C: Grid = (0.0003, 0.003),
        pairs: int = 20_000,
        cv: int = 5,
        random_state: int | None = 0,
    ) -> None:
        self.keywords = keywords
        self.C = C
        self.pairs = pairs
        self.cv = cv
        self.random_state = random_state

    def _kind(self) -> Kind:
        return "words"

    def _solve(self, sample: Sample, setting: dict[str, float]) -> tuple[Floats, float]:
        random = np.random.default_rng(self.random_state)
        gains = sample.facts / sample.costs
        count = min(self.pairs, 10 * len(gains))
        first, second = (
            random.choice(len(gains), count, p=odds / odds.sum())
            for odds in (sample.weights * (gains > 0), sample.weights)
        )
        margins = gains[first] - gains[second]
        # The solver wants two classes, so half of the pairs are turned round.
        turned = (margins > 0) == (np.arange(count) % 2 == 0)
        first, second = np.where(turned, second, first), np.where(turned, first, second)
        scale = _nb_ratios(sample)
        svm = LinearSVC(
            dual=True, fit_intercept=False, tol=0.01, random_state=self.random_state, **setting
        )
        differences = _scaled(sample.matrix[first] - sample.matrix[second], scale)
        svm.fit(differences, np.arange(count) % 2, np.abs(margins) / np.abs(margins).mean())
        weights = svm.coef_[0] * scale
        # Pairs fix no zero: put it midway between the two classes.
        scores = sample.matrix @ weights
        return weights, -float(scores[gains > 0].mean() + scores[gains == 0].mean()) / 2


class ChainNaiveBayes(Predictor):
    """Chain-augmented naive Bayes: a trigram model of tags for each class, smoothed by `gamma`."""

    _searched = ("gamma",)

    def __init__(
        self,
        keywords: Sequence[str] = (),
        *,
        gamma: Grid = (0.1, 1.0),
        cv: int = 5,
        random_state: int | None = 0,
    ) -> None:
        self.keywords = keywords
        self.gamma = gamma
        self.cv = cv
        self.random_state = random_state

    def _kind(self) -> Kind:
        return "trigram_counts"

    def _solve(self, sample: Sample, setting: dict[str, float]) -> tuple[Floats, float]:
        accepted = sample.facts > 0
        with_fact, without = sample.only(accepted), sample.only(~accepted)
        weights = _log_chances(with_fact, setting["gamma"]) - _log_chances(
            without, setting["gamma"]
        )
        return weights, float(np.log(with_fact.weights.sum() / without.weights.sum()))


def _log_chances(sample: Sample, gamma: float) -> Floats:
    """What each trigram adds to the log probability of a sentence like the sample's."""
    from nltk.lm import Lidstone, Vocabulary  # a second to import, which the SVMs are spared

    model = Lidstone(gamma, 3, vocabulary=Vocabulary([tag.name for tag in Tag]))
    steps = [_steps(column) for column in sample.columns.tolist()]
    counts = sample.matrix.T @ (sample.weights / sample.weights.mean())
    for ngrams, count in zip(steps, counts.tolist(), strict=True):
        for ngram in ngrams:
            model.counts[len(ngram)][ngram[:-1]][ngram[-1]] += count
    return np.array([sum(np.log(model.score(n[-1], n[:-1])) for n in ngrams) for ngrams in steps])


def _steps(column: int) -> list[tuple[str, ...]]:
    """The links of the chain that a trigram stands for: the first also has the opening bigram."""
    tags = tag_triple(column)
    names = tuple(tag.name for tag in tags)
    return [names[:2]] * (tags[0] is Tag.START) + [names] * (tags[1] is not Tag.END)


def _nb_ratios(sample: Sample) -> Floats:
    """Each feature's log odds ratio, drawn to zero where the feature is rare."""
    accepted = sample.facts > 0
    with_fact, without = (
        np.log(sample.matrix.T @ (rows * 1.0) / rows.mean() + _NB_PRIOR_SENTENCES)
        for rows in (accepted, ~accepted)
    )
    ratios: Floats = with_fact - without
    return ratios


def _scaled(matrix: csr_matrix, scale: Floats) -> csr_matrix:
    values = matrix.data * scale[matrix.indices]
    return csr_matrix((values, matrix.indices, matrix.indptr), matrix.shape)

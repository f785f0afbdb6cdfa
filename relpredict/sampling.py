"""Chooses what a slow extractor should read for training, and weighs it to stand for the rest."""

from collections.abc import Callable, Sequence

import numpy as np

from relpredict.features import Features, Floats
from relpredict.online import OnlineModel
from relpredict.tokens import Positions

ROUNDS = ((0.1, 0.0), (0.15, 0.05), (0.2, 0.15), (0.25, 0.3), (0.3, 0.5))
"""Each round's share of the budget, and its say in the weights: later ones choose better."""
LIKELY, DOUBTED, POSSIBLE, RANDOM = 0.3, 0.3, 0.25, 0.15


def draw(appeal: Floats, count: int, random: np.random.Generator) -> tuple[Positions, Floats]:
    """`count` different rows, in proportion to their positive `appeal`, and each one's chance."""
    if count >= len(appeal):
        return np.arange(len(appeal)), np.ones(len(appeal))
    certain = np.zeros(len(appeal), np.bool_)
    while True:
        chances = np.where(certain, 1.0, appeal * (count - certain.sum()) / appeal[~certain].sum())
        if chances.max() <= 1:
            break
        certain |= chances > 1
    # At even steps, which spreads the rows over the pages.
    rows = np.unique(chances.cumsum()[:-1].searchsorted(random.random() + np.arange(count)))
    return rows, chances[rows]


def active_sample(
    features: Features,
    model: OnlineModel,
    read: Callable[[Positions], Sequence[float] | Floats],
    budget: int,
    seed: int = 0,
) -> tuple[Positions, Floats, Floats]:
    """Has `budget` rows read, in rounds that `model` learns from: (rows, facts, weights).

    `read` gives the rows' numbers of facts. A weighted sum over the sample is an unbiased estimate
    of the sum over all rows: each round gives one, in which the rows read before stand for
    themselves and its own for all the others, and the weights average those estimates.
    """
    if budget >= len(features):
        rows = np.arange(len(features))
        return rows, np.asarray(read(rows), np.float64), np.ones(len(rows))
    random = np.random.default_rng(seed)
    facts, weights = np.zeros((2, len(features)))
    is_read = np.zeros(len(features), np.bool_)
    planned = 0.0
    for share, say in ROUNDS:
        weights[is_read] += say
        planned += share * budget
        unread = np.flatnonzero(~is_read)
        appeal = _appeal(model.chances(features)[unread])
        drawn, chances = draw(appeal, round(planned) - int(is_read.sum()), random)
        rows = unread[drawn]
        facts[rows], weights[rows], is_read[rows] = read(rows), say / chances, True
        model.learn(features, (rows := random.permutation(rows)).tolist(), facts[rows].tolist())
    return np.flatnonzero(is_read), facts[is_read], weights[is_read]


def _appeal(chances: Floats) -> Floats:
    chances = chances.clip(1e-6, 1 - 1e-6)
    strata = (chances, chances * (1 - chances), np.sqrt(chances), np.ones_like(chances))
    mixture: Floats = np.dot((LIKELY, DOUBTED, POSSIBLE, RANDOM), [s / s.sum() for s in strata])
    return mixture

"""Learning from an extractor's answers while it runs.

The fitted model stays as it is, and a correction is learned beside it. Each answer is predicted
before it is learned from, and those honest predictions decide how much the correction counts. So
a correction that is only noise counts for nothing, and the model's order stands.
"""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from relpredict.calibration import LEAST_SLOPE, fit_logistic, sigmoid
from relpredict.features import WIDTH, Features, Floats
from relpredict.model import LinearModel, compact

REMEMBERED = 4000
FIRST_REVIEW = 16
LONGEST_WAIT = 500
LEAST_OF_A_CLASS = 5


class OnlineModel:
    """`doubt` is the prior variance of each weight, in log odds; with 0, only chances adapt.

    `trust` is how much the correction counts before there is evidence: 0 for a fitted model, and
    1 for a guess.
    """

    def __init__(self, model: LinearModel, doubt: float = 0.03, trust: float = 0.0) -> None:
        self.model = model
        self.revision = 0
        """Goes up when scores and chances change, which they do at no other time."""
        self.answers = 0
        self.accepted = 0
        self._weights = model.weights
        self._correction = np.zeros(WIDTH, np.float32)
        self._variance = np.full(WIDTH, doubt, np.float32)
        self._prior = np.array([1.0, trust, 0.0])
        self._scale, self._shift = 1.0, 0.0
        self._record: deque[tuple[float, float, float, float]] = deque(maxlen=REMEMBERED)
        self._next_review = FIRST_REVIEW

    def scores(self, features: Features) -> Floats:
        return features.dot(self._weights) + self.model.bias

    def chances(self, features: Features) -> Floats:
        return sigmoid(self._scale * self._logits(self.scores(features)) + self._shift)

    def learn(self, features: Features, rows: Sequence[int], labels: Sequence[float]) -> None:
        """One step of Bayesian logistic regression, with a variance for each weight, per answer."""
        for row, label in zip(rows, labels, strict=True):
            columns, accepted = features.row(row).astype(np.intp), bool(label > 0)
            score = float(self.model.weights[columns].sum()) + self.model.bias
            logit = self.model.slope * score + self.model.offset
            correction, variance = float(self._correction[columns].sum()), self._variance[columns]
            self._record.append((logit, correction, 1.0, accepted))
            spread = float(variance.sum())
            damping = math.sqrt(1 + math.pi * spread / 8)
            chance = 0.5 + 0.5 * math.tanh((logit + correction) / damping / 2)
            curvature = chance * (1 - chance) / damping**2
            gain = 1 / (1 + curvature * spread)
            self._correction[columns] += variance * ((accepted - chance) * gain / damping)
            self._variance[columns] = variance - variance**2 * (curvature * gain)
            self.answers += 1
            self.accepted += accepted
        if self.answers >= self._next_review:
            self._review()

    def snapshot(self) -> LinearModel:
        """What is known now, as a model that can be saved."""
        model = self.model
        slope, offset = self._scale * model.slope, self._scale * model.offset + self._shift
        return replace(model, weights=compact(self._weights), slope=slope, offset=offset)

    def _logits(self, scores: Floats) -> Floats:
        return self.model.slope * scores + self.model.offset

    def _review(self) -> None:
        record = np.array(self._record)
        inputs, labels, ones = record[:, :3], record[:, 3], record[:, 2]
        firmness = np.array([10.0, 10.0, 0.5])
        scale, trust, shift = fit_logistic(inputs, labels, ones, self._prior, firmness)
        # Answers of one class say that the chances are off, and nothing about the order.
        unproven = not self._prior[1] and min(labels.sum(), (1 - labels).sum()) < LEAST_OF_A_CLASS
        if trust < 0 or unproven:
            trust = 0.0
            kept = [0, 2]
            scale, shift = fit_logistic(
                inputs[:, kept], labels, ones, self._prior[kept], firmness[kept]
            )
        self._scale, self._shift = max(float(scale), LEAST_SLOPE), float(shift)
        share = float(trust) / (self._scale * self.model.slope)
        self._weights = self.model.weights + np.float32(share) * self._correction
        self._next_review = self.answers + min(max(self.answers // 3, FIRST_REVIEW), LONGEST_WAIT)
        self.revision += 1

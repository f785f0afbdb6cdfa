"""From decision values to chances: small logistic regressions, in numpy."""

import numpy as np

from relpredict.features import Floats

_NEWTON_STEPS = 30
LEAST_SLOPE = 0.05  # so that calibration never turns an order round


def sigmoid(logits: Floats) -> Floats:
    return np.exp(-np.logaddexp(0.0, -logits))


def fit_logistic(
    inputs: Floats, labels: Floats, weights: Floats, prior: Floats, firmness: Floats
) -> Floats:
    """The most probable coefficients under a normal prior with precisions `firmness`."""

    def loss(coefficients: Floats) -> float:
        logits = inputs @ coefficients
        misfit = weights @ (np.logaddexp(0.0, logits) - labels * logits)
        return float(misfit + firmness @ (coefficients - prior) ** 2 / 2)

    best, least = prior, loss(prior)
    for _ in range(_NEWTON_STEPS):
        chances = sigmoid(inputs @ best)
        gradient = inputs.T @ (weights * (chances - labels)) + firmness * (best - prior)
        curvature = (inputs.T * (weights * chances * (1 - chances))) @ inputs + np.diag(firmness)
        step = np.linalg.solve(curvature, gradient)
        while np.abs(step).max() > 1e-3 and (tried := loss(best - step)) > least:
            step /= 2
        if np.abs(step).max() <= 1e-3:
            break
        best, least = best - step, tried
    return best


def platt(scores: Floats, labels: Floats, weights: Floats) -> tuple[float, float]:
    """The slope and offset that turn held-out decision values into log odds."""
    inputs = np.column_stack((scores, np.ones_like(scores)))
    prior, firmness = np.array([1.0, 0.0]), np.array([0.05, 0.01])
    slope, offset = fit_logistic(inputs, labels, weights / weights.mean(), prior, firmness)
    return max(float(slope), LEAST_SLOPE), float(offset)

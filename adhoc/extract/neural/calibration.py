"""How the models' scores become a confidence, for each relation."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

CALIBRATION = Path(__file__).with_name("calibration.json")
UNSEEN = "other"
"""Stands for the fingerprints of the relations that the models were not trained on."""


@dataclass(frozen=True)
class Calibration:
    """A logistic regression from a candidate's signals to the chance that it is right."""

    weights: Sequence[float] = ()
    bias: float = 0
    threshold: float = 0
    number: int = 0
    """The relation's place among the models' outputs."""
    proposer_floor: float = 0
    """The proposer's logit from which a passage goes to the reader."""

    def confidence(self, signals: Sequence[float]) -> float:
        return sigmoid(self.bias + sum(w * s for w, s in zip(self.weights, signals, strict=True)))

    def kept(self, signals: Sequence[float]) -> float | None:
        """The confidence, if it is high enough."""
        confidence = self.confidence(signals)
        return round(confidence, 3) if confidence >= self.threshold else None


def read_calibrations() -> dict[str, Calibration]:
    """By the fingerprints of the relations."""
    entries = json.loads(CALIBRATION.read_bytes()).values()
    return {entry.pop("fingerprint"): Calibration(**entry) for entry in entries}


def sigmoid(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(logit / 2)

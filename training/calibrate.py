"""Fits confidence and thresholds on the tuning part: python -m training.calibrate DATA"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import typer
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from adhoc.extract.neural.extractor import UNSEEN
from adhoc.extract.neural.weights import CALIBRATION, GENERAL, UPDATES
from adhoc.session.session import builtin_relations
from training import labels
from training.answers import answers, facts_matched
from training.labels import Labelled, Part

PRECISION = 0.92
THRESHOLDS = (0.55, 0.6, 0.65)  # above these, recall falls far faster than precision rises
UNSEEN_THRESHOLD = 0.75  # its passages are invented, and easier than real ones
RELATION_SCALE = 0.35  # small, so that a relation's own bias needs many rows to grow


def main(data: Path) -> None:
    fingerprints = {name: relation.fingerprint for name, relation in builtin_relations().items()}
    tuning = [each for each in labels.load(data) if each.part is Part.TUNE and not each.only]
    # The last round holds far more doubtful answers than real pages do.
    passages = [each for each in tuning if each.round < labels.DOUBTFUL_ROUND]
    usual = [each for each in passages if each.source != "varied"]
    general = _entries(passages, GENERAL, fingerprints | {UNSEEN: UNSEEN})
    entries = {UNSEEN: general[UNSEEN] | {"threshold": UNSEEN_THRESHOLD}}
    entries |= _entries(usual, UPDATES, fingerprints)
    lines = [f"  {json.dumps(name)}: {json.dumps(each)}" for name, each in entries.items()]
    CALIBRATION.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def _entries(
    passages: Sequence[Labelled], updates: Path, fingerprints: Mapping[str, str]
) -> dict[str, dict[str, object]]:
    """The signals' weights are shared, and each relation has its own bias and threshold."""
    found = answers(updates, [(each.relation, each.passage) for each in passages])
    judged = [
        (UNSEEN if each.source == "varied" else each.relation.name, candidate.signals, bool(facts))
        for each, own in zip(passages, found, strict=True)
        for candidate in own
        for facts in [facts_matched(each, candidate)]
        if not facts or not all(fact.optional for fact in facts)
    ]
    names, signals, right = map(np.array, zip(*judged, strict=True))
    indicators = names[:, None] == np.array(list(fingerprints))
    features = np.hstack([signals, indicators * RELATION_SCALE])
    model = LogisticRegression().fit(features, right)
    confidence = model.predict_proba(features)[:, 1]
    weights, biases = np.split(model.coef_[0], [signals.shape[1]])
    return {
        name: {
            "fingerprint": fingerprints[name],
            "weights": weights.round(3).tolist(),
            "bias": round(float(model.intercept_[0] + bias * RELATION_SCALE), 3),
            "threshold": _threshold(confidence[own]),
        }
        for name, own, bias in zip(fingerprints, indicators.T, biases, strict=True)
    }


def _threshold(confidence: NDArray[np.float64]) -> float:
    """The lowest at which the rows kept are expected to reach PRECISION."""
    enough: Sequence[float] = [
        t for t in THRESHOLDS if confidence[confidence >= t].mean() >= PRECISION
    ]
    return float(min(enough, default=THRESHOLDS[-1]))


if __name__ == "__main__":
    typer.run(main)

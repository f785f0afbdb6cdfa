"""Fits confidence and thresholds on the tuning part: python -m training.calibrate DATA"""

import json
from collections.abc import Mapping, Sequence
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import typer
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from adhoc.extract.neural.dialogue import Candidate
from adhoc.extract.neural.extractor import UNSEEN
from adhoc.extract.neural.proposer import Proposer
from adhoc.extract.neural.weights import CALIBRATION, GENERAL, MINILM, PROPOSER, UPDATES, prepare
from adhoc.extract.references import refers
from adhoc.session.session import builtin_relations
from training import labels
from training.answers import answers, facts_matched
from training.examples import FOLLOWED_UP
from training.labels import Labelled, Part

PRECISION = 0.94
THRESHOLDS = (0.55, 0.6, 0.65, 0.7)  # above these, recall falls far faster than precision rises
UNSEEN_THRESHOLD = 0.75  # its passages are invented, and easier than real ones
RELATION_SCALE = 0.35  # small, so that a relation's own bias needs many rows to grow
PROPOSER_LOSS = 0.01  # the share of a relation's facts that the proposer may rule out
PROPOSER_FLOORS = (-3.5, -2.0)  # with few facts to go by, that share is not known well

Entry = dict[str, Any]


def main(data: Path, general: bool = False) -> None:
    """With `general`, for the weights that read users' own relations."""
    fingerprints = {name: relation.fingerprint for name, relation in builtin_relations().items()}
    tuning = [each for each in labels.load(data) if each.part is Part.TUNE and not each.only]
    # That round holds far more doubtful answers than real pages do.
    passages = [each for each in tuning if each.round != labels.DOUBTFUL_ROUND]
    entries = json.loads(CALIBRATION.read_bytes())
    if general:
        unseen = _entries(passages, GENERAL, fingerprints | {UNSEEN: UNSEEN})[UNSEEN]
        entries[UNSEEN] = unseen | {"threshold": UNSEEN_THRESHOLD}
    else:
        passages = _most_like_a_query([each for each in passages if each.source != "varied"])
        proposer = Proposer(prepare(PROPOSER, MINILM))
        floors, proposed = {}, []
        for output, name in enumerate(fingerprints):
            own = [each for each in passages if each.relation.name == name]
            logits = np.array(proposer.scores([each.passage for each in own]))[:, output]
            floor = _floor(logits[[any(not f.optional for f in each.facts) for each in own]])
            floors[name] = {"proposer_output": output, "proposer_floor": floor}
            proposed += compress(own, logits >= floor)
        fitted = _entries(proposed, UPDATES, fingerprints)
        entries |= {name: fitted[name] | floors[name] for name in fingerprints}
        entries[FOLLOWED_UP]["follow_ups"] = True
    lines = [f"  {json.dumps(name)}: {json.dumps(each)}" for name, each in entries.items()]
    CALIBRATION.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def _most_like_a_query(passages: Sequence[Labelled]) -> list[Labelled]:
    """Leaves out a relation's older labels where it has some that were made in context."""
    newer = {each.relation.name for each in passages if each.round == labels.QUERY_ROUND}
    return [p for p in passages if p.round >= labels.CONTEXT_ROUND or p.relation.name not in newer]


def _floor(logits: NDArray[np.float32]) -> float:
    """From the proposer's logits for the passages that state a fact."""
    return round(float(np.clip(np.quantile(logits, PROPOSER_LOSS), *PROPOSER_FLOORS)), 2)


def _entries(
    passages: Sequence[Labelled], updates: Path, fingerprints: Mapping[str, str]
) -> dict[str, Entry]:
    """The signals' weights are shared, and each relation has its own bias and threshold."""
    found = answers(updates, [(each.relation, each.passage) for each in passages])
    judged = [
        (UNSEEN if each.source == "varied" else each.relation.name, candidate.signals, bool(facts))
        for each, own in zip(passages, found, strict=True)
        for candidate in own
        for facts in [facts_matched(each, candidate)]
        if not facts or not all(fact.optional for fact in facts)
        if not _is_left_to_the_page(each, candidate)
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


def _is_left_to_the_page(labelled: Labelled, candidate: Candidate) -> bool:
    """Whether a key cannot be judged, since the label or the answer gives no name for it."""
    keys = [key.name for key in labelled.relation.keys]
    return any(refers(candidate.spans[key], labelled.passage) for key in keys) or any(
        labels.is_unnamed(fact) or not all(map(fact.spellings.get, keys)) for fact in labelled.facts
    )


def _threshold(confidence: NDArray[np.float64]) -> float:
    """The lowest at which the rows kept are expected to reach PRECISION."""
    enough: Sequence[float] = [
        t for t in THRESHOLDS if confidence[confidence >= t].mean() >= PRECISION
    ]
    return float(min(enough, default=THRESHOLDS[-1]))


if __name__ == "__main__":
    typer.run(main)

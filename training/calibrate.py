"""Fits confidence and thresholds on the tuning part: python -m training.calibrate DATA"""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import typer
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from adhoc.extract.neural.calibration import CALIBRATION, UNSEEN
from adhoc.extract.references import refers
from adhoc.model.relation import ColumnType, Relation
from adhoc.names.keys import LEGAL_FORMS
from adhoc.session.session import builtin_relations
from training import labels
from training.answers import Answer, answers
from training.labels import Labelled, Part

PRECISION = 0.95
THRESHOLDS = (0.55, 0.6, 0.65, 0.7)  # above these, recall falls far faster than precision rises
SUMMARY_THRESHOLD = 0.75  # one row can fill a cell of a summary, where a blank is better
UNSEEN_THRESHOLD = 0.75  # its passages are invented, and easier than real ones
RELATION_SCALE = 0.35  # small, so that a relation's own bias needs many rows to grow
PROPOSER_LOSS = 0.01  # the share of a relation's right answers that the proposer may rule out
PROPOSER_FLOORS = (-3.0, -1.5)  # with few answers to go by, that share is not known well
IGNORED = {"the", *LEGAL_FORMS}

Entry = dict[str, Any]


class Judged(NamedTuple):
    name: str
    answer: Answer
    is_right: bool


def main(data: Path, general: bool = False) -> None:
    """With `general`, for the weights that read users' own relations."""
    fingerprints = {name: relation.fingerprint for name, relation in builtin_relations().items()}
    entries = json.loads(CALIBRATION.read_bytes())
    judged = judged_answers(data, general)
    if general:
        unseen = _entries(judged, fingerprints | {UNSEEN: UNSEEN})[UNSEEN]
        entries[UNSEEN] = unseen | {"threshold": UNSEEN_THRESHOLD}
    else:
        for number, (name, entry) in enumerate(_entries(judged, fingerprints).items()):
            logits = [
                each.answer.proposal for each in judged if each.name == name and each.is_right
            ]
            floor = np.clip(np.quantile(logits, PROPOSER_LOSS), *PROPOSER_FLOORS)
            if builtin_relations()[name].summary:
                entry["threshold"] = SUMMARY_THRESHOLD
            entries[name] = entry | {"number": number, "proposer_floor": round(float(floor), 2)}
    lines = [f"  {json.dumps(name)}: {json.dumps(each)}" for name, each in entries.items()]
    CALIBRATION.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def judged_answers(data: Path, general: bool) -> list[Judged]:
    tuning = [each for each in labels.load(data) if each.part is Part.TUNE and not each.only]
    # That round holds far more doubtful answers than real pages do.
    passages = [each for each in tuning if each.round != labels.DOUBTFUL_ROUND]
    if not general:
        passages = _most_like_a_query(passages)
    found = answers([(each.relation, each.passage) for each in passages], general=general)
    return [
        Judged(UNSEEN if each.source == "varied" else each.relation.name, answer, is_right)
        for each, own in zip(passages, found, strict=True)
        for answer in own
        if (is_right := _is_right(each, answer)) is not None
    ]


def _most_like_a_query(passages: Sequence[Labelled]) -> list[Labelled]:
    """Leaves out a relation's older labels where it has some that were made in context."""
    newer = {each.relation.name for each in passages if each.round == labels.QUERY_ROUND}
    return [
        each
        for each in passages
        if each.relation.name in builtin_relations() and each.source != "varied"
        if each.round >= labels.CONTEXT_ROUND or each.relation.name not in newer
    ]


def _is_right(labelled: Labelled, answer: Answer) -> bool | None:
    """None for a borderline fact, and where the label or the answer gives no name for a key."""
    relation, keys = labelled.relation, [key.name for key in labelled.relation.keys]
    if any(refers(answer.spans[key], labelled.passage) for key in keys) or any(
        labels.is_unnamed(fact) or not all(map(fact.spellings.get, keys)) for fact in labelled.facts
    ):
        return None
    matched = [
        fact
        for fact in labelled.facts
        if _has_keys(relation, fact.spellings, answer.spans)
        or (
            relation.symmetric
            and _has_keys(relation, labels.turned(relation, fact.spellings), answer.spans)
        )
    ]
    return None if matched and all(fact.optional for fact in matched) else bool(matched)


def _has_keys(
    relation: Relation, spellings: Mapping[str, Sequence[str]], spans: Mapping[str, str]
) -> bool:
    """Whether a labelled fact has the keys that were found, give or take a word."""
    return all(
        any(_agree(spans[key.name], each, key.type) for each in spellings.get(key.name, ()))
        for key in relation.keys
    )


def _agree(first: str, second: str, kind: ColumnType) -> bool:
    a, b = (set(re.findall(r"\w+", text.casefold())) for text in (first, second))
    a, b = a - IGNORED or a, b - IGNORED or b
    if kind.is_entity and (a <= b or b <= a):
        return True
    return 2 * len(a & b) >= (0.6 if kind is ColumnType.TEXT else 0.8) * (len(a) + len(b))


def _entries(judged: Sequence[Judged], fingerprints: Mapping[str, str]) -> dict[str, Entry]:
    """The signals' weights are shared, and each relation has its own bias and threshold."""
    signals = np.array([each.answer.signals for each in judged])
    indicators = np.array([each.name for each in judged])[:, None] == np.array(list(fingerprints))
    features = np.hstack([signals, indicators * RELATION_SCALE])
    model = LogisticRegression(max_iter=1000).fit(features, [each.is_right for each in judged])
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
    enough = [t for t in THRESHOLDS if confidence[confidence >= t].mean() >= PRECISION]
    return float(min(enough, default=THRESHOLDS[-1]))


if __name__ == "__main__":
    typer.run(main)

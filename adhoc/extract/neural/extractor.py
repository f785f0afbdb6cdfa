"""The neural extractor: the dialogue's candidates, kept where their confidence is high enough."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from adhoc.extract.neural.dialogue import Candidate, candidates
from adhoc.extract.neural.encoder import Encoder
from adhoc.extract.neural.prompts import Prompter
from adhoc.extract.neural.weights import CALIBRATION, GENERAL, UPDATES, digest, prepare
from adhoc.model.mention import Finding
from adhoc.model.page import Passage
from adhoc.model.relation import Relation

UNSEEN = "other"
"""The calibration's entry for relations that the model was not trained on."""


@dataclass(frozen=True)
class Calibration:
    """A logistic regression from a candidate's signals to the chance that it is right."""

    weights: Sequence[float]
    bias: float
    threshold: float

    def confidence(self, candidate: Candidate) -> float:
        logit = self.bias + sum(w * s for w, s in zip(self.weights, candidate.signals, strict=True))
        return 0.5 + 0.5 * math.tanh(logit / 2)


class NeuralExtractor:
    def __init__(self) -> None:
        folder = prepare(UPDATES)
        self.version = "-".join(["neural", *map(digest, (UPDATES, GENERAL, CALIBRATION))])
        self._prompter = Prompter(folder / "tokenizer.json")
        self._encoder = Encoder(folder)
        self._calibrations = {
            entry.pop("fingerprint"): Calibration(**entry)
            for entry in json.loads(CALIBRATION.read_bytes()).values()
        }

    @cached_property
    def _general_encoder(self) -> Encoder:
        return Encoder(prepare(GENERAL))

    def extract(
        self, relation: Relation, passages: Sequence[Passage]
    ) -> list[list[Finding] | None]:
        familiar = relation.fingerprint in self._calibrations
        calibration = self._calibrations[relation.fingerprint if familiar else UNSEEN]
        encoder = self._encoder if familiar else self._general_encoder
        findings: list[list[Finding]] = [[] for _ in passages]
        for candidate in candidates(relation, passages, self._prompter, encoder, familiar=familiar):
            confidence = calibration.confidence(candidate)
            if confidence >= calibration.threshold:
                findings[candidate.passage].append(Finding(candidate.spans, round(confidence, 3)))
        return [*findings]

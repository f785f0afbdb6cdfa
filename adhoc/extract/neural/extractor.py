"""The neural extractor: the dialogue's candidates, kept where their confidence is high enough."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from adhoc.extract.neural.context import follow_up, sigmoid, with_names
from adhoc.extract.neural.dialogue import Candidate, Dialogue
from adhoc.extract.neural.encoder import Encoder
from adhoc.extract.neural.prompts import SCOPE, TENSE, Prompter, with_time_and_scope
from adhoc.extract.neural.proposer import Proposer, open_proposer
from adhoc.extract.neural.weights import CALIBRATION, GENERAL, PROPOSER, UPDATES, digest, prepare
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
    proposer_output: int = 0
    proposer_floor: float = 0.0
    """The proposer's logit from which a passage is read closely."""
    follow_ups: bool = False
    """The model was taught this relation's follow-ups."""

    def confidence(self, candidate: Candidate) -> float:
        weighted = (w * s for w, s in zip(self.weights, candidate.signals, strict=True))
        return sigmoid(self.bias + sum(weighted))


class NeuralExtractor:
    def __init__(self) -> None:
        folder = prepare(UPDATES)
        self._prompter = Prompter(folder / "tokenizer.json")
        self._encoder = Encoder(folder)
        self._proposer: Proposer | None = open_proposer()
        files = (UPDATES, GENERAL, CALIBRATION, *([PROPOSER] if self._proposer else []))
        self.version = "-".join(["neural", *map(digest, files)])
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
        calibration = self._calibrations.get(relation.fingerprint)
        if calibration is None:
            dialogue = Dialogue(relation, self._prompter, self._general_encoder, familiar=False)
            return [*_read(dialogue, self._calibrations[UNSEEN], passages)[0]]
        dialogue = Dialogue(with_time_and_scope(relation), self._prompter, self._encoder)
        return [*self._read_built_in(dialogue, calibration, passages, calibration.follow_ups)]

    def _read_built_in(
        self,
        dialogue: Dialogue,
        calibration: Calibration,
        passages: Sequence[Passage],
        follow_ups: bool = False,
    ) -> list[list[Finding]]:
        proposed = passages
        if self._proposer:
            scores = zip(passages, self._proposer.scores(passages), strict=True)
            output, floor = calibration.proposer_output, calibration.proposer_floor
            proposed = [passage for passage, own in scores if own[output] >= floor]
        found, follows = _read(dialogue, calibration, proposed)
        findings = dict(zip(proposed, found, strict=True))
        read_earlier = partial(self._read_built_in, dialogue, calibration)
        for number, logit in follows.items() if follow_ups else ():
            if logit > 0 and not findings[passage := proposed[number]]:
                findings[passage] = follow_up(dialogue, passage, logit, read_earlier)
        return [findings.get(passage, []) for passage in passages]


def _read(
    dialogue: Dialogue, calibration: Calibration, passages: Sequence[Passage]
) -> tuple[list[list[Finding]], dict[int, float]]:
    """Each passage's findings, and by its number the logit of its being a follow-up."""
    found, follows = dialogue.read(passages)
    if dialogue.familiar:
        # A doubtful name only lowers the confidence.
        found = [each for each in found if calibration.confidence(each) >= calibration.threshold]
        found = with_names(dialogue, passages, found)
    findings: list[list[Finding]] = [[] for _ in passages]
    for candidate in found:
        confidence = calibration.confidence(candidate)
        if confidence >= calibration.threshold:
            findings[candidate.passage] += _findings(dialogue.relation, candidate, confidence)
    return findings, follows


def _findings(relation: Relation, candidate: Candidate, confidence: float) -> list[Finding]:
    """Empty for a part that the sentence does not name, since it would pass for the whole."""
    spans, present = dict(candidate.spans), None
    if TENSE in relation.columns:
        present = spans.pop(TENSE.name, "") == "now"
        if present:  # a date in its sentence is then another statement's, or when it began
            spans = {name: span for name, span in spans.items() if not relation.column(name).as_of}
    if SCOPE in relation.columns:
        parts = {column.name for column in relation.columns if column.scope}
        if spans.pop(SCOPE.name, "") == "whole":
            spans = {name: span for name, span in spans.items() if name not in parts}
        elif parts.isdisjoint(spans):
            return []
    return [Finding(spans, round(confidence, 3), present=present)]

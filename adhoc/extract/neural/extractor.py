"""The neural extractor: the models' candidates, kept where their confidence is high enough."""

from collections.abc import Sequence
from functools import cached_property

from adhoc.extract.neural.built_in import BuiltInModels, findings_of
from adhoc.extract.neural.calibration import CALIBRATION, UNSEEN, read_calibrations
from adhoc.extract.neural.questions.dialogue import QuestionModel
from adhoc.extract.neural.weights import GENERAL, PROPOSER, READER, digest
from adhoc.extract.protocol import Asked
from adhoc.model.mention import Finding
from adhoc.model.page import Passage
from adhoc.model.relation import Relation


class NeuralExtractor:
    def __init__(self) -> None:
        self._calibrations = read_calibrations()
        self._built_in = BuiltInModels()
        files = READER, GENERAL, CALIBRATION, *[PROPOSER] * bool(self._built_in.proposer)
        self.version = "-".join(["neural", *map(digest, files)])

    @cached_property
    def _questions(self) -> QuestionModel:
        return QuestionModel()

    def expect(self, asked: Asked) -> None:
        known = ((self._calibrations.get(each.fingerprint), own) for each, own in asked)
        self._built_in.encode_ahead([(each, own) for each, own in known if each])

    def extract(
        self, relation: Relation, passages: Sequence[Passage]
    ) -> list[list[Finding] | None]:
        if calibration := self._calibrations.get(relation.fingerprint):
            found = self._built_in.candidates(relation, calibration, passages)
            return [findings_of(relation, calibration, own) for own in found]
        calibration = self._calibrations[UNSEEN]
        return [
            [Finding(each.spans, sure) for each in own if (sure := calibration.kept(each.signals))]
            for own in self._questions.candidates(relation, passages)
        ]

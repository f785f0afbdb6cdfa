"""One relation's predictor during a run."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum, auto
from pathlib import Path

import numpy as np

from adhoc.model.relation import Relation
from adhoc.rank import files
from adhoc.rank.cold import cold_model
from adhoc.rank.phrases import PhrasePicker
from relpredict.features import Floats
from relpredict.model import LinearModel
from relpredict.online import OnlineModel

TRAINED_DOUBT = 0.03
COLD_DOUBT = 0.2
LEAST_ACCEPTED_TO_KEEP = 10
MOST_PHRASES_KEPT = 24


class Origin(StrEnum):
    TRAINED = auto()
    SHIPPED = auto()
    LEARNED = auto()
    COLD = auto()


class Ranker(OnlineModel):
    def __init__(self, model: LinearModel, relation: Relation, origin: Origin, file: Path) -> None:
        self.origin = origin
        self.is_guess = origin in (Origin.COLD, Origin.LEARNED)
        """Whether it was never fitted to a sample."""
        self.featurizer = model.featurizer
        if origin is Origin.COLD:
            super().__init__(model, COLD_DOUBT, trust=1.0)
        elif origin is Origin.LEARNED:
            super().__init__(model, COLD_DOUBT)
        else:  # the thesis's weights are fixed
            super().__init__(model, TRAINED_DOUBT if model.featurizer.kind == "words" else 0.0)
        # Keywords that the user has added since the training come first.
        added = [k for k in relation.keywords if k not in model.note.get("listed", ())]
        self.picker = PhrasePicker([*added, *model.note.get("phrases", ()), *relation.keywords])
        self.query = (*added, *model.note["query"]) if "query" in model.note else relation.keywords
        """The phrases for a first search, with a backend that takes any of several."""
        self.exploration = 0.08 if self.is_guess else 0.03
        """The share of reading that should go to passages picked by `doubted`."""
        self._listed = relation.keywords
        self._file = file
        self._random = np.random.default_rng(0)

    @property
    def keywords(self) -> tuple[str, ...]:
        """Phrases to search with, best first."""
        return tuple(self.picker.phrases)

    def doubted(self, chances: Floats) -> int:
        """One of some waiting passages, drawn by the standard deviation of its answer."""
        doubt = np.sqrt(chances * (1 - chances)) + 1e-9
        return int(self._random.choice(len(doubt), p=doubt / doubt.sum()))

    def keep(self) -> None:
        """Saves what a relation with no predictor has learned, for its next run."""
        if self.is_guess and self.accepted >= LEAST_ACCEPTED_TO_KEEP:
            answers = self.model.note.get("answers", 0) + self.answers
            note = {
                "answers": answers,
                "phrases": self.keywords[:MOST_PHRASES_KEPT],
                "listed": self._listed,
            }
            files.write_model(replace(self.snapshot(), note=note), self._file)


def load_ranker(relation: Relation, extractor: str, thesis: bool = False) -> Ranker:
    """The user's predictor, else the shipped one, else what runs have taught, else a cold start."""
    learned = files.learned_file(relation, extractor, thesis)
    places: Sequence[tuple[Origin, Path]] = (
        (Origin.TRAINED, files.trained_file(relation, extractor, thesis)),
        (Origin.SHIPPED, files.shipped_file(relation, thesis)),
        (Origin.LEARNED, learned),
    )
    for origin, path in places:
        if model := files.read_model(path):
            return Ranker(model, relation, origin, learned)
    return Ranker(cold_model(relation, thesis), relation, Origin.COLD, learned)

"""A small encoder that looks at a sentence once, and says which relations it may state."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from adhoc.extract.neural import layout
from adhoc.extract.neural.encoder import Encoder, Outputs
from adhoc.extract.neural.views import Viewer
from adhoc.extract.neural.weights import MINILM, PROPOSER, prepare
from adhoc.model.page import Passage
from adhoc.model.relation import ColumnType
from adhoc.model.settings import current_settings

NEEDS_CONTEXT = layout.RELATIONS
"""The output after those of the relations: whether a fact has a key outside the sentence."""
FIRST_TYPE = NEEDS_CONTEXT + 1
NAME_TYPES = (ColumnType.COMPANY, ColumnType.PERSON, ColumnType.PLACE, ColumnType.TEXT)
OUTPUTS = FIRST_TYPE + len(NAME_TYPES)


class Proposer:
    def __init__(self, folder: Path) -> None:
        self._viewer = Viewer(folder / "tokenizer.json")
        self._encoder = Encoder(folder)

    def scores(self, passages: Sequence[Passage]) -> list[Outputs]:
        """For each passage, a logit for each relation and one for NEEDS_CONTEXT."""
        views = [self._viewer.sentence(passage) for passage in passages]
        return [outputs[:, :FIRST_TYPE].max(0) for outputs in self._encoder(views)]

    def name_types(self, names: Sequence[tuple[str, int, int]]) -> list[dict[ColumnType, float]]:
        """For each name, given as a sentence with a start and an end, the chance of each type."""
        views = {text: self._viewer.sentence(Passage("", "", text)) for text, _, _ in names}
        encoded = dict(zip(views, self._encoder([*views.values()]), strict=True))
        chances = []
        for text, start, end in names:
            shift = len(views[text].text) - len(text)
            offsets = enumerate(views[text].offsets)
            # The first token stands in for a name that lies past the last one kept.
            tokens = [i for i, (a, b) in offsets if start <= a - shift < b - shift <= end] or [0]
            odds = np.exp(encoded[text][tokens, FIRST_TYPE:].mean(0))
            chances.append(dict(zip(NAME_TYPES, (odds / odds.sum()).tolist(), strict=True)))
        return chances


def proposer_folder() -> Path | None:
    """None where the user's own folder of base models has no copy of the proposer's."""
    local = current_settings().base_model
    if local and not (local / MINILM.subfolder).is_dir():
        return None
    return prepare(PROPOSER, MINILM)


def open_proposer() -> Proposer | None:
    return Proposer(folder) if (folder := proposer_folder()) else None

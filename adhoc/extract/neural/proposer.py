"""A small encoder that looks at a sentence once, and says which relations it may state."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from adhoc.extract.neural.encoder import Encoder, Outputs
from adhoc.extract.neural.prompts import is_item
from adhoc.extract.neural.weights import MINILM, PROPOSER, prepare
from adhoc.model.page import Passage
from adhoc.model.relation import ColumnType
from adhoc.model.settings import current_settings

NAME_TYPES = (ColumnType.COMPANY, ColumnType.PERSON, ColumnType.PLACE, ColumnType.TEXT)
"""A token's first outputs score these. One output for each relation follows."""
TOKEN_TYPES = 4  # the base model ignores letter case, so it is given here
HEADING_TYPE = 3
MAX_TOKENS = 200
REMEMBERED = 4096  # passages, which are asked about once for each relation


@dataclass(frozen=True, slots=True)
class Glance:
    """The proposer's input, with each token's place in the sentence."""

    ids: list[int]
    types: list[int]
    offsets: list[tuple[int, int]]


class Glancer:
    def __init__(self, tokenizer_file: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(tokenizer_file))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._tokenizer.encode_special_tokens = True  # a page's "[SEP]" stays text

    def __call__(self, passage: Passage) -> Glance:
        sentence = passage.sentence
        encoding = self._tokenizer.encode(sentence)
        ids, offsets = encoding.ids, encoding.offsets
        types = [sentence[a : a + 1].isupper() + sentence[a:b].isupper() for a, b in offsets]
        if is_item(passage):
            heading = self._tokenizer.encode(passage.heading, add_special_tokens=False).ids[-12:]
            ids, types = ids + heading, types + [HEADING_TYPE] * len(heading)
        return Glance(ids, types, offsets)


class Proposer:
    def __init__(self, folder: Path) -> None:
        self._glance = Glancer(folder / "tokenizer.json")
        self._encoder = Encoder(folder)
        self._scores: dict[Passage, Outputs] = {}

    def scores(self, passages: Sequence[Passage]) -> list[Outputs]:
        """For each passage, a logit for each relation."""
        if len(self._scores) > REMEMBERED:
            self._scores.clear()
        new = [passage for passage in dict.fromkeys(passages) if passage not in self._scores]
        for passage, outputs in zip(new, self._encoder([*map(self._glance, new)]), strict=True):
            self._scores[passage] = outputs[:, len(NAME_TYPES) :].max(0)
        return [self._scores[passage] for passage in passages]

    def name_types(self, names: Sequence[tuple[str, int, int]]) -> list[dict[ColumnType, float]]:
        """For each name, given as a sentence with a start and an end, the chance of each type."""
        glances = {text: self._glance(Passage("", "", text)) for text, _, _ in names}
        encoded = dict(zip(glances, self._encoder([*glances.values()]), strict=True))
        chances = []
        for text, start, end in names:
            tokens = tokens_within(glances[text], start, end)
            odds = np.exp(encoded[text][tokens, : len(NAME_TYPES)].mean(0))
            chances.append(dict(zip(NAME_TYPES, (odds / odds.sum()).tolist(), strict=True)))
        return chances


def tokens_within(glance: Glance, start: int, end: int) -> list[int]:
    """The first token stands in for a name that lies past the last one kept."""
    return [i for i, (a, b) in enumerate(glance.offsets) if start <= a < b <= end] or [0]


def proposer_folder() -> Path | None:
    """None where the user's own folder of base models has no copy of the proposer's."""
    local = current_settings().base_model
    if local and not (local / MINILM.subfolder).is_dir():
        return None
    return prepare(PROPOSER, MINILM)


def open_proposer() -> Proposer | None:
    return Proposer(folder) if (folder := proposer_folder()) else None

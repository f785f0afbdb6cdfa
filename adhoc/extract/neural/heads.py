"""Reads the encoder's outputs. Each token has OUTPUTS numbers, laid out as below."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from adhoc.extract.neural.prompts import DETAIL_HEADS, Tokens

SPAN_HEADS = 1 + max(DETAIL_HEADS.values())  # a start and an end score each
CHOICE = 2 * SPAN_HEADS  # on the first token of an ENUM's value
FOLLOWS = CHOICE  # on <s>, in the first turn: whether the sentence tells more of an earlier fact
VERDICT = CHOICE + 1  # on <s>: whether the marked keys are a fact
PAIR_SIZE = 24  # two vectors whose product says that a start and an end belong together
PAIR = VERDICT + 1
OUTPUTS = PAIR + 2 * PAIR_SIZE
MAX_SPAN_TOKENS = 20


def span_logits(outputs: Any, head: int, shift: int) -> Any:
    """The score of each (first, last) token of the passage, against giving no answer.

    Takes a numpy array or, in training, a torch tensor.
    """
    passage = outputs[shift:]
    starts = passage[:, 2 * head] - outputs[0, 2 * head]
    ends = passage[:, 2 * head + 1] - outputs[0, 2 * head + 1]
    together = passage[:, PAIR : PAIR + PAIR_SIZE] @ passage[:, PAIR + PAIR_SIZE :].T
    return starts[:, None] + ends[None, :] + together


def possible_spans(tokens: Tokens) -> NDArray[np.bool_]:
    """Which (first, last) pairs are whole words within one section."""
    starts, ends = tokens.edges()
    sections = np.array(tokens.sections)
    positions = np.arange(len(sections))
    width = positions[None, :] - positions[:, None]
    possible: NDArray[np.bool_] = (
        (starts[:, None] & ends[None, :])
        & (sections[:, None] == sections[None, :])
        & (width >= 0)
        & (width < MAX_SPAN_TOKENS)
    )
    return possible

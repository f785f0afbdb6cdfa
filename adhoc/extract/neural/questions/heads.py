"""Reads the encoder's outputs. Each token has OUTPUTS numbers, laid out as below."""

from typing import Any

from adhoc.extract.neural.layout import PAIR_SIZE, SPAN_HEADS

# First come a start and an end score for each head.
CHOICE = 2 * SPAN_HEADS  # on the first token of an ENUM's value
VERDICT = CHOICE + 1  # on <s>: whether the marked keys are a fact
PAIR = VERDICT + 1  # two vectors whose product says that a start and an end belong together
OUTPUTS = PAIR + 2 * PAIR_SIZE


def span_logits(outputs: Any, head: int, shift: int) -> Any:
    """The score of each (first, last) token of the passage, against giving no answer.

    Takes a numpy array or, in training, a torch tensor.
    """
    passage = outputs[shift:]
    starts = passage[:, 2 * head] - outputs[0, 2 * head]
    ends = passage[:, 2 * head + 1] - outputs[0, 2 * head + 1]
    together = passage[:, PAIR : PAIR + PAIR_SIZE] @ passage[:, PAIR + PAIR_SIZE :].T
    return starts[:, None] + ends[None, :] + together

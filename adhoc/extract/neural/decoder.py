"""A small network that looks at an encoded passage again, with some of a fact's keys marked.

It runs on numpy arrays or, in training, on torch tensors.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from adhoc.extract.neural.encoder import Outputs
from adhoc.extract.neural.tokens import Indexes, Span

LAYERS, HEADS = 2, 4
MARKED_KEYS = 2
_STEPS = np.array([1, 2, 3, 4, 5, 6, 8, 10, 13, 17, 22, 30, 42, 60])  # in tokens
WITHIN = len(_STEPS)
DISTANCES = 2 * WITHIN + 2
"""Classes of a token's distance from a key. The last says that the key is not known yet."""

Attend = Callable[[Any, Any, Any], Any]


def distances(marked: Sequence[Sequence[Span]], length: int) -> Indexes:
    """For each question, token and key, the class of the token's distance from the key."""
    spans = np.array([[*own, *[(-1, -1)] * (MARKED_KEYS - len(own))] for own in marked])
    firsts, lasts, places = spans[:, None, :, 0], spans[:, None, :, 1], np.arange(length)[:, None]
    before, after = (np.searchsorted(_STEPS, d, "right") for d in (firsts - places, places - lasts))
    return np.where(firsts < 0, DISTANCES - 1, WITHIN - before + after)


def decode(
    weights: Mapping[str, Any], states: Any, questions: Any, marks: Any, attend: Attend
) -> Any:
    """The outputs for each question and token. `marks` is `distances` as rows of 0 and 1."""
    count, length, _, _ = marks.shape
    within = marks[..., WITHIN].swapaxes(1, 2)
    keys = (within / within.sum(-1)[..., None].clip(min=1)) @ states
    asked = weights["questions"][questions] + keys.reshape(count, -1) @ weights["marked"]
    x = states + asked[:, None] + marks.reshape(count, length, -1) @ weights["distances"]
    x = x.reshape(count * length, -1)  # one large product is faster than one for each question
    for n in range(LAYERS):
        heads = (_normed(x) @ weights[f"qkv{n}"]).reshape(count, length, 3, HEADS, -1)
        mixed = attend(*(heads[:, :, part].swapaxes(1, 2) for part in range(3)))
        x = x + mixed.swapaxes(1, 2).reshape(x.shape) @ weights[f"mix{n}"]
        wide = (_normed(x) @ weights[f"widen{n}"] + weights[f"shift{n}"]).clip(min=0)
        x = x + wide @ weights[f"narrow{n}"]
    answers = weights["answers"] + weights["own_answers"][questions]
    return _normed(x).reshape(count, length, -1) @ answers + weights["bias"]


def _normed(x: Any) -> Any:
    return x * ((x * x).mean(-1)[..., None] + 1e-5) ** -0.5


def attend(query: Outputs, key: Outputs, value: Outputs) -> Outputs:
    scores = (query * query.shape[-1] ** -0.5) @ key.swapaxes(-1, -2)
    odds = np.exp(scores - scores.max(-1, keepdims=True))
    mixed: Outputs = odds @ value / odds.sum(-1, keepdims=True)
    return mixed

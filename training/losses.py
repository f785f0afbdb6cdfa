"""The loss of one turn."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import softplus

from adhoc.extract.neural.heads import CHOICE, VERDICT, possible_spans, span_logits
from adhoc.extract.neural.prompts import DETAIL_HEADS, KEY_HEAD, Span
from training.examples import DetailTurn, KeyTurn, Turn

DETAIL_WEIGHT = 0.4


def loss_of(turn: Turn, outputs: Tensor) -> Tensor:
    return _key_loss(turn, outputs) if isinstance(turn, KeyTurn) else _detail_loss(turn, outputs)


def _either(logits: Tensor, spans: Sequence[Span]) -> Tensor:
    firsts, lasts = zip(*spans, strict=True)
    return logits[list(firsts), list(lasts)].logsumexp(0)


def _key_loss(turn: KeyTurn, outputs: Tensor) -> Tensor:
    """Pushes each answer above zero, and all other spans together below it."""
    logits = span_logits(outputs, KEY_HEAD, turn.prompt.shift)
    wrong = possible_spans(turn.prompt.tokens)
    for span in (*turn.ignored, *(span for spans in turn.answers for span in spans)):
        wrong[span] = False
    loss = (
        softplus(logits[torch.from_numpy(wrong)].logsumexp(0)) if wrong.any() else logits.sum() * 0
    )
    return sum((softplus(-_either(logits, spans)) for spans in turn.answers), loss)


def _detail_loss(turn: DetailTurn, outputs: Tensor) -> Tensor:
    """Each detail is a choice among its possible answers and none, which scores zero."""
    loss = outputs[0, VERDICT] * 0
    if turn.spans:
        possible = torch.from_numpy(possible_spans(turn.prompt.tokens))
    for column, spans in turn.spans.items():
        logits = span_logits(outputs, DETAIL_HEADS[column.type], turn.prompt.shift)
        loss = loss + softplus(logits[possible].logsumexp(0))
        loss = loss - _either(logits, spans) if spans else loss
    for name, choice in turn.choices.items():
        logits = outputs[turn.prompt.choices[name], CHOICE]
        loss = loss + softplus(logits.logsumexp(0)) - (0 if choice is None else logits[choice])
    loss = loss * DETAIL_WEIGHT
    if turn.verdict is not None:
        loss = loss + softplus(outputs[0, VERDICT] * (-1 if turn.verdict else 1))
    return loss

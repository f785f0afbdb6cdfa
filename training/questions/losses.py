"""The loss of one turn."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import softplus

from adhoc.extract.neural.layout import DETAIL_HEADS, KEY_HEAD
from adhoc.extract.neural.questions.heads import CHOICE, VERDICT, span_logits
from adhoc.extract.neural.tokens import Span
from training.questions.examples import DetailTurn, KeyTurn, Turn

SPAN_DETAIL_WEIGHT, CHOICE_WEIGHT = 0.4, 0.8
TEMPTING = -1.5  # the logit from which a wrong answer is worth refusing


def loss_of(turn: Turn, outputs: Tensor) -> Tensor:
    return _key_loss(turn, outputs) if isinstance(turn, KeyTurn) else _detail_loss(turn, outputs)


def mistake_in(turn: KeyTurn, outputs: Tensor) -> Span | None:
    """The best wrong answer, if the model comes close to giving it."""
    logits = span_logits(outputs, KEY_HEAD, turn.prompt.shift)
    if logits.max() < TEMPTING:
        return None
    logits = logits.masked_fill(~_wrong_spans(turn), -torch.inf)
    return divmod(int(logits.argmax()), len(logits)) if logits.max() >= TEMPTING else None


def _wrong_spans(turn: KeyTurn) -> Tensor:
    wrong = turn.prompt.tokens.possible_spans.copy()
    for span in (*turn.ignored, *(span for spans in turn.answers for span in spans)):
        wrong[span] = False
    return torch.from_numpy(wrong)


def _either(logits: Tensor, spans: Sequence[Span]) -> Tensor:
    firsts, lasts = zip(*spans, strict=True)
    return logits[list(firsts), list(lasts)].logsumexp(0)


def _key_loss(turn: KeyTurn, outputs: Tensor) -> Tensor:
    """Pushes each answer above zero, and all other spans together below it."""
    logits, wrong = span_logits(outputs, KEY_HEAD, turn.prompt.shift), _wrong_spans(turn)
    loss = softplus(logits[wrong].logsumexp(0)) if wrong.any() else logits.sum() * 0
    return sum((softplus(-_either(logits, spans)) for spans in turn.answers), loss)


def _detail_loss(turn: DetailTurn, outputs: Tensor) -> Tensor:
    """Each detail is a choice among its possible answers and none, which scores zero."""
    loss = outputs[0, VERDICT] * 0
    if turn.spans:
        possible = torch.from_numpy(turn.prompt.tokens.possible_spans)
    for column, spans in turn.spans.items():
        logits = span_logits(outputs, DETAIL_HEADS[column.type], turn.prompt.shift)
        loss = loss + softplus(logits[possible].logsumexp(0))
        loss = loss - _either(logits, spans) if spans else loss
    loss = loss * SPAN_DETAIL_WEIGHT
    for name, choice in turn.choices.items():
        logits = outputs[turn.prompt.choices[name], CHOICE]
        chosen = 0 if choice is None else logits[choice]
        loss = loss + CHOICE_WEIGHT * (softplus(logits.logsumexp(0)) - chosen)
    if turn.verdict is not None:
        loss = loss + softplus(outputs[0, VERDICT] * (-1 if turn.verdict else 1))
    return loss

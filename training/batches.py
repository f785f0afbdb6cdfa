"""Targets as arrays, and the reader's loss on them."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torch.nn.functional import pad, softplus

from adhoc.extract.neural import layout
from adhoc.extract.neural.decoder import distances
from adhoc.extract.neural.tokens import MAX_SPAN_TOKENS, SENTENCE, PassageTokens
from training.network import Arrays, Batch, Network, inputs_of, numbers
from training.reader_network import decode
from training.targets import Spans, Targets, Turn

IMPOSSIBLE = -1e4
MOST_PLACES = 6  # of one answer
CHOICE_WEIGHT = 0.8
TURN_MULTIPLE = 32


def reader_batch(targets: Sequence[Targets]) -> Arrays:
    views = [each.tokens for each in targets]
    batch = inputs_of(views)
    length = batch["ids"].shape[1]
    turns = [(row, turn) for row, each in enumerate(targets) for turn in each.turns]
    # Turns that teach nothing keep every array from being empty, and the kernels cached.
    turns[:0] = [(0, Turn(0, ((0, 0),)))] * (TURN_MULTIPLE - len(turns) % TURN_MULTIPLE)
    trust = np.ones((len(targets), layout.RELATIONS), np.float32)
    for row, each in enumerate(targets):
        trust[row, : len(each.trust)] = each.trust
    no_trust = np.zeros((len(turns), layout.SPAN_HEADS), np.float32)
    return batch | {
        "possible": _possible(views, length),
        "sentence": np.array([each.sections.index(SENTENCE) for each in views]),
        "rows": np.array([row for row, _ in turns]),
        "questions": np.array([turn.question for _, turn in turns]),
        "distances": distances([turn.keys for _, turn in turns], length).astype(np.int8),
        "anchors": np.array([turn.keys[0][0] for _, turn in turns]),
        "verdicts": np.array(
            [-1 if t.verdict is None else t.verdict for _, t in turns], np.float32
        ),
        "choices": np.array(
            [(0, 0, 0, -1)]
            + [
                (number, own.start, own.stop, -1 if right is None else own[right])
                for number, (_, turn) in enumerate(turns)
                for own, right in turn.choices
            ]
        ),
        **_span_arrays("last", (each.last_keys for each in targets), trust, length),
        **_span_arrays("turn", (turn.heads for _, turn in turns), no_trust, length),
    }


def _possible(views: Sequence[PassageTokens], length: int) -> np.ndarray:
    """By view, first token and number of further tokens."""
    possible = np.zeros((len(views), length, length + MAX_SPAN_TOKENS), np.bool_)
    for own, view in zip(possible, views, strict=True):
        own[: len(view.ids), : len(view.ids)] = view.possible_spans
    firsts = np.arange(length)[:, None]
    return np.ascontiguousarray(possible[:, firsts, firsts + np.arange(MAX_SPAN_TOKENS)])


def _span_arrays(
    name: str, rows: Iterable[Mapping[int, Spans]], weights: np.ndarray, length: int
) -> Arrays:
    """Spans are numbered through the rows, heads, first tokens and widths."""
    answers, answer_weights, not_wrong = [[-1] * MOST_PLACES], [0.0], [0]
    sentence_only = np.zeros(weights.shape, np.bool_)
    for row, heads in enumerate(rows):
        for head, spans in heads.items():
            weights[row, head], sentence_only[row, head] = spans.weight, spans.sentence_only
            base = (row * weights.shape[1] + head) * length
            not_wrong += [(base + a) * MAX_SPAN_TOKENS + b - a for a, b in spans.ignored]
            for places in spans.answers:
                own = [(base + a) * MAX_SPAN_TOKENS + b - a for a, b in places]
                not_wrong += own
                answers.append((own + [-1] * MOST_PLACES)[:MOST_PLACES])
                answer_weights.append(spans.weight or 1)
    return {
        f"{name}.weights": weights,
        f"{name}.sentence_only": sentence_only,
        f"{name}.answers": np.array(answers),
        f"{name}.answer_weights": np.array(answer_weights, np.float32),
        f"{name}.not_wrong": np.array(not_wrong),
    }


def reader_loss(network: Network, batch: Batch) -> Tensor:
    """For each passage: that of its last keys, other spans, verdicts and choices together."""
    outputs, rows = network(batch), batch["rows"]
    states, seen = outputs[..., layout.STATES :].index_select(0, rows), batch["ids"][rows] >= 0
    answers = decode(network, states, batch["questions"], batch["distances"], seen)
    outputs = outputs[..., : layout.STATES]
    starts, ends = outputs[..., : layout.LAST_KEYS].chunk(2, -1)
    pairs = (starts[..., None] * _following(ends.mT).transpose(1, 2)).sum(2)
    pairs = pairs.masked_fill(~batch["possible"], IMPOSSIBLE)
    context = numbers(outputs.shape[1], rows) < batch["sentence"][:, None]
    turns = numbers(len(rows), rows)
    scores, verdicts = answers[:, 0] + answers[turns, batch["anchors"]], batch["verdicts"]
    refusing = cross_entropy(scores[:, layout.VERDICT], verdicts.clip(min=0), reduction="none")
    turn_pairs = pairs.index_select(0, rows)
    by_turn = (
        _span_loss("turn", answers[..., : layout.VERDICT], turn_pairs, context[rows], batch)
        + refusing * (verdicts >= 0)
        + CHOICE_WEIGHT * _choice_loss(scores, batch["choices"])
    )
    last_keys = _span_loss("last", outputs[..., layout.LAST_KEYS :], pairs, context, batch)
    return last_keys.index_add(0, rows, by_turn)


def _following(values: Tensor) -> Tensor:
    """For each token of the last axis, its value and those of the next few."""
    return pad(values, (0, MAX_SPAN_TOKENS - 1)).unfold(-1, MAX_SPAN_TOKENS, 1)


def _span_loss(name: str, scores: Tensor, pairs: Tensor, context: Tensor, batch: Batch) -> Tensor:
    """Pushes each answer above zero, and all other spans together below it."""
    starts, ends = scores[..., 0::2].mT, scores[..., 1::2].mT
    unjudged = batch[f"{name}.sentence_only"][..., None] & context[:, None]
    logits = (starts[..., None] + _following(ends) + pairs[:, None]).flatten()
    answers = batch[f"{name}.answers"]
    right = logits.index_select(0, answers.flatten().clip(min=0)).view(answers.shape)
    right = right.masked_fill(answers < 0, IMPOSSIBLE).logsumexp(1)
    wrong = logits.index_fill(0, batch[f"{name}.not_wrong"], IMPOSSIBLE).view(*starts.shape, -1)
    wrong = wrong.masked_fill(unjudged[..., None], IMPOSSIBLE).flatten(2).logsumexp(2)
    missing = softplus(-right) * batch[f"{name}.answer_weights"]
    rows = answers[:, 0].clip(min=0) // (len(logits) // len(scores))
    return (softplus(wrong) * batch[f"{name}.weights"]).sum(1).index_add(0, rows, missing)


def _choice_loss(scores: Tensor, choices: Tensor) -> Tensor:
    """Each ENUM is a choice among its values and none, which scores zero."""
    turns, starts, stops, right = choices[..., None].unbind(1)
    outputs = numbers(layout.ANSWERS, scores)
    own = scores.index_select(0, turns[:, 0])
    total = own.masked_fill((outputs < starts) | (outputs >= stops), IMPOSSIBLE).logsumexp(1)
    losses = softplus(total) - (own * (outputs == right)).sum(1)
    return scores.new_zeros(len(scores)).index_add(0, turns[:, 0], losses)

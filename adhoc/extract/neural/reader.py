"""Finds the built-in relations' facts in passages that are encoded once for all of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from adhoc.extract.neural import decoder, layout
from adhoc.extract.neural.encoder import Encoder, Outputs
from adhoc.extract.neural.tokens import KEY_FLOOR, SENTENCE, PassageTokens, Span, best_spans
from adhoc.extract.references import refers
from adhoc.model.page import Passage
from adhoc.model.relation import Column, Relation

RIVAL_FLOOR = -3.0
STAGE_CHANCE = 0.75  # a wrong "completed" overrules other mentions, and a missing one does not
MOST_IN_A_PASSAGE = 30


@dataclass(frozen=True, eq=False)
class Encoded:
    passage: Passage
    tokens: PassageTokens
    outputs: Outputs
    """Those before the decoder's input."""
    states: Outputs

    @cached_property
    def _pairs(self) -> Outputs:
        starts, ends = np.split(self.outputs[:, : layout.LAST_KEYS], 2, axis=1)
        return np.where(self.tokens.possible_spans, starts @ ends.T, -np.inf)

    def span_logits(self, outputs: Outputs, head: int) -> Outputs:
        logits: Outputs = outputs[:, 2 * head, None] + outputs[:, 2 * head + 1] + self._pairs
        return logits

    def names(self, span: Span) -> bool:
        """Whether a span is in the sentence, and is no word such as "it" that points elsewhere."""
        tokens = self.tokens
        return tokens.in_sentence(span) and not refers(tokens.spelling(span), self.passage)


@dataclass(slots=True)
class Candidate:
    """A fact in the making. Its keys are found from the last to the first."""

    encoded: Encoded
    keys: tuple[Span, ...] = ()
    key_logits: tuple[float, ...] = ()
    verdict: float = 0.0
    spans: dict[str, str] = field(default_factory=dict)
    unnamed: int = 0
    """How many of its keys the sentence does not name."""
    proposal: float = 0.0
    """The proposer's logit for its sentence. That model errs in other ways than the reader."""

    @property
    def signals(self) -> tuple[float, ...]:
        """What its confidence is worked out from."""
        logits = (self.key_logits[0], self.key_logits[-1], self.verdict)
        return *logits, min(logits), self.unnamed, self.proposal


class Asked(NamedTuple):
    encoded: Encoded
    question: int
    keys: tuple[Span, ...]


class ReaderNetwork:
    def __init__(self, folder: Path) -> None:
        self._encoder = Encoder(folder)
        with np.load(folder / "decoder.npz") as weights:
            self._weights = dict(weights)
        self._marks = np.eye(decoder.DISTANCES, dtype=np.float32)

    def encode(self, views: Sequence[tuple[Passage, PassageTokens]]) -> list[Encoded]:
        outputs = self._encoder([tokens for _, tokens in views])
        return [
            Encoded(*view, *np.split(own, [layout.STATES], axis=1))
            for view, own in zip(views, outputs, strict=True)
        ]

    def decode(self, asked: Sequence[Asked]) -> list[Outputs]:
        outputs: list[Outputs] = []
        for encoded, group in groupby(asked, lambda each: each.encoded):
            _, questions, keys = zip(*group, strict=True)
            marks = self._marks[decoder.distances(keys, len(encoded.states))]
            outputs.extend(
                decoder.decode(self._weights, encoded.states, [*questions], marks, decoder.attend)
            )
        return outputs


@dataclass(frozen=True)
class RelationReader:
    network: ReaderNetwork
    relation: Relation
    """With its time and scope."""
    number: int
    """The relation's place among the network's outputs."""
    floor: float = KEY_FLOOR

    def candidates(self, passages: Sequence[Encoded]) -> list[Candidate]:
        last, *others = reversed(self.relation.keys)
        found = [
            candidate
            for each in passages
            for logits in [each.span_logits(each.outputs[:, layout.LAST_KEYS :], self.number)]
            for candidate in _strongest(self._with_key(Candidate(each), last, logits))
        ]
        for key in others:
            found = _strongest(
                candidate
                for each, outputs in self._answers(found, is_last=False)
                for logits in [each.encoded.span_logits(outputs, layout.KEY_HEAD)]
                for candidate in self._with_key(each, key, logits)
            )
        for each, outputs in self._answers(found, is_last=True):
            self._fill_in(each, outputs)
        return found

    def _answers(
        self, found: Sequence[Candidate], is_last: bool
    ) -> list[tuple[Candidate, Outputs]]:
        question = layout.question_of(self.number, is_last)
        asked = [Asked(each.encoded, question, each.keys) for each in found]
        return list(zip(found, self.network.decode(asked) if asked else [], strict=True))

    def _with_key(self, known: Candidate, key: Column, logits: Outputs) -> list[Candidate]:
        encoded = known.encoded
        answers = best_spans(encoded.tokens, logits, known.keys, RIVAL_FLOOR)
        named = [each for each in answers if not key.type.is_entity or encoded.names(each[0])]
        meant = _likeliest(encoded.tokens, [each for each in answers if each not in named])
        return [
            Candidate(
                encoded,
                (*known.keys, span),
                (*known.key_logits, logit),
                spans={key.name: encoded.tokens.spelling(span)} | known.spans,
                unnamed=known.unnamed + ((span, logit) in meant),
            )
            for span, logit in named + meant
            if logit >= self.floor
        ]

    def _fill_in(self, found: Candidate, outputs: Outputs) -> None:
        encoded, details = found.encoded, self.relation.details
        scores = outputs[0] + outputs[found.keys[0][0]]
        found.verdict = float(scores[layout.VERDICT])
        choices = layout.choice_outputs(details)
        for column in details:
            if column.choices:
                own = scores[choices[column.name]]
                if _is_clear(column, own):
                    found.spans[column.name] = column.choices[int(own.argmax())]
                continue
            logits = encoded.span_logits(outputs, layout.DETAIL_HEADS[column.type])
            logits[: encoded.tokens.sections.index(SENTENCE)] = -np.inf
            if answers := best_spans(encoded.tokens, logits, found.keys, 0):
                found.spans[column.name] = encoded.tokens.spelling(answers[0][0])


def _is_clear(column: Column, scores: Outputs) -> bool:
    """Whether to take an ENUM's best value. Giving none scores zero."""
    if column.stages and not column.present:  # a missing "past" would leave an officer in post
        return bool(np.exp(scores.max() - np.logaddexp.reduce([0, *scores])) >= STAGE_CHANCE)
    return bool(np.logaddexp.reduce(scores) > 0)


def _likeliest(
    tokens: PassageTokens, answers: Sequence[tuple[Span, float]]
) -> list[tuple[Span, float]]:
    """The one name that a reference stands for.

    Its longer and shorter forms add to its odds, and other names take from them.
    """
    if not answers:
        return []
    best = max(answers, key=lambda each: each[1])[0]
    own = set(tokens.spelling(best).casefold().split())
    alike, rivals = list[float](), [0.0]
    for span, logit in answers:
        words = set(tokens.spelling(span).casefold().split())
        (alike if words <= own or own <= words else rivals).append(logit)
    return [(best, float(np.logaddexp.reduce(alike) - np.logaddexp.reduce(rivals)))]


def _strongest(found: Iterable[Candidate]) -> list[Candidate]:
    """Bounds the cost of a passage that lists many names."""
    return [
        candidate
        for _, own in groupby(found, lambda each: each.encoded)
        for candidate in sorted(own, key=lambda each: -sum(each.key_logits))[:MOST_IN_A_PASSAGE]
    ]

"""Finds a relation's facts by asking for one key after another, then for the details."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from adhoc.extract.neural.encoder import Outputs
from adhoc.extract.neural.heads import CHOICE, FOLLOWS, VERDICT, possible_spans, span_logits
from adhoc.extract.neural.prompts import (
    DETAIL_HEADS,
    KEY_HEAD,
    SENTENCE,
    Prompt,
    Prompter,
    Span,
    Tokens,
    detail_passes,
    text_apart,
)
from adhoc.model.page import Passage
from adhoc.model.relation import Column, ColumnType, Relation

Indexes = NDArray[np.intp]
Encode = Callable[[Sequence[Prompt]], list[Outputs]]

KEY_FLOOR = -1.0  # a logit; weaker answers all but never end above a threshold
SHARED_ODDS = 1.5  # how far below the floor a span can be and still add to another
NEW_TEXT_FLOOR = 1.0  # below it, half of the answers to a new text question are wrong
RUN_ON_MARGIN = 4.0
MOST_IN_A_PASSAGE = 20
_OF_THE_SENTENCE = (ColumnType.DATE, ColumnType.YEAR, ColumnType.MONEY)
"""One that stands in the title or the sentence before is as likely another fact's."""


@dataclass(slots=True)
class Candidate:
    """A fact in the making."""

    passage: int
    tokens: Tokens
    keys: tuple[Span, ...] = ()
    key_logits: tuple[float, ...] = ()
    verdict: float = 0.0
    spans: dict[str, str] = field(default_factory=dict)
    details: list[Span] = field(default_factory=list)
    naming: float = 0.0
    """The log of the chance that the names given for its references are right."""

    @property
    def signals(self) -> tuple[float, float, float, float]:
        """What its confidence is worked out from."""
        weakest = min(self.key_logits[1:] or self.key_logits)
        return self.key_logits[0], weakest, self.verdict, self.naming


@dataclass(frozen=True)
class Dialogue:
    relation: Relation
    prompter: Prompter
    encode: Encode
    familiar: bool = True
    """The encoder was trained on the relation's questions."""
    floor: float = KEY_FLOOR

    def read(self, passages: Sequence[Passage]) -> tuple[list[Candidate], dict[int, float]]:
        """The candidates, and for each passage the logit of its being a follow-up."""
        relation = self.relation
        found, follows = self._with_keys(passages)
        for number, columns in enumerate(
            (detail_passes if self.familiar else text_apart)(relation)
        ):
            prompts = [
                self.prompter.ask_details(relation, c.tokens, c.keys, columns) for c in found
            ]
            for each, prompt, outputs in zip(found, prompts, self.encode(prompts), strict=True):
                if number == 0:
                    each.verdict = float(outputs[0, VERDICT])
                fill_in(each, columns, prompt, outputs, self.familiar)
        return found, follows

    def _with_keys(self, passages: Sequence[Passage]) -> tuple[list[Candidate], dict[int, float]]:
        """Those with all their keys; most passages end after the first question."""
        relation, follows = self.relation, {}
        found = [Candidate(i, self.prompter.tokens(passage)) for i, passage in enumerate(passages)]
        found = [each for each in found if SENTENCE in each.tokens.sections]
        for key in relation.keys:
            prompts = [self.prompter.ask_key(relation, each.tokens, each.keys) for each in found]
            answered = list(zip(found, prompts, self.encode(prompts), strict=True))
            if key is relation.keys[0]:
                follows = {each.passage: float(own[0, FOLLOWS]) for each, _, own in answered}
            found = _strongest(
                Candidate(
                    each.passage,
                    each.tokens,
                    (*each.keys, span),
                    (*each.key_logits, logit),
                    spans=each.spans | {key.name: each.tokens.spelling(span)},
                )
                for each, prompt, outputs in answered
                for span, logit in key_answers(prompt, outputs, each.keys, self.floor)
                if key is not relation.keys[-1]
                or _rests_on_sentence(each.tokens, (*each.keys, span))
            )
        return found, follows


def _rests_on_sentence(tokens: Tokens, keys: Sequence[Span]) -> bool:
    """A fact whose keys all stand in the title would otherwise be quoted from any sentence."""
    return len(keys) == 1 or any(tokens.sections[first] == SENTENCE for first, _ in keys)


def _strongest(found: Iterable[Candidate]) -> list[Candidate]:
    """Bounds the cost of a passage that lists many names."""
    return [
        candidate
        for _, own in groupby(found, lambda each: each.passage)
        for candidate in sorted(own, key=lambda each: -sum(each.key_logits))[:MOST_IN_A_PASSAGE]
    ]


def key_answers(
    prompt: Prompt, outputs: Outputs, earlier: Sequence[Span], floor: float
) -> list[tuple[Span, float]]:
    """The best spans, each with the odds of all that overlap it or repeat it."""
    logits = span_logits(outputs, KEY_HEAD, prompt.shift)
    if logits.max() < floor - SHARED_ODDS:
        return []
    firsts, lasts = np.nonzero((logits >= floor - SHARED_ODDS) & possible_spans(prompt.tokens))
    scores, answers = logits[firsts, lasts], dict[str, tuple[Span, float]]()
    left = np.array(
        [(int(a), int(b)) not in earlier for a, b in zip(firsts, lasts, strict=True)], np.bool_
    )
    while left.any():
        best = np.where(left, scores, -np.inf).argmax()
        span = int(firsts[best]), int(lasts[best])
        if _runs_on(best, firsts, lasts, scores):
            left[best] = False
            continue
        alike = left & (firsts <= span[1]) & (lasts >= span[0])
        left &= ~alike
        spelling = prompt.tokens.spelling(span).casefold()
        span, so_far = answers.get(spelling, (span, -np.inf))
        answers[spelling] = span, float(np.logaddexp.reduce([so_far, *scores[alike]]))
    return [(span, logit) for span, logit in answers.values() if logit >= floor]


def _runs_on(span: np.intp, firsts: Indexes, lasts: Indexes, scores: Outputs) -> bool:
    """Whether a span only stretches from one good answer to another, as in a list."""
    good = scores >= scores[span] - RUN_ON_MARGIN
    head_ends = lasts[good & (firsts == firsts[span])]
    tail_starts = firsts[good & (lasts == lasts[span])]
    return bool(head_ends.min() + 1 < tail_starts.max())


def fill_in(
    found: Candidate, columns: Sequence[Column], prompt: Prompt, outputs: Outputs, familiar: bool
) -> None:
    """Text comes last, and gets no other column's answer: it would take a price for a kind."""
    for column in sorted(columns, key=lambda column: column.type is ColumnType.TEXT):
        if column.type is ColumnType.ENUM:
            scores = outputs[prompt.choices.get(column.name, []), CHOICE]
            if np.exp(scores).sum() > 1:
                found.spans[column.name] = column.choices[int(scores.argmax())]
            continue
        logits = span_logits(outputs, DETAIL_HEADS[column.type], prompt.shift)
        logits = np.where(possible_spans(prompt.tokens), logits, -np.inf)
        if familiar and column.type in _OF_THE_SENTENCE:
            logits[: prompt.tokens.sections.index(SENTENCE)] = -np.inf
        if column.type is ColumnType.TEXT:
            for key in found.keys:
                logits[key] = -np.inf
            for first, last in found.details:
                logits[: last + 1, first:] = -np.inf
        best = divmod(int(logits.argmax()), len(logits))
        if logits[best] > (
            NEW_TEXT_FLOOR if column.type is ColumnType.TEXT and not familiar else 0
        ):
            found.spans[column.name] = prompt.tokens.spelling(best)
            found.details.append(best)

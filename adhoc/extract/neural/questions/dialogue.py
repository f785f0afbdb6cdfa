"""Finds a relation's facts by asking for one key after another, then for the details."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from adhoc.extract.neural.encoder import Encoder, Outputs
from adhoc.extract.neural.layout import DETAIL_HEADS, KEY_HEAD
from adhoc.extract.neural.questions.heads import CHOICE, VERDICT, span_logits
from adhoc.extract.neural.questions.prompts import Prompt, Prompter, text_apart
from adhoc.extract.neural.tokens import KEY_FLOOR, SENTENCE, PassageTokens, Span, best_spans
from adhoc.extract.neural.weights import GENERAL, ROBERTA, prepare
from adhoc.model.page import Passage
from adhoc.model.relation import Column, ColumnType, Relation

TEXT_FLOOR = 1.0  # a logit; below it, half of the answers to a new text question are wrong
MOST_IN_A_PASSAGE = 20


@dataclass(slots=True)
class Draft:
    """A fact in the making."""

    passage: int
    tokens: PassageTokens
    keys: tuple[Span, ...] = ()
    key_logits: tuple[float, ...] = ()
    verdict: float = 0.0
    spans: dict[str, str] = field(default_factory=dict)
    details: list[Span] = field(default_factory=list)

    @property
    def signals(self) -> tuple[float, ...]:
        """What its confidence is worked out from."""
        return self.key_logits[0], min(self.key_logits[1:] or self.key_logits), self.verdict


class QuestionModel:
    def __init__(self) -> None:
        folder = prepare(GENERAL, ROBERTA)
        self._prompter, self._encode = Prompter(folder / "tokenizer.json"), Encoder(folder)

    def candidates(self, relation: Relation, passages: Sequence[Passage]) -> list[list[Draft]]:
        found = self._with_keys(relation, passages)
        for number, columns in enumerate(text_apart(relation)):
            prompts = [
                self._prompter.ask_details(relation, d.tokens, d.keys, columns) for d in found
            ]
            for each, prompt, outputs in zip(found, prompts, self._encode(prompts), strict=True):
                if number == 0:
                    each.verdict = float(outputs[0, VERDICT])
                _fill_in(each, columns, prompt, outputs)
        drafts: list[list[Draft]] = [[] for _ in passages]
        for each in found:
            drafts[each.passage].append(each)
        return drafts

    def _with_keys(self, relation: Relation, passages: Sequence[Passage]) -> list[Draft]:
        """Those with all their keys; most passages end after the first question."""
        found = [Draft(i, self._prompter.tokens(passage)) for i, passage in enumerate(passages)]
        found = [each for each in found if SENTENCE in each.tokens.sections]
        for key in relation.keys:
            prompts = [self._prompter.ask_key(relation, each.tokens, each.keys) for each in found]
            found = _strongest(
                Draft(
                    each.passage,
                    each.tokens,
                    (*each.keys, span),
                    (*each.key_logits, logit),
                    spans=each.spans | {key.name: each.tokens.spelling(span)},
                )
                for each, prompt, outputs in zip(found, prompts, self._encode(prompts), strict=True)
                for logits in [span_logits(outputs, KEY_HEAD, prompt.shift)]
                for span, logit in best_spans(each.tokens, logits, each.keys, KEY_FLOOR)
                if key is not relation.keys[-1]
                or _rests_on_sentence(each.tokens, (*each.keys, span))
            )
        return found


def _rests_on_sentence(tokens: PassageTokens, keys: Sequence[Span]) -> bool:
    """A fact whose keys all stand in the title would otherwise be quoted from any sentence."""
    return len(keys) == 1 or any(map(tokens.in_sentence, keys))


def _strongest(found: Iterable[Draft]) -> list[Draft]:
    """Bounds the cost of a passage that lists many names."""
    return [
        candidate
        for _, own in groupby(found, lambda each: each.passage)
        for candidate in sorted(own, key=lambda each: -sum(each.key_logits))[:MOST_IN_A_PASSAGE]
    ]


def _fill_in(found: Draft, columns: Sequence[Column], prompt: Prompt, outputs: Outputs) -> None:
    """Text comes last, and gets no other column's answer: it would take a price for a kind."""
    for column in sorted(columns, key=lambda column: column.type is ColumnType.TEXT):
        if column.type is ColumnType.ENUM:
            scores = outputs[prompt.choices.get(column.name, []), CHOICE]
            if np.exp(scores).sum() > 1:
                found.spans[column.name] = column.choices[int(scores.argmax())]
            continue
        logits = span_logits(outputs, DETAIL_HEADS[column.type], prompt.shift)
        logits = np.where(prompt.tokens.possible_spans, logits, -np.inf)
        if column.type is ColumnType.TEXT:
            for key in found.keys:
                logits[key] = -np.inf
            for first, last in found.details:
                logits[: last + 1, first:] = -np.inf
        best = divmod(int(logits.argmax()), len(logits))
        if logits[best] > (TEXT_FLOOR if column.type is ColumnType.TEXT else 0):
            found.spans[column.name] = prompt.tokens.spelling(best)
            found.details.append(best)

"""Reads the built-in relations: the proposer rules passages out, and the reader reads the rest."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

import numpy as np

from adhoc.extract.neural.calibration import Calibration
from adhoc.extract.neural.encoder import Outputs
from adhoc.extract.neural.layout import SCOPE, TENSE, with_time_and_scope
from adhoc.extract.neural.proposer import NEEDS_CONTEXT, open_proposer
from adhoc.extract.neural.reader import Candidate, Encoded, ReaderNetwork, RelationReader
from adhoc.extract.neural.tokens import KEY_FLOOR, PassageTokens
from adhoc.extract.neural.views import Viewer
from adhoc.extract.neural.weights import READER, ROBERTA, prepare
from adhoc.model.mention import Finding
from adhoc.model.page import Passage
from adhoc.model.relation import Relation

CONTEXT_FLOOR = -3.0  # the proposer's logit from which the reader sees the earlier sentences
REMEMBERED = 256  # passages, which are asked about once for each relation

T = TypeVar("T")


class _Remembering(Generic[T]):
    """A function of many passages, whose results for the latest ones are kept."""

    def __init__(self, work_out: Callable[[list[Passage]], Sequence[T]]) -> None:
        self._work_out = work_out
        self._known: dict[Passage, T] = {}

    def __call__(self, passages: Sequence[Passage]) -> list[T]:
        known = self._known
        if new := [each for each in dict.fromkeys(passages) if each not in known]:
            known.update(zip(new, self._work_out(new), strict=True))
        results = [known[each] for each in passages]
        for oldest in list(known)[:-REMEMBERED]:
            del known[oldest]
        return results


def _all_proposed(passages: Sequence[Passage]) -> list[Outputs]:
    return [np.full(NEEDS_CONTEXT + 1, np.inf, np.float32)] * len(passages)


class BuiltInModels:
    def __init__(self) -> None:
        folder, self.proposer = prepare(READER, ROBERTA), open_proposer()
        self._network, viewer = ReaderNetwork(folder), Viewer(folder / "tokenizer.json")
        self.proposals = _Remembering(self.proposer.scores if self.proposer else _all_proposed)
        self._alone = self._encoding(viewer.sentence)
        self._in_context = self._encoding(viewer.with_context)

    def _encoding(self, view_of: Callable[[Passage], PassageTokens]) -> _Remembering[Encoded]:
        return _Remembering(lambda new: self._network.encode([(p, view_of(p)) for p in new]))

    def candidates(
        self,
        relation: Relation,
        calibration: Calibration,
        passages: Sequence[Passage],
        floor: float = KEY_FLOOR,
    ) -> list[list[Candidate]]:
        """Context takes three times as long to read, so a sentence gets it only if it needs it."""
        reader = RelationReader(
            self._network, with_time_and_scope(relation), calibration.number, floor
        )
        needs_context = {
            passage: scores[NEEDS_CONTEXT] >= CONTEXT_FLOOR
            for passage, scores in zip(passages, self.proposals(passages), strict=True)
            if scores[calibration.number] >= calibration.proposer_floor
        }
        alone = reader.candidates(
            self._alone([p for p, needs in needs_context.items() if not needs])
        )
        needs_context |= {each.encoded.passage: True for each in alone if each.unnamed}
        alone = [each for each in alone if not needs_context[each.encoded.passage]]
        in_context = self._in_context([p for p, needs in needs_context.items() if needs])
        found: dict[Passage, list[Candidate]] = {passage: [] for passage in passages}
        for each in alone + reader.candidates(in_context):
            found[each.encoded.passage].append(each)
        return [found[passage] for passage in passages]


def findings_of(
    relation: Relation, calibration: Calibration, candidates: Sequence[Candidate]
) -> list[Finding]:
    relation = with_time_and_scope(relation)
    kept = ((each, calibration.kept(each.signals)) for each in candidates)
    findings = (_finding(relation, each, confidence) for each, confidence in kept if confidence)
    return [*filter(None, findings)]


def _finding(relation: Relation, candidate: Candidate, confidence: float) -> Finding | None:
    """None for a part that the sentence does not name, since it would pass for the whole."""
    spans, present = dict(candidate.spans), None
    if TENSE in relation.columns:
        present = spans.pop(TENSE.name, "") == "now"
        if present:  # a date in its sentence is then another statement's, or when it began
            spans = {name: span for name, span in spans.items() if not relation.column(name).as_of}
    if SCOPE in relation.columns:
        parts = {column.name for column in relation.columns if column.scope}
        if spans.pop(SCOPE.name, "") == "whole":
            spans = {name: span for name, span in spans.items() if name not in parts}
        elif parts.isdisjoint(spans):
            return None
    return Finding(spans, confidence, present=present, follows=_followed(relation, candidate))


def _followed(relation: Relation, candidate: Candidate) -> str:
    """For a sentence such as "The deal closed in May", the earlier one that tells of the deal."""
    passage, tokens = candidate.encoded.passage, candidate.encoded.tokens
    is_event = relation.identifies and not any(map(tokens.in_sentence, candidate.keys))
    names = [tokens.spelling(key) for key in candidate.keys] if is_event else []
    earlier = passage.before, *reversed(passage.earlier)
    told = (text for name in names for text in earlier if name in text)
    return next(told, passage.title if names else "")

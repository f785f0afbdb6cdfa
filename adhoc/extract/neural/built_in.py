"""Reads the built-in relations: the proposer rules passages out, and the reader reads the rest."""

from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from adhoc.extract.neural.calibration import Calibration
from adhoc.extract.neural.encoder import Outputs
from adhoc.extract.neural.layout import SCOPE, TENSE, with_time_and_scope
from adhoc.extract.neural.proposer import NEEDS_CONTEXT, open_proposer
from adhoc.extract.neural.reader import Candidate, Encoded, ReaderNetwork, RelationReader
from adhoc.extract.neural.tokens import KEY_FLOOR
from adhoc.extract.neural.views import Viewer
from adhoc.extract.neural.weights import READER, ROBERTA, prepare
from adhoc.model.mention import Finding
from adhoc.model.page import Passage
from adhoc.model.relation import Relation

CONTEXT_FLOOR = -3.0  # the proposer's logit from which the reader sees the earlier sentences
USUAL_PROPOSAL = 3.0  # its logit for a usual fact, which stands in where there is no proposer
REMEMBERED = 256  # passages, which are asked about once for each relation

K = TypeVar("K")
T = TypeVar("T")


class _View(NamedTuple):
    passage: Passage
    with_context: bool


class _Remembering(Generic[K, T]):
    """A function of many items, whose results for the latest ones are kept."""

    def __init__(self, work_out: Callable[[list[K]], Sequence[T]]) -> None:
        self._work_out = work_out
        self._known: dict[K, T] = {}

    def __call__(self, items: Sequence[K]) -> list[T]:
        known = self._known
        if new := [each for each in dict.fromkeys(items) if each not in known]:
            known.update(zip(new, self._work_out(new), strict=True))
        results = [known[each] for each in items]
        for oldest in list(known)[:-REMEMBERED]:
            del known[oldest]
        return results


def _all_proposed(passages: Sequence[Passage]) -> list[Outputs]:
    return [np.full(NEEDS_CONTEXT + 1, USUAL_PROPOSAL, np.float32)] * len(passages)


class BuiltInModels:
    def __init__(self) -> None:
        folder, self.proposer = prepare(READER, ROBERTA), open_proposer()
        self._network, self._viewer = ReaderNetwork(folder), Viewer(folder / "tokenizer.json")
        self._proposals = _Remembering(self.proposer.scores if self.proposer else _all_proposed)
        self._encoded = _Remembering(self._encode)

    def _encode(self, views: Sequence[_View]) -> list[Encoded]:
        tokens_of = {False: self._viewer.sentence, True: self._viewer.with_context}
        return self._network.encode([(p, tokens_of[with_context](p)) for p, with_context in views])

    def _proposed(self, calibration: Calibration, passages: Sequence[Passage]) -> list[_View]:
        """Context takes three times as long to read, so a sentence gets it only if it needs it."""
        return [
            _View(passage, bool(scores[NEEDS_CONTEXT] >= CONTEXT_FLOOR))
            for passage, scores in zip(passages, self._proposals(passages), strict=True)
            if scores[calibration.number] >= calibration.proposer_floor
        ]

    def encode_ahead(self, asked: Sequence[tuple[Calibration, Sequence[Passage]]]) -> None:
        """A call of the encoder costs as much as a short passage, so all relations share one."""
        self._proposals([passage for _, passages in asked for passage in passages])
        self._encoded([view for each in asked for view in self._proposed(*each)])

    def candidates(
        self,
        relation: Relation,
        calibration: Calibration,
        passages: Sequence[Passage],
        floor: float = KEY_FLOOR,
    ) -> list[list[Candidate]]:
        reader = RelationReader(
            self._network, with_time_and_scope(relation), calibration.number, floor
        )
        found: dict[Passage, list[Candidate]] = {passage: [] for passage in passages}
        views = self._proposed(calibration, list(found))
        while views:
            found.update((passage, []) for passage, _ in views)
            for each in reader.candidates(self._encoded(views)):
                found[each.encoded.passage].append(each)
            views = [
                _View(passage, with_context=True)
                for passage, with_context in views
                if not with_context and any(each.unnamed for each in found[passage])
            ]
        for own, scores in zip(found.values(), self._proposals(list(found)), strict=True):
            for each in own:
                each.proposal = float(scores[calibration.number])
        return [found[passage] for passage in passages]


def findings_of(
    relation: Relation, calibration: Calibration, candidates: Sequence[Candidate]
) -> list[Finding]:
    relation = with_time_and_scope(relation)
    kept = ((each, calibration.kept(each.signals)) for each in candidates)
    findings = (_finding(relation, each, confidence) for each, confidence in kept if confidence)
    return [*filter(None, findings)]


def _finding(relation: Relation, candidate: Candidate, confidence: float) -> Finding | None:
    """None for a part that the sentence does not name, since it would pass for the whole.

    None also for a follow-up without a detail: it can only repeat a fact, or make a false one.
    """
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
    follows = _followed(relation, candidate)
    if follows and len(spans) == len(relation.keys):
        return None
    return Finding(spans, confidence, present=present, follows=follows)


def _followed(relation: Relation, candidate: Candidate) -> str:
    """For a sentence such as "The deal closed in May", the earlier one that tells of the deal."""
    passage, tokens = candidate.encoded.passage, candidate.encoded.tokens
    is_event = relation.identifies and not any(map(tokens.in_sentence, candidate.keys))
    names = [tokens.spelling(key) for key in candidate.keys] if is_event else []
    earlier = passage.before, *reversed(passage.earlier)
    told = (text for name in names for text in earlier if name in text)
    return next(told, passage.title if names else "")

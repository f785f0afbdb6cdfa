"""Runs the shipped models over passages on all cores, and keeps their doubtful answers too."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from functools import cache, partial
from typing import NamedTuple

from adhoc.engine.workers import Pool, cores
from adhoc.extract.neural.built_in import BuiltInModels
from adhoc.extract.neural.calibration import Calibration
from adhoc.extract.neural.questions.dialogue import QuestionModel
from adhoc.extract.neural.tokens import KEY_FLOOR
from adhoc.extract.registry import check_extractor
from adhoc.model.page import Passage
from adhoc.model.relation import Relation
from adhoc.session.session import builtin_relations

CHUNK = 128
PROPOSER_FLOOR = -5.0

_built_in, _questions = cache(BuiltInModels), cache(QuestionModel)


class Answer(NamedTuple):
    spans: dict[str, str]
    signals: tuple[float, ...]
    proposal: float = 0
    """The proposer's logit for its passage."""


def _by_reader(floor: float, job: tuple[Relation, list[Passage]]) -> list[list[Answer]]:
    relation, passages = job
    number = list(builtin_relations()).index(relation.name)
    calibration = Calibration(number=number, proposer_floor=PROPOSER_FLOOR)
    found = _built_in().candidates(relation, calibration, passages, floor)
    return [[Answer(each.spans, each.signals, each.proposal) for each in own] for own in found]


def _by_questions(job: tuple[Relation, list[Passage]]) -> list[list[Answer]]:
    return [[Answer(d.spans, d.signals) for d in own] for own in _questions().candidates(*job)]


def answers(
    asked: Sequence[tuple[Relation, Passage]], floor: float = KEY_FLOOR, general: bool = False
) -> list[list[Answer]]:
    """For each passage. With `general`, by the model that reads users' own relations."""
    check_extractor("neural")
    indexes = defaultdict(list)
    for index, (relation, _) in enumerate(asked):
        indexes[relation].append(index)
    chunks = [own[i : i + CHUNK] for own in indexes.values() for i in range(0, len(own), CHUNK)]
    jobs = [(asked[chunk[0]][0], [asked[i][1] for i in chunk]) for chunk in chunks]
    found: dict[int, list[Answer]] = {}
    with closing(Pool(cores())) as pool:
        answer = _by_questions if general else partial(_by_reader, floor)
        results = pool.in_order(partial(pool.submit, answer), jobs)
        for chunk, (_, result) in zip(chunks, results, strict=True):
            found.update(zip(chunk, result.result(), strict=True))
    return [found[index] for index in range(len(asked))]

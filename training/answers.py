"""Runs a checkpoint over passages on all cores, and judges its candidates by the labels."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from functools import cache, partial
from pathlib import Path

from adhoc.engine.workers import Pool, cores
from adhoc.extract.neural.context import with_names
from adhoc.extract.neural.dialogue import KEY_FLOOR, Candidate, Dialogue
from adhoc.extract.neural.encoder import Encoder
from adhoc.extract.neural.prompts import Prompter, with_time_and_scope
from adhoc.extract.neural.weights import GENERAL, prepare
from adhoc.model.page import Passage
from adhoc.model.relation import ColumnType, Relation
from adhoc.names.keys import LEGAL_FORMS
from training.labels import Fact, Labelled

CHUNK = 128
IGNORED = {"the", *LEGAL_FORMS}


@cache
def _model(folder: Path) -> tuple[Prompter, Encoder]:
    return Prompter(folder / "tokenizer.json"), Encoder(folder)


def _answer(
    folder: Path, familiar: bool, floor: float, job: tuple[Relation, list[Passage]]
) -> list[Candidate]:
    relation, passages = job
    asked = with_time_and_scope(relation) if familiar else relation
    dialogue = Dialogue(asked, *_model(folder), familiar, floor)
    found, _ = dialogue.read(passages)
    return with_names(dialogue, passages, found) if familiar else found


def answers(
    updates: Path, asked: Sequence[tuple[Relation, Passage]], floor: float = KEY_FLOOR
) -> list[list[Candidate]]:
    """The candidates of each passage."""
    indexes = defaultdict(list)
    for index, (relation, _) in enumerate(asked):
        indexes[relation].append(index)
    chunks = [own[i : i + CHUNK] for own in indexes.values() for i in range(0, len(own), CHUNK)]
    jobs = [(asked[chunk[0]][0], [asked[i][1] for i in chunk]) for chunk in chunks]
    found: list[list[Candidate]] = [[] for _ in asked]
    with closing(Pool(cores())) as pool:
        answer = partial(_answer, prepare(updates), updates != GENERAL, floor)
        results = pool.in_order(partial(pool.submit, answer), jobs)
        for chunk, (_, result) in zip(chunks, results, strict=True):
            for candidate in result.result():
                found[chunk[candidate.passage]].append(candidate)
    return found


def facts_matched(labelled: Labelled, candidate: Candidate) -> list[Fact]:
    """The labelled facts that have the candidate's keys, give or take a word."""
    columns = labelled.relation.keys
    told = [candidate.spans[key.name] for key in columns]
    return [
        fact
        for fact in labelled.facts
        for order in ([columns, columns[::-1]] if labelled.relation.symmetric else [columns])
        if all(
            any(_agree(text, each, key.type) for each in fact.spellings.get(key.name, ()))
            for key, text in zip(order, told, strict=True)
        )
    ]


def _agree(first: str, second: str, kind: ColumnType) -> bool:
    a, b = (set(re.findall(r"\w+", text.casefold())) for text in (first, second))
    a, b = a - IGNORED or a, b - IGNORED or b
    if kind in (ColumnType.PLACE, ColumnType.COMPANY, ColumnType.PERSON) and (a <= b or b <= a):
        return True
    return 2 * len(a & b) >= (0.6 if kind is ColumnType.TEXT else 0.8) * (len(a) + len(b))

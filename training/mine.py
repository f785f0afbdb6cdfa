"""Finds the passages that the shipped extractor is least sure of, to be labelled next.

python -m training.mine DATA > passages.jsonl
"""

import json
import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import typer

from adhoc.model.page import Page, Passage, is_reserved
from adhoc.model.relation import Relation
from adhoc.pages.passages import split
from adhoc.session.session import builtin_relations
from relpredict.features import Floats
from relpredict.sampling import draw
from relpredict.tokens import tokenize
from training import labels
from training.answers import Answer, answers
from training.predictors import shipped_model

FLOOR = -2.0
MOST_DOUBTFUL = 1.5  # the mean signal at which an answer is about as often kept as dropped
OPENING, LATER = 3, 20  # passages of a page, so that long articles don't crowd out news
LIKELY = 0.4  # a higher chance draws no more: the extractor already reads those well
ANY_SHARE = 0.2  # of those kept, whose keys may be sure while their details are not

Pool = Sequence[tuple[labels.Row, Passage]]


def main(
    data: Path, relation: list[str] | None = None, read: int = 5000, keep: int = 1000, seed: int = 0
) -> None:
    """The predictors choose what is read, and the extractor's doubts what is kept."""
    rng = random.Random(seed)
    relations = [r for r in builtin_relations().values() if not relation or r.name in relation]
    pool = _pool(data, rng)
    for declared, chances in zip(relations, _chances(relations, pool), strict=True):
        rows = labels.read_rows(labels.file_of(declared.name))
        known = {(row["doc"], row["sentence"][0]) for row in rows}
        is_new = np.array([(row["id"], passage.start) not in known for row, passage in pool])
        appeal = np.minimum(chances, LIKELY) ** 1.5 * is_new + 1e-15
        sample = [pool[i] for i in draw(appeal, read, np.random.default_rng(seed))[0]]
        found = answers([(declared, passage) for _, passage in sample], FLOOR)
        for index in _doubtful(found, keep, rng):
            _print(declared, *sample[index])


def _pool(data: Path, rng: random.Random) -> Pool:
    pool: dict[str, tuple[labels.Row, Passage]] = {}
    for row in labels.corpus_rows(data):
        if not is_reserved(row["url"]):
            own = split(Page(row["url"], row["title"], row["text"]))
            later = own[OPENING:]
            for passage in own[:OPENING] + rng.sample(later, min(len(later), LATER)):
                pool.setdefault(passage.sentence, (row, passage))
    return list(pool.values())


def _chances(relations: Sequence[Relation], pool: Pool) -> list[Floats]:
    models = [shipped_model(relation) for relation in relations]
    parts = [
        [model.chances(model.featurizer.transform(tokens)) for model in models]
        for start in range(0, len(pool), 2000)
        for tokens in [tokenize([passage for _, passage in pool[start : start + 2000]])]
    ]
    return [np.concatenate(own) for own in zip(*parts, strict=True)]


def _doubtful(found: Sequence[Sequence[Answer]], keep: int, rng: random.Random) -> list[int]:
    doubts = {
        index: min(abs(sum(each.signals[:3]) / 3 - MOST_DOUBTFUL) for each in own)
        for index, own in enumerate(found)
        if own
    }
    order, first = sorted(doubts, key=doubts.__getitem__), int(keep * (1 - ANY_SHARE))
    others = order[first:]
    return order[:first] + rng.sample(others, min(len(others), keep - first))


def _print(relation: Relation, row: labels.Row, passage: Passage) -> None:
    before = row["text"].rfind(passage.before, 0, passage.start)
    sentence = [passage.start, passage.start + len(passage.sentence)]
    place = {"before": [before, before + len(passage.before)], "sentence": sentence}
    if row["text"][slice(*sentence)] == passage.sentence and before >= 0:
        print(json.dumps({"relation": relation.name, "doc": row["id"], **place}), flush=True)


if __name__ == "__main__":
    typer.run(main)

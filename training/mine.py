"""Finds the passages that a checkpoint is least sure of, to be labelled next.

python -m training.mine DATA UPDATES > passages.jsonl
"""

import json
import random
import re
from collections.abc import Sequence
from pathlib import Path

import typer

from adhoc.model.page import Page, Passage, is_reserved
from adhoc.model.relation import Relation
from adhoc.pages.passages import split
from adhoc.session.session import builtin_relations
from training import labels
from training.answers import answers

FLOOR = -2.0
PER_PAGE = 40  # so that long articles don't crowd out news


def main(
    data: Path,
    updates: Path,
    relation: list[str] | None = None,
    read: int = 3000,
    keep: int = 350,
    reserved: bool = False,
    seed: int = 0,
) -> None:
    """Most of the passages read hold a keyword; the others are any that hold a name."""
    rng = random.Random(seed)
    rows = [row for row in labels.corpus_rows(data) if is_reserved(row["url"]) == reserved]
    pool = [
        (row, passage)
        for row in rows
        for own in [split(Page(row["url"], row["title"], row["text"]))]
        for passage in rng.sample(own, min(len(own), PER_PAGE))
    ]
    for name, declared in builtin_relations().items():
        if relation and name not in relation:
            continue
        rng.shuffle(pool)
        known = {(r["doc"], r["sentence"][0]) for r in labels.read_rows(labels.file_of(name))}
        sample = _sample(declared, [p for p in pool if (p[0]["id"], p[1].start) not in known], read)
        found = answers(updates, [(declared, passage) for _, passage in sample], FLOOR)
        doubts = {
            i: min(abs(sum(c.signals) / 3 - 0.5) for c in own) for i, own in enumerate(found) if own
        }
        for i in sorted(doubts, key=doubts.__getitem__)[:keep]:
            row, passage = sample[i]
            before = row["text"].rfind(passage.before, 0, passage.start)
            sentence = [passage.start, passage.start + len(passage.sentence)]
            place = {"before": [before, before + len(passage.before)], "sentence": sentence}
            if row["text"][slice(*sentence)] == passage.sentence and before >= 0:
                print(json.dumps({"relation": name, "doc": row["id"], **place}), flush=True)


def _sample(
    relation: Relation, pool: Sequence[tuple[labels.Row, Passage]], size: int
) -> list[tuple[labels.Row, Passage]]:
    keyword = re.compile("|".join(map(re.escape, relation.keywords)), re.I)
    chosen: dict[str, tuple[labels.Row, Passage]] = {}
    for pattern, total in ((keyword, size * 3 // 5), (re.compile(r" [A-Z]"), size)):
        for row, passage in pool:
            if len(chosen) >= total:
                break
            if pattern.search(passage.sentence):
                chosen.setdefault(passage.sentence, (row, passage))
    return list(chosen.values())


if __name__ == "__main__":
    typer.run(main)

"""The extractor on labels that it was neither trained nor tuned on.

python -m benchmarks.extractor DATA SCORER
"""

import json
import runpy
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import mean
from typing import Any

import typer

from adhoc.engine import corpora
from adhoc.engine.workers import Pool, cores
from adhoc.model.page import Document
from adhoc.model.relation import Relation
from adhoc.session.session import builtin_relations
from training import labels
from training.labels import Part, Row

MEASURES = "precision", "recall", "f1", "detail"


def public(folder: Path, part: Part) -> dict[str, list[Row]]:
    return {
        file.stem: [row for row in labels.read_rows(file) if labels.part_of(row) is part]
        for file in sorted(folder.iterdir())
    }


def ours(data: Path, part: Part) -> dict[str, list[Row]]:
    """Our own first-round labels are for one sentence, so only rows that quote it are scored."""
    gold = defaultdict(list)
    for number, each in enumerate(labels.load(data)):
        if each.source == "ours" and each.part is part and each.round == 1:
            passage = each.passage
            gold[each.relation.name].append(
                {
                    "id": str(number),
                    "relation": each.relation.name,
                    "title": passage.title,
                    "text": f"{passage.before}\n{passage.sentence}",
                    "sentence": passage.sentence,
                    "facts": [
                        {**fact.spellings, **({"optional": True} if unsure else {})}
                        for fact in each.facts
                        for unsure in [fact.optional or labels.is_unnamed(fact)]
                    ],
                }
            )
    return gold


def found(pool: Pool, relation: Relation, gold: list[Row]) -> Iterator[Row]:
    """What `adhoc extract` prints."""
    documents = [Document(row["id"], row["text"], title=row["title"]) for row in gold]
    pages = corpora.extract(pool, pool, "neural", [relation], documents)
    for row, page in zip(gold, pages, strict=True):
        for mention in (mention for own in page.mentions for mention in own):
            if mention.quote in row.get("sentence", mention.quote):
                yield {"id": row["id"], "confidence": mention.confidence, **mention.values}


def main(data: Path, scorer: Path, part: Part = Part.TEST, errors: Path | None = None) -> None:
    score, relations = runpy.run_path(str(scorer))["score"], builtin_relations()
    sets = {
        "shared": public(data / "labels" / "model-labelled", part),
        "ours": ours(data, part),
        "knowledgenet": public(data / "labels" / "knowledgenet", part),
        "newswire": {"acquisition": labels.read_rows(Path(__file__).with_name("newswire.jsonl"))},
    }
    with closing(Pool(cores())) as pool:
        rows: dict[str, dict[str, Any]] = {
            title: {
                name: (gold, [*found(pool, relations[name], gold)]) for name, gold in own.items()
            }
            for title, own in sets.items()
        }
    if errors:
        errors.write_text(json.dumps(rows, default=str))
    rows["shared and ours"] = {
        name: [a + b for a, b in zip(rows["shared"][name], rows["ours"][name], strict=True)]
        for name in relations
    }
    for title, own in rows.items():
        scores = {name: score(*pair) for name, pair in own.items()}
        scores["mean"] = {
            m: mean([s[m] for s in scores.values() if m in s] or [0]) for m in MEASURES
        }
        print(f"\n{title}: {sum(len(gold) for gold, _ in own.values()):,} passages")
        for name, each in scores.items():
            print(
                f"| {name} |",
                " | ".join(f"{each[m]:.2f}" if m in each else "" for m in MEASURES),
                "|",
            )


if __name__ == "__main__":
    typer.run(main)

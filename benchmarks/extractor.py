"""The extractor on labels that it was neither trained nor tuned on.

python -m benchmarks.extractor DATA SCORER
"""

import json
import runpy
from collections import defaultdict
from collections.abc import Iterator, Sequence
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
from training.labels import Fact, Labelled, Part, Row

MARKET_RESEARCH = "company_revenue", "funding_round", "layoff", "partnership"
MEASURES = "precision", "recall", "f1", "detail"


def public(folder: Path, part: Part) -> dict[str, list[Row]]:
    return {
        file.stem: [row for row in labels.read_rows(file) if labels.part_of(row) is part]
        for file in sorted(folder.iterdir())
    }


def ours(passages: Sequence[Labelled], round: int) -> dict[str, list[Row]]:
    """Our own labels are for one sentence, so only rows that quote it are scored."""
    gold = defaultdict(list)
    for number, each in enumerate(passages):
        if each.source == "ours" and each.round == round:
            passage = each.passage
            gold[each.relation.name].append(
                {
                    "id": str(number),
                    "relation": each.relation.name,
                    "title": passage.title,
                    "text": "\n".join((*passage.earlier, passage.before, passage.sentence)),
                    "sentence": passage.sentence,
                    "facts": [_gold_fact(each.relation, fact) for fact in each.facts],
                }
            )
    return gold


def _gold_fact(relation: Relation, fact: Fact) -> Row:
    """One whose key has no name in the passage counts neither way."""
    details = {c.name: own for c in relation.details if (own := fact.spellings.get(c.name))}
    keys = {key.name: fact.spellings.get(key.name, []) for key in relation.keys}
    is_unsure = fact.optional or labels.is_unnamed(fact) or not all(keys.values())
    return keys | details | ({"optional": True} if is_unsure else {})


def found(pool: Pool, relation: Relation, gold: list[Row]) -> Iterator[Row]:
    """What `adhoc extract` prints."""
    documents = [Document(row["id"], row["text"], title=row["title"]) for row in gold]
    pages = corpora.extract(pool, pool, "neural", [relation], documents)
    for row, page in zip(gold, pages, strict=True):
        for mention in (mention for own in page.mentions for mention in own):
            if "sentence" not in row or (mention.sentence or mention.quote) in row["sentence"]:
                yield {"id": row["id"], "confidence": mention.confidence, **mention.values}


def main(data: Path, scorer: Path, part: Part = Part.TEST, errors: Path | None = None) -> None:
    score, relations = runpy.run_path(str(scorer))["score"], builtin_relations()
    passages = [each for each in labels.load(data) if each.part is part]
    in_context = ours(passages, labels.CONTEXT_ROUND)
    sets = {
        "shared": public(data / "labels" / "model-labelled", part),
        "ours": ours(passages, 1),
        "market research": {name: in_context[name] for name in MARKET_RESEARCH},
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
        for name in rows["shared"]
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

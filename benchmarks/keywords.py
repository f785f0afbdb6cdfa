"""Learned keywords against listed ones: the facts in the first 100 reserved results of each.

    python -m benchmarks.keywords CORPUS [--floor 0.1] [--most 600]

To save time the extractor reads, for both sides alike, only passages that the shipped predictor
gives a chance of `floor` or more, and of those a weighted sample of `most` a relation. Facts that
the predictor misses are not counted, which may favour the keywords that it chose.
"""

from pathlib import Path
from statistics import fmean, median

import numpy as np
import typer

from adhoc.experiments.evaluation import scan
from adhoc.experiments.retrieval import Retriever
from adhoc.model.page import is_reserved
from adhoc.model.relation import Relation
from relpredict.sampling import draw
from training.predictors import shipped_model, workbench

RESULTS = 100


def main(
    corpus: Path,
    relation: list[str] | None = None,
    floor: float = 0.1,
    most: int = 600,
    extractor: str = "neural",
) -> None:
    ratios: list[float] = []

    def measure(relation: Relation) -> None:
        model, retriever = shipped_model(relation), Retriever(bench.resources, is_reserved)
        query = model.note["query"]
        sides = [retriever.retrieve(keywords, RESULTS) for keywords in (relation.keywords, query)]
        pages = sides[0] | sides[1]
        passages = [passage for own in pages.values() for passage in own]
        urls = np.repeat(list(pages), [len(own) for own in pages.values()])
        chances = model.chances(model.featurizer.transform_pages([passages], [()]))
        likely = np.flatnonzero(chances >= floor)
        drawn, odds = draw(np.sqrt(chances[likely]), most, np.random.default_rng(0))
        rows = likely[drawn]
        answers = scan(bench.labeller, relation, {"": [passages[row] for row in rows]}, bench.log)
        listed, learned = (
            float((answers.facts / odds)[np.isin(urls[rows], list(side))].sum()) for side in sides
        )
        lengths = [sum(map(len, side.values())) for side in sides]
        ratios.append(learned / max(listed, 1))
        print(
            f"| {relation.name} | {listed:.0f} | {learned:.0f} | {ratios[-1]:.2f} "
            f"| {lengths[0]}, {lengths[1]} | {len(rows)} of {len(likely)} | {', '.join(query)} |",
            flush=True,
        )

    print("| Relation | Listed | Learned | Ratio | Passages in each | Read | Learned query |")
    print("|---" * 7 + "|")
    with workbench(corpus, extractor) as bench:
        bench.for_each(relation, measure)
        if ratios:
            print(f"\n{len(ratios)} ratios: mean {fmean(ratios):.2f}, median {median(ratios):.2f}.")
        print(f"Counts cover passages with a chance of {floor} or more, from up to {most} read.")


if __name__ == "__main__":
    typer.run(main)

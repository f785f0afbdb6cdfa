"""How well the shipped predictors rank reserved pages, which none of them was trained on.

    python -m benchmarks.predictors CORPUS [--pages 120] [--longest 60]

Pages are retrieved by each relation's listed keywords, and read in full by the extractor; its
answers are cached under build/. The other estimators are fitted on the examples that
training.predictors left there.
"""

from collections.abc import Iterable
from pathlib import Path

import typer

from adhoc.experiments.evaluation import compare, scan
from adhoc.experiments.retrieval import Retriever
from adhoc.model.page import is_reserved
from adhoc.model.relation import Relation
from adhoc.rank.training import fit
from relpredict.estimators import ChainNaiveBayes, RankingSVM, RelationPredictor
from relpredict.evaluation import PERFECT, Evaluation, Row, table
from relpredict.model import LinearModel
from training.predictors import saved_examples, shipped_model, workbench

DEFAULT = "tags + words"
COLUMNS = (
    *("relation", "method", "share_with_fact", "auc", "text_5", "text_50", "pages_5", "pages_50"),
    *("thesis_auc", "thesis_pages_5", "thesis_pages_50"),
)


def models(relation: Relation, rivals: bool) -> dict[str, LinearModel]:
    found = {DEFAULT: shipped_model(relation), "bigrams": shipped_model(relation, thesis=True)}
    if rivals and (examples := saved_examples(relation)):
        tagged = found["bigrams"].featurizer.keywords
        estimators = {
            "trigrams": RelationPredictor.thesis(tagged, "trigrams"),
            "chain naive Bayes": ChainNaiveBayes(tagged),
            "ranking SVM": RankingSVM(relation.keywords),
        }
        found |= {name: fit(relation, each, examples) for name, each in estimators.items()}
    return found


def show(rows: Iterable[Row]) -> None:
    print(f"\n| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    for row in rows:
        values = [row[column] for column in COLUMNS]
        cells = [f"{value:.3f}" if isinstance(value, float) else value or "" for value in values]
        print(f"| {' | '.join(cells)} |", flush=True)


def main(
    corpus: Path,
    relation: list[str] | None = None,
    pages: int = 120,
    longest: int = 60,
    rivals: bool = True,
    extractor: str = "neural",
) -> None:
    """A page is cut after its first `longest` passages; 0 leaves it whole."""
    evaluations: dict[str, Evaluation] = {}

    def measure(relation: Relation) -> None:
        methods = models(relation, rivals)
        whole = Retriever(bench.resources, is_reserved).retrieve(relation.keywords, pages)
        cut = {url: passages[: longest or None] for url, passages in whole.items()}
        answers = scan(bench.labeller, relation, cut, bench.log)
        evaluations[relation.name] = evaluation = compare(relation, cut, answers, methods)
        ours, perfect = (evaluation.results[m].passages for m in (DEFAULT, PERFECT))
        bench.log.say(
            f"  {evaluation.facts:.0f} facts in {len(answers.facts)} passages; "
            f"{sum(len(cut[url]) < len(whole[url]) for url in cut)} of {len(cut)} pages were cut; "
            f"best 5% of the text: {ours.recall_at_cost(0.05):.0%} "
            f"(perfect {perfect.recall_at_cost(0.05):.0%})"
        )

    with workbench(corpus, extractor) as bench:
        bench.for_each(relation, measure)
        rows = table(evaluations)
        show(row for row in rows if row["relation"] != "mean")
        show(row for row in rows if row["relation"] == "mean")
        length = f"each cut after its first {longest} passages" if longest else "whole"
        print(
            f"\n{len(evaluations)} relations, the first {pages} reserved pages of each, {length}."
        )


if __name__ == "__main__":
    typer.run(main)

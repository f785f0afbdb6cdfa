"""`adhoc evaluate`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

import typer

from adhoc.cli.commands.train import Pages
from adhoc.cli.options import CorpusPath, command
from adhoc.model.settings import Settings

Relations = Annotated[
    list[str],
    typer.Option("--relation", metavar="NAME", help="Built in or your own. Repeatable."),
]
Folds = Annotated[int, typer.Option("--folds", min=2, metavar="N", help="Of cross-validation.")]
Plots = Annotated[
    Path, typer.Option("--plots", file_okay=False, metavar="FOLDER", help="Where the plots go.")
]


@command("db", "extractor", "format")
def evaluate(
    settings: Settings,
    path: CorpusPath,
    relations: Relations,
    pages: Pages = 200,
    folds: Folds = 10,
    plots: Plots = Path("adhoc-plots"),
) -> None:
    """Repeat the thesis's experiments on a corpus: a table and three plots.

    The extractor reads the retrieved pages in full. The installed predictor is measured as it is,
    and the other methods by cross-validation.
    """
    from adhoc.cli.corpus_work import find_relation, opened, tell_skipped
    from adhoc.cli.terminal import tell
    from adhoc.experiments.evaluation import experiment, save_plots
    from adhoc.experiments.fact_counts import Labeller
    from adhoc.experiments.retrieval import Retriever
    from relpredict.evaluation import table
    from relpredict.published import DIFFERENCES

    wanted = [find_relation(name, settings) for name in relations]
    with opened(path, settings) as (resources, watch):
        resources.set_up(watch)
        labeller = Labeller(resources)
        experiments = {
            relation.name: experiment(Retriever(resources), labeller, relation, pages, folds, watch)
            for relation in wanted
        }
    _show(table({name: each.evaluation for name, each in experiments.items()}), settings.format)
    tell_skipped(resources.skipped, resources.skipped_count)
    tell("pages_5, text_5 and so on: the share of the facts in the best 5% of the pages or text.")
    tell(DIFFERENCES)
    for each in experiments.values():
        for note in each.notes:
            tell(note, "yellow")
    tell(f"Plots: {', '.join(map(str, save_plots(experiments, plots)))}")


def _show(rows: Sequence[Mapping[str, str | float | None]], format: str) -> None:
    import duckdb

    from adhoc.cli.output import show
    from adhoc.session.result import Result

    exact = {"relation": "VARCHAR", "method": "VARCHAR", "pages": "INTEGER"}
    columns = tuple(rows[0])
    select = ", ".join(f"unnest(?::{exact.get(c, 'DECIMAL(9, 3)')}[]) AS {c}" for c in columns)
    with duckdb.connect() as connection:
        values = [[row[column] for row in rows] for column in columns]
        show(Result(connection.sql(f"SELECT {select}", params=values), columns), format)

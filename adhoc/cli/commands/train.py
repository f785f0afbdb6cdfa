"""`adhoc train`."""

from typing import Annotated

import typer

from adhoc.cli.options import CorpusPath, RelationName, command
from adhoc.model.settings import Settings

Pages = Annotated[
    int, typer.Option("--pages", min=1, metavar="N", help="Pages to retrieve by the keywords.")
]
Passages = Annotated[
    int, typer.Option("--passages", min=1, metavar="N", help="Passages for the extractor to read.")
]


@command("db", "extractor")
def train(
    settings: Settings,
    path: CorpusPath,
    relation: RelationName,
    pages: Pages = 1500,
    passages: Passages = 4000,
) -> None:
    """Fit a relation's predictor and keywords to an extractor's answers on a corpus.

    Later queries with that extractor use them.
    """
    from adhoc.cli.corpus_work import find_relation, opened, tell_skipped
    from adhoc.cli.terminal import say
    from adhoc.experiments.fact_counts import Labeller
    from adhoc.experiments.predictor_training import TrainingPlan, train_predictor
    from adhoc.experiments.retrieval import Retriever
    from adhoc.model.plurals import counted

    wanted = find_relation(relation, settings)
    with opened(path, settings) as (resources, watch):
        resources.set_up(watch)
        plan = TrainingPlan(pages, passages, path.resolve().name)
        outcome = train_predictor(Retriever(resources), Labeller(resources), wanted, plan, watch)
    tell_skipped(resources.skipped, resources.skipped_count)
    trained, saved = outcome.trained, outcome.trained.save()
    say(
        f"Read {len(outcome.examples):,} of {counted(outcome.passages, 'passage')} on "
        f"{counted(outcome.pages, 'page')}; {outcome.with_facts:,} gave a fact, "
        f"as about {outcome.share_with_fact:.1%} of them all would."
    )
    say(f"Cross-validated AUC over passages: {trained.default.note['auc']:.3f}")
    say(f"Keywords: {', '.join(trained.phrases)}")
    for file in saved:
        say(f"Saved {file}")

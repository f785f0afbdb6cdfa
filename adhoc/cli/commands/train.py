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
    from adhoc.experiments.predictor_training import Lesson, teach
    from adhoc.experiments.retrieval import Retriever
    from adhoc.model.plurals import counted

    wanted = find_relation(relation, settings)
    with opened(path, settings) as (resources, watch):
        resources.set_up(watch)
        lesson = Lesson(pages, passages, path.resolve().name)
        taught = teach(Retriever(resources), Labeller(resources), wanted, lesson, watch)
    tell_skipped(resources.skipped, resources.skipped_count)
    trained, saved = taught.trained, taught.trained.save()
    say(
        f"Read {len(taught.examples):,} of {counted(taught.passages, 'passage')} on "
        f"{counted(taught.pages, 'page')}; {taught.with_facts:,} gave a fact, "
        f"as about {taught.share_with_fact:.1%} of them all would."
    )
    say(f"Cross-validated AUC over passages: {trained.default.note['auc']:.3f}")
    say(f"Keywords: {', '.join(trained.phrases)}")
    for file in saved:
        say(f"Saved {file}")

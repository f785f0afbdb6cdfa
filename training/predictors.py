"""Trains the predictors and keywords that ship in the package, on no reserved page.

    python -m training.predictors CORPUS [--relation R] [--passages N]

The extractor's answers are cached under build/, so running it again reads nothing.
"""

import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple
from pathlib import Path

import typer

from adhoc.engine.report import Event, SettingUp
from adhoc.engine.resources import Resources
from adhoc.experiments.fact_counts import Labeller
from adhoc.experiments.predictor_training import TrainingPlan, train_predictor
from adhoc.experiments.retrieval import Retriever
from adhoc.model.errors import AdhocError
from adhoc.model.page import Passage, is_reserved
from adhoc.model.relation import Relation
from adhoc.model.settings import Settings
from adhoc.rank import files
from adhoc.rank.training import Example
from adhoc.session.session import builtin_relations
from relpredict.model import LinearModel
from training import labels

BUILD = Path(__file__).parent.parent / "build" / "predictors"
# The other pages are four times as many as the reserved, so their first 400 results are as rich
# as the first 100 that the benchmark reads.
TRIAL_DEPTH = 4
SECONDS_BETWEEN_LINES = 10


class Log:
    """A watcher that prints each new task, and now and then how far it is."""

    def __init__(self) -> None:
        self._started = self._printed = time.monotonic()
        self._task = ""

    def __call__(self, event: Event) -> None:
        due = time.monotonic() - self._printed > SECONDS_BETWEEN_LINES
        if isinstance(event, SettingUp) and (due or event.task != self._task):
            self._task = event.task
            self.say(
                f"  {event.task}" + (f": {event.done} of {event.total}" if event.total else "")
            )

    def say(self, text: str) -> None:
        self._printed = time.monotonic()
        print(f"[{self._printed - self._started:5.0f} s] {text}", file=sys.stderr, flush=True)


class Workbench:
    """What the training and its benchmarks share."""

    def __init__(self, resources: Resources) -> None:
        self.resources = resources
        self.labeller = Labeller(resources, BUILD / "answers.sqlite")
        self.log = Log()
        self.failed: list[str] = []

    def for_each(self, names: list[str] | None, job: Callable[[Relation], None]) -> None:
        """All built-in relations, or those named. One that fails does not stop the others."""
        relations = builtin_relations()
        if unknown := set(names or ()) - relations.keys():
            raise typer.BadParameter(f"no such relation: {', '.join(unknown)}")
        self.resources.set_up(self.log)
        for name in names or relations:
            self.log.say(f"{name} ({self.labeller.read_afresh} passages read afresh so far)")
            try:
                job(relations[name])
            except AdhocError as error:
                self.failed.append(name)
                self.log.say(f"FAILED: {error}")


@contextmanager
def workbench(corpus: Path, extractor: str) -> Iterator[Workbench]:
    with closing(Resources(Settings(corpora=(corpus,), extractor=extractor))) as resources:
        yield (bench := Workbench(resources))
    bench.log.say(f"{bench.labeller.read_afresh} passages were read afresh")
    if bench.failed:
        sys.exit(f"Failed, and left out: {', '.join(bench.failed)}")


def shipped_model(relation: Relation, thesis: bool = False) -> LinearModel:
    if model := files.read_model(files.shipped_file(relation, thesis)):
        return model
    raise AdhocError(f"{relation.name} has no shipped predictor: run training.predictors")


def examples_file(relation: Relation) -> Path:
    return BUILD / f"{relation.name}-{relation.fingerprint}.json"


def saved_examples(relation: Relation) -> list[Example]:
    """What the shipped predictor was fitted on, if it was trained in this checkout."""
    file = examples_file(relation)
    rows = json.loads(file.read_bytes()) if file.exists() else []
    return [Example(Passage(*passage), *rest) for passage, *rest in rows]


def main(
    corpus: Path,
    relation: list[str] | None = None,
    passages: int = 4000,
    pages: int = 1500,
    extractor: str = "neural",
) -> None:
    source = "press releases, Wikinews, Wikipedia and annual reports; model-labelled"
    keys = labels.key_addresses(corpus.parent)
    plan = TrainingPlan(pages, passages, source, TRIAL_DEPTH)

    def ship(relation: Relation) -> None:
        retriever = Retriever(bench.resources, lambda url: not is_reserved(url) and url not in keys)
        outcome = train_predictor(retriever, bench.labeller, relation, plan, bench.log)
        saved = outcome.trained.save(shipped=True)
        for outdated in set(files.SHIPPED.glob(f"{relation.name}-*.npz")).difference(saved):
            outdated.unlink()
        rows = [(astuple(example.passage), *example[1:]) for example in outcome.examples]
        examples_file(relation).write_text(json.dumps(rows))
        print(
            f"{relation.name}: {outcome.with_facts} of {len(rows)} passages read hold a fact, "
            f"about {outcome.share_with_fact:.1%} of {outcome.passages} in {outcome.pages} pages; "
            f"passage AUC {outcome.trained.default.note['auc']:.3f}; "
            f"query: {', '.join(outcome.trained.query)}",
            flush=True,
        )

    with workbench(corpus, extractor) as bench:
        bench.for_each(relation, ship)


if __name__ == "__main__":
    typer.run(main)

"""Chapter 5 of the thesis, on a corpus and an extractor."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from adhoc.engine.report import SettingUp, Watcher
from adhoc.experiments.fact_counts import FactCounts, Labeller
from adhoc.experiments.predictor_training import first_pages
from adhoc.experiments.retrieval import Pages, Retriever
from adhoc.model.errors import AdhocError
from adhoc.model.relation import Relation
from adhoc.rank.ranker import Origin, load_ranker
from adhoc.rank.training import page_mark
from relpredict.base import Predictor
from relpredict.errors import DataError
from relpredict.evaluation import Evaluation, evaluate, standard_methods
from relpredict.model import LinearModel
from relpredict.plots import plot_recall_by_pages, plot_recall_by_time, plot_roc


@dataclass(frozen=True, slots=True)
class Experiment:
    evaluation: Evaluation
    scan_seconds: float
    notes: tuple[str, ...]
    """What the reader of its figures must know."""


def scan(labeller: Labeller, relation: Relation, pages: Pages, watch: Watcher) -> FactCounts:
    passages = [passage for own in pages.values() for passage in own]
    task = f"Reading for {relation.name}"
    return labeller.label(
        relation, passages, lambda done: watch(SettingUp(task, done, len(passages)))
    )


def compare(
    relation: Relation,
    pages: Pages,
    answers: FactCounts,
    methods: Mapping[str, Predictor | LinearModel],
    folds: int = 10,
) -> Evaluation:
    ends = np.cumsum([len(own) for own in pages.values()])
    facts = [own.tolist() for own in np.split(answers.facts, ends[:-1])]
    try:
        return evaluate(list(pages.values()), facts, methods, folds=folds)
    except DataError as error:
        raise AdhocError(f"Cannot evaluate {relation.name}. {error}.") from error


def experiment(
    retriever: Retriever,
    labeller: Labeller,
    relation: Relation,
    count: int,
    folds: int,
    watch: Watcher,
) -> Experiment:
    """Pages that the installed predictor was trained on are used only to make up the `count`."""
    ranker = load_ranker(relation, labeller.extractor)
    marks = set(ranker.model.note.get("page_marks", ()))

    def was_trained_on(url: str) -> bool:
        return page_mark(url) in marks

    watch(SettingUp("Retrieving pages"))
    documents = retriever.documents(relation.keywords, count, was_trained_on)
    pages = first_pages(retriever, relation, documents)
    answers = scan(labeller, relation, pages, watch)
    watch(SettingUp("Cross-validating"))
    methods: dict[str, Predictor | LinearModel] = {
        name: method.set_params(cv=min(method.cv, folds))
        for name, method in standard_methods(relation.keywords).items()
    }
    installed, notes = f"installed ({ranker.origin})", []
    if seen := sum(map(was_trained_on, pages)):
        installed = "installed (flattered)"
        notes.append(f"the installed predictor was trained on {seen} of the {len(pages)} pages")
    elif ranker.origin is Origin.LEARNED:
        notes.append("the installed predictor learned in earlier runs, perhaps from these pages")
    if failed := int(answers.failed.sum()):
        notes.append(f"{failed} passages could not be read, and count as holding no fact")
    evaluation = compare(relation, pages, answers, methods | {installed: ranker.model}, folds)
    return Experiment(evaluation, answers.seconds, tuple(f"{relation.name}: {n}." for n in notes))


def save_plots(experiments: Mapping[str, Experiment], folder: Path) -> list[Path]:
    evaluations = {name: each.evaluation for name, each in experiments.items()}
    seconds = {name: each.scan_seconds for name, each in experiments.items()}
    figures = {
        folder / "roc.png": plot_roc(evaluations),
        folder / "recall-by-pages.png": plot_recall_by_pages(evaluations),
        folder / "recall-by-time.png": plot_recall_by_time(evaluations, seconds),
    }
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path, figure in figures.items():
            figure.savefig(path, dpi=150)
    except OSError as error:
        raise AdhocError(f"cannot write the plots in {folder}: {error.strerror}") from error
    return list(figures)

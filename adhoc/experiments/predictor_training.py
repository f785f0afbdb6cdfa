"""Trains a relation's predictor from a corpus and an extractor."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from adhoc.engine.report import SettingUp, Watcher
from adhoc.experiments.fact_counts import Labeller
from adhoc.experiments.retrieval import Pages, Retriever
from adhoc.model.errors import AdhocError
from adhoc.model.page import Document, is_reserved
from adhoc.model.relation import Relation
from adhoc.rank.cold import cold_model
from adhoc.rank.ranker import COLD_DOUBT
from adhoc.rank.training import Example, Trained, page_mark, train
from relpredict.data import stories
from relpredict.features import Floats
from relpredict.online import OnlineModel
from relpredict.sampling import active_sample
from relpredict.tokens import Positions

TRIAL_RESULTS = 100


@dataclass(frozen=True, slots=True)
class TrainingPlan:
    pages: int
    passages: int
    """How many the extractor reads."""
    source: str = ""
    """What the data is, for the saved models' note."""
    trial_depth: int = 1
    """A phrase is tried on this many hundred results, of which about a hundred are scored."""
    seed: int = 0


@dataclass(frozen=True, slots=True)
class TrainingOutcome:
    trained: Trained
    examples: list[Example]
    pages: int
    passages: int
    """Of those pages, read or not."""

    @property
    def with_facts(self) -> int:
        return sum(example.facts > 0 for example in self.examples)

    @property
    def share_with_fact(self) -> float:
        """Of all the pages' passages, as the sample estimates it."""
        weights = [example.weight for example in self.examples]
        return float(np.average([e.facts > 0 for e in self.examples], weights=weights))


def first_pages(retriever: Retriever, relation: Relation, documents: Sequence[Document]) -> Pages:
    if pages := retriever.pages(documents):
        return pages
    keywords = ", ".join(relation.keywords)
    raise AdhocError(f"no page of the corpus holds a keyword of {relation.name} ({keywords})")


def is_tried(url: str, depth: int) -> bool:
    """For one address in `depth`, so that searches share their pages.

    Not by a plain checksum, since a corpus may have been sampled by the same one.
    """
    return random.Random(url).randrange(depth) == 0


def train_predictor(
    retriever: Retriever, labeller: Labeller, relation: Relation, plan: TrainingPlan, watch: Watcher
) -> TrainingOutcome:
    """Reserved pages are left for evaluation, unless the corpus has too few others."""
    watch(SettingUp("Retrieving pages"))
    documents = retriever.documents(relation.keywords, plan.pages, is_reserved)
    pages = first_pages(retriever, relation, documents)
    examples = _examples(pages, labeller, relation, plan, watch)

    def search(phrases: tuple[str, ...]) -> Pages:
        found = retriever.documents(phrases, TRIAL_RESULTS * plan.trial_depth)
        return retriever.pages([each for each in found if is_tried(each.url, plan.trial_depth)])

    watch(SettingUp("Fitting, and trying keywords"))
    marks = sorted(map(page_mark, pages))
    note = {"source": plan.source, "extractor_version": labeller.version, "page_marks": marks}
    trained = train(
        relation, labeller.extractor, examples, search=search, note=note, seed=plan.seed
    )
    return TrainingOutcome(trained, examples, len(pages), sum(map(len, pages.values())))


def _examples(
    pages: Pages, labeller: Labeller, relation: Relation, plan: TrainingPlan, watch: Watcher
) -> list[Example]:
    passages = [(url, passage) for url, own in pages.items() for passage in own]
    total, done = min(plan.passages, len(passages)), 0
    failed: set[int] = set()

    def read(rows: Positions) -> Floats:
        nonlocal done
        answers = labeller.label(
            relation,
            [passages[row][1] for row in rows],
            lambda count: watch(SettingUp("Reading passages", done + count, total)),
        )
        done += len(rows)
        failed.update(rows[answers.failed].tolist())
        return answers.facts.astype(np.float64)

    # Never an installed predictor: the same plan then reads the same passages, from the cache.
    guess = OnlineModel(cold_model(relation, thesis=False), COLD_DOUBT, trust=1.0)
    features = guess.model.featurizer.transform_pages(list(pages.values()), [()] * len(pages))
    sample = active_sample(features, guess, read, plan.passages, plan.seed)
    story = dict(zip(pages, stories(list(pages.values())).tolist(), strict=True))
    return [
        Example(passage, int(facts), url, story[url], weight)
        for row, facts, weight in zip(*(part.tolist() for part in sample), strict=True)
        if row not in failed
        for url, passage in [passages[row]]
    ]

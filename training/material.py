"""Turns the labels into the examples that the reader and the proposer learn from."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from adhoc.extract.neural.layout import with_time_and_scope
from adhoc.model.page import Passage
from adhoc.model.relation import Column, Relation
from adhoc.session.session import builtin_relations
from relpredict.features import Floats
from relpredict.tokens import tokenize
from training import labels
from training.examples import Example, Fact, needs_context
from training.labels import Labelled, Part
from training.predictors import shipped_model

BUILT_IN = list(builtin_relations().values())
RELATIONS = [with_time_and_scope(relation) for relation in BUILT_IN]
UNLIKELY, UNLIKELY_TRUST = 0.04, 0.15
"""A passage counts weakly against the other relations whose predictors give it less than this."""
STATUS_REDEFINED = ("acquisition", "person_career")
"""Their older labels give a status to a mention in passing, so they teach none."""
USUAL_COUNT = 2000  # of a relation's passages with a fact; those of a rarer one are repeated
BLANK_WEIGHT, EXACT_WEIGHT = 0.5, 1.9
REFINING_WEIGHTS = {labels.CORRECTION_ROUND: 2.5, labels.ARTICLE_ROUND: 1.5}
"""By round, for weights that know the older labels and only have to keep what they learned."""
REFERENCE_WEIGHT = 2.2
"""While refining. Telling who "the company" is takes far longer to learn than finding a name."""
AT_ONCE = 5000


def examples_in(data: Path) -> list[Example]:
    """Those of the training part. A passage that was labelled for several relations is one."""
    together: dict[tuple[Passage, bool], list[Labelled]] = defaultdict(list)
    for each in labels.load(data) + labels.headings(data):
        if each.part is Part.TRAIN and each.relation in BUILT_IN:
            passage = labels.passage_within(*each.place) if each.place else each.passage
            together[passage, each.round >= labels.CONTEXT_ROUND].append(each)
    passages = [passage for passage, _ in together]
    weak_trust = np.vstack([*_unlikely(passages)]) * UNLIKELY_TRUST
    examples = []
    for ((passage, is_exact), own), trust in zip(
        together.items(), weak_trust.tolist(), strict=True
    ):
        facts = {}
        for each in own:
            number = BUILT_IN.index(each.relation)
            facts[number] = _facts_of(each, RELATIONS[number], is_exact)
            trust[number] = float(not each.only)
        examples.append(Example(passage, facts, trust, max(each.round for each in own)))
    return examples


def weights_of(examples: Sequence[Example], refining: bool = False) -> list[float]:
    """How often each is taken in one pass over them all."""
    counts = Counter(number for each in examples for number in each.stated)
    rarity = {number: max(USUAL_COUNT / count, 1) ** 0.3 for number, count in counts.items()}
    return [
        max(map(rarity.__getitem__, each.stated), default=BLANK_WEIGHT)
        * (EXACT_WEIGHT if each.is_exact else 1)
        * (_refining_weight(each) if refining else 1)
        for each in examples
    ]


def _refining_weight(example: Example) -> float:
    has_reference = example.is_exact and needs_context(example, RELATIONS)
    return REFINING_WEIGHTS.get(example.round, 1) * (REFERENCE_WEIGHT if has_reference else 1)


def _facts_of(labelled: Labelled, relation: Relation, is_exact: bool) -> list[Fact]:
    facts = [
        Fact(
            fact.spellings,
            fact.optional,
            frozenset(
                column.name
                for column in relation.details
                if not is_exact and _is_untaught(labelled, column, column.name in fact.spellings)
            ),
        )
        for fact in labelled.facts
    ]
    if not relation.symmetric:
        return facts
    return facts + [replace(f, spellings=labels.turned(relation, f.spellings)) for f in facts]


def _is_untaught(older: Labelled, column: Column, is_stated: bool) -> bool:
    if column.name == "status" and older.relation.name in STATUS_REDEFINED:
        return True
    is_often_left_out = bool(column.choices) and column.name != "gender"
    return column.as_of or (
        not is_stated and (is_often_left_out or column.name in older.unlabelled)
    )


def _unlikely(passages: Sequence[Passage]) -> Iterator[Floats]:
    """For each passage and relation, whether it is safe to take it for no fact. In blocks."""
    models = [shipped_model(relation) for relation in BUILT_IN]
    for start in range(0, len(passages), AT_ONCE):
        some = passages[start : start + AT_ONCE]
        tokens, sentences = tokenize(some), [each.sentence.casefold() for each in some]
        columns = []
        for relation, model in zip(BUILT_IN, models, strict=True):
            # The predictors know rare wordings too little, so a keyword also leaves it open.
            openings = [keyword.casefold()[:6] for keyword in relation.keywords]
            lacks_keyword = [not any(word in text for word in openings) for text in sentences]
            chances = model.chances(model.featurizer.transform(tokens))
            columns.append((chances < UNLIKELY) & lacks_keyword)
        yield np.array(columns, np.float64).T

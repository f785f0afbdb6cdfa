"""Trains the proposer: python -m training.proposer DATA"""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import typer
from torch import Tensor
from torch.nn import functional

from adhoc.extract.neural.proposer import FIRST_TYPE, NAME_TYPES, NEEDS_CONTEXT, OUTPUTS
from adhoc.extract.neural.tokens import PassageTokens
from adhoc.extract.neural.views import TOKEN_TYPES, Viewer
from adhoc.extract.neural.weights import MINILM, PROPOSER, base_file
from training.examples import Example, needs_context
from training.fit import Course, Schedule, fit
from training.material import RELATIONS, examples_in, weights_of
from training.network import UNSEEN, Arrays, Batch, Network, inputs_of
from training.places import Places
from training.variation import Variation

RANK = 40
FROM_START = Schedule(rate=1e-3, steps=7800, dropout=0.05, file=PROPOSER)
REFINING = Schedule(rate=5e-4, steps=900, dropout=0.05, file=PROPOSER)
FACT_WEIGHT = 3.0  # a fact that the proposer misses is lost, and a false alarm only costs time
TYPE_WEIGHT = 0.1


@dataclass(frozen=True)
class Proposal:
    """What the proposer should say of a sentence."""

    view: PassageTokens
    answers: np.ndarray
    weights: np.ndarray
    types: dict[int, int]
    """For each token of a name, the name's type."""


def _prepared(
    viewer: Viewer, vary: Variation, example: Example, rng: random.Random
) -> tuple[PassageTokens, Proposal]:
    example = vary(example, rng)
    view = viewer.sentence(example.passage)
    answers, weights = np.zeros(FIRST_TYPE, np.float32), np.ones(FIRST_TYPE, np.float32)
    weights[: len(example.trust)] = example.trust
    weights[[number for number, facts in example.facts.items() if facts]] = 0
    answers[example.stated] = weights[example.stated] = 1
    answers[NEEDS_CONTEXT] = needs_context(example, RELATIONS)
    weights[NEEDS_CONTEXT] = example.states_a_fact
    places = Places(view, example.passage.sentence)
    types = {
        token: NAME_TYPES.index(key.type)
        for number, facts in example.facts.items()
        for key in RELATIONS[number].keys
        if key.type in NAME_TYPES
        for fact in facts
        for first, last in places.in_sentence(fact.spellings.get(key.name, ()))
        for token in range(first, last + 1)
    }
    return view, Proposal(view, answers, weights, types)


def _batch(proposals: Sequence[Proposal]) -> Arrays:
    batch = inputs_of([each.view for each in proposals])
    names = np.full_like(batch["ids"], -1)
    for row, each in zip(names, proposals, strict=True):
        row[[*each.types]] = [*each.types.values()]
    return batch | {
        "names": names,
        "answers": np.stack([each.answers for each in proposals]),
        "weights": np.stack([each.weights for each in proposals]),
    }


def _loss(network: Network, batch: Batch) -> Tensor:
    outputs = network(batch)
    stating = functional.binary_cross_entropy_with_logits(
        outputs[..., :FIRST_TYPE].masked_fill(batch["ids"][..., None] < 0, UNSEEN).amax(1),
        batch["answers"],
        batch["weights"],
        reduction="none",
        pos_weight=outputs.new_full((), FACT_WEIGHT),
    )
    types, names = outputs[..., FIRST_TYPE:].mT, batch["names"]
    naming = functional.cross_entropy(types, names, ignore_index=-1, reduction="none")
    return stating.sum(1) + TYPE_WEIGHT * naming.sum(1)


def course_of(examples: Sequence[Example], refining: bool) -> Course[Proposal]:
    viewer = Viewer(base_file("tokenizer.json", MINILM))
    prepare = partial(_prepared, viewer, Variation(RELATIONS, examples))
    return Course(examples, weights_of(examples, refining), prepare, _batch, _loss)


def main(data: Path, refine: bool = False, workers: int = 2) -> None:
    """With `refine`, it goes on from the shipped weights, and stresses the newest labels."""
    network = Network(MINILM, RANK, TOKEN_TYPES, OUTPUTS)
    if refine:
        network.restore(PROPOSER)
    else:
        network.head.bias.data[:FIRST_TYPE] = -3
    fit(network, course_of(examples_in(data), refine), REFINING if refine else FROM_START, workers)


if __name__ == "__main__":
    typer.run(main)

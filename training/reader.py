"""Trains the reader: python -m training.reader DATA"""

import random
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import typer

from adhoc.extract.neural.tokens import PassageTokens
from adhoc.extract.neural.views import Viewer
from adhoc.extract.neural.weights import READER, ROBERTA, base_file
from adhoc.model.relation import Relation
from training.batches import reader_batch, reader_loss
from training.examples import Example, needs_context
from training.fit import Course, Schedule, fit
from training.material import RELATIONS, examples_in, weights_of
from training.reader_network import reader_network, start_from_questions
from training.targets import Targets, targets_of
from training.variation import Variation

FROM_START = Schedule(rate=6e-4, steps=4450, dropout=0.1, file=READER)
REFINING = Schedule(rate=4e-4, steps=2800, dropout=0.03, file=READER)
FROZEN_BLOCKS = 2  # while refining
CONTEXT_SHARES = {"needed": 0.88, "unneeded": 0.15, "no fact": 0.15, "no fact, exact": 0.5}
"""How often a passage is shown with its context. The proposer's choice is not always right."""


def _context_share(example: Example, relations: Sequence[Relation]) -> float:
    if not example.states_a_fact:
        return CONTEXT_SHARES["no fact, exact" if example.is_exact else "no fact"]
    return CONTEXT_SHARES["needed" if needs_context(example, relations) else "unneeded"]


def _prepared(
    viewer: Viewer, vary: Variation, example: Example, rng: random.Random
) -> tuple[PassageTokens, Targets]:
    is_wide = rng.random() < _context_share(example, RELATIONS)
    example = vary(example, rng)
    view = (viewer.with_context if is_wide else viewer.sentence)(example.passage)
    return view, targets_of(example, view, RELATIONS, rng)


def course_of(examples: Sequence[Example], refining: bool) -> Course[Targets]:
    viewer = Viewer(base_file("tokenizer.json", ROBERTA))
    prepare = partial(_prepared, viewer, Variation(RELATIONS, examples))
    return Course(examples, weights_of(examples, refining), prepare, reader_batch, reader_loss)


def main(data: Path, refine: bool = False, workers: int = 2) -> None:
    """With `refine`, it goes on from the shipped weights, and keeps the mean of old and new."""
    network = reader_network()
    if refine:
        network.restore(READER)
        network.freeze(FROZEN_BLOCKS)
    else:
        start_from_questions(network)
    course = course_of(examples_in(data), refine)
    start = [each.detach().clone() for each in network.parameters()]
    fit(network, course, REFINING if refine else FROM_START, workers)
    if refine:
        # Refined weights alone are too sure of references, and forget the rarer relations.
        for own, earlier in zip(network.cpu().parameters(), start, strict=True):
            own.data.lerp_(earlier, 0.5)
        network.save(READER)


if __name__ == "__main__":
    typer.run(main)

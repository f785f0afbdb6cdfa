"""Trains a network for a given time, in processes that all update the same weights."""

import multiprocessing
import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Generic, TypeVar

import torch
from torch import Tensor

from adhoc.extract.neural.encoder import by_length
from adhoc.extract.neural.tokens import PassageTokens
from training.examples import Example
from training.network import Arrays, Batch, Network, tensors
from training.optimizer import Optimizer

EASIEST, HARDEST = 0.2, 1.25
"""An example's weight is multiplied by its latest loss plus the first, and at most the second."""
SORTED_TOGETHER = 2000  # examples, so that a batch's are of like length
BATCH_TOKENS = 1100
BATCHES_A_STEP = 2  # of different lengths, so that a step sees all kinds of passage
PASSAGES_A_STEP = 40
WARM_UP_STEPS = 40
FALLING_SHARE = 0.7  # of the time, at the end, in which the rate falls to zero
STEPS_BETWEEN_SAVES = 50

T = TypeVar("T")

torch.set_num_threads(1)


@dataclass(frozen=True)
class Course(Generic[T]):
    examples: Sequence[Example]
    weights: Sequence[float]
    """How often each example is taken in one pass over them all."""
    prepare: Callable[[Example, random.Random], tuple[PassageTokens, T]]
    batch_of: Callable[[Sequence[T]], Arrays]
    loss_of: Callable[[Network, Batch], Tensor]
    """Gives each passage's loss."""

    @cached_property
    def latest_losses(self) -> Tensor:
        return torch.full((len(self.examples),), 1 - EASIEST)

    def batches(self, own: range) -> Iterator[tuple[list[int], Batch]]:
        """Of the examples with those numbers, without end. Those learned well come less often."""
        rng = random.Random()
        while True:
            order = [i for i in own for _ in range(int(self.weights[i] * HARDEST + rng.random()))]
            rng.shuffle(order)
            for start in range(0, len(order), SORTED_TOGETHER):
                shares = ((self.latest_losses + EASIEST) / HARDEST).tolist()
                some = [i for i in order[start:][:SORTED_TOGETHER] if rng.random() < shares[i]]
                prepared = [self.prepare(self.examples[i], rng) for i in some]
                groups = [*by_length([len(view.ids) for view, _ in prepared], BATCH_TOKENS)]
                for group in rng.sample(groups, len(groups)):
                    batch = self.batch_of([prepared[i][1] for i in group])
                    yield [some[i] for i in group], tensors(batch)


@dataclass(frozen=True)
class Schedule:
    rate: float
    minutes: float
    file: Path
    """Gets the weights as they stand, every minute or so."""


def fit(network: Network, course: Course[T], schedule: Schedule, workers: int) -> None:
    network.share_memory()
    course.latest_losses.share_memory_()
    processes = [
        multiprocessing.get_context("fork").Process(
            target=_learn,
            args=(network, course, schedule, range(number, len(course.examples), workers)),
        )
        for number in range(workers)
    ]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    network.save(schedule.file)


def _learn(network: Network, course: Course[T], schedule: Schedule, own: range) -> None:
    optimizer, batches, started = Optimizer(network), course.batches(own), time.monotonic()
    step, losses = 0, []
    while (done := (time.monotonic() - started) / (60 * schedule.minutes)) < 1:
        for numbers, batch in islice(batches, BATCHES_A_STEP):
            loss = course.loss_of(network, batch)
            (loss.sum() / PASSAGES_A_STEP).backward()
            course.latest_losses[numbers] = loss.detach()
            losses += loss.tolist()
        step += 1
        optimizer.step(schedule.rate * min(step / WARM_UP_STEPS, 1, (1 - done) / FALLING_SHARE))
        if step % STEPS_BETWEEN_SAVES == 0 and own.start == 0:
            print(f"{done:.1%}  {len(losses)} passages  loss {fmean(losses):.3f}", flush=True)
            network.save(schedule.file)
            losses.clear()

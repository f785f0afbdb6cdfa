"""Trains a network for a number of steps, on batches that other processes make."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import torch
from torch import Tensor
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from adhoc.extract.neural.encoder import by_length
from adhoc.extract.neural.tokens import PassageTokens
from training.examples import Example
from training.network import DEVICE, Arrays, Batch, Network, padded_length, tensors
from training.optimizer import Optimizer

SORTED_TOGETHER = 1200  # examples, so that a batch's are of like length
BATCH_TOKENS = 6000
PASSAGES_A_STEP = 110
WARM_UP_STEPS = 80
FALLING_SHARE = 0.8  # of the steps, at the end, in which the rate falls to zero
STEPS_BETWEEN_SAVES = 200

T = TypeVar("T")


@dataclass(eq=False)
class Course(IterableDataset[Arrays], Generic[T]):
    """Goes over the examples without end."""

    examples: Sequence[Example]
    weights: Sequence[float]
    """How often each example is taken in one pass over them all."""
    prepare: Callable[[Example, random.Random], tuple[PassageTokens, T]]
    batch_of: Callable[[Sequence[T]], Arrays]
    loss_of: Callable[[Network, Batch], Tensor]
    """Gives each passage's loss."""

    def __iter__(self) -> Iterator[Arrays]:
        worker = get_worker_info()
        assert worker
        rng = random.Random(worker.seed)
        own = range(worker.id, len(self.examples), worker.num_workers)
        while True:
            order = [i for i in own for _ in range(int(self.weights[i] + rng.random()))]
            rng.shuffle(order)
            for start in range(0, len(order), SORTED_TOGETHER):
                some = order[start : start + SORTED_TOGETHER]
                prepared = [self.prepare(self.examples[i], rng) for i in some]
                groups = [*by_length([padded_length(view) for view, _ in prepared], BATCH_TOKENS)]
                for group in rng.sample(groups, len(groups)):
                    yield self.batch_of([prepared[i][1] for i in group])


@dataclass(frozen=True)
class Schedule:
    rate: float
    steps: int
    dropout: float
    file: Path
    """Gets the weights as they stand, from time to time."""

    def rate_at(self, step: int) -> float:
        return self.rate * min(step / WARM_UP_STEPS, 1, (1 - step / self.steps) / FALLING_SHARE)


def fit(network: Network, course: Course[T], schedule: Schedule, workers: int) -> None:
    """On a GPU if there is one. The workers only make the batches."""
    batches = iter(DataLoader(course, None, num_workers=workers, collate_fn=tensors))
    network.to(DEVICE).dropout.p = schedule.dropout
    optimizer, losses = Optimizer(network), []
    for step in range(1, schedule.steps + 1):
        batch = {name: values.to(DEVICE) for name, values in next(batches).items()}
        loss = course.loss_of(network, batch)
        (loss.sum() / PASSAGES_A_STEP).backward()
        optimizer.step(schedule.rate_at(step))
        losses.append(loss.detach())
        if step % STEPS_BETWEEN_SAVES == 0 or step == schedule.steps:
            print(f"step {step}  loss {torch.cat(losses).mean():.3f}", flush=True)
            network.save(schedule.file)
            losses.clear()

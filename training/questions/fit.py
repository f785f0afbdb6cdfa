"""Trains on turns, and gives back what the model answered before it learned each."""

import random
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from adhoc.extract.neural.encoder import by_length
from training.network import Network, inputs_of, tensors
from training.optimizer import Optimizer
from training.questions.examples import Turn
from training.questions.losses import loss_of

BATCH_TOKENS = 1100
BATCHES_A_STEP = 2  # of different lengths, so that a step sees all kinds of passage
PASSAGES_A_STEP = 40
WARM_UP_STEPS = 40


def batches_of(turns: Sequence[Turn], rng: random.Random) -> list[list[Turn]]:
    mixed = rng.sample(turns, len(turns))
    groups = list(by_length([len(turn.prompt.ids) for turn in mixed], BATCH_TOKENS))
    return [[mixed[i] for i in group] for group in rng.sample(groups, len(groups))]


def forward(network: Network, batch: Sequence[Turn]) -> tuple[list[Tensor], Tensor]:
    """Each turn's outputs, and its loss."""
    padded = network(tensors(inputs_of([turn.prompt for turn in batch]))).unbind()
    outputs = [own[: len(turn.prompt.ids)] for own, turn in zip(padded, batch, strict=True)]
    return outputs, torch.stack([*map(loss_of, batch, outputs)])


class Trainer:
    def __init__(self, network: Network, rng: random.Random) -> None:
        self.network, self._rng, self._batches = network, rng, 0
        self._optimizer = Optimizer(network)

    def learn(self, turns: Sequence[Turn], rate: float) -> Iterator[tuple[Turn, Tensor, float]]:
        """Yields each turn with its outputs and its loss."""
        for batch in batches_of(turns, self._rng):
            outputs, losses = forward(self.network, batch)
            (losses.sum() / PASSAGES_A_STEP).backward()
            self._batches += 1
            if self._batches % BATCHES_A_STEP == 0:
                self._optimizer.step(rate * min(1, self._batches / BATCHES_A_STEP / WARM_UP_STEPS))
            yield from zip(batch, map(Tensor.detach, outputs), losses.tolist(), strict=True)

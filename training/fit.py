"""One step of training after another."""

import random
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeVar

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from adhoc.extract.neural.encoder import Input, by_length
from training.network import Network

BATCH_TOKENS = 640
BATCHES_A_STEP = 4  # of different lengths, so that a step sees all kinds of turn
TURNS_A_STEP = 40
WARM_UP_STEPS = 40


class Example(Protocol):
    @property
    def prompt(self) -> Input: ...


E = TypeVar("E", bound=Example)
Loss = Callable[[Any, Tensor], Tensor]


def batches_of(turns: Sequence[E], rng: random.Random) -> list[list[E]]:
    mixed = rng.sample(turns, len(turns))
    groups = list(by_length([len(turn.prompt.ids) for turn in mixed], BATCH_TOKENS))
    return [[mixed[i] for i in group] for group in rng.sample(groups, len(groups))]


def forward(network: Network, batch: Sequence[E], loss_of: Loss) -> tuple[list[Tensor], Tensor]:
    """Each turn's outputs, and its loss."""
    outputs = network([turn.prompt for turn in batch])
    return outputs, torch.stack([loss_of(*pair) for pair in zip(batch, outputs, strict=True)])


class Trainer:
    """Muon for the low-rank updates, which learn far faster with it, and AdamW for the rest."""

    def __init__(self, network: Network, loss_of: Loss, rng: random.Random) -> None:
        self._loss_of = loss_of
        self.network, self._rng, self._batches = network, rng, 0
        named = dict(network.named_parameters())
        ups, downs = (
            [named.pop(name) for name in list(named) if name.endswith(part)]
            for part in (".up", ".down")
        )
        self._optimizers = (
            torch.optim.Muon(
                [{"params": ups, "pace": 1}, {"params": downs, "pace": 1 / 3}],
                weight_decay=0,
                momentum=0.9,
                adjust_lr_fn="match_rms_adamw",
            ),
            torch.optim.AdamW(
                [{"params": [*named.values()], "pace": 1 / 3}],
                betas=(0.9, 0.98),
                weight_decay=0,
                fused=True,
            ),
        )

    def learn(self, turns: Sequence[E], rate: float) -> Iterator[tuple[E, Tensor, float]]:
        """Yields each turn with the outputs and the loss that it had before it was learned."""
        for batch in batches_of(turns, self._rng):
            outputs, losses = forward(self.network, batch, self._loss_of)
            (losses.sum() / TURNS_A_STEP).backward()  # type: ignore[no-untyped-call]
            self._batches += 1
            if self._batches % BATCHES_A_STEP == 0:
                self._step(rate * min(1, self._batches / BATCHES_A_STEP / WARM_UP_STEPS))
            yield from zip(batch, map(Tensor.detach, outputs), losses.tolist(), strict=True)

    def _step(self, rate: float) -> None:
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 2.0)
        for optimizer in self._optimizers:
            for group in optimizer.param_groups:
                group["lr"] = rate * group["pace"]
            optimizer.step()
            optimizer.zero_grad()


def save(network: Network, file: Path) -> None:
    save_file({name: value.half() for name, value in network.state_dict().items()}, file)


def restore(network: Network, file: Path) -> None:
    """Into a network that has not been pruned."""
    state = load_file(file)
    for number, block in enumerate(network.blocks):
        kept = state[f"blocks.{number}.neurons"].bool()
        block.prune(kept, torch.zeros(len(kept)))
    network.load_state_dict(state)

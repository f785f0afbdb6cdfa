"""The training loop."""

import random
import time
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from adhoc.extract.neural.encoder import by_length
from training.examples import Turn
from training.losses import loss_of
from training.network import Network

BATCH_TOKENS = 640
BATCHES_A_STEP = 3  # of different lengths, so that a step sees all kinds of turn
WARM_UP_STEPS = 40


def fit(
    network: Network, epochs: Sequence[Sequence[Turn]], rate: float, rng: random.Random
) -> None:
    """AdamW, at a rate that holds for the first third and then falls to zero."""
    batches: list[list[Turn]] = []
    for turns in epochs:
        mixed = rng.sample(turns, len(turns))
        groups = list(by_length([len(turn.prompt.ids) for turn in mixed], BATCH_TOKENS))
        batches += [[mixed[i] for i in group] for group in rng.sample(groups, len(groups))]
    steps = len(batches) // BATCHES_A_STEP
    ups = [p for name, p in network.named_parameters() if name.endswith(".up")]
    others = [p for name, p in network.named_parameters() if not name.endswith(".up")]
    optimizer = torch.optim.AdamW(
        [{"params": ups, "lr": rate}, {"params": others, "lr": rate / 3}],
        betas=(0.9, 0.98),
        weight_decay=0.0,
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / WARM_UP_STEPS, 1, 1.5 * (1 - step / steps))
    )
    started, losses = time.monotonic(), []
    for step in range(steps):
        for batch in batches[step * BATCHES_A_STEP : (step + 1) * BATCHES_A_STEP]:
            outputs = network([turn.prompt for turn in batch])
            loss = torch.stack([loss_of(*pair) for pair in zip(batch, outputs, strict=True)])
            (loss.sum() / 24).backward()  # type: ignore[no-untyped-call]
            losses += loss.tolist()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        if step % 50 == 49:
            seconds, mean = time.monotonic() - started, sum(losses) / len(losses)
            print(f"step {step + 1}/{steps}  loss {mean:.3f}  {seconds:.0f} s", flush=True)
            losses.clear()


def save(network: Network, file: Path) -> None:
    save_file({name: value.half() for name, value in network.state_dict().items()}, file)


def restore(network: Network, file: Path) -> None:
    network.load_state_dict(load_file(file))

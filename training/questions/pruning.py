"""Removes the feed-forward neurons that the loss depends on least."""

import random
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from training.network import Network
from training.questions.examples import Turn
from training.questions.fit import batches_of, forward

MULTIPLE = 64  # of a layer's width, which the matrix kernels like


def prune(network: Network, turns: Sequence[Turn], width: int, rng: random.Random) -> None:
    """Down to about `width` neurons a layer; a layer that needs more gets them from the others."""
    means, worths = zip(*_worths(network, turns, rng), strict=True)
    least = torch.cat(worths).topk(width * len(worths)).values[-1]
    for block, mean, worth in zip(network.blocks, means, worths, strict=True):
        count = max(round(int((worth >= least).sum()) / MULTIPLE), 1) * MULTIPLE
        kept = torch.zeros(len(worth), dtype=torch.bool)
        kept[worth.topk(count).indices] = True
        block.prune(kept, mean)


def _worths(
    network: Network, turns: Sequence[Turn], rng: random.Random
) -> list[tuple[Tensor, Tensor]]:
    """For each layer: its neurons' means, and the first-order change in a turn's loss, summed
    without sign over the turns, if a neuron were held at its mean."""
    seen: dict[nn.Module, Tensor] = {}
    layers = [block.narrow for block in network.blocks]
    hooks = [
        layer.register_forward_pre_hook(lambda module, inputs: seen.update({module: inputs[0]}))
        for layer in layers
    ]
    means, worths = ([torch.zeros(layer.frozen.shape[1]) for layer in layers] for _ in range(2))
    for number, batch in enumerate(batches_of(turns, rng), 1):
        loss = forward(network, batch)[1].sum()
        values = [seen[layer] for layer in layers]
        slopes = torch.autograd.grad(loss, values)
        for mean, worth, value, slope in zip(means, worths, values, slopes, strict=True):
            mean += (value.detach().float().mean(0) - mean) / number
            change = (value.detach() - mean) * slope
            worth += change.view(len(batch), -1, len(mean)).sum(1).abs().sum(0)
    for hook in hooks:
        hook.remove()
    return list(zip(means, worths, strict=True))

"""An encoder in torch: frozen base weights with trainable low-rank updates."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

from adhoc.extract.neural.encoder import Input
from adhoc.extract.neural.weights import BaseModel, base_weights

DEVICE = "cuda" if torch.cuda.device_count() else "cpu"
_HAS_HALF = DEVICE == "cuda" or torch.cpu.get_capabilities().get("avx512_bf16")
PRECISION = torch.bfloat16 if _HAS_HALF else torch.float32
"""The half-width type is four times as fast where the CPU has it, and far slower elsewhere."""
UNSEEN = -1e4  # added to the attention score of padding

Weights = Mapping[str, Any]
Arrays = dict[str, np.ndarray]
Batch = Mapping[str, Tensor]


def padded_length(prompt: Input) -> int:
    """There are few different ones, which keeps the kernels cached."""
    return -(-len(prompt.ids) // 8) * 8


def inputs_of(prompts: Sequence[Input]) -> Arrays:
    """Padded with the id -1."""
    length = max(map(padded_length, prompts))
    ids = np.full((len(prompts), length), -1)
    types = np.zeros_like(ids)
    for row, each in enumerate(prompts):
        ids[row, : len(each.ids)], types[row, : len(each.ids)] = each.ids, each.types
    return {"ids": ids, "types": types}


def tensors(arrays: Arrays) -> Batch:
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


def numbers(count: int, beside: Tensor) -> Tensor:
    return torch.arange(count, device=beside.device)


def attend(query: Tensor, key: Tensor, value: Tensor, seen: Tensor) -> Tensor:
    """Written out, since torch's own is ten times as slow to train on a CPU in bfloat16."""
    padding = torch.where(seen, 0.0, UNSEEN).to(query.dtype)[:, None, None]
    scores = (query * query.shape[-1] ** -0.5) @ key.mT
    return scores.add_(padding).softmax(-1) @ value


def _unsaved(values: Tensor) -> Tensor:
    return nn.Buffer(values, persistent=False)


class Dropout(nn.Dropout):
    """Draws eight values with each random number. Torch's own takes a fifth of a step on a CPU."""

    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and self.p):
            return input
        drawn = torch.empty(input.numel() // 8, dtype=torch.int64, device=input.device)
        draws = drawn.random_(-(2**63), None).view(torch.uint8).view(input.shape)
        dropped = round(256 * self.p)
        return input * (draws >= dropped).to(input.dtype).mul_(256 / (256 - dropped))


class Adapted(nn.Module):
    def __init__(self, base: Weights, name: str, rank: int) -> None:
        super().__init__()
        self.frozen = _unsaved(torch.tensor(base[f"{name}.weight"], dtype=PRECISION))
        outputs, inputs = self.frozen.shape
        self.bias = nn.Parameter(torch.tensor(base[f"{name}.bias"]))
        self.down = nn.Parameter(torch.randn(rank, inputs) * (3 * inputs) ** -0.5)
        self.up = nn.Parameter(torch.zeros(outputs, rank))

    def forward(self, x: Tensor) -> Tensor:
        bias, down, up = (each.to(PRECISION) for each in (self.bias, self.down, self.up))
        return functional.linear(x, self.frozen, bias).addmm_(x @ down.T, up.T)

    def keep_outputs(self, kept: Tensor) -> None:
        self.frozen = self.frozen[kept]
        self.up, self.bias = nn.Parameter(self.up.data[kept]), nn.Parameter(self.bias.data[kept])

    def keep_inputs(self, kept: Tensor, means: Tensor) -> None:
        """The others are held at their means, which the bias takes over."""
        self.bias.data += (self.frozen + self.up.data @ self.down.data) @ (means * ~kept)
        self.frozen, self.down = self.frozen[:, kept], nn.Parameter(self.down.data[:, kept])


class Norm(nn.Module):
    def __init__(self, base: Weights, name: str) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.tensor(base[f"{name}.weight"]))
        self.bias = nn.Parameter(torch.tensor(base[f"{name}.bias"]))

    def forward(self, x: Tensor) -> Tensor:
        return functional.layer_norm(x, self.weight.shape, self.weight.to(x), self.bias.to(x))


class Block(nn.Module):
    def __init__(self, base: Weights, name: str, heads: int, rank: int) -> None:
        super().__init__()
        self.heads = heads
        self.qkv, self.mix, self.widen, self.narrow = (
            Adapted(base, f"{name}.{part}", rank) for part in ("qkv", "mix", "widen", "narrow")
        )
        self.mix_norm = Norm(base, f"{name}.mix_norm")
        self.narrow_norm = Norm(base, f"{name}.narrow_norm")
        self.neurons = nn.Buffer(torch.ones(len(self.widen.frozen), dtype=torch.bool))

    def prune(self, kept: Tensor, means: Tensor) -> None:
        """Keeps those of the feed-forward layer's remaining neurons."""
        self.neurons[self.neurons.clone()] = kept
        self.widen.keep_outputs(kept)
        self.narrow.keep_inputs(kept, means)

    def forward(self, x: Tensor, seen: Tensor, dropout: nn.Dropout) -> Tensor:
        parts = self.qkv(x).view(*seen.shape, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        mixed = attend(*parts.contiguous(), seen)
        x = self.mix_norm(x + dropout(self.mix(mixed.transpose(1, 2).reshape(x.shape))))
        return self.narrow_norm(x + dropout(self.narrow(functional.gelu(self.widen(x)))))


class Network(nn.Module):
    """Its `state_dict` is the file that is shipped."""

    def __init__(self, model: BaseModel, rank: int, types: int, outputs: int) -> None:
        super().__init__()
        base = base_weights(model)
        self.words = _unsaved(torch.tensor(base["words"]))
        self.positions = _unsaved(torch.tensor(base["positions"]))
        self.dropout = Dropout(0)
        self.types = nn.Parameter(torch.tensor(base["types"]).repeat(types, 1))
        self.norm = Norm(base, "norm")
        self.blocks = nn.ModuleList(
            Block(base, f"blocks.{number}", model.heads, rank) for number in range(model.layers)
        )
        self.head = nn.Linear(self.words.shape[1], outputs)
        self.decoder = nn.ParameterDict()

    def forward(self, batch: Batch) -> Tensor:
        ids = batch["ids"]
        x = self.words[ids] + self.positions[: ids.shape[1]]
        x = self.norm(x + functional.embedding(batch["types"], self.types))
        x = self.dropout(x.flatten(0, 1).to(PRECISION))
        for block in self.blocks:
            x = block(x, ids >= 0, self.dropout)
        return self.head(x.float()).unflatten(0, ids.shape)

    def freeze(self, blocks: int) -> None:
        """Keeps the lowest blocks as they are, which spares their backward pass."""
        for part in (self.types, self.norm, self.blocks[:blocks]):
            part.requires_grad_(False)

    def save(self, file: Path) -> None:
        save_file({name: value.half().cpu() for name, value in self.state_dict().items()}, file)

    def restore(self, file: Path, without: tuple[str, ...] = ()) -> None:
        """Into a network that has not been pruned. The file's rank may be lower."""
        state = load_file(file)
        for number, block in enumerate(self.blocks):
            kept = state[f"blocks.{number}.neurons"].bool()
            block.prune(kept, torch.zeros(len(kept)))
        for name, own in self.named_parameters():
            if not name.startswith(without):
                own.data[tuple(map(slice, state[name].shape))] = state[name]

"""The encoder in torch: frozen base weights with trainable low-rank updates."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from adhoc.extract.neural.encoder import Input
from adhoc.extract.neural.heads import OUTPUTS, PAIR, SPAN_HEADS
from adhoc.extract.neural.prompts import MARKS, SECTIONS
from adhoc.extract.neural.weights import ATTENTION_HEADS, layers_in

RANK = 40

Weights = Mapping[str, Any]


class _FrozenProduct(torch.autograd.Function):
    """Multiplies by frozen weights in int8, both ways: twice as fast as float32 on a CPU."""

    @staticmethod
    def forward(context: Any, x: Tensor, ahead: Any, back: Any) -> Tensor:
        context.back = back
        return _product(x, ahead)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return _product(gradient, context.back), None, None


def _packed(weight: Tensor) -> Any:
    scales = weight.abs().amax(1).double() / 63  # seven bits, so that AVX2's sums cannot overflow
    zeros = torch.zeros(len(weight), dtype=torch.long)
    quantized = torch.quantize_per_channel(weight.contiguous(), scales, zeros, 0, torch.qint8)
    return torch.ops.quantized.linear_prepack(quantized)


def _product(x: Tensor, packed: Any) -> Tensor:
    """Each row gets its own scale, since tokens differ in size a thousandfold."""
    sizes = x.abs().amax(1, keepdim=True).clamp_(min=1e-20)
    result: Tensor = torch.ops.quantized.linear_dynamic(x / sizes, packed, False)
    return result.mul_(sizes)


class Adapted(nn.Module):
    def __init__(self, base: Weights, name: str) -> None:
        super().__init__()
        self.frozen = torch.tensor(base[f"{name}.weight"])
        outputs, inputs = self.frozen.shape
        self.bias = nn.Parameter(torch.tensor(base[f"{name}.bias"]))
        self.down = nn.Parameter(torch.randn(RANK, inputs) * (3 * inputs) ** -0.5)
        self.up = nn.Parameter(torch.zeros(outputs, RANK))

    def forward(self, x: Tensor) -> Tensor:
        result: Tensor = _FrozenProduct.apply(x, *self._packs)
        return result.add_(self.bias).addmm_(x @ self.down.T, self.up.T)

    @cached_property
    def _packs(self) -> tuple[Any, Any]:
        return _packed(self.frozen), _packed(self.frozen.T)

    def keep_outputs(self, kept: Tensor) -> None:
        vars(self).pop("_packs", None)
        self.frozen = self.frozen[kept]
        self.up, self.bias = nn.Parameter(self.up.data[kept]), nn.Parameter(self.bias.data[kept])

    def keep_inputs(self, kept: Tensor, means: Tensor) -> None:
        """The others are held at their means, which the bias takes over."""
        vars(self).pop("_packs", None)
        self.bias.data += (self.frozen + self.up.data @ self.down.data) @ (means * ~kept)
        self.frozen, self.down = self.frozen[:, kept], nn.Parameter(self.down.data[:, kept])


class Norm(nn.Module):
    def __init__(self, base: Weights, name: str) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.tensor(base[f"{name}.weight"]))
        self.bias = nn.Parameter(torch.tensor(base[f"{name}.bias"]))

    def forward(self, x: Tensor) -> Tensor:
        return functional.layer_norm(x, self.weight.shape, self.weight, self.bias)


class Block(nn.Module):
    def __init__(self, base: Weights, name: str) -> None:
        super().__init__()
        self.qkv, self.mix, self.widen, self.narrow = (
            Adapted(base, f"{name}.{part}") for part in ("qkv", "mix", "widen", "narrow")
        )
        self.mix_norm = Norm(base, f"{name}.mix_norm")
        self.narrow_norm = Norm(base, f"{name}.narrow_norm")
        self.neurons = nn.Buffer(torch.ones(len(self.widen.frozen), dtype=torch.bool))

    def prune(self, kept: Tensor, means: Tensor) -> None:
        """Keeps those of the feed-forward layer's remaining neurons."""
        self.neurons[self.neurons.clone()] = kept
        self.widen.keep_outputs(kept)
        self.narrow.keep_inputs(kept, means)

    def forward(self, x: Tensor, padding: Tensor) -> Tensor:
        batch, length = len(padding) // ATTENTION_HEADS, padding.shape[-1]
        heads = self.qkv(x).view(batch, length, 3, ATTENTION_HEADS, -1).permute(2, 0, 3, 1, 4)
        query, key, value = heads.flatten(1, 2)
        scores = torch.baddbmm(padding, query, key.mT, alpha=query.shape[-1] ** -0.5)
        mixed = (scores.softmax(-1) @ value).view(batch, ATTENTION_HEADS, length, -1)
        x = self.mix_norm(x + self.mix(mixed.transpose(1, 2).reshape(x.shape)))
        result: Tensor = self.narrow_norm(x + self.narrow(functional.gelu(self.widen(x))))
        return result


class Network(nn.Module):
    """Its `state_dict` is the updates file."""

    def __init__(self, base: Weights, types: int, outputs: int) -> None:
        super().__init__()
        self.words, self.positions = torch.tensor(base["words"]), torch.tensor(base["positions"])
        self.types = nn.Parameter(torch.tensor(base["types"]).repeat(types, 1))
        self.norm = Norm(base, "norm")
        self.blocks = nn.ModuleList(Block(base, f"blocks.{n}") for n in range(layers_in(base)))
        self.head = nn.Linear(self.words.shape[1], outputs)

    def forward(self, prompts: Sequence[Input]) -> list[Tensor]:
        length = -(-max(len(p.ids) for p in prompts) // 4) * 4  # few shapes keep kernels cached
        ids = torch.tensor([p.ids + [-1] * (length - len(p.ids)) for p in prompts])
        types = torch.tensor([p.types + [0] * (length - len(p.ids)) for p in prompts])
        x = self.words[ids] + self.positions[:length] + functional.embedding(types, self.types)
        x = self.norm(x).flatten(0, 1)
        padding = torch.where(ids < 0, -1e4, 0.0)
        padding = padding.repeat_interleave(ATTENTION_HEADS, 0)[:, None, :]
        for block in self.blocks:
            x = block(x, padding)
        outputs = self.head(x).view(len(prompts), length, -1).unbind()
        return [each[: len(prompt.ids)] for each, prompt in zip(outputs, prompts, strict=True)]


def dialogue_network(base: Weights) -> Network:
    """Its span heads start from the base model's own, which answers questions."""
    network = Network(base, SECTIONS * MARKS, OUTPUTS)
    with torch.no_grad():
        network.head.bias.zero_()
        network.head.weight[:PAIR].zero_()
        network.head.weight[PAIR:] *= 0.3
        answer = torch.tensor(base["answer"]) * 0.6  # SQuAD's head is overconfident
        network.head.weight[: 2 * SPAN_HEADS] = answer.repeat(SPAN_HEADS, 1)
        marks = torch.randn(MARKS - 1, network.words.shape[1]) * 0.03
        network.types[SECTIONS:] += marks.repeat_interleave(SECTIONS, 0)
    return network

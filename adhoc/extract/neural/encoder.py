"""Runs prompts through the converted model, on CTranslate2: a GPU, or a CPU in int8."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Outputs = NDArray[np.float32]
"""A row of numbers for each token."""

BATCH_TOKENS = {"cpu": 400, "cuda": 8000}  # a CPU's larger batches fall out of its cache
CALL_COST = {"cpu": 35, "cuda": 2000}  # in tokens; more padding than this is not worth a batch
AVX512 = frozenset({"X86_V4", "AVX512_SKX"})  # as numpy's releases name it


class Input(Protocol):
    @property
    def ids(self) -> list[int]: ...

    @property
    def types(self) -> list[int]: ...


def by_length(
    lengths: Sequence[int], batch_tokens: int, most_padding: float = float("inf")
) -> Iterator[list[int]]:
    """Indexes in batches of like length, each of about `batch_tokens` when padded."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        padding = len(batch) * (lengths[index] - lengths[batch[-1]]) if batch else 0
        if batch and ((len(batch) + 1) * lengths[index] > batch_tokens or padding > most_padding):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


class Encoder:
    def __init__(self, folder: Path) -> None:
        self._model = _on_gpu(folder) or _on_cpu(folder)
        self._limits = BATCH_TOKENS[self._model.device], CALL_COST[self._model.device]
        with np.load(folder / "head.npz") as head:
            self._weight, self._bias = head["weight"].T.copy(), head["bias"]

    def __call__(self, prompts: Sequence[Input]) -> list[Outputs]:
        outputs: dict[int, Outputs] = {}
        for batch in by_length([len(prompt.ids) for prompt in prompts], *self._limits):
            ids, types = [prompts[i].ids for i in batch], [prompts[i].types for i in batch]
            for i, hidden in zip(batch, _states(self._model, ids, types), strict=True):
                outputs[i] = hidden[: len(prompts[i].ids)] @ self._weight + self._bias
        return [outputs[i] for i in range(len(prompts))]


def _states(model: Any, ids: list[list[int]], types: list[list[int]]) -> Outputs:
    from ctranslate2 import Device

    states = model.forward_batch(ids, token_type_ids=types).last_hidden_state
    return np.asarray(states if model.device == "cpu" else states.to_device(Device.cpu))


def _on_gpu(folder: Path) -> Any:
    """None without one that works: CUDA's libraries are only looked for at the first batch."""
    import ctranslate2

    if ctranslate2.get_cuda_device_count():
        with suppress(RuntimeError, ValueError):
            model = ctranslate2.Encoder(str(folder), "cuda", compute_type="float32")
            _states(model, [[0]], [[0]])
            return model
    return None


def _on_cpu(folder: Path) -> Any:
    import ctranslate2

    # CTranslate2 uses AVX-512 for what lies between its matrix products only when told to.
    if AVX512.intersection(np.show_config("dicts")["SIMD Extensions"].get("found", ())):
        os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")
    return ctranslate2.Encoder(str(folder), compute_type="int8", intra_threads=1)

"""Runs prompts through the converted model, on CTranslate2 int8."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from adhoc.extract.neural.dialogue import Outputs
from adhoc.extract.neural.prompts import Prompt

BATCH_TOKENS = 400  # larger batches fall out of the cache


def by_length(lengths: Sequence[int], batch_tokens: int) -> Iterator[list[int]]:
    """Indexes in batches of like length, each of about `batch_tokens` when padded."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > batch_tokens:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


class Encoder:
    def __init__(self, folder: Path) -> None:
        import ctranslate2

        self._model = ctranslate2.Encoder(str(folder), compute_type="int8", intra_threads=1)
        with np.load(folder / "head.npz") as head:
            self._weight, self._bias = head["weight"].T.copy(), head["bias"]

    def __call__(self, prompts: Sequence[Prompt]) -> list[Outputs]:
        outputs: dict[int, Outputs] = {}
        for batch in by_length([len(prompt.ids) for prompt in prompts], BATCH_TOKENS):
            result = self._model.forward_batch(
                [prompts[i].ids for i in batch], token_type_ids=[prompts[i].types for i in batch]
            )
            for i, hidden in zip(batch, np.asarray(result.last_hidden_state), strict=True):
                outputs[i] = hidden[: len(prompts[i].ids)] @ self._weight + self._bias
        return [outputs[i] for i in range(len(prompts))]

"""The base model from the hub, merged with our updates and converted for CTranslate2."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from adhoc.model.errors import AdhocError
from adhoc.model.folders import cache_folder

BASE_MODEL = "deepset/tinyroberta-squad2"
LAYERS, ATTENTION_HEADS = 6, 12
UPDATES = Path(__file__).with_name("updates.safetensors")
GENERAL = Path(__file__).with_name("general.safetensors")
"""For relations that are not built in: it follows new questions better, and ours a little worse."""
CALIBRATION = Path(__file__).with_name("calibration.json")


@cache
def digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()[:16]


def converted_folder(updates: Path) -> Path:
    return cache_folder() / "models" / digest(updates)


def base_file(name: str) -> Path:
    """A file of the base model: from the folder ADHOC_BASE_MODEL, else from the hub."""
    if folder := os.environ.get("ADHOC_BASE_MODEL"):
        if not (file := Path(folder, name)).is_file():
            raise AdhocError(f"ADHOC_BASE_MODEL must be a copy of {BASE_MODEL}: {file} is missing")
        return file
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(BASE_MODEL, name)
        return Path(cached if isinstance(cached, str) else hf_hub_download(BASE_MODEL, name))
    except Exception as error:  # the hub's client raises its own, httpx's and the system's
        raise AdhocError(
            f"could not download the model {BASE_MODEL} ({str(error).splitlines()[0]}). "
            "Check the network, or set ADHOC_BASE_MODEL to a folder that holds a copy"
        ) from error


def base_weights() -> dict[str, Any]:
    """The base model's arrays, under the short names that the updates use."""
    import numpy as np
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    file = base_file("model.safetensors")
    try:
        raw = {name.removeprefix("roberta."): array for name, array in load_file(file).items()}
        weights = {
            "words": raw["embeddings.word_embeddings.weight"],
            "positions": raw["embeddings.position_embeddings.weight"][2:],  # RoBERTa skips two
            "types": raw["embeddings.token_type_embeddings.weight"],
        }
        for part in ("weight", "bias"):
            weights[f"answer.{part}"] = raw[f"qa_outputs.{part}"]
            weights[f"norm.{part}"] = raw[f"embeddings.LayerNorm.{part}"]
            for layer in range(LAYERS):
                for name, sources in _BLOCK.items():
                    arrays = [raw[f"encoder.layer.{layer}.{source}.{part}"] for source in sources]
                    weights[f"blocks.{layer}.{name}.{part}"] = np.concatenate(arrays)
    except (SafetensorError, KeyError) as error:
        raise AdhocError(f"{file} is damaged or is not {BASE_MODEL}: delete it") from error
    return weights


_BLOCK = {
    "qkv": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "mix": ("attention.output.dense",),
    "mix_norm": ("attention.output.LayerNorm",),
    "widen": ("intermediate.dense",),
    "narrow": ("output.dense",),
    "narrow_norm": ("output.LayerNorm",),
}


def prepare(updates: Path = UPDATES) -> Path:
    """The folder of the converted model, which is downloaded and made on first use."""
    folder = converted_folder(updates)
    if folder.is_dir():
        return folder
    tokenizer = base_file("tokenizer.json")
    weights = _merged(base_weights(), updates)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "model")
        draft.mkdir()
        _convert(weights, draft)
        shutil.copy(tokenizer, draft / "tokenizer.json")
        try:
            draft.rename(folder)
        except OSError:
            if not folder.is_dir():  # else another process made it first
                raise
    return folder


def _merged(weights: dict[str, Any], updates: Path) -> dict[str, Any]:
    from safetensors.numpy import load_file

    learned = {name: array.astype("float32") for name, array in load_file(updates).items()}
    for block in (f"blocks.{number}" for number in range(LAYERS)):
        kept = learned.pop(f"{block}.neurons") > 0
        weights[f"{block}.widen.weight"] = weights[f"{block}.widen.weight"][kept]
        weights[f"{block}.narrow.weight"] = weights[f"{block}.narrow.weight"].compress(kept, 1)
    for name, array in learned.items():
        layer, _, part = name.rpartition(".")
        if part == "up":
            weights[f"{layer}.weight"] += array @ learned[f"{layer}.down"]
        elif part != "down":
            weights[name] = array
    return weights


def _convert(weights: Mapping[str, Any], folder: Path) -> None:
    """Fills the model's spec by hand, since CTranslate2's own converter needs torch."""
    import numpy as np
    from ctranslate2.specs import common_spec, transformer_spec

    def fill(spec: Any, name: str) -> None:
        scale, shift = ("gamma", "beta") if name.endswith("norm") else ("weight", "bias")
        setattr(spec, scale, weights[f"{name}.weight"])
        setattr(spec, shift, weights[f"{name}.bias"])

    encoder = transformer_spec.TransformerEncoderSpec(
        LAYERS,
        ATTENTION_HEADS,
        pre_norm=False,
        activation=common_spec.Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=common_spec.EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights["words"]
    encoder.embeddings[1].weight = weights["types"]
    encoder.position_encodings.encodings = weights["positions"]
    fill(encoder.layernorm_embedding, "norm")
    for number, layer in enumerate(encoder.layer):
        attention, ffn = layer.self_attention, layer.ffn
        specs = (
            *attention.linear,
            attention.layer_norm,
            ffn.linear_0,
            ffn.linear_1,
            ffn.layer_norm,
        )
        for spec, name in zip(specs, _BLOCK, strict=True):
            fill(spec, f"blocks.{number}.{name}")
    model = transformer_spec.TransformerEncoderModelSpec(encoder)
    model.register_vocabulary(["<unk>", *map(str, range(1, len(weights["words"])))])  # we send ids
    model.config.layer_norm_epsilon = 1e-5
    model.validate()
    model.optimize(quantization="int8")
    model.save(str(folder))
    np.savez(folder / "head.npz", weight=weights["head.weight"], bias=weights["head.bias"])

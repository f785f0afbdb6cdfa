"""A base model from the hub, merged with our weights and converted for CTranslate2."""

import hashlib
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from adhoc.model.errors import AdhocError
from adhoc.model.folders import cache_folder
from adhoc.model.settings import current_settings

PROPOSER = Path(__file__).with_name("proposer.safetensors")
READER = Path(__file__).with_name("reader.safetensors")
GENERAL = Path(__file__).with_name("general.safetensors")
"""Low-rank updates to the model that answers the questions of users' own relations."""
DECODER = "decoder."


@dataclass(frozen=True)
class BaseModel:
    """A pretrained encoder on the Hugging Face hub."""

    name: str
    revision: str
    layers: int
    heads: int
    first_position: int = 0
    subfolder: str = ""
    """Where a local copy stands within ADHOC_BASE_MODEL."""


ROBERTA = BaseModel(
    "deepset/tinyroberta-squad2",
    "12b287c9df677e28b07f0a023850dba68c997dbf",
    layers=6,
    heads=12,
    first_position=2,
)
MINILM = BaseModel(
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    layers=3,  # of its six
    heads=12,
    subfolder="proposer",
)


@cache
def digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()[:16]


def converted_folder(ours: Path) -> Path:
    return cache_folder() / "models" / digest(ours)


def base_file(name: str, base: BaseModel) -> Path:
    """A file of a base model: from the folder ADHOC_BASE_MODEL, else from the hub."""
    if folder := current_settings().base_model:
        if not (file := Path(folder, base.subfolder, name)).is_file():
            raise AdhocError(f"ADHOC_BASE_MODEL must hold a copy of {base.name}: {file} is missing")
        return file
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(base.name, name, revision=base.revision))
    except Exception as error:  # the hub's client raises its own, httpx's and the system's
        raise AdhocError(
            f"could not download the model {base.name} ({str(error).splitlines()[0]}). "
            "Check the network, or set ADHOC_BASE_MODEL to a folder that holds a copy"
        ) from error


def base_weights(base: BaseModel) -> dict[str, Any]:
    """A base model's arrays, under the short names that our files use."""
    import numpy as np
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    file = base_file("model.safetensors", base)
    try:
        raw = {name.removeprefix("roberta."): array for name, array in load_file(file).items()}
        weights = {
            "words": raw["embeddings.word_embeddings.weight"],
            "positions": raw["embeddings.position_embeddings.weight"][base.first_position :],
            "types": raw["embeddings.token_type_embeddings.weight"][:1],
            "answer": raw.get("qa_outputs.weight"),
        }
        for part in ("weight", "bias"):
            weights[f"norm.{part}"] = raw[f"embeddings.LayerNorm.{part}"]
            for layer in range(base.layers):
                for name, sources in _BLOCK.items():
                    arrays = [raw[f"encoder.layer.{layer}.{source}.{part}"] for source in sources]
                    weights[f"blocks.{layer}.{name}.{part}"] = np.concatenate(arrays)
    except (SafetensorError, KeyError) as error:
        raise AdhocError(f"{file} is damaged or is not {base.name}: delete it") from error
    return weights


def layers_in(weights: Mapping[str, Any]) -> int:
    return sum(name.endswith(".qkv.weight") for name in weights)


_BLOCK = {
    "qkv": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "mix": ("attention.output.dense",),
    "mix_norm": ("attention.output.LayerNorm",),
    "widen": ("intermediate.dense",),
    "narrow": ("output.dense",),
    "narrow_norm": ("output.LayerNorm",),
}


def prepare(ours: Path, base: BaseModel) -> Path:
    """The folder of the converted model, which is downloaded and made on first use."""
    folder = converted_folder(ours)
    if folder.is_dir():
        return folder
    tokenizer = base_file("tokenizer.json", base)
    weights = _merged(base_weights(base), ours)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "model")
        draft.mkdir()
        _convert(weights, base.heads, draft)
        shutil.copy(tokenizer, draft / "tokenizer.json")
        try:
            draft.rename(folder)
        except OSError:
            if not folder.is_dir():  # else another process made it first
                raise
    return folder


def _merged(weights: dict[str, Any], ours: Path) -> dict[str, Any]:
    """Our file holds low-rank updates, and says which feed-forward neurons are kept."""
    from safetensors.numpy import load_file

    learned = {name: array.astype("float32") for name, array in load_file(ours).items()}
    for block in (f"blocks.{number}" for number in range(layers_in(weights))):
        kept = learned.pop(f"{block}.neurons") > 0
        widen, narrow = f"{block}.widen.weight", f"{block}.narrow.weight"
        weights[widen], weights[narrow] = weights[widen][kept], weights[narrow].compress(kept, 1)
    for name, array in learned.items():
        layer, _, part = name.rpartition(".")
        if part == "up":
            weights[f"{layer}.weight"] += array @ learned[f"{layer}.down"]
        elif part != "down":
            weights[name] = array
    return weights


def _convert(weights: Mapping[str, Any], heads: int, folder: Path) -> None:
    """Fills the model's spec by hand, since CTranslate2's own converter needs torch."""
    import numpy as np
    from ctranslate2.specs import common_spec, transformer_spec

    def fill(spec: Any, name: str) -> None:
        scale, shift = ("gamma", "beta") if name.endswith("norm") else ("weight", "bias")
        setattr(spec, scale, weights[f"{name}.weight"])
        setattr(spec, shift, weights[f"{name}.bias"])

    encoder = transformer_spec.TransformerEncoderSpec(
        layers_in(weights),
        heads,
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
    decoder = {name.removeprefix(DECODER): weights[name] for name in weights if DECODER in name}
    np.savez(folder / "decoder.npz", **decoder)

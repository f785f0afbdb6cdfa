"""A fitted linear predictor, and its file: plain arrays and a JSON note. Needs numpy alone."""

import json
import uuid
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from relpredict.calibration import sigmoid
from relpredict.errors import ModelFileError
from relpredict.features import WIDTH, Features, Featurizer, Floats
from relpredict.tokens import PassageLike, as_passages

FORMAT = 1
"""Goes up with any change to the file or to what a column means."""
MOST_WEIGHTS = 30_000
_DAMAGE = (
    AttributeError, EOFError, KeyError, MemoryError, OSError, RuntimeError, TypeError, ValueError,
    zipfile.BadZipFile, zlib.error,
)  # fmt: skip


def compact(weights: NDArray[np.floating]) -> NDArray[np.float32]:
    """The largest weights, at the precision of a file, so that saving changes no score."""
    kept = np.argsort(-np.abs(weights), kind="stable")[:MOST_WEIGHTS]
    result = np.zeros(WIDTH, np.float32)
    result[kept] = weights[kept].astype(np.float16)
    return result


@dataclass(frozen=True, eq=False)
class LinearModel:
    featurizer: Featurizer
    weights: NDArray[np.float32]
    bias: float
    slope: float = 1.0
    offset: float = 0.0
    """`slope * score + offset` is the log odds that a passage gives a fact."""
    note: Mapping[str, Any] = field(default_factory=dict)
    """Where it came from: data, seed, versions and score."""
    per_cost: bool = False
    """Whether the scores already weigh a passage's facts against its cost."""

    def scores(self, features: Features) -> Floats:
        return features.dot(self.weights) + self.bias

    def chances(self, features: Features) -> Floats:
        return sigmoid(self.slope * self.scores(features) + self.offset)

    def priorities(self, features: Features, costs: Floats) -> Floats:
        """Read the passage with the highest first."""
        return self.scores(features) if self.per_cost else self.chances(features) / costs

    def score_page(self, page: Sequence[str | PassageLike], names: Sequence[str] = ()) -> float:
        """The score of its best sentence; minus infinity for a page with none."""
        features = self.featurizer.transform(as_passages(page), names)
        return float(self.scores(features).max(initial=-np.inf))

    def save(self, path: str | Path) -> None:
        """Replaces the file in one step, so that a reader never sees half of it."""
        header = {
            "format": FORMAT,
            "featurizer": asdict(self.featurizer),
            "per_cost": self.per_cost,
            "note": dict(self.note),
        }
        path = Path(path)
        draft = path.with_name(f".{uuid.uuid4().hex}.part")
        try:
            with draft.open("wb") as file:
                np.savez_compressed(
                    file,
                    header=np.frombuffer(json.dumps(header).encode(), np.uint8),
                    weights=self.weights.astype(np.float16),
                    line=np.array([self.bias, self.slope, self.offset]),
                )
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    @classmethod
    def load(cls, path: str | Path) -> "LinearModel":
        with Path(path).open("rb") as file:
            try:
                arrays = np.lib.npyio.NpzFile(file, allow_pickle=False)
                header = json.loads(arrays["header"].tobytes())
                if header["format"] <= FORMAT:
                    return cls._from_arrays(header, arrays["weights"], arrays["line"])
            except _DAMAGE as error:
                raise ModelFileError(f"{path} is damaged, or is not a model: {error}") from error
        raise ModelFileError(
            f"{path} was saved by a newer version (format {header['format']}; this reads {FORMAT})"
        )

    @classmethod
    def _from_arrays(cls, header: dict[str, Any], weights: Floats, line: Floats) -> "LinearModel":
        single = weights.astype(np.float32)
        if single.shape != (WIDTH,) or not (np.isfinite(single).all() and np.isfinite(line).all()):
            raise ValueError("its weights have the wrong shape or are not finite")
        settings = header["featurizer"]
        keywords = tuple(map(str, settings["keywords"]))
        featurizer = Featurizer(settings["kind"], keywords, bool(settings["entities"]))
        bias, slope, offset = map(float, line)
        return cls(
            featurizer, single, bias, slope, offset, dict(header["note"]), bool(header["per_cost"])
        )

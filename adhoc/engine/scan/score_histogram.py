"""Orders the passages of a corpus without holding them.

A passage's *place* is its level, by its chance of a fact, plus a fraction from its digest that
breaks ties. The characters at each level then tell where to cut for any share. A query divides the
chance by the cost; here that would fill the share with fragments, whose context costs the most.
"""

import zlib
from base64 import b64decode, b64encode

import numpy as np
from numpy.typing import NDArray

from relpredict.features import Floats

LEVELS = 256
LEVELS_PER_LOG = 14  # so a level's chances are within 7.4% of each other
ROUNDS = (0.01, 0.03, 0.1, 0.3)
"""Every shard is read down to one of these shares before any goes on to the next."""


def places_of(chances: Floats, digests: NDArray[np.int64]) -> Floats:
    logs = np.log(np.maximum(chances, 1e-30))
    levels = np.clip(np.floor(LEVELS + LEVELS_PER_LOG * logs), 0, LEVELS - 1)
    places: Floats = levels + (digests & 0xFFFFFF) / 0x1000000
    return places


def pack(places: Floats, characters: NDArray[np.integer]) -> str:
    """The characters at each level, in a few hundred bytes."""
    sizes = np.bincount(places.astype(np.intp), characters, LEVELS).astype("<u4")
    return b64encode(zlib.compress(sizes.tobytes())).decode()


def unpack(packed: str) -> Floats:
    return np.frombuffer(zlib.decompress(b64decode(packed)), "<u4").astype(np.float64)


def between(sizes: Floats, low: float, high: float) -> float:
    """About how many characters have places from `low` up to `high`."""
    levels = np.arange(LEVELS)
    return float(sizes @ (np.minimum(levels + 1, high) - np.maximum(levels, low)).clip(0))


def cut_for(sizes: Floats, share: float) -> float:
    """The place above which that share of the characters lies."""
    above = sizes[::-1].cumsum()[::-1]
    wanted = share * above[0]
    if share >= 1 or not wanted:
        return 0.0
    level = int(np.flatnonzero(above >= wanted)[-1])
    return level + float(above[level] - wanted) / float(sizes[level])

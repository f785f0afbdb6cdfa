"""Finds the documents of different shards that have one address.

The store takes them for versions of one page, so each needs an address of its own.
"""

from base64 import b64decode, b64encode
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from adhoc.store.database import digest


def packed(urls: Iterable[str]) -> str:
    """A digest of each address that is not made from a file's path."""
    return _pack(np.array([digest(url) for url in urls if not url.startswith("file:")], "<i8"))


def shared_among(addresses: Sequence[str]) -> list[str]:
    """Of each shard's packed addresses, those that stand more than once in all."""
    owns = [_unpack(each) for each in addresses]
    digests, counts = np.unique(np.concatenate([_unpack(""), *owns]), return_counts=True)
    shared = frozenset(digests[counts > 1].tolist())
    return [_pack(np.array(sorted(shared.intersection(own.tolist())), "<i8")) for own in owns]


class SharedAddresses:
    def __init__(self, shared: str) -> None:
        self._digests = frozenset(_unpack(shared).tolist())

    def __contains__(self, url: str) -> bool:
        return digest(url) in self._digests


def _pack(digests: NDArray[np.int64]) -> str:
    return b64encode(digests.tobytes()).decode()


def _unpack(text: str) -> NDArray[np.int64]:
    return np.frombuffer(b64decode(text), "<i8")

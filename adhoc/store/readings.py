"""The extractors' raw answers, kept so that no passage is read twice."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from adhoc.model.mention import Finding
from adhoc.store.database import HOME, NUMBERS, Database, digest, to_json

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_COLUMNS = {"reader": "BIGINT", "digest": "BIGINT", "findings": "VARCHAR"}


@dataclass(frozen=True, slots=True)
class Reading:
    digest: int
    """The passage's."""
    fingerprint: str
    """The relation's."""
    extractor: str
    """Its name and version."""
    findings: Sequence[Finding]


@lru_cache(maxsize=256)
def reader_of(fingerprint: str, extractor: str) -> int:
    return digest(fingerprint, extractor)


def _fields(finding: Finding) -> list[object]:
    spans, confidence = dict(finding.spans), float(finding.confidence)
    return [spans, confidence, finding.patterns, finding.present, finding.follows]


def _finding(
    spans: dict[str, str], confidence: float, patterns: Sequence[str] = (), *rest: Any
) -> Finding:
    return Finding(spans, confidence, tuple(patterns), *rest)


class ReadingTable:
    def __init__(self, db: Database) -> None:
        self._db = db

    def save(self, readings: Iterable[Reading]) -> None:
        rows = [
            (
                reader_of(reading.fingerprint, reading.extractor),
                reading.digest,
                to_json([_fields(finding) for finding in reading.findings]),
            )
            for reading in readings
        ]
        self._db.insert("adhoc_readings", _COLUMNS, rows)

    def digests(self, fingerprint: str, extractor: str) -> "NDArray[np.int64]":
        """Those of all the passages that were read."""
        query = f"SELECT digest FROM {HOME}.adhoc_readings WHERE reader = ?"
        rows = self._db.connection.execute(query, [reader_of(fingerprint, extractor)])
        return rows.fetchnumpy()["digest"].astype("int64")

    def lookup(
        self, fingerprint: str, extractor: str, digests: Iterable[int]
    ) -> dict[int, list[Finding]]:
        """The findings of those passages that were read."""
        rows = self._db.run_for(
            list(digests),
            f"SELECT digest, findings FROM {HOME}.adhoc_readings"
            f" WHERE digest IN {NUMBERS} AND reader = $2",
            reader_of(fingerprint, extractor),
        )
        return {
            passage: [] if text == "[]" else [_finding(*fields) for fields in json.loads(text)]
            for passage, text in rows
        }

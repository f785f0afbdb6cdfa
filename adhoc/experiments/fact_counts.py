"""How many facts an extractor finds in passages, cached on disk so that none is read twice."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from adhoc.engine import tasks
from adhoc.engine.resources import Resources
from adhoc.engine.workers import blaming
from adhoc.model.errors import AdhocError
from adhoc.model.folders import cache_folder
from adhoc.model.page import Passage
from adhoc.model.relation import Relation

CHUNK = 64
_TABLE = """CREATE TABLE IF NOT EXISTS answers (
    extractor TEXT, relation TEXT, passage INTEGER, facts INTEGER, seconds REAL,
    PRIMARY KEY (extractor, relation, passage)) WITHOUT ROWID"""


@dataclass(frozen=True, slots=True)
class FactCounts:
    facts: NDArray[np.int64]
    failed: NDArray[np.bool_]
    """Where the extractor gave no answer; `facts` is 0 there."""
    seconds: float
    """What reading them all takes with every worker busy, whether it was done now or before."""


class Labeller:
    def __init__(self, resources: Resources, file: Path | None = None) -> None:
        self.extractor = resources.settings.extractor
        self.read_afresh = 0
        self._readers = resources.readers
        self._file = file or cache_folder() / "answers.sqlite"

    @cached_property
    def version(self) -> str:
        with blaming(f"the extractor {self.extractor}"):
            return self._readers.submit(tasks.extractor_version, self.extractor).result()

    def label(
        self, relation: Relation, passages: Sequence[Passage], on_progress: Callable[[int], None]
    ) -> FactCounts:
        """Tells `on_progress` how many are done. An interrupted call keeps what it had read."""
        digests = [passage.digest for passage in passages]
        key = self.version, relation.fingerprint
        with self._cache() as cache, blaming(f"the extractor {self.extractor}"):
            rows = cache.execute("SELECT * FROM answers WHERE extractor = ? AND relation = ?", key)
            known = {digest: (facts, seconds) for _, _, digest, facts, seconds in rows}
            new = list(
                {d: p for d, p in zip(digests, passages, strict=True) if d not in known}.values()
            )
            on_progress(done := len(passages) - len(new))
            chunks = (new[first : first + CHUNK] for first in range(0, len(new), CHUNK))
            submit = partial(self._readers.submit, tasks.read, self.extractor, relation)
            for chunk, future in self._readers.in_order(submit, chunks):
                readings, seconds = future.result()
                answered = {
                    passage.digest: (len(found), seconds / len(chunk))
                    for passage, found in zip(chunk, readings.findings, strict=True)
                    if found is not None
                }
                with cache:
                    cache.executemany(
                        "INSERT OR REPLACE INTO answers VALUES (?, ?, ?, ?, ?)",
                        [(*key, digest, *answer) for digest, answer in answered.items()],
                    )
                known |= answered
                self.read_afresh += len(chunk)
                on_progress(done := done + len(chunk))
        failed = np.array([digest not in known for digest in digests], np.bool_)
        if passages and failed.all():
            raise AdhocError(f"the extractor {self.extractor} could not read any passage")
        facts, costs = np.array([known.get(d, (0, 0.0)) for d in digests]).reshape(-1, 2).T
        return FactCounts(facts.astype(np.int64), failed, float(costs.sum()) / self._readers.size)

    @contextmanager
    def _cache(self) -> Iterator[sqlite3.Connection]:
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._file)) as cache:
                cache.execute(_TABLE)
                yield cache
        except (OSError, sqlite3.Error) as error:
            raise AdhocError(f"cannot keep answers in the cache {self._file}: {error}") from error

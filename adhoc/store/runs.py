"""The record of runs, their searches and how far they got with each name."""

from collections.abc import Iterable

from adhoc.model.run import Coverage, RunRecord, SearchRecord, Stop
from adhoc.store.database import HOME, Database

_SEARCHES = {
    "run_id": "BIGINT",
    **dict.fromkeys(["backend", "relation", "query", "cursor", "error", "status"], "VARCHAR"),
    "urls": "VARCHAR[]",
}
_COVERAGE = {
    "run_id": "BIGINT",
    **dict.fromkeys(["relation", "name", "status", "matched"], "VARCHAR"),
    "candidates": "VARCHAR[]",
}


class Runs:
    def __init__(self, db: Database) -> None:
        self._db = db

    def start(self, statement: str) -> int:
        """The run reads as interrupted until it finishes, which a killed one never does."""
        with self._db.transaction():
            [run_id] = self._db.next_ids("adhoc_run_ids", 1)
            self._db.run(
                f"INSERT INTO {HOME}.runs VALUES (?, ?, now(), 0, '{Stop.INTERRUPTED}', 0, 0, 0)",
                run_id,
                statement,
            )
        return run_id

    def count_facts(self, run_id: int, seconds: float, new_facts: int) -> None:
        self._db.run(
            f"UPDATE {HOME}.runs SET seconds = ?, new_facts = new_facts + ? WHERE run_id = ?",
            seconds,
            new_facts,
            run_id,
        )

    def finish(self, record: RunRecord, coverage: Iterable[Coverage] = ()) -> None:
        with self._db.transaction():
            self._db.run(
                f"UPDATE {HOME}.runs SET seconds = ?, stop_reason = ?, pages_seen = ?,"
                " pages_read = ?, new_facts = ? WHERE run_id = ?",
                record.seconds,
                record.stop_reason.value,
                record.pages_seen,
                record.pages_read,
                record.new_facts,
                record.run_id,
            )
            rows = [
                (record.run_id, c.relation, c.name, c.status, c.matched, c.candidates or None)
                for c in coverage
            ]
            self._db.insert("coverage", _COVERAGE, rows)

    def save_searches(self, run_id: int, searches: Iterable[SearchRecord]) -> None:
        rows = []
        for s in searches:
            status = "ok" if s.error is None else "failed"
            rows.append((run_id, s.backend, s.relation, s.query, s.cursor, s.error, status, s.urls))
        self._db.insert("searches", _SEARCHES, rows)

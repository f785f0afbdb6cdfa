"""How far scans have got with each shard of a corpus, and what they could not read."""

import json
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from adhoc.model.page import Skipped
from adhoc.store.database import HOME, NUMBERS, Database, to_json

_PLACE = {"corpus": "VARCHAR", "shard": "BIGINT"}
_STATES = _PLACE | {"relation": "VARCHAR", "state": "VARCHAR"}
_UNREADABLE = _PLACE | {"url": "VARCHAR", "reason": "VARCHAR"}

States = Mapping[int, Any]
"""By shard, anything that JSON can hold."""


class Scans:
    """A shard has one state of its own, under the relation '', and one for each relation."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def load(self, corpus: str, relation: str = "") -> States:
        rows = self._db.run(
            f"SELECT shard, state FROM {HOME}.adhoc_scans WHERE corpus = ? AND relation = ?",
            corpus,
            relation,
        )
        return {shard: json.loads(state) for shard, state in rows}

    def save(
        self,
        corpus: str,
        states: Mapping[str, States],
        unreadable: Mapping[int, Iterable[Skipped]],
    ) -> None:
        """`states` is by relation. Both replace what was stored for their shards."""
        with self._db.transaction():
            for relation, own in states.items():
                self._delete("adhoc_scans", corpus, own, "AND relation = $3", relation)
                rows = [(corpus, shard, relation, to_json(state)) for shard, state in own.items()]
                self._db.insert("adhoc_scans", _STATES, rows)
            self._delete("unreadable", corpus, unreadable)
            listed = [
                (corpus, shard, each.url, each.reason)
                for shard, own in unreadable.items()
                for each in own
            ]
            self._db.insert("unreadable", _UNREADABLE, listed)

    def forget(self, corpus: str, shards: Collection[int]) -> None:
        with self._db.transaction():
            for table in ("adhoc_scans", "unreadable"):
                self._delete(table, corpus, shards)

    def unreadable(self, corpus: str, most: int) -> tuple[list[Skipped], int]:
        """The first few, and how many there are."""
        source = f"FROM {HOME}.unreadable WHERE corpus = ?"
        [(count,)] = self._db.run(f"SELECT count(*) {source}", corpus)
        order = "split_part(url, '#', 1) ASC, length(url) ASC, url ASC"  # line 9 before line 10
        rows = self._db.run(f"SELECT url, reason {source} ORDER BY {order} LIMIT {most}", corpus)
        return [Skipped(*row) for row in rows], count

    def _delete(
        self, table: str, corpus: str, shards: Collection[int], also: str = "", *values: str
    ) -> None:
        where = f"shard IN {NUMBERS} AND corpus = $2 {also}"
        self._db.run_for(shards, f"DELETE FROM {HOME}.{table} WHERE {where}", corpus, *values)

"""What CONTINUE and --new remember from one process to the next."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from adhoc.store.database import HOME, Database, digest, to_json

_PLAIN = (str, int, float, bool, type(None))


@dataclass(frozen=True, slots=True)
class LastQuery:
    statement: str
    params: Mapping[str, Any] | Sequence[Any] | None
    state: Any
    """The engine's own, as JSON data."""


class History:
    def __init__(self, db: Database) -> None:
        self._db = db

    def save_last(self, query: LastQuery) -> None:
        params = _convert(query.params, self._encode)
        self._db.save_setting("last_query", [query.statement, params, query.state])

    def last(self) -> LastQuery | None:
        if (saved := self._db.setting("last_query")) is None:
            return None
        statement, params, state = saved
        return LastQuery(statement, _convert(params, self._decode), state)

    def _encode(self, value: object) -> object:
        """What JSON has no type for, such as a date, is kept as DuckDB's text and type."""
        if isinstance(value, _PLAIN):
            return value
        return self._db.run("SELECT v::VARCHAR, typeof(v) FROM (SELECT ? AS v)", value)[0]

    def _decode(self, saved: Any) -> object:
        if isinstance(saved, _PLAIN):
            return saved
        text, kind = saved
        return self._db.run(f"SELECT CAST(? AS {self._db.connection.dtype(kind)})", text)[0][0]

    def unseen(self, statement: str, hashes: Iterable[int]) -> set[int]:
        """Those hashes of rows that the statement has not returned before."""
        rows = self._db.run(
            f"SELECT row_hash FROM {HOME}.adhoc_returned WHERE statement = ?", digest(statement)
        )
        return set(hashes).difference(row_hash for (row_hash,) in rows)

    def remember(self, statement: str, hashes: Iterable[int]) -> None:
        with self._db.transaction():
            self._db.run(
                f"INSERT INTO {HOME}.adhoc_returned SELECT ?, unnest(?::JSON::BIGINT[])",
                digest(statement),
                to_json(list(self.unseen(statement, hashes))),
            )


def _convert(params: Any, convert: Any) -> Any:
    if isinstance(params, Mapping):
        return {name: convert(value) for name, value in params.items()}
    return None if params is None else [convert(value) for value in params]

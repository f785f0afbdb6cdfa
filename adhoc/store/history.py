"""What CONTINUE and --new remember from one process to the next."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from adhoc.store.database import HOME, NUMBERS, Database, digest, to_json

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

    def returned(self, statement: str) -> set[int]:
        """The hashes of the rows that the statement has returned."""
        query = f"SELECT row_hash FROM {HOME}.adhoc_returned WHERE statement = ?"
        return {row_hash for (row_hash,) in self._db.run(query, digest(statement))}

    def unseen(self, statement: str, hashes: Iterable[int]) -> set[int]:
        return set(hashes) - self.returned(statement)

    def remember(
        self, statement: str, hashes: Iterable[int], instead_of: Iterable[int] = ()
    ) -> None:
        with self._db.transaction():
            self._db.run_for(
                list(instead_of),
                f"DELETE FROM {HOME}.adhoc_returned WHERE row_hash IN {NUMBERS} AND statement = $2",
                digest(statement),
            )
            self._db.run(
                f"INSERT INTO {HOME}.adhoc_returned SELECT ?, unnest(?::JSON::BIGINT[])",
                digest(statement),
                to_json(list(self.unseen(statement, hashes))),
            )

    def note_respellings(self, pairs: Collection[Sequence[str]]) -> None:
        """Each is a text that views show, with the one that they showed for the same value."""
        self._db.insert("adhoc_respellings", {"spelling": "VARCHAR", "former": "VARCHAR"}, [*pairs])

    def former_spellings(self) -> dict[str, list[str]]:
        query = f"SELECT spelling, list(DISTINCT former) FROM {HOME}.adhoc_respellings GROUP BY 1"
        return dict(self._db.run(query))

    def note_turned(self, fact_ids: set[int]) -> None:
        if fact_ids:
            self._db.save_setting("turned_facts", sorted(fact_ids | self.turned()))

    def turned(self) -> set[int]:
        """The symmetric facts that views once showed the other way round."""
        return set(self._db.setting("turned_facts") or ())

    def note_new_columns(self, names: Iterable[str]) -> None:
        self._db.save_setting("new_columns", sorted(names))

    def new_columns(self) -> set[str]:
        """Those that views gained in an upgrade, which rows returned before it did not have."""
        return set(self._db.setting("new_columns") or ())


def _convert(params: Any, convert: Any) -> Any:
    if isinstance(params, Mapping):
        return {name: convert(value) for name, value in params.items()}
    return None if params is None else [convert(value) for value in params]

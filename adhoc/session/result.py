"""A statement's answer."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import duckdb

if TYPE_CHECKING:
    from adhoc.engine.report import Run


@dataclass(frozen=True)
class Result:
    """Holds its rows in memory, for as long as its session is open."""

    relation: duckdb.DuckDBPyRelation | None = None
    """None for a statement that gives no rows."""
    columns: tuple[str, ...] = ()
    """As DuckDB names them, repeats included; `relation` has to number those."""
    run: "Run | None" = None
    """None when nothing was gathered."""
    notes: tuple[str, ...] = ()
    """What a reader of the answer should know about it."""

    def fetchall(self) -> list[tuple[Any, ...]]:
        return [] if self.relation is None else self.relation.fetchall()

    def df(self) -> Any:
        return self._rows().df()

    def arrow(self) -> Any:
        return self._rows().to_arrow_table()

    def _rows(self) -> duckdb.DuckDBPyRelation:
        return duckdb.sql("SELECT NULL WHERE false") if self.relation is None else self.relation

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
    statement: str = ""

    @property
    def row_count(self) -> int:
        return 0 if self.relation is None else len(self.relation)

    def texts(self, limit: int | None = None) -> list[tuple[str | None, ...]]:
        if self.relation is None:
            return []
        return self.relation.project("COLUMNS(*)::VARCHAR").fetchall()[:limit]

    def fetchall(self) -> list[tuple[Any, ...]]:
        return [] if self.relation is None else self.relation.fetchall()

    def df(self) -> Any:
        return self._rows().df()

    def arrow(self) -> Any:
        return self._rows().to_arrow_table()

    def _rows(self) -> duckdb.DuckDBPyRelation:
        return duckdb.sql("SELECT NULL WHERE false") if self.relation is None else self.relation

"""A statement's answer."""

import html
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import duckdb

from adhoc.model.errors import AdhocError
from adhoc.model.plurals import counted
from adhoc.model.relation import Relation
from adhoc.session.readable import Content, Texts, contents_of, declared_types, readable_rows
from adhoc.session.text import plain, plain_line
from adhoc.sql.plan import Plan

if TYPE_CHECKING:
    from adhoc.engine.report import Run

SHOWN_ROWS = 20
SHOWN_CHARACTERS = 40


@dataclass(frozen=True)
class Question:
    """What was asked, for tracing the rows later."""

    sql: str
    """As the user wrote it, without WITHIN."""
    params: Mapping[str, object]
    plan: Plan
    frames: Mapping[str, object]
    """The caller's DataFrames that it names."""


@dataclass(frozen=True, repr=False)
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
    question: Question | None = None
    hold: Callable[[], AbstractContextManager[object]] = field(default=nullcontext)
    """Takes the session's connection, on which `relation` is read."""

    @contextmanager
    def rows(self) -> Iterator[duckdb.DuckDBPyRelation]:
        """The relation, for one thread at a time."""
        if self.relation is None:
            raise AdhocError("the statement gives no rows")
        with self.hold():
            yield self.relation

    @property
    def row_count(self) -> int:
        if self.relation is None:
            return 0
        with self.rows() as rows:
            return len(rows)

    def fetchall(self) -> list[tuple[Any, ...]]:
        if self.relation is None:
            return []
        with self.rows() as rows:
            return rows.fetchall()

    def texts(self, limit: int | None = None) -> list[Texts]:
        """Each value as DuckDB prints it."""
        if self.relation is None:
            return []
        with self.rows() as rows:
            first = rows if limit is None else rows.limit(limit)
            return first.project("COLUMNS(*)::VARCHAR").fetchall()

    @property
    def relations(self) -> list[Relation]:
        """Those that the statement reads."""
        demands = self.question.plan.demands if self.question else ()
        return [demand.relation for demand in demands]

    @cached_property
    def contents(self) -> list[Content]:
        """What each column holds."""
        with self.rows() as rows:
            return contents_of(rows, declared_types(self.relations))

    def readable(self, limit: int | None = None) -> list[Texts]:
        """Each value as people read it: quantities have separators."""
        return [] if self.relation is None else readable_rows(self.texts(limit), self.contents)

    def df(self) -> Any:
        """A pandas DataFrame."""
        _require("pandas", "df")
        with self.rows() as rows:
            return rows.df()

    def arrow(self) -> Any:
        """A pyarrow Table."""
        _require("pyarrow", "arrow")
        with self.rows() as rows:
            return rows.to_arrow_table()

    def __repr__(self) -> str:
        table, remarks = self._preview()
        table = [[_cut(cell) for cell in row] for row in table]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        table[1:1] = [["─" * width for width in widths]] if table else []
        lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)
        return "\n".join([*lines, *remarks])

    def _repr_html_(self) -> str:
        table, remarks = self._preview()
        rows = (
            "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row)
            for tag, row in zip(["th", *["td"] * SHOWN_ROWS], table, strict=False)
        )
        # The classes keep a notebook from reading two dollar signs as mathematics.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"
            f"{''.join(f'<p>{html.escape(remark)}</p>' for remark in remarks)}</div>"
        )

    def _preview(self) -> tuple[list[list[str]], list[str]]:
        try:
            count, rows = self.row_count, self.readable(SHOWN_ROWS)
        except AdhocError as error:
            return [], [f"<Result: {plain(str(error))}>"]
        status = "Done" if self.relation is None else counted(count, "row")
        if count > len(rows):
            status += f" ({len(rows)} shown)"
        if run := self.run:
            found = counted(run.new_facts, "new fact")
            status += f"; {found} in {run.seconds:.1f} s ({run.stop_reason})"
        shown = (row for row in [self.columns, *rows] if row)
        table = [["NULL" if cell is None else plain_line(cell) for cell in row] for row in shown]
        return table, [status, *map(plain, self.notes)]


def _cut(text: str) -> str:
    return text if len(text) <= SHOWN_CHARACTERS else f"{text[: SHOWN_CHARACTERS - 1]}…"


def _require(package: str, method: str) -> None:
    if find_spec(package) is None:
        raise AdhocError(f".{method}() needs {package}: pip install {package}")

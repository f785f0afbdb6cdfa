"""Lets a statement name the caller's DataFrames, as DuckDB does.

DuckDB's own look-up sees only the Python frame that calls it, which here is never the user's.
"""

import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress

import duckdb

from adhoc.sql.catalog import Catalog
from adhoc.sql.tokens import tokenize

_LIBRARIES = ("pandas", "polars", "pyarrow")
_TABLES = ("DataFrame", "LazyFrame", "Table", "RecordBatch")


def callers_frames() -> dict[str, object]:
    """By variable, those of the code that called this function's caller."""
    caller = sys._getframe(2)
    variables = {**caller.f_globals, **caller.f_locals}
    return {name: value for name, value in variables.items() if _is_table(type(value))}


def _is_table(kind: type) -> bool:
    return any(
        base.__name__ in _TABLES and base.__module__.partition(".")[0] in _LIBRARIES
        for base in kind.__mro__
    )


def named_in(sql: str, frames: Mapping[str, object]) -> dict[str, object]:
    names = {token.unquoted for token in tokenize(sql) if token.is_name} if frames else set()
    return {name: frame for name, frame in frames.items() if name in names}


@contextmanager
def visible(frames: Mapping[str, object], connection: duckdb.DuckDBPyConnection) -> Iterator[None]:
    """A table or view of the same name comes first, unless it is one of ours that gives way."""

    def forget(name: str) -> None:
        with suppress(duckdb.TransactionException):  # the ROLLBACK to come removes it
            connection.unregister(name)

    catalog = Catalog(connection, {})
    free = [name for name in frames if catalog.is_free(name)]
    with ExitStack() as stack:
        for name in free:
            connection.register(name, frames[name])
            stack.callback(forget, name)
        yield

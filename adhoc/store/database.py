"""The session's DuckDB connection, and the file that is attached to it for a statement."""

import hashlib
import json
import os
import re
import shutil
import tempfile
import time
import weakref
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import duckdb

from adhoc.model.errors import AdhocError
from adhoc.model.folders import expanded

CATALOG = "adhoc"
HOME = f"{CATALOG}.main"
"""Qualifies our tables, which a user's temp table or USE could otherwise hide."""
MEMORY = ":memory:"
_STORAGE_VERSION = "v1.4.0"
_RETRY_SECONDS = 0.05

Row = tuple[Any, ...]
NUMBERS = "(SELECT unnest($1::VARCHAR::BIGINT[]))"
"""As `integers`, for the statements of `Database.run_for`, which are parsed only once."""


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def integers(numbers: Iterable[int]) -> str:
    """The right side of an IN. For a list of constants, DuckDB would read every row in full."""
    return f"(SELECT unnest('[{','.join(map(str, numbers))}]'::JSON::BIGINT[]))"


def storable(text: str) -> str:
    """Without lone surrogates, which UTF-8 cannot hold."""
    return text.encode(errors="replace").decode()


_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=str)


def to_json(data: object) -> str:
    return storable(_ENCODER.encode(data))


def digest(*parts: object) -> int:
    """A BIGINT that stands for the parts, since integers are what DuckDB looks up quickest."""
    raw = hashlib.blake2b(to_json(parts).encode(), digest_size=8).digest()
    return int.from_bytes(raw, signed=True)


def json_rows(columns: Mapping[str, str]) -> str:
    """A query for the rows in one JSON parameter, which is far quicker than a parameter a value."""
    shape = literal(to_json({f"c{i}": [kind] for i, kind in enumerate(columns.values())}))
    names = ", ".join(f"unnest(r.c{i}) AS {identifier(name)}" for i, name in enumerate(columns))
    return f"SELECT {names} FROM (SELECT from_json_strict(?, {shape}) AS r)"


def json_parameter(rows: Iterable[Sequence[object]]) -> str:
    """By column, which is quicker to write and to read than by row."""
    columns = {f"c{i}": values for i, values in enumerate(zip(*rows, strict=True))}
    return to_json(columns or None)


class Database:
    def __init__(self, path: str | Path, patience: float) -> None:
        self.path = None if str(path) == MEMORY else expanded(path).absolute()
        self.patience = patience
        self.connection = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "storage_compatibility_version": _STORAGE_VERSION,
            }
        )
        self._parsed = lru_cache(maxsize=256)(self.connection.extract_statements)
        """A commit runs the same statements each time, and parsing is a quarter of their cost."""
        self.is_attached = False
        self.read_only = False
        self._writing = False
        self._copy: Path | None = None
        self._remove_copy: Callable[[], object] = lambda: None

    def __str__(self) -> str:
        return str(self.path or MEMORY)

    def attach(self) -> None:
        path = self.path
        if path and path.is_dir():
            raise AdhocError(f"The database {path} is a folder; name a file.")
        if path and not path.parent.is_dir():
            raise AdhocError(f"Cannot make the database {path}: there is no folder {path.parent}.")
        # Writing also needs the folder, for the write-ahead log.
        self.read_only = self._copy is not None or bool(
            path and path.exists() and not all(os.access(p, os.W_OK) for p in (path, path.parent))
        )
        self._attach(str(self._copy or self))

    def _attach(self, name: str) -> None:
        options = "TYPE duckdb, READ_ONLY" if self.read_only else "TYPE duckdb"
        give_up = time.monotonic() + self.patience
        while not self.is_attached:
            try:
                self.connection.execute(f"ATTACH {literal(name)} AS {CATALOG} ({options})")
                self.is_attached = True
            except duckdb.Error as error:
                holder = _holder(str(error))
                if holder is None:
                    raise AdhocError(f"Cannot open the database {self}: {error}") from error
                if time.monotonic() >= give_up:
                    raise AdhocError(
                        f"The database {self} is in use by {holder}. Try again when that is done."
                    ) from error
                time.sleep(_RETRY_SECONDS)
        self.connection.execute(f"USE {CATALOG}")

    @contextmanager
    def writing_to_a_copy(self) -> Iterator[None]:
        """From here on, a temporary copy stands in for a read-only file."""
        assert self.path
        self.detach()
        folder = Path(tempfile.mkdtemp(prefix="adhoc-"))
        self._remove_copy = weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        for source in (self.path, self.path.with_name(f"{self.path.name}.wal")):
            if source.exists():
                shutil.copyfile(source, folder / source.name)
        self.read_only = False
        self._attach(str(folder / self.path.name))
        try:
            yield
            self._copy = folder / self.path.name
        finally:
            self.detach()
            self.attach()

    def detach(self) -> None:
        """Let go of the file, unless that would end the user's transaction."""
        if self.path and self.is_attached and not self.in_transaction():
            self.is_attached = False
            try:
                self.connection.execute(f"USE memory; DETACH DATABASE IF EXISTS {CATALOG}")
            except duckdb.IOException as error:  # as on a full disk; it is detached all the same
                raise AdhocError(
                    f"The database {self} could not be written: "
                    f"{str(error).rpartition(': ')[2]}. What was committed is safe in it and its "
                    ".wal file: keep both, make room, and run the same command again."
                ) from error

    def close(self) -> None:
        self.connection.close()
        self._remove_copy()
        self.is_attached = False

    def in_transaction(self) -> bool:
        """Outside BEGIN each statement is a transaction of its own, with a new id."""
        try:
            first, second = (self.connection.execute(_TRANSACTION).fetchall() for _ in range(2))
        except duckdb.TransactionException:
            return True
        return first == second

    def is_aborted(self) -> bool:
        """Whether an error has left the user's transaction good only for ROLLBACK."""
        try:
            self.connection.execute(_TRANSACTION)
        except duckdb.TransactionException:
            return True
        return False

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. Inside another transaction, ours or the user's, it is part of that."""
        if self.read_only:
            raise AdhocError(f"The database {self} is read-only, so nothing can be stored in it.")
        if self._writing or self.in_transaction():
            yield
            return
        self.run("BEGIN")
        self._writing = True
        try:
            yield
        except BaseException:
            self.connection.rollback()
            raise
        finally:
            self._writing = False
        self.run("COMMIT")

    def run(self, sql: str, *parameters: object) -> list[Row]:
        texts = [storable(p) if isinstance(p, str) else p for p in parameters]
        try:
            statement = self._parsed(sql)[0] if texts else sql
            return self.connection.execute(statement, texts).fetchall()
        except duckdb.InterruptException:
            raise
        except duckdb.Error as error:
            raise AdhocError(f"The database {self} failed: {error}") from error

    def run_for(self, numbers: Collection[int], sql: str, *parameters: object) -> list[Row]:
        """Runs a statement with `IN {NUMBERS}`, unless there are no numbers."""
        return self.run(sql, to_json([*numbers]), *parameters) if numbers else []

    def select(
        self, table: str, columns: Iterable[str], by: str, numbers: Collection[int]
    ) -> list[Row]:
        """Of the rows that have one of these numbers in the column `by`."""
        source = f"{HOME}.{identifier(table)} WHERE {by} IN {NUMBERS}"
        return self.run_for(numbers, f"SELECT {', '.join(columns)} FROM {source}")

    def delete(self, table: str, by: str, numbers: Collection[int]) -> None:
        self.run_for(numbers, f"DELETE FROM {HOME}.{identifier(table)} WHERE {by} IN {NUMBERS}")

    def insert(
        self, table: str, columns: Mapping[str, str], rows: Sequence[Sequence[object]]
    ) -> None:
        if rows:
            self.run(
                f"INSERT INTO {HOME}.{identifier(table)} BY NAME {json_rows(columns)}",
                json_parameter(rows),
            )

    def next_ids(self, sequence: str, count: int) -> list[int]:
        if not count:
            return []
        rows = self.run(f"SELECT nextval('{HOME}.{sequence}') FROM range(?)", count)
        return sorted(number for (number,) in rows)

    def setting(self, name: str) -> Any:
        rows = self.run(f"SELECT value FROM {HOME}.adhoc_meta WHERE name = ?", name)
        return json.loads(rows[0][0]) if rows else None

    def save_setting(self, name: str, value: object) -> None:
        with self.transaction():
            self.run(f"DELETE FROM {HOME}.adhoc_meta WHERE name = ?", name)
            self.run(f"INSERT INTO {HOME}.adhoc_meta VALUES (?, ?)", name, to_json(value))


_TRANSACTION = "SELECT txid_current()"


def _holder(message: str) -> str | None:
    """Who has the file, when DuckDB's message says that someone does."""
    if "Unique file handle conflict" in message:
        return "another connection of this process"
    if match := re.search(r"(?:lock is held in|already open in)\s+(.*?PID \d+\)?)", message, re.S):
        return match[1]
    return "another process" if "Could not set lock" in message else None

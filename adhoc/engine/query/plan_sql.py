"""The SQL that runs while gathering: names for joins, the stop test, and rows to stream."""

import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

import duckdb

from adhoc.engine.query.rows import Row, new_rows
from adhoc.engine.report import RowsFound
from adhoc.engine.writer import Writer
from adhoc.model.demand import NameQuery
from adhoc.model.errors import AdhocError
from adhoc.sql.join_names import fetch_names
from adhoc.sql.plan import Plan

T = TypeVar("T")

MOST_STREAMED = 10_000  # rows; comparing more would hold up the deadline


class PlanSql:
    """Runs on the store's thread, and can be interrupted. `emit` is None if nobody watches."""

    def __init__(
        self, plan: Plan, writer: Writer, emit: Callable[[RowsFound], None] | None
    ) -> None:
        self._plan, self._writer, self._emit = plan, writer, emit
        self._connection = writer.store.connection
        self._streamed: list[Row] = []
        self._is_running = False
        self._leaving = threading.Lock()
        self.seconds = 0.0
        """Spent so far."""

    def interrupt(self) -> None:
        """The lock keeps it from hitting the commit that follows on the store's thread."""
        with self._leaving:
            if self._is_running:
                self._connection.interrupt()

    async def read(self, function: Callable[..., T], *arguments: Any) -> T:
        """For work that writes nothing, and so may be cut off."""

        def timed() -> T:
            started, self._is_running = time.monotonic(), True
            try:
                return function(*arguments)
            except duckdb.Error as error:
                raise AdhocError(str(error)) from error
            finally:
                with self._leaving:
                    self._is_running = False
                self.seconds += time.monotonic() - started

        return await self._writer.ask(timed)

    async def names(self, query: NameQuery) -> dict[str, int]:
        return await self.read(fetch_names, self._connection, self._plan, query)

    async def is_limit_reached(self) -> bool:
        if (stop := self._plan.stop) is None:
            return False
        _, [(rows,)] = await self.read(self._answer, stop.sql)
        return bool(rows >= stop.rows)

    async def stream(self) -> None:
        if self._emit and self._plan.stream_sql:
            await self.read(self._stream, self._plan.stream_sql, self._emit)

    def _answer(self, sql: str) -> tuple[tuple[str, ...], list[Row]]:
        cursor = self._connection.execute(sql, self._plan.params_for(sql))
        columns = tuple(column[0] for column in cursor.description)
        return columns, cursor.fetchmany(MOST_STREAMED + 1)

    def _stream(self, sql: str, emit: Callable[[RowsFound], None]) -> None:
        columns, rows = self._answer(sql)
        if len(rows) > MOST_STREAMED:
            self._emit = None
        elif new := new_rows(self._streamed, rows):
            emit(RowsFound(columns, new))
        self._streamed = rows

"""The SQL that runs while gathering: names for joins, the stop test, and rows to stream."""

import asyncio
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import duckdb

from adhoc.engine.query.context import Context
from adhoc.engine.query.goals import OPEN_IN_A_JOIN, Goal
from adhoc.engine.query.rows import Row, new_rows
from adhoc.engine.report import RowsFound
from adhoc.model.demand import Demand, Name, NameQuery
from adhoc.model.errors import AdhocError
from adhoc.sql.join_names import fetch_names
from adhoc.sql.plan import Plan

T = TypeVar("T")

SQL_SHARE = 0.08  # of the run's time
MOST_OPEN = 0.3  # more, and new names come faster than they can be followed up
NAMES_A_STEP = 300
CTRL_C_CHECK = 0.02  # seconds
MOST_STREAMED = 10_000  # rows; comparing more would hold up the deadline


class Steering:
    """`promote` is told of each goal that is new or worth more than it was."""

    def __init__(
        self, context: Context, plan: Plan, promote: Callable[[Goal], None], stream: bool
    ) -> None:
        self._context, self._plan, self._promote = context, plan, promote
        self._stream_sql = plan.stream_sql if stream else None
        self._offered: dict[NameQuery, dict[str, None]] = {}
        self._offers: Counter[tuple[int, str, Goal]] = Counter()
        self._streamed: list[Row] = []
        self._mentions_seen = -1
        self._sql_seconds = 0.0
        self._running = self._in_sql = False
        self._leaving_sql = threading.Lock()
        self._queries = dict.fromkeys(q for demand in plan.demands for q in demand.name_queries)
        self.limit_reached = False

    @property
    def is_current(self) -> bool:
        return self._mentions_seen == self._context.mentions and not self._running

    def dispatch(self, idle: bool) -> None:
        """Looks again if there are new mentions, and there is time for it or nothing else to do."""
        affordable = idle or self._sql_seconds <= SQL_SHARE * self._context.seconds
        if affordable and not self._running and not self.is_current:
            self._running = True
            self._context.spawn(self._look(first=self._mentions_seen < 0))

    def interrupt(self) -> None:
        """The lock keeps it from hitting the commit that follows on the store's thread."""
        with self._leaving_sql:
            if self._in_sql:
                self._context.store.connection.interrupt()

    async def read_lists(self, interrupted: threading.Event) -> None:
        """After the run: gets the names of the user's lists that it ended too soon to look at."""
        for query in self._queries:
            if not (query.grows or query in self._offered or interrupted.is_set()):
                work = asyncio.create_task(self._new_names(query))
                while not work.done():
                    await asyncio.wait([work], timeout=CTRL_C_CHECK)
                    if interrupted.is_set():
                        self.interrupt()
                with suppress(AdhocError):  # the answer reads the list too, and tells of a fault
                    work.result()

    def names(self) -> Iterator[tuple[Demand, Name]]:
        """All that are known to be wanted, whether or not they have a goal yet."""
        for demand in self._plan.demands:
            yield from ((demand, name) for name in demand.names)
            for query in demand.name_queries:
                for text in self._offered.get(query, ()):
                    yield demand, Name(query.column, text)

    async def _sql(self, function: Callable[..., T], *arguments: Any) -> T:
        def timed() -> T:
            started, self._in_sql = time.monotonic(), True
            try:
                return function(*arguments)
            except duckdb.Error as error:
                raise AdhocError(str(error)) from error
            finally:
                with self._leaving_sql:
                    self._in_sql = False
                self._sql_seconds += time.monotonic() - started

        return await self._context.in_store(timed)

    async def _look(self, first: bool) -> None:
        plan = self._plan
        self._mentions_seen = self._context.mentions
        if plan.stop:
            _, [(rows,)] = await self._sql(self._answer, plan.stop.sql)
            self.limit_reached = rows >= plan.stop.rows
        for demand in plan.demands if first and not self.limit_reached else ():
            if demand.open:
                self._raise(demand, None, OPEN_IN_A_JOIN if demand.name_queries else 1.0)
            await self._want(demand, demand.names, sides=1, private=False)
        for query in (q for q in self._queries if (first or q.grows) and not self.limit_reached):
            names = await self._new_names(query)
            for demand in (each for each in plan.demands if query in each.name_queries):
                sides = sum(other.column == query.column for other in demand.name_queries)
                await self._want(demand, names, sides, private=query.grows)
        self._favour_the_scarce()
        if self._stream_sql:
            await self._sql(self._stream, self._stream_sql)
        self._running = False

    def _favour_the_scarce(self) -> None:
        """A name from the side that seldom has one is likely to be found on the other sides."""
        goals = self._context.goals
        sides = [demand for demand in self._plan.demands if demand.open and demand.name_queries]
        rates = goals.rates_of_success() if len(sides) > 1 else {}
        for demand in (side for side in sides if side.relation.name in rates):
            scarcity = max(rates.values()) / rates[demand.relation.name]
            goal, worth = goals.goal(demand, None), min(OPEN_IN_A_JOIN * scarcity**2, MOST_OPEN)
            if goal.worth < 1:  # else another use of the relation wants every fact
                goal.worth, has_risen = worth, worth > goal.worth
                if has_risen:
                    self._promote(goal)

    async def _new_names(self, query: NameQuery) -> list[Name]:
        texts = await self._sql(fetch_names, self._context.store.connection, self._plan, query)
        known = self._offered.setdefault(query, {})
        names = [Name(query.column, text) for text in texts if text not in known]
        known.update(dict.fromkeys(texts))
        return names

    async def _want(self, demand: Demand, names: Sequence[Name], sides: int, private: bool) -> None:
        """A name is worth more for each of the join's other `sides` that already has it."""
        context, store = self._context, self._context.store
        if not names:
            return
        hidden: set[str] = set()
        if private and context.resources.web:
            texts = [name.text for name in names]
            hidden = await self._sql(store.private_names, texts, context.resources.indexes)
        stored = {
            column: await self._sql(store.keys_with_facts, demand.relation.name, column)
            for column in {name.column for name in names}
        }
        for number, name in enumerate(names, 1):
            goal = context.goals.goal(demand, name)
            goal.found |= goal.key in stored[name.column] and not (goal.topics or goal.detail)
            goal.private = name.text in hidden
            self._offers[id(demand), name.column, goal] += 1
            self._raise(
                demand, name, min(self._offers[id(demand), name.column, goal] / sides, 1) ** 2
            )
            if number % NAMES_A_STEP == 0:
                context.changed.set()
                await asyncio.sleep(0)

    def _raise(self, demand: Demand, name: Name | None, worth: float) -> None:
        goal = self._context.goals.goal(demand, name)
        if worth > goal.worth:
            goal.worth = worth
            self._promote(goal)

    def _answer(self, sql: str) -> tuple[tuple[str, ...], list[Row]]:
        cursor = self._context.store.connection.execute(sql, self._plan.params_for(sql))
        return tuple(column[0] for column in cursor.description), cursor.fetchmany(
            MOST_STREAMED + 1
        )

    def _stream(self, sql: str) -> None:
        columns, rows = self._answer(sql)
        if len(rows) > MOST_STREAMED:
            self._stream_sql = None
        elif new := new_rows(self._streamed, rows):
            self._context.emit(RowsFound(columns, new))
        self._streamed = rows

"""Runs statements: plan, gather until the deadline, then let DuckDB answer."""

import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import duckdb

from adhoc.engine.options import Options
from adhoc.engine.report import Run, Watcher
from adhoc.model.errors import AdhocError
from adhoc.model.relation import Relation
from adhoc.session.notes import notes_on
from adhoc.session.result import Result
from adhoc.sql.catalog import Catalog
from adhoc.sql.plan import Plan
from adhoc.sql.planner import plan
from adhoc.sql.statements import (
    Continue,
    CreateRelation,
    DropRelation,
    Explain,
    Query,
    parse,
    split_script,
)
from adhoc.store.history import LastQuery
from adhoc.store.store import Store

if TYPE_CHECKING:
    from adhoc.engine.resources import Resources

Params = Mapping[str, object] | Sequence[object] | None


def relations_in(script: str) -> dict[str, Relation]:
    parsed = [parse(statement.text) for statement in split_script(script)]
    return {p.relation.name: p.relation for p in parsed if isinstance(p, CreateRelation)}


def builtin_relations() -> dict[str, Relation]:
    return relations_in(files("adhoc").joinpath("builtin.sql").read_text(encoding="utf-8"))


class Session:
    """One database, with the sources that its statements gather from. See `adhoc.connect`."""

    def __init__(self, db: Path, options: Options) -> None:
        self.options = options
        self.store = Store(db)
        self.store.install(builtin_relations().values())
        self._lock = threading.RLock()
        self._interrupted = threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if "resources" in vars(self):
            self.resources.close()
        self.store.close()

    @cached_property
    def resources(self) -> "Resources":
        from adhoc.engine.resources import Resources

        return Resources(self.options)

    @contextmanager
    def attached(self) -> Iterator[None]:
        """Holds the database file, for one statement of one thread at a time."""
        try:
            with self._lock, self.store.attached():
                yield
        except duckdb.Error as error:
            raise AdhocError(str(error)) from error

    def relations(self) -> dict[str, Relation]:
        with self.attached():
            return self.store.relations()

    def interrupt(self) -> None:
        """From another thread: ends the gathering under way, as Ctrl-C does."""
        self._interrupted.set()

    def sql(self, text: str, params: Params = None, *, watch: Watcher | None = None) -> Result:
        """Runs one statement, or several and gives the last answer."""
        if isinstance(params, Sequence):
            params = {str(number): value for number, value in enumerate(params, 1)}
        result = Result()
        for statement in split_script(text):
            started = time.monotonic()
            with self.attached():
                self._interrupted.clear()
                result = self._execute(statement.text, dict(params or {}), started, watch)
        return result

    def _execute(
        self, text: str, params: dict[str, Any], started: float, watch: Watcher | None
    ) -> Result:
        match parse(text):
            case CreateRelation(relation, replacing):
                self.store.create_relation(relation, replacing)
            case DropRelation(name, if_exists):
                self.store.drop_relation(name, if_exists)
            case Explain(query):
                return self._explain(self._plan(query.sql, params))
            case Query(sql, within):
                planned = self._plan(sql, params)
                run = self._gather(LastQuery(text, params, None), planned, within, started, watch)
                return self._answer(planned, run)
            case Continue(within):
                return self._continue(within, started, watch)
        return Result()

    def _plan(self, sql: str, params: Mapping[str, object], again: bool = False) -> Plan:
        catalog = Catalog(self.store.connection, self.store.relations())
        return plan(sql, catalog, params, again=again)

    def _continue(self, within: float | None, started: float, watch: Watcher | None) -> Result:
        last = self.store.history.last()
        if last is None:
            raise AdhocError("there is nothing to continue: no statement has gathered facts yet")
        query = parse(last.statement)
        assert isinstance(query, Query) and isinstance(last.params, Mapping)
        planned = self._plan(query.sql, last.params, again=True)
        run = self._gather(last, planned, within, started, watch)
        if planned.repeatable:
            return self._answer(planned, run)
        note = "The new facts are stored, but the statement was not run again: it adds to a table."
        return Result(run=run, notes=(note,))

    def _gather(
        self,
        query: LastQuery,
        planned: Plan,
        within: float | None,
        started: float,
        watch: Watcher | None,
    ) -> Run | None:
        budget = self.options.within if within is None else within
        if not planned.demands or not budget:
            return None
        if self.store.in_transaction():
            raise AdhocError(
                "facts cannot be gathered inside a transaction: COMMIT first, or add WITHIN 0s"
            )
        from adhoc.engine.gather import Job, gather

        resources, paused = self.resources, time.monotonic()
        resources.set_up(watch or (lambda _: None))
        started += time.monotonic() - paused
        job = Job(query, planned, budget, started, watch, self._interrupted)
        return gather(self.store, resources, job)

    def _answer(self, planned: Plan, run: Run | None) -> Result:
        connection = self.store.connection
        relation = connection.sql(planned.sql, params=planned.params_for(planned.sql))
        result = Result(run=run)
        if planned.returns_rows and relation is not None:
            result = Result(relation.materialize(), tuple(relation.columns), run)
        if planned.edits_facts:
            self.store.refresh()
        return replace(result, notes=tuple(notes_on(planned, connection)))

    def _explain(self, planned: Plan) -> Result:
        from adhoc.session.explain import explain

        rows = explain(planned, self.store, self.resources)
        steps, details = zip(*rows, strict=True)
        sql = "SELECT unnest(?::VARCHAR[]) AS step, unnest(?::VARCHAR[]) AS detail"
        relation = self.store.connection.sql(sql, params=[list(steps), list(details)])
        return Result(relation.materialize(), ("step", "detail"))

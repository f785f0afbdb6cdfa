"""Runs one statement: plan, gather until the deadline, then let DuckDB answer."""

import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, TypeVar

from adhoc.engine.report import Run, Watcher
from adhoc.engine.wanted_names import asked_companies, lists_of
from adhoc.model.errors import AdhocError
from adhoc.session.copying import run_copy
from adhoc.session.frames import named_in, visible
from adhoc.session.notes import notes_on
from adhoc.session.result import Question, Result
from adhoc.session.stopping import Task
from adhoc.sql.catalog import Catalog
from adhoc.sql.copies import copy_of
from adhoc.sql.plan import Plan
from adhoc.sql.planner import plan
from adhoc.sql.saved_names import mark_saved_names
from adhoc.sql.statement_kinds import Outline
from adhoc.sql.statements import (
    Continue,
    CreateRelation,
    DropRelation,
    Explain,
    LearnRelation,
    Query,
    parse,
)
from adhoc.store.database import CATALOG
from adhoc.store.history import LastQuery
from adhoc.store.store import Store

if TYPE_CHECKING:
    from adhoc.engine.query.page_finder import OwnWork
    from adhoc.engine.resources import Resources

T = TypeVar("T")

_ENDS_TRANSACTION = ("ROLLBACK", "ABORT", "COMMIT", "END")
_NOT_REPEATED = (
    "The new facts are stored, but the statement was not run again: "
    "only a SELECT, a COPY that replaces its file, and CREATE OR REPLACE TABLE are."
)


@dataclass(frozen=True)
class Execution:
    """For use while the store is attached."""

    store: Store
    resources: Callable[[], "Resources"]
    within: float
    frames: Mapping[str, object]
    watch: Watcher | None
    interrupted: threading.Event
    started: float = field(default_factory=time.monotonic)

    def run(self, text: str, params: Mapping[str, object]) -> Result:
        match parse(text):
            case CreateRelation(relation, replacing):
                notes = self.store.create_relation(relation, replacing)
                return Result(statement=text, notes=tuple(notes))
            case DropRelation(name, if_exists):
                self.store.drop_relation(name, if_exists)
            case LearnRelation() as statement:
                return self._learn(statement, LastQuery(text, params, None))
            case Explain(query):
                return replace(self._explain(query.sql, params), statement=text)
            case Query(sql, _) if Outline(sql).verb in _ENDS_TRANSACTION:
                self.store.connection.execute(sql)  # a failed transaction allows no planning
            case Query(sql, within):
                return self._query(LastQuery(text, params, None), sql, within, again=False)
            case Continue(within):
                last = self.store.history.last()
                if last is None:
                    raise AdhocError(
                        "there is nothing to continue: no statement has gathered facts yet"
                    )
                earlier = parse(last.statement)
                if isinstance(earlier, LearnRelation):
                    raise AdhocError(
                        "LEARN RELATION cannot be continued: a query on "
                        f"{earlier.relation.name} searches on with the patterns that it learned"
                    )
                assert isinstance(earlier, Query)
                return self._query(last, earlier.sql, within, again=True)
        return Result(statement=text)

    def gather(self, sql: str, params: Mapping[str, object]) -> Run | None:
        """For a query with no WITHIN, whose answer is not wanted."""
        planned = plan(sql, self._catalog(), params)
        return self._gather(LastQuery(sql, params, None), planned, self.within)

    def _catalog(self) -> Catalog:
        return Catalog(self.store.connection, self.store.relations())

    def _query(self, query: LastQuery, sql: str, within: float | None, again: bool) -> Result:
        assert isinstance(query.params, Mapping)
        frames = named_in(sql, self.frames)
        with visible(frames, self.store.connection):
            planned = plan(sql, self._catalog(), query.params, again=again)
            run = self._gather(query, planned, self.within if within is None else within)
            if run is None and planned.demands:
                self._stoppable(lambda: self._learn_names(planned))
            if again and not planned.repeatable:
                result = Result(notes=(_NOT_REPEATED,))
            else:
                result = self._stoppable(lambda: self._answer(planned))
        question = Question(sql, query.params, planned, frames)
        return replace(result, run=run, statement=query.statement, question=question)

    def _learn_names(self, planned: Plan) -> None:
        if companies := asked_companies(planned, lists_of(planned, self.store)):
            self.store.learn_names(companies)

    def _gather(self, query: LastQuery, planned: Plan, budget: float) -> Run | None:
        # A learned relation whose patterns were all deleted has nothing to be read with.
        demands = tuple(d for d in planned.demands if d.relation.patterns or not d.relation.learned)
        planned = replace(planned, demands=demands)
        if not demands or not budget:
            return None
        return self._run(query, planned, budget)

    def _learn(self, statement: LearnRelation, query: LastQuery) -> Result:
        from adhoc.engine.query.gather import RunFailedError
        from adhoc.learn.learning import Learning
        from adhoc.session.seeds import read_seeds

        assert isinstance(query.params, Mapping)
        budget = self.within if statement.within is None else statement.within
        if not budget:
            raise AdhocError("LEARN RELATION has to search, so it needs time: add WITHIN 1m")
        self.store.check_new_relation(statement.relation)
        with visible(named_in(statement.seeds or "", self.frames), self.store.connection):
            seeds = read_seeds(statement, self.store, self.resources(), query.params)
        patterns = self.store.with_patterns(statement.relation).patterns
        relation = replace(statement.relation, seeds=tuple(seeds), patterns=patterns)
        learning = Learning(relation, statement.filter, statement.iterations)
        run = self._run(query, Plan(""), budget, learning.run, learning.set_up)
        if failure := learning.failure(run):
            raise RunFailedError(failure, run)
        return Result(run=run, statement=query.statement, notes=tuple(learning.notes()))

    def _run(
        self,
        query: LastQuery,
        planned: Plan,
        budget: float,
        work: "OwnWork | None" = None,
        set_up: Callable[[], None] = lambda: None,
    ) -> Run:
        if self.store.in_transaction():
            raise AdhocError(
                "facts cannot be gathered inside a transaction: COMMIT first, or add WITHIN 0s"
            )
        read_only = "FROM duckdb_databases() WHERE database_name = ? AND readonly"
        if self.store.connection.execute(read_only, [CATALOG]).fetchall():
            raise AdhocError(
                "the database is read-only, so facts cannot be gathered into it: "
                "add WITHIN 0s to read what it holds"
            )
        from adhoc.extract.patterns.extractor import require_patterns
        from adhoc.extract.registry import PATTERNS, extractor_for

        paused = time.monotonic()  # making the resources may ask the user for a contact
        resources = self.resources()
        for relation in (demand.relation for demand in planned.demands):
            if extractor_for(relation, resources.settings.extractor) == PATTERNS:
                require_patterns(relation)
        resources.start_workers()
        earlier = (query.state or {}).get("sources", ())
        resources.set_up(self.watch or (lambda _: None), earlier, planned.needs_extractor)
        set_up()
        started = self.started + time.monotonic() - paused
        from adhoc.engine.query.gather import Gathering, gather

        job = Gathering(query, planned, budget, started, self.watch, self.interrupted, work)
        run = gather(self.store, resources, job)
        self.interrupted.clear()  # the first Ctrl-C asks for the answer; only another stops it
        return run

    def _stoppable(self, work: Callable[[], T]) -> T:
        """DuckDB heeds Ctrl-C in some of its calls only, and an interrupt in all."""
        task = Task(work, "adhoc-sql")
        try:
            while not (task.outcome.done() or self.interrupted.is_set()):
                task.wait_a_moment()
        finally:
            task.end(self.store.connection.interrupt)
        return task.outcome.result()

    def _answer(self, planned: Plan) -> Result:
        connection = self.store.connection
        # Before the statement, which may change what the notes count.
        result = Result(notes=tuple(notes_on(planned, connection)))
        sql = planned.sql
        with self.store.giving_way(planned.claims):
            if copy := copy_of(sql, planned.params):
                run_copy(copy, planned, connection)
            elif not planned.returns_rows:
                connection.execute(sql, planned.params_for(sql))
            elif (relation := connection.sql(sql, params=planned.params_for(sql))) is not None:
                columns = tuple(relation.columns)
                result = replace(result, relation=relation.materialize(), columns=columns)
            mark_saved_names(planned, connection)
        if planned.edits_facts:
            self.store.refresh()
        return result

    def _explain(self, sql: str, params: Mapping[str, object]) -> Result:
        from adhoc.session.explain import explain

        connection = self.store.connection
        with visible(named_in(sql, self.frames), connection):
            rows = explain(plan(sql, self._catalog(), params), self.store, self.resources())
        steps, details = zip(*rows, strict=True)
        table = "SELECT unnest(?::VARCHAR[]) AS step, unnest(?::VARCHAR[]) AS detail"
        relation = connection.sql(table, params=[list(steps), list(details)])
        return Result(relation.materialize(), ("step", "detail"))

"""One run of the scheduler, from its row in `runs` to its report."""

import threading
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from adhoc.engine.loop_thread import run_aside
from adhoc.engine.query.context import Context
from adhoc.engine.query.scheduler import Scheduler
from adhoc.engine.query.survey import Errand
from adhoc.engine.report import Run, Watcher
from adhoc.engine.resources import Resources
from adhoc.model.errors import AdhocError
from adhoc.model.relation import ColumnType
from adhoc.model.run import Stop
from adhoc.sql.plan import Plan
from adhoc.store.history import LastQuery
from adhoc.store.store import Store


@dataclass(frozen=True)
class Job:
    query: LastQuery
    """The statement as it was written, with the state to go on from, if any."""
    plan: Plan
    budget: float
    started: float
    """By the monotonic clock."""
    watch: Watcher | None = None
    interrupted: threading.Event = field(default_factory=threading.Event)
    errand: Errand | None = None


class RunFailedError(AdhocError):
    def __init__(self, message: str, run: Run) -> None:
        super().__init__(message)
        self.run = run


def gather(store: Store, resources: Resources, job: Job) -> Run:
    """Calls `job.watch` on this thread. Ctrl-C ends the run, which then says `interrupted`."""
    return run_aside(partial(_run, store, resources, job), job.watch, job.interrupted)


async def _run(store: Store, resources: Resources, job: Job, emit: Watcher) -> Run:
    query = job.query
    run_id = store.runs.start(query.statement)
    definitions = {d.relation.name: d.relation.fingerprint for d in job.plan.demands}
    sources = {"sources": [each.name for each in resources.backends], "definitions": definitions}
    # What was read for a relation that has been replaced since must be read again.
    is_current = query.state and query.state.get("definitions") == definitions
    saved: Mapping[str, Any] = (query.state if is_current else {}) | sources
    store.history.save_last(replace(query, state=saved))
    with closing(Context(store, resources, run_id, job.started, job.budget, emit)) as context:
        scheduler = Scheduler(context, job.plan, saved, stream=job.watch is not None)
        survey = scheduler.survey()
        if job.errand:
            context.spawn(job.errand(survey))
        stop = await scheduler.run(job.interrupted)
        seconds, tally = context.seconds, context.tally
        started = datetime.now(UTC) - timedelta(seconds=seconds)
        if stop is not Stop.FAILED:
            await scheduler.steering.read_lists(job.interrupted)
    aliases = [] if stop is Stop.FAILED else context.spellings.apply()
    context.goals.settle(store, {store.entity_key(ColumnType.COMPANY, a.name) for a in aliases})
    if stop is Stop.EXHAUSTED and survey.was_cut_short:
        stop = Stop.DEADLINE
    run = Run(
        run_id,
        query.statement,
        started,
        round(seconds, 3),
        stop,
        tally.pages_seen,
        tally.pages_read,
        tally.new_facts,
        tally,
        scheduler.remainder(),
        tuple(scheduler.coverage()),
        tuple(aliases),
        tuple(context.spellings.undecided()),
    )
    store.runs.finish(run, run.coverage)
    store.history.save_last(replace(query, state=scheduler.state() | sources))
    for ranker in context.rankers.values():
        with suppress(AdhocError):  # the answer matters more than the next run's head start
            ranker.keep()
    if isinstance(context.error, AdhocError):
        raise RunFailedError(str(context.error), run)
    if context.error:
        raise context.error
    return run

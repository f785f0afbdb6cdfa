"""One run of the scheduler, from its row in `runs` to its report."""

import threading
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from adhoc.engine.loop_thread import run_on_thread
from adhoc.engine.query.page_finder import OwnWork
from adhoc.engine.query.scheduler import Scheduler
from adhoc.engine.report import Run, Watcher
from adhoc.engine.resources import Resources
from adhoc.engine.writer import Clock
from adhoc.model.errors import AdhocError
from adhoc.sql.plan import Plan
from adhoc.store.history import LastQuery
from adhoc.store.store import Store


@dataclass(frozen=True)
class Gathering:
    query: LastQuery
    """The statement as it was written, with the state to go on from, if any."""
    plan: Plan
    budget: float
    started: float
    """By the monotonic clock."""
    watch: Watcher | None = None
    interrupted: threading.Event = field(default_factory=threading.Event)
    work: OwnWork | None = None


class RunFailedError(AdhocError):
    def __init__(self, message: str, run: Run) -> None:
        super().__init__(message)
        self.run = run


def gather(store: Store, resources: Resources, job: Gathering) -> Run:
    """Calls `job.watch` on this thread. Ctrl-C ends the run, which then says `interrupted`."""
    return run_on_thread(partial(_run, store, resources, job), job.watch, job.interrupted)


async def _run(store: Store, resources: Resources, job: Gathering, emit: Watcher) -> Run:
    query = job.query
    run_id = store.runs.start(query.statement)
    definitions = {d.relation.name: d.relation.fingerprint for d in job.plan.demands}
    sources = {"sources": [each.name for each in resources.backends], "definitions": definitions}
    # What was read for a relation that has been replaced since must be read again.
    is_current = query.state and query.state.get("definitions") == definitions
    saved: Mapping[str, Any] = (query.state if is_current else {}) | sources
    store.history.save_last(replace(query, state=saved))
    clock, is_watched = Clock(job.started, job.budget), job.watch is not None
    scheduler = Scheduler(job.plan, store, resources, run_id, clock, saved, emit, is_watched)
    with closing(scheduler):
        stop, tally = await scheduler.run(job.interrupted, job.work), scheduler.tally
        coverage = await scheduler.coverage(job.interrupted)
    run = Run(
        run_id,
        query.statement,
        datetime.now(UTC) - timedelta(seconds=clock.seconds),
        round(clock.seconds, 3),
        stop,
        tally.pages_seen,
        tally.pages_read,
        tally.new_facts,
        tally,
        scheduler.remainder(),
        tuple(coverage),
    )
    store.runs.finish(run, run.coverage)
    store.history.save_last(replace(query, state=scheduler.state() | sources))
    for ranker in scheduler.goals.rankers.values():
        with suppress(AdhocError):  # the answer matters more than the next run's head start
            ranker.keep()
    if isinstance(scheduler.error, AdhocError):
        raise RunFailedError(str(scheduler.error), run)
    if scheduler.error:
        raise scheduler.error
    return run

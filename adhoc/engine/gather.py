"""Runs the scheduler on a thread of its own, so that Ctrl-C and a notebook's loop leave it be."""

import asyncio
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from queue import SimpleQueue
from typing import Any

from adhoc.engine.context import Context
from adhoc.engine.report import Event, Run, Watcher
from adhoc.engine.resources import Resources
from adhoc.engine.scheduler import Scheduler
from adhoc.model.errors import AdhocError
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


class RunFailedError(AdhocError):
    def __init__(self, message: str, run: Run) -> None:
        super().__init__(message)
        self.run = run


def gather(store: Store, resources: Resources, job: Job) -> Run:
    """Calls `job.watch` on this thread. Ctrl-C ends the run, which then says `interrupted`."""
    events: SimpleQueue[Event | None] = SimpleQueue()
    outcome: Future[Run] = Future()

    def work() -> None:
        # Not asyncio.run, which would wait for a name look-up that is stuck on its thread.
        with closing(asyncio.new_event_loop()) as loop:
            try:
                outcome.set_result(loop.run_until_complete(_run(store, resources, job, events.put)))
            except BaseException as error:
                outcome.set_exception(error)
            finally:
                events.put(None)

    threading.Thread(target=work, name="adhoc-engine", daemon=True).start()
    try:
        while not (outcome.done() and events.empty()):
            try:
                if (event := events.get()) and job.watch:
                    job.watch(event)
            except KeyboardInterrupt:
                job.interrupted.set()
    finally:
        while not outcome.done():  # the watcher failed; the store must be left in peace
            job.interrupted.set()
            with suppress(KeyboardInterrupt):
                time.sleep(0.01)
    return outcome.result()


async def _run(store: Store, resources: Resources, job: Job, emit: Watcher) -> Run:
    query = job.query
    run_id = store.runs.start(query.statement)
    sources = {"sources": [backend.name for backend in resources.backends]}
    saved: Mapping[str, Any] = (query.state or {}) | sources
    store.history.save_last(replace(query, state=saved))
    with closing(Context(store, resources, run_id, job.started, job.budget, emit)) as context:
        scheduler = Scheduler(context, job.plan, saved, stream=job.watch is not None)
        stop = await scheduler.run(job.interrupted)
    seconds, tally = context.seconds, context.tally
    run = Run(
        run_id,
        query.statement,
        datetime.now(UTC) - timedelta(seconds=seconds),
        round(seconds, 3),
        stop,
        tally.pages_seen,
        tally.pages_read,
        tally.new_facts,
        tally,
        scheduler.remainder(),
        tuple(scheduler.coverage()),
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

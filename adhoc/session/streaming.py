"""Rows of an answer, as they are found."""

import atexit
import threading
from collections.abc import Callable, Generator
from functools import partial
from queue import SimpleQueue

from adhoc.engine.query.rows import Row, new_rows
from adhoc.engine.report import Event, RowsFound, Watcher
from adhoc.session.result import Result
from adhoc.session.stopping import Task


def stream_rows(run: Callable[[Watcher, threading.Event], Result]) -> Generator[Row, None, None]:
    """The run goes on while the consumer is busy, so a slow consumer costs it no time."""
    batches: SimpleQueue[list[Row] | None] = SimpleQueue()
    interrupted = threading.Event()

    def watch(event: Event) -> None:
        if isinstance(event, RowsFound):
            batches.put(event.rows)

    task = Task(lambda: run(watch, interrupted).fetchall(), "adhoc-stream")
    task.outcome.add_done_callback(lambda _: batches.put(None))
    # Left to the generator's end, it would be waited for after Python has frozen its thread.
    end = atexit.register(partial(task.end, interrupted.set))
    given: list[Row] = []
    try:
        while (batch := batches.get()) is not None:
            given += batch
            yield from batch
    finally:
        end()
        atexit.unregister(end)
    yield from new_rows(given, task.outcome.result())

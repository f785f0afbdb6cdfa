"""Rows of an answer, as they are found."""

import threading
from collections.abc import Callable, Generator
from queue import SimpleQueue

from adhoc.engine.report import Event, RowsFound, Watcher
from adhoc.engine.rows import Row, new_rows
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
    given: list[Row] = []
    try:
        while (batch := batches.get()) is not None:
            given += batch
            yield from batch
    finally:
        task.end(interrupted.set)
    yield from new_rows(given, task.outcome.result())

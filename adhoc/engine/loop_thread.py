"""Runs a coroutine on a thread of its own, so that Ctrl-C and a notebook's loop leave it be."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable, Collection
from concurrent.futures import Future
from contextlib import closing, suppress
from queue import SimpleQueue
from typing import TypeVar

E = TypeVar("E")
T = TypeVar("T")


def run_on_thread(
    work: Callable[[Callable[[E], None]], Awaitable[T]],
    watch: Callable[[E], None] | None,
    interrupted: threading.Event,
) -> T:
    """`watch` gets, on this thread, what the work emits. Ctrl-C sets `interrupted`."""
    events: SimpleQueue[E | None] = SimpleQueue()
    outcome: Future[T] = Future()

    def run() -> None:
        # Not asyncio.run, which would wait for a name look-up that is stuck on its thread.
        with closing(asyncio.new_event_loop()) as loop:
            try:
                outcome.set_result(loop.run_until_complete(work(events.put)))
            except BaseException as error:
                outcome.set_exception(error)
            finally:
                events.put(None)

    threading.Thread(target=run, name="adhoc-engine", daemon=True).start()
    try:
        while not (outcome.done() and events.empty()):
            try:
                if (event := events.get()) and watch:
                    watch(event)
            except KeyboardInterrupt:
                interrupted.set()
    finally:
        while not outcome.done():  # the watcher failed; the store must be left in peace
            interrupted.set()
            with suppress(KeyboardInterrupt):
                time.sleep(0.01)
    return outcome.result()


async def cancel_all(tasks: Collection[asyncio.Task[None]]) -> None:
    """Returns once they have ended, in whatever way."""
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)

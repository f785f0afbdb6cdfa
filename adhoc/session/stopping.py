"""Work on a thread of its own, so that the caller can end it."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Generic, TypeVar

T = TypeVar("T")

PATIENCE = 0.02


class Task(Generic[T]):
    def __init__(self, work: Callable[[], T], name: str) -> None:
        self.outcome: Future[T] = Future()
        self._ended = threading.Event()
        threading.Thread(target=self._run, args=[work], name=name, daemon=True).start()

    def _run(self, work: Callable[[], T]) -> None:
        try:
            self.outcome.set_result(work())
        except BaseException as error:
            self.outcome.set_exception(error)
        finally:
            self._ended.set()

    def wait_a_moment(self) -> None:
        self._ended.wait(PATIENCE)

    def end(self, ask: Callable[[], object]) -> None:
        """Asks again and again, since a request can fall between two steps of the work."""
        while not self.outcome.done():
            with suppress(KeyboardInterrupt):
                ask()
                self.wait_a_moment()

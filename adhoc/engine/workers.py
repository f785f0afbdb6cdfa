"""Worker processes that stay warm between statements, and are killed on overrun."""

import asyncio
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any, Generic, TypeVar, cast

from adhoc.model.errors import AdhocError
from adhoc.model.settings import Settings, current_settings

J = TypeVar("J")
J_co = TypeVar("J_co", covariant=True)
T = TypeVar("T")

GRACE_SECONDS = 2.0  # for a call that nobody waits for any more, before its worker is killed
MOST_CRASHES = 5  # items in a row, after which the fault is not in the items
TUNING = {
    # Each worker has one core; a library's spinning threads would halve the others' speed.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "RAYON_NUM_THREADS": "1",
    # glibc keeps the encoder's buffers, where it would map them afresh for every layer.
    "MALLOC_MMAP_THRESHOLD_": str(16 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
}


class WorkerLostError(AdhocError):
    """A worker crashed, or was killed for taking too long."""


@dataclass(frozen=True)
class Lost(Generic[J_co]):
    """An item that crashed or stalled its worker."""

    item: J_co
    reason: str


@contextmanager
def blaming(culprit: str) -> Iterator[None]:
    """Makes a lost worker an error that says what it was running."""
    try:
        yield
    except WorkerLostError as error:
        raise AdhocError(f"{culprit} {error}") from error


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class _Worker:
    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self._settings: Settings | None = None

    def start(self) -> subprocess.Popen[bytes]:
        if self.process is None or self.process.poll() is not None:
            self.close()
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "adhoc.engine.worker_main"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | TUNING | {"PYTHONPATH": os.pathsep.join(sys.path)},
                start_new_session=True,  # Ctrl-C is for the parent to handle
            )
        return self.process

    def call(self, request: bytes, settings: Settings) -> tuple[bool, Any]:
        process = self.start()
        assert process.stdin and process.stdout
        if settings != self._settings:
            self._settings, request = settings, pickle.dumps(settings) + request
        process.stdin.write(request)
        process.stdin.flush()
        reply: tuple[bool, Any] = pickle.load(process.stdout)
        return reply

    def kill(self) -> None:
        if process := self.process:
            process.kill()

    def close(self) -> None:
        process, self.process, self._settings = self.process, None, None
        if process:
            process.kill()
            with suppress(OSError), process:  # closes the pipes, and reaps it
                pass


class _Call:
    """One caller's hold on a worker."""

    def __init__(self, limit: float | None) -> None:
        self.limit, self._settings = limit, current_settings()
        self.worker: _Worker | None = None
        self.overran = self.abandoned = False

    def kill(self) -> None:
        if worker := self.worker:
            self.overran = True
            worker.kill()

    def kill_after(self, seconds: float) -> threading.Timer:
        timer = threading.Timer(seconds, self.kill)
        timer.daemon = True
        timer.start()
        return timer

    def run(self, function: Callable[..., T], arguments: Sequence[Any]) -> T:
        assert self.worker
        request, self.overran = pickle.dumps((function, arguments)), False
        timer = None if self.limit is None else self.kill_after(self.limit)
        try:
            succeeded, result = self.worker.call(request, self._settings)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self.worker.close()
            overran = self.overran and self.limit
            reason = f"took over {self.limit:g} s" if overran else "crashed its worker"
            raise WorkerLostError(reason) from None
        finally:
            if timer:
                timer.cancel()
        if not succeeded:
            raise AdhocError(result)
        return cast(T, result)

    def map(
        self, function: Callable[..., list[T]], items: Sequence[J], arguments: Sequence[Any]
    ) -> list[T | Lost[J]]:
        try:
            return [*self.run(function, (items, *arguments))]
        except WorkerLostError as error:
            if self.overran and len(items) == 1:
                return [Lost(items[0], str(error))]
        results: list[T | Lost[J]] = []
        lost_in_a_row, reason = 0, "was not tried"
        for item in items:
            if not self.abandoned and lost_in_a_row < MOST_CRASHES:
                try:
                    results += self.run(function, ([item], *arguments))
                    lost_in_a_row = 0
                    continue
                except WorkerLostError as error:
                    lost_in_a_row, reason = lost_in_a_row + 1, str(error)
            results.append(Lost(item, reason))
        return results


class Pool:
    """Runs picklable functions. A worker starts when it is first needed.

    A worker is killed when one call has run for more than `limit` seconds.
    """

    def __init__(self, size: int) -> None:
        self.size = size
        self._workers = [_Worker() for _ in range(size)]
        self._calls: set[_Call] = set()
        self._idle: SimpleQueue[_Worker] = SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(size, "adhoc-worker")

    def _start(self, call: _Call, work: Callable[..., T], *arguments: Any) -> Future[T]:
        def hold_a_worker() -> T:
            call.worker = worker = self._idle.get()
            self._calls.add(call)
            try:
                return work(*arguments)
            finally:
                self._calls.discard(call)
                call.worker = None
                self._idle.put(worker)

        return self._threads.submit(hold_a_worker)

    def submit(
        self, function: Callable[..., T], *arguments: Any, limit: float | None = None
    ) -> Future[T]:
        call = _Call(limit)
        return self._start(call, call.run, function, arguments)

    def submit_map(
        self,
        function: Callable[..., list[T]],
        items: Sequence[J],
        *arguments: Any,
        limit: float | None = None,
    ) -> Future[list[T | Lost[J]]]:
        """Calls `function(items, *arguments)`, so that a crash or a stall costs one item alone.

        If the worker is lost, the function is called for each item, and the results are joined.
        """
        call = _Call(limit)
        return self._start(call, call.map, function, items, arguments)

    async def run(
        self, function: Callable[..., T], *arguments: Any, limit: float | None = None
    ) -> T:
        """Like `submit`. Cancelling returns at once, and frees the worker within GRACE_SECONDS."""
        call = _Call(limit)
        return await _awaited(call, self._start(call, call.run, function, arguments))

    async def map(
        self,
        function: Callable[..., list[T]],
        items: Sequence[J],
        *arguments: Any,
        limit: float | None = None,
    ) -> list[T | Lost[J]]:
        """Like `submit_map`, and cancelled like `run`."""
        call = _Call(limit)
        return await _awaited(call, self._start(call, call.map, function, items, arguments))

    def in_order(
        self, submit: Callable[[J], Future[T]], jobs: Iterable[J]
    ) -> Iterator[tuple[J, Future[T]]]:
        """Submits jobs just far enough ahead of the consumer to keep all workers busy."""
        ahead: deque[tuple[J, Future[T]]] = deque()
        try:
            for job in jobs:
                ahead.append((job, submit(job)))
                if len(ahead) > 4 * self.size:
                    yield ahead.popleft()
            while ahead:
                yield ahead.popleft()
        finally:
            for _, future in ahead:
                future.cancel()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for call in list(self._calls):
            call.abandoned = True
        for worker in self._workers:
            worker.kill()
        self._threads.shutdown()
        for worker in self._workers:
            worker.close()


async def _awaited(call: _Call, outcome: Future[T]) -> T:
    try:
        return await asyncio.wrap_future(outcome)
    except asyncio.CancelledError:
        call.abandoned = True
        call.kill_after(GRACE_SECONDS)
        raise

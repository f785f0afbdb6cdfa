"""Worker processes that stay warm between statements, and are killed on overrun."""

import asyncio
import os
import pickle
import subprocess
import sys
import threading
from abc import ABC, abstractmethod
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


class Request:
    """A function with its arguments. With `items`, they come first, and a crash costs one alone.

    It is no dataclass or tuple, since Dask would search those for tasks and rebuild them.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        arguments: Sequence[Any],
        limit: float | None,
        items: Sequence[Any] | None = None,
    ) -> None:
        self.function, self.arguments, self.limit, self.items = function, arguments, limit, items


class Runner(ABC):
    """Runs picklable functions in workers. One is killed when a call takes over `limit` seconds."""

    @abstractmethod
    async def answer(self, request: Request) -> Any: ...

    async def run(
        self, function: Callable[..., T], *arguments: Any, limit: float | None = None
    ) -> T:
        return cast(T, await self.answer(Request(function, arguments, limit)))

    async def map(
        self,
        function: Callable[..., list[T]],
        items: Sequence[J],
        *arguments: Any,
        limit: float | None = None,
    ) -> list[T | Lost[J]]:
        """Calls `function(items, *arguments)`, so that a crash or a stall costs one item alone.

        If the worker is lost, the function is called for each item, and the results are joined.
        """
        return list(await self.answer(Request(function, arguments, limit, items)))


class _Job:
    """One request on its way through a worker."""

    def __init__(self, request: Request) -> None:
        self._request, self._settings = request, current_settings()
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

    def run(self) -> Any:
        items = self._request.items
        return self._call() if items is None else self._call_for(items)

    def _call(self, *first: Any) -> Any:
        assert self.worker
        request, limit, self.overran = self._request, self._request.limit, False
        message = pickle.dumps((request.function, (*first, *request.arguments)))
        timer = None if limit is None else self.kill_after(limit)
        try:
            succeeded, result = self.worker.call(message, self._settings)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self.worker.close()
            reason = f"took over {limit:g} s" if self.overran and limit else "crashed its worker"
            raise WorkerLostError(reason) from None
        finally:
            if timer:
                timer.cancel()
        if not succeeded:
            raise AdhocError(result)
        return result

    def _call_for(self, items: Sequence[Any]) -> list[Any]:
        try:
            return list(self._call(items))
        except WorkerLostError as error:
            if self.overran and len(items) == 1:
                return [Lost(items[0], str(error))]
        results: list[Any] = []
        lost_in_a_row, reason = 0, "was not tried"
        for item in items:
            if not self.abandoned and lost_in_a_row < MOST_CRASHES:
                try:
                    results += self._call([item])
                    lost_in_a_row = 0
                    continue
                except WorkerLostError as error:
                    lost_in_a_row, reason = lost_in_a_row + 1, str(error)
            results.append(Lost(item, reason))
        return results


class Pool(Runner):
    """Workers on this machine, each of which starts when it is first needed."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._workers = [_Worker() for _ in range(size)]
        self._jobs: set[_Job] = set()
        self._idle: SimpleQueue[_Worker] = SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(size, "adhoc-worker")

    def _hold_a_worker(self, job: _Job) -> Any:
        job.worker = worker = self._idle.get()
        self._jobs.add(job)
        try:
            return job.run()
        finally:
            self._jobs.discard(job)
            job.worker = None
            self._idle.put(worker)

    def start(self, request: Request) -> Future[Any]:
        return self._threads.submit(self._hold_a_worker, _Job(request))

    def submit(
        self, function: Callable[..., T], *arguments: Any, limit: float | None = None
    ) -> Future[T]:
        return self.start(Request(function, arguments, limit))

    async def answer(self, request: Request) -> Any:
        """Cancelling returns at once, and frees the worker within GRACE_SECONDS."""
        job = _Job(request)
        try:
            return await asyncio.wrap_future(self._threads.submit(self._hold_a_worker, job))
        except asyncio.CancelledError:
            job.abandoned = True
            job.kill_after(GRACE_SECONDS)
            raise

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
        for job in list(self._jobs):
            job.abandoned = True
        for worker in self._workers:
            worker.kill()
        self._threads.shutdown()
        for worker in self._workers:
            worker.close()

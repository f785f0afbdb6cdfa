"""Worker processes that stay warm between statements, and are killed on overrun."""

import asyncio
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from typing import Any, TypeVar

from adhoc.model.errors import AdhocError

J = TypeVar("J")
T = TypeVar("T")

GRACE_SECONDS = 2.0  # for a call that nobody waits for any more, before its worker is killed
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

    def start(self) -> subprocess.Popen[bytes]:
        if self.process is None or self.process.poll() is not None:
            self.close()
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "adhoc.engine.worker_main", str(os.getpid())],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | TUNING | {"PYTHONPATH": os.pathsep.join(sys.path)},
                start_new_session=True,  # Ctrl-C is for the parent to handle
            )
        return self.process

    def call(self, request: bytes) -> tuple[bool, Any]:
        process = self.start()
        assert process.stdin and process.stdout
        process.stdin.write(request)
        process.stdin.flush()
        reply: tuple[bool, Any] = pickle.load(process.stdout)
        return reply

    def kill(self) -> None:
        if process := self.process:
            process.kill()

    def close(self) -> None:
        process, self.process = self.process, None
        if process:
            process.kill()
            with suppress(OSError), process:  # closes the pipes, and reaps it
                pass


class _Call:
    def __init__(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        self.request = pickle.dumps((function, arguments))
        self.worker: _Worker | None = None
        self.overran = False

    def kill(self) -> None:
        if worker := self.worker:
            self.overran = True
            worker.kill()

    def kill_after(self, seconds: float) -> threading.Timer:
        timer = threading.Timer(seconds, self.kill)
        timer.daemon = True
        timer.start()
        return timer


class Pool:
    """Runs picklable functions. A worker starts when it is first needed."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._workers = [_Worker() for _ in range(size)]
        self._idle: SimpleQueue[_Worker] = SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(size, "adhoc-worker")

    def _run(self, call: _Call, limit: float | None) -> Any:
        call.worker = worker = self._idle.get()
        timer = None if limit is None else call.kill_after(limit)
        try:
            succeeded, result = worker.call(call.request)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            worker.close()
            reason = f"took over {limit:g} s" if call.overran and limit else "crashed its worker"
            raise WorkerLostError(reason) from None
        finally:
            call.worker = None
            if timer:
                timer.cancel()
            self._idle.put(worker)
        if not succeeded:
            raise AdhocError(result)
        return result

    def submit(
        self, function: Callable[..., T], *arguments: Any, limit: float | None = None
    ) -> Future[T]:
        """The worker is killed if the call runs for more than `limit` seconds."""
        return self._threads.submit(self._run, _Call(function, arguments), limit)

    async def run(
        self, function: Callable[..., T], *arguments: Any, limit: float | None = None
    ) -> T:
        """Like `submit`. Cancelling returns at once, and frees the worker within GRACE_SECONDS."""
        call = _Call(function, arguments)
        try:
            result: T = await asyncio.wrap_future(self._threads.submit(self._run, call, limit))
        except asyncio.CancelledError:
            call.kill_after(GRACE_SECONDS)
            raise
        return result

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
        for worker in self._workers:
            worker.kill()
        self._threads.shutdown()
        for worker in self._workers:
            worker.close()

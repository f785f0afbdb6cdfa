"""A Dask cluster as a scan's crew.

Each thread of a Dask worker becomes a lane, with the same kind of process that a local scan has.
So threads share no interpreter, and a parser that crashes or stalls leaves the Dask worker whole.
"""

import asyncio
import logging
import time
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from importlib.metadata import version
from typing import Any, TypeVar

import distributed
from distributed.versions import VersionMismatchWarning

from adhoc.engine.scan.crew import Lane, LaneLostError
from adhoc.engine.workers import Pool, WorkerLostError
from adhoc.model.errors import AdhocError, UsageError

T = TypeVar("T")

CONNECT_SECONDS = 3.0
WAIT_FOR_WORKERS = 60.0  # seconds, once all have been lost

_processes: dict[int, Pool] = {}
"""On a worker, by lane."""


def _call(lane: int, function: Callable[..., T], arguments: Any, limit: float | None) -> Any:
    """On a worker. Our errors are returned, since Dask would log a raised one as a fault."""
    outcome = _processes.setdefault(lane, Pool(1)).submit(function, *arguments, limit=limit)
    distributed.secede()  # only waits from here on, which must not hold up another lane
    try:
        return outcome.result()
    except AdhocError as error:
        return error
    except CancelledError:
        return WorkerLostError("was stopped by another scan")


def _end_processes() -> None:
    while _processes:
        _processes.popitem()[1].close()


class _ClusterLane:
    def __init__(self, client: Any, worker: str, host: str, number: int) -> None:
        self._client, self._number = client, number
        self.worker, self.host = worker, host
        self.lost = asyncio.get_running_loop().create_future()

    async def run(
        self, function: Callable[..., T], *arguments: Any, limit: float | None = None
    ) -> T:
        call = self._number, function, _Opaque(arguments), limit
        task = self._client.submit(_call, *call, workers=[self.worker], pure=False)
        outcome = asyncio.ensure_future(task)
        try:
            await asyncio.wait([outcome, self.lost], return_when=asyncio.FIRST_COMPLETED)
            if not outcome.done() or outcome.cancelled():
                raise LaneLostError(f"the worker {self.worker} has left the cluster")
            result: T | AdhocError = outcome.result()
        except (distributed.KilledWorker, OSError) as error:
            raise LaneLostError(f"the worker {self.worker} failed: {error}") from error
        finally:
            outcome.cancel()
            task.release()
        if isinstance(result, WorkerLostError):
            raise result
        if isinstance(result, AdhocError):
            raise AdhocError(f"on the worker {self.worker}: {result}")
        return result


class _Opaque:
    """Keeps Dask from searching the arguments for tasks, and from rebuilding them."""

    def __init__(self, arguments: Sequence[Any]) -> None:
        self._arguments = arguments

    def __iter__(self) -> Any:
        return iter(self._arguments)


class Cluster:
    def __init__(self, address: str) -> None:
        self._address = address
        self._client: Any = None
        self._lanes: dict[str, list[_ClusterLane]] = {}
        self._last_had_workers: float | None = None

    async def _connect(self) -> None:
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # we name what goes wrong
        warnings.simplefilter("ignore", VersionMismatchWarning)  # what matters is checked below
        try:
            self._client = distributed.Client(
                self._address, timeout=CONNECT_SECONDS, asynchronous=True, set_as_default=False
            )
            await asyncio.wait_for(self._client, CONNECT_SECONDS)
        except ValueError as error:
            raise UsageError(
                f"{self._address!r} is not a cluster's address, such as tcp://host:8786 ({error})"
            ) from error
        except Exception as error:  # whatever answers there need not speak Dask's protocol
            raise AdhocError(
                f"cannot reach the cluster {self._address}: no Dask scheduler answered within "
                f"{CONNECT_SECONDS:g} s"
            ) from error
        theirs = (await self._client.scheduler.versions())["packages"]
        self._require_ours("its scheduler", theirs, await self._adhoc_on_scheduler())

    async def _adhoc_on_scheduler(self) -> object:
        try:
            return await self._client.run_on_scheduler(version, "adhoc")
        except ImportError as error:
            return error

    def _require_ours(self, who: str, packages: dict[str, str], adhoc: object) -> None:
        def releases(packages: dict[str, str], adhoc: object) -> dict[str, str]:
            python = ".".join(packages["python"].split(".")[:2])
            own = adhoc if isinstance(adhoc, str) else "not installed"
            return {"Python": python, "distributed": packages["distributed"], "adhoc": own}

        ours = releases(distributed.versions.get_versions()["packages"], version("adhoc"))
        for name, theirs in releases(packages, adhoc).items():
            if theirs != ours[name]:
                raise AdhocError(
                    f"the cluster {self._address} has another version: {name} is {theirs} "
                    f"on {who}, and {ours[name]} here"
                )

    async def lanes(self) -> Sequence[Lane]:
        if self._client is None:
            await self._connect()
        try:
            threads = await asyncio.wait_for(self._client.nthreads(), WAIT_FOR_WORKERS)
            for worker in self._lanes.keys() - threads.keys():
                for lane in self._lanes.pop(worker):
                    lane.lost.set_result(None)
            if joined := [worker for worker in threads if worker not in self._lanes]:
                await self._admit(joined, threads)
        except (OSError, AttributeError) as error:  # a closed client has no scheduler
            raise AdhocError(f"lost the connection to the cluster {self._address}") from error
        if self._lanes:
            self._last_had_workers = time.monotonic()
        elif self._last_had_workers is None:
            raise AdhocError(f"the cluster {self._address} has no workers")
        elif time.monotonic() - self._last_had_workers > WAIT_FOR_WORKERS:
            raise AdhocError(f"the cluster {self._address} has lost all its workers")
        return [lane for own in self._lanes.values() for lane in own]

    async def _admit(self, workers: list[str], threads: dict[str, int]) -> None:
        """One that does not answer is asked again the next time."""
        ask = {"op": "versions"}
        replies = await self._client.scheduler.broadcast(
            msg=ask, workers=workers, on_error="ignore"
        )
        for worker, reply in replies.items():
            self._require_ours(f"the worker {worker}", reply["packages"], version("adhoc"))
        adhocs = await self._client.run(version, "adhoc", workers=[*replies], on_error="return")
        for worker, adhoc in adhocs.items():
            if not isinstance(adhoc, OSError):
                self._require_ours(f"the worker {worker}", replies[worker]["packages"], adhoc)
                host = distributed.comm.get_address_host(worker)
                self._lanes[worker] = [
                    _ClusterLane(self._client, worker, host, n) for n in range(threads[worker])
                ]

    async def close(self) -> None:
        with suppress(Exception):  # the cluster may be gone, and the scan has told of that
            if self._lanes:
                ending = self._client.run(_end_processes, workers=[*self._lanes], on_error="ignore")
                await asyncio.wait_for(ending, CONNECT_SECONDS)
        with suppress(Exception):
            await self._client.close(timeout=CONNECT_SECONDS)

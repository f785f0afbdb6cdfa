"""Runs a scan on a Dask cluster.

Each thread of a Dask worker gets a process, of the kind that a local scan has.
So threads share no interpreter, and a parser that crashes or stalls leaves the Dask worker whole.
"""

import asyncio
import logging
import time
import warnings
from collections.abc import Iterable, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from importlib.metadata import version
from typing import Any

import distributed
from distributed.versions import VersionMismatchWarning

from adhoc.engine.loop_thread import cancel_all
from adhoc.engine.scan.workers import LeftClusterError, Process
from adhoc.engine.workers import Pool, Request, WorkerLostError
from adhoc.model.errors import AdhocError, UsageError
from adhoc.model.settings import Settings, current_settings, using

CONNECT_SECONDS = 3.0
LOOK_SECONDS = 0.5  # between looks at who is there
WAIT_FOR_WORKERS = 60.0  # seconds, once all have been lost

_processes: dict[int, Pool] = {}
"""On a worker, by the number of its thread."""


def _answer(number: int, request: Request, llm: Sequence[str]) -> Any:
    """On a worker. Our errors are returned, since Dask would log a raised one as a fault."""
    with using(Settings(llm_url=llm[0], llm_model=llm[1])):  # with this machine's own folders
        outcome = _processes.setdefault(number, Pool(1)).start(request)
    distributed.secede()  # only waits from here on, which must not hold up another process
    try:
        return outcome.result()
    except AdhocError as error:
        return error
    except CancelledError:
        return WorkerLostError("was stopped by another scan")


def _end_processes() -> None:
    while _processes:
        _processes.popitem()[1].close()


class _RemoteProcess(Process):
    def __init__(self, client: Any, worker: str, host: str, number: int) -> None:
        self._client, self._number = client, number
        self.worker, self.host = worker, host
        self.lost = asyncio.get_running_loop().create_future()

    async def answer(self, request: Request) -> Any:
        gone = LeftClusterError(f"the worker {self.worker} has left the cluster")
        if self.lost.done() or self._client.status != "running":
            raise gone
        llm = [current_settings().llm_url, current_settings().llm_model]
        task = self._client.submit(
            _answer, self._number, request, llm, workers=[self.worker], pure=False
        )
        outcome = asyncio.ensure_future(task)
        try:
            await asyncio.wait([outcome, self.lost], return_when=asyncio.FIRST_COMPLETED)
            if not outcome.done() or outcome.cancelled():
                raise gone
            result = outcome.result()
        except (distributed.KilledWorker, CancelledError, OSError) as error:
            raise gone from error
        finally:
            outcome.cancel()
            task.release()
        if isinstance(result, WorkerLostError):
            raise result
        if isinstance(result, AdhocError):
            raise AdhocError(f"on the worker {self.worker}: {result}")
        return result


class Cluster:
    def __init__(self, address: str) -> None:
        self._address = address
        self._client: Any = None
        self._by_worker: dict[str, list[_RemoteProcess]] = {}
        self._watch: asyncio.Task[None] | None = None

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

    async def open(self) -> None:
        await self._connect()
        await self._look()
        if not self._by_worker:
            raise AdhocError(f"the cluster {self._address} has no workers")
        self._watch = asyncio.create_task(self._keep_looking())

    def processes(self) -> Sequence[Process]:
        if self._watch and self._watch.done():
            self._watch.result()
        return [process for own in self._by_worker.values() for process in own]

    async def _keep_looking(self) -> None:
        """Ends only with an error, which `processes` then raises."""
        staffed = time.monotonic()
        try:
            while time.monotonic() < staffed + WAIT_FOR_WORKERS:
                await asyncio.sleep(LOOK_SECONDS)
                await self._look()
                staffed = time.monotonic() if self._by_worker else staffed
            raise AdhocError(f"the cluster {self._address} has lost all its workers")
        finally:
            self._give_up(self._by_worker)

    def _give_up(self, workers: Iterable[str]) -> None:
        for process in (process for worker in workers for process in self._by_worker[worker]):
            process.lost.set_result(None)

    async def _look(self) -> None:
        try:
            threads = await asyncio.wait_for(self._client.nthreads(), WAIT_FOR_WORKERS)
            self._give_up(self._by_worker.keys() - threads.keys())
            self._by_worker = {
                worker: own for worker, own in self._by_worker.items() if worker in threads
            }
            if joined := [worker for worker in threads if worker not in self._by_worker]:
                await self._admit(joined, threads)
        except (OSError, AttributeError) as error:  # a closed client has no scheduler
            raise AdhocError(f"lost the connection to the cluster {self._address}") from error

    async def _admit(self, workers: list[str], threads: dict[str, int]) -> None:
        """One that does not answer is asked again the next time."""
        ask = {"op": "versions"}
        replies = await self._client.scheduler.broadcast(
            msg=ask, workers=workers, on_error="ignore"
        )
        if not replies:
            return
        for worker, reply in replies.items():  # before anything is pickled for another Python
            self._require_ours(f"the worker {worker}", reply["packages"], version("adhoc"))
        adhocs = await self._client.run(version, "adhoc", workers=[*replies], on_error="return")
        for worker, adhoc in adhocs.items():
            if not isinstance(adhoc, OSError):
                self._require_ours(f"the worker {worker}", replies[worker]["packages"], adhoc)
                host = distributed.comm.get_address_host(worker)
                self._by_worker[worker] = [
                    _RemoteProcess(self._client, worker, host, n) for n in range(threads[worker])
                ]

    async def close(self) -> None:
        if self._watch:
            await cancel_all([self._watch])
        with suppress(Exception):  # the cluster may be gone, and the scan has told of that
            if self._by_worker:
                ending = self._client.run(
                    _end_processes, workers=[*self._by_worker], on_error="ignore"
                )
                await asyncio.wait_for(ending, CONNECT_SECONDS)
        with suppress(Exception):
            await self._client.close(timeout=CONNECT_SECONDS)
        # Dask's sender has a 10 ms timer left, and logs an error if the loop closes under it.
        await asyncio.sleep(0.05)

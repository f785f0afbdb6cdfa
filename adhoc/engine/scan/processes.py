"""Starts a scan's processes, and sees that each has the scan's setup and our extractor."""

import asyncio
from contextlib import suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING

from adhoc.engine.scan import scratch_files, work
from adhoc.engine.scan.report import ScanRequest
from adhoc.engine.scan.workers import LeftClusterError, Process, retrying
from adhoc.engine.workers import Pool, cores
from adhoc.model.errors import AdhocError

if TYPE_CHECKING:
    from adhoc.engine.scan.cluster import Cluster

LOADING = "loading the extractor"


class _LocalProcess(Pool, Process):
    """A pool of one."""


class Processes:
    def __init__(self, request: ScanRequest, place: work.ScratchPlace, setup: work.Setup) -> None:
        self._place, self._setup = place, setup
        self._cluster = _cluster(request.cluster) if request.cluster else None
        # With a cluster, one process here says which version its workers must have.
        count = 1 if request.cluster else request.workers or cores()
        self._local = [_LocalProcess(1) for _ in range(count)]
        self._prepared: set[Process] = set()
        self.extraction = setup.extraction
        """Loaded, once the processes are open."""

    async def open(self) -> None:
        if self._cluster:
            await self._cluster.open()
            self.extraction = await retrying(self._local[0], LOADING, self.extraction.loaded)
            self._local[0].close()
        await self.ready()

    async def ready(self) -> list[Process]:
        """Those that are there now. Any that have joined are prepared first."""
        present = self._cluster.processes() if self._cluster else self._local
        new = (self._prepare(each) for each in present if each not in self._prepared)
        for outcome in await asyncio.gather(*new, return_exceptions=True):
            if outcome and not isinstance(outcome, LeftClusterError):
                raise outcome
        return [each for each in present if each in self._prepared]

    async def _prepare(self, process: Process) -> None:
        theirs = await retrying(process, LOADING, work.prepare, self._place, self._setup)
        ours = self.extraction = self.extraction if self.extraction.versions else theirs
        for name, version in theirs.versions.items():
            if version != ours.versions[name]:
                raise AdhocError(
                    f"the worker {process.worker} has another version of the extractor: "
                    f"{version}, against {ours.versions[name]} here"
                )
        self._prepared.add(process)

    async def remove_scratch_files(self) -> None:
        for process in {each.worker: each for each in self._prepared}.values():
            with suppress(AdhocError):  # it may be gone
                await process.run(scratch_files.remove, self._place.folder)

    async def close(self) -> None:
        for process in self._local:
            process.close()
        if self._cluster:
            await self._cluster.close()


def _cluster(address: str) -> "Cluster":
    if find_spec("distributed") is None:
        raise AdhocError("a cluster needs Dask: install the extra adhoc[cluster]")
    from adhoc.engine.scan.cluster import Cluster

    return Cluster(address)

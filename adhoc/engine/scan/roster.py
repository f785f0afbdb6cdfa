"""The lanes that are ready for a scan: their machines have its brief, and our extractor."""

import asyncio
from collections.abc import Awaitable, Iterable, Mapping
from contextlib import suppress
from importlib.util import find_spec
from typing import TypeVar

from adhoc.engine.scan import scratch_files, work
from adhoc.engine.scan.report import Request
from adhoc.engine.scan.step import insist
from adhoc.engine.scan.workers import Crew, Lane, LaneLostError, LocalCrew
from adhoc.engine.workers import cores
from adhoc.model.errors import AdhocError

T = TypeVar("T")

LOADING = "loading the extractor"


class Roster:
    def __init__(self, request: Request, address: work.Address, brief: work.Brief) -> None:
        self._address, self._brief = address, brief
        # With a cluster, one process here says which version its workers must have.
        self._here = LocalCrew(1 if request.cluster else request.workers or cores())
        self._crew: Crew = _cluster(request.cluster) if request.cluster else self._here
        self._greeted: dict[Lane, Mapping[str, str]] = {}
        """By the first lane of each worker."""
        self.versions: Mapping[str, str] = {}

    async def open(self) -> None:
        await self._crew.open()
        lanes = self._crew.lanes()
        loads = [insist(lane, LOADING, work.versions, self._brief) for lane in self._here.lanes()]
        greetings = [] if self._crew is self._here else map(self._greet, _firsts(lanes).values())
        self.versions = (await _all([*loads, *greetings]))[0] or {}
        if self._crew is not self._here:
            await self._here.close()
        await self.lanes()

    async def lanes(self) -> list[Lane]:
        """Greets the workers that have joined."""
        lanes = self._crew.lanes()
        firsts = _firsts(lanes)
        await _all(self._greet(lane) for lane in firsts.values() if lane not in self._greeted)
        for lane, versions in self._greeted.items():
            for name in (name for name in versions if versions[name] != self.versions[name]):
                raise AdhocError(
                    f"the worker {lane.worker} has another version of the extractor: "
                    f"{versions[name]}, against {self.versions[name]} here"
                )
        return [lane for lane in lanes if firsts[lane.worker] in self._greeted]

    async def _greet(self, lane: Lane) -> None:
        with suppress(LaneLostError):
            self._greeted[lane] = await insist(
                lane, LOADING, work.greet, self._address, self._brief
            )

    async def clear_spools(self) -> None:
        with suppress(AdhocError):  # a worker may be gone
            await _all(
                lane.run(scratch_files.remove, self._address.spool) for lane in self._greeted
            )

    async def close(self) -> None:
        await self._here.close()
        await self._crew.close()


def _cluster(address: str) -> Crew:
    if find_spec("distributed") is None:
        raise AdhocError("a cluster needs Dask: install the extra adhoc[cluster]")
    from adhoc.engine.scan.cluster import Cluster

    return Cluster(address)


def _firsts(lanes: Iterable[Lane]) -> dict[str, Lane]:
    return {lane.worker: lane for lane in reversed([*lanes])}


async def _all(work: Iterable[Awaitable[T]]) -> list[T]:
    """Raises the first error, once nothing is left running."""
    results = []
    for outcome in await asyncio.gather(*work, return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome
        results.append(outcome)
    return results

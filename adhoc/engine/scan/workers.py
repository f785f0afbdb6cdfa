"""The processes that a scan runs on."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

from adhoc.engine.workers import Pool
from adhoc.model.errors import AdhocError

T = TypeVar("T")


class LaneLostError(AdhocError):
    """A worker has left the cluster. That says nothing about the job it had."""


class Lane(Protocol):
    """One process, which runs its calls in turn. It is started anew after a WorkerLostError."""

    @property
    def worker(self) -> str:
        """Its Dask worker's address; empty on this machine."""

    @property
    def host(self) -> str:
        """The same for lanes that share a cache folder."""

    async def run(
        self, function: Callable[..., T], *arguments: Any, limit: float | None = None
    ) -> T: ...


class Crew(Protocol):
    async def open(self) -> None: ...

    def lanes(self) -> Sequence[Lane]:
        """Those that are there now."""

    async def close(self) -> None: ...


class _LocalLane(Pool):
    worker = host = ""


class LocalCrew:
    def __init__(self, size: int) -> None:
        self._lanes = [_LocalLane(1) for _ in range(size)]

    async def open(self) -> None:
        """A process starts with its first call."""

    def lanes(self) -> Sequence[Lane]:
        return self._lanes

    async def close(self) -> None:
        for lane in self._lanes:
            lane.close()

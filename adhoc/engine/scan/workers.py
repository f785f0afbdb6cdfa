"""The processes that a scan runs on, as a job sees them."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

from adhoc.engine.workers import Lost, WorkerLostError
from adhoc.model.errors import AdhocError

J = TypeVar("J")
T = TypeVar("T")

TRIES = 3


class LeftClusterError(AdhocError):
    """A worker has left the cluster. That says nothing about the job it had."""


class Process(Protocol):
    """A pool of one process, on this machine or another."""

    @property
    def worker(self) -> str:
        """Its Dask worker's address; empty on this machine."""

    @property
    def host(self) -> str:
        """The same for processes that share a cache folder."""

    async def run(
        self, function: Callable[..., T], *arguments: Any, limit: float | None = None
    ) -> T: ...

    async def map(
        self,
        function: Callable[..., list[T]],
        items: Sequence[J],
        *arguments: Any,
        limit: float | None = None,
    ) -> list[T | Lost[J]]: ...


async def retrying(process: Process, what: str, function: Callable[..., T], *arguments: Any) -> T:
    """For a call that can only lose its process by accident, such as to a lack of memory."""
    for _ in range(TRIES):
        try:
            return await process.run(function, *arguments)
        except WorkerLostError as error:
            reason = str(error)
    raise AdhocError(f"{what} {reason} {TRIES} times")

"""The processes that a scan runs on, as a job sees them."""

from collections.abc import Callable
from typing import Any, TypeVar

from adhoc.engine.workers import Runner, WorkerLostError
from adhoc.model.errors import AdhocError

T = TypeVar("T")

TRIES = 3


class LeftClusterError(AdhocError):
    """A worker has left the cluster. That says nothing about the job it had."""


class Process(Runner):
    """One worker process, on this machine or another."""

    worker = ""
    """Its Dask worker's address; empty on this machine."""
    host = ""
    """The same for processes that share a cache folder."""


async def retrying(process: Process, what: str, function: Callable[..., T], *arguments: Any) -> T:
    """For a call that can only lose its process by accident, such as to a lack of memory."""
    for _ in range(TRIES):
        try:
            return await process.run(function, *arguments)
        except WorkerLostError as error:
            reason = str(error)
    raise AdhocError(f"{what} {reason} {TRIES} times")

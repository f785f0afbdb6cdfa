"""What the two steps of a scan share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from adhoc.engine.scan.job_queue import Board
from adhoc.engine.scan.journal import Journal
from adhoc.engine.scan.shards import Shard
from adhoc.engine.scan.work import Address, Brief, Source
from adhoc.engine.scan.workers import Lane
from adhoc.engine.workers import WorkerLostError
from adhoc.model.errors import AdhocError

T = TypeVar("T")

TRIES = 3


@dataclass(frozen=True, slots=True)
class Setting:
    brief: Brief
    address: Address
    versions: Mapping[str, str]
    """Of each relation's extractor."""
    journal: Journal

    def source(self, shard: Shard) -> Source:
        return Source(self.address, shard.key, shard.pieces, shard.avoided)


class Step:
    name: str
    board: Board
    total = done = 0.0


async def insist(lane: Lane, what: str, function: Callable[..., T], *arguments: Any) -> T:
    """For a call that can only lose its process by accident, such as to a lack of memory."""
    for _ in range(TRIES):
        try:
            return await lane.run(function, *arguments)
        except WorkerLostError as error:
            reason = str(error)
    raise AdhocError(f"{what} {reason} {TRIES} times")

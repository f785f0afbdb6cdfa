"""What the two steps of a scan, ranking and reading, have in common."""

from typing import NamedTuple

from adhoc.engine.report import Tally
from adhoc.engine.scan.job_queue import JobQueue
from adhoc.engine.scan.progress import SavedProgress
from adhoc.engine.scan.work import ScratchPlace


class ScanState(NamedTuple):
    """What both steps work on."""

    place: ScratchPlace
    saved: SavedProgress
    tally: Tally


class Step:
    jobs: JobQueue

    def __init__(self, name: str, state: ScanState) -> None:
        self.name = name
        self.place, self.saved, self.tally = state
        self.total = self.done = 0.0

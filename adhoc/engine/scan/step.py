"""What the two steps of a scan, ranking and reading, have in common."""

from dataclasses import dataclass, field

from adhoc.engine.report import Tally
from adhoc.engine.scan.job_queue import JobQueue
from adhoc.engine.scan.progress import SavedProgress
from adhoc.engine.scan.work import ScratchPlace


@dataclass
class Step:
    name: str
    place: ScratchPlace
    saved: SavedProgress
    tally: Tally
    jobs: JobQueue = field(init=False)
    total: float = 0.0
    done: float = 0.0

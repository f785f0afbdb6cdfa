"""What a scan is asked for, and what it tells its caller."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from adhoc.engine.report import Tally
from adhoc.model.page import Skipped
from adhoc.model.relation import Relation
from adhoc.model.run import RunRecord


@dataclass(frozen=True, slots=True)
class ScanRequest:
    corpus: Path
    relations: tuple[Relation, ...]
    share: float
    extractor: str
    workers: int | None = None
    """On this machine; None for one a core."""
    cluster: str | None = None

    def __str__(self) -> str:
        relations = " ".join(f"--relation {relation.name}" for relation in self.relations)
        return f"adhoc scan {self.corpus} {relations} --share {self.share:g}"


@dataclass(frozen=True, slots=True)
class ScanProgress:
    step: str
    """`ranking`, in bytes of the files, and then `reading`, in characters."""
    done: float
    total: float
    seconds_left: float | None
    """Of this step; None until there is a pace to go by."""
    new_facts: int


ScanWatcher = Callable[[ScanProgress], None]


@dataclass(frozen=True, slots=True)
class Scan(RunRecord):
    """A row of `runs`, with the rest of the scan's account."""

    pages: int
    """In the corpus, whichever scan ranked them."""
    tally: Tally = field(repr=False)
    skipped: tuple[Skipped, ...] = field(repr=False)
    """The first of what could not be read, in this scan or an earlier one."""
    skipped_count: int
    untrained: tuple[str, ...] = field(repr=False)
    """The relations that were ranked with a guess at a predictor."""
    changed: tuple[str, ...] = field(default=(), repr=False)
    """The files that kept changing while it ran, whose present text it has not read."""

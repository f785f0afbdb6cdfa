"""What a run tells its caller: events on the way, and a report at the end."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from adhoc.model.run import Coverage, RunRecord


@dataclass(slots=True)
class Tally:
    searches: int = 0
    paid_requests: int = 0
    """Those of the searches that spent the user's credits."""
    paid_limit_reached: bool = False
    pages_seen: int = 0
    pages_read: int = 0
    """Those with a passage that went to the extractor in this run."""
    pages_without_text: int = 0
    passages_read: int = 0
    passages_known: int = 0
    """Those whose reading was already in the store."""
    passages_failed: int = 0
    answers_dropped: int = 0
    """The extractor's answers that were not text of the passage."""
    new_facts: int = 0
    extractor_seconds: float = 0.0
    """The mean time for which a worker was reading."""
    failed_pages: Counter[str] = field(default_factory=Counter)
    """By reason."""
    failed_searches: Counter[str] = field(default_factory=Counter)
    """By message."""
    gaps: Counter[str] = field(default_factory=Counter)
    """What could not be read within pages, such as "PDF pages with no text"."""
    other_files: Counter[str] = field(default_factory=Counter)
    """By suffix, the files of a corpus that are of no kind that can be read."""
    stage: str = ""
    """How far LEARN RELATION is, in words."""

    def snapshot(self) -> "Tally":
        """A copy that another thread can read while this one goes on counting."""
        counters = ("failed_pages", "failed_searches", "gaps")
        return replace(self, **{name: getattr(self, name).copy() for name in counters})


@dataclass(frozen=True, slots=True)
class SettingUp:
    """Work outside the clock. Without a total, how long it takes is not known."""

    task: str
    done: int = 0
    total: int | None = None


@dataclass(frozen=True, slots=True)
class Progress:
    seconds: float
    budget: float
    tally: Tally


@dataclass(frozen=True, slots=True)
class FactFound:
    """A new fact, already committed."""

    relation: str
    fact_id: int
    values: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class RowsFound:
    """New rows of the answer, which later facts cannot remove."""

    columns: tuple[str, ...]
    rows: list[tuple[Any, ...]]


Event = SettingUp | Progress | FactFound | RowsFound
Watcher = Callable[[Event], None]


@dataclass(frozen=True, slots=True)
class Remainder:
    """What was still waiting when a run stopped."""

    promising_passages: int = 0
    expected_mentions: float = 0.0
    """In those passages."""
    pages: int = 0
    """Found by a search, and not read to the end."""
    searches: int = 0


@dataclass(frozen=True, slots=True)
class Run(RunRecord):
    """A row of `runs`, with the rest of the run's account."""

    tally: Tally = field(repr=False)
    remainder: Remainder = field(repr=False)
    coverage: tuple[Coverage, ...] = field(repr=False)

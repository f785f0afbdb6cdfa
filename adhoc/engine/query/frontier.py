"""The ranked pages that still hold unread passages, best first."""

import random
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from adhoc.engine.options import Strategy
from adhoc.engine.query.goals import PROMISING, Goal
from adhoc.engine.query.queues import BestFirst
from adhoc.engine.tasks import Sheet
from adhoc.model.page import Document
from adhoc.rank.ranker import Ranker

Floats = NDArray[np.float64]

OFF_TARGET = 0.02  # the worth of a passage without the name, topic or date asked for
MAX_BYTES = 200_000_000
RESCORE_SLICE = 0.005  # seconds at a time, so that the deadline is never kept waiting
RESCORE_SHARE = 0.04  # of the run's time
READ = -1.0


@dataclass(eq=False, slots=True)
class Lead:
    """One page, as one goal values it."""

    goal: Goal
    url: str
    sheet: Sheet
    order: int
    """Its place among all search results."""
    document: Document | None = None
    """Kept while the page is rough, to be cleaned before it is read."""
    values: Floats = field(default_factory=lambda: np.zeros(0))
    """For each passage, what reading it is worth, or READ."""
    best: float = 0.0

    @property
    def priority(self) -> float:
        return self.goal.weight * self.best

    @property
    def size(self) -> int:
        return self.sheet.size + (len(self.document.body) if self.document else 0)

    @property
    def is_at_hand(self) -> bool:
        """Whether the page can be had again without the network."""
        return self.document is None or self.document.corpus is not None

    def unread_chances(self) -> tuple[NDArray[np.intp], Floats]:
        rows = np.flatnonzero(self.values != READ)
        return rows, self.goal.ranker.chances(self.sheet.features)[rows]


def facts_per_cost(sheet: Sheet, goal: Goal) -> Floats:
    wanted = sheet.wanted & goal.dates.admits(sheet.page.published)
    return goal.ranker.chances(sheet.features) * np.where(wanted, 1, OFF_TARGET) / sheet.costs


class Frontier:
    def __init__(self, strategy: Strategy) -> None:
        self._strategy = strategy
        self._queues: defaultdict[Ranker, BestFirst[Lead]] = defaultdict(
            lambda: BestFirst(lambda lead: lead.priority)
        )
        self._of_goal: defaultdict[Goal, set[Lead]] = defaultdict(set)
        self._bytes = 0
        self._revisions: dict[Ranker, int] = {}
        self._stale: deque[Lead] = deque()
        self._rescore_after = 0.0
        self._recent: deque[Lead] = deque(maxlen=30)
        self._random = random.Random(0)

    def __len__(self) -> int:
        return sum(map(len, self._queues.values()))

    def __iter__(self) -> Iterator[Lead]:
        return (lead for queue in self._queues.values() for lead in queue)

    def __contains__(self, lead: Lead) -> bool:
        return lead in self._queues[lead.goal.ranker]

    def add(self, lead: Lead) -> None:
        self._bytes += lead.size
        self._of_goal[lead.goal].add(lead)
        self._recent.append(lead)
        lead.values = np.zeros(len(lead.sheet.costs))
        self._value(lead)

    def remove(self, lead: Lead) -> None:
        if lead in self:
            self._queues[lead.goal.ranker].discard(lead)
            self._of_goal[lead.goal].discard(lead)
            self._bytes -= lead.size

    def _value(self, lead: Lead) -> None:
        """The three strategies. Equal values keep a page on top until all of it is read."""
        sheet, ranker = lead.sheet, lead.goal.ranker
        values: Floats | float
        match self._strategy:
            case Strategy.PASSAGES:
                values = facts_per_cost(sheet, lead.goal)
            case Strategy.PAGES:
                values = float(ranker.chances(sheet.features).max())
            case Strategy.SEARCH:
                values = 1 / (1 + lead.order)
        lead.values = np.where(lead.values == READ, READ, values)
        lead.best = float(lead.values.max())
        self._queues[ranker].push(lead)

    def best(self, ranker: Ranker | None = None) -> Lead | None:
        """The lead with the most valuable passage, of all relations or of one ranker's."""
        queues = self._queues.values() if ranker is None else [self._queues[ranker]]
        heads = [head for queue in queues if (head := queue.best())]
        return max(heads, key=lambda lead: lead.priority, default=None)

    @property
    def bar(self) -> float:
        """What any other use of the time has to beat."""
        best = self.best()
        return best.priority if best else 0.0

    @property
    def is_full(self) -> bool:
        return self._bytes > 0.8 * MAX_BYTES

    @contextmanager
    def overlooking(self) -> Iterator[Callable[[Lead], None]]:
        """Gives a function that hides a lead from `best` until the block ends."""
        hidden: list[Lead] = []

        def hide(lead: Lead) -> None:
            hidden.append(lead)
            self._queues[lead.goal.ranker].discard(lead)

        try:
            yield hide
        finally:
            for lead in hidden:
                self._queues[lead.goal.ranker].push(lead)

    def mark_read(self, lead: Lead, rows: list[int]) -> None:
        lead.values[rows] = READ
        lead.best = float(lead.values.max())
        if lead.best == READ:
            self.remove(lead)

    def doubted(self, ranker: Ranker) -> tuple[Lead, int] | None:
        """A passage that the predictor might be wrong about."""
        lead = self._random.choice(self._recent)
        if lead.goal.ranker is not ranker or lead not in self or lead.document:
            return None
        rows, chances = lead.unread_chances()
        return lead, int(rows[ranker.doubted(chances)])

    def promote(self, goal: Goal) -> None:
        """To be called when a goal's weight has risen."""
        for lead in self._of_goal.get(goal, ()):
            self._queues[goal.ranker].push(lead)

    def has_promising(self, goal: Goal) -> bool:
        return any(lead.best >= PROMISING for lead in self._of_goal.get(goal, ()))

    def rescore(self) -> None:
        """Takes one short step in bringing the values up to what the rankers have learned."""
        started = time.monotonic()
        if not self._stale and started >= self._rescore_after:
            self._rescore_after = started
            for ranker, queue in self._queues.items():
                if self._revisions.get(ranker, 0) != ranker.revision:
                    self._revisions[ranker] = ranker.revision
                    self._stale.extend(queue)
        if self._stale:
            while self._stale and time.monotonic() < started + RESCORE_SLICE:
                if (lead := self._stale.pop()) in self:
                    self._value(lead)
            self._rescore_after += (time.monotonic() - started) / RESCORE_SHARE

    def overflow(self) -> list[Lead]:
        """Takes out the poorest leads when there are too many to keep in memory."""
        removed: list[Lead] = []
        if self._bytes > MAX_BYTES:
            leads = sorted(self, key=lambda lead: -lead.priority)
            while self._bytes > 0.9 * MAX_BYTES and len(leads) > 1:
                self.remove(lead := leads.pop())
                removed.append(lead)
        return removed

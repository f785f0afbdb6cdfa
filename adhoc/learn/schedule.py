"""Shares a run's time among the iterations that are still to come."""

from dataclasses import dataclass

from adhoc.engine.writer import Clock

COMPUTING_SHARE = 0.3
"""The least of an iteration's time that is kept for anything but searching."""


@dataclass
class Schedule:
    clock: Clock
    iterations_left: int
    """The present one counts."""
    seconds_reserved: float = 0.0
    """For storing the result."""
    seconds_computing: float = 0.0
    """What the last iteration spent on anything but searching."""

    @property
    def seconds_left(self) -> float:
        reserved = min(self.seconds_reserved, self.clock.budget / 3)
        return max(self.clock.budget - reserved - self.clock.seconds, 0)

    @property
    def seconds_to_search(self) -> float:
        """In the present iteration."""
        left, iterations = self.seconds_left, self.iterations_left
        # With little time, a few whole iterations find more than many that hardly search.
        while iterations > 1 and left / iterations < 3 * self.seconds_computing:
            iterations -= 1
        own = left / iterations
        return max(own - max(1.5 * self.seconds_computing, COMPUTING_SHARE * own), 0)

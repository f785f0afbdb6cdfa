"""The account of the extractor's batches, kept by the process that sends them."""

from adhoc.engine.batches import Answers
from adhoc.engine.report import Tally
from adhoc.engine.workers import MOST_CRASHES, Lost
from adhoc.model.errors import AdhocError

SMALLEST = 4


class BatchMeter:
    """Counts what was read, sizes batches to take about `seconds`, and gives up on crashes."""

    def __init__(
        self, extractor: str, tally: Tally, seconds: float, largest: int, first: int = SMALLEST
    ) -> None:
        self._extractor, self._tally = extractor, tally
        self._seconds, self._largest = seconds, largest
        self._crashes = 0
        self.size = first
        """The passages for the next batch."""

    def note(self, answers: Answers, workers: int = 1) -> None:
        tally, read = self._tally, len(answers.digests)
        tally.passages_read += read
        tally.passages_failed += len(answers.failed)
        tally.answers_dropped += answers.dropped
        tally.extractor_seconds += answers.seconds / workers
        if read:  # the size goes half-way to the one that fits, since passages differ in cost
            self._crashes = 0
            fitting = round(self._seconds * read / max(answers.seconds, 1e-6))
            self.size = max(SMALLEST, min((self.size + fitting) // 2, self._largest))

    def note_lost(self, lost: Lost[object], passages: int = 1) -> None:
        self._tally.passages_failed += passages
        self._crashes += 1
        if self._crashes >= MOST_CRASHES:
            raise AdhocError(f"the extractor {self._extractor} {lost.reason} {MOST_CRASHES} times")

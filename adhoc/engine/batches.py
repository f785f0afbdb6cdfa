"""The one way in which passages reach the extractor: in batches, each read for many relations."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from adhoc.engine import tasks
from adhoc.engine.evidence import Extraction
from adhoc.engine.report import Tally
from adhoc.engine.workers import MOST_CRASHES, Lost
from adhoc.extract.registry import PATTERNS, extractor_for
from adhoc.model.errors import AdhocError
from adhoc.model.mention import Finding
from adhoc.model.page import Passage
from adhoc.rank.files import shipped_file

SMALLEST = 4
AT_ONCE = 128  # passages, which the neural extractor remembers from one relation to the next


class ToRead(NamedTuple):
    passage: Passage
    relations: Collection[str]


@dataclass(slots=True)
class Answers:
    """The extractor's, for one batch."""

    findings: dict[str, dict[int, list[Finding]]] = field(default_factory=dict)
    """By the relation's name, and then by the passage's digest."""
    failed: set[int] = field(default_factory=set)
    dropped: int = 0
    seconds: float = 0.0

    @property
    def digests(self) -> set[int]:
        """Of the passages that were read for some relation."""
        return {digest for own in self.findings.values() for digest in own}


def read_together(extraction: Extraction) -> frozenset[str]:
    """The relations that add little to the cost of reading a passage for another.

    The neural extractor looks at a passage once for all the relations that it was trained on,
    which are those with a shipped predictor. Any other reads it afresh for each.
    """
    return frozenset(
        name
        for name, relation in extraction.relations.items()
        for extractor in [extractor_for(relation, extraction.extractor)]
        if extractor == PATTERNS
        or (extractor == "neural" and shipped_file(relation, False).exists())
    )


def read_batch(batch: Mapping[int, ToRead], extraction: Extraction) -> Answers:
    """Runs in a worker. The batch has each passage by its digest."""
    answers, digests = Answers(), list(batch)
    for first in range(0, len(digests), AT_ONCE):
        for name, relation in extraction.relations.items():
            if wanted := [
                d for d in digests[first : first + AT_ONCE] if name in batch[d].relations
            ]:
                passages = [batch[digest].passage for digest in wanted]
                readings, seconds = tasks.read(extraction.extractor, relation, passages)
                answers.seconds += seconds
                answers.dropped += readings.dropped
                for digest, found in zip(wanted, readings.findings, strict=True):
                    if found is None:
                        answers.failed.add(digest)
                    else:
                        answers.findings.setdefault(name, {})[digest] = found
    return answers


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

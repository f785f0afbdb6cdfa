"""The one way in which passages reach the extractor: in batches, each read for many relations."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from adhoc.engine import tasks
from adhoc.engine.evidence import Extraction
from adhoc.extract.registry import PATTERNS, extractor_for
from adhoc.model.mention import Finding
from adhoc.model.page import Passage
from adhoc.rank.files import shipped_file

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
        some = digests[first : first + AT_ONCE]
        wanted = {
            name: own
            for name in extraction.relations
            if (own := [digest for digest in some if name in batch[digest].relations])
        }
        asked = [(extraction.relations[n], [batch[d].passage for d in wanted[n]]) for n in wanted]
        answers.seconds += tasks.expect(extraction.extractor, asked)
        for name, (relation, passages) in zip(wanted, asked, strict=True):
            readings, seconds = tasks.read(extraction.extractor, relation, passages)
            answers.seconds += seconds
            answers.dropped += readings.dropped
            for digest, found in zip(wanted[name], readings.findings, strict=True):
                if found is None:
                    answers.failed.add(digest)
                else:
                    answers.findings.setdefault(name, {})[digest] = found
    return answers


def read_listed(batch: Sequence[tuple[int, ToRead]], extraction: Extraction) -> list[Answers]:
    """`read_batch` in the form that `Pool.map` can split up after a crash."""
    return [read_batch(dict(batch), extraction)]

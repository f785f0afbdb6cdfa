"""A scan's second step: send the best share of the passages to the extractor, best first."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from adhoc.engine.batch_meter import BatchMeter
from adhoc.engine.batches import read_together
from adhoc.engine.evidence import Extraction, Findings
from adhoc.engine.scan import score_histogram, work
from adhoc.engine.scan.job_queue import Job, JobQueue
from adhoc.engine.scan.shards import Shard
from adhoc.engine.scan.step import ScanState, Step
from adhoc.engine.scan.workers import Process, retrying
from adhoc.engine.workers import Lost
from relpredict.features import Floats

BATCH_SECONDS = 1.0
FIRST_BATCH, LARGEST_BATCH = 32, 1000


@dataclass(slots=True)
class _Target:
    """How far a shard will have been read, once its jobs are done."""

    shard: Shard
    bands: dict[str, work.Band]
    """By relation, the latest round's."""
    share: float = 0.0
    jobs: int = 0
    failed: bool = False


class ReadingStep(Step):
    def __init__(
        self,
        state: ScanState,
        extraction: Extraction,
        shards: Sequence[Shard],
        share: float,
    ) -> None:
        super().__init__("reading", state)
        self._extraction, self._together = extraction, read_together(extraction)
        self._rounds = [*(each for each in score_histogram.ROUNDS if each < share), share]
        self._cuts: dict[tuple[str, float], float] = {}
        for name in extraction.relations:
            sizes = sum((_sizes(shard, name) for shard in shards), np.zeros(score_histogram.LEVELS))
            self._cuts |= {(name, r): score_histogram.cut_for(sizes, r) for r in self._rounds}
        targets = defaultdict(list)
        for shard in shards:
            # By share, not by cut: every change to a corpus moves the cut a little.
            if cuts := {name: own.cut for name, own in shard.depths.items() if own.share < share}:
                bands = {name: work.Band(cut, cut, cut) for name, cut in cuts.items()}
                targets[shard.host].append(_Target(shard, bands))
                self.total += _characters(shard, self._next_bands(shard, bands, share))
        self.jobs = JobQueue({host: self._jobs(own) for host, own in targets.items()})
        self._pages_read: defaultdict[Shard, int] = defaultdict(int)
        self._meter = BatchMeter(
            extraction.extractor, self.tally, BATCH_SECONDS, LARGEST_BATCH, FIRST_BATCH
        )

    def _next_bands(
        self, shard: Shard, bands: Mapping[str, work.Band], share: float
    ) -> dict[str, work.Band]:
        return {
            name: work.Band(min(self._cuts[name, share], low) if is_due else low, low, top)
            for name, (low, _, top) in bands.items()
            for is_due in [shard.depths[name].share < share]
        }

    def _jobs(self, targets: Sequence[_Target]) -> Iterator[Job]:
        for share in self._rounds:
            for target in targets:
                target.bands = self._next_bands(target.shard, target.bands, share)
                target.share = share
                target.jobs += 1
                if characters := _characters(target.shard, target.bands):
                    yield partial(self._pick, target, target.bands, characters)
                else:
                    self._end_job(target)

    def _end_job(self, target: _Target) -> None:
        target.jobs -= 1
        for name, band in () if target.jobs or target.failed else target.bands.items():
            depth = target.shard.depths[name]
            depth.cut, depth.share = band.low, max(depth.share, target.share)
            self.saved.note_depth(target.shard, name)

    async def _pick(
        self, target: _Target, bands: Mapping[str, work.Band], characters: float, process: Process
    ) -> None:
        shard, what = work.ShardRef.of(self.place, target.shard), f"reading {target.shard.file}"
        digests = await retrying(process, what, work.pick, shard, bands, self._together)
        known = await self.saved.known(self._extraction, digests)
        relations = defaultdict(list)
        for name, own in digests.items():
            for digest in own:
                relations[digest].append(name)
        # A known passage goes to the worker too, since its mentions may be new for this page.
        self.tally.passages_known += len({digest for own in known.values() for digest in own})
        wanted, jobs = list(relations.items()), []
        for first in range(0, len(wanted), self._meter.size):
            batch = wanted[first : first + self._meter.size]
            given = {n: {d: own[d] for d, _ in batch if d in own} for n, own in known.items()}
            size = characters * len(batch) / len(wanted)
            jobs.append(partial(self._read, target, batch, given, size))
        self.done += 0 if jobs else characters
        target.jobs += len(jobs)
        self.jobs.add(process, jobs)
        self._end_job(target)

    async def _read(
        self,
        target: _Target,
        batch: Sequence[tuple[int, Sequence[str]]],
        known: Findings,
        characters: float,
        process: Process,
    ) -> None:
        shard = target.shard
        for read in await process.map(work.read, batch, work.ShardRef.of(self.place, shard), known):
            if isinstance(read, Lost):
                target.failed = True
                self._meter.note_lost(read)
                continue
            target.failed |= bool(read.answers.failed)
            self._meter.note(read.answers)
            self.saved.writer.add(read.evidence)
            self.tally.pages_read += (read.pages & ~self._pages_read[shard]).bit_count()
            self._pages_read[shard] |= read.pages
        self.done += characters
        self._end_job(target)


def _sizes(shard: Shard, relation: str) -> Floats:
    return score_histogram.unpack(shard.depths[relation].sizes)


def _characters(shard: Shard, bands: Mapping[str, work.Band]) -> float:
    between = score_histogram.between
    return sum(between(_sizes(shard, name), band.low, band.high) for name, band in bands.items())

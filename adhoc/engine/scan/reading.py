"""A scan's second step: send the best share of the passages to the extractor, best first."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from adhoc.engine.batches import MOST_CRASHES, BatchSize
from adhoc.engine.scan import score_histogram, work
from adhoc.engine.scan.job_queue import Board, Job
from adhoc.engine.scan.shards import Shard
from adhoc.engine.scan.step import Setting, Step, insist
from adhoc.engine.scan.workers import Lane
from adhoc.engine.workers import WorkerLostError
from adhoc.engine.writer import Findings
from adhoc.model.errors import AdhocError
from adhoc.model.relation import Relation
from relpredict.features import Floats

BATCH_SECONDS = 1.0
FIRST_BATCH, LARGEST_BATCH = 32, 1000


@dataclass(slots=True)
class _Claim:
    """How far a shard will have been read for a relation, once its jobs are done."""

    shard: Shard
    relation: Relation
    version: str
    cut: float
    share: float
    jobs: int = 0
    failed: bool = False


@dataclass(frozen=True, slots=True)
class _Batch:
    claim: _Claim
    digests: list[int]
    known: Findings
    characters_each: float
    has_crashed: bool = False


class Reading(Step):
    name = "reading"

    def __init__(self, setting: Setting, shards: Sequence[Shard], share: float) -> None:
        self._setting, self._journal = setting, setting.journal
        self._rounds = [*(each for each in score_histogram.ROUNDS if each < share), share]
        self._cuts: dict[tuple[str, float], float] = {}
        for name in setting.brief.relations:
            sizes = sum((_sizes(shard, name) for shard in shards), np.zeros(score_histogram.LEVELS))
            self._cuts |= {
                (name, each): score_histogram.cut_for(sizes, each) for each in self._rounds
            }
        claims = defaultdict(list)
        for shard in shards:
            for name, standing in shard.standings.items():
                # By share, not by cut: every change to a corpus moves the cut a little.
                if standing.share < share:
                    relation, cut = setting.brief.relations[name], self._cuts[name, share]
                    claim = _Claim(
                        shard, relation, setting.versions[name], standing.cut, standing.share
                    )
                    claims[shard.host].append(claim)
                    self.total += score_histogram.between(_sizes(shard, name), cut, standing.cut)
        self.board = Board({host: self._jobs(own) for host, own in claims.items()})
        self._pages_read: defaultdict[Shard, int] = defaultdict(int)
        self._batch_size = BatchSize(BATCH_SECONDS, LARGEST_BATCH, FIRST_BATCH)
        self._crashes = 0

    def _jobs(self, claims: Sequence[_Claim]) -> Iterator[Job]:
        for share in self._rounds:
            for claim in (each for each in claims if each.share < share):
                name, high = claim.relation.name, claim.cut
                claim.cut, claim.share = min(self._cuts[name, share], high), share
                claim.jobs += 1
                if characters := score_histogram.between(
                    _sizes(claim.shard, name), claim.cut, high
                ):
                    yield partial(self._pick, claim, claim.cut, high, characters)
                else:
                    self._end_job(claim)

    def _end_job(self, claim: _Claim) -> None:
        claim.jobs -= 1
        if not (claim.jobs or claim.failed):
            standing = claim.shard.standings[claim.relation.name]
            standing.cut, standing.share = claim.cut, claim.share
            self._journal.note_standing(claim.shard, claim.relation.name)

    async def _pick(
        self, claim: _Claim, low: float, high: float, characters: float, lane: Lane
    ) -> None:
        source, what = self._setting.source(claim.shard), f"reading {claim.shard.pieces[0].file}"
        digests = await insist(lane, what, work.pick, source, claim.relation.name, low, high)
        known = await self._journal.known(claim.relation, claim.version, digests)
        self._journal.tally.passages_known += len(known)
        # What was found in a known passage may not be stored for this page yet.
        needed = [digest for digest in digests if known.get(digest, True)]
        each = characters / max(len(digests), 1)
        self.total -= characters - each * len(needed)
        size = self._batch_size.passages
        steps = [needed[first : first + size] for first in range(0, len(needed), size)]
        self._add(
            lane, [_Batch(claim, s, {d: known[d] for d in s if d in known}, each) for s in steps]
        )
        self._end_job(claim)

    def _add(self, lane: Lane, batches: Sequence[_Batch]) -> None:
        for batch in batches:
            batch.claim.jobs += 1
        self.board.add(lane, [partial(self._read, batch) for batch in batches])

    async def _read(self, batch: _Batch, lane: Lane) -> None:
        claim, tally = batch.claim, self._journal.tally
        source = self._setting.source(claim.shard)
        try:
            read = await lane.run(
                work.read, source, claim.relation.name, batch.digests, batch.known
            )
        except WorkerLostError as error:
            self._after_crash(batch, lane, error)
        else:
            self._journal.note_read(claim.relation, claim.version, read)
            claim.failed |= read.failed > 0
            tally.pages_read += (read.pages & ~self._pages_read[claim.shard]).bit_count()
            self._pages_read[claim.shard] |= read.pages
            self.done += batch.characters_each * len(batch.digests)
            if read.findings:
                self._crashes = 0
                self._batch_size.note(len(read.findings), read.seconds)
        self._end_job(claim)

    def _after_crash(self, batch: _Batch, lane: Lane, error: WorkerLostError) -> None:
        """Halves the batch, so that a passage that crashes the extractor costs only itself."""
        if (half := len(batch.digests) // 2) or not batch.has_crashed:
            halves = filter(None, (batch.digests[:half], batch.digests[half:]))
            self._add(lane, [replace(batch, digests=own, has_crashed=True) for own in halves])
            return
        batch.claim.failed = True
        self._journal.tally.passages_failed += 1
        self.done += batch.characters_each
        self._crashes += 1
        if self._crashes >= MOST_CRASHES:
            name = self._setting.brief.extractor
            raise AdhocError(f"the extractor {name} {error} {MOST_CRASHES} times") from error


def _sizes(shard: Shard, relation: str) -> Floats:
    return score_histogram.unpack(shard.standings[relation].sizes)

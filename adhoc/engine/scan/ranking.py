"""A scan's first step: parse and score the shards that are new."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import chain

from adhoc.engine import tasks
from adhoc.engine.scan import shards, work
from adhoc.engine.scan.job_queue import ANYWHERE, JobQueue
from adhoc.engine.scan.score_histogram import LEVELS
from adhoc.engine.scan.shards import Depth, Shard, Stamps
from adhoc.engine.scan.shared_addresses import shared_among
from adhoc.engine.scan.step import ScanState, Step
from adhoc.engine.scan.workers import Process, retrying
from adhoc.engine.workers import WorkerLostError
from adhoc.pages.limits import MEGABYTE
from adhoc.search.corpus_writer import Stamp

SLOWEST_SEEK = 20 * MEGABYTE  # a second, in a gzip file


class RankingStep(Step):
    """`rankings` says, by relation, which of the `stored` shards' depths still hold."""

    def __init__(
        self,
        state: ScanState,
        stamps: Stamps,
        stored: Mapping[int, Shard],
        rankings: Mapping[str, int],
    ) -> None:
        super().__init__("ranking", state)
        self._stored, self._rankings = stored, rankings
        self._counted: set[Shard] = set()
        self.shards = [shard for shard in stored.values() if shard.is_current(stamps)]
        covered = {piece.file for shard in self.shards for piece in shard.pieces}
        new = {file: stamp for file, stamp in stamps.items() if file not in covered}
        large = {file: stamp for file, stamp in new.items() if shards.needs_cutting(file, stamp)}
        self.shards += shards.of_small_files(item for item in new.items() if item[0] not in large)
        unranked = [shard for shard in self.shards if not self._is_ranked(shard)]
        unranked.sort(key=lambda shard: (shard.file, shard.pieces[0].part.offset))
        self.total = sum(s.weight for s in unranked) + sum(stamp[0] for stamp in large.values())
        cuts = (partial(self._cut, *item) for item in large.items())
        self.jobs = JobQueue({ANYWHERE: chain(cuts, (partial(self._rank, s) for s in unranked))})

    def queue_shared(self) -> bool:
        """Once all are ranked, queues those in which other addresses now prove to be shared."""
        again = []
        all_shared = shared_among([shard.addresses for shard in self.shards])
        for shard, shared in zip(self.shards, all_shared, strict=True):
            if shared != shard.shared:
                shard.shared, shard.depths = shared, {}
                again.append(shard)
        self.total += sum(shard.weight for shard in again)
        self.jobs = JobQueue({ANYWHERE: (partial(self._rank, shard) for shard in again)})
        return bool(again)

    def _is_ranked(self, shard: Shard) -> bool:
        return shard.depths.keys() == self._rankings.keys()

    async def _cut(self, file: str, stamp: Stamp, process: Process) -> None:
        size = shards.part_size(file)
        parts = await retrying(process, f"reading {file}", shards.parts_of, file, size)
        own = [
            replace(before, pieces=shard.pieces, weight=shard.weight)
            for shard in shards.of_parts(file, stamp, parts)
            for before in [self._stored.get(shard.key, shard)]
        ]
        for shard in own:  # in one commit: a file with any shard stored counts as cut
            self.saved.note_shard(shard)
        self.shards += own
        self.total -= sum(shard.weight for shard in own if self._is_ranked(shard))
        self.jobs.add(process, [partial(self._rank, s) for s in own if not self._is_ranked(s)])

    async def _rank(self, shard: Shard, process: Process) -> None:
        named, limit = work.ShardRef.of(self.place, shard), _seconds_for(shard)
        try:
            ranked = await process.run(work.rank, named, limit=limit)
        except WorkerLostError:
            what = f"reading {shard.file}"
            numbers = range(await retrying(process, what, work.count, named))
            for lost in filter(None, await process.map(work.probe, numbers, named, limit=limit)):
                shard.avoided[lost.item] = tasks.unparsed(shard.file, lost).reason
            ranked = await retrying(process, what, work.rank, work.ShardRef.of(self.place, shard))
        self.done += shard.weight
        if ranked is None:
            self.shards.remove(shard)
            return
        shard.host, shard.pages, shard.gaps = process.host, ranked.pages, dict(ranked.gaps)
        shard.addresses = ranked.addresses
        self.saved.writer.add(ranked.evidence)
        self.saved.note_shard(shard, ranked.skipped)
        for name in self._rankings.keys() - shard.depths.keys():
            shard.depths[name] = Depth(
                shard.ranking(self._rankings[name]), ranked.sizes[name], LEVELS
            )
            self.saved.note_depth(shard, name)
        if shard not in self._counted:
            self._counted.add(shard)
            self.tally.pages_seen += ranked.pages


def _seconds_for(shard: Shard) -> int:
    """Some thirty times what it usually takes."""
    text = sum(
        shards.SHARD_TEXT if shards.needs_cutting(file, stamp) else shards.text_in(file, stamp)
        for file, stamp, _ in shard.pieces
    )
    seek = shard.pieces[0].part.offset / SLOWEST_SEEK
    return round(tasks.PARSE_SECONDS * (1 + text / MEGABYTE) + seek)

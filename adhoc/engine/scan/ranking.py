"""A scan's first step: parse and score the shards that are new."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from adhoc.engine import tasks
from adhoc.engine.scan import shards, work
from adhoc.engine.scan.job_queue import ANYWHERE, Board
from adhoc.engine.scan.score_histogram import LEVELS
from adhoc.engine.scan.shards import Shard, Stamps, Standing
from adhoc.engine.scan.step import Setting, Step, insist
from adhoc.engine.scan.workers import Lane
from adhoc.engine.workers import WorkerLostError
from adhoc.pages.corpus import kind_of
from adhoc.pages.limits import MEGABYTE
from adhoc.pages.parts import cut_file
from adhoc.search.corpus_writer import Stamp

SLOWEST_SEEK = 20 * MEGABYTE  # a second, in a gzip file


class Ranking(Step):
    """`rankings` says, by relation, which of the `stored` shards' standings still hold."""

    name = "ranking"

    def __init__(
        self,
        setting: Setting,
        stamps: Stamps,
        stored: Mapping[int, Shard],
        rankings: Mapping[str, int],
    ) -> None:
        self._setting, self._stored, self._rankings = setting, stored, rankings
        self.shards = [shard for shard in stored.values() if shard.is_current(stamps)]
        covered = {piece.file for shard in self.shards for piece in shard.pieces}
        new = {file: stamp for file, stamp in stamps.items() if file not in covered}
        large = {file: stamp for file, stamp in new.items() if shards.needs_cutting(file, stamp)}
        self.shards += shards.of_small_files(item for item in new.items() if item[0] not in large)
        unranked = [shard for shard in self.shards if not self._is_ranked(shard)]
        unranked.sort(key=lambda shard: (shard.pieces[0].file, shard.pieces[0].part.offset))
        self.total = sum(s.weight for s in unranked) + sum(stamp[0] for stamp in large.values())
        cuts = (partial(self._cut, *item) for item in large.items())
        self.board = Board({ANYWHERE: chain(cuts, (partial(self._rank, s) for s in unranked))})

    def _is_ranked(self, shard: Shard) -> bool:
        return shard.standings.keys() == self._rankings.keys()

    async def _cut(self, file: str, stamp: Stamp, lane: Lane) -> None:
        size = shards.SHARD_TEXT * shards.bytes_per_text(file)
        is_warc = kind_of(Path(file)) == ".warc"
        parts = await insist(lane, f"reading {file}", cut_file, Path(file), is_warc, size)
        own = [
            replace(before, pieces=shard.pieces, weight=shard.weight)
            for shard in shards.of_parts(file, stamp, parts)
            for before in [self._stored.get(shard.key, shard)]
        ]
        for shard in own:  # in one commit: a file with any shard stored counts as cut
            self._setting.journal.note_shard(shard)
        self.shards += own
        self.total -= sum(shard.weight for shard in own if self._is_ranked(shard))
        self.board.add(lane, [partial(self._rank, s) for s in own if not self._is_ranked(s)])

    async def _rank(self, shard: Shard, lane: Lane) -> None:
        source, journal = self._setting.source(shard), self._setting.journal
        try:
            ranked = await lane.run(work.rank, source, limit=_seconds_for(shard))
        except WorkerLostError:
            what = f"reading {shard.pieces[0].file}"
            for number in range(await insist(lane, what, work.count, source)):
                try:
                    await lane.run(work.probe, source, number, limit=_seconds_for(shard))
                except WorkerLostError as error:
                    shard.avoided[number] = f"parsing {error}"
            ranked = await insist(lane, what, work.rank, self._setting.source(shard))
        shard.host, shard.pages = lane.host, ranked.pages
        journal.note_shard(shard, ranked.skipped)
        for name in self._rankings.keys() - shard.standings.keys():
            shard.standings[name] = Standing(self._rankings[name], ranked.sizes[name], LEVELS)
            journal.note_standing(shard, name)
        journal.tally.pages_seen += ranked.pages
        self.done += shard.weight


def _seconds_for(shard: Shard) -> int:
    """Some thirty times what it usually takes."""
    text = sum(
        shards.SHARD_TEXT if shards.needs_cutting(file, stamp) else shards.text_in(file, stamp)
        for file, stamp, _ in shard.pieces
    )
    seek = shard.pieces[0].part.offset / SLOWEST_SEEK
    return round(tasks.PARSE_SECONDS * (1 + text / MEGABYTE) + seek)

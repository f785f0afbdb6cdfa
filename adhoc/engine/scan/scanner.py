"""One scan: its two steps, its progress, and its row in `runs`."""

import asyncio
import hashlib
import math
import platform
import threading
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from pathlib import Path

from adhoc.engine.evidence import Extraction
from adhoc.engine.loop_thread import cancel_all, run_on_thread
from adhoc.engine.report import Tally
from adhoc.engine.scan import work
from adhoc.engine.scan.processes import Processes
from adhoc.engine.scan.progress import SavedProgress
from adhoc.engine.scan.ranking import RankingStep
from adhoc.engine.scan.reading import ReadingStep
from adhoc.engine.scan.report import Scan, ScanProgress, ScanRequest, ScanWatcher
from adhoc.engine.scan.shards import Depth, Shard
from adhoc.engine.scan.step import ScanState, Step
from adhoc.engine.scan.workers import Process
from adhoc.engine.writer import Clock, Writer
from adhoc.extract.registry import check_extractor, extractor_for
from adhoc.model.errors import AdhocError
from adhoc.model.run import Stop
from adhoc.pages.corpus import corpus_files, passed_over
from adhoc.pages.text import storable
from adhoc.rank.ranker import Origin, load_ranker
from adhoc.search.corpus_schema import FORMAT
from adhoc.search.corpus_writer import Stamp, stamp
from adhoc.store.database import digest
from adhoc.store.store import Store

TICK_SECONDS = 0.1
LOOK_FOR_WORKERS = 1.0  # seconds between
JOBS_AT_ONCE = 2  # of a process, so that its next call is ready when one ends
MOST_PASSES = 3  # files that change during a pass are read again
MOST_LISTED = 1000
RESUMES = "What was committed is kept, and the same command goes on from there."


def scan(
    store: Store,
    db: str,
    request: ScanRequest,
    watch: ScanWatcher | None,
    interrupted: threading.Event,
) -> Scan:
    """Calls `watch` on this thread. Ctrl-C ends the scan, which then says `interrupted`.

    `db` names the database, so that a scan that resumes finds the pages that were parsed for it.
    """
    scanner = _Scanner(store, db, request, interrupted)
    return run_on_thread(scanner.run, watch, interrupted)


def _file_name(*parts: object) -> str:
    return f"{digest(*parts) % 2**64:016x}"


def _stamps_of(corpus: Path) -> dict[str, Stamp]:
    return {str(file): stamp(file) for file in corpus_files(corpus)}


class _Scanner:
    def __init__(
        self, store: Store, db: str, request: ScanRequest, interrupted: threading.Event
    ) -> None:
        self._store, self._request, self._interrupted = store, request, interrupted
        self._clock = Clock(time.monotonic())
        self._tally = Tally(other_files=passed_over(request.corpus))
        self._corpus = storable(str(request.corpus))
        self._stamps = _stamps_of(request.corpus)
        extractors = {r.name: extractor_for(r, request.extractor) for r in request.relations}
        for name in set(extractors.values()):
            check_extractor(name)  # here, where a download shows its progress
        rankers = {r.name: load_ranker(r, extractors[r.name]) for r in request.relations}
        self._untrained = tuple(name for name, r in rankers.items() if r.origin is Origin.COLD)
        models = {name: ranker.model for name, ranker in rankers.items()}
        relations = {relation.name: relation for relation in request.relations}
        setup = work.Setup(request.corpus, Extraction(request.extractor, relations), models)
        self._predictors = {
            name: digest(FORMAT, relations[name].fingerprint, model.featurizer.keywords, weights)
            for name, model in models.items()
            for weights in [hashlib.sha256(model.weights.tobytes()).hexdigest()]
        }
        self._place = work.ScratchPlace(
            _file_name(platform.node(), db, self._corpus),
            _file_name(version("adhoc"), extractors, self._predictors, repr(relations)),
        )
        self._processes = Processes(request, self._place, setup)
        self._changed: tuple[str, ...] = ()
        self._shards: Sequence[Shard] = ()
        self._has_begun = False

    async def run(self, emit: ScanWatcher) -> Scan:
        run_id = self._store.runs.start(storable(str(self._request)))
        writer = Writer(self._store, run_id, self._clock, self._tally)
        saved = SavedProgress(writer, self._corpus)
        steps = asyncio.create_task(self._passes(saved, emit))
        try:
            try:
                while not (steps.done() or self._interrupted.is_set()):
                    await asyncio.wait([steps], timeout=TICK_SECONDS)
                stop = Stop.INTERRUPTED if steps.cancel() else Stop.EXHAUSTED
                with suppress(asyncio.CancelledError):
                    await steps
            finally:
                await self._processes.close()
                await saved.flush()
        except Exception as error:
            with suppress(AdhocError):  # the disk may be what failed
                self._finish(writer, Stop.FAILED)
            if isinstance(error, AdhocError) and self._has_begun:
                raise AdhocError(f"{str(error).rstrip('.')}. {RESUMES}") from error
            raise
        return self._finish(writer, stop)

    async def _passes(self, saved: SavedProgress, emit: ScanWatcher) -> None:
        await self._processes.open()
        self._has_begun, extraction = True, self._processes.extraction
        rankings = {n: digest(own, extraction.versions[n]) for n, own in self._predictors.items()}
        state, writer = ScanState(self._place, saved, self._tally), saved.writer
        for _ in range(MOST_PASSES):
            stored = await writer.ask(self._stored_shards, rankings)
            ranking = RankingStep(state, self._stamps, stored, rankings)
            self._shards = ranking.shards
            await self._work(ranking, emit)
            if ranking.queue_shared():
                await self._work(ranking, emit)
            gone = stored.keys() - {shard.key for shard in self._shards}
            writer.write(self._store.scans.forget, self._corpus, gone)
            await self._work(
                ReadingStep(state, extraction, self._shards, self._request.share), emit
            )
            await saved.flush()
            listed, self._stamps = self._stamps, {file: stamp(Path(file)) for file in self._stamps}
            self._changed = tuple(file for file in listed if listed[file] != self._stamps[file])
            if not self._changed:
                break
            self._stamps = _stamps_of(self._request.corpus)
        await self._processes.remove_scratch_files()

    def _stored_shards(self, rankings: Mapping[str, int]) -> dict[int, Shard]:
        scans = self._store.scans
        stored = {key: Shard.from_state(state) for key, state in scans.load(self._corpus).items()}
        for name, ranking in rankings.items():
            for key, state in scans.load(self._corpus, name).items():
                if (depth := Depth(*state)).ranking == stored[key].ranking(ranking):
                    stored[key].depths[name] = depth
        return stored

    async def _work(self, step: Step, emit: ScanWatcher) -> None:
        serving: dict[tuple[Process, int], asyncio.Task[None]] = {}
        estimate, looked = _TimeLeft(), -math.inf
        try:
            while serving or not step.jobs.is_done:
                if time.monotonic() >= looked + LOOK_FOR_WORKERS and not step.jobs.is_done:
                    for process in await self._processes.ready():
                        for slot in {(process, n) for n in range(JOBS_AT_ONCE)} - serving.keys():
                            serving[slot] = asyncio.create_task(step.jobs.serve(process))
                    looked = time.monotonic()
                # With all workers lost, there is nothing to wait for but new ones.
                waited = serving.values() or [asyncio.get_running_loop().create_future()]
                await asyncio.wait(waited, timeout=TICK_SECONDS, return_when="FIRST_EXCEPTION")
                for slot in [slot for slot, task in serving.items() if task.done()]:
                    serving.pop(slot).result()
                step.saved.commit_if_due()
                left = estimate.seconds_left(step.done, step.total)
                emit(ScanProgress(step.name, step.done, step.total, left, self._tally.new_facts))
        finally:
            await cancel_all(serving.values())

    def _finish(self, writer: Writer, stop: Stop) -> Scan:
        writer.close()
        seconds, tally = self._clock.seconds, self._tally
        tally.gaps = sum((Counter(shard.gaps) for shard in self._shards), Counter())
        skipped, skipped_count = self._store.scans.unreadable(self._corpus, MOST_LISTED)
        report = Scan(
            writer.run_id,
            str(self._request),
            datetime.now(UTC) - timedelta(seconds=seconds),
            round(seconds, 3),
            stop,
            tally.pages_seen,
            tally.pages_read,
            tally.new_facts,
            sum(shard.pages for shard in self._shards),
            tally,
            tuple(skipped),
            skipped_count,
            self._untrained,
            self._changed,
        )
        self._store.runs.finish(report)
        return report


class _TimeLeft:
    """Counts from the first work done, which leaves the workers' start out."""

    def __init__(self) -> None:
        self._first: tuple[float, float] | None = None

    def seconds_left(self, done: float, total: float) -> float | None:
        now = time.monotonic()
        if not done:
            return None
        since, before = self._first = self._first or (now, done)
        return max(total - done, 0) * (now - since) / (done - before) if done > before else None

"""One scan, from greeting its workers to its row in `runs`."""

import asyncio
import hashlib
import platform
import threading
import time
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from importlib.util import find_spec

from adhoc.engine import tasks
from adhoc.engine.aside import run_aside
from adhoc.engine.scan import spool, work
from adhoc.engine.scan.board import AT_ONCE
from adhoc.engine.scan.crew import Crew, Lane, LaneLostError, LocalCrew
from adhoc.engine.scan.journal import Journal
from adhoc.engine.scan.ranking import Ranking
from adhoc.engine.scan.reading import Reading
from adhoc.engine.scan.report import Request, Scan, ScanProgress, ScanWatcher
from adhoc.engine.scan.shards import Shard, Standing
from adhoc.engine.scan.step import Setting, Step, insist
from adhoc.engine.workers import cores
from adhoc.extract.registry import check_extractor
from adhoc.model.errors import AdhocError
from adhoc.model.run import Stop
from adhoc.pages.corpus import corpus_files
from adhoc.pages.text import storable
from adhoc.rank.ranker import Origin, load_ranker
from adhoc.search.corpus_schema import FORMAT
from adhoc.search.corpus_writer import stamp
from adhoc.store.database import digest
from adhoc.store.store import Store

TICK_SECONDS = 0.2
LOOK_FOR_WORKERS = 1.0  # seconds between
MOST_LISTED = 1000
RESUMES = "What was committed is kept, and the same command goes on from there."


def scan(
    store: Store, db: str, request: Request, watch: ScanWatcher | None, interrupted: threading.Event
) -> Scan:
    """Calls `watch` on this thread. Ctrl-C ends the scan, which then says `interrupted`."""
    scanner = _Scanner(store, db, request, interrupted)
    return run_aside(scanner.run, watch, interrupted)


def _file_name(*parts: object) -> str:
    return f"{digest(*parts) % 2**64:016x}"


def _crew(request: Request) -> Crew:
    if request.cluster is None:
        return LocalCrew(request.workers or cores())
    if find_spec("distributed") is None:
        raise AdhocError("a cluster needs Dask: install the extra adhoc[cluster]")
    from adhoc.engine.scan.cluster import Cluster

    return Cluster(request.cluster)


class _Scanner:
    def __init__(
        self, store: Store, db: str, request: Request, interrupted: threading.Event
    ) -> None:
        self._store, self._request, self._interrupted = store, request, interrupted
        self._started = time.monotonic()
        self._corpus = storable(str(request.corpus))
        self._stamps = {str(file): stamp(file) for file in corpus_files(request.corpus)}
        check_extractor(request.extractor)
        rankers = {r.name: load_ranker(r, request.extractor) for r in request.relations}
        self._untrained = tuple(name for name, r in rankers.items() if r.origin is Origin.COLD)
        models = {name: ranker.model for name, ranker in rankers.items()}
        relations = {relation.name: relation for relation in request.relations}
        self._brief = work.Brief(request.corpus, request.extractor, relations, models)
        self._predictors = {
            name: digest(FORMAT, relations[name].fingerprint, model.featurizer.keywords, weights)
            for name, model in models.items()
            for weights in [hashlib.sha256(model.weights.tobytes()).hexdigest()]
        }
        self._address = work.Address(
            _file_name(platform.node(), db, self._corpus),
            _file_name(version("adhoc"), request.extractor, self._predictors, repr(relations)),
        )
        self._crew = _crew(request)
        self._greeted: dict[str, Lane] = {}
        self._version = ""
        self._shards: Sequence[Shard] = ()

    async def run(self, emit: ScanWatcher) -> Scan:
        try:
            self._version = await self._own_version()
            await self._lanes()
            return await self._recorded(emit)
        finally:
            await self._crew.close()

    async def _own_version(self) -> str:
        """From a process here, also for a cluster: queries will look readings up by it."""
        here = self._crew if self._request.cluster is None else LocalCrew(1)
        try:
            await self._crew.lanes()  # a cluster that is not there is told first
            [lane, *_] = await here.lanes()
            name = self._request.extractor
            return await insist(
                lane, f"loading the extractor {name}", tasks.extractor_version, name
            )
        finally:
            if here is not self._crew:
                await here.close()

    async def _lanes(self) -> list[Lane]:
        """Those of the workers that are there and ready."""
        lanes = await self._crew.lanes()
        firsts = {lane.worker: lane for lane in reversed(lanes)}
        new = [lane for worker, lane in firsts.items() if self._greeted.get(worker) is not lane]
        await _all([self._greet(lane) for lane in new])
        return [lane for lane in lanes if self._greeted.get(lane.worker) is firsts[lane.worker]]

    async def _greet(self, lane: Lane) -> None:
        what = f"loading the extractor {self._request.extractor}"
        with suppress(LaneLostError):
            theirs = await insist(lane, what, work.greet, self._address, self._brief)
            if theirs != self._version:
                raise AdhocError(
                    f"the worker {lane.worker} has another version of the extractor: "
                    f"{theirs}, against {self._version} here"
                )
            self._greeted[lane.worker] = lane

    async def _recorded(self, emit: ScanWatcher) -> Scan:
        run_id = self._store.runs.start(storable(str(self._request)))
        journal = Journal(self._store, self._corpus, run_id, self._started)
        try:
            finished = await self._steps(journal, emit)
            journal.commit()
        except Exception as error:
            with suppress(AdhocError):  # the disk may be what failed
                journal.commit()
                self._finish(run_id, journal, Stop.FAILED)
            if isinstance(error, AdhocError):
                raise AdhocError(f"{str(error).rstrip('.')}. {RESUMES}") from error
            raise
        if finished:
            await _all([self._clear(lane) for lane in self._greeted.values()])
        return self._finish(run_id, journal, Stop.EXHAUSTED if finished else Stop.INTERRUPTED)

    async def _clear(self, lane: Lane) -> None:
        with suppress(AdhocError):  # its worker may be gone
            await lane.run(spool.remove, self._address.spool)

    async def _steps(self, journal: Journal, emit: ScanWatcher) -> bool:
        """False if interrupted."""
        setting = Setting(self._brief, self._address, self._version, journal)
        rankings = {name: digest(own, self._version) for name, own in self._predictors.items()}
        scans = self._store.scans
        stored = {key: Shard.from_state(state) for key, state in scans.load(self._corpus).items()}
        for name, ranking in rankings.items():
            for key, state in scans.load(self._corpus, name).items():
                if (standing := Standing(*state)).ranking == ranking:
                    stored[key].standings[name] = standing
        first = Ranking(setting, self._stamps, stored, rankings)
        self._shards = first.shards
        if not await self._work(first, journal, emit):
            return False
        scans.forget(self._corpus, stored.keys() - {shard.key for shard in first.shards})
        return await self._work(Reading(setting, first.shards, self._request.share), journal, emit)

    async def _work(self, step: Step, journal: Journal, emit: ScanWatcher) -> bool:
        serving: dict[tuple[Lane, int], asyncio.Task[None]] = {}
        pace, looked = _Pace(), 0.0
        try:
            while not (step.board.is_done or self._interrupted.is_set()):
                if time.monotonic() >= looked + LOOK_FOR_WORKERS:
                    for lane in await self._lanes():
                        for place in {(lane, n) for n in range(AT_ONCE)} - serving.keys():
                            serving[place] = asyncio.create_task(step.board.serve(lane))
                    looked = time.monotonic()
                tick = asyncio.create_task(asyncio.sleep(TICK_SECONDS))
                await asyncio.wait([tick, *serving.values()], return_when=asyncio.FIRST_COMPLETED)
                tick.cancel()
                for place in [place for place, task in serving.items() if task.done()]:
                    serving.pop(place).result()
                journal.commit_if_due()
                left = pace.seconds_left(step.done, step.total)
                emit(ScanProgress(step.name, step.done, step.total, left, journal.tally.new_facts))
            for task in serving.values():
                if task.done():
                    task.result()
            return step.board.is_done
        finally:
            for task in serving.values():
                task.cancel()
            await asyncio.gather(*serving.values(), return_exceptions=True)

    def _finish(self, run_id: int, journal: Journal, stop: Stop) -> Scan:
        seconds, tally = time.monotonic() - self._started, journal.tally
        skipped, skipped_count = self._store.scans.unreadable(self._corpus, MOST_LISTED)
        report = Scan(
            run_id,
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
        )
        self._store.runs.finish(report)
        return report


async def _all(work: Sequence[Awaitable[None]]) -> None:
    """Raises the first error, once nothing is left running."""
    for outcome in await asyncio.gather(*work, return_exceptions=True):
        if outcome is not None:
            raise outcome


class _Pace:
    """Counts from the first work done, which leaves the workers' start out."""

    def __init__(self) -> None:
        self._first: tuple[float, float] | None = None

    def seconds_left(self, done: float, total: float) -> float | None:
        now = time.monotonic()
        if not done:
            return None
        since, before = self._first = self._first or (now, done)
        return max(total - done, 0) * (now - since) / (done - before) if done > before else None

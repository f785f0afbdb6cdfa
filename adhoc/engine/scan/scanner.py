"""One scan: its two steps, its progress, and its row in `runs`."""

import asyncio
import hashlib
import math
import platform
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from importlib.metadata import version

from adhoc.engine.loop_thread import run_aside
from adhoc.engine.scan import work
from adhoc.engine.scan.job_queue import AT_ONCE
from adhoc.engine.scan.journal import Journal
from adhoc.engine.scan.ranking import Ranking
from adhoc.engine.scan.reading import Reading
from adhoc.engine.scan.report import Request, Scan, ScanProgress, ScanWatcher
from adhoc.engine.scan.roster import Roster
from adhoc.engine.scan.shards import Shard, Standing
from adhoc.engine.scan.step import Setting, Step
from adhoc.engine.scan.workers import Lane
from adhoc.extract.registry import check_extractor, extractor_for
from adhoc.model.errors import AdhocError
from adhoc.model.run import Stop
from adhoc.pages.corpus import corpus_files
from adhoc.pages.text import storable
from adhoc.rank.ranker import Origin, load_ranker
from adhoc.search.corpus_schema import FORMAT
from adhoc.search.corpus_writer import stamp
from adhoc.store.database import digest
from adhoc.store.store import Store

TICK_SECONDS = 0.1
LOOK_FOR_WORKERS = 1.0  # seconds between
MOST_LISTED = 1000
RESUMES = "What was committed is kept, and the same command goes on from there."


def scan(
    store: Store, db: str, request: Request, watch: ScanWatcher | None, interrupted: threading.Event
) -> Scan:
    """Calls `watch` on this thread. Ctrl-C ends the scan, which then says `interrupted`.

    `db` names the database, so that a scan that resumes finds the pages that were parsed for it.
    """
    scanner = _Scanner(store, db, request, interrupted)
    return run_aside(scanner.run, watch, interrupted)


def _file_name(*parts: object) -> str:
    return f"{digest(*parts) % 2**64:016x}"


class _Scanner:
    def __init__(
        self, store: Store, db: str, request: Request, interrupted: threading.Event
    ) -> None:
        self._store, self._request, self._interrupted = store, request, interrupted
        self._started = time.monotonic()
        self._corpus = storable(str(request.corpus))
        self._stamps = {str(file): stamp(file) for file in corpus_files(request.corpus)}
        extractors = {r.name: extractor_for(r, request.extractor) for r in request.relations}
        for name in set(extractors.values()):
            check_extractor(name)  # here, where a download shows its progress
        rankers = {r.name: load_ranker(r, extractors[r.name]) for r in request.relations}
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
            _file_name(version("adhoc"), extractors, self._predictors, repr(relations)),
        )
        self._roster = Roster(request, self._address, self._brief)
        self._shards: Sequence[Shard] = ()
        self._has_begun = False

    async def run(self, emit: ScanWatcher) -> Scan:
        run_id = self._store.runs.start(storable(str(self._request)))
        journal = Journal(self._store, self._corpus, run_id, self._started)
        steps = asyncio.create_task(self._steps(journal, emit))
        try:
            while not (steps.done() or self._interrupted.is_set()):
                await asyncio.wait([steps], timeout=TICK_SECONDS)
            stop = Stop.INTERRUPTED if steps.cancel() else Stop.EXHAUSTED
            with suppress(asyncio.CancelledError):
                await steps
            journal.commit()
        except Exception as error:
            with suppress(AdhocError):  # the disk may be what failed
                journal.commit()
                self._finish(run_id, journal, Stop.FAILED)
            if isinstance(error, AdhocError) and self._has_begun:
                raise AdhocError(f"{str(error).rstrip('.')}. {RESUMES}") from error
            raise
        finally:
            await self._roster.close()
        return self._finish(run_id, journal, stop)

    async def _steps(self, journal: Journal, emit: ScanWatcher) -> None:
        await self._roster.open()
        self._has_begun, versions = True, self._roster.versions
        setting = Setting(self._brief, self._address, versions, journal)
        rankings = {name: digest(own, versions[name]) for name, own in self._predictors.items()}
        scans = self._store.scans
        stored = {key: Shard.from_state(state) for key, state in scans.load(self._corpus).items()}
        for name, ranking in rankings.items():
            for key, state in scans.load(self._corpus, name).items():
                if (standing := Standing(*state)).ranking == ranking:
                    stored[key].standings[name] = standing
        first = Ranking(setting, self._stamps, stored, rankings)
        self._shards = first.shards
        await self._work(first, journal, emit)
        scans.forget(self._corpus, stored.keys() - {shard.key for shard in first.shards})
        await self._work(Reading(setting, first.shards, self._request.share), journal, emit)
        journal.commit()
        await self._roster.clear_spools()

    async def _work(self, step: Step, journal: Journal, emit: ScanWatcher) -> None:
        serving: dict[tuple[Lane, int], asyncio.Task[None]] = {}
        pace, looked = _Pace(), -math.inf
        try:
            while serving or not step.board.is_done:
                if time.monotonic() >= looked + LOOK_FOR_WORKERS and not step.board.is_done:
                    for lane in await self._roster.lanes():
                        for place in {(lane, n) for n in range(AT_ONCE)} - serving.keys():
                            serving[place] = asyncio.create_task(step.board.serve(lane))
                    looked = time.monotonic()
                # With all workers lost, there is nothing to wait for but new ones.
                waited = serving.values() or [asyncio.get_running_loop().create_future()]
                await asyncio.wait(waited, timeout=TICK_SECONDS, return_when="FIRST_EXCEPTION")
                for place in [place for place, task in serving.items() if task.done()]:
                    serving.pop(place).result()
                journal.commit_if_due()
                left = pace.seconds_left(step.done, step.total)
                emit(ScanProgress(step.name, step.done, step.total, left, journal.tally.new_facts))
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

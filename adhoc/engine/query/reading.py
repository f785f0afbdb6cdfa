"""Sends the best passages to the extractor, and turns its answers into mentions."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from adhoc.engine import tasks
from adhoc.engine.batches import MOST_CRASHES, BatchSize
from adhoc.engine.options import Strategy
from adhoc.engine.query.context import Context
from adhoc.engine.query.frontier import Lead
from adhoc.engine.query.goals import PROMISING
from adhoc.engine.query.page_loader import Library
from adhoc.engine.workers import WorkerLostError
from adhoc.engine.writer import Findings, Ledger
from adhoc.extract.mentions import mentions_on
from adhoc.extract.patterns.extractor import version_with
from adhoc.extract.readings import Readings
from adhoc.extract.registry import PATTERNS, extractor_for
from adhoc.model.errors import AdhocError
from adhoc.model.mention import Finding, Mention
from adhoc.model.relation import Relation
from adhoc.rank.ranker import Origin
from adhoc.store.readings import Reading

BATCH_SECONDS = 0.15  # short enough to act on new pages, long enough to hide the commit
LARGEST_BATCH = 64
TOO_POOR_TO_JOIN = 0.1  # of the batch's first passage
MOST_OVERLOOKED = 50  # better pages that wait to be cleaned


@dataclass(frozen=True, slots=True)
class Pick:
    lead: Lead
    row: int
    value: float

    @property
    def digest(self) -> int:
        return int(self.lead.sheet.digests[self.row])


class Reader:
    def __init__(self, context: Context, library: Library, ledger: Ledger) -> None:
        self._context, self._library, self._ledger = context, library, ledger
        self._pool = context.resources.readers
        self._version = ""
        self._ready = asyncio.Event()
        self._batches: dict[int, list[Pick]] = {}
        self._being_read: dict[tuple[str, int], asyncio.Future[Findings]] = {}
        self._digests_read: set[int] = set()
        self._pages_read: set[str] = set()
        self._batch_size = BatchSize(BATCH_SECONDS, LARGEST_BATCH)
        self._owed_to_doubt = 0.0
        self._crashes = 0

    def start(self) -> None:
        """Loads the extractor in every worker. The first to be ready starts the reading."""

        async def load() -> None:
            name = self._context.options.extractor
            try:
                self._version = await self._pool.run(tasks.extractor_version, name)
            except WorkerLostError as error:
                raise AdhocError(f"loading the extractor {name} {error}") from error
            self._ready.set()

        for _ in range(self._pool.size):
            self._context.spawn(load())

    async def _version_for(self, relation: Relation) -> str:
        """What a reading is cached by, besides the passage and the relation's fingerprint."""
        if extractor_for(relation, self._context.options.extractor) == PATTERNS:
            return version_with(relation)
        await self._ready.wait()
        return self._version

    async def admit(self, leads: Sequence[Lead]) -> None:
        """Puts leads of one goal on the frontier, less the passages that were read before."""
        clean = [lead for lead in leads if lead.document is None]
        known: Findings = {}
        if clean:
            relation = clean[0].goal.relation
            version = await self._version_for(relation)
            digests = [digest for lead in clean for digest in lead.sheet.digests.tolist()]
            known = await self._ledger.known(relation, version, digests)
        picks = [
            Pick(lead, row, 0.0)
            for lead in (clean if known else ())
            for row, digest in enumerate(lead.sheet.digests.tolist())
            if digest in known
        ]
        self._context.tally.passages_known += sum(
            pick.lead.sheet.page.url not in self._pages_read for pick in picks
        )
        self._record(picks, known)
        frontier, rows = self._context.frontier, defaultdict(list)
        for pick in picks:
            rows[pick.lead].append(pick.row)
        for lead in leads:
            frontier.add(lead)
            frontier.mark_read(lead, rows[lead])

    def dispatch(self, clean: Callable[[Lead], bool], least_value: float) -> None:
        """Keeps every worker busy, with one more batch waiting. `clean` takes a rough lead."""
        while len(self._batches) <= self._pool.size and (picks := self._pick(clean, least_value)):
            self._batches[id(picks)] = picks
            self._context.spawn(self._read(picks))

    def _pick(self, clean: Callable[[Lead], bool], least_value: float) -> list[Pick]:
        frontier = self._context.frontier
        picks: list[Pick] = []
        ranker, floor, overlooked = None, 0.0, 0
        by_value = self._context.options.strategy is Strategy.PASSAGES

        def take(lead: Lead, row: int) -> None:
            picks.append(Pick(lead, row, float(lead.values[row])))
            frontier.mark_read(lead, [row])
            lead.goal.spent += 1

        with frontier.overlooking() as overlook:
            while len(picks) < self._batch_size.passages and (lead := frontier.best(ranker)):
                # A guess that its first answers have discouraged recovers only by reading on.
                is_guess = lead.goal.ranker.origin in (Origin.COLD, Origin.LEARNED)
                is_poor = lead.best < least_value and (overlooked or not is_guess)
                if lead.priority < floor or is_poor:
                    break
                if lead.document is None:
                    ranker, floor = lead.goal.ranker, floor or TOO_POOR_TO_JOIN * lead.priority
                    take(lead, int(lead.values.argmax()))
                elif not clean(lead):
                    if not by_value or (overlooked := overlooked + 1) > MOST_OVERLOOKED:
                        break
                    overlook(lead)
                    least_value = PROMISING
        if ranker and by_value and picks[0].value >= PROMISING:
            self._owed_to_doubt += ranker.exploration * len(picks)
            if self._owed_to_doubt >= 1 and (doubted := frontier.doubted(ranker)):
                self._owed_to_doubt = min(self._owed_to_doubt - 1, 1)
                take(*doubted)
        return picks

    async def _read(self, picks: list[Pick]) -> None:
        relation = picks[0].lead.goal.relation
        version = await self._version_for(relation)
        mine: dict[int, Pick] = {}
        elsewhere = set()
        result: asyncio.Future[Findings] = asyncio.get_running_loop().create_future()
        for pick in picks:
            reading = self._being_read.setdefault((relation.name, pick.digest), result)
            if reading is result:
                mine[pick.digest] = pick
            else:
                elsewhere.add(reading)
        # What earlier runs read was taken out when the page was admitted.
        again = [digest for digest in mine if digest in self._digests_read]
        findings = dict(await self._ledger.known(relation, version, again)) if again else {}
        fresh = await self._extract(relation, [p for d, p in mine.items() if d not in findings])
        findings |= fresh
        self._digests_read.update(fresh)
        result.set_result(findings)
        for reading in elsewhere:
            findings = findings | dict(await reading)
        readings = [Reading(d, relation.fingerprint, version, f) for d, f in fresh.items()]
        self._record(picks, findings, readings)
        for digest in mine:
            del self._being_read[relation.name, digest]
        del self._batches[id(picks)]

    async def _extract(self, relation: Relation, picks: Sequence[Pick]) -> dict[int, list[Finding]]:
        if not picks:
            return {}
        tally, name = self._context.tally, self._context.options.extractor
        passages = [pick.lead.sheet.passage(pick.row) for pick in picks]
        try:
            readings, seconds = await self._pool.run(tasks.read, name, relation, passages)
        except WorkerLostError as error:
            self._crashes += 1
            if self._crashes >= MOST_CRASHES:
                raise AdhocError(f"the extractor {name} {error} {MOST_CRASHES} times") from error
            if len(picks) > 1:
                alone = [await self._extract(relation, [pick]) for pick in picks]
                return {digest: found for each in alone for digest, found in each.items()}
            readings, seconds = Readings([None], 0), BATCH_SECONDS
        else:
            self._crashes = 0
        self._batch_size.note(len(picks), seconds)
        answered = {}
        for pick, passage, found in zip(picks, passages, readings.findings, strict=True):
            if found is None:
                pick.lead.goal.failed = True
                pick.lead.goal.lost[pick.lead.url] = pick.value
                continue
            answered[pick.digest] = found
            self._pages_read.add(pick.lead.sheet.page.url)
            ranker = pick.lead.goal.ranker
            ranker.learn(pick.lead.sheet.features, [pick.row], [len(found)])
            ranker.picker.observe([passage.sentence], [len(found)])
        tally.extractor_seconds += seconds / self._pool.size
        tally.passages_read += len(answered)
        tally.passages_failed += len(picks) - len(answered)
        tally.answers_dropped += readings.dropped
        tally.pages_read = len(self._pages_read)
        return answered

    def _record(
        self, picks: Sequence[Pick], findings: Findings, readings: Sequence[Reading] = ()
    ) -> None:
        mentions: list[Mention] = []
        for pick in picks:
            if found := findings.get(pick.digest):
                sheet, relation = pick.lead.sheet, pick.lead.goal.relation
                if own := mentions_on(sheet.page, relation, [(sheet.passage(pick.row), found)]):
                    mentions += own
                    self._library.note_quoted(pick.lead.url, sheet.page)
                    self._context.spellings.note(sheet.page, pick.lead.goal.name)
        if picks:
            self._ledger.add(picks[0].lead.goal.relation, readings, mentions)

    def unfinished(self) -> Iterator[tuple[Lead, float]]:
        """The leads with passages that were picked and not read, and their values."""
        picks = [pick for batch in self._batches.values() for pick in batch]
        return ((pick.lead, pick.value) for pick in sorted(picks, key=lambda pick: pick.value))

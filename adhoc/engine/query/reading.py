"""Sends a query's best passages to the extractor, and turns its answers into evidence."""

import asyncio
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from adhoc.engine.batch_meter import BatchMeter
from adhoc.engine.batches import ToRead, read_listed
from adhoc.engine.evidence import Extraction, NewEvidence
from adhoc.engine.query.background import Background
from adhoc.engine.query.frontier import Frontier
from adhoc.engine.query.goals import PROMISING
from adhoc.engine.query.picking import Pick, doubted, pick_batch
from adhoc.engine.query.ranked_page import RankedPage
from adhoc.engine.report import Tally
from adhoc.engine.workers import Lost, Pool, blaming
from adhoc.engine.writer import Writer
from adhoc.model.mention import Finding, Mention

BATCH_SECONDS = 0.2  # short enough to act on new pages, long enough to hide the commit
LARGEST_BATCH = 64


class Reader:
    """`on_mentions` is told of a page's new mentions, with their passage's row if they have one."""

    def __init__(
        self,
        extraction: Extraction,
        pool: Pool,
        frontier: Frontier,
        writer: Writer,
        background: Background,
        tally: Tally,
        on_mentions: Callable[[RankedPage, int | None, Sequence[Mention]], None],
    ) -> None:
        self._extraction, self._pool, self._frontier = extraction, pool, frontier
        self._writer, self._background, self._tally = writer, background, tally
        self._on_mentions = on_mentions
        self._loaded = asyncio.Event()
        self._meter = BatchMeter(extraction.extractor, tally, BATCH_SECONDS, LARGEST_BATCH)
        self._stored: dict[str, NDArray[np.int64]] = {}
        """By relation, the sorted digests of the passages that earlier runs read."""
        self._findings: dict[str, dict[int, Sequence[Finding]]] = {
            n: {} for n in extraction.relations
        }
        """Those that this run has read or looked up."""
        self._batches: dict[asyncio.Event, list[Pick]] = {}
        self._being_read: dict[int, asyncio.Event] = {}
        self._pages_read: set[str] = set()
        self._pages_stated: set[str] = set()
        self._owed_to_doubt = 0.0
        self._random = random.Random(0)

    def start(self) -> None:
        """Loads the extractor in every worker. The first to be ready starts the reading."""
        for _ in range(self._pool.size if self._extraction.relations else 0):
            self._background.spawn(self._load())

    async def _load(self) -> None:
        with blaming(f"loading the extractor {self._extraction.extractor}"):
            loaded = await self._pool.run(self._extraction.loaded)
        if not self._extraction.versions:
            self._extraction = loaded
            for name in loaded.relations:
                key = loaded.cache_key(name)
                digests = await self._writer.ask(self._writer.store.readings.digests, *key)
                self._stored[name] = np.sort(digests)
            self._loaded.set()

    async def take_known(self, pages: Sequence[RankedPage]) -> None:
        """Takes from clean pages what needs no extractor: fields, links and earlier readings."""
        if not (pages := [page for page in pages if page.is_clean]):
            return
        await self._loaded.wait()
        digests = np.concatenate([page.split.digests for page in pages])
        for name, stored in self._stored.items():
            places = stored.searchsorted(digests).clip(max=len(stored) - 1)
            found = digests[stored[places] == digests].tolist() if len(stored) else []
            if missing := [digest for digest in found if digest not in self._findings[name]]:
                key, lookup = self._extraction.cache_key(name), self._writer.store.readings.lookup
                self._findings[name] |= await self._writer.ask(lookup, *key, missing)
        for page in pages:
            own, known = page.split.digests.tolist(), set()
            for name, findings in self._findings.items():
                if rows := [row for row, digest in enumerate(own) if digest in findings]:
                    page.mark_read([name], rows)
                    known.update(rows)
            if page.split.page.url not in self._pages_read:
                self._tally.passages_known += len(known)
            if known or page.parsed.stated is not None:
                self._record(page, sorted(known), list(self._findings))

    def dispatch(self, least_value: float, by_passage: bool) -> list[RankedPage]:
        """Keeps every worker busy, with one more batch waiting. Gives the pages to clean."""
        frontier, size = self._frontier, self._meter.size
        rough: list[RankedPage] = []
        while len(self._batches) <= self._pool.size and len(frontier):
            picks, rough = pick_batch(frontier.best(size), size, least_value, by_passage)
            if not picks:
                break
            self._take(picks)
            if by_passage and picks[0].value >= PROMISING and (extra := self._doubted(picks)):
                self._take([extra])
                picks.append(extra)
            self._batches[done := asyncio.Event()] = picks
            self._background.spawn(self._read(picks, done))
        return rough

    def _take(self, picks: Sequence[Pick]) -> None:
        for pick in picks:
            pick.page.mark_read(pick.relations, [pick.row])
            for goal in pick.goals:
                goal.spend(1)
                goal.being_read += 1
        for page in dict.fromkeys(pick.page for pick in picks):
            self._frontier.update(page)

    def _doubted(self, picks: Sequence[Pick]) -> Pick | None:
        self._owed_to_doubt += len(picks) * max(g.ranker.exploration for g in picks[0].page.goals)
        page = self._random.choice(self._frontier.recent)
        if self._owed_to_doubt < 1 or page not in self._frontier or not page.is_clean:
            return None
        self._owed_to_doubt = min(self._owed_to_doubt - 1, 1)
        return doubted(page, picks[0].chosen_for)

    async def _read(self, picks: list[Pick], done: asyncio.Event) -> None:
        # A copy of a passage that another batch has is answered from that one's findings.
        earlier = {self._being_read[p.digest] for p in picks if p.digest in self._being_read}
        self._being_read |= {pick.digest: done for pick in picks}
        for other in earlier:
            await other.wait()
        await self._extract(picks)
        rows = defaultdict(list)
        for pick in picks:
            rows[pick.page, tuple(sorted(pick.relations))].append(pick.row)
            if self._being_read.get(pick.digest) is done:
                del self._being_read[pick.digest]
            if failed := [n for n in pick.relations if pick.digest not in self._findings[n]]:
                for goal in pick.page.served(pick.row, failed):
                    goal.failed, goal.lost[pick.page.url] = True, pick.value
        for (page, relations), own in rows.items():
            self._record(page, own, relations)
        for goal, count in Counter(goal for pick in picks for goal in pick.goals).items():
            goal.being_read -= count
            if goal.needs_one_fact:
                self._frontier.promote(goal)
        del self._batches[done]
        done.set()

    async def _extract(self, picks: Sequence[Pick]) -> None:
        batch: dict[int, ToRead] = {}
        chosen: dict[int, Pick] = {}
        for pick in picks:
            digest = pick.digest
            if unread := {name for name in pick.relations if digest not in self._findings[name]}:
                unread.update(batch[digest].relations if digest in batch else ())
                batch[digest] = ToRead(pick.page.split.passage(pick.row), unread)
                chosen[digest] = pick
        listed = list(batch.items())
        for answers in await self._pool.map(read_listed, listed, self._extraction) if batch else []:
            if isinstance(answers, Lost):
                self._meter.note_lost(answers)
                continue
            self._meter.note(answers, self._pool.size)
            self._writer.add(self._extraction.readings(answers.findings))
            for name, findings in answers.findings.items():
                self._findings[name] |= findings
                for digest, found in findings.items():
                    self._learn(chosen[digest], name, len(found))
        self._tally.pages_read = len(self._pages_read)

    def _learn(self, pick: Pick, relation: str, facts: int) -> None:
        page = pick.page
        self._pages_read.add(page.split.page.url)
        if relation in pick.chosen_for:
            goal = next(each for each in page.goals if each.relation.name == relation)
            goal.ranker.learn(page.features(goal), [pick.row], [facts])
            goal.ranker.picker.observe([page.split.sentence(pick.row)], [facts])

    def _record(self, page: RankedPage, rows: Sequence[int], relations: Sequence[str]) -> None:
        extraction, split = self._extraction, page.split
        if page.url not in self._pages_stated:
            self._pages_stated.add(page.url)
            stated = page.parsed.stated
            self._writer.add(extraction.seen(split))
            self._add(page, None, extraction.stated_on(split.page) if stated is None else stated)
        findings, empty = {name: self._findings[name] for name in relations}, []
        for row in rows:
            digest = int(split.digests[row])
            if any(own.get(digest) for own in findings.values()):
                self._add(page, row, extraction.found_on(split, [row], findings))
            else:
                empty.append(row)
        self._writer.add(extraction.found_on(split, empty, findings))

    def _add(self, page: RankedPage, row: int | None, evidence: NewEvidence) -> None:
        self._writer.add(evidence)
        if evidence.mentions:
            self._on_mentions(page, row, evidence.mentions)

    def unfinished(self) -> Iterator[Pick]:
        """The passages that were picked and not read, the most valuable last."""
        picks = (pick for batch in self._batches.values() for pick in batch)
        return iter(sorted(picks, key=lambda pick: pick.value))

"""One run: searches, ranks and reads, best first, until there is a reason to stop."""

import asyncio
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from adhoc.engine.evidence import Extraction
from adhoc.engine.query.background import Background
from adhoc.engine.query.coverage import coverage
from adhoc.engine.query.fetch_queue import FetchQueue
from adhoc.engine.query.frontier import Frontier
from adhoc.engine.query.goals import PROMISING, Goal, Goals, WantedName
from adhoc.engine.query.page_finder import OwnWork, PageFinder
from adhoc.engine.query.page_loader import PageLoader
from adhoc.engine.query.plan_sql import PlanSql
from adhoc.engine.query.policies import Stock, policy_for
from adhoc.engine.query.ranked_page import RankedPage
from adhoc.engine.query.reading import Reader
from adhoc.engine.query.requests import PacedBackend, SearchLog
from adhoc.engine.query.searches import Searches
from adhoc.engine.query.second_look import SecondLooks, is_under_way
from adhoc.engine.query.steering import Steering
from adhoc.engine.report import Progress, Remainder, Tally, Watcher
from adhoc.engine.resources import NextRequest, Resources
from adhoc.engine.writer import Clock, Writer
from adhoc.model.errors import AdhocError
from adhoc.model.mention import Mention
from adhoc.model.run import Coverage, Reach, Stop
from adhoc.rank.phrases import Mining
from adhoc.search.protocol import KeywordQuery
from adhoc.sql.plan import Plan
from adhoc.store.store import Store

TICK = 0.05
PROGRESS_EVERY = 0.1
SAVE_EVERY = 1.5
MOST_UNFETCHED = 2000
MINING_NEEDS = 15.0  # seconds gone and left, for new phrases to repay the import of nltk
HANGING_UP = 0.15  # seconds, to close hundreds of connections
HUNGRY = 0.001  # the priority below which what waits to be read is hardly worth it
FOLLOW_UPS = 4  # sentences after a mention, as many as a passage has for context


class Scheduler:
    """`saved` is an earlier run's `state()`, to go on from. `stream` asks for RowsFound."""

    def __init__(
        self,
        plan: Plan,
        store: Store,
        resources: Resources,
        run_id: int,
        clock: Clock,
        saved: Mapping[str, Any],
        emit: Watcher,
        stream: bool,
    ) -> None:
        settings = resources.settings
        relations = {demand.relation.name: demand.relation for demand in plan.demands}
        self._plan, self._resources, self._clock, self._emit = plan, resources, clock, emit
        self._extraction = extraction = Extraction(settings.extractor, relations)
        self.tally = tally = Tally(gaps=resources.gaps.copy(), other_files=resources.other_files)
        self._policy = policy = policy_for(settings.strategy)
        self._background = background = Background()
        self._writer = writer = Writer(store, run_id, clock, tally, emit)
        self.goals = goals = Goals(resources.ranker)
        self._frontier = frontier = Frontier()
        self._log = log = SearchLog(writer, tally, settings.max_paid)
        self._loader = loader = PageLoader(resources, writer, tally, log.private_pages)
        self._backends = [
            PacedBackend(backend, turn, clock.deadline, log)
            for backend in resources.backends
            for turn in [resources.next_requests.setdefault(backend.name, NextRequest())]
        ]
        self._reader = Reader(
            extraction, resources.readers, frontier, writer, background, tally, self._note_mentions
        )
        self._pages = FetchQueue(
            extraction, goals, frontier, policy, loader, resources.parsers, background,
            self._reader.take_known, saved.get("pages", {}),
        )  # fmt: skip
        self._searches = Searches(
            self._backends, self._pages, background, saved.get("searches", {})
        )
        self._second_looks = SecondLooks(self._searches)
        self._sql = PlanSql(plan, writer, emit if stream else None)
        own_sources = resources.own_sources if resources.web else None
        self._steering = Steering(
            plan,
            goals,
            self._sql,
            writer,
            clock,
            background,
            own_sources,
            self._promote,
            self._rename,
            self._is_spent,
        )
        self._reported = self._saved = 0.0
        self.error: BaseException | None = None

    def _promote(self, goal: Goal) -> None:
        self._frontier.promote(goal)
        self._pages.promote(goal)
        self._searches.promote(goal)

    def _rename(self, name: WantedName) -> None:
        self._frontier.refit(name)
        for goal in (each for each in name.goals if each.worth):
            self._searches.add_names(goal)

    def _is_spent(self, goal: Goal) -> bool:
        """Whether nothing promising is left to search for, to fetch or to read."""
        is_searched = self._searches.have_covered(goal) and not self._pages.has_promising(goal)
        return is_searched and not self._frontier.has_promising(goal)

    def _note_mentions(
        self, page: RankedPage, row: int | None, mentions: Sequence[Mention]
    ) -> None:
        self._loader.note_quoted(page.url, page.split.page)
        for mention in mentions:
            relation = self._extraction.relations[mention.relation]
            concerned = [goal for goal in self.goals.open if goal.relation.name == relation.name]
            for goal, column in self.goals.about(relation, mention):
                self._count_mention(goal)
                if goal.is_met_by(mention):
                    goal.note_fact()
                    concerned.append(goal)
                    if self._policy.by_passage and goal.name and goal.name.asked:
                        self._second_looks.note(goal, column, mention)
            if row is not None and self._policy.by_passage and is_under_way(relation, mention):
                for goal in concerned:
                    page.follow_up(goal, slice(row + 1, row + 1 + FOLLOW_UPS))
                self._frontier.update(page)

    def _count_mention(self, goal: Goal) -> None:
        if name := goal.name:
            was_in_doubt = name.likelihood < 1
            name.mentions += 1
            for each in name.goals if was_in_doubt else ():
                self._promote(each)

    async def run(self, interrupted: threading.Event, work: OwnWork | None = None) -> Stop:
        """Leaves the store's thread idle, with all that was found committed."""
        background, parsers = self._background, self._resources.parsers
        finder = PageFinder(
            self._backends, self._loader, parsers, self._writer, self._clock, self.tally
        )
        try:
            self._reader.start()
            await self._loader.open()
            if work:
                background.spawn(work(finder))
            while not (stop := self._reason_to_stop(interrupted)):
                background.changed.clear()
                await self._step()
                if self._is_exhausted():
                    stop = Stop.DEADLINE if finder.was_cut_short else Stop.EXHAUSTED
                    break
                with suppress(TimeoutError):
                    async with asyncio.timeout(min(TICK, self._seconds_left)):
                        await background.changed.wait()
        finally:
            await self._wind_up()
        self.error = self._writer.error or background.error
        if stop is not Stop.INTERRUPTED:
            self.error = self.error or self._log.failure()
        return Stop.FAILED if self.error else stop

    @property
    def _seconds_left(self) -> float:
        """Until the run has to start ending."""
        ending = self._writer.commit_seconds + (HANGING_UP if self._resources.web else 0)
        listing, budget = self._steering.seconds_for_coverage, self._clock.budget
        return budget - min(ending, budget / 5) - min(listing, budget / 2) - self._clock.seconds

    def _reason_to_stop(self, interrupted: threading.Event) -> Stop | None:
        reasons = {
            Stop.FAILED: bool(self._background.error or self._writer.error),
            Stop.INTERRUPTED: interrupted.is_set(),
            Stop.LIMIT: self._steering.limit_reached,
            Stop.DEADLINE: self._seconds_left <= 0,
        }
        return next((stop for stop, holds in reasons.items() if holds), None)

    def _is_exhausted(self) -> bool:
        waiting = len(self._frontier) or len(self._pages) or len(self._searches)
        working = self._background.is_busy or self._writer.is_busy
        return (
            not (waiting or working or self._steering.limit_reached) and self._steering.is_current
        )

    async def _step(self) -> None:
        frontier, pages, writer = self._frontier, self._pages, self._writer
        seconds = self._clock.seconds
        frontier.rescore(self.goals.rankers.values())
        idle = not (self._background.is_busy or len(frontier) or len(pages) or len(self._searches))
        if idle or writer.is_due():
            writer.commit()
        if idle and writer.is_busy:
            self._background.spawn(writer.catch_up())  # wakes the loop when it is done
        is_hungry = not (pages.loading or pages.parsing) and frontier.best_priority < HUNGRY
        self._steering.dispatch(idle, is_hungry, self.tally.passages_read)
        await pages.dispatch(self._is_worth)
        if len(pages) < MOST_UNFETCHED or not pages.loading:
            self._searches.dispatch(self._is_worth)
        searching = [backend for backend in self._backends if backend.under_way]
        coming = bool(pages.loading or pages.parsing or searching)
        soon = bool(pages.parsing) or any(backend.can.local for backend in searching)
        least = self._policy.least_value(seconds / self._clock.budget, len(frontier), coming, soon)
        pages.clean(self._reader.dispatch(least, self._policy.by_passage))
        if self._policy.by_passage and MINING_NEEDS < seconds < self._clock.budget - MINING_NEEDS:
            for goal in (each for each in self.goals.open if not each.topics):
                if job := goal.ranker.picker.mining():
                    self._background.spawn(self._find_phrases(job, goal))
        if seconds >= self._reported + PROGRESS_EVERY:
            self._reported = seconds
            self._emit(Progress(seconds, self._clock.budget, self.tally.snapshot()))
        if seconds >= self._saved + SAVE_EVERY:
            self._saved = seconds
            self._save()

    def _is_worth(self, priority: float, at_hand: bool) -> bool:
        frontier = self._frontier
        stock = Stock(len(frontier), self._pages.loading, frontier.best_priority, frontier.is_full)
        return self._policy.wants_pages(priority, at_hand, stock)

    async def _find_phrases(self, job: Mining, goal: Goal) -> None:
        phrases = await self._resources.parsers.run(job)
        goal.ranker.picker.add(phrases)
        for phrase in phrases:
            self._searches.add(goal, KeywordQuery(keywords=(phrase,), dates=goal.dates))

    def _save(self) -> None:
        self._loader.save()
        self._log.save()

    async def _wind_up(self) -> None:
        await self._background.cancel()
        self._writer.commit()
        self._save()
        free = asyncio.create_task(self._writer.catch_up())
        while not free.done():  # again and again, since it may fall between two queries
            self._sql.interrupt()
            await asyncio.wait([free], timeout=0.002)
        await self._loader.close()
        for backend in self._resources.backends:
            await backend.aclose()

    async def coverage(self, interrupted: threading.Event) -> list[Coverage]:
        """After the run. It first reads the user's lists that the run ended too soon to look at."""
        queries = {query for demand in self._plan.demands for query in demand.name_queries}
        for query in () if self.error else queries - self._steering.covered.keys():
            if not (query.grows or interrupted.is_set()):
                work = asyncio.create_task(self._steering.new_names(query))
                while not work.done():
                    await asyncio.wait([work], timeout=TICK)
                    if interrupted.is_set():
                        self._sql.interrupt()
                with suppress(AdhocError):  # the answer reads the list too, and tells of a fault
                    work.result()
        picks = (pick for pick in self._reader.unfinished() if pick.value >= PROMISING)
        being_read = {goal for pick in picks for goal in pick.page.served(pick.row, pick.relations)}

        def reach(goal: Goal) -> Reach:
            half_lost = goal.lost and len(goal.lost) >= len(goal.seen) / 2
            if half_lost or self._searches.have_failed(goal):
                return Reach.FAILED
            is_done = goal not in being_read and self._is_spent(goal)
            return Reach.NOT_FOUND if is_done else Reach.NOT_REACHED

        return coverage(self._plan, self._steering.covered, self.goals, self._writer.store, reach)

    def remainder(self) -> Remainder:
        promising, expected = 0, 0.0
        for page in self._frontier if self._policy.by_passage else ():
            if (good := (values := page.values()) >= PROMISING).any():
                promising += int(good.sum())
                expected += float((values[good] * page.parsed.costs[good]).clip(max=1).sum())
        pages = {*self._pages.addresses(), *(page.url for page in self._frontier)}
        return Remainder(promising, expected, len(pages), self._searches.left)

    def state(self) -> dict[str, Any]:
        being_read = {
            (goal, pick.page.url): pick.value
            for pick in self._reader.unfinished()
            for goal in pick.page.served(pick.row, pick.relations)
        }
        return {"pages": self._pages.state(being_read), "searches": self._searches.state()}

    def close(self) -> None:
        self._writer.close()

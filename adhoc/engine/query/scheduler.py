"""One run: searches, ranks and reads, best first, until there is a reason to stop."""

import asyncio
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from typing import Any

from adhoc.engine import tasks
from adhoc.engine.options import Strategy
from adhoc.engine.query.context import Context
from adhoc.engine.query.fetch_queue import Supply
from adhoc.engine.query.goals import PROMISING, Goal
from adhoc.engine.query.page_loader import Library
from adhoc.engine.query.reading import Reader
from adhoc.engine.query.searches import Searches
from adhoc.engine.query.steering import Steering
from adhoc.engine.query.survey import Survey
from adhoc.engine.report import Progress, Remainder
from adhoc.engine.writer import Ledger
from adhoc.model.errors import AdhocError
from adhoc.model.run import Coverage, Reach, Stop
from adhoc.rank.phrases import Mining
from adhoc.rank.ranker import Ranker
from adhoc.sql.plan import Plan

TICK = 0.05
PROGRESS_EVERY = 0.1
SAVE_EVERY = 1.5
NEARBY = 1.5  # a page of results has better passages than its mean
LOOK_AHEAD = 4.0  # the network is slow and costs no CPU, so ask before a page is the best bet
PAGES_RANKED_FIRST = 1000  # the thesis ranks the top 1,000 results
RANKING_SHARE = 1 / 3  # of the time, at most
MOST_UNFETCHED = 2000
MINING_NEEDS = 15.0  # seconds gone and left, for new phrases to repay the import of nltk
HANGING_UP = 0.15  # seconds before the deadline, to close hundreds of connections
SILENCE = 2.0  # seconds without any answer that make a failure


class Scheduler:
    """`saved` is an earlier run's `state()`, to go on from."""

    def __init__(
        self, context: Context, plan: Plan, saved: Mapping[str, Any], stream: bool
    ) -> None:
        head_start = min(HANGING_UP, context.budget / 5) if context.resources.web else 0
        self._context, self._budget = context, context.budget - head_start
        self._plan = plan
        self._library = Library(context)
        self._ledger = Ledger(context)
        self._reader = Reader(context, self._library, self._ledger)
        self._supply = Supply(context, self._library, self._reader, saved.get("pages", {}))
        self._searches = Searches(context, self._supply, saved.get("searches", {}))
        self.steering = Steering(context, plan, self._promote, stream)
        self._ranking_first = context.options.strategy is Strategy.PAGES
        self._reported = self._saved = 0.0

    def survey(self) -> Survey:
        return Survey(self._context, self._library, self._searches)

    def _promote(self, goal: Goal) -> None:
        self._context.frontier.promote(goal)
        self._supply.promote(goal)
        self._searches.promote(goal)

    async def run(self, interrupted: threading.Event) -> Stop:
        context = self._context
        try:
            if self._plan.needs_extractor:
                self._reader.start()
            for _ in range(context.resources.parsers.size):
                context.resources.parsers.submit(tasks.warm_up)
            await self._library.open()
            while not (stop := self._reason_to_stop(interrupted)):
                context.changed.clear()
                await self._step()
                if self._is_exhausted():
                    stop = Stop.EXHAUSTED
                    break
                with suppress(TimeoutError):
                    async with asyncio.timeout(min(TICK, self._budget - context.seconds)):
                        await context.changed.wait()
        finally:
            await self._wind_up()
        if stop is not Stop.INTERRUPTED:
            context.error = context.error or self._no_search_answered()
        return Stop.FAILED if context.error else stop

    def _reason_to_stop(self, interrupted: threading.Event) -> Stop | None:
        reasons = {
            Stop.FAILED: self._context.error is not None,
            Stop.INTERRUPTED: interrupted.is_set(),
            Stop.LIMIT: self.steering.limit_reached,
            Stop.DEADLINE: self._context.seconds >= self._budget,
        }
        return next((stop for stop, holds in reasons.items() if holds), None)

    def _is_exhausted(self) -> bool:
        context = self._context
        waiting = len(context.frontier) or len(self._supply) or len(self._searches)
        working = context.busy or self._ledger or not self.steering.is_current
        return not (waiting or working or context.error)

    async def _step(self) -> None:
        context = self._context
        context.frontier.rescore()
        self._ledger.commit_if_due(idle=not context.busy and not len(context.frontier))
        self.steering.dispatch(idle=not context.busy)
        await self._supply.dispatch(self._is_worth)
        if len(self._supply) < MOST_UNFETCHED or not self._supply.loading:
            self._searches.dispatch(self._is_worth)
        if not self._is_ranking_first():
            better_coming = self._supply.parsing or self._searches.local_under_way
            by_value = context.options.strategy is Strategy.PASSAGES
            self._reader.dispatch(
                self._supply.clean, PROMISING if better_coming and by_value else 0
            )
        for ranker in context.rankers.values():
            self._find_phrases(ranker)
        if context.seconds >= self._reported + PROGRESS_EVERY:
            self._reported = context.seconds
            context.emit(Progress(context.seconds, context.budget, deepcopy(context.tally)))
        if context.seconds >= self._saved + SAVE_EVERY:
            self._saved = context.seconds
            self._save()

    def _is_worth(self, priority: float, at_hand: bool) -> bool:
        """Whether getting more pages now beats reading the best passage that waits."""
        frontier = self._context.frontier
        match self._context.options.strategy:
            case Strategy.PASSAGES if frontier.is_full:  # else what was put aside comes right back
                return priority > frontier.bar
            case Strategy.PASSAGES:
                return priority * (NEARBY if at_hand else LOOK_AHEAD) >= frontier.bar
            case Strategy.PAGES:
                return (
                    len(frontier) + self._supply.loading < PAGES_RANKED_FIRST
                    and not frontier.is_full
                )
            case Strategy.SEARCH:
                return len(frontier) < PAGES_RANKED_FIRST / 20

    def _is_ranking_first(self) -> bool:
        supply = self._supply
        coming = supply.loading or supply.parsing or self._searches.under_way
        if len(self._context.frontier) and not coming:
            self._ranking_first = False
        return self._ranking_first and self._context.seconds < RANKING_SHARE * self._budget

    def _find_phrases(self, ranker: Ranker) -> None:
        context = self._context
        learns = context.options.strategy is Strategy.PASSAGES
        if learns and MINING_NEEDS < context.seconds < self._budget - MINING_NEEDS:
            goals = (g for g in context.goals if g.ranker is ranker and not (g.name or g.topics))
            if (job := ranker.picker.mining()) and (wide := list(goals)):
                context.spawn(self._mine(job, ranker, wide))

    async def _mine(self, job: Mining, ranker: Ranker, goals: Sequence[Goal]) -> None:
        phrases = await self._context.resources.parsers.run(job)
        ranker.picker.add(phrases)
        for goal in goals:
            self._searches.add_phrases(goal, phrases)

    def _save(self) -> None:
        context, library, searches = self._context, self._library, self._searches
        if library.unsaved:
            context.write(context.store.pages.save, context.run_id, [*library.unsaved.values()])
        if searches.records:
            context.write(context.store.runs.save_searches, context.run_id, searches.records)
        library.unsaved, searches.records = {}, []

    async def _wind_up(self) -> None:
        context = self._context
        self._ledger.commit()
        self._save()
        await context.cancel()
        context.write(lambda: None)  # ends when the store's thread is free
        while context.busy:  # again and again, since it may fall between two queries
            self.steering.interrupt()
            await asyncio.sleep(0.002)
        await self._library.close()
        for backend in context.resources.backends:
            await backend.aclose()

    def _no_search_answered(self) -> AdhocError | None:
        searches, failures = self._searches, self._context.tally.failed_searches
        if searches.answered or searches.first_sent is None:
            return None
        if failures:
            return AdhocError(f"no search could be answered: {'; '.join(failures)}")
        if time.monotonic() - searches.first_sent > SILENCE:
            return AdhocError("no search was answered before the time was up")
        return None

    def coverage(self) -> list[Coverage]:
        """A name with several goals gets the status that comes first in `order`."""
        reading = {lead.goal for lead, value in self._reader.unfinished() if value >= PROMISING}
        rows: dict[tuple[str, str], Coverage] = {}
        order = [Reach.FOUND, Reach.FAILED, Reach.NOT_REACHED, Reach.NOT_FOUND]
        for goal in self._context.goals:
            if goal.name is not None:
                own = Coverage(goal.relation.name, goal.name, self._reach(goal, goal in reading))
                other = rows.get((own.relation, goal.key), own)
                rows[own.relation, goal.key] = min(own, other, key=lambda c: order.index(c.status))
        listed = {(row.relation, row.name) for row in rows.values()}
        for demand, name in self.steering.names():
            relation = demand.relation
            if (relation.name, name.text) not in listed:  # spares most names their key
                key = relation.name, self._context.goals.key(relation, name)
                rows.setdefault(key, Coverage(relation.name, name.text, Reach.NOT_REACHED))
        return list(rows.values())

    def _reach(self, goal: Goal, being_read: bool) -> Reach:
        if goal.found:
            return Reach.FOUND
        half_lost = goal.lost and len(goal.lost) >= len(goal.seen) / 2
        if half_lost or self._searches.have_failed(goal):
            return Reach.FAILED
        waiting = self._supply.has_promising(goal) or self._context.frontier.has_promising(goal)
        if being_read or waiting or not self._searches.have_covered(goal):
            return Reach.NOT_REACHED
        return Reach.NOT_FOUND

    def remainder(self) -> Remainder:
        promising, expected = 0, 0.0
        if self._context.options.strategy is Strategy.PASSAGES:
            for lead in self._context.frontier:
                if lead.best >= PROMISING:
                    good = lead.values >= PROMISING
                    promising += int(good.sum())
                    expected += float(lead.values[good] @ lead.sheet.costs[good])
        pages = self._supply.addresses().union(lead.url for lead in self._context.frontier)
        return Remainder(promising, expected, len(pages), len(self._searches))

    def state(self) -> dict[str, Any]:
        return {"pages": self._supply.state(), "searches": self._searches.state()}

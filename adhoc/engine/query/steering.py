"""Turns a plan's demands into goals, and the names that a join finds into more."""

import time
from collections import deque
from collections.abc import Callable, Collection, Coroutine, Sequence
from itertools import chain, islice, repeat, zip_longest
from typing import TypeVar

from adhoc.engine.query.background import Background
from adhoc.engine.query.coverage import entity_key
from adhoc.engine.query.goals import Goal, Goals, WantedName
from adhoc.engine.query.join_worths import JoinWorths
from adhoc.engine.query.plan_sql import PlanSql
from adhoc.engine.writer import Clock, Writer
from adhoc.model.demand import Demand, Name, NameQuery
from adhoc.model.name_link import NameMatch
from adhoc.model.relation import ColumnType
from adhoc.sql.plan import Plan

T = TypeVar("T")

LOOKING_SHARE, STREAMING_SHARE, MATCHING_SHARE = 0.05, 0.03, 0.08  # of the run's time
HEAD_START = 5.0  # seconds, whose shares may be spent at once: a first query is the slowest
NOTICED_CHANGE = 1.2  # in a goal's worth, since each change reorders its pages and searches
NAMES_A_STEP = 200
MOST_UNTRIED = 400  # names with goals and no search yet, past which a long list waits
FIRST_STORED_NAMES = 20
PASSAGES_A_STORED_NAME = 50
STORED_NAMES_A_SUCCESS = 3
MOST_COVERED = 2000
SECONDS_A_NAME = 15e-6  # for its row of `coverage`, and its part in the answer
NAMES_MATCHED = 2000  # in one look for other names

Offer = tuple[NameQuery | Demand, str, str]
"""A name, after the query or demand that gives it and the column that it is wanted in."""


class Steering:
    """Runs one piece of work at a time: a look at the store, more names, or the rows to stream.

    `promote` is told of a goal that is new or worth more, `rename` of a name with new names.
    `is_spent` tells whether a goal has nothing promising left. `own_sources` has the user's sources
    whose names may go to the web in this run. It is None if the run has no network search.
    """

    def __init__(
        self,
        plan: Plan,
        goals: Goals,
        sql: PlanSql,
        writer: Writer,
        clock: Clock,
        background: Background,
        own_sources: Collection[str] | None,
        promote: Callable[[Goal], None],
        rename: Callable[[WantedName], None],
        is_spent: Callable[[Goal], bool],
    ) -> None:
        self._plan, self._goals, self._sql, self._writer = plan, goals, sql, writer
        self._clock, self._background, self._own_sources = clock, background, own_sources
        self._promote, self._rename = promote, rename
        self._uses: dict[NameQuery, list[Demand]] = {}
        for demand in plan.demands:
            for query in demand.name_queries:
                self._uses.setdefault(query, []).append(demand)
        self._offered: dict[NameQuery, dict[str, int]] = {}
        """The names that each query has given so far, with their numbers of rows."""
        self.covered: dict[NameQuery, dict[str, None]] = {}
        """Those for `coverage`: all of a list's, and a join's but for a great many stored ones."""
        self._listed: deque[Offer] = deque()
        self._stored: deque[Offer] = deque()
        """Both have names with no goals yet: the user's, and a join's from earlier runs."""
        self._untried: list[WantedName] = []
        self._stored_cost = 0.0
        self._stored_goals: list[Goal] = []
        self._to_match: deque[WantedName] = deque()
        self._join = JoinWorths(self._offered, is_spent)
        self._wanted_outright: set[Goal] = set()
        """Those that the statement asks for by themselves, whatever a join makes of them."""
        self._with_facts: dict[tuple[str, str], set[str]] = {}
        self._asking_seconds = 0.0
        """What it took to fill `_with_facts`."""
        self._revision = self._matched_revision = self._streamed_revision = -1
        self._looking_seconds = self._streaming_seconds = self._matching_seconds = 0.0
        self._is_running = self.limit_reached = False

    @property
    def is_current(self) -> bool:
        is_seen = self._revision == self._matched_revision == self._writer.revision
        return is_seen and not (self._is_running or self._listed or self._stored)

    @property
    def seconds_for_coverage(self) -> float:
        """About what it will take after the run: a row for each name, checked by the store."""
        rows = sum(len(self._uses[query]) * len(own) for query, own in self.covered.items())
        rows += sum(len(demand.names) for demand in self._plan.demands)
        return SECONDS_A_NAME * rows + self._asking_seconds

    def dispatch(self, idle: bool, is_hungry: bool, passages_read: int) -> None:
        """`is_hungry` says that the run has nothing promising to read or search for."""
        if self._is_running:
            return
        revision, work = self._writer.revision, None

        def is_due(done_at: int, seconds: float, share: float) -> bool:
            is_affordable = seconds <= share * (HEAD_START + self._clock.seconds)
            return done_at != revision and (idle or is_affordable)

        if is_due(self._revision, self._looking_seconds, LOOKING_SHARE):
            work = self._look()
        elif self._listed and (idle or self._untried_count() < MOST_UNTRIED):
            work = self._want_listed()
        elif count := self._stored_names_due(idle or is_hungry, passages_read):
            work = self._want_stored(count)
        elif is_due(self._matched_revision, self._matching_seconds, MATCHING_SHARE):
            work = self._match_again()
        elif is_due(self._streamed_revision, self._streaming_seconds, STREAMING_SHARE):
            work = self._stream()
        if work:
            self._is_running = True
            self._background.spawn(self._alone(work))

    async def _alone(self, work: Coroutine[None, None, None]) -> None:
        await work
        self._is_running = False

    def _untried_count(self) -> int:
        self._untried = [name for name in self._untried if not name.searched]
        return len(self._untried)

    async def _want_listed(self) -> None:
        """A long list is taken up as fast as it is searched."""
        goals = await self._want(_take(self._listed, NAMES_A_STEP))
        self._untried += {goal.name for goal in goals if goal.name and self._listed}

    def _stored_names_due(self, has_time: bool, passages_read: int) -> int:
        """A large database offers a join far more names than it can try, so they have to pay."""
        if not self._stored:
            return 0
        earned = STORED_NAMES_A_SUCCESS * sum(goal.found for goal in self._stored_goals)
        earned += FIRST_STORED_NAMES + passages_read // PASSAGES_A_STORED_NAME
        left = min(int(earned - self._stored_cost), NAMES_A_STEP)
        return max(left, FIRST_STORED_NAMES) if has_time or left >= FIRST_STORED_NAMES / 2 else 0

    async def _want_stored(self, count: int) -> None:
        names = _take(self._stored, count)
        # One that has its facts, or that the run being continued has searched for, costs little.
        goals = [goal for goal in await self._want(names) if not (goal.found or goal.seen)]
        self._stored_goals += goals
        self._stored_cost += max(len(goals), len(names) / 10)

    async def _look(self) -> None:
        """Tests the LIMIT, and takes up the names that are new since the last look."""
        plan, is_first, self._revision = self._plan, self._revision < 0, self._writer.revision
        sql_seconds = self._sql.seconds
        self.limit_reached = await self._sql.is_limit_reached()
        for demand in plan.demands if is_first and not self.limit_reached else ():
            if demand.open and demand.name_queries:
                self._join.add_open(demand, self._goals.goal(demand, None))
            elif demand.open:
                self._wanted_outright.add(goal := self._goals.goal(demand, None))
                self._set_worth(goal, 1.0)
            self._listed += ((demand, name.column, name.text) for name in demand.names)
        if is_first and not self.limit_reached:
            self._review()  # the open searches need not wait for the names
            lists = [await self.new_names(query) for query in self._uses if not query.grows]
            # In turns, so that a name's goals for all relations begin together.
            self._listed += filter(None, chain.from_iterable(zip_longest(*lists)))
            await self._want_listed()
        for query in (each for each in self._uses if each.grows and not self.limit_reached):
            names = await self.new_names(query)
            kept = 0 if is_first else NAMES_A_STEP
            self._stored += names[kept:]
            await self._want(names[:kept])
        self._review()
        if not is_first:  # the first is far slower, and must not hold up the second
            self._looking_seconds += self._sql.seconds - sql_seconds

    def _review(self) -> None:
        started = time.monotonic()
        for goal, worth in self._join.review().items():
            self._set_worth(goal, worth)
        self._looking_seconds += time.monotonic() - started

    async def _stream(self) -> None:
        self._streamed_revision, sql_seconds = self._writer.revision, self._sql.seconds
        await self._sql.stream()
        self._streaming_seconds += self._sql.seconds - sql_seconds

    async def new_names(self, query: NameQuery) -> list[Offer]:
        rows, known = await self._sql.names(query), self._offered.setdefault(query, {})
        new = [text for text in rows if text not in known]
        known.update(rows)
        is_listed = not query.grows or len(known) <= MOST_COVERED
        self.covered.setdefault(query, {}).update(dict.fromkeys(new if is_listed else ()))
        return list(zip(repeat(query), repeat(query.column), new))

    async def _want(self, names: Sequence[Offer]) -> list[Goal]:
        if not names:
            return []
        store, known = self._writer.store, len(self._goals.names)
        joined = [text for source, _, text in names if _is_join(source)]
        hidden: set[str] = set()
        if joined and self._own_sources is not None:
            hidden = await self._sql.read(store.private_names, joined, self._own_sources)
        goals: dict[Goal, None] = {}
        for source, column, text in names:
            if isinstance(source, NameQuery):
                self.covered[source][text] = None
            for demand in self._uses[source] if isinstance(source, NameQuery) else [source]:
                goals[goal := self._goals.goal(demand, Name(column, text))] = None
                assert goal.name
                goal.name.asked |= not _is_join(source)
                goal.name.private = text in hidden and not goal.name.asked
                if source is demand:
                    self._wanted_outright.add(goal)
                else:
                    self._join.add(demand, column, text, goal)
        new = islice(self._goals.names.values(), known, None)
        asked = [name for name in new if name.asked and name.kind is ColumnType.COMPANY]
        self._to_match += asked
        await self._match(asked)
        plain = [goal for goal in goals if not (goal.worth or goal.topics or goal.detail)]
        for goal in await self._sql.read(self._having_facts, plain):
            goal.note_fact()
        for goal in goals:
            self._set_worth(goal, 1.0 if goal in self._wanted_outright else self._join.worth(goal))
        return list(goals)

    def _having_facts(self, goals: Sequence[Goal]) -> list[Goal]:
        """By the store as it was when first asked. What the run finds is noted as it is found."""
        store, having = self._writer.store, []
        for goal in goals:
            assert goal.name
            if (place := (goal.relation.name, min(goal.columns))) not in self._with_facts:
                started = time.monotonic()
                self._with_facts[place] = store.keys_with_facts(*place)
                self._asking_seconds += time.monotonic() - started
            if entity_key(store, goal.name.kind, goal.name.text) in self._with_facts[place]:
                having.append(goal)
        return having

    async def _match_again(self) -> None:
        self._matched_revision = self._writer.revision
        names = list(islice(self._to_match, NAMES_MATCHED))
        self._to_match.rotate(-len(names))
        await self._match(names)

    async def _match(self, names: Sequence[WantedName]) -> None:
        """Finds the other names of companies, which each commit can add to."""
        if not names:
            return
        started, texts = time.monotonic(), [name.text for name in names]
        matches = await self._writer.ask(self._writer.store.match_names, texts)
        for name in names:
            match = matches.get(name.text, NameMatch())
            name.is_guessed = match.guessed
            if self._goals.add_other_names(name, match.names, match.public):
                self._rename(name)
        self._matching_seconds += time.monotonic() - started

    def _set_worth(self, goal: Goal, worth: float) -> None:
        worth = 1.0 if goal in self._wanted_outright else worth
        if worth > NOTICED_CHANGE * goal.worth:
            goal.worth = worth
            self._promote(goal)
        elif NOTICED_CHANGE * worth < goal.worth:
            goal.worth = worth


def _is_join(source: NameQuery | Demand) -> bool:
    return isinstance(source, NameQuery) and source.grows


def _take(waiting: deque[T], count: int) -> list[T]:
    return [waiting.popleft() for _ in range(min(count, len(waiting)))]

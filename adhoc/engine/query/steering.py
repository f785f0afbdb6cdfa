"""Turns a plan's demands into goals, and the names that a join finds into more."""

import time
from collections import Counter, deque
from collections.abc import Callable, Collection, Coroutine, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import TypeVar

from adhoc.engine.query.background import Background
from adhoc.engine.query.coverage import entity_key
from adhoc.engine.query.goals import Goal, Goals, WantedName
from adhoc.engine.query.plan_sql import PlanSql
from adhoc.engine.writer import Clock, Writer
from adhoc.model.demand import Demand, Name, NameQuery
from adhoc.model.name_link import NameMatch
from adhoc.model.relation import ColumnType
from adhoc.sql.plan import Plan

T = TypeVar("T")

OPEN_IN_A_JOIN = 0.12  # a fact about a new name completes few rows by itself
MOST_OPEN = 0.3  # more, and new names come faster than they can be followed up
SQL_SHARE = 0.08  # of the run's time
NAMES_A_STEP = 200
MOST_UNTRIED = 400  # names with goals and no search yet, past which a long list waits
FIRST_STORED_NAMES = 20
PASSAGES_A_STORED_NAME = 50
STORED_NAMES_A_SUCCESS = 3
MOST_COVERED = 2000
NAMES_MATCHED = 2000  # in one look for other names

NameSource = NameQuery | Demand
"""What gives a name: a query, or the demand that holds it."""


def open_worths(plan: Plan, rates: dict[str, float]) -> Iterator[tuple[Demand, float]]:
    """For a join's open sides. A name from the side that seldom has one is likely on the others."""
    sides = [demand for demand in plan.demands if demand.open and demand.name_queries]
    for demand in (side for side in sides if len(sides) > 1 and side.relation.name in rates):
        scarcity = max(rates.values()) / rates[demand.relation.name]
        yield demand, min(OPEN_IN_A_JOIN * scarcity**2, MOST_OPEN)


class Steering:
    """`promote` is told of a goal that is new or worth more, `rename` of a name with new names.

    `own_sources` has the user's sources whose names may go to the web in this run. It is None if
    the run has no network search.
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
    ) -> None:
        self._plan, self._goals, self._sql, self._writer = plan, goals, sql, writer
        self._clock, self._background, self._own_sources = clock, background, own_sources
        self._promote, self._rename = promote, rename
        self._uses: dict[NameQuery, list[Demand]] = {}
        for demand in plan.demands:
            for query in demand.name_queries:
                self._uses.setdefault(query, []).append(demand)
        self._offered: dict[NameQuery, dict[str, None]] = {}
        """The names that each query has given so far."""
        self.covered: dict[NameQuery, dict[str, None]] = {}
        """Those for `coverage`: all of a list's, and a join's but for a great many stored ones."""
        self._listed: deque[tuple[NameSource, Name]] = deque()
        self._stored: deque[tuple[NameSource, Name]] = deque()
        """Both have names with no goals yet: the user's, and a join's from earlier runs."""
        self._untried: list[WantedName] = []
        self._stored_cost = 0.0
        self._stored_goals: list[Goal] = []
        self._to_match: deque[WantedName] = deque()
        self._offers: Counter[tuple[int, str, Goal]] = Counter()
        self._with_facts: dict[tuple[str, str], set[str]] = {}
        self._revision = self._matched_revision = -1
        self._matching_seconds = 0.0
        self._is_running = self.limit_reached = False

    @property
    def is_current(self) -> bool:
        is_seen = self._revision == self._matched_revision == self._writer.revision
        return is_seen and not (self._is_running or self._listed or self._stored)

    @property
    def names_wanted(self) -> int:
        """With a name counted once for each relation."""
        listed = sum(len(self._uses[query]) * len(own) for query, own in self.covered.items())
        return listed + sum(len(demand.names) for demand in self._plan.demands)

    def dispatch(self, idle: bool, is_hungry: bool, passages_read: int) -> None:
        """`is_hungry` says that the run has nothing promising to read or search for."""
        if self._is_running:
            return
        budget = SQL_SHARE * self._clock.seconds
        revision, work = self._writer.revision, None
        if self._revision != revision and (idle or self._sql.seconds <= budget):
            work = self._look()
        elif self._listed and (idle or self._untried_count() < MOST_UNTRIED):
            work = self._want_listed()
        elif count := self._stored_names_due(idle or is_hungry, passages_read):
            work = self._want_stored(count)
        elif self._matched_revision != revision and (idle or self._matching_seconds <= budget):
            work = self._match_again()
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
        plan, is_first, self._revision = self._plan, self._revision < 0, self._writer.revision
        self.limit_reached = await self._sql.is_limit_reached()
        for demand in plan.demands if is_first and not self.limit_reached else ():
            if demand.open:
                worth = OPEN_IN_A_JOIN if demand.name_queries else 1.0
                self._raise(self._goals.goal(demand, None), worth)
            self._listed += ((demand, name) for name in demand.names)
        if is_first and not self.limit_reached:
            lists = [await self.new_names(query) for query in self._uses if not query.grows]
            # In turns, so that a name's goals for all relations begin together.
            self._listed += filter(None, chain.from_iterable(zip_longest(*lists)))
            await self._want_listed()
        for query in (each for each in self._uses if each.grows and not self.limit_reached):
            names = await self.new_names(query)
            kept = 0 if is_first else NAMES_A_STEP
            self._stored += names[kept:]
            await self._want(names[:kept])
        for demand, worth in open_worths(plan, self._goals.rates_of_success()):
            if (goal := self._goals.goal(demand, None)).worth < 1:  # else all its facts are wanted
                goal.worth = min(goal.worth, worth)
                self._raise(goal, worth)
        await self._sql.stream()

    async def new_names(self, query: NameQuery) -> list[tuple[NameSource, Name]]:
        texts, known = await self._sql.names(query), self._offered.setdefault(query, {})
        new = [text for text in texts if text not in known]
        known.update(dict.fromkeys(new))
        is_listed = not query.grows or len(known) <= MOST_COVERED
        self.covered.setdefault(query, {}).update(dict.fromkeys(new if is_listed else ()))
        return [(query, Name(query.column, text)) for text in new]

    async def _want(self, names: Sequence[tuple[NameSource, Name]]) -> list[Goal]:
        if not names:
            return []
        store, known = self._writer.store, len(self._goals.names)
        joined = [name.text for source, name in names if _is_join(source)]
        hidden: set[str] = set()
        if joined and self._own_sources is not None:
            hidden = await self._sql.read(store.private_names, joined, self._own_sources)
        worths: dict[Goal, float] = {}
        for source, name in names:
            if isinstance(source, NameQuery):
                self.covered[source][name.text] = None
            for demand in self._uses[source] if isinstance(source, NameQuery) else [source]:
                goal = self._goals.goal(demand, name)
                assert goal.name
                goal.name.asked |= not _is_join(source)
                goal.name.private = name.text in hidden and not goal.name.asked
                worth = 1.0 if source is demand else self._worth_in_join(demand, name.column, goal)
                worths[goal] = max(worth, worths.get(goal, 0.0))
        new = islice(self._goals.names.values(), known, None)
        asked = [name for name in new if name.asked and name.kind is ColumnType.COMPANY]
        self._to_match += asked
        await self._match(asked)
        plain = [goal for goal in worths if not (goal.worth or goal.topics or goal.detail)]
        for goal in await self._sql.read(self._having_facts, plain):
            goal.note_fact()
        for goal, worth in worths.items():
            self._raise(goal, worth)
        return list(worths)

    def _worth_in_join(self, demand: Demand, column: str, goal: Goal) -> float:
        """A name is worth more for each of the other sides that offers it."""
        sides = sum(query.column == column for query in demand.name_queries)
        self._offers[id(demand), column, goal] += 1
        return min(self._offers[id(demand), column, goal] / sides, 1) ** 2

    def _having_facts(self, goals: Sequence[Goal]) -> list[Goal]:
        """By the store as it was when first asked. What the run finds is noted as it is found."""
        store, having = self._writer.store, []
        for goal in goals:
            assert goal.name
            if (place := (goal.relation.name, min(goal.columns))) not in self._with_facts:
                self._with_facts[place] = store.keys_with_facts(*place)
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

    def _raise(self, goal: Goal, worth: float) -> None:
        if worth > goal.worth:
            goal.worth = worth
            self._promote(goal)


def _is_join(source: NameSource) -> bool:
    return isinstance(source, NameQuery) and source.grows


def _take(waiting: deque[T], count: int) -> list[T]:
    return [waiting.popleft() for _ in range(min(count, len(waiting)))]

"""EXPLAIN: what a statement would search for, without touching the network."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

from adhoc.engine.query.goals import PROMISING, Goals
from adhoc.engine.query.searches import first_searches
from adhoc.engine.resources import Resources
from adhoc.model.demand import Demand, Name
from adhoc.model.plurals import counted
from adhoc.search.protocol import Register
from adhoc.sql.join_names import fetch_names
from adhoc.sql.plan import Plan
from adhoc.store.store import Store

SHOWN = 3  # searches of each backend for each demand, and names


def explain(plan: Plan, store: Store, resources: Resources) -> list[tuple[str, str]]:
    if not plan.demands:
        return [("gather", "nothing: DuckDB answers from what is stored")]
    resources.find_corpora(lambda _: None)
    return list(_steps(plan, store, resources))


def _steps(plan: Plan, store: Store, resources: Resources) -> Iterator[tuple[str, str]]:
    for condition in plan.filters:
        yield "filter", f"{condition.text} ({'steers' if condition.steers else 'does not steer'})"
    totals: Counter[str] = Counter()
    ranker_of = cache(resources.ranker)
    for demand in plan.demands:
        names = [*demand.names]
        private: set[Name] = set()
        for query in demand.name_queries:
            texts = [*fetch_names(store.connection, plan, query)]
            hidden = store.private_names(texts, resources.own_sources) if query.grows else set()
            private.update(Name(query.column, text) for text in hidden)
            names += [Name(query.column, text) for text in texts]
        goals = Goals(ranker_of)
        wanted = [*([None] if demand.open else []), *names]
        distinct = list(dict.fromkeys(goals.goal(demand, name) for name in wanted))
        yield "demand", _described(demand, [goal.name.text for goal in distinct if goal.name])
        held = {goals.goal(demand, name) for name in private.difference(demand.names)}
        if held and resources.web:
            yield "private", f"{counted(len(held), 'name')} from other corpora: not sent to the web"
        for backend in resources.backends:
            if isinstance(backend, Register) and (
                named := [g for g in distinct if g.name and g not in held]
            ):
                yield (
                    "search",
                    f"{backend.name}: first the own pages of {counted(len(named), 'name')}",
                )
            searches = [
                keywords
                for goal in distinct
                if backend.capabilities.local or goal not in held
                for keywords, promise in first_searches(goal, backend.capabilities)
                if promise >= PROMISING
            ]
            totals[backend.name] += len(searches)
            for search in searches[:SHOWN]:
                yield "search", f"{backend.name}: {backend.describe(search)}"
            if len(searches) > SHOWN:
                yield "search", f"{backend.name}: and {len(searches) - SHOWN:,} more"
    for backend in resources.backends:
        count = totals[backend.name]
        least = max(count - 1, 0) * backend.capabilities.interval
        pace = f"at least {least:,.1f} s under its rate limit" if least else "with no wait"
        yield "time", f"{backend.name}: {counted(count, 'first search', 'first searches')}, {pace}"
    yield "stop", f"at {plan.stop.rows:,} rows, or the deadline" if plan.stop else "at the deadline"


def _described(demand: Demand, names: list[str]) -> str:
    parts = ["any name"] if demand.open else []
    if names:
        more = f" and {len(names) - SHOWN:,} more" if len(names) > SHOWN else ""
        parts.append(", ".join(names[:SHOWN]) + more)
    joined = dict.fromkeys(query.column for query in demand.name_queries if query.grows)
    parts += [f"each {column} that the join finds" for column in joined]
    parts += [f"about {topic!r}" for topic in demand.topics]
    if demand.dates.first:
        parts.append(f"published from {demand.dates.first}")
    if demand.dates.last:
        parts.append(f"published until {demand.dates.last}")
    return f"{demand.relation.name}: {'; '.join(parts) or 'nothing'}"

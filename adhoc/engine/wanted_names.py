"""The names that a statement asks for."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from adhoc.model.demand import Demand, NameQuery
from adhoc.model.errors import AdhocError
from adhoc.model.relation import ColumnType
from adhoc.sql.join_names import fetch_names
from adhoc.sql.plan import Plan
from adhoc.store.store import Store


class WantedColumn(NamedTuple):
    demand: Demand
    column: str
    names: Collection[str]
    asked: bool
    """The statement or a list of the user's gives them, and not a join."""


def wanted_names(
    plan: Plan, offered: Mapping[NameQuery, Collection[str]]
) -> Iterator[WantedColumn]:
    """`offered` has the names that the plan's queries gave."""
    for demand in plan.demands:
        for column in dict.fromkeys(name.column for name in demand.names):
            names = [name.text for name in demand.names if name.column == column]
            yield WantedColumn(demand, column, names, True)
        for query in demand.name_queries:
            yield WantedColumn(demand, query.column, offered.get(query, ()), not query.grows)


def lists_of(plan: Plan, store: Store) -> dict[NameQuery, list[str]]:
    """The names in the user's lists, for a statement that gathers nothing."""
    lists = {}
    for query in {query for d in plan.demands for query in d.name_queries if not query.grows}:
        with suppress(AdhocError):  # one that is too long to gather for can still be joined
            lists[query] = [*fetch_names(store.connection, plan, query)]
    return lists


def asked_companies(plan: Plan, offered: Mapping[NameQuery, Collection[str]]) -> list[str]:
    companies: dict[str, None] = {}
    for demand, column, names, asked in wanted_names(plan, offered):
        if asked and demand.relation.column(column).type is ColumnType.COMPANY:
            companies |= dict.fromkeys(names)
    return list(companies)

"""What a reader of an answer should know about it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

import duckdb

from adhoc.model.plurals import counted
from adhoc.names.search_names import bare_name
from adhoc.sql.plan import CurrencyCheck, Plan
from adhoc.values.words import stems

LISTED = 10


def notes_on(plan: Plan, connection: duckdb.DuckDBPyConnection) -> Iterator[str]:
    def rows(sql: str) -> list[tuple[Any, ...]]:
        return connection.execute(sql, plan.params_for(sql)).fetchall()

    def count(sql: str) -> int:
        return int(rows(sql)[0][0])

    for relation in dict.fromkeys(demand.relation for demand in plan.demands):
        if relation.learned and not relation.patterns:
            yield f"{relation.name} has no patterns left, so nothing can be gathered for it."
    caveats = plan.caveats
    if caveats.aggregates:
        yield "Counts and other aggregates cover only the facts found so far."
    if caveats.joins_people:
        yield "People were joined by name alone, so a namesake can match: check the quotes."
    for join in caveats.people:
        if doubtful := _untied(rows(join.sql)):
            more = f", and {len(doubtful) - LISTED:,} more" if len(doubtful) > LISTED else ""
            yield (
                f"These may be namesakes, since their company is not named with their "
                f"{join.relation}: {', '.join(doubtful[:LISTED])}{more}. "
                "To leave them out, join with ON ... AND about(ALIAS, 'COMPANY')."
            )
    for check in caveats.currencies:
        if len(found := _currencies(check, rows)) > 1:
            yield (
                f"The answer has {check.column} in mixed currencies ({', '.join(found)}): "
                "filter or group by currency to compare them."
            )
    for dropped in caveats.dropped:
        if number := count(dropped.sql):
            facts = counted(number, dropped.noun)
            yield f"The filter left out {facts} whose {dropped.column} {dropped.reason}."
    for repeats in caveats.repeats:
        if number := count(repeats.sql):
            yield (
                f"{repeats.table} repeats a name in {counted(number, 'row')}, perhaps in another "
                "letter case or spelling, so the facts joined to it appear, and are counted, "
                "more than once. Remove the repeats, or match the list with IN (SELECT ...)."
            )


def _currencies(check: CurrencyCheck, rows: Callable[[str], list[tuple[Any, ...]]]) -> list[str]:
    found = rows(check.stored_sql)
    if len(found) > 1:
        with suppress(duckdb.BinderException):  # the facts behind some queries cannot be traced
            found = rows(check.answer_sql)
    return sorted(currency for (currency,) in found)


def _untied(facts: Iterable[tuple[Any, ...]]) -> list[str]:
    """The people with a fact whose surrounding words name none of their companies."""
    untied = (
        person
        for person, companies, words in facts
        if not any(set(stems(bare_name(company))) <= set(words) for company in companies)
    )
    return list(dict.fromkeys(untied))

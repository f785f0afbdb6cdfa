"""What a reader of an answer should know about it."""

from collections.abc import Iterator

import duckdb

from adhoc.model.plurals import counted
from adhoc.sql.plan import Plan


def notes_on(plan: Plan, connection: duckdb.DuckDBPyConnection) -> Iterator[str]:
    def count(sql: str) -> int:
        return int(connection.execute(sql, plan.params_for(sql)).fetchall()[0][0])

    for relation in dict.fromkeys(demand.relation for demand in plan.demands):
        if relation.learned and not relation.patterns:
            yield f"{relation.name} has no patterns left, so nothing can be gathered for it."
    caveats = plan.caveats
    if caveats.aggregates:
        yield "Counts and other aggregates cover only the facts found so far."
    if caveats.joins_people:
        yield "People were joined by name alone, so a namesake can match: check the quotes."
    if caveats.mixes_currencies:
        yield "Prices are in mixed currencies: filter or group by currency to compare them."
    for dropped in caveats.dropped:
        if number := count(dropped.sql):
            facts = counted(number, f"{dropped.relation} fact")
            yield f"The filter left out {facts} whose {dropped.column} {dropped.reason}."
    for repeats in caveats.repeats:
        if number := count(repeats.sql):
            yield (
                f"{repeats.table} repeats a name in {counted(number, 'row')}, perhaps in another "
                "letter case or spelling, so the facts joined to it appear, and are counted, "
                "more than once. Remove the repeats, or match the list with IN (SELECT ...)."
            )

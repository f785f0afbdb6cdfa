"""What a reader of an answer should know about it."""

from collections.abc import Iterator

import duckdb

from adhoc.sql.plan import Plan


def notes_on(plan: Plan, connection: duckdb.DuckDBPyConnection) -> Iterator[str]:
    caveats = plan.caveats
    if caveats.aggregates:
        yield "Counts and other aggregates cover only the facts found so far."
    if caveats.joins_people:
        yield "People were joined by name alone, so a namesake can match: check the quotes."
    if caveats.mixes_currencies:
        yield "Prices are in mixed currencies: filter or group by currency to compare them."
    for dropped in caveats.dropped:
        [(count,)] = connection.execute(dropped.sql, plan.params_for(dropped.sql)).fetchall()
        if count:
            facts = f"{count:,} {dropped.relation} fact{'s' * (count != 1)}"
            lack = "is missing" if dropped.reason == "missing" else "is only a year"
            yield f"The filter left out {facts} whose {dropped.column} {lack}."

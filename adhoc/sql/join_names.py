"""Runs the SQL that gives the names of a join."""

import duckdb

from adhoc.model.demand import NameQuery
from adhoc.model.errors import AdhocError
from adhoc.sql.plan import Plan

MAX_NAMES = 100_000


def fetch_names(
    connection: duckdb.DuckDBPyConnection, plan: Plan, query: NameQuery
) -> dict[str, int]:
    """Each with its number of rows, for at most MAX_NAMES. A longer list is refused."""
    most_first = "ORDER BY 2 DESC" if query.grows else ""
    sql = f"SELECT name, count(*) FROM ({query.sql}) GROUP BY 1 {most_first} LIMIT {MAX_NAMES + 1}"
    names = connection.execute(sql, plan.params_for(sql)).fetchall()
    if not query.grows:
        check_count(len(names))
    return dict(names[:MAX_NAMES])


def check_count(names: int) -> None:
    if names > MAX_NAMES:
        raise AdhocError(
            f"the statement asks for more than {MAX_NAMES:,} names, which is the limit: "
            "split the list"
        )

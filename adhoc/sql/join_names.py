"""Runs the SQL that gives the names of a join."""

import duckdb

from adhoc.model.demand import NameQuery
from adhoc.model.errors import AdhocError
from adhoc.sql.plan import Plan

MAX_NAMES = 100_000


def fetch_names(connection: duckdb.DuckDBPyConnection, plan: Plan, query: NameQuery) -> list[str]:
    """At most MAX_NAMES. A longer list of the user's own is refused."""
    sql = f"SELECT * FROM ({query.sql}) LIMIT {MAX_NAMES + 1}"
    names = [name for (name,) in connection.execute(sql, plan.params_for(sql)).fetchall()]
    if not query.grows:
        check_count(len(names))
    return names[:MAX_NAMES]


def check_count(names: int) -> None:
    if names > MAX_NAMES:
        raise AdhocError(
            f"the statement asks for more than {MAX_NAMES:,} names, which is the limit: "
            "split the list"
        )

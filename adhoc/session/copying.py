"""Runs COPY ... TO, so that it writes workbooks and leaves no formula live in a CSV file."""

import duckdb

from adhoc.session.destinations import replacing
from adhoc.session.text import inert_columns
from adhoc.sql.copies import Copy
from adhoc.sql.plan import Plan


def run_copy(copy: Copy, plan: Plan, connection: duckdb.DuckDBPyConnection) -> None:
    """Any table may hold a page's text, so the user's own are treated as the facts are."""
    sql = plan.sql
    if copy.is_workbook:
        from adhoc.session.sheet_writer import save_sheet

        rows = connection.sql(copy.query, params=plan.params_for(copy.query)).materialize()
        with replacing(copy.file) as draft:
            save_sheet(rows, draft, copy.sheet)
        return
    if copy.format == "csv":
        columns = inert_columns(connection.sql(copy.query, params=plan.params_for(copy.query)))
        sql = f"COPY (SELECT {columns} FROM ({copy.query}\n)) {copy.tail}"
    connection.execute(sql, plan.params_for(sql))

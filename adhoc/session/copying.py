"""Keeps a COPY of facts to a CSV file from writing a page's text as a spreadsheet formula."""

import re
from itertools import pairwise

import duckdb

from adhoc.session.text import inert_columns
from adhoc.sql import tree
from adhoc.sql.binder import bind
from adhoc.sql.catalog import GROWING_TABLES, Catalog
from adhoc.sql.plan import Plan
from adhoc.sql.scopes import Output
from adhoc.sql.statement_kinds import Outline

_OTHER_FORMAT = re.compile(r"(?i)\.(parquet|json|jsonl|ndjson|xlsx|avro|blob)(\.gz|\.zst)?$")


def safe_copy(plan: Plan, catalog: Catalog, connection: duckdb.DuckDBPyConnection) -> str:
    """The SQL to run for a plan. Any other statement than such a COPY is left as it is."""
    outline = Outline(plan.sql)
    if not outline.destination or not _writes_csv(outline, plan):
        return plan.sql
    names = {token.unquoted.lower() for token in outline.tokens}
    if not (names & GROWING_TABLES or catalog.reads_facts(plan.sql)):
        return plan.sql
    frame = outline.frame()
    root = bind(frame.node, catalog, plan.params).root if frame else None
    if root is None or not root.grows:
        return plan.sql
    to = outline.tokens[outline.tokens.index(outline.destination) - 1]
    first = outline.tokens[1]
    query = plan.sql[first.start : to.start] if first.text == "(" else tree.render(root.node)
    is_traced = not root.opaque and outline.tokens[2].word != "PIVOT"
    trusted = {i for i, output in enumerate(root.outputs) if is_traced and _is_users(output)}
    columns = inert_columns(connection.sql(query, params=plan.params_for(query)), trusted=trusted)
    return f"COPY (SELECT {columns} FROM ({query})) {plan.sql[to.start :]}"


def _writes_csv(outline: Outline, plan: Plan) -> bool:
    """DuckDB goes by FORMAT, then by the suffix, and takes an unknown suffix for CSV."""
    assert outline.destination
    tail = outline.tokens[outline.tokens.index(outline.destination) :]
    for word, value in pairwise(tail):
        if word.word == "FORMAT":
            return value.unquoted.lower() == "csv"
    texts = [token.unquoted for token in tail]
    texts += map(str, plan.params_for(plan.sql[tail[0].start :]).values())
    return not any(map(_OTHER_FORMAT.search, texts))


def _is_users(output: Output) -> bool:
    """Whether it is a column of the user's own list, which has to come back as it went in."""
    field = output.field
    if field is None or field.source is None:
        return False
    return not field.source.grows or bool(field.output and _is_users(field.output))

"""Gives a list's rows in the list's order, where the query has no order of its own."""

from copy import copy
from dataclasses import replace

from adhoc.sql import tree
from adhoc.sql.nodes import BaseTable, ColumnNumber, Star
from adhoc.sql.references import can_be_wrapped, without_columns
from adhoc.sql.scopes import Binding, BoundQuery, BoundTable, is_key
from adhoc.sql.tree import NodeEdits

_PLACE = "adhoc_place"


def keep_list_order(binding: Binding) -> NodeEdits:
    query = binding.root
    # DuckDB keeps the order of a subquery that is only filtered and projected.
    while _is_unordered(query) and len(query.sources) == 1 and not query.aggregates:
        if (inner := query.sources[0].query) is None or not inner.grows:
            break
        query = inner
    source = _list_in(query, binding) if _is_unordered(query) else None
    if source is None:
        return {}
    node, edits = query.select, NodeEdits()
    if _has_rowid(source, binding):
        place = tree.column(source.alias, "rowid")
    elif _can_take_a_column(source, query, binding):
        numbered = f"SELECT *, row_number() OVER () AS {_PLACE} FROM table_"
        table = tree.make_query(numbered, table_=copy(source.node))
        edits[source.node] = tree.as_table(table, source.alias)
        items = [without_columns(item, {source.alias: _PLACE}) for item in node.select_list]
        node, place = replace(node, select_list=items), tree.column(source.alias, _PLACE)
    else:
        return {}
    term = "min(place_)" if query.aggregates else "place_"
    (order,) = tree.make_query(f"SELECT 1 ORDER BY {term} ASC NULLS LAST", place_=place).modifiers
    modifiers = [each for each in (node.distinct, order, node.limit) if each]
    return edits | {query.node: replace(node, modifiers=modifiers)}


def _is_unordered(query: BoundQuery) -> bool:
    return not query.branches and not query.node.orders


def _list_in(query: BoundQuery, binding: Binding) -> BoundTable | None:
    """The first table of the user's whose names are compared, if the answer has rows for them."""
    keys = (node for node in tree.walk(query.node) if is_key(node))
    compared = {field.source for node in keys for field in binding.fields_in(node)}
    if len(query.select.group_sets) > 1:
        return None  # the totals have no place in it
    if query.aggregates:
        compared &= {field.source for field in query.groups}
    lists = (s for s in query.row_sources if s in compared and not (s.grows or s.outer))
    is_joined = len(query.sources) > 1 or query.subqueries
    return min(lists, key=lambda source: source.is_saved, default=None) if is_joined else None


def _has_rowid(source: BoundTable, binding: Binding) -> bool:
    node = source.node
    if not isinstance(node, BaseTable) or source.query or source.field_named("rowid"):
        return False
    is_cte = any(cte.key.lower() == node.table_name.lower() for cte in source.ctes)
    return not is_cte and binding.catalog.users_table(node.path) is not None


def _can_take_a_column(source: BoundTable, query: BoundQuery, binding: Binding) -> bool:
    """COLUMNS(), a column's number and a row as a whole would show the added column."""
    nodes = list(tree.walk(query.node))
    whole_rows = (f for node in nodes if (f := binding.fields.get(node)) and f.name == "*")
    return (
        can_be_wrapped(source, query)
        and not any(field.either for field in whole_rows)
        and not any(isinstance(node, ColumnNumber) for node in nodes)
        and not any(isinstance(node, Star) and node.columns for node in nodes)
    )

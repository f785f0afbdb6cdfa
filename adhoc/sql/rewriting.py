"""Runs the passes that turn the user's query into plain DuckDB SQL."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from adhoc.sql import tree
from adhoc.sql.about import expand_about, read_about
from adhoc.sql.binder import bind
from adhoc.sql.catalog import Catalog
from adhoc.sql.comparisons import compare_entities, unkeyed
from adhoc.sql.enums import check_enums
from adhoc.sql.grouping import group_entities
from adhoc.sql.nodes import Expression, QueryHolder, QueryNode, Subquery
from adhoc.sql.pivots import pivot_on_entities
from adhoc.sql.scopes import Binding, is_key
from adhoc.sql.set_operations import compare_rows
from adhoc.sql.symmetric import turn_symmetric
from adhoc.sql.tree import NodeEdits
from adhoc.sql.using import expand_using

Pass = Callable[[Binding], NodeEdits]

# Each leaves its own result alone, since a stored view has been through them already.
PASSES: tuple[Pass, ...] = (
    expand_about,
    expand_using,
    compare_entities,
    pivot_on_entities,
    compare_rows,
    group_entities,
    turn_symmetric,
)


def rewrite(
    node: QueryNode, catalog: Catalog, params: Mapping[str, object]
) -> tuple[QueryNode, Binding]:
    """The new tree, which is `node` itself if nothing had to change, and its binding."""
    binding = bind(node, catalog, params)
    check_enums(binding)
    for step in PASSES:
        node, binding = applied(step, node, binding)
    return node, binding


def applied(step: Pass, node: QueryNode, binding: Binding) -> tuple[QueryNode, Binding]:
    if not (edits := step(binding)):
        return node, binding
    node = tree.fresh(edited(node, binding, edits))
    return node, bind(node, binding.catalog, binding.params)


def edited(node: QueryNode, binding: Binding, edits: NodeEdits) -> QueryNode:
    """The tree with the edits made. A view whose text has to change is put in as a subquery."""
    edits = dict(edits)
    for source in reversed(binding.sources):
        if source.view and not edits.keys().isdisjoint(tree.walk(source.view)):
            names = [field.name for field in source.fields]
            edits[source.node] = tree.as_table(source.view, source.alias, names)
    return tree.rebuild(node, edits)


def as_written(condition: Expression) -> str:
    """A rewritten condition, about as the user wrote it, but without its subqueries."""
    edits: NodeEdits = {}
    for node in tree.find(condition, Expression, subqueries=False):
        if about := read_about(node):
            alias = (tree.column_name(about[0]) or "fact_id").partition(".")[0]
            edits[node] = tree.call("about", [tree.column(alias), tree.text(about[1])])
        elif isinstance(node, Subquery):
            more = QueryHolder(node=tree.make_query("SELECT adhoc_more"))
            edits[node] = replace(node, subquery=more)
        elif is_key(node):
            edits[node] = unkeyed(node)
    text = tree.render_expression(tree.rebuild(condition, edits))
    text = text.replace("SELECT adhoc_more", "...").replace("= ANY(...)", "IN (...)")
    return text[1:-1] if text.startswith("(") and text.endswith(")") else text

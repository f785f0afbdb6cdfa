"""Runs the passes that turn the user's query into plain DuckDB SQL."""

from collections.abc import Callable, Mapping

from adhoc.sql import tree
from adhoc.sql.about import expand_about, read_about
from adhoc.sql.binder import bind
from adhoc.sql.catalog import Catalog
from adhoc.sql.comparisons import compare_entities, unkeyed
from adhoc.sql.enums import check_enums
from adhoc.sql.scopes import Binding
from adhoc.sql.symmetric import turn_symmetric
from adhoc.sql.tree import Edits, Node
from adhoc.sql.using import expand_using

# Each leaves its own result alone, since a stored view has been through them already.
PASSES: tuple[Callable[[Binding], Edits], ...] = (
    expand_about,
    expand_using,
    compare_entities,
    turn_symmetric,
)


def rewrite(node: Node, catalog: Catalog, params: Mapping[str, object]) -> tuple[Node, Binding]:
    """The new tree, which is `node` itself if nothing had to change, and its binding."""
    binding = bind(node, catalog, params)
    check_enums(binding)
    for step in PASSES:
        if edits := step(binding):
            node = tree.fresh(tree.rebuild(node, edits | _opened_views(binding, edits)))
            binding = bind(node, catalog, params)
    return node, binding


def _opened_views(binding: Binding, edits: Edits) -> Edits:
    """A view whose text has to change is put in as a subquery."""
    opened: Edits = {}
    for source in reversed(binding.sources):
        if source.view and any(id(n) in edits or id(n) in opened for n in tree.walk(source.view)):
            names = [field.name for field in source.fields]
            opened[id(source.node)] = tree.as_table(source.view, source.alias, names)
    return opened


def as_written(condition: Node) -> str:
    """A rewritten condition, about as the user wrote it, but without its subqueries."""
    edits: Edits = {}
    for node in tree.walk(condition, subqueries=False):
        if about := read_about(node):
            alias = tree.column(*about[0].get("column_names", ["fact_id"])[:1])
            edits[id(node)] = tree.call("about", [alias, tree.text(about[1])])
        elif node.get("class") == "SUBQUERY":
            edits[id(node)] = node | {"subquery": {"node": tree.make_query("SELECT adhoc_more")}}
        elif (plain := unkeyed(node)) is not node:
            edits[id(node)] = plain
    text = tree.render_expression(tree.rebuild(condition, edits))
    text = text.replace("SELECT adhoc_more", "...").replace("= ANY(...)", "IN (...)")
    return text[1:-1] if text.startswith("(") and text.endswith(")") else text

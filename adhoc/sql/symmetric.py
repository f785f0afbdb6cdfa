"""Reads a symmetric relation both ways round when a condition picks one of its two keys."""

from adhoc.sql import tree
from adhoc.sql.catalog import BOTH_WAYS
from adhoc.sql.comparisons import EQUAL, equated
from adhoc.sql.scopes import Binding, Origin, Source
from adhoc.sql.tree import Edits, Node


def turn_symmetric(binding: Binding) -> Edits:
    """A condition on both keys, like `'Ann' IN (person, relative)`, covers both ways itself."""
    edits: Edits = {}
    if not any(source.relation and source.relation.symmetric for source in binding.sources):
        return edits
    for query in binding.queries.values():
        for condition in query.conditions:
            picked: dict[Source, set[str]] = {}
            for source, name in _compared(condition.node, binding):
                if source.relation and name in (key.name for key in source.relation.keys[:2]):
                    picked.setdefault(source, set()).add(name)
            for source, names in picked.items():
                relation, node = source.relation, source.node
                is_turned = node["table_name"].lower().startswith(BOTH_WAYS)
                if relation and relation.symmetric and len(names) == 1 and not is_turned:
                    name = BOTH_WAYS + relation.name
                    path = {"path": [*node["qualified_name"]["path"][:-1], name]}
                    turned = {"table_name": name, "qualified_name": path, "alias": source.alias}
                    edits[id(node)] = node | turned
    return edits


def _compared(condition: Node, binding: Binding) -> set[Origin]:
    origins: set[Origin] = set()
    for node in tree.walk(condition, subqueries=False):
        sides = equated(node)
        if node.get("comparison_type") in EQUAL:
            sides = [node["child"]]
            origins.update(*(output.origins for output in binding.subquery(node).outputs))
        origins.update(*(field.origins for side in sides if (field := binding.field_of(side))))
    return origins

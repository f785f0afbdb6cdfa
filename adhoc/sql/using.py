"""Spells out USING and NATURAL as ON where they join entities, so that both sides can be keyed."""

from adhoc.model.errors import AdhocError
from adhoc.sql import tree
from adhoc.sql.references import expand_star, is_plain_star
from adhoc.sql.scopes import Binding, Field, Query
from adhoc.sql.tree import Edits, Node


def expand_using(binding: Binding) -> Edits:
    edits: Edits = {}
    merged: set[Field] = set()
    for query in binding.queries.values():
        fields = [field for pairs in query.using.values() for pair in pairs for field in pair]
        if not any(field.kind for field in fields):
            continue
        merged.update(fields)
        for join in query.joins:
            if pairs := query.using.get(id(join)):
                equal = [tree.make("a = b", a=reference(a), b=reference(b)) for a, b in pairs]
                ref_type = "ASOF" if join["ref_type"] == "ASOF" else "REGULAR"
                if ref_type == "ASOF":
                    equal[-1] |= {"type": "COMPARE_GREATERTHANOREQUALTO"}
                on = {"condition": tree.all_of(equal), "using_columns": [], "ref_type": ref_type}
                edits[id(join)] = join | on
        edits[id(query.node)] = query.node | {"select_list": _without_stars(query)}
    for node in binding.expressions():
        field = binding.fields.get(id(node))
        is_merged = field is not None and (
            field in merged or merged.issuperset(field.either or [field])
        )
        if field and is_merged and len(node.get("column_names", ())) == 1:
            edits[id(node)] = reference(field)
    return edits


def reference(field: Field) -> Node:
    """An expression for a field that no other can be mistaken for."""
    if field.source:
        return tree.column(field.source.alias, field.name)
    return tree.make("COALESCE(a, b)") | {"children": [reference(side) for side in field.either]}


def _without_stars(query: Query) -> list[Node]:
    """After ON, a star would give a merged column twice."""
    items = []
    for item in query.node["select_list"]:
        if is_plain_star(item) and not item["relation_name"]:
            items += [
                (reference(value) if isinstance(value, Field) else value) | {"alias": name}
                for name, value in expand_star(item, query) or ()
            ]
        elif tree.has_star(item) and not is_plain_star(item):
            raise AdhocError(
                "COLUMNS() and patterns after * cannot be used when USING or NATURAL joins names: "
                "write the join with ON"
            )
        else:
            items.append(item)
    return items

"""Spells out USING and NATURAL as ON where they join entities, so that both sides can be keyed."""

from dataclasses import replace

from adhoc.model.errors import AdhocError
from adhoc.sql import tree
from adhoc.sql.nodes import ColumnRef, Expression, Join
from adhoc.sql.references import expand_star, is_plain_star, reference
from adhoc.sql.scopes import Binding, BoundQuery, Field
from adhoc.sql.tree import NodeEdits


def expand_using(binding: Binding) -> NodeEdits:
    edits: NodeEdits = {}
    merged: set[Field] = set()
    for query in binding.queries.values():
        fields = [field for pairs in query.using.values() for pair in pairs for field in pair]
        if any(field.kind for field in fields):
            merged.update(fields)
            edits |= {join: _with_on(join, pairs) for join, pairs in query.using.items()}
            edits[query.node] = replace(query.select, select_list=_without_stars(query))
    for node in binding.expressions():
        field = binding.fields.get(node)
        is_bare = isinstance(node, ColumnRef) and len(node.column_names) == 1
        if field and is_bare and (field in merged or merged.issuperset(field.either or [field])):
            edits[node] = reference(field)
    return edits


def _with_on(join: Join, pairs: list[tuple[Field, Field]]) -> Join:
    equal = [tree.make("a = b", a=reference(a), b=reference(b)) for a, b in pairs]
    ref_type = "ASOF" if join.ref_type == "ASOF" else "REGULAR"
    if ref_type == "ASOF":
        equal[-1] = replace(equal[-1], type="COMPARE_GREATERTHANOREQUALTO")
    return replace(join, condition=tree.all_of(equal), using_columns=[], ref_type=ref_type)


def _without_stars(query: BoundQuery) -> list[Expression]:
    """After ON, a star would give a merged column twice."""
    items = []
    for item in query.select.select_list:
        if is_plain_star(item) and not item.relation_name:
            items += [
                tree.named(reference(value) if isinstance(value, Field) else value, name)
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

"""Makes `=`, `<>` and IN compare entities, not their spellings."""

from collections.abc import Sequence

from adhoc.model.errors import AdhocError
from adhoc.sql import comparison_kinds, tree
from adhoc.sql.scopes import ENTITY_KEY, MATCH_KEY, Binding, Query, is_key
from adhoc.sql.tree import Edits, Node

EQUAL = ("COMPARE_EQUAL", "COMPARE_NOT_DISTINCT_FROM")
COMPARISONS = (*EQUAL, "COMPARE_NOTEQUAL", "COMPARE_DISTINCT_FROM")

MAX_COMPARISONS = 300

_LONG_LIST = 3
"""entity_key is a macro, which DuckDB takes milliseconds to bind each time it is written."""
_LIST_MAKERS = ("list", "string_split", "str_split", "split", "regexp_split_to_array", "array")


def compare_entities(binding: Binding) -> Edits:
    edits = {}
    for node in binding.expressions():
        edited = None
        if node["type"] in COMPARISONS:
            if sides := _keyed([node["left"], node["right"]], binding):
                edited = node | {"left": sides[0], "right": sides[1]}
        elif node["type"] == "COMPARE_IN":
            edited = _in_values(node["children"][0], node["children"][1:], binding)
        elif node.get("comparison_type") in COMPARISONS:
            edited = _in_subquery(node, binding)
        elif tree.function_name(node) == "contains" and len(node["arguments"]) == 2:
            edited = _in_list(node, binding)
        if edited:
            edits[id(node)] = edited
    if sum(len(edit.get("children", ())) or 2 for edit in edits.values()) > 2 * MAX_COMPARISONS:
        raise AdhocError(
            f"the statement compares names in more than {MAX_COMPARISONS} places: "
            "list them in one IN (...), or join a table of them"
        )
    for query in binding.queries.values():
        if edited := _set_difference(query):
            edits[id(query.node)] = edited
    return edits


def key(kind: str | None, node: Node, sides: Sequence[str | None] = ()) -> Node:
    """Two pages' "Smith" need not be one person: for one side, give the kinds of all `sides`."""
    if kind is None:
        return node
    function = MATCH_KEY if sides.count("person") > 1 else ENTITY_KEY
    return tree.call(function, [tree.text(kind), node])


def unkeyed(node: Node) -> Node:
    return tree.arguments(node)[1] | {"alias": node["alias"]} if is_key(node) else node


def parts(node: Node) -> list[Node]:
    """The members of `(a, b)`, or the one value."""
    return tree.arguments(node) if tree.function_name(node) == "row" else [node]


def equated(node: Node) -> list[Node]:
    """The sides of `a = b` or `a IN (b, c)`; none for any other node."""
    if node.get("type") in EQUAL:
        return [node["left"], node["right"]]
    return node["children"] if node.get("type") == "COMPARE_IN" else []


def _row(members: list[Node]) -> Node:
    return members[0] if len(members) == 1 else tree.call("row", members)


def _traced(found: Sequence[str | None], node: Node) -> str | None:
    kind = comparison_kinds.common(found)
    if kind == comparison_kinds.UNTRACED or (kind and kind.endswith(comparison_kinds.LIST)):
        raise AdhocError(
            f"cannot tell whether {tree.render_expression(node)[:80]} is a name, to be compared as "
            "an entity. Compare a relation's own column, or say which you mean: "
            "entity_key('company', x) on both sides for entities, lower(x) for text"
        )
    return kind


def _keyed(sides: list[Node], binding: Binding) -> list[Node] | None:
    """Expressions that are compared with each other, as keys; None if none is an entity."""
    rows = [parts(side) for side in sides]
    if len({len(row) for row in rows}) > 1:
        rows = [[side] for side in sides]
    members = [part for row in rows for part in row]
    is_numeric = any(part.get("literal", {}).get("kind") == "INTEGER" for part in sides)
    if is_numeric or any(map(is_key, members)):
        return None
    columns = [
        [comparison_kinds.kind_of(part, binding) for part in each]
        for each in zip(*rows, strict=True)
    ]
    found = [_traced(column, part) for column, part in zip(columns, rows[0], strict=True)]
    if not any(found):
        return None
    first = _row([key(*each) for each in zip(found, rows[0], columns, strict=True)])
    return [
        first,
        *(_row([key(*each) for each in zip(found, row, strict=True)]) for row in rows[1:]),
    ]


def _in_values(value: Node, values: list[Node], binding: Binding) -> Node | None:
    is_long = len(values) > _LONG_LIST and len(parts(value)) == 1
    if is_long and all(binding.is_constant(item) for item in values):
        kind = _traced([comparison_kinds.kind_of(value, binding)], value)
        if kind:
            return _in_constants(kind, value, tree.call("list_value", values))
    sides = _keyed([value, *values], binding)
    return tree.make("a IN (b)") | {"children": sides} if sides else None


def _in_constants(kind: str, value: Node, items: Node) -> Node:
    return tree.make(
        "value_ IN (SELECT key_ FROM (SELECT unnest(items_)) adhoc_names(name))",
        value_=key(kind, value),
        key_=key(kind, tree.column("adhoc_names", "name")),
        items_=items,
    )


def _in_list(node: Node, binding: Binding) -> Node | None:
    """DuckDB reads `x IN list` as contains(list, x), which also finds text within text."""
    items, value = tree.arguments(node)
    item_kind = comparison_kinds.element(comparison_kinds.kind_of(items, binding))
    if not (item_kind or comparison_kinds.kind_of(value, binding)):
        return None
    if constant := binding.is_constant(items):
        is_list = str(binding.value(tree.call("typeof", [items]))).endswith("]")
    else:
        field = binding.field_of(items)
        is_list = bool(item_kind or (field and field.type.endswith("]")))
        is_list |= tree.function_name(items).startswith(_LIST_MAKERS)
    kind = (
        _traced([item_kind, comparison_kinds.kind_of(value, binding)], value) if is_list else None
    )
    if kind is None:
        return None
    if constant:
        return _in_constants(kind, value, items)
    return tree.make(
        "list_contains(list_transform(items_, lambda adhoc_item: key_), value_)",
        items_=items,
        key_=key(kind, tree.column("adhoc_item")),
        value_=key(kind, value),
    )


def _in_subquery(node: Node, binding: Binding) -> Node | None:
    values, outputs = parts(node["child"]), binding.subquery(node).outputs
    if len(values) != len(outputs):
        values, outputs = [node["child"]], outputs[:1] if len(outputs) == 1 else []
    if not outputs or any(map(is_key, values)):
        return None
    columns = [
        [comparison_kinds.kind_of(v, binding), o.kind] for v, o in zip(values, outputs, strict=True)
    ]
    found = [_traced(column, value) for column, value in zip(columns, values, strict=True)]
    if not any(found):
        return None
    names = [f"adhoc_{index}" for index in range(len(found))]
    side = tree.select_from(tree.as_table(node["subquery"]["node"], "adhoc_side", names))
    side["select_list"] = [key(k, tree.column(name)) for k, name in zip(found, names, strict=True)]
    child = _row([key(*each) for each in zip(found, values, columns, strict=True)])
    return node | {"child": child, "subquery": {"node": side}}


def _set_difference(query: Query) -> Node | None:
    """EXCEPT and INTERSECT compare rows, and a user's spelling need not be the one on show."""
    node = query.node
    if node.get("setop_type") not in ("EXCEPT", "INTERSECT"):
        return None
    if all(len({b.kind for b in output.branches if b}) == 1 for output in query.outputs):
        return None
    found = [output.kind for output in query.outputs]
    plain = all(
        kind != comparison_kinds.UNTRACED and not (kind or "").endswith(comparison_kinds.LIST)
        for kind in found
    )
    if node["setop_all"] or query.opaque or len(query.branches) != 2 or not plain:
        raise AdhocError(
            f"this {node['setop_type']} would compare names as text: "
            "write it with IN or NOT IN, which compare entities"
        )
    names = [f"adhoc_{index}" for index in range(len(found))]
    same = [
        tree.make(
            "a IS NOT DISTINCT FROM b",
            a=key(kind, tree.column("adhoc_left", name)),
            b=key(kind, tree.column("adhoc_right", name)),
        )
        for kind, name in zip(found, names, strict=True)
    ]
    join = "ANTI" if node["setop_type"] == "EXCEPT" else "SEMI"
    rows = tree.make_query(
        f"SELECT DISTINCT 1 FROM left_ {join} JOIN right_ ON same_",
        left_=tree.as_table(node["children"][0], "adhoc_left", names),
        right_=tree.as_table(node["children"][1], "adhoc_right", names),
        same_=tree.all_of(same),
    )
    rows["select_list"] = [
        tree.column("adhoc_left", name) | {"alias": output.name}
        for name, output in zip(names, query.outputs, strict=True)
    ]
    return rows | {"cte_map": node["cte_map"], "modifiers": rows["modifiers"] + node["modifiers"]}

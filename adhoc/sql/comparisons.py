"""Makes `=`, `<>` and IN compare entities, not their spellings."""

import json
from collections.abc import Sequence
from dataclasses import replace

from adhoc.model.errors import AdhocError
from adhoc.names.keys import NAME_TYPES
from adhoc.sql import tree
from adhoc.sql.comparison_kinds import common_kind, element_kind, kind_of
from adhoc.sql.nodes import Comparison, Expression, Node, Operator, QueryHolder, Subquery
from adhoc.sql.scopes import ENTITY_KEY, MATCH_KEY, Binding, is_key
from adhoc.sql.tree import NodeEdits

EQUAL = ("COMPARE_EQUAL", "COMPARE_NOT_DISTINCT_FROM")
COMPARISONS = (*EQUAL, "COMPARE_NOTEQUAL", "COMPARE_DISTINCT_FROM")

MAX_COMPARISONS = 300

_LONG_LIST = 3
"""entity_key is a macro, which DuckDB takes milliseconds to bind each time it is written."""
_LIST_MAKERS = ("list", "string_split", "str_split", "split", "regexp_split_to_array", "array")
_CONTAINS = ("contains", "list_contains", "list_has", "array_contains", "array_has")


def compare_entities(binding: Binding) -> NodeEdits:
    edits: NodeEdits = {
        node: edited for node in binding.expressions() if (edited := _by_keys(node, binding))
    }
    sides = sum(len(tree.operands(edit, "COMPARE_IN")) or 2 for edit in edits.values())
    if sides > 2 * MAX_COMPARISONS:
        raise AdhocError(
            f"the statement compares names in more than {MAX_COMPARISONS} places: "
            "list them in one IN (...), or join a table of them"
        )
    return edits


def _by_keys(node: Expression, binding: Binding) -> Expression | None:
    """None unless the node compares names."""
    match node, tree.arguments(node):
        case Comparison() as comparison, _ if node.type in COMPARISONS:
            sides = _keyed([comparison.left, comparison.right], binding)
            return replace(comparison, left=sides[0], right=sides[1]) if sides else None
        case Operator(type="COMPARE_IN", children=[value, *values]), _:
            return _in_values(value, values, binding)
        case Subquery(child=Expression() as value) as test, _:
            return (
                _in_subquery(value, test, binding) if test.comparison_type in COMPARISONS else None
            )
        case _, [items, value] if tree.function_name(node) in _CONTAINS:
            return _in_list(value, items, binding)
        case _, [value, unwanted] if tree.function_name(node) == "nullif":
            if sides := _keyed([value, unwanted], binding):
                return tree.make("if(a = b, NULL, c)", a=sides[0], b=sides[1], c=value)
    return None


def key(kind: str | None, node: Expression, sides: Sequence[str | None] = ()) -> Expression:
    """Two pages' "Smith" need not be one person: for one side, give the kinds of all `sides`."""
    if kind is None:
        return node
    function = MATCH_KEY if sides.count("person") > 1 else ENTITY_KEY
    return tree.call(function, [tree.text(kind), node])


def keys_of(kind: str, items: Expression) -> Expression:
    """The key of each item of a list."""
    item = key(kind, tree.column("adhoc_item"))
    return tree.make("list_transform(items_, lambda adhoc_item: key_)", items_=items, key_=item)


def unkeyed(node: Expression) -> Expression:
    return tree.named(tree.arguments(node)[1], node.alias) if is_key(node) else node


def members(node: Expression) -> list[Expression]:
    """Those of `(a, b)`, or the one value."""
    return tree.arguments(node) if tree.function_name(node) == "row" else [node]


def equated(node: Node) -> list[Expression]:
    """The sides of `a = b` or `a IN (b, c)`; none for any other node."""
    if isinstance(node, Comparison) and node.type in EQUAL:
        return [node.left, node.right]
    return tree.operands(node, "COMPARE_IN")


def _row(values: list[Expression]) -> Expression:
    return values[0] if len(values) == 1 else tree.call("row", values)


def traced_kind(kinds: Sequence[str | None], node: Expression) -> str | None:
    """The kind by which a node is compared. It is an error if that cannot be told."""
    kind = common_kind(kinds)
    if kind and kind not in NAME_TYPES:
        raise AdhocError(
            f"cannot tell whether {tree.render_expression(node)[:80]} is a name, to be compared as "
            "an entity. Compare a relation's own column, or say which you mean: "
            "entity_key('company', x) on both sides for entities, lower(x) for text"
        )
    return kind


def _keyed(sides: list[Expression], binding: Binding) -> list[Expression] | None:
    """Expressions that are compared with each other, as keys; None if none is an entity."""
    rows = [members(side) for side in sides]
    if len({len(row) for row in rows}) > 1:
        rows = [[side] for side in sides]
    is_numeric = any(tree.integer_of(side) is not None for side in sides)
    if is_numeric or any(is_key(part) for row in rows for part in row):
        return None
    columns = [[kind_of(part, binding) for part in each] for each in zip(*rows, strict=True)]
    kinds = [traced_kind(column, part) for column, part in zip(columns, rows[0], strict=True)]
    if not any(kinds):
        return None
    first = _row([key(*each) for each in zip(kinds, rows[0], columns, strict=True)])
    others = (_row([key(*each) for each in zip(kinds, row, strict=True)]) for row in rows[1:])
    return [first, *others]


def _in_values(value: Expression, values: list[Expression], binding: Binding) -> Expression | None:
    is_long = len(values) > _LONG_LIST and len(members(value)) == 1
    if is_long and all(map(binding.is_constant, values)):
        kind = traced_kind([kind_of(value, binding)], value)
        return _in_constants(kind, value, list_of(values)) if kind else None
    sides = _keyed([value, *values], binding)
    return tree.operator("a IN (b)", sides) if sides else None


def list_of(values: Sequence[Expression]) -> Expression:
    """String literals become one, since each node costs time in every later step."""
    texts = [tree.text_of(value) for value in values]
    if None in texts:
        return tree.call("list_value", values)
    items = tree.text(json.dumps(texts, ensure_ascii=False))
    return tree.make("""from_json(items_, '["VARCHAR"]')""", items_=items)


def _in_constants(kind: str, value: Expression, items: Expression) -> Expression:
    return tree.make(
        "value_ IN (SELECT key_ FROM (SELECT unnest(items_)) adhoc_listed(name))",
        value_=key(kind, value),
        key_=key(kind, tree.column("adhoc_listed", "name")),
        items_=items,
    )


def _in_list(value: Expression, items: Expression, binding: Binding) -> Expression | None:
    """DuckDB reads `x IN list` as contains(list, x), which also finds text within text."""
    kinds = [element_kind(kind_of(items, binding)), kind_of(value, binding)]
    if not any(kinds):
        return None
    if constant := binding.is_constant(items):
        is_list = str(binding.value(tree.call("typeof", [items]))).endswith("]")
    else:
        field = binding.field_of(items)
        is_list = bool(kinds[0] or (field and field.type.endswith("]")))
        is_list |= tree.function_name(items).startswith(_LIST_MAKERS)
    kind = traced_kind(kinds, value) if is_list else None
    if kind is None:
        return None
    if constant:
        return _in_constants(kind, value, items)
    return tree.call("list_contains", [keys_of(kind, items), key(kind, value)])


def _in_subquery(value: Expression, test: Subquery, binding: Binding) -> Expression | None:
    values, outputs = members(value), binding.subquery(test).outputs
    if len(values) != len(outputs):
        values, outputs = [value], outputs[:1] if len(outputs) == 1 else []
    if not outputs or any(map(is_key, values)):
        return None
    columns = [[kind_of(v, binding), o.kind] for v, o in zip(values, outputs, strict=True)]
    kinds = [traced_kind(column, each) for column, each in zip(columns, values, strict=True)]
    if not any(kinds):
        return None
    names = [f"adhoc_{index}" for index in range(len(kinds))]
    side = tree.select_from(
        tree.as_table(test.subquery.node, "adhoc_side", names),
        (key(kind, tree.column(name)) for kind, name in zip(kinds, names, strict=True)),
    )
    child = _row([key(*each) for each in zip(kinds, values, columns, strict=True)])
    return replace(test, child=child, subquery=QueryHolder(node=side))

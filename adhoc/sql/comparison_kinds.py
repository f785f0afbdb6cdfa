"""How an expression is compared.

A kind is a type of entity_key ('company', 'person', 'place' or 'text'), with `[]` after it for a
list; None for a plain value; or UNTRACED for what may or may not be an entity.
"""

from collections.abc import Iterable

from adhoc.sql import tree
from adhoc.sql.nodes import (
    CaseExpression,
    Cast,
    Collate,
    ColumnNumber,
    ColumnRef,
    Constant,
    Expression,
    Operator,
    Star,
    Subquery,
)
from adhoc.sql.scopes import Binding

UNTRACED = "untraced"
LIST = "[]"

# Functions that give back one of the values of their first argument, as it is.
_PICKS = frozenset(
    {"min", "max", "first", "last", "any_value", "arbitrary", "mode", "nullif"}
    | {"arg_min", "arg_max", "argmin", "argmax", "min_by", "max_by"}
    | {"lag", "lead", "first_value", "last_value", "nth_value"}
    | {"list_distinct", "list_sort", "list_reverse", "list_reverse_sort", "list_filter"}
)
_PICKS_ANY = frozenset({"ifnull", "least", "greatest", "if", "list_concat"})
_COLLECTS = frozenset({"list", "array_agg", "list_value"})
_TAKES_APART = frozenset({"unnest", "list_extract", "array_extract", "list_first", "list_last"})
_PACKS = frozenset({"row", "struct_pack", "struct_extract"})


def common_kind(kinds: Iterable[str | None]) -> str | None:
    """The kind that values are compared as when they meet."""
    known = [kind for kind in kinds if kind]
    return min(known, key=lambda kind: (kind == UNTRACED, kind == "text"), default=None)


def element_kind(kind: str | None) -> str | None:
    if kind and kind.endswith(LIST):
        return kind.removesuffix(LIST)
    return kind if kind == UNTRACED else None


def kind_of(node: Expression, binding: Binding) -> str | None:
    def of(nodes: list[Expression]) -> str | None:
        return common_kind(kind_of(part, binding) for part in nodes)

    match node:
        case Constant():
            return None
        case ColumnRef():
            field = binding.fields.get(node)
            return field.kind if field else binding.alias_kinds.get(node)
        case Cast():
            return of([node.child]) if binding.bare(node) is not node else None
        case Collate():
            return of([node.child])
        case Operator(type="OPERATOR_COALESCE"):
            return of(node.children)
        case Operator(type="ARRAY_EXTRACT" | "STRUCT_EXTRACT"):
            return element_kind(of(node.children[:1]))
        case CaseExpression():
            return of([*(check.then_expr for check in node.case_checks), node.else_expr])
        case Subquery(subquery_type="SCALAR"):
            return binding.subquery(node).outputs[0].kind
        case Star() | ColumnNumber():
            return UNTRACED if node in binding.fields else None
    name, arguments = tree.function_name(node), tree.arguments(node)
    if name in _PICKS:
        return of(arguments[:1])
    if name in _PICKS_ANY:
        return of(arguments)
    if name in _TAKES_APART:
        return element_kind(of(arguments[:1]))
    if name in _COLLECTS and (kind := of(arguments)):
        return kind if kind == UNTRACED else kind + LIST
    return UNTRACED if name in _PACKS and of(arguments) else None

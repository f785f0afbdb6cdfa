"""Refuses a comparison with a value that an ENUM column cannot hold."""

from adhoc.model.errors import AdhocError
from adhoc.model.suggestions import did_you_mean
from adhoc.sql import tree
from adhoc.sql.comparisons import COMPARISONS
from adhoc.sql.nodes import Comparison, Expression
from adhoc.sql.scopes import Binding, StoredColumn

_PRECISIONS = ("day", "month", "year")


def check_enums(binding: Binding) -> None:
    for node in binding.expressions():
        if isinstance(node, Comparison) and node.type in COMPARISONS:
            _check(node.left, [node.right], binding)
            _check(node.right, [node.left], binding)
        elif sides := tree.operands(node, "COMPARE_IN"):
            _check(sides[0], sides[1:], binding)
        elif tree.function_name(node) == "contains" and len(tree.arguments(node)) == 2:
            items, value = tree.arguments(node)
            if tree.function_name(items) == "list_value":
                _check(value, tree.arguments(items), binding)


def _choices(origin: StoredColumn) -> tuple[str, ...]:
    if origin.column:
        return origin.column.choices
    return _PRECISIONS if origin.name.endswith("_precision") else ()


def _check(subject: Expression, values: list[Expression], binding: Binding) -> None:
    field = binding.field_of(subject)
    if field is None or not field.is_stored or not all(map(_choices, field.origins)):
        return
    choices = sorted({choice for origin in field.origins for choice in _choices(origin)})
    for node in values:
        value = binding.value(node) if binding.is_constant(node) else None
        if value is not None and value not in choices:
            raise AdhocError(
                f"{field.name} is never {str(value)[:60]!r}: its values are {', '.join(choices)}."
                + did_you_mean(str(value), choices)
            )

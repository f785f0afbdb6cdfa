"""Which pages' dates a filter on a date allows."""

from datetime import date, timedelta

from adhoc.model.demand import DateRange
from adhoc.model.relation import ColumnType
from adhoc.sql import tree
from adhoc.sql.nodes import Between, Comparison, Expression
from adhoc.sql.scopes import Binding, BoundTable, Field, StoredColumn

NOTICE = timedelta(days=366)
"""How long before an event a page may announce it."""

_ABOVE = ("COMPARE_GREATERTHAN", "COMPARE_GREATERTHANOREQUALTO")
_BELOW = ("COMPARE_LESSTHAN", "COMPARE_LESSTHANOREQUALTO")

Bounds = tuple[Expression, Expression | None, Expression | None]
"""An expression, and what it is at least and at most."""


def bounds(node: Expression) -> list[Bounds]:
    """The ways to read a comparison as bounds on one of its sides."""
    if isinstance(node, Between) and node.type == "COMPARE_BETWEEN":
        return [(node.input, node.lower, node.upper)]
    if not isinstance(node, Comparison):
        return []
    left, right = node.left, node.right
    if node.type == "COMPARE_EQUAL":
        return [(left, right, right), (right, left, left)]
    if node.type in _BELOW:
        left, right = right, left
    return [(left, right, None), (right, None, left)] if node.type in _ABOVE + _BELOW else []


def date_bound(
    node: Expression, source: BoundTable, binding: Binding
) -> tuple[Field, DateRange] | None:
    for subject, *limits in bounds(node):
        assert subject is not None
        dated = _year_of(subject)
        field = binding.field_of(dated or subject)
        if not (field and field.source is source and field.is_stored):
            continue
        if not all(_is_date(origin) for origin in field.origins):
            continue
        first, last = (
            _day(limit, binding, day if dated else None) if limit else None
            for limit, day in zip(limits, ("01-01", "12-31"), strict=True)
        )
        is_of_page = all(origin.name == "published" for origin in field.origins)
        if not is_of_page:
            # An event may be reported at any later time, so its date sets no upper bound.
            first, last = (first - NOTICE if first and first.year > 2 else None), None
        if first or last:
            return field, DateRange(first, last, is_of_page)
    return None


def overlap(ranges: list[DateRange]) -> DateRange:
    return DateRange(
        max((each.first for each in ranges if each.first), default=None),
        min((each.last for each in ranges if each.last), default=None),
        any(each.needs_date for each in ranges),
    )


def _is_date(origin: StoredColumn) -> bool:
    column = origin.column
    return column.type is ColumnType.DATE if column else origin.name == "published"


def _year_of(node: Expression) -> Expression | None:
    name, arguments = tree.function_name(node), tree.arguments(node)
    if name == "date_part" and arguments and (tree.text_of(arguments[0]) or "").lower() == "year":
        return arguments[-1]
    return arguments[0] if name == "year" and arguments else None


def _day(node: Expression, binding: Binding, day_of_year: str | None) -> date | None:
    if not binding.is_constant(node):
        return None
    if day_of_year:
        year = binding.value(node, "BIGINT")
        known = isinstance(year, int) and date.min.year <= year <= date.max.year
        return date.fromisoformat(f"{year:04}-{day_of_year}") if known else None
    value = binding.value(node, "DATE")
    return value if isinstance(value, date) else None

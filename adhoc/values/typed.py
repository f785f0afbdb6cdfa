"""From an extractor's spans to the typed columns of a relation's view."""

import re
from collections.abc import Mapping
from datetime import date

from adhoc.model.columns import column_group
from adhoc.model.mention import Value
from adhoc.model.relation import Column, ColumnType, Relation, Role
from adhoc.values.context import NO_CONTEXT, TextContext, scale_in
from adhoc.values.dates import parse_date
from adhoc.values.money import parse_money
from adhoc.values.numbers import parse_integer
from adhoc.values.places import place_parts
from adhoc.values.years import parse_as_of, parse_year, stated_as_of


def typed_values(
    relation: Relation,
    spans: Mapping[str, str],
    quote: str,
    published: date | None,
    context: TextContext | None = None,
) -> dict[str, Value] | None:
    """A mention's own columns; None when a key does not parse or REQUIRE ANY is not met."""
    values: dict[str, Value] = {}
    stated = set()
    for column in relation.columns:
        names = column_group(relation, column)
        text = " ".join(spans.get(column.name, "").split())
        is_given = text or column.as_of
        parsed = _parse(column, text, quote, published, context or NO_CONTEXT) if is_given else ()
        values |= dict.fromkeys(names) | dict(zip(names, parsed, strict=False))
        if column.role is Role.KEY and values[column.name] is None:
            return None
        if any(value is not None for value in parsed):
            stated.add(column.name)
    if relation.require_any and stated.isdisjoint(relation.require_any):
        return None
    return values


def _parse(
    column: Column, text: str, quote: str, published: date | None, context: TextContext
) -> tuple[Value, ...]:
    """The values of a column's group, in order; those left off the end are NULL."""
    match column.type:
        case _ if column.as_of:
            if text:
                as_of = parse_as_of(text, quote, published, context)
            else:
                as_of = stated_as_of(quote, published)
            return (as_of.year if as_of and column.type is ColumnType.YEAR else as_of,)
        case ColumnType.DATE:
            dated = parse_date(text, quote, published, context)
            return (dated.first_day, text, dated.precision) if dated else (None, text)
        case ColumnType.MONEY:
            money = parse_money(text, quote, context)
            if money.per_share and not re.search(r"(?i)\b(?:shares?|per)\b", column.question):
                return ()
            return money.amount, money.currency, text
        case ColumnType.INTEGER:
            return (parse_integer(text, quote, _scale_of_counts(quote, context)),)
        case ColumnType.YEAR:
            return (parse_year(text, published, quote, context),)
        case ColumnType.ENUM:
            return tuple(choice for choice in column.choices if choice.lower() == text.lower())[:1]
        case _ if not any(c.isalnum() for c in text):
            return ()
        case _:
            return (text, *place_parts(text)) if column.parts else (text,)


def _scale_of_counts(quote: str, context: TextContext) -> int:
    """A scale that names a currency is for money alone."""
    scale = context.scale if context.scales_counts else scale_in(quote)
    return scale.factor if scale and not scale.currency else 1

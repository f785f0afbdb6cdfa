"""From an extractor's spans to the typed columns of a relation's view."""

import re
from collections.abc import Mapping
from datetime import date

from adhoc.model.dates import parse_date, parse_year, stated_as_of
from adhoc.model.mention import Value
from adhoc.model.money import parse_money
from adhoc.model.names import name_key
from adhoc.model.numbers import parse_integer
from adhoc.model.places import PlaceParts, place_parts
from adhoc.model.relation import Column, ColumnType, Relation, Role

FACT_COLUMNS = {
    "confidence": "DOUBLE",
    "sources": "INTEGER",
    "url": "VARCHAR",
    "quote": "VARCHAR",
    "published": "DATE",
    "first_seen": "TIMESTAMPTZ",
    "last_changed": "TIMESTAMPTZ",
    "fact_id": "BIGINT",
}
"""What every relation's view has after its own columns."""
SEED = "seed"
"""A learned relation's column for whether a pair was given to it."""

_SQL_TYPES = {
    ColumnType.INTEGER: "BIGINT",
    ColumnType.YEAR: "INTEGER",
    ColumnType.DATE: "DATE",
    ColumnType.MONEY: "DOUBLE",
}


def column_group(relation: Relation, column: Column) -> tuple[str, ...]:
    """The view's columns that one declared column gives, itself first."""
    name = column.name
    if column.type is ColumnType.DATE and not column.as_of:
        return name, f"{name}_text", f"{name}_precision"
    if column.type is not ColumnType.MONEY and not column.parts:
        return (name,)
    # Only the first column of its kind gets the short names.
    first = next(c for c in relation.columns if (c.type, c.parts) == (column.type, column.parts))
    prefix = "" if first.name == name else f"{name}_"
    if column.parts:
        return name, *(prefix + part for part in PlaceParts._fields)
    return name, f"{prefix}currency", f"{name}_text"


def own_columns(relation: Relation) -> dict[str, str]:
    """The name and SQL type of each column that a mention fills."""
    return {
        name: _SQL_TYPES.get(column.type, "VARCHAR") if name == column.name else "VARCHAR"
        for column in relation.columns
        for name in column_group(relation, column)
    }


def view_columns(relation: Relation) -> dict[str, str]:
    """The name and SQL type of each column of a relation's view, in order."""
    return own_columns(relation) | ({SEED: "BOOLEAN"} if relation.learned else {}) | FACT_COLUMNS


def typed_values(
    relation: Relation, spans: Mapping[str, str], quote: str, published: date | None
) -> dict[str, Value] | None:
    """A mention's own columns; None when a key does not parse or REQUIRE ANY is not met."""
    values: dict[str, Value] = {}
    stated = set()
    for column in relation.columns:
        names = column_group(relation, column)
        text = " ".join(spans.get(column.name, "").split())
        parsed = _parse(column, text, quote, published) if text or column.as_of else ()
        values |= dict.fromkeys(names) | dict(zip(names, parsed, strict=False))
        if column.role is Role.KEY and values[column.name] is None:
            return None
        if any(value is not None for value in parsed):
            stated.add(column.name)
    if relation.require_any and stated.isdisjoint(relation.require_any):
        return None
    return values


def _parse(column: Column, text: str, quote: str, published: date | None) -> tuple[Value, ...]:
    """The values of a column's group, in order; those left off the end are NULL."""
    match column.type:
        case _ if column.as_of:
            as_of = stated_as_of(quote, published)
            return (as_of.year if as_of and column.type is ColumnType.YEAR else as_of,)
        case ColumnType.DATE:
            dated = parse_date(text, quote, published)
            return (dated.first_day, text, dated.precision) if dated else (None, text)
        case ColumnType.MONEY:
            money = parse_money(text, quote)
            if money.per_share and not re.search(r"(?i)\b(?:shares?|per)\b", column.question):
                return ()
            return money.amount, money.currency, text
        case ColumnType.INTEGER:
            return (parse_integer(text),)
        case ColumnType.YEAR:
            return (parse_year(text, published),)
        case ColumnType.ENUM:
            return tuple(choice for choice in column.choices if choice.lower() == text.lower())[:1]
        case _ if not any(c.isalnum() for c in name_key(column.type, text)):
            return ()
        case _:
            return (text, *place_parts(text)) if column.parts else (text,)

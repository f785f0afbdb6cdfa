"""Numbers and dates as people read them: 13,700,000,000, $13.7bn, Mar 2024."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from enum import Enum, auto

import duckdb

from adhoc.lists.headings import heading_words
from adhoc.model.relation import ColumnType, Relation
from adhoc.session.text import NUMBERS

Texts = tuple[str | None, ...]

_YEARS = range(1000, 2201)
_YEAR_WORDS = {"year", "yr", "fy"}
_CODE_WORDS = {"id", "ids", "key", "code", "no", "nr", "number", "ref", "account", "zip"}
_CODE_WORDS |= {"zipcode", "postcode", "phone", "tel", "fax", "cik", "duns", "ein", "vat", "siren"}
_CODE_WORDS |= {"siret", "sic", "naics", "nace", "isbn", "sku", "rowid"}
_SCALES = ((10**12, "tn"), (10**9, "bn"), (10**6, "m"))


class Content(Enum):
    """What a column of an answer holds. Only a quantity gets separators."""

    QUANTITY = auto()
    YEAR = auto()
    CODE = auto()
    OTHER = auto()


def declared_types(relations: Iterable[Relation]) -> dict[str, ColumnType]:
    """The type of each column of these relations, and of the summary columns that they give."""
    types: dict[str, ColumnType] = {}
    for relation in relations:
        own = {column.name: column.type for column in relation.columns}
        summary = relation.summary.columns if relation.summary else ()
        types |= own | {name: own[source] for name, source in summary if source in own}
    return types


def contents_of(rows: duckdb.DuckDBPyRelation, declared: Mapping[str, ColumnType]) -> list[Content]:
    """SQL has one type for years, ids and counts, so the name and the values tell them apart."""
    contents = []
    for place, (name, kind) in enumerate(zip(rows.columns, rows.types, strict=True), 1):
        words = list(filter(str.isalpha, heading_words(name)))
        if not re.fullmatch(NUMBERS, kind.id):
            contents.append(Content.OTHER)
        elif declared.get(name) in (ColumnType.INTEGER, ColumnType.MONEY):
            contents.append(Content.QUANTITY)
        elif declared.get(name) is ColumnType.YEAR:
            contents.append(Content.YEAR)
        elif _CODE_WORDS.intersection(words[-1:]) or words[:1] == ["id"]:
            contents.append(Content.CODE)
        elif words[:1] in (["count"], ["sum"]):
            contents.append(Content.QUANTITY)
        elif _are_years(rows, place, is_named=bool(_YEAR_WORDS.intersection(words))):
            contents.append(Content.YEAR)
        else:
            contents.append(Content.QUANTITY)
    return contents


def _are_years(rows: duckdb.DuckDBPyRelation, place: int, is_named: bool) -> bool:
    """A brewery founded in 863 does not put a comma into the other years."""
    values = rows.project(f"#{place}::DOUBLE AS value")
    ((least, most, middle, are_whole),) = values.aggregate(
        "min(value), max(value), median(value), bool_and(value = floor(value))"
    ).fetchall()
    if least is None or not (are_whole or is_named):
        return False
    return bool(least >= 0 and most <= _YEARS[-1] and middle >= 1700) or (
        is_named and _YEARS[0] <= least <= most <= 9999
    )


def readable_rows(rows: Sequence[Texts], contents: Sequence[Content]) -> list[Texts]:
    """Takes the values as DuckDB prints them."""
    if all(content is Content.OTHER for content in contents):
        return list(rows)
    return [tuple(map(_cell, row, contents)) for row in rows]


def _cell(text: str | None, content: Content) -> str | None:
    if text is None or content is Content.OTHER:
        return text
    return grouped(text) if content is Content.QUANTITY else text.removesuffix(".0")


def grouped(number: object) -> str:
    """With separators. From a thousand up, more than four decimals are rounded to two."""
    text = str(number).removesuffix(".0")
    value = Decimal(text)
    if not value.is_finite() or not 3 <= value.adjusted() < 40:
        return text
    return f"{value:,.2f}" if len(text.partition(".")[2]) > 4 and "e" not in text else f"{value:,f}"


def shortened(number: float) -> str:
    """From a million up, to three digits: 13.7bn."""
    rounded = float(f"{number:.3g}")
    for size, suffix in _SCALES:
        if abs(rounded) >= size:
            return f"{rounded / size:,g}{suffix}"
    return grouped(round(number)) if abs(number) >= 100 else f"{number:.4g}"


def money(amount: float, currency: str | None) -> str:
    from babel.numbers import get_currency_symbol

    symbol = get_currency_symbol(currency, "en") if currency else ""
    return f"{'-' * (amount < 0)}{symbol}{' ' * symbol[-1:].isalpha()}{shortened(abs(amount))}"


def day_in_words(day: date, precision: str | None = "day") -> str:
    """No more of the date than is known."""
    parts = [str(day.day), f"{day:%b}", str(day.year)]
    return " ".join(parts[{"year": 2, "month": 1}.get(precision or "", 0) :])


def in_words(name: str) -> str:
    """A column's, a relation's or an ENUM value's name."""
    return name.replace("_", " ")

"""Labelled fields, as in an infobox or a table of two columns."""

import re
from collections.abc import Sequence

from adhoc.model.page import Record
from adhoc.pages.content import Line

Field = tuple[str, str]

_COMPANY_FIELD = re.compile(
    r"(?:industry|traded as|ticker|headquarters|head office|key people|ceo|revenue|turnover|isin"
    r"|(?:number of )?employees|head ?count|parent(?: company)?|products|subsidiaries|founded"
    r"|company type|area served|net income):?",
    re.IGNORECASE,
)
# Towns, clubs and charities have these too.
_ANYONES_FIELD = re.compile(r"founded|headquarters|parent|ceo", re.IGNORECASE)
_NAME_FIELD = re.compile(r"(?:company|(?:company |legal |registered )?name):?", re.IGNORECASE)
_END_FIELD = re.compile(r"defunct|dissolved|ceased operations", re.IGNORECASE)


def is_company_field(label: str) -> bool:
    return bool(_COMPANY_FIELD.fullmatch(label))


def describes_company(fields: Sequence[Field]) -> bool:
    labels = {label.lower() for label, _ in fields if is_company_field(label)}
    return {"founded", "headquarters"} <= labels or not all(map(_ANYONES_FIELD.match, labels))


def name_in(fields: Sequence[Field]) -> str:
    """The company's name, if exactly one of a company's fields gives it."""
    names = [value for label, value in fields if _NAME_FIELD.fullmatch(label)]
    return in_one_line(names[0]) if len(names) == 1 and describes_company(fields) else ""


def infobox_lines(fields: Sequence[Field], company: str, held_on: str) -> list[Line]:
    """Only a company's infobox gives records."""
    past = any(_END_FIELD.fullmatch(label) for label, _ in fields)
    shared = Record(0, 0, (), held_on="" if past else held_on, about=company, past=past)
    lines = [field_line(field, shared) for field in fields]
    return lines if company else [Line(line.text) for line in lines]


def field_line(field: Field, shared: Record) -> Line:
    label, value = field[0].rstrip(": "), field[1]
    records = (shared._replace(cells=((label, value),)),) if label and value else ()
    return Line(labelled(label, value), records)


def labelled(label: str, value: str) -> str:
    value = in_one_line(value)
    return f"{label.rstrip(':')}: {value}" if label and value else label or value


def in_one_line(items: str) -> str:
    return re.sub(r"(?<![,;:&])(?<! and)\n(?![(,])", ", ", items).replace("\n", " ")

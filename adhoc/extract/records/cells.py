"""The values in one cell, by the type of its column."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from adhoc.extract.records.labels import Label, read_label
from adhoc.model.relation import Column, ColumnType
from adhoc.names.keys import has_legal_form
from adhoc.names.titles import OFFICES
from adhoc.values.narrative import MONTH

YEAR = r"(?<!\d)(?:1[0-9]|20)\d\d(?!\d)"
DATE = re.compile(rf"(?:(?:\d\d? )?(?i:{MONTH})\.? (?:\d\d?,? )?)?{YEAR}(?:-\d\d-\d\d)?")
_REMARK = re.compile(r"\s*\(([^()]*)\)")
_ENDED = re.compile(rf"{YEAR} ?(?:[-–—]|to) ?\d|\b(?:former(?:ly)?|until|retired|ex)\b", re.I)
_NOTHING = re.compile(
    r"\W*|none|n/?a|tb[ad]|unknown|undisclosed|independent|private|various|vacant|remote"
    r"|(?:grand |sub)?total\b.*|others?|(?:see|list|not) .*",
    re.IGNORECASE,
)
_DATE_BESIDE = re.compile(rf"^({YEAR}): ?|(?<=\S),? (?:in |as (?:of|at) )?({DATE.pattern})$")
_HARMLESS = re.compile(
    r"(?:as|of|at|in|the|for|fy|fiscal|financial|year|end(?:ed|ing)?|consolidated|group|total|ftes?"
    r"|worldwide|global(?:ly)?|est(?:imated?)?|approx(?:imately)?|statistics|full|time|near|peak"
    r"|q[1-4]|h[12]|\d+)"
)
_CONVERTED = re.compile(r"\([^()]*[$€£¥][^()]*\)")  # "(US$7 billion)" after an amount in yen
_ABOUT = re.compile(r"^(?:[~≈>▲▼]|ca?\.|circa|approx\.)\s*|(?<=\d)\+")
_BARE_NUMBER = re.compile(r"(\D{0,4}?) ?(\d[\d,.' ]*)")
_ADDRESS_PART = re.compile(
    r"\d|\b(?:Tower|Building|Headquarters|Campus|Street|Road|Avenue|Boulevard|Floor|Plaza|House)\b"
)
_POSTCODE = re.compile(r"〒? ?\b\d{3,5}-\d{3,4}\b|(?<=, )\d{4,6} (?=\w+(?: \w+)?$)| \d{5,6}(?=,|$)")
_PERSON = re.compile(r"(?:[^\W\d][\w.'’\"-]* ){1,5}[^\W\d][\w.'’-]*(?:,? (?:Jr|Sr|I+)\.?)?")
_NAME_END = re.compile(r",(?! (?:Jr|Sr|I+)\b) | [-–—] |: ")
_OTHER_OFFICE = re.compile(r"\b(?:C[A-Z]{1,2}O|(?i:manager|controller|editor|head of))\b")
_SYMBOL = re.compile(r"[A-Z0-9]+(?:[. -][A-Z0-9]{1,2})?")
_SMALLEST_UNSCALED = 100_000
_LONGEST = 200


class Item(NamedTuple):
    value: str
    remark: str = ""
    """What stands beside it: a date in brackets, a person's position, a symbol's exchange."""
    has_ended: bool = False


def items_in(column: Column, text: str, label: Label, unit: str) -> list[Item]:
    """None of them where the cell is not understood. `unit` is that of the cell's table."""
    lines = _lines(text)
    match column.type:
        case ColumnType.INTEGER | ColumnType.MONEY:
            items = [item for line in lines for item in _amounts(line, column, label, unit)]
        case ColumnType.YEAR:
            items = [Item(year) for year in re.findall(YEAR, text)[:1]]
        case ColumnType.PLACE:
            items = list(_places(lines))
        case ColumnType.PERSON:
            items = [item for line in lines for item in _people(line)]
        case ColumnType.TEXT if column.symbol:
            items = [item for line in lines for item in _symbols(line)]
        case _:
            items = [item for line in lines for item in _names(line)]
    return [item for item in items if not _NOTHING.fullmatch(item.value)]


def _lines(text: str) -> list[str]:
    """A line that only goes on with the one above is joined to it."""
    text = re.sub(r"\n(?=[(,])|(?<=[,&])\n(?![^\n]*[,(] ?(?:CE|CF|Ch|Pr))|(?<= and)\n", " ", text)
    text = re.sub(rf"(?<=\d)\n(?={YEAR}$)", " ", text.replace(" ,", ","))
    return [line for line in text.split("\n") if len(line) <= _LONGEST]


def _split(text: str) -> Item:
    remark = "; ".join(_REMARK.findall(text))
    return Item(_REMARK.sub("", text).strip(" ,;"), remark, bool(_ENDED.search(remark)))


def _amounts(line: str, column: Column, label: Label, unit: str) -> Iterator[Item]:
    for piece in re.split(r"(?<=\))[,;]? (?!\()", line):
        value, remark, _ = _split(_CONVERTED.sub("", piece))
        if beside := _DATE_BESIDE.search(value):
            value, remark = value.replace(beside[0], "", 1), f"{beside[1] or beside[2]} {remark}"
        # Any other remark may make it a part's, or a forecast.
        words = re.findall(r"[^\W\d]+\d?\b|[^\W\d]+", DATE.sub("", remark).lower())
        if all(map(_HARMLESS.fullmatch, words)) and not value.startswith(("<", "#")):
            scaled = _money if column.type is ColumnType.MONEY else _count
            yield Item(scaled(_ABOUT.sub("", value), label, unit), remark)


def _money(value: str, label: Label, unit: str) -> str:
    table = read_label(unit.partition("except")[0])
    currency, scale = label.currency or table.currency, label.scale or table.scale
    if not (bare := _BARE_NUMBER.fullmatch(value)):
        return f"{currency} {value}" if currency and re.fullmatch(r"[\d.,]+ ?\w+", value) else value
    own, digits = bare[1].strip(), bare[2]
    currency = currency if own in currency else own
    if not (currency or scale) and float(re.sub(r"\D", "", digits)) < _SMALLEST_UNSCALED:
        return ""  # Its scale is stated somewhere else.
    return f"{currency}{' ' * currency.isalpha()}{digits} {scale}".strip()


def _count(value: str, label: Label, unit: str) -> str:
    """A table's scale is for its money, unless it has none."""
    if not _BARE_NUMBER.fullmatch(value):
        return value
    scope, _, exceptions = unit.lower().partition("except")
    table = read_label(unit[: len(scope)])
    is_excepted = any(word[:6] in exceptions for word in label.name.split())
    if label.scale or not table.scale or table.currency or is_excepted:
        return f"{value} {label.scale}".strip()
    is_scaled = table.scale == "thousand" and re.fullmatch(r"\d{1,3}(?:\.\d+)?", value)
    return f"{value} {table.scale}" if is_scaled else ""


def _places(lines: list[str]) -> Iterator[Item]:
    """An address may take several lines, and a cell may hold several addresses."""
    address: list[str] = []
    for number, line in enumerate(lines, 1):
        address.append(line)
        is_partial = _ADDRESS_PART.search(line) or "," not in line
        if number < len(lines) and is_partial and not _REMARK.search(line):
            continue
        whole, remark, has_ended = _split(", ".join(address))
        address = []
        for place in re.split(r"; | and (?=[^,]+, )", whole) if "," in whole else [whole]:
            parts = [part.strip() for part in re.split(",| - ", _POSTCODE.sub("", place))]
            streets = [n for n, part in enumerate(parts, 1) if _ADDRESS_PART.search(part)]
            parts = [part for part in parts[max(streets, default=0) :] if part]
            yield Item(", ".join(parts[-3:]), remark, has_ended)


def _people(line: str) -> Iterator[Item]:
    for piece in re.split(r"(?<=\))[,;]? (?!\()|; ", line):
        name, remark, _ = _split(piece)
        first, *rest = _NAME_END.split(name, maxsplit=1)
        if rest and _has_office(first):  # "President: Marta Okonski"
            first, rest = rest[0], [first]
        position = ", ".join(filter(None, [*rest, remark]))
        if _PERSON.fullmatch(first) and not _has_office(first) and " and " not in first:
            yield Item(re.sub(r"^M[rs]s?\.? ", "", first), position, bool(_ENDED.search(position)))


def _has_office(text: str) -> bool:
    return bool(_OTHER_OFFICE.search(text)) or not OFFICES.isdisjoint(re.split(r"\W", text.lower()))


def positions_in(text: str) -> list[str]:
    """Each of the posts in "Chair, President & CEO". "President and CEO, Europe" stays whole."""
    text = _lines(text)[0] if _lines(text) else ""
    text = re.sub(rf"\(\w{{1,2}}\)|[,;]? \(?(?:since )?{YEAR}.*", "", text)
    positions: list[str] = []
    for title in filter(_has_office, map(str.strip, text.split(";"))):
        parts = [part for part in re.split(r",? (?:and|&) |, ?| ?/ ?", title) if part]
        is_of_part = re.search(r"\b(?:of|at|for) (?!(?:the )?Board|Directors)", title, re.I)
        is_list = all(map(_has_office, parts)) and not is_of_part
        positions += (
            parts if is_list else [title] * (not has_legal_form(title) and ":" not in title)
        )
    return positions


def _symbols(line: str) -> Iterator[Item]:
    """The exchange is the remark."""
    listing, _, has_ended = _split(line)
    exchange, _, symbols = listing.rpartition(":")
    for symbol in map(str.strip, re.split("[,/]", symbols)):
        if _SYMBOL.fullmatch(symbol):
            yield Item(symbol, exchange.strip(), has_ended)


def _names(line: str) -> Iterator[Item]:
    for piece in re.split(r"(?<=\))[,;] ", line):
        item = _split(piece)
        share = re.search(r"(\d+(?:\.\d+)?) ?%", item.remark)
        if re.search(r"[^\W\d]", item.value) and not (share and float(share[1]) < 50):
            yield item

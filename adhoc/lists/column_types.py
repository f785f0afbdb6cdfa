"""Gives a list's columns their types, by the conventions that the whole file shows."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal

from adhoc.lists.cells import Cell, cell_text
from adhoc.values.dates import parse_date

DECIMAL_MARKS = (".", ",")
DATE_ORDERS = ("dmy", "mdy")

_PLACEHOLDER = re.compile(
    r"(?i)[-–—?]+|:?-+:?|n[./]?a\.?|nan|null|none|tb[ad]|unknown|#[\w/]+[!?]?"
)
_SIGN = r"[$€£¥₹]|[A-Z]{1,2}\$|USD|EUR|GBP|CHF"
_NUMBER = re.compile(
    rf"(?P<open>\(?)(?P<minus>[-−–+]?) ?(?P<before>{_SIGN})? ?(?P<inner>-?)"
    rf"(?P<digits>[.,]?[0-9](?:[0-9.,'’ ]*[0-9])?)(?P<power>[eE][-+][0-9]{{1,3}}|(?<=\.\d)[eE]\d)?"
    rf" ?(?P<after>{_SIGN}|%)?(?P<close>[)-]?)"
)
_DIGITS = {
    mark: re.compile(
        rf"(?:0|[1-9]\d*|[1-9]\d{{0,2}}(?:[{other}'’ ]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}|)"
        rf"(?:[{mark}]\d+)?"
    )
    for mark, other in (".,", ",.")
}
_CLOCK = r"(\d\d?):(\d\d)(?::(\d\d))?(?: ?([AaPp])[Mm])?"
_DAY = re.compile(rf"(\d{{4}}|\d\d?)([-/.])(\d\d?)\2(\d{{4}}|\d\d?)(?:,? {_CLOCK})?")
_BOOLEANS = {"true": True, "false": False, "yes": True, "no": False}

_Values = Mapping[Cell, object]
"""What each distinct cell of a column stands for."""


@dataclass(frozen=True)
class TypedColumn:
    sql_type: str
    values: list[object]
    doubt: str = ""
    """Why it is left as text although it holds numbers or dates, and the option that settles it."""


def typed_columns(
    columns: Sequence[Sequence[Cell]], delimiter: str, decimal: str = "", dates: str = ""
) -> list[TypedColumn]:
    """`decimal` and `dates` are the user's word on the conventions, if given."""
    marks, orders = (decimal,) if decimal else DECIMAL_MARKS, (dates,) if dates else DATE_ORDERS
    readings = [_readings(column, marks, orders) for column in columns]
    shown = {next(iter(each)) for each in readings if len(each) == 1}
    typed = []
    for column, options in zip(columns, readings, strict=True):
        if len(options) > 1:
            settled = shown.intersection(options)
            if len(settled) != 1:
                settled = _usual_mark(_differing(options), delimiter).intersection(options)
            options = {key: options[key] for key in settled} or options
        if len(options) == 1:
            (values,) = options.values()
            typed.append(TypedColumn(_sql_type(values.values()), [*map(values.get, column)]))
        else:
            texts: list[object] = [cell_text(cell) or None for cell in column]
            typed.append(TypedColumn("VARCHAR", texts, _doubt(options) if options else ""))
    return typed


def is_placeholder(cell: Cell) -> bool:
    """For what people and spreadsheets put in place of a missing number."""
    return isinstance(cell, str) and _PLACEHOLDER.fullmatch(cell) is not None


def is_value(cell: Cell) -> bool:
    """Whether it is a number or a date, by any convention."""
    if not isinstance(cell, str):
        return cell is not None
    return bool(_NUMBER.fullmatch(cell)) or is_day(cell)


def is_day(cell: Cell) -> bool:
    return any(_moment(cell, order) for order in DATE_ORDERS)


def _readings(
    column: Sequence[Cell], marks: Sequence[str], orders: Sequence[str]
) -> dict[str, _Values]:
    """By each convention that fits all cells, or under "" if the conventions agree."""
    cells: list[Cell] = [cell for cell in dict.fromkeys(column) if cell is not None]
    readers: list[tuple[Callable[[Cell, str], object], Sequence[str]]] = [
        (_number, marks),
        (_moment, orders),
        (_time_of_day, [""]),
        (_boolean, [""]),
    ]
    if cells and all(isinstance(c, str) and re.fullmatch(r"0|[1-9][0-9]{0,17}", c) for c in cells):
        return {"": {cell: int(str(cell)) for cell in cells}}  # the commonest case, done quickly
    for read, conventions in readers:
        found = {key: values for key in conventions if (values := _read_all(cells, read, key))}
        if found and (read is not _number or _has_one_unit(cells)):
            first, *others = found.values()
            return {"": first} if others == [first] else found
    return {}


def _read_all(cells: list[Cell], read: Callable[[Cell, str], object], convention: str) -> _Values:
    values = {}
    for cell in cells:
        if (value := read(cell, convention)) is not None:
            values[cell] = value
        elif not is_placeholder(cell):
            return {}
    return values


def _has_one_unit(cells: list[Cell]) -> bool:
    """Dollars beside euros, or percentages beside plain numbers, stay as they are written."""
    matches = (_NUMBER.fullmatch(cell) for cell in cells if isinstance(cell, str))
    units = {match["before"] or match["after"] for match in matches if match}
    return len(units) <= 1 or (len(units - {None}) == 1 and "%" not in units)


def _number(cell: Cell, mark: str) -> int | float | None:
    """A code such as 007 or +4930123456 is no number."""
    if not isinstance(cell, str):
        return cell if isinstance(cell, int | float) and not isinstance(cell, bool) else None
    if re.fullmatch(r"(?i)-?inf(?:inity)?", cell):
        return float(cell)
    match = _NUMBER.fullmatch(cell if cell.isascii() else unicodedata.normalize("NFKC", cell))
    if not match or not _DIGITS[mark].fullmatch(digits := match["digits"]):
        return None
    is_phone = match["minus"] == "+" and len(digits) > 8 and mark not in digits
    if bool(match["open"]) != (match["close"] == ")") or is_phone or digits.count(mark) > 1:
        return None
    value = Decimal(re.sub(rf"[^\d{mark}]", "", digits).replace(",", ".") + (match["power"] or ""))
    if match["minus"].strip("+") or match["inner"] or match["close"]:
        value = -value
    if match["after"] == "%":
        return float(value / 100)
    if mark in digits or match["power"]:
        return float(value)
    return int(value) if abs(value) < 2**63 else None


def _moment(cell: Cell, order: str) -> date | None:
    if not isinstance(cell, str):
        if isinstance(cell, datetime) and cell.time() == time():
            return cell.date()
        return cell if isinstance(cell, date) else None
    try:
        if match := _DAY.fullmatch(cell):
            return _from_digits(match, order)
        if re.match(r"\d{4}-\d\d-\d\d[T ]\d", cell):
            return datetime.fromisoformat(cell)
    except ValueError:
        return None
    if match := re.fullmatch(r"(\d\d?)-([A-Za-z]{3})-(\d\d|\d{4})", cell):  # Excel's 3-Apr-26
        cell = f"{match[1]} {match[2]} {_full_year(match[3])}"
    dated = re.fullmatch(r"[\w ,.]{6,30}\d{4}", cell) and parse_date(cell, "", None)
    return dated.first_day if dated and dated.precision == "day" else None


def _from_digits(match: re.Match[str], order: str) -> date | None:
    first, gap, second, third = match.groups()[:4]
    if len(first) == 4:
        day = date(int(first), int(second), int(third))
    elif len(third) == 1 or (gap == "." and len(third + first + second) < 6):  # version 1.2.10
        return None
    elif order == "dmy" or (gap == "." and int(second) <= 12):  # nobody puts dots after a month
        day = date(_full_year(third), int(second), int(first))
    else:
        day = date(_full_year(third), int(first), int(second))
    return datetime.combine(day, _clock(*match.groups()[4:])) if match[5] else day


def _full_year(digits: str) -> int:
    return int(digits) if len(digits) == 4 else datetime.strptime(digits, "%y").year


def _clock(hour: str, minute: str, second: str | None, half: str | None) -> time:
    hours = int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour)
    return time(hours, int(minute), int(second or 0))


def _time_of_day(cell: Cell, _: str) -> time | None:
    if isinstance(cell, str) and re.fullmatch(
        r"(?:[01]\d|2[0-3])(?::[0-5]\d){1,2}(?:\.\d+)?", cell
    ):
        return time.fromisoformat(cell)
    return cell if isinstance(cell, time) else None


def _boolean(cell: Cell, _: str) -> bool | None:
    if isinstance(cell, str):
        return None if cell == "NO" else _BOOLEANS.get(cell.lower())  # NO is Norway
    return cell if isinstance(cell, bool) else None


def _sql_type(values: Iterable[object]) -> str:
    values = list(values)
    if any(isinstance(value, datetime) and value.tzinfo for value in values):
        return "TIMESTAMPTZ"
    types = {type(value) for value in values}
    names = {float: "DOUBLE", datetime: "TIMESTAMP", date: "DATE", time: "TIME", bool: "BOOLEAN"}
    return next((name for kind, name in names.items() if kind in types), "BIGINT")


def _differing(options: Mapping[str, _Values]) -> str:
    one, other = options.values()
    return next(str(cell) for cell in one if one[cell] != other[cell])


def _usual_mark(example: str, delimiter: str) -> set[str]:
    """For "18.000" or "18,000" where the file shows nothing else. Semicolons go with a comma."""
    if delimiter == ";":
        return {","} if "." in example else set()
    return {"."} if delimiter == "," or "," in example else set()


def _doubt(options: Mapping[str, _Values]) -> str:
    example, option = _differing(options), "dates" if "dmy" in options else "decimal"
    ways = (f"{values[example]} with {option} = '{key}'" for key, values in options.items())
    return f"{example!r} is {' or '.join(ways)}"

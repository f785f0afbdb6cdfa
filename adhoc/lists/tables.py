"""Reads a user's CSV file or workbook as the table that was meant."""

import math
import re
from collections import Counter
from dataclasses import dataclass, replace

from adhoc.lists.cells import MAX_CELLS, MAX_UNPACKED_MB, Row, Sheet, read_sheets, too_large
from adhoc.lists.column_types import TypedColumn, is_placeholder, is_value, typed_columns
from adhoc.lists.headers import ANY_COLUMNS, Wanted, distinct, filled, is_header, label, top_row
from adhoc.lists.serial_dates import with_serial_dates
from adhoc.model.errors import AdhocError
from adhoc.model.folders import expanded

_TOTAL = re.compile(r"(?i)(?:grand )?(?:totals?|sum|summe|gesamt)\b.{0,20}")
_FOOTNOTE = re.compile(r"(?i)(?:sources?|notes?|quelle) ?:|[*©]|# ")


@dataclass(frozen=True)
class ListOptions:
    """What the user can say where a file leaves a doubt."""

    sheet: str = ""
    header: bool | None = None
    dates: str = ""
    decimal: str = ""


def file_bytes(name: str, limit: int = MAX_UNPACKED_MB * 2**20) -> bytes:
    """At most one byte past the limit."""
    try:
        with expanded(name).open("rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise AdhocError(f"cannot read {name}: {error.strerror}") from None


def read_table(
    data: bytes, name: str, options: ListOptions, wanted: Wanted = ANY_COLUMNS
) -> dict[str, TypedColumn]:
    """The columns of the file `name`, without its titles, blank rows, total and footnotes."""
    if len(data) > MAX_UNPACKED_MB * 2**20:
        raise too_large(name)
    sheet = chosen_sheet(read_sheets(data, name), name, options.sheet, wanted)
    header, start = _header(sheet.rows, name, options.header, wanted)
    if sheet.delimiter and header:
        _check_widths(sheet.rows, start, name)
    body = _body(sheet.rows[start:], header)
    width = max(map(len, [header, *body]))
    if width * len(body) > MAX_CELLS:
        raise too_large(name)
    cells = zip(*(row + [None] * (width - len(row)) for row in [header, *body]), strict=True)
    kept = [column for column in cells if column.count(None) < len(column)]
    names = distinct(label(column[0]) or f"column{index}" for index, column in enumerate(kept))
    if not header and len(names) == len(wanted.sure) == 1:
        names = list(wanted.sure)
    bodies = [with_serial_dates(label(column[0]), column[1:], sheet.epoch) for column in kept]
    columns = typed_columns(bodies, sheet.delimiter, options.decimal, options.dates)
    if _ends_in_total(columns):
        columns = [replace(column, values=column.values[:-1]) for column in columns]
    return dict(zip(names, columns, strict=True))


def chosen_sheet(sheets: list[Sheet], name: str, asked: str, wanted: Wanted) -> Sheet:
    """The first visible sheet with most of the wanted columns, passing over a cover sheet."""
    if asked:
        titles = ", ".join(repr(sheet.name) for sheet in sheets if sheet.name)
        sheets = [sheet for sheet in sheets if sheet.name.lower() == asked.lower()]
        if not sheets:
            raise AdhocError(f"{name} has no sheet {asked!r}: it has {titles or 'no sheets'}")

    def score(sheet: Sheet) -> tuple[int, ...]:
        place = top_row(sheet.rows, wanted) or 0
        has_rows = any(sheet.rows[place + 1 :])
        is_table = has_rows and is_header(sheet.rows, place, wanted) is not False
        is_list = is_table or sum(map(bool, sheet.rows)) > 5
        return *wanted.hits(sheet.rows[place]), is_list, has_rows

    shown = [sheet for sheet in sheets if any(sheet.rows) and (asked or not sheet.hidden)]
    if not shown:
        raise AdhocError(f"{name} has no rows{f' in the sheet {asked!r}' if asked else ''}")
    return max(shown, key=score)


def _header(rows: list[Row], name: str, stated: bool | None, wanted: Wanted) -> tuple[Row, int]:
    """The header, which is empty if there is none, and the place of the first row under it."""
    place = top_row(rows, wanted) or 0
    has_header = is_header(rows, place, wanted) if stated is None else stated
    if has_header is None:
        raise AdhocError(
            f"cannot tell whether row {place + 1} of {name} "
            f"({', '.join(map(label, rows[place]))[:60]!r}) is a header: "
            f"write read_list({name!r}, header = true), or false if it is not"
        )
    if has_header:
        return rows[place], place + 1
    # With no header to go by, only what a blank row sets apart is taken for a title.
    return [], max((each for each in range(place) if not rows[each]), default=0)


def _check_widths(rows: list[Row], start: int, name: str) -> None:
    """A delimiter inside a name, with no quotes round it, pushes the later cells to the right."""
    width = len(rows[start - 1])
    usual = max(width, *(n for n, _ in Counter(map(len, rows[start:])).most_common(1)), 0)
    for number, row in enumerate(rows[start:], start + 1):
        is_shifted = any(row[width:]) or (len(row) > usual and row[width - 1] is not None)
        if is_shifted and not _FOOTNOTE.match(label(row[0])):
            raise AdhocError(
                f"row {number} of {name} has more cells than the header "
                f"({' | '.join(map(label, row))[:80]!r}): put quotes round a name with a comma"
            )


def _body(rows: list[Row], header: Row) -> list[Row]:
    last_gap = next((n for n in range(len(rows) - 1, 0, -1) if rows[n] and not rows[n - 1]), 0)
    is_prose = last_gap and all(filled(row) <= 1 for row in rows[last_gap:])
    if is_prose and _FOOTNOTE.match(label(rows[last_gap][0])):
        rows = rows[:last_gap]
    body = [row for row in rows if row and row != header]
    return body[1:] if header and len(body) > 1 and _is_units(body[0], body[1:20]) else body


def _is_units(row: Row, below: list[Row]) -> bool:
    """For a row under the header that has only dashes, or words such as "EUR m" over numbers."""
    return len(row) > 1 and all(
        cell is None
        or is_placeholder(cell)
        or (not is_value(cell) and all(is_value(each[n]) for each in below if any(each[n : n + 1])))
        for n, cell in enumerate(row)
    )


def _ends_in_total(columns: list[TypedColumn]) -> bool:
    """Total is a company too, so the last row must also add up."""
    if len(columns[0].values) < 3:
        return False
    texts = [str(c.values[-1]) for c in columns if c.sql_type == "VARCHAR" and c.values[-1]]
    if len(texts) != 1 or not _TOTAL.fullmatch(texts[0]):
        return False
    for column in columns:
        *parts, total = (value if isinstance(value, int | float) else 0 for value in column.values)
        if total and math.isclose(sum(parts), total, rel_tol=0.005):
            return True
    return False

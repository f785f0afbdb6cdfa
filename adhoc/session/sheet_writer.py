"""Writes rows on the sheets of an Excel workbook. A text is never a formula."""

import math
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
from xlsxwriter import Workbook
from xlsxwriter.exceptions import XlsxFileError, XlsxInputError

from adhoc.model.errors import AdhocError
from adhoc.model.plurals import counted
from adhoc.model.relation import ColumnType
from adhoc.session.links import is_link
from adhoc.session.readable import Content, Texts, contents_of, readable_rows
from adhoc.session.text import plain

# Excel's limits
MOST_ROWS = 1_048_575  # under the header
MOST_COLUMNS = 16_384
MOST_LINKS = 65_530
LONGEST_LINK = 2_079
LONGEST_TEXT = 32_767  # in UTF-16 units
DIGITS = 15
FIRST_DAY = date(1900, 3, 1)  # its calendar is wrong before this

_WIDEST = 60
_MEASURED_ROWS = 1000
_MARK = "#FFE98A"
_CLOCK_FORMATS = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm:ss", time: "hh:mm:ss"}
_TYPED = ("boolean", "date", "time", "timestamp", "timestamp_s", "timestamp_ms", "timestamp_ns")


def save_sheet(rows: duckdb.DuckDBPyRelation, path: Path, sheet: str = "Answer") -> None:
    """A workbook of one sheet. `rows` is read several times, so it should be materialised."""
    with workbook_at(path) as book:
        SheetWriter(book, sheet).answer(rows, rows.columns, {})


@contextmanager
def workbook_at(path: Path) -> Iterator[Workbook]:
    options = {"constant_memory": True, "tmpdir": str(path.parent), "use_zip64": True}
    try:
        with Workbook(path, options) as book:
            yield book
    except (XlsxFileError, XlsxInputError) as error:
        raise AdhocError(str(error)) from error


def check_size(rows: duckdb.DuckDBPyRelation) -> None:
    if len(rows) > MOST_ROWS or len(rows.columns) > MOST_COLUMNS:
        raise AdhocError(
            f"Excel holds at most {MOST_ROWS:,} rows and {MOST_COLUMNS:,} columns: "
            "use .csv or .parquet"
        )


class SheetWriter:
    def __init__(self, book: Workbook, name: str) -> None:
        self._book, self._sheet = book, book.add_worksheet(name)
        self._bold = book.add_format({"bold": True, "valign": "top"})
        self._wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        self._styles: dict[tuple[str, bool], object] = {("", False): None}
        self._links = self._cut = 0

    def answer(
        self,
        rows: duckdb.DuckDBPyRelation,
        header: Sequence[str],
        declared: Mapping[str, ColumnType],
        marked: Container[tuple[int, int]] = (),
    ) -> None:
        """`marked` holds the cells to shade, by row and column from 0."""
        check_size(rows)
        contents = contents_of(rows, declared)
        texts, values = rows.project("COLUMNS(*)::VARCHAR").fetchall(), _typed(rows, contents)
        formats = [
            _number_format(content, [row[column] for row in values])
            for column, content in enumerate(contents)
        ]
        self._head(header, readable_rows(texts[:_MEASURED_ROWS], contents), len(texts))
        for row, cells in enumerate(zip(texts, values, strict=True)):
            for column, (text, value) in enumerate(zip(*cells, strict=True)):
                number_format = _CLOCK_FORMATS.get(type(value), formats[column])
                style = self._style(number_format, (row, column) in marked)
                self._cell(row + 1, column, text, value, style)

    def table(self, header: Sequence[str], texts: Sequence[Texts]) -> None:
        self._head(header, texts[:_MEASURED_ROWS], len(texts))
        for row, cells in enumerate(texts, 1):
            for column, text in enumerate(cells):
                self._cell(row, column, text, None, None)

    def labelled(self, lines: Sequence[tuple[str, str]]) -> None:
        self._sheet.set_column(0, 0, 12)
        self._sheet.set_column(1, 1, 100)
        for row, (label, text) in enumerate(lines):
            self._text(row, 0, label, self._bold)
            self._text(row, 1, text, self._wrapped)

    def losses(self) -> list[str]:
        losses = []
        if self._links > MOST_LINKS:
            losses.append(f"Excel allows {MOST_LINKS:,} links, so later addresses are plain text.")
        if self._cut:
            cells = counted(self._cut, "cell")
            losses.append(f"Excel allows {LONGEST_TEXT:,} characters a cell: … marks {cells} cut.")
        return losses

    def _head(self, header: Sequence[str], sample: Sequence[Texts], row_count: int) -> None:
        for column, name in enumerate(header):
            longest = max(len(row[column] or "") for row in [header, *sample])
            self._sheet.set_column(column, column, min(longest + 5, _WIDEST))
            self._text(0, column, name, self._bold)
        self._sheet.freeze_panes(1, 0)
        self._sheet.autofilter(0, 0, row_count, len(header) - 1)

    def _style(self, number_format: str, is_marked: bool) -> object:
        if (key := (number_format, is_marked)) not in self._styles:
            shade = {"bg_color": _MARK} if is_marked else {}
            self._styles[key] = self._book.add_format({"num_format": number_format or 0} | shade)
        return self._styles[key]

    def _cell(self, row: int, column: int, text: str | None, value: object, style: object) -> None:
        if text is None:
            self._sheet.write_blank(row, column, None, style)
        elif not _fits(value):
            if not self._link(row, column, text):
                self._text(row, column, text, style)
        elif isinstance(value, bool):
            self._sheet.write_boolean(row, column, value, style)
        elif isinstance(value, date | time):
            self._sheet.write_datetime(row, column, value, style)
        else:
            self._sheet.write_number(row, column, value, style)

    def _link(self, row: int, column: int, text: str) -> bool:
        # XlsxWriter measures an address after it has escaped these characters.
        if not is_link(text) or len(text) + 2 * sum(map(text.count, "%[]`^{}")) > LONGEST_LINK:
            return False
        self._links += 1
        scheme, _, rest = text.partition(":")
        address = f"{scheme.lower()}:{rest}"
        is_ordinary = "external:" not in address and "internal:" not in address  # its own marks
        fits = self._links <= MOST_LINKS and is_ordinary
        return fits and self._sheet.write_url(row, column, address, string=text) == 0

    def _text(self, row: int, column: int, text: str, style: object) -> None:
        text = plain(text)
        if len(units := text.encode("utf-16-le")) > 2 * LONGEST_TEXT:
            text = units[: 2 * (LONGEST_TEXT - 1)].decode("utf-16-le", "ignore") + "…"
            self._cut += 1
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would put this into the file as XML. In pieces, it is escaped.
            self._sheet.write_rich_string(row, column, text[0], text[1], text[2:])
        else:
            self._sheet.write_string(row, column, text, style)


def _typed(rows: duckdb.DuckDBPyRelation, contents: Sequence[Content]) -> list[tuple[Any, ...]]:
    """The values for which Excel may have a type, with NULL for the others."""
    items = []
    for place, (kind, content) in enumerate(zip(rows.types, contents, strict=True), 1):
        if kind.id == "timestamp with time zone":
            items.append(f"#{place}::TIMESTAMP")  # Excel has no zones: local time
        elif kind.id == "float":
            items.append(f"#{place}::VARCHAR::DOUBLE")  # so that 0.1 stays 0.1
        else:
            is_typed = content is not Content.OTHER or kind.id in _TYPED
            items.append(f"#{place}" if is_typed else "NULL")
    return rows.project(", ".join(items)).fetchall()


def _number_format(content: Content, values: Sequence[Any]) -> str:
    """Empty for Excel's general format, which shows a number of 12 digits as 1.2E+11."""
    if content is Content.OTHER:
        return ""
    numbers = list(filter(_fits, values))
    if all(number == int(number) for number in numbers):
        return "#,##0" if content is Content.QUANTITY else "0"
    is_large = content is Content.QUANTITY and max(map(abs, numbers)) >= 1000
    return "#,##0.00" if is_large else ""


def _fits(value: object) -> bool:
    """Whether Excel holds it exactly."""
    if isinstance(value, float):
        return math.isfinite(value)
    if isinstance(value, int | Decimal):
        return len(bytes(Decimal(value).as_tuple().digits).rstrip(b"\0")) <= DIGITS
    if isinstance(value, date):  # DuckDB gives `infinity` as the last day
        return FIRST_DAY.toordinal() <= value.toordinal() < date.max.toordinal()
    return isinstance(value, time)

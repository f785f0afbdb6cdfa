"""An Excel workbook: the rows on one sheet, and how they were gathered on another."""

import math
from collections.abc import Sequence
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import XlsxFileError

from adhoc.export.account import PARTIAL, REACH, account_of
from adhoc.export.formats import numeric_columns
from adhoc.export.links import is_link
from adhoc.model.errors import AdhocError
from adhoc.model.plurals import counted
from adhoc.session.result import Result
from adhoc.session.session import Session
from adhoc.session.text import plain
from adhoc.session.tracing import facts_behind

# Excel's limits
MOST_ROWS = 1_048_575  # under the header
MOST_COLUMNS = 16_384
MOST_LINKS = 65_530
LONGEST_LINK = 2_079
LONGEST_TEXT = 32_767  # in UTF-16 units
DIGITS = 15
FIRST_DAY = date(1900, 3, 1)  # its calendar is wrong before this

_WIDEST = 60
_CLOCK_FORMATS = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm:ss", time: "hh:mm:ss"}
_TYPED = ("boolean", "date", "time", "timestamp", "timestamp_s", "timestamp_ms", "timestamp_ns")


def save_workbook(result: Result, path: Path, session: Session) -> None:
    if result.row_count > MOST_ROWS or len(result.columns) > MOST_COLUMNS:
        raise AdhocError(
            f"Excel holds at most {MOST_ROWS:,} rows and {MOST_COLUMNS:,} columns: "
            "use .csv or .parquet"
        )
    with session.attached():
        facts = set().union(*facts_behind(result, session.store))
        account = account_of(result, facts, session.store)
    options = {"constant_memory": True, "tmpdir": str(path.parent), "use_zip64": True}
    try:
        with Workbook(path, options) as book:
            answer = _Sheet(book, "Answer")
            answer.table(result.columns, result.texts(), _typed(result))
            notes = [PARTIAL, *result.notes, *answer.losses()]
            lines = [*(("Note", n) for n in notes), *account.details, ("Query", result.statement)]
            _Sheet(book, "About").labelled(lines)
            if account.coverage:
                rows = [(c.name, c.relation, REACH[c.status]) for c in account.coverage]
                _Sheet(book, "Coverage").table(("name", "relation", "status"), rows, rows)
    except XlsxFileError as error:
        raise AdhocError(str(error)) from error


def _typed(result: Result) -> list[tuple[Any, ...]]:
    """The values for which Excel may have a type, with NULL for the others."""
    items = []
    with result.rows() as rows:
        for place, (kind, numeric) in enumerate(
            zip(rows.types, numeric_columns(result), strict=True), 1
        ):
            if kind.id == "timestamp with time zone":
                items.append(f"#{place}::TIMESTAMP")  # Excel has no zones: local time
            elif kind.id == "float":
                items.append(f"#{place}::VARCHAR::DOUBLE")  # so that 0.1 stays 0.1
            else:
                items.append(f"#{place}" if numeric or kind.id in _TYPED else "NULL")
        return rows.project(", ".join(items)).fetchall()


def _fits(value: object) -> bool:
    """Whether Excel holds it exactly."""
    if isinstance(value, float):
        return math.isfinite(value)
    if isinstance(value, int | Decimal):
        return len(bytes(Decimal(value).as_tuple().digits).rstrip(b"\0")) <= DIGITS
    if isinstance(value, date):  # DuckDB gives `infinity` as the last day
        return FIRST_DAY.toordinal() <= value.toordinal() < date.max.toordinal()
    return isinstance(value, time)


class _Sheet:
    def __init__(self, book: Workbook, name: str) -> None:
        self._sheet = book.add_worksheet(name)
        self._bold = book.add_format({"bold": True, "valign": "top"})
        self._wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        self._clocks = {k: book.add_format({"num_format": f}) for k, f in _CLOCK_FORMATS.items()}
        self._links = self._cut = 0

    def table(
        self,
        header: Sequence[str],
        texts: Sequence[Sequence[str | None]],
        values: Sequence[Sequence[object]],
    ) -> None:
        for column, name in enumerate(header):
            longest = max(len(row[column] or "") for row in [header, *texts[:1000]])
            self._sheet.set_column(column, column, min(longest + 3, _WIDEST))
            self._text(0, column, name, self._bold)
        for row, cells in enumerate(zip(texts, values, strict=True), 1):
            for column, (text, value) in enumerate(zip(*cells, strict=True)):
                if text is not None:
                    self._cell(row, column, text, value)
        self._sheet.freeze_panes(1, 0)
        self._sheet.autofilter(0, 0, len(texts), len(header) - 1)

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

    def _cell(self, row: int, column: int, text: str, value: object) -> None:
        if not _fits(value):
            if not self._link(row, column, text):
                self._text(row, column, text)
        elif isinstance(value, bool):
            self._sheet.write_boolean(row, column, value)
        elif isinstance(value, date | time):
            self._sheet.write_datetime(row, column, value, self._clocks[type(value)])
        else:
            self._sheet.write_number(row, column, value)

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

    def _text(self, row: int, column: int, text: str, style: object = None) -> None:
        text = plain(text)
        if len(units := text.encode("utf-16-le")) > 2 * LONGEST_TEXT:
            text = units[: 2 * (LONGEST_TEXT - 1)].decode("utf-16-le", "ignore") + "…"
            self._cut += 1
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would put this into the file as XML. In pieces, it is escaped.
            self._sheet.write_rich_string(row, column, text[0], text[1], text[2:])
        else:
            self._sheet.write_string(row, column, text, style)

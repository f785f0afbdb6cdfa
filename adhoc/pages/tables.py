"""A table of any format, as one line for each row, with the records that the row states."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from adhoc.model.page import Record
from adhoc.pages.content import Cells, Line
from adhoc.pages.fields import field_line, in_one_line, is_company_field, labelled, name_in
from adhoc.pages.periods import period_cells
from adhoc.pages.text import tidy_lines
from adhoc.values.scales import stated_scale

_SCALE = r"(?:thousands?|millions?|billions?|crores?|lakhs?|['’]?000['’]?s?|m|mn|mil\.?|bn|k)"
_CURRENCY = r"(?:[A-Z]{0,3}[$€£¥₹]|(?-i:[A-Z]{3})|(?:u\.?s\.? )?dollars|euros?|pounds|yen)"
_UNIT = re.compile(
    rf"(?<![\w$€£¥₹])(?:(?:{_CURRENCY} (?:amounts )?)?in (?:{_CURRENCY} ?)?{_SCALE}"
    rf"|{_CURRENCY} ?{_SCALE}|{_SCALE}(?= of {_CURRENCY})|(?<=\(){_SCALE}(?=[),])"
    r"|(?-i:[MKT](?:EUR|USD|SEK|NOK|DKK|GBP|CHF|€)))"
    rf"(?!\w)(?: (?:of )?{_CURRENCY})?(?! of )(?:,? (?:except|unless)[^)]*)?",
    re.IGNORECASE,
)
_EXCEPTIONS = re.compile(r",? (?:except|unless).*", re.IGNORECASE)
_FIGURE = re.compile(r"(?!\W*000)[^\w\s]{0,3} ?(?:[A-Z]{2,3}\W{0,2})?\d")
_SIGN = re.compile(r"[A-Z]{0,2}[$€£¥₹]")
_BULLET = re.compile(r"[^\w\s]|o|\(?\w{1,2}[.)]")
_WORD = re.compile(r"[^\W\d]{2}")
_LONGEST_LABEL = 120
_LONGEST_CELL = 500
_MOST_HEADER_ROWS = 4


class Cell(NamedTuple):
    text: str
    """One item a line, if it holds a list."""
    start: float
    end: float
    """The columns that it covers, or its edges on the paper."""
    is_header: bool = False


Row = Sequence[Cell]


def plain_rows(rows: Iterable[Sequence[str]]) -> list[Row]:
    return [[Cell(text, n, n + 1) for n, text in enumerate(row) if text] for row in rows]


def lays_out_a_page(rows: Sequence[Row]) -> bool:
    """Such a table holds prose, and is not read as rows."""
    return any(len(cell.text) > _LONGEST_CELL for row in rows for cell in row)


def table_lines(rows: Sequence[Row], heading: str = "", above: str = "") -> list[Line]:
    """One line for each row. That of a header is empty, since the rows below repeat its words.

    `above` is the text just before the table, which may state its scale.
    """
    rows = [_joined(row) for row in rows]
    filled = [row for row in rows if row]
    table = _RowReader(heading, _unit_in(heading) or _unit_in(above))
    table.left = min((row[0].end for row in filled), default=0)
    table.width = max(map(len, filled), default=0)
    signs = (_SIGN.match(cell.text.lstrip("(")) for row in filled for cell in row)
    table.sign = next((sign[0] for sign in signs if sign), "")
    pairs = [row for row in filled if len(row) > 1]
    table.has_fields = _are_fields(pairs)
    if table.has_fields:
        table.about = name_in([(label.text, value.text) for label, value in pairs])
    last = pairs[-1] if pairs else None
    lines = []
    for row in rows:
        lines.append(table.line(row, is_last=row is last or not last) if row else Line(""))
        table.follows_gap = not row or (table.follows_gap and len(row) == 1)
    return lines


def _unit_in(text: str) -> str:
    """The words that state a scale, such as "in millions, except per share data"."""
    return next((unit for unit in _UNIT.findall(text) if stated_scale(f"({unit})")), "")


def _joined(row: Row) -> list[Cell]:
    """Without empty cells. A currency's sign or a closing bracket goes with its number."""
    cells: list[Cell] = []
    for cell in row:
        if not (text := tidy_lines(cell.text)):
            continue
        if cells and (_SIGN.fullmatch(cells[-1].text) or text in (")", "%", ")%", "%)")):
            cells[-1] = cells[-1]._replace(text=cells[-1].text + text, end=cell.end)
        else:
            cells.append(cell if text == cell.text else cell._replace(text=text))
    return cells


def _are_fields(rows: Sequence[Row]) -> bool:
    """Whether each row is a label and its value."""
    if not rows or any(len(row) != 2 or row[1].is_header for row in rows):
        return False
    return all(label.is_header or label.text.endswith(":") for label, _ in rows) or any(
        is_company_field(label.text) for label, _ in rows
    )


@dataclass
class _RowReader:
    """What the rows so far have said about those that follow."""

    heading: str
    unit: str
    left: float = 0
    """Where the first column ends."""
    width: int = 0
    """The cells in the fullest row."""
    sign: str = ""
    has_fields: bool = False
    about: str = ""
    section: str = ""
    header: list[Row] = field(default_factory=list)
    has_body: bool = False
    has_figures: bool = False
    """Of the last row."""
    follows_gap: bool = False
    labels: dict[tuple[float, float], str] = field(default_factory=dict)

    def line(self, row: Row, is_last: bool) -> Line:
        if not is_last and self._is_header(row):
            self._add_header(row)
            return Line("")
        if len(row) == 1 and (row[0].start < self.left or not self.header):
            self._add_title(in_one_line(row[0].text))
            return Line(in_one_line(row[0].text))
        self.has_figures = any(_FIGURE.match(cell.text) for cell in row)
        self.has_body = self.has_body or bool(self.header) or len(row) * 2 > self.width
        if self.header:
            return self._under_header(row)
        if self.has_fields:
            return field_line((_flat(row[0]), row[1].text), self._record(()))
        glue = " " if _is_list_item(row) else "; "
        return Line(glue.join(in_one_line(cell.text) for cell in row))

    def _is_header(self, row: Row) -> bool:
        values = [cell for cell in row if cell.start >= self.left]
        if not values or any(len(cell.text) > _LONGEST_LABEL for cell in row):
            return False
        if all(cell.is_header for cell in row):
            return True
        has_corner = len(values) < len(row)
        has_figures = any(_FIGURE.match(cell.text) for cell in row)
        is_field = has_corner and (is_company_field(row[0].text) or _FIGURE.match(row[0].text))
        if is_field and (self.has_fields or has_figures):  # "Founded | 1987"
            return False
        years = sum(bool(period_cells(_flat(cell))) for cell in values)
        if self.has_body:  # A sheet may have notes above its table, or several tables.
            if not self.header or (self.follows_gap and self.has_figures):
                return years > 1 or (len(row) > 2 and not has_figures and self.follows_gap)
            return years > 1 and not has_corner
        if self.header and has_corner and not _unit_in(row[0].text):
            is_stacked = self.header[-1][0].start >= self.left
            return is_stacked and (years > 1 or not has_figures)
        is_note = has_corner and len(row) * 2 <= self.width
        is_text = not (self.has_fields or has_figures or is_note or _is_list_item(row))
        return is_text or (years * 2 >= len(values) and not (is_note and row[0].text.endswith(":")))

    def _add_header(self, row: Row) -> None:
        if self.has_body:
            self.header, self.has_body = [], False
        self.labels.clear()
        for cell in row:
            # A unit in the corner, or across the columns, is the whole table's.
            unit = _unit_in(text := _flat(cell))
            if unit and (len(row) == 1 or cell.start < self.left or text.strip("()") == unit):
                self.unit = unit
        self.header = [*self.header[1 - _MOST_HEADER_ROWS :], row]

    def _add_title(self, text: str) -> None:
        unit = _unit_in(text)
        self.unit = unit or self.unit
        if not _WORD.search(text.replace(unit, "")):
            return
        if self.header or self.has_body:
            self.section = text
        else:
            self.heading = f"{self.heading}\n{text}".strip()[-4 * _LONGEST_LABEL :]

    def _label(self, cell: Cell) -> str:
        if (cell.start, cell.end) not in self.labels:
            words = []
            for row in self.header:
                index = bisect_right(row, cell.start, key=lambda above: above.end)
                if index < len(row) and row[index].start < cell.end:
                    words.append(_flat(row[index]))
            self.labels[cell.start, cell.end] = " ".join(dict.fromkeys(words))
        return self.labels[cell.start, cell.end]

    def _under_header(self, row: Row) -> Line:
        pairs = [(self._label(cell), cell.text) for cell in row]
        note = f" ({_EXCEPTIONS.sub('', self.unit)})" if self.unit else ""
        periods = [period_cells(label.replace(self.unit, "")) for label, _ in pairs[1:]]
        if any(periods):
            name = _flat(row[0])
            records = (
                self._record(((name, value), *period))
                for (_, value), period in zip(pairs[1:], periods, strict=True)
                if period
            )
            text = "; ".join([name + note, *(labelled(*pair) for pair in pairs[1:])])
            return Line(text, tuple(records))
        cells = (*(period_cells(_flat(row[0])) or pairs[:1]), *pairs[1:])
        if pairs[0][0] and not re.search(r"(?i)year|period|quarter|\bfy|as of", pairs[0][0]):
            cells = tuple(pairs)
        return Line("; ".join(labelled(*pair) for pair in pairs) + note, (self._record(cells),))

    def _record(self, cells: Cells) -> Record:
        heading = f"{self.heading}\n{self.section}".strip()
        # A table gives its currency's sign in some rows only.
        unit = f"{self.sign} {self.unit}".strip() if self.unit else ""
        return Record(0, 0, cells, heading, about=self.about, unit=unit)


def _is_list_item(row: Row) -> bool:
    return len(row) == 2 and bool(_BULLET.fullmatch(row[0].text))


def _flat(cell: Cell) -> str:
    return cell.text.replace("\n", " ")

"""From the bytes of a workbook or of delimited text to rows of cells."""

import csv
import io
import math
import re
import unicodedata
import warnings
from dataclasses import dataclass
from datetime import date, datetime, time
from itertools import islice
from zipfile import ZipFile

from adhoc.lists.headings import is_heading
from adhoc.model.errors import AdhocError
from adhoc.names.keys import has_legal_form

MAX_CELLS = 2_000_000
MAX_UNPACKED_MB = 200
WORKBOOKS = (".xlsx", ".xlsm")
OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers")

Cell = str | int | float | bool | date | time | None
Row = list[Cell]

_DELIMITERS = "\t;|,"  # in a tie the first wins, since a name may hold a comma
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_NO_DELIMITER = "\x1f"
_SAMPLE_ROWS = 200
_SPACES = {0xA0: " ", 0x202F: " ", 0x2009: " ", 0x200B: None, 0xFEFF: None, 0: None}
_GUARDED_FORMULA = re.compile(r"'\s*[-=+@－＝＋＠]")


@dataclass(frozen=True)
class Sheet:
    rows: list[Row]
    """A blank row has no cells, and an empty cell is None."""
    name: str = ""
    hidden: bool = False
    delimiter: str = ""
    """Empty for a workbook's sheet, whose cells keep their types."""
    epoch: datetime = datetime(1899, 12, 30)
    """The day from which its serial numbers count. Old Macs count from 1904."""


def read_sheets(data: bytes, name: str) -> list[Sheet]:
    """`name` is the file's. Delimited text is one sheet."""
    if name.lower().endswith(OTHER_WORKBOOKS):
        raise AdhocError(f"cannot read this kind of workbook: save {name} as .xlsx")
    if name.lower().endswith(WORKBOOKS) or data.startswith(b"PK\x03\x04"):
        return _workbook_sheets(data, name)
    return [_text_sheet(decoded(data, name), name)]


def decoded(data: bytes, name: str) -> str:
    """The text of a file in one of the encodings that Excel and Windows save in the West."""
    from charset_normalizer import from_bytes

    # The first that fits is taken: the library's own ranking misreads short UTF-8 files.
    fitting = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf)
    text = min(fitting, key=lambda each: _ENCODINGS.index(each.encoding), default=None)
    if text is None or str(text).count("\0") > len(data) / 4:
        raise AdhocError(f"{name} is not UTF-8, UTF-16 or Windows-1252 text: save it as UTF-8")
    return str(text)


def cell_text(cell: Cell) -> str:
    if isinstance(cell, datetime) and cell.time() == time():
        cell = cell.date()
    return "" if cell is None else str(cell)


def too_large(name: str) -> AdhocError:
    return AdhocError(
        f"{name} is too large for a list: the limits are {MAX_CELLS:,} cells and "
        f"{MAX_UNPACKED_MB} MB. DuckDB's read_csv('file.csv') reads a CSV file of any size"
    )


def _normalised(text: str) -> str:
    if text.isascii():
        return text.replace("\0", "")
    return unicodedata.normalize("NFC", text).translate(_SPACES)


def _text_sheet(text: str, name: str) -> Sheet:
    text = re.sub(r"\r\r?\n|\r", "\n", _normalised(text))
    text = re.sub(r"(?m)^```\w*$", "", text)  # the fence round a table pasted from a chat
    if stated := re.match(r'"?sep=(.)"?[,;\t]*$', text, re.MULTILINE):
        delimiter, text = stated[1], text[stated.end() :]
    else:
        delimiter = _delimiter(text)
    if text.count(delimiter) + text.count("\n") > MAX_CELLS:
        raise too_large(name)
    rows: list[Row] = []
    for record in _records(text, delimiter, name):
        row: Row = [_unguarded(cell) if "'" in cell else cell.strip() or None for cell in record]
        rows.append(row if any(row) else [])
    return Sheet(rows, delimiter=delimiter)


def _unguarded(cell: str) -> str:
    """Without the apostrophe that our own CSV files put before a formula."""
    return cell[bool(_GUARDED_FORMULA.match(cell)) :].strip()


def _records(text: str, delimiter: str, name: str) -> list[list[str]]:
    """Text after a closing quote is let in, but not a quote that swallows later rows."""
    lines = io.StringIO(text).readlines()
    reader = csv.reader([*lines, ""], delimiter=delimiter, skipinitialspace=True)
    records: list[list[str]] = []
    start = 0
    try:
        for record in reader:
            if reader.line_num > start + 1:
                own = lines[start : reader.line_num]
                list(csv.reader(own, delimiter=delimiter, skipinitialspace=True, strict=True))
            records.append(record)
            start = reader.line_num
    except csv.Error:
        raise AdhocError(
            f"cannot read {name}: line {start + 1} has a stray quote, or a cell of over "
            f"{csv.field_size_limit():,} characters"
        ) from None
    return records


def _delimiter(text: str) -> str:
    """The one that splits most rows. With a blank after it, it may be only punctuation."""
    layouts = {delimiter: _sample(text, delimiter) for delimiter in _DELIMITERS}

    def score(delimiter: str) -> float:
        split = [row for row in layouts[delimiter] if len(row) > 1]
        count = sum(0.5 if _is_prose(row) and delimiter in ",;" else 1 for row in split)
        return count / max(1, len(layouts[delimiter]))

    best = max(_DELIMITERS, key=score)
    return _NO_DELIMITER if _is_one_column(layouts[best], best) else best


def _is_one_column(rows: list[list[str]], delimiter: str) -> bool:
    """Such a list keeps the commas in its names: "Borun, Inc."."""
    split = [row for row in rows if len(row) > 1]
    if not split or (delimiter == "," and all(_is_legal_form(row[-1]) for row in split)):
        return True
    has_header = any(is_heading(cell) for row in split[:3] for cell in row)
    if has_header and split[0] is rows[0] and not _is_prose(split[0]):
        return False
    if 2 * len(split) <= len(rows) - rows.index(split[0]):
        return True
    is_punctuation = all(_is_prose(row) and not row[-1][-1:].isdigit() for row in split)
    return is_punctuation and not has_header and delimiter in ",;" and len(split) < len(rows)


def _is_legal_form(text: str) -> bool:
    is_country_code = re.fullmatch("[A-Z]{2}", text)
    return len(text.split()) == 1 and not is_country_code and has_legal_form(f"Name {text}")


def _is_prose(row: list[str]) -> bool:
    return all(cell.startswith(" ") for cell in row[1:])


def _sample(text: str, delimiter: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text[: csv.field_size_limit()]), delimiter=delimiter)
    return [row for row in islice(reader, _SAMPLE_ROWS) if any(map(str.strip, row))]


def _workbook_sheets(data: bytes, name: str) -> list[Sheet]:
    from openpyxl import load_workbook

    sheets, cells, file = [], 0, io.BytesIO(data)
    try:
        with warnings.catch_warnings(action="ignore"):
            if sum(part.file_size for part in ZipFile(file).infolist()) > MAX_UNPACKED_MB * 2**20:
                raise too_large(name)
            book = load_workbook(file, read_only=True, data_only=True)
            for page in book.worksheets:
                page.reset_dimensions()  # some programs write a size that is too small
                rows: list[Row] = []
                for values in page.iter_rows(values_only=True):
                    if (cells := cells + (len(values) or 1)) > MAX_CELLS:
                        raise too_large(name)
                    rows.append(_workbook_row(values))
                is_hidden = page.sheet_state != "visible"
                sheets.append(Sheet(rows, page.title, is_hidden, epoch=book.epoch))
    except AdhocError:
        raise
    except Exception as error:  # openpyxl lets out whatever a damaged file causes
        raise AdhocError(f"cannot read {name} as an .xlsx file: {error}") from None
    return sheets


def _workbook_row(values: tuple[object, ...]) -> Row:
    row: Row = [
        value
        if value is None or isinstance(value, int | float | date | time)
        else _normalised(str(value)).strip() or None
        for value in values
    ]
    while row and row[-1] is None:
        row.pop()
    return row

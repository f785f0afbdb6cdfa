"""Reads a sheet of an .xlsx file, since DuckDB's wheel has no reader for it."""

import json
import warnings
from collections.abc import Collection, Sequence
from datetime import datetime, time
from pathlib import Path
from zipfile import ZipFile

from adhoc.lists.headers import HEAD_ROWS, column_names, header_score
from adhoc.model.errors import AdhocError
from adhoc.sql.suggestions import did_you_mean

MAX_CELLS = 2_000_000
MAX_UNPACKED_MB = 200

_Row = Sequence[object]


def read_sheet(path: Path, sheet: str | None, used: Collection[str]) -> tuple[str, str]:
    """The rows as JSON, and their structure as from_json takes it."""
    rows = sheet_rows(path, sheet)
    if not rows:
        raise AdhocError(
            f"{path} has no rows in {f'the sheet {sheet}' if sheet else 'its first sheet'}"
        )
    head = [[_text(cell) or "" for cell in row] for row in rows[:HEAD_ROWS]]
    start = max(range(len(head)), key=lambda index: header_score(head[index], used))
    body = rows[start + 1 :]
    width = max(len(row) for row in rows[start:])
    if width * len(body) > MAX_CELLS:
        raise _too_large(path)
    names = column_names([*head[start], *[""] * (width - len(head[start]))])
    columns = [[row[index] if index < len(row) else None for row in body] for index in range(width)]
    types = [_type(column) for column in columns]
    records = [dict(zip(names, map(_text, row), strict=False)) for row in body]
    return json.dumps(records), json.dumps([dict(zip(names, types, strict=True))])


def _too_large(path: Path) -> AdhocError:
    return AdhocError(
        f"{path} is too large: the limits are {MAX_CELLS:,} cells and {MAX_UNPACKED_MB} MB "
        "unpacked. Save it as CSV"
    )


def sheet_rows(path: Path, sheet: str | None) -> list[_Row]:
    """Those that are not blank."""
    from openpyxl import load_workbook

    rows: list[_Row] = []
    cells = 0
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            if sum(part.file_size for part in ZipFile(file).infolist()) > MAX_UNPACKED_MB * 2**20:
                raise _too_large(path)
            book = load_workbook(file, read_only=True, data_only=True)
            if sheet and sheet not in book.sheetnames:
                hint = did_you_mean(sheet, book.sheetnames)
                raise AdhocError(f"{path} has no sheet {sheet!r}.{hint}")
            shown = (each for each in book.worksheets if each.sheet_state == "visible")
            page = book[sheet] if sheet else next(shown)
            page.reset_dimensions()  # some programs write a size that is too small
            for row in page.iter_rows(values_only=True):
                cells += len(row) or 1
                if cells > MAX_CELLS:
                    raise _too_large(path)
                values = [cell if _text(cell) else None for cell in row]
                while values and values[-1] is None:
                    values.pop()
                rows += [values] if values else []
    except AdhocError:
        raise
    except Exception as error:  # openpyxl lets out whatever a damaged file causes
        raise AdhocError(f"cannot read {path} as an .xlsx file: {error}") from None
    return rows


def _text(cell: object) -> str | None:
    if isinstance(cell, datetime) and cell.time() == time():
        cell = cell.date()
    return None if cell is None else str(cell).strip() or None


def _type(column: list[object]) -> str:
    cells = [cell for cell in column if cell is not None]
    types = {type(cell) for cell in cells}
    if types == {datetime}:
        timed = any(isinstance(cell, datetime) and cell.time() != time() for cell in cells)
        return "TIMESTAMP" if timed else "DATE"
    if types == {int} and all(isinstance(cell, int) and abs(cell) < 2**63 for cell in cells):
        return "BIGINT"
    if types == {bool}:
        return "BOOLEAN"
    return "DOUBLE" if types and types <= {int, float} else "VARCHAR"

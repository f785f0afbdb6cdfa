"""Workbooks and CSV files, each sheet as a table."""

from urllib.parse import quote

from adhoc.lists.cells import cell_text, read_sheets
from adhoc.model.errors import AdhocError
from adhoc.pages.content import BREAK, Line, PageContent
from adhoc.pages.limits import MAX_CELLS
from adhoc.pages.tables import plain_rows, table_lines


def read_spreadsheet(body: bytes, name: str) -> PageContent:
    sheets = read_sheets(body, name.removesuffix(".gz"))
    shown = [sheet for sheet in sheets if not sheet.hidden]
    if sum(len(row) for sheet in shown for row in sheet.rows) > MAX_CELLS:
        raise AdhocError(f"more than {MAX_CELLS:,} cells")
    lines: list[Line] = []
    for sheet in shown:
        rows = plain_rows([cell_text(cell) for cell in row] for row in sheet.rows)
        lines += [*table_lines(rows, sheet.name), *[BREAK] * bool(sheet.name)]
    opening = next((row for sheet in shown for row in sheet.rows if row), [])
    texts = [text for cell in opening if (text := cell_text(cell))]
    return PageContent(
        lines,
        title=texts[0] if len(texts) == 1 else "",
        parts=tuple(f"sheet={quote(sheet.name)}" for sheet in shown if sheet.name),
        gaps=("hidden sheets",) * (len(sheets) - len(shown)),
    )

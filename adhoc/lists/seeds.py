"""The seed pairs in a file or a table."""

import re
from collections.abc import Iterable, Sequence

from adhoc.lists.cells import read_sheets
from adhoc.lists.headers import HEAD_ROWS, Wanted
from adhoc.lists.tables import chosen_sheet, file_bytes
from adhoc.model.errors import AdhocError

MOST_SEEDS = 10_000
MOST_BYTES = 2_000_000
LONGEST_VALUE = 200

_GAPS = (re.compile(r" {2,}| (?:[-–—]|-+>|=>|→|=) |: "), re.compile(r"[,;] ?"))
"""What people type between the two values of a line that has no delimiter."""


def is_list(name: str) -> bool:
    """False for a file that only DuckDB reads."""
    return not name.lower().endswith((".parquet", ".json", ".jsonl", ".ndjson", ".gz"))


def seeds_in_file(name: str, columns: Sequence[str]) -> list[tuple[str, str]]:
    """The first row is a seed unless it names one of the columns."""
    if len(data := file_bytes(name, MOST_BYTES)) > MOST_BYTES:
        raise AdhocError(f"{name} is over {MOST_BYTES:,} bytes; about ten seeds will do")
    sheet = chosen_sheet(read_sheets(data, name), name, "", Wanted(frozenset(columns)))
    rows = [row for row in sheet.rows if row and not str(row[0]).startswith("#")]
    lines = [sheet.delimiter.join(str(cell or "") for cell in row) for row in rows]
    layouts = [rows, *([gap.split(line) for line in lines] for gap in _GAPS if sheet.delimiter)]
    pairs = max(layouts, key=lambda layout: sum(len(row) > 1 for row in layout))
    table = _without_empty_columns([_cells(row) for row in pairs])
    for number, row in enumerate(table[:HEAD_ROWS]):
        if sorted(map(_as_name, filter(None, row))) == sorted(columns):
            return checked_seeds(table[number + 1 :], row, columns, name)
    while len(table) > 1 and sum(map(bool, table[0])) == 1:
        del table[0]  # a title
    if table and any(_as_name(cell) in columns for cell in table[0]):
        return checked_seeds(table[1:], table[0], columns, name)
    return checked_seeds(table, (), columns, name)


def checked_seeds(
    rows: Iterable[Sequence[object]], header: Sequence[str], columns: Sequence[str], source: str
) -> list[tuple[str, str]]:
    """Without blanks and repeats. A header that names the columns also gives their order."""
    names = list(map(_as_name, header))
    turned = names[:1] == [columns[1]] or names[1:2] == [columns[0]]
    seeds: dict[tuple[str, str], None] = {}
    for row in rows:
        cells = _cells(row)
        if len(cells) < 2 or any(cells[2:]):
            count = len(cells) if len(cells) < 2 else max(n for n, c in enumerate(cells, 1) if c)
            raise AdhocError(
                f"a seed has two columns ({', '.join(columns)}), but {source} has a row with "
                f"{count}: {' | '.join(cells)[:80]!r}. Put quotes round a name with a comma, "
                "or pick the columns with FROM (SELECT ...)"
            )
        first, second = cells[:2]
        if max(len(first), len(second)) > LONGEST_VALUE:
            raise AdhocError(f"{source} has a seed of over {LONGEST_VALUE} characters")
        if first and second and [_as_name(first), _as_name(second)] != names[:2]:
            seeds[(second, first) if turned else (first, second)] = None
        if len(seeds) > MOST_SEEDS:
            raise AdhocError(f"{source} has more than {MOST_SEEDS:,} seeds; about ten will do")
    return list(seeds)


def _cells(row: Sequence[object]) -> list[str]:
    return ["" if cell is None else " ".join(str(cell).split()) for cell in row]


def _as_name(cell: str) -> str:
    return re.sub(r"\W+", "_", cell.lower()).strip("_")


def _without_empty_columns(table: list[list[str]]) -> list[list[str]]:
    used = sorted({number for row in table for number, cell in enumerate(row) if cell})
    return [[row[number] if number < len(row) else "" for number in used] for row in table]

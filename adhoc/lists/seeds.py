"""Reads a file of seed pairs as it was meant, whatever saved it."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from adhoc.lists.headers import HEAD_ROWS
from adhoc.lists.sheets import sheet_rows
from adhoc.model.errors import AdhocError
from adhoc.model.folders import expanded
from adhoc.sql.lists import SHEET

MOST_SEEDS = 10_000
MOST_BYTES = 2_000_000
LONGEST_VALUE = 200

_DELIMITERS = "\t;|,"  # a name may hold the last
_GAP = re.compile(r" {2,}| (?:[-–—]|-+>|=>|→|=) |: ")
_PADDING = " \t\u00a0\u200b\ufeff"

Row = Sequence[object]


def is_list(name: str) -> bool:
    """False for a file that only DuckDB reads."""
    return not name.lower().endswith((".parquet", ".json", ".jsonl", ".ndjson", ".gz"))


def seeds_in_file(name: str, columns: Sequence[str]) -> list[tuple[str, str]]:
    path = expanded(name)
    try:
        is_sheet = name.lower().endswith(SHEET) and path.is_file()
        rows: Sequence[Row] = sheet_rows(path, None) if is_sheet else _text_rows(path)
    except OSError as error:
        raise AdhocError(f"cannot read the seeds in {name}: {error.strerror}") from None
    except csv.Error as error:
        raise AdhocError(f"cannot read the seeds in {name}: {error}") from None
    table = _without_empty_columns([_cells(row) for row in rows if any(_cells(row))])
    for number, row in enumerate(table[:HEAD_ROWS]):
        if sorted(map(_as_name, filter(None, row))) == sorted(columns):
            return checked_seeds(table[number + 1 :], row, columns, name)
    while len(table) > 1 and sum(map(bool, table[0])) == 1:
        del table[0]  # a title
    if table and any(_as_name(cell) in columns for cell in table[0]):
        return checked_seeds(table[1:], table[0], columns, name)
    return checked_seeds(table, (), columns, name)


def checked_seeds(
    rows: Iterable[Row], header: Sequence[str], columns: Sequence[str], source: str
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


def _cells(row: Row) -> list[str]:
    return ["" if cell is None else " ".join(str(cell).strip(_PADDING).split()) for cell in row]


def _as_name(cell: str) -> str:
    return re.sub(r"\W+", "_", cell.lower()).strip("_")


def _without_empty_columns(table: list[list[str]]) -> list[list[str]]:
    used = sorted({number for row in table for number, cell in enumerate(row) if cell})
    return [[row[number] if number < len(row) else "" for number in used] for row in table]


def _text_rows(path: Path) -> list[list[str]]:
    with path.open("rb") as file:
        raw = file.read(MOST_BYTES + 1)
    if len(raw) > MOST_BYTES:
        raise AdhocError(f"{path} is over {MOST_BYTES:,} bytes; about ten seeds will do")
    try:
        is_wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = raw.decode("utf-16" if is_wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise AdhocError(f"{path} is not UTF-8 text: save it as CSV UTF-8")
    lines = [f"{line}\n" for line in text.splitlines() if not re.match(r"#|sep=.$|\s*$", line)]
    layouts = [
        *(list(csv.reader(lines, delimiter=each, skipinitialspace=True)) for each in _DELIMITERS),
        [_GAP.split(line.strip()) for line in lines],
    ]
    return max(layouts, key=lambda rows: Counter(len(row) > 1 for row in rows)[True])

"""Finds the header of a list, which may have titles above it or be missing."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from adhoc.lists.cells import Cell, Row, cell_text
from adhoc.lists.column_types import is_placeholder, is_value
from adhoc.lists.headings import is_heading
from adhoc.names.keys import has_legal_form

HEAD_ROWS = 30
"""How far down a header is looked for."""


@dataclass(frozen=True)
class Wanted:
    """The names in a statement, in lower case, which show where a list's header is."""

    sure: frozenset[str] = frozenset()
    """Columns that it asks of this list."""
    likely: frozenset[str] = frozenset()
    """Names that may be another table's columns."""

    def hits(self, row: Row) -> tuple[int, int]:
        names = {label(cell).lower() for cell in row}
        return len(names & self.sure), len(names & self.likely)


ANY_COLUMNS = Wanted()


def top_row(rows: Sequence[Row], wanted: Wanted) -> int | None:
    """The place of the row that is the header if any is. None if all rows are blank."""
    places = [place for place, row in enumerate(rows) if row][:HEAD_ROWS]
    widest = max((filled(rows[place]) for place in places), default=0)

    def may_be_header(place: int) -> bool:
        """Whether the rows above it can be titles, which are narrow, few or set apart."""
        row, above = rows[place], [each for each in places if each < place]
        as_wide = [each for each in above if filled(rows[each]) >= filled(row)]
        if not as_wide or wanted.hits(row)[0]:
            return True
        is_set_apart = not all(rows[as_wide[-1] : place])
        names = sum(map(_is_only_heading, row)) + wanted.hits(row)[1]
        return 2 * names >= filled(row) and (is_set_apart or len(as_wide) <= 3)

    def score(place: int) -> tuple[int, ...]:
        row = rows[place]
        sure, likely = wanted.hits(row)
        headings = sum(map(is_heading, row))
        # A table's index column has no heading. Of two rows of headings, the upper one is a title.
        width = min(widest, filled(row) + (row[0] is None and len(row) == filled(row) + 1))
        is_wide = width > min(1, widest - 1) and 2 * width >= min(widest, 6)
        below = rows.index(row) if _is_only_heading(next(filter(None, row), None)) else 0
        return sure, is_wide, likely, 3 * headings >= filled(row), width, headings, below

    return max(filter(may_be_header, places), key=score, default=None)


def is_header(rows: Sequence[Row], place: int, wanted: Wanted) -> bool | None:
    """Whether a row names the columns under it, or is one of their rows. None if nothing tells."""
    row, body = rows[place], [each for each in rows[place + 1 : place + 200] if each]
    if any(wanted.hits(row)):
        return True
    columns = [
        (cell, [each[index] for each in body if index < len(each) and each[index] is not None])
        for index, cell in enumerate(row)
        if cell is not None
    ]
    if any(is_heading(cell) and cell not in below for cell, below in columns):
        return True
    if any(_is_like(cell, below) for cell, below in columns):
        return False
    if any(below and 2 * sum(map(is_value, below)) > len(below) for _, below in columns):
        return True
    if all(re.fullmatch(r"[a-z_][a-z0-9_]*", label(cell)) for cell, _ in columns):
        return len(columns) > 1 or not body or not all(label(c).islower() for c in columns[0][1])
    if any(cell in below or has_legal_form(label(cell)) for cell, below in columns):
        return False
    return False if len(columns) == 1 else None


def filled(row: Row) -> int:
    return len(row) - row.count(None)


def label(cell: Cell) -> str:
    return " ".join(cell_text(cell).split())


def distinct(names: Iterable[str]) -> list[str]:
    """With a number on each repeat, as DuckDB does it."""
    taken: dict[str, str] = {}
    for wanted in names:
        name, number = wanted, 0
        while name.lower() in taken:
            number += 1
            name = f"{wanted}_{number}"
        taken[name.lower()] = name
    return list(taken.values())


def _is_only_heading(cell: Cell) -> bool:
    return is_heading(cell) and cell != "Target"  # which is a company too


def _is_like(cell: Cell, below: list[Cell]) -> bool:
    """Whether a cell is a value like those under it. A year heads a column of other numbers."""
    years = [re.fullmatch(r"(?:1[89]|20)\d\d", label(each)) for each in (cell, *below)]
    if years[0]:
        return len(years) > 1 and all(years)
    return is_value(cell) or is_placeholder(cell)

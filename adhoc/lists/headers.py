"""Finds the header in a list that has a title above it, and names its columns."""

from collections.abc import Collection, Iterable

HEAD_ROWS = 30
"""How far down a header is looked for."""


def header_score(cells: list[str], used: Collection[str]) -> tuple[int, int]:
    """The header is the first row with most of the statement's columns, then with most cells."""
    filled = [cell.strip().lower() for cell in cells if cell.strip()]
    return len(set(filled).intersection(used)), len(filled)


def column_names(header: list[str]) -> list[str]:
    return distinct(cell.strip() or f"column{index}" for index, cell in enumerate(header))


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

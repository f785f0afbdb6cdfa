"""Tells the new rows of a growing answer from those that only changed in a detail."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

Row = tuple[Any, ...]
MOST_PAIRS = 20_000


def new_rows(before: Sequence[Row], now: Sequence[Row]) -> list[Row]:
    """No row is ever removed, so one that is gone has become the likeliest of those that came."""
    came, gone = _without(now, before), _without(before, now)
    if len(came) * len(gone) > MOST_PAIRS:
        return came[len(gone) :]
    for old in gone[: len(came)]:
        came.remove(max(came, key=lambda row: _likeness(row, old)))
    return came


def _without(rows: Sequence[Row], others: Sequence[Row]) -> list[Row]:
    left = Counter(map(repr, others))  # lists and structs can't be hashed
    kept = []
    for row in rows:
        left[text := repr(row)] -= 1
        if left[text] < 0:
            kept.append(row)
    return kept


def _likeness(first: Row, second: Row) -> float:
    """Earlier columns count for more, since keys come first."""
    return sum(1 / i for i, (a, b) in enumerate(zip(first, second, strict=True), 1) if a == b)

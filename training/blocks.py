"""The format of the files of invented text: blocks of lines that each start with a letter."""

from collections.abc import Iterable
from pathlib import Path


def blocks_in(file: Path) -> list[str]:
    return file.read_text(encoding="utf-8").strip().split("\n\n")


def lines_of(block: str) -> list[tuple[str, str]]:
    """Each line's letter and text, as in "S: Tarn bought Bolt."."""
    return [(line[0], line[2:].strip()) for line in block.strip().splitlines()]


def named_values(cells: Iterable[str]) -> dict[str, str]:
    """Of cells such as "acquirer=Tarn". A flag such as "optional" has an empty value."""
    return {name: value for name, _, value in (cell.partition("=") for cell in cells)}

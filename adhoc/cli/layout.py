"""Lays rows out in a given width. Every cut is marked."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from rich.cells import cell_len, chop_cells, set_cell_size

from adhoc.cli.terminal import one_line

CUT = "…"
GAP = "  "
NARROWEST = 10  # a column that is squeezed further says nothing
WIDEST_PADDING = 200  # so that one long cell does not lengthen every line of a file


@dataclass(frozen=True)
class Table:
    header: list[str]
    rule: str
    body: list[str]
    hidden: tuple[str, ...]
    """The columns for which there was no room."""
    is_cut: bool
    """Whether a cell lost text."""


def lay_out(
    columns: Sequence[str],
    rows: Sequence[Sequence[object]],
    width: int | None,
    height: int = 1,
    numeric: Collection[int] = (),
) -> Table:
    """A cell takes at most `height` lines. With no `width`, nothing is cut."""
    most = width and 4 * width * height  # characters, of which some take no room
    names = [one_line(name) for name in columns]
    texts = [["NULL" if v is None else one_line(str(v)[:most]) for v in row] for row in rows]
    wanted = [max(1, *map(cell_len, column)) for column in zip(names, *texts, strict=True)]
    if width is None:
        widths = [min(each, WIDEST_PADDING) for each in wanted]
    else:
        # Half of a number would be a wrong number.
        whole = [max(cell_len(row[i]) for row in texts or [[""] * len(names)]) for i in numeric]
        least = [min(each, NARROWEST) for each in wanted]
        for index, size in zip(numeric, whole, strict=True):
            least[index] = max(least[index], size)
        widths = _share(wanted, least, width)

    def cells(row: Sequence[str], height: int) -> list[list[str]]:
        return [
            [text] if width is None else _fit(text, size, height)
            for text, size in zip(row, widths, strict=False)
        ]

    fitted = [cells(row, height) for row in texts]
    return Table(
        _lines(cells(names, min(height, 2)), widths, numeric),
        GAP.join("─" * size for size in widths),
        [line for row in fitted for line in _lines(row, widths, numeric)],
        tuple(names[len(widths) :]),
        any(
            CUT in cell[-1] and cell != [text]
            for row, originals in zip(fitted, texts, strict=True)
            for cell, text in zip(row, originals, strict=False)
        ),
    )


def _share(wanted: Sequence[int], least: Sequence[int], width: int) -> list[int]:
    """The widths of as many columns as fit; spare room goes to the narrowest that want more."""
    widths = [min(least[0], width)]
    for size in least[1:]:
        if sum(widths) + len(GAP) * len(widths) + size > width:
            break
        widths.append(size)
    for _ in range(width - sum(widths) - len(GAP) * (len(widths) - 1)):
        if short := [index for index, size in enumerate(widths) if size < wanted[index]]:
            widths[min(short, key=widths.__getitem__)] += 1
    return widths


def _fit(text: str, width: int, height: int) -> list[str]:
    if cell_len(text) <= width:
        return [text]
    if re.fullmatch(r"(https?|file)://\S+", text):
        return [_shortened_address(text, width)]
    lines: list[str] = []
    while len(lines) < height - 1 and cell_len(text) > width:
        piece = chop_cells(text, width)[0]
        space = text.rfind(" ", 0, len(piece) + 1)
        lines.append(text[:space] if space > 0 else piece)
        text = text[len(lines[-1]) :].lstrip()
    return [*lines, text if cell_len(text) <= width else set_cell_size(text, width - 1) + CUT]


def _shortened_address(url: str, width: int) -> str:
    """Keeps what tells sources apart: a web page's host, or a file's name."""
    if url.startswith("file:"):
        return CUT + set_cell_size(url[::-1], width - 1)[::-1]
    rest = url.partition("://")[2].removeprefix("www.")
    return set_cell_size(rest, width - 1).rstrip() + CUT


def _lines(cells: list[list[str]], widths: Sequence[int], numeric: Collection[int]) -> list[str]:
    def padded(index: int, line: int) -> str:
        text = cells[index][line] if line < len(cells[index]) else ""
        padding = " " * (widths[index] - cell_len(text))
        return padding + text if index in numeric else text + padding

    return [
        GAP.join(padded(index, line) for index in range(len(cells))).rstrip()
        for line in range(max(map(len, cells)))
    ]

"""Lays rows out in a given width. Every cut is marked."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from rich.cells import cell_len, chop_cells, set_cell_size

from adhoc.session.text import plain_line

CUT = "…"
GAP = "  "
NARROWEST = 10  # a column that is squeezed further says nothing
WIDEST_PADDING = 200  # so that one long cell does not lengthen every line of a file


@dataclass(frozen=True)
class TableLayout:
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
) -> TableLayout:
    """A cell takes at most `height` lines. With no `width`, nothing is cut."""
    most = width and 4 * width * height  # characters, of which some take no room
    names = [plain_line(name) for name in columns]
    by_column = [
        ["NULL" if value is None else str(value) for value in column]
        for column in zip(*rows, strict=True)
    ] or [[]] * len(names)
    # Values repeat, so each is laid out once.
    texts = [{value: plain_line(value[:most]) for value in set(values)} for values in by_column]
    longest = [max(map(cell_len, own.values()), default=0) for own in texts]
    wanted = [max(1, cell_len(name), size) for name, size in zip(names, longest, strict=True)]
    if width is None:
        widths = [min(each, WIDEST_PADDING) for each in wanted]
    else:
        least = [min(each, NARROWEST) for each in wanted]
        for index in numeric:  # half of a number would be a wrong number
            least[index] = max(least[index], longest[index])
        widths = _share(wanted, least, width)

    def cell(index: int, text: str, height: int) -> list[str]:
        lines = [text] if width is None else _fit(text, widths[index], height)
        lines += [""] * (height - len(lines))
        return [_padded(line, widths[index], index in numeric) for line in lines]

    body, is_cut = [], False
    for index, own in enumerate(texts[: len(widths)]):
        cells = {value: cell(index, text, height) for value, text in own.items()}
        body.append([line for value in by_column[index] for line in cells[value]])
        if width and longest[index] > widths[index]:
            long = (value for value, text in own.items() if cell_len(text) > widths[index])
            is_cut = is_cut or any(CUT in "".join(cells[value]) for value in long)
    header = [cell(index, name, min(height, 2)) for index, name in enumerate(names[: len(widths)])]
    return TableLayout(
        _lines(header, min(height, 2)),
        GAP.join("─" * size for size in widths),
        _lines(body, height),
        tuple(names[len(widths) :]),
        is_cut,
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


def _padded(text: str, width: int, is_number: bool) -> str:
    padding = " " * (width - cell_len(text))
    return padding + text if is_number else text + padding


def _lines(columns: Sequence[Sequence[str]], height: int) -> list[str]:
    """Each row has `height` lines in `columns`, of which it keeps the first and those it uses."""
    lines = (GAP.join(parts).rstrip() for parts in zip(*columns, strict=True))
    return [line for number, line in enumerate(lines) if line or number % height == 0]

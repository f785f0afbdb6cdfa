"""Markup to lines: one for each paragraph, list item and table row."""

from itertools import takewhile

from lxml.etree import iterwalk
from lxml.html import HtmlElement

from adhoc.pages.text import storable

_BLOCKS = {
    *("address", "article", "blockquote", "br", "caption", "dd", "div", "dl", "dt", "hr", "li"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "ol", "p", "pre", "section", "table", "tr", "ul"),
    *("body", "head", "item", "lb", "list", "quote", "row"),  # trafilatura's own
}
_CELLS = ("td", "th", "cell")
_UNSEEN = ("script", "style", "template")
_LONGEST_CELL = 500
"""A table with more than this in one cell lays out a page."""


def lines_of(root: HtmlElement) -> list[str]:
    """A line break in the source is only a space, as in a browser."""
    lines: list[list[str]] = [[]]
    for event, element in iterwalk(root, events=("start", "end", "comment")):
        if element.tag in _BLOCKS:
            lines.append([])
        elif element.tag in _CELLS:
            lines[-1].append(" ")
        if event != "start":
            lines[-1].append("" if element is root else element.tail or "")
        elif element.tag not in _UNSEEN:
            lines[-1].append(element.text or "")
    return [" ".join(words) for pieces in lines if (words := "".join(pieces).split())]


def flatten_rows(root: HtmlElement) -> None:
    """Rewrites each row of a table or definition list as one text that can be read alone."""
    for term in root.xpath(".//dt[following-sibling::*[1][self::dd[not(.//p)]]]"):
        meanings = list(takewhile(lambda sibling: sibling.tag == "dd", term.itersiblings()))
        _set_text(meanings[0], _labelled(_text(term), ", ".join(map(_text, meanings))))
        for used in (term, *meanings[1:]):
            used.drop_tree()
    for table in root.xpath("descendant-or-self::table[not(.//table | .//h1 | .//td/p[2])]"):
        rows = [cells for row in table.iter("tr") if (cells := list(row.iterchildren(*_CELLS)))]
        texts = [[_text(cell) for cell in cells] for cells in rows]
        if all(len(text) <= _LONGEST_CELL for row in texts for text in row):
            _flatten_table(rows, texts)


def _flatten_table(rows: list[list[HtmlElement]], texts: list[list[str]]) -> None:
    headings: list[str] = []
    spanning: dict[int, tuple[str, int]] = {}
    for cells, own, below in zip(rows, texts, [*texts[1:], []], strict=True):
        values = _by_column(cells, own, spanning)
        if len(cells) > 1 and all(cell.tag == "th" for cell in cells):
            headings = values
            line = "" if len(below) == len(values) else "; ".join(filter(None, values))
        elif len(values) == len(headings):
            pairs = zip(headings, values, strict=True)
            line = "; ".join(_labelled(heading, value) for heading, value in pairs if value)
        elif len(values) == 2 and (cells[0].tag == "th" or values[0].endswith(":")):
            line = _labelled(*values)
        else:
            line = "; ".join(filter(None, values))
        # Rows of links stay as they are, so that trafilatura still sees a menu for what it is.
        if line and is_links(cells[0].getparent(), 0.95) and not headings:
            continue
        _set_text(cells[0], line)
        for cell in cells[1:]:
            cell.drop_tree()


def _by_column(
    cells: list[HtmlElement], texts: list[str], spanning: dict[int, tuple[str, int]]
) -> list[str]:
    """A row's texts, with those that reach down into it from rows above."""
    values: list[str] = []

    def take_from_above() -> None:
        while len(values) in spanning:
            text, rows_left = spanning.pop(len(values))
            if rows_left > 1:
                spanning[len(values)] = text, rows_left - 1
            values.append(text)

    for cell, text in zip(cells, texts, strict=True):
        take_from_above()
        height = cell.get("rowspan", "")
        if height.isdecimal() and len(height) < 4 and int(height) > 1:
            spanning[len(values)] = text, int(height) - 1
        values.append(text)
    take_from_above()
    return values


def is_links(element: HtmlElement, share: float) -> bool:
    """Whether links hold more than this share of its text."""
    return sum(map(_length, element.iter("a"))) > share * _length(element)


def _length(element: HtmlElement) -> int:
    return len("".join(element.text_content().split()))


def _labelled(label: str, value: str) -> str:
    return f"{label.rstrip(':')}: {value}" if label and value else label or value


def _text(cell: HtmlElement) -> str:
    return ", ".join(line.rstrip(",") for line in lines_of(cell))


def _set_text(element: HtmlElement, text: str) -> None:
    element.clear(keep_tail=True)
    element.text = storable(text)

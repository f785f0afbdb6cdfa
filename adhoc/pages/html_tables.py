"""HTML's tables and definition lists, rewritten so that each row can be read alone."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

from lxml.html import HtmlElement

from adhoc.model.page import Record
from adhoc.pages.content import Line
from adhoc.pages.fields import Field, field_line
from adhoc.pages.html_lines import CELLS, is_links, lines_of
from adhoc.pages.tables import Cell, Row, lays_out_a_page, table_lines
from adhoc.pages.text import storable, tidy_lines

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_LONGEST_LEAD_IN = 250
_LAYOUT = ".//table | .//h1"


class FlatRows:
    """Puts each row's line in its place in the tree, and keeps its records.

    The main text is picked out afterwards, and `lines` gives the records back to what is left.
    """

    def __init__(self, root: HtmlElement) -> None:
        self._records: dict[str, deque[tuple[Record, ...]]] = defaultdict(deque)
        heading = ""
        for element in list(root.iter(*HEADINGS, "table", "dt")):
            if element.tag == "table":
                self._flatten_table(element, heading)
            elif element.tag == "dt":
                self._flatten_term(element, heading)
            else:
                heading = " ".join(lines_of(element))

    def lines(self, root: HtmlElement) -> list[Line]:
        known = self._records
        return [Line(t, known[t].popleft() if known.get(t) else ()) for t in lines_of(root)]

    def _put(self, line: Line, element: HtmlElement, replaced: Iterable[HtmlElement]) -> None:
        element.clear(keep_tail=True)
        element.text = text = tidy_lines(storable(line.text))
        self._records[text].append(line.records)
        for each in replaced:
            each.drop_tree()

    def _flatten_term(self, term: HtmlElement, heading: str) -> None:
        meanings = list(takewhile(lambda sibling: sibling.tag == "dd", term.itersiblings()))
        if meanings and meanings[0].find(".//p") is None:
            field = " ".join(lines_of(term)), "\n".join(map(_items, meanings))
            line = field_line(field, Record(0, 0, (), heading))
            self._put(line, meanings[0], [term, *meanings[1:]])

    def _flatten_table(self, table: HtmlElement, heading: str) -> None:
        if table.xpath(_LAYOUT):
            return
        elements = [cells for row in table.iter("tr") if (cells := list(row.iterchildren(*CELLS)))]
        rows = list(_grid(elements))
        if lays_out_a_page(rows):
            return
        caption = " ".join(line for each in table.findall("caption") for line in lines_of(each))
        above = list(islice(_lead_ins(table), 3))
        # Where headings are only bold paragraphs, the line above a table is all that it has.
        titles = [text for text in above[:1] if not (heading and text.endswith("."))]
        heading = "\n".join(dict.fromkeys(filter(None, [heading, *titles, caption])))
        for cells, line in zip(elements, table_lines(rows, heading, " ".join(above)), strict=True):
            # Rows of links stay as they are, so that trafilatura still sees a menu for what it is.
            if line.records or not (line.text and is_links(cells[0].getparent(), 0.95)):
                self._put(line, cells[0], cells[1:])


def fields_of(infobox: HtmlElement) -> list[Field]:
    """A row that has no label has an empty one. Pictures are left out, with their captions."""
    rows = (list(row.iterchildren(*CELLS)) for row in infobox.xpath("tr | */tr"))
    return [
        (" ".join(lines_of(cells[0])), "\n".join(map(_items, cells[1:])))
        if len(cells) > 1
        else ("", _items(cells[0]))
        for cells in rows
        if len(cells) > 1 or (cells and cells[0].find(".//img") is None)
    ]


def _items(cell: HtmlElement) -> str:
    return tidy_lines("\n".join(lines_of(cell))) if len(cell) or cell.text else ""


def _lead_ins(table: HtmlElement) -> Iterator[str]:
    """The short paragraphs just above a table, nearest first."""
    for level in (table, *islice(table.iterancestors("div", "figure"), 2)):
        for element in islice(level.itersiblings("*", preceding=True), 6):
            if next(element.iter("table"), None) is not None:
                return
            for text in reversed(lines_of(element)):
                if len(text) > _LONGEST_LEAD_IN:
                    return
                yield text
            if element.tag in HEADINGS:
                return


def _grid(rows: list[list[HtmlElement]]) -> Iterator[Row]:
    """Each row's cells, with those that reach down into it from rows above."""
    reaching: dict[float, tuple[Cell, int]] = {}
    for elements in rows:
        above, reaching = reaching, {}
        placed, column = list(above.values()), 0.0
        for element in elements:
            while column in above:
                column = above[column][0].end
            end = column + _span(element, "colspan")
            cell = Cell(_items(element), column, end, element.tag == "th")
            placed.append((cell, _span(element, "rowspan")))
            column = end
        reaching = {cell.start: (cell, height - 1) for cell, height in placed if height > 1}
        yield sorted((cell for cell, _ in placed), key=lambda cell: cell.start)


def _span(cell: HtmlElement, name: str) -> int:
    stated = cell.get(name, "")
    return max(1, int(stated)) if stated.isdecimal() and len(stated) < 4 else 1

"""A PDF page's words in reading order, judged by where they stand on the paper."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from adhoc.pages.content import Line
from adhoc.pages.tables import Cell, Row, table_lines
from adhoc.pages.text import tidy_lines
from adhoc.pages.wrapping import unwrap

_GUTTER = 1.0
"""The least gap between columns or cells, in heights of the type."""
_WORDS_IN_PROSE = 4
_OTHER_SIZE = 0.15
_WIDEST_SPACING = 2.2
_BULLET = re.compile(r"[^\w\s]|\(?\w{1,2}[.)]")


class Word(NamedTuple):
    text: str
    left: float
    bottom: float
    right: float
    height: float
    starts_line: bool


class PrintedLine(NamedTuple):
    runs: list[Cell]
    """Its stretches of text between wide gaps."""
    height: float
    bottom: float

    def plain_text(self) -> str:
        """Empty for what must be a table's row."""
        return " ".join(run.text for run in self.runs) if len(self.runs) < 3 else ""


def page_lines(printed: Sequence[PrintedLine]) -> list[Line]:
    """Paragraphs and the rows of tables."""
    lines: list[str] = []
    rows: dict[str, Line] = {}
    index = 0
    while index < len(printed):
        block = _block(printed, index)
        if index and _stand_apart(printed[index - 1], block[0]):
            lines.append("")
        index += len(block)
        cells = [line.runs for line in block]
        if len(cells[0]) == 1:
            lines.append(cells[0][0].text)
        elif columns := _prose_columns(cells):
            lines += columns
        else:
            above = next((text for text in reversed(lines[-3:]) if text and text not in rows), "")
            for line in table_lines(cells, "" if above.endswith(".") else above, above):
                rows[text := tidy_lines(line.text)] = line
                lines += ["", text, ""]
    paragraphs = tidy_lines(unwrap("\n".join(lines))).split("\n")
    return [rows.get(text, Line(text)) for text in paragraphs if text]


def _stand_apart(line: PrintedLine, following: PrintedLine) -> bool:
    """As a heading, a footnote or a footer does from the text."""
    is_other_size = abs(following.height - line.height) > _OTHER_SIZE * line.height
    return is_other_size or line.bottom - following.bottom > _WIDEST_SPACING * line.height


def printed_lines(words: Sequence[Word]) -> Iterator[PrintedLine]:
    """PDFium's own line breaks, but for those that it puts round a raised mark."""
    number, numbers = 0, []
    for previous, word in zip([*words[:1], *words], words, strict=False):
        is_level = abs(word.bottom - previous.bottom) < previous.height / 2
        number += word.starts_line and not (is_level and word.left > previous.left)
        numbers.append(number)
    for _, pairs in groupby(zip(numbers, words, strict=True), key=lambda pair: pair[0]):
        line = [word for _, word in pairs]
        runs: list[Cell] = []
        for word in line:
            is_near = runs and word.left - runs[-1].end < _GUTTER * word.height
            if is_near or (len(runs) == 1 and _BULLET.fullmatch(runs[0].text)):
                glue = "" if word.text[0] in ",.;:)" and word.starts_line else " "
                runs[-1] = Cell(runs[-1].text + glue + word.text, runs[-1].start, word.right)
            else:
                runs.append(Cell(word.text, word.left, word.right))
        middle = line[len(line) // 2]
        yield PrintedLine(runs, middle.height, middle.bottom)


def _block(lines: Sequence[PrintedLine], first: int) -> Sequence[PrintedLine]:
    """One plain line, or the lines from `first` on that stand in the same columns."""
    if len(lines[first].runs) == 1:
        return lines[first : first + 1]
    last = lines[first].runs[-1]
    end = first + 1
    for index in range(end, len(lines)):
        runs = lines[index].runs
        if len(runs) > 1 or runs[0].start >= last.start - lines[index].height:
            end = index + 1
        elif runs[0].end > last.start or index - end > 3:
            break
    block = lines[first:end]
    if len(block) == 1:  # a loose line of justified text, or a header
        text = " ".join(run.text for run in block[0].runs)
        return [block[0]._replace(runs=[Cell(text, 0, last.end)])]
    # The left column may go on below the end of the right one.
    is_prose = bool(_prose_columns([line.runs for line in block]))
    while is_prose and end < len(lines):
        if len(lines[end].runs) > 1 or lines[end].runs[0].end > last.start:
            break
        end += 1
    return lines[first:end]


def _prose_columns(rows: Sequence[Row]) -> list[str]:
    """Columns that were drawn across the page, line by line, as one after the other."""
    widest = max(rows, key=len)
    columns: list[list[str]] = [[] for _ in widest]
    for run in (run for row in rows for run in row):
        nearest = min(range(len(widest)), key=lambda n: abs(widest[n].start - run.start))
        columns[nearest].append(run.text)
    # A table's cells are short, or each begin anew.
    is_wordy = all(len(" ".join(c).split()) >= _WORDS_IN_PROSE * len(c) for c in columns)
    flows = is_wordy and any(text[0].islower() for column in columns for text in column[1:])
    return [text for column in columns for text in column] if flows else []

"""Page to passages."""

import re
from collections.abc import Iterator, Sequence

from adhoc.model.page import Page, Passage
from adhoc.values.sentences import sentence_ends

LONGEST = 600
EARLIER = 3  # sentences of context ahead of the one before
HEADING_REACH = 60  # sentences
LONGEST_HEADING = 60
_LINE = re.compile(r"[^\n\f]+")
_LETTER = re.compile(r"[^\W\d_]")
_SENTENCE_END = re.compile(r"[.!?;,][\"”’')\]]*$")

Bounds = Sequence[Sequence[int]]
"""Where each sentence of a page starts and ends."""


def split(page: Page) -> list[Passage]:
    """Every sentence that has a letter in it, in order. None runs across lines."""
    bounds = list(_sentence_bounds(page.text))
    sentences = [page.text[start:end] for start, end in bounds]
    passages = []
    heading, heading_row = "", 0
    for row, (start, _) in enumerate(bounds):
        if row - heading_row > HEADING_REACH:
            heading = ""
        passages.append(
            _passage(page, sentences[max(0, row - EARLIER - 1) : row + 1], start, heading)
        )
        if _is_heading(page.text, bounds, row):
            heading, heading_row = sentences[row], row
    return passages


def passage_at(page: Page, bounds: Bounds, row: int) -> Passage:
    """One of the passages that `split` gives, from their bounds alone."""
    text = page.text
    sentences = [text[start:end] for start, end in bounds[max(0, row - EARLIER - 1) : row + 1]]
    above = range(row - 1, max(-1, row - HEADING_REACH - 1), -1)
    headings = (text[slice(*bounds[each])] for each in above if _is_heading(text, bounds, each))
    return _passage(page, sentences, int(bounds[row][0]), next(headings, ""))


def _passage(page: Page, sentences: Sequence[str], start: int, heading: str) -> Passage:
    before = sentences[-2] if len(sentences) > 1 else ""
    return Passage(page.title, before, sentences[-1], start, heading, tuple(sentences[:-2]))


def _is_heading(text: str, bounds: Bounds, row: int) -> bool:
    """A line that introduces a list, or the first short line after prose.

    Later short lines are taken for the items under it.
    """
    start, end = bounds[row]
    if text[end - 1] == ":":
        return text[end : end + 1] == "\n"
    if end - start > LONGEST_HEADING or _SENTENCE_END.search(text, max(start, end - 4), end):
        return False
    if row == 0:
        return True
    previous_end = bounds[row - 1][1]
    starts_line = "\n" in text[previous_end:start]
    return starts_line and bool(_SENTENCE_END.search(text, previous_end - 4, previous_end))


def _sentence_bounds(text: str) -> Iterator[tuple[int, int]]:
    for match in _LINE.finditer(text):
        line, start = match[0], 0
        for end in _within_limit(line):
            piece = line[start:end].lstrip()
            if _LETTER.search(piece):
                offset = match.start() + end - len(piece)
                yield offset, offset + len(piece.rstrip())
            start = end


def _within_limit(line: str) -> Iterator[int]:
    """Where the line's sentences end, and where over-long ones are best cut."""
    start = 0
    for end in sentence_ends(line):
        while end - start > LONGEST:
            low, high = start + LONGEST // 3, start + LONGEST
            cuts = (line.rfind(mark, low, high) + len(mark) for mark in (". ", "; ", ", ", " "))
            start = next((cut for cut in cuts if cut > low + 1), high)
            yield start
        yield end
        start = end

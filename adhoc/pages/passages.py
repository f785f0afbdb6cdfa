"""Page to passages."""

import re
from collections.abc import Iterator

from adhoc.model.page import Page, Passage
from adhoc.pages.sentences import sentence_ends

LONGEST = 600
_LINE = re.compile(r"[^\n\f]+")
_LETTER = re.compile(r"[^\W\d_]")


def split(page: Page) -> list[Passage]:
    """Every sentence that has a letter in it, in order. None runs across lines."""
    passages = []
    before = ""
    for match in _LINE.finditer(page.text):
        line, start = match[0], 0
        for end in _within_limit(line):
            piece = line[start:end].lstrip()
            if _LETTER.search(piece):
                sentence = piece.rstrip()
                offset = match.start() + end - len(piece)
                passages.append(Passage(page.title, before, sentence, offset))
                before = sentence
            start = end
    return passages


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

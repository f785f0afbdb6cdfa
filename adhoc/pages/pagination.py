"""Undoes a printed document's pages: their numbers, running headers and cut sentences."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from adhoc.pages.content import Line
from adhoc.pages.sentences import sentence_ends

_EDGE = 3
"""How many lines at the top and the foot of a page may be its header and footer."""
_LONGEST_HEADER = 120
_PAGE_NUMBER = re.compile(
    r"\W*(?:page )?(?:(?:[a-z]-)?\d{1,3}(?: ?(?:of|/) ?\d+)?|[ivx]{1,5})\W*|table of contents"
    r"|.{0,80}(?:\||\bpage) \d{1,3}(?: of \d+)?|\d{1,3} \|.{0,80}",
    re.IGNORECASE,
)
_FOOTNOTE = re.compile(r"(?:\(?\d{1,2}\)?|[*†‡]+) ?[A-Z]")
_STOP = re.compile(r"""[.!?:;]["'”’)\]]*$""")
_OPEN_END = re.compile(r"(?:[,$€£-]|\b(?:an?|and|at|by|for|from|in|of|on|the|to|with))$")
_PLAIN_WORD = re.compile(r"\b[a-z]+\b")
_BULLETS = "•·▪●◦("

Pages = Sequence[list[Line]]


def drop_running_lines(pages: Pages) -> None:
    """The first page keeps its header, which often names the company."""
    if len(pages) < 2:
        return
    counts = Counter(key for page in pages for key in {*map(_key, page[:_EDGE] + page[-_EDGE:])})
    often = max(2 if len(pages) < 5 else 3, len(pages) // 4)

    def is_running(line: Line) -> bool:
        if len(line.text) > _LONGEST_HEADER:
            return False
        is_sentence = _STOP.search(line.text) and _is_prose(line.text)
        repeats = counts[_key(line)] >= often and not is_sentence and not line.records
        return repeats or bool(_PAGE_NUMBER.fullmatch(line.text))

    for number, page in enumerate(pages):
        for edge in (-1, 0) if number else (-1,):
            for _ in range(_EDGE):
                if page and is_running(page[edge]):
                    del page[edge]


def _key(line: Line) -> str:
    """The same on each page, whatever the page's number at its start or end."""
    return re.sub(r"^\d{1,3}\b\W*|\W*\b\d{1,3}$", "", line.text[: _LONGEST_HEADER + 1])


def mend_sentences(pages: Pages) -> None:
    """A sentence that runs over a page's end goes whole on the page where it starts."""
    for page, following in pairwise(pages):
        last = len(page) - 1
        while last > 0 and _FOOTNOTE.match(page[last].text):
            last -= 1
        if page and following and _runs_on(page[last], following[0]):
            start, rest = page[last].text, following[0].text
            end = sentence_ends(rest)[0]
            glue = "" if re.search(r"\w-$", start[-2:]) else " "
            if not glue and rest[0].islower():
                start = start[:-1]
            page[last] = Line(start + glue + rest[:end].strip())
            following[:1] = [Line(rest[end:])] if rest[end:].strip() else []


def _runs_on(line: Line, following: Line) -> bool:
    start, rest = line.text[-300:], following.text
    if line.records or following.records:
        return False
    if _STOP.search(start):  # It may be an abbreviation's.
        joined = f"{start} {rest[:80]}"
        return (
            start.endswith(".")
            and len(start) + 1 not in sentence_ends(joined)
            and (rest[0].islower() or bool(_STOP.search(rest)))
            and rest[0] not in _BULLETS
        )
    if rest[0].islower() or _OPEN_END.search(start):
        return True
    return bool(_is_prose(start) and _STOP.search(rest) and rest[0] not in _BULLETS)


def _is_prose(text: str) -> bool:
    return len(_PLAIN_WORD.findall(text)) >= 4

"""Undoes a printed document's pages: their numbers, running headers and cut sentences."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TypeVar

from adhoc.pages.content import Line
from adhoc.pages.wrapping import FINAL_STOP
from adhoc.values.sentences import sentence_ends

_EDGE = 3
"""How many lines at the top and the foot of a page may be its header and footer."""
_LONGEST_HEADER = 120
_PAGE_NUMBER = re.compile(
    r"\W*(?:page )?(?:(?:[a-z]-)?\d{1,3}(?: ?(?:of|/) ?\d+)?|[ivx]{1,5})\W*|table of contents"
    r"|.{0,80}(?:\||\bpage) \d{1,3}(?: of \d+)?|\d{1,3} \|.{0,80}",
    re.IGNORECASE,
)
_FOOTNOTE = re.compile(r"(?:\(?\d{1,2}\)?|[*†‡]+) ?[A-Z]")
_OPEN_END = re.compile(r"(?:[,$€£-]|\b(?:an?|and|at|by|for|from|in|of|on|the|to|with))$")
_PLAIN_WORD = re.compile(r"\b[a-z]+\b")
_AMOUNT = re.compile(r"[$€£¥] ?\d")
_BULLETS = "•·▪●◦("

T = TypeVar("T")


def plain_text(line: Line) -> str:
    return "" if line.records else line.text


def drop_running_lines(pages: Sequence[list[T]], text_of: Callable[[T], str]) -> None:
    """The first page keeps its header, which often names the company.

    `text_of` is empty for a line that must stay, such as a table's.
    """
    if len(pages) < 2:
        return
    edges = ({_key(text_of(line)) for line in page[:_EDGE] + page[-_EDGE:]} for page in pages)
    counts = Counter(key for keys in edges for key in keys)
    often = max(2 if len(pages) < 5 else 3, len(pages) // 4)

    def is_running(text: str) -> bool:
        if not 0 < len(text) <= _LONGEST_HEADER:
            return False
        repeats = counts[_key(text)] >= often and not _is_prose(text, 6)
        return (repeats and not text.endswith(":")) or bool(_PAGE_NUMBER.fullmatch(text))

    for number, page in enumerate(pages):
        for edge in (-1, 0) if number else (-1,):
            for _ in range(_EDGE):
                if page and is_running(text_of(page[edge])):
                    del page[edge]


def _key(text: str) -> str:
    """The same on each page, whatever the page's number at its start or end."""
    return re.sub(r"^\d{1,3}\b\W*|\W*\b\d{1,3}$", "", text[: _LONGEST_HEADER + 1])


def mend_sentences(pages: Sequence[list[Line]]) -> None:
    """A sentence that runs over a page's end goes whole on the page where it starts."""
    for page, following in pairwise(pages):
        if not (page and following):
            continue
        # Words in lower case go on from the page before, whatever stands between.
        starts = (n for n, line in enumerate(following[:_EDGE]) if not _may_be_running_line(line))
        first = next(starts, 0)
        first *= following[first].text[0].islower()
        is_sure = following[first].text[0].islower()
        last = _last_of_text(page, past_footers=is_sure)
        if _runs_on(page[last], following[first]):
            start, rest = page[last].text, following[first].text
            end = sentence_ends(rest)[0]
            glue = "" if re.fullmatch(r"\w-", start[-2:]) else " "
            if not glue and is_sure:
                start = start[:-1]
            page[last] = Line(start + glue + rest[:end].strip())
            following[first : first + 1] = [Line(rest[end:])] if rest[end:].strip() else []


def _last_of_text(page: Sequence[Line], past_footers: bool) -> int:
    """The line above the footnotes, or above a footer too if that line is unfinished."""
    body = [n for n in range(len(page))[-2 * _EDGE :] if not _FOOTNOTE.match(page[n].text)]
    prose = [n for n in body if not _may_be_running_line(page[n])]
    if past_footers and prose and not FINAL_STOP.search(page[prose[-1]].text):
        return prose[-1]
    return body[-1] if body else len(page) - 1


def _may_be_running_line(line: Line) -> bool:
    """Whether it may be a header or footer that does not repeat."""
    text = line.text
    return len(text) < _LONGEST_HEADER / 2 and not (
        text[0].islower() or _is_prose(text) or _OPEN_END.search(text) or _AMOUNT.search(text)
    )


def _runs_on(line: Line, following: Line) -> bool:
    start, rest = line.text[-300:], following.text
    if line.records or following.records:
        return False
    if not (rest[0].islower() or FINAL_STOP.search(rest)) or rest[0] in _BULLETS:
        return bool(_OPEN_END.search(start))
    if FINAL_STOP.search(start):  # It may be an abbreviation's.
        return start[-1] == "." and len(start) + 1 not in sentence_ends(f"{start} {rest[:80]}")
    return rest[0].islower() or bool(_OPEN_END.search(start)) or _is_prose(start)


def _is_prose(text: str, plain_words: int = 4) -> bool:
    return len(_PLAIN_WORD.findall(text)) >= plain_words

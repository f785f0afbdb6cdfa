"""What a format's reader gives, and how it becomes a page's text and records."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

from adhoc.model.page import PAGE_BREAK, Page, Record
from adhoc.pages.text import tidy_lines

Cells = tuple[tuple[str, str], ...]


class Line(NamedTuple):
    """A paragraph, heading, list item or table row."""

    text: str
    records: tuple[Record, ...] = ()
    """Their offsets are set when the page is put together."""


BREAK = Line(PAGE_BREAK)
"""Ends a page, slide or sheet."""


@dataclass(frozen=True, slots=True)
class PageContent:
    lines: Sequence[Line]
    title: str = ""
    published: date | None = None
    subject: str = ""
    parts: tuple[str, ...] = ()
    gaps: tuple[str, ...] = ()


def stated(text: str, cells: Cells, about: str = "", held_on: str = "") -> Line:
    return Line(text, (Record(0, 0, cells, held_on=held_on, about=about),))


def to_page(content: PageContent, given: Page) -> Page:
    """What the content does not say about itself is taken from `given`."""
    pieces: list[str] = []
    records: list[Record] = []
    start = 0
    for line in content.lines:
        if line == BREAK:
            piece = PAGE_BREAK
        elif text := tidy_lines(line.text):
            records += [each._replace(start=start, end=start + len(text)) for each in line.records]
            piece = f"{text}\n"
        else:
            continue
        pieces.append(piece)
        start += len(piece)
    return replace(
        given,
        title=content.title or given.title,
        text="".join(pieces).removesuffix("\n"),
        published=content.published or given.published,
        subject=content.subject,
        records=tuple(records),
        parts=content.parts,
        gaps=given.gaps + content.gaps,
    )

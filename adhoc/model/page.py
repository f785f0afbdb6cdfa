"""Text on its way from a source to an extractor: document, page, passage."""

import hashlib
import json
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple
from urllib.parse import quote

PAGE_BREAK = "\f"


@dataclass(frozen=True, slots=True)
class Document:
    """What a corpus or a server gave, not parsed yet."""

    url: str
    body: str | bytes
    media_type: str = "text/plain"
    """As in a Content-Type header, so it may carry a charset."""
    title: str = ""
    published: date | None = None
    id: str = ""
    """Its name within a corpus."""
    corpus: str | None = None
    """The path of the local corpus that holds it; None for the web."""
    gaps: tuple[str, ...] = ()
    """Passed on to its page."""

    def told_apart(self) -> "Document":
        """With its id in its address, for when others of its corpus have the same address."""
        if self.id == self.url:
            return self
        return replace(self, url=address_within(self.url, f"corpus-id={quote(self.id)}"))


class Record(NamedTuple):
    """What a page states as structure: an infobox's or a table's row, or a tagged fact."""

    start: int
    end: int
    """Where its line stands in the page's text. That line is its quote, and others may share it."""
    cells: tuple[tuple[str, str], ...]
    """Each label, with its value. A value that is a list has one item a line."""
    heading: str = ""
    """The caption or heading that it stands under."""
    held_on: str = ""
    """The ISO date for which it speaks, where the structure gives one."""
    about: str = ""
    """The company that the structure itself assigns it to: its infobox's, or the filer."""
    unit: str = ""
    """The scale or currency that its table states once, such as "$ in millions"."""
    past: bool = False
    """It is in the infobox of a company that no longer exists."""


@dataclass(frozen=True, slots=True)
class Page:
    """A document's text: one paragraph a line, and PAGE_BREAK after each page or slide."""

    url: str
    title: str
    text: str
    published: date | None = None
    id: str = ""
    corpus: str | None = None
    rough: bool = False
    """Good enough to rank, not to quote: parse its document again before reading it."""
    subject: str = ""
    """The company that its structure says it is by or about: a filer, or an infobox's."""
    records: tuple[Record, ...] = ()
    parts: tuple[str, ...] = ()
    """How an address names each part that a PAGE_BREAK ends, as "slide=3". Empty for a PDF."""
    gaps: tuple[str, ...] = ()
    """What could not be read, once for each case, as a plural: "PDF pages with no text"."""

    @property
    def version(self) -> int:
        """Changes when its text or a record does."""
        return _digest(self.text + self.structure)

    def address(self, offset: int) -> str:
        """Its address, with the page, slide or sheet in which an offset of its text lies."""
        if PAGE_BREAK not in self.text:
            return self.url
        number = self.text.count(PAGE_BREAK, 0, offset)
        return address_within(self.url, self.parts[number] if self.parts else f"page={number + 1}")

    @property
    def structure(self) -> str:
        """Its subject, records and parts as JSON, to be stored with its text. Empty if none."""
        fields = (self.subject, self.records, self.parts)
        return json.dumps(fields) if any(fields) else ""

    def with_structure(self, structure: str | None) -> "Page":
        if not structure:
            return self
        subject, rows, parts = json.loads(structure)
        records = (Record(a, b, tuple(map(tuple, cells)), *rest) for a, b, cells, *rest in rows)
        return replace(self, subject=subject, records=tuple(records), parts=tuple(parts))


def address_within(url: str, part: str) -> str:
    return f"{url}{'&' if '#' in url else '#'}{part}"


@dataclass(frozen=True, slots=True)
class Skipped:
    """A document that could not be had or read."""

    url: str
    reason: str


@dataclass(frozen=True, slots=True)
class Passage:
    """A sentence, with the one before it and the page's title as context."""

    title: str
    before: str
    sentence: str
    start: int = 0
    """Where the sentence starts in the page's text."""
    heading: str = ""
    """The heading of its section or list."""
    earlier: tuple[str, ...] = ()
    """A few sentences ahead of `before`, in the page's order."""

    @property
    def text(self) -> str:
        return f"{self.title}\n{self.before}\n{self.sentence}"

    @property
    def digest(self) -> int:
        """The same for the same text and context on any page; fits a signed 64-bit column."""
        return _digest("\n".join((self.heading, *self.earlier, self.text)))


def _digest(text: str) -> int:
    raw = hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(raw, signed=True)


def is_reserved(url: str) -> bool:
    """Whether a page is in the fifth that is kept for benchmarks and never trained on."""
    return int(hashlib.sha1(url.encode(), usedforsecurity=False).hexdigest(), 16) % 5 == 0

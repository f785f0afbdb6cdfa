"""Text on its way from a source to an extractor: document, page, passage."""

import hashlib
from dataclasses import dataclass
from datetime import date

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


@dataclass(frozen=True, slots=True)
class Record:
    """What a page states as structure: an infobox's or a table's row, or a tagged fact."""

    start: int
    end: int
    """Where its line stands in the page's text. That line is its quote."""
    cells: tuple[tuple[str, str], ...]
    """Each label, with its value."""
    heading: str = ""
    """The caption or heading that it stands under."""
    held_on: str = ""
    """The ISO date for which it speaks, where the structure gives one."""


@dataclass(frozen=True, slots=True)
class Page:
    """A document's text: one paragraph a line, and PAGE_BREAK after each page of a PDF."""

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

    @property
    def version(self) -> int:
        """Changes when its text does."""
        return _digest(self.text)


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

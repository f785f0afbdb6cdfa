"""What an extractor found, and the typed mention that it becomes on a page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

Value = str | int | float | bool | date | None


@dataclass(frozen=True, slots=True)
class Finding:
    """An extractor's raw answer for one fact that a passage's sentence completes."""

    spans: Mapping[str, str]
    """Column name to text copied from the passage, or to one of an ENUM's values."""
    confidence: float
    patterns: Sequence[str] = ()
    """The patterns that matched, where patterns found it. It counts while one of them exists."""


@dataclass(frozen=True, slots=True)
class Mention:
    """One statement of a fact on one page."""

    relation: str
    values: Mapping[str, Value]
    """By the column names of the relation's view, such as `date`, `date_text` and `currency`."""
    confidence: float
    quote: str
    url: str
    """The page's address, with `#page=N` in a PDF."""
    page_url: str
    published: date | None
    context: frozenset[str]
    """The stems of the title, the opening paragraph and the quoted one, for about()."""
    story: int
    """Equal for copies of one story."""
    corpus: str | None = None
    patterns: Sequence[str] = ()
    """Its finding's."""

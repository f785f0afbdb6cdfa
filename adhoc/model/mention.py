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
    present: bool | None = None
    """Whether it is told as true at the time of writing. None if the extractor does not say."""
    follows: str = ""
    """For a follow-up such as "The deal closed in May", the earlier sentence that has the keys."""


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
    held_on: date | None = None
    """The day, or the first day of the month or year, for which it speaks. None if unknown."""
    present: bool = False
    """It is told as true at the time of writing, so on an undated page it is likely recent."""
    stated: bool = False
    """It comes from a labelled field, such as an infobox row, and not from prose."""
    key_context: frozenset[str] | None = None
    """For a relation with ABOUT, the stems that describe those keys or the fact itself."""
    sentence: str = ""
    """The sentence that was read. Empty when it is the whole quote."""


@dataclass(frozen=True, slots=True)
class PageRead:
    """What was read of one page for one relation, which supersedes the older mentions of it."""

    page_url: str
    version: int
    """The page's. Mentions of any relation from another version stop counting."""
    relation: str
    extractor: str
    """Its version. Mentions that another version made from these sentences stop counting."""
    sentences: Sequence[str] = ()
    text: str = ""
    """The page's, if at hand. A mention of another version stays while its sentence is in it."""

"""What the engine asks of a search backend, and what it gets back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Protocol, runtime_checkable

from adhoc.model.demand import DateRange
from adhoc.model.errors import AdhocError
from adhoc.model.name_link import NameLink
from adhoc.model.page import Document
from adhoc.model.relation import ColumnType


@dataclass(frozen=True, slots=True)
class KeywordQuery:
    """The name as a phrase, and every word of the topics, and any one of the keywords.

    All of it is plain text: nothing in it acts as an operator. A part left empty asks nothing.
    """

    name: str | None = None
    topics: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    dates: DateRange = field(default_factory=DateRange)


@dataclass(frozen=True, slots=True)
class Hit:
    url: str
    title: str = ""
    snippet: str = ""
    """Plain text, good for ranking the hit but not for quoting."""
    published: date | None = None
    document: Document | None = None
    """Given when the backend has the whole text, so that nothing needs fetching."""
    links: tuple[NameLink, ...] = ()
    """The names that a register gives its company: redirects, tickers and former names."""


@dataclass(frozen=True, slots=True)
class Results:
    """One page of hits, best first."""

    hits: tuple[Hit, ...] = ()
    cursor: str | None = None
    """Gives the next page of the same query, also in another process; None after the last."""
    total: int | None = None
    """How many pages match in all, where the backend counts them."""
    warning: str | None = None
    """Why hits may be missing from an answer that is only partial."""


@dataclass(frozen=True, slots=True)
class Capabilities:
    phrases: bool = False
    any_of: bool = False
    """When false, the backend is given one keyword at a time."""
    dates: bool = False
    paging: bool = False
    hit_counts: bool = False
    interval: float = 0.0
    """The least seconds from the start of one request to the start of the next."""
    concurrency: int = 1
    local: bool = False
    """No query leaves this machine."""
    private: bool = False
    """Its pages are the user's own, so names found only there never go to another backend."""
    paid: bool = False
    """Each request spends the user's credits."""


class SearchError(AdhocError):
    """A search got no answer, which is never the same as no hits."""

    def __init__(self, message: str, *, final: bool = False, retry_after: float | None = None):
        super().__init__(message)
        self.final = final
        """No other search will fare better: give the backend up for this run."""
        self.retry_after = retry_after
        """Seconds for which to leave the backend alone, after which this search may succeed.

        None when repeating this search cannot help.
        """


@runtime_checkable
class SearchBackend(Protocol):
    """Pacing and retrying are the caller's job: one call of `search` is one request."""

    @property
    def name(self) -> str:
        """Tells this backend from the others in a run, and is safe to show and store."""

    @property
    def capabilities(self) -> Capabilities: ...

    async def search(self, query: KeywordQuery, cursor: str | None = None) -> Results:
        """One page of hits, or SearchError."""

    def describe(self, query: KeywordQuery) -> str:
        """The text that `search` would send. Does no I/O."""

    async def aclose(self) -> None:
        """Let go of connections. A later search opens new ones."""


@runtime_checkable
class Register(Protocol):
    """A backend that can go straight to a name's own page, with no search."""

    @property
    def names_at_once(self) -> int:
        """The most names for one call of `look_up`."""

    async def look_up(
        self, names: Sequence[str], kind: ColumnType = ColumnType.COMPANY
    ) -> Mapping[str, Sequence[Hit]]:
        """The own pages of those names that have one, or SearchError.

        The names come as written. The caller paces it like a search; if it makes several
        requests, it spaces them itself.
        """


def cursor_number(cursor: str | None, first: int = 0) -> int:
    """The offset or page number that a cursor stands for."""
    if cursor is None:
        return first
    if not (cursor.isdecimal() and len(cursor) < 10):
        raise SearchError(f"{cursor!r} is not a cursor that this search gave out")
    return int(cursor)

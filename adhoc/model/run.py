"""The record of one statement's gathering."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto


class Stop(StrEnum):
    DEADLINE = auto()
    EXHAUSTED = auto()
    LIMIT = auto()
    INTERRUPTED = auto()
    FAILED = auto()


class Reach(StrEnum):
    """How far the search for one name got."""

    FOUND = auto()
    NOT_FOUND = auto()
    NOT_REACHED = auto()
    AMBIGUOUS = auto()
    FAILED = auto()


@dataclass(frozen=True, slots=True)
class Coverage:
    relation: str
    name: str
    status: Reach
    matched: str | None = None
    """The entity that the name was taken for."""
    candidates: tuple[str, ...] = ()
    """The entities that an ambiguous name fits."""


@dataclass(frozen=True, slots=True)
class SearchRecord:
    """One request to one backend."""

    backend: str
    relation: str
    query: str
    cursor: str | None
    """Where the next page of results starts; None after the last."""
    urls: tuple[str, ...] = ()
    error: str | None = None


@dataclass(frozen=True, slots=True)
class PageRecord:
    """One attempt to get a page."""

    url: str
    status: str
    """`ok`, `empty` or `failed`."""
    error: str | None = None
    etag: str | None = None
    last_modified: str | None = None


@dataclass(frozen=True, slots=True)
class RunRecord:
    """A row of `runs`."""

    run_id: int
    statement: str
    started: datetime
    seconds: float
    stop_reason: Stop
    pages_seen: int
    pages_read: int
    new_facts: int

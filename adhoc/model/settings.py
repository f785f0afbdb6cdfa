"""The settings of a session, the same object for the command line, Python and the workers."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from enum import StrEnum, auto
from pathlib import Path

from platformdirs import user_cache_path, user_data_path


class Strategy(StrEnum):
    PASSAGES = auto()  # the best passage of any page first
    PAGES = auto()  # the thesis: rank the pages, then read whole ones
    SEARCH = auto()  # whole pages, in the order of the search results


def _folder_in(variable: str) -> Path | None:
    return Path(text) if (text := os.environ.get(variable)) else None


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`adhoc.session.settings.load_settings` makes one from options, variables and files.

    The folders belong to the machine, so they follow its variables even in a process that loads
    no settings, such as a cluster's worker.
    """

    db: Path = Path("adhoc.duckdb")
    corpora: tuple[Path, ...] = ()
    searches: tuple[str, ...] = field(default=(), repr=False)  # a URL may hold a password
    """NAME[=URL] each. With no corpus and no search, the default searches are used."""
    within: float = 30.0
    strategy: Strategy = Strategy.PASSAGES
    extractor: str = "neural"
    allow_private: bool = False
    format: str = "table"
    contact: str = ""
    max_paid: int = 50
    """The most requests of one run that spend the user's credits."""
    llm_url: str = field(default="", repr=False)
    llm_model: str = ""
    base_model: Path | None = field(default_factory=lambda: _folder_in("ADHOC_BASE_MODEL"))
    cache_dir: Path = field(
        default_factory=lambda: _folder_in("ADHOC_CACHE_DIR") or user_cache_path("adhoc")
    )
    data_dir: Path = field(
        default_factory=lambda: _folder_in("ADHOC_DATA_DIR") or user_data_path("adhoc")
    )
    origins: Mapping[str, str] = field(default_factory=dict, compare=False)
    """Where each setting that is not at its default came from, by the name that users write."""


_own: ContextVar[Settings | None] = ContextVar("settings", default=None)
_in_use: list[Settings] = []


def current_settings() -> Settings:
    """The settings of the command or statement under way, for its folders and its model.

    A thread that has no context of its own, such as a pool's, gets those of the latest one.
    """
    return _own.get() or next(iter(_in_use[-1:]), None) or Settings()


@contextmanager
def using(settings: Settings) -> Iterator[None]:
    earlier = _own.get()
    _own.set(settings)
    _in_use.append(settings)
    try:
        yield
    finally:
        _in_use.remove(settings)
        _own.set(earlier)

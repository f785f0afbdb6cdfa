"""The choices that hold for a whole session."""

from dataclasses import dataclass
from enum import StrEnum, auto
from pathlib import Path


class Strategy(StrEnum):
    PASSAGES = auto()  # the best passage of any page first
    PAGES = auto()  # the thesis: rank the pages, then read whole ones
    SEARCH = auto()  # whole pages, in the order of the search results


@dataclass(frozen=True)
class Options:
    corpora: tuple[Path, ...] = ()
    searches: tuple[str, ...] = ()
    """NAME[=URL] each. With no corpus and no search, the default searches are used."""
    within: float = 30.0
    strategy: Strategy = Strategy.PASSAGES
    extractor: str = "neural"
    allow_private: bool = False

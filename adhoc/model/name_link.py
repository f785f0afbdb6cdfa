"""Evidence that two names stand for one company."""

from dataclasses import dataclass
from enum import StrEnum, auto


class LinkKind(StrEnum):
    LEGAL = auto()
    SHORT = auto()
    TRADING = auto()
    FORMER = auto()
    TICKER = auto()
    REDIRECT = auto()


@dataclass(frozen=True, slots=True)
class NameLink:
    name: str
    """The company's present, usual name, as far as this source tells."""
    other: str
    kind: LinkKind
    """What `other` is to `name`."""
    quote: str
    url: str
    corpus: str | None = None

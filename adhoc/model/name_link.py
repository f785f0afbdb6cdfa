"""Evidence about the names of one company, and what a user's name was taken to mean."""

from collections.abc import Collection
from dataclasses import dataclass, field
from enum import StrEnum, auto


class LinkKind(StrEnum):
    USUAL = auto()
    """`other` is `name` again, and the source is the company's own entry, titled so."""
    LEGAL = auto()
    REDIRECT = auto()
    FORMER = auto()
    TRADING = auto()
    SHORT = auto()
    OPENING = auto()
    """`other` starts `name` or is its initials. It is SHORT if facts show it to be a company's."""
    TICKER = auto()
    SAME_EVENT = auto()
    """`other` starts `name`, and they stand in equal facts, in a column that IDENTIFIES."""
    SAME_FACT = auto()
    """`other` is short for `name`, and they stand in equal facts."""
    RELATED = auto()
    """`other` is another company: an owner, a forerunner or the other party to a fact."""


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
    year: int | None = None
    """For an entry, the latest year that it tells of."""
    also_on: Collection[str] = field(default=(), compare=False)
    """Further pages that say the same, so that a much-told link is weighed only once."""

    @property
    def pages(self) -> set[str]:
        return {self.url, *self.also_on}


@dataclass(frozen=True, slots=True)
class NameMatch:
    """The company that a user's name stands for."""

    entity: str | None = None
    """The name under which it is shown. None if no company fits, or several do."""
    names: tuple[str, ...] = ()
    """Its other names that are worth a search, the usual one first."""
    public: tuple[str, ...] = ()
    """Those of `names` that no local corpus is needed to know, which may go to the web."""
    candidates: tuple[str, ...] = ()
    """The companies that fit, when there are several."""
    guessed: bool = False
    """No source gives the name; it only resembles one of the entity's."""

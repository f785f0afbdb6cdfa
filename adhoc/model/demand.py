"""What a statement wants gathered."""

from dataclasses import dataclass
from datetime import date

from adhoc.model.relation import Relation


@dataclass(frozen=True, slots=True)
class DateRange:
    """Inclusive bounds on when a page was published."""

    first: date | None = None
    last: date | None = None
    needs_date: bool = False
    """The bounds are on `published` itself, so a page with no date is of no use."""

    def admits(self, published: date | None) -> bool:
        if published is None:
            return not self.needs_date
        return (self.first or date.min) <= published <= (self.last or date.max)


@dataclass(frozen=True, slots=True)
class Name:
    """A value that is wanted in one column."""

    column: str
    text: str


@dataclass(frozen=True, slots=True)
class NameQuery:
    """SQL for the values that one other side of a join offers for a column."""

    column: str
    sql: str
    """Gives a spelling for each row of that side, in the text column `name`."""
    grows: bool = True
    """False when it reads only the user's own tables or files, so that one run is enough."""
    origin: tuple[str, str] | None = None
    """The relation and the column whose values it gives, where they are those of just one."""


@dataclass(frozen=True, slots=True)
class Demand:
    """One use of a relation in a statement."""

    relation: Relation
    open: bool = True
    """Facts about any name can reach the answer, so searches without a name are worth sending."""
    names: tuple[Name, ...] = ()
    name_queries: tuple[NameQuery, ...] = ()
    topics: tuple[str, ...] = ()
    """The texts of about(), all of which must hold."""
    dates: DateRange = DateRange()
    detail: str = ""
    """The column of `companies` that it is to fill, where not every fact can."""

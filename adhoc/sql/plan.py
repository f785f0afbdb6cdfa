"""What the planner hands to the engine."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from adhoc.model.demand import Demand
from adhoc.sql.tokens import parameters_in


@dataclass(frozen=True, slots=True)
class StopTest:
    """Gathering can end as soon as `sql` gives a count of `rows`."""

    sql: str
    rows: int


@dataclass(frozen=True, slots=True)
class ShownFilter:
    """One condition of the statement, for EXPLAIN."""

    text: str
    steers: bool


class Gap(StrEnum):
    MISSING = "is missing"
    BARE_YEAR = "is only a year"  # which could have passed the filter
    LAPSED = "is unknown, since no recent page confirms it or another names a successor"


@dataclass(frozen=True, slots=True)
class Dropped:
    """`sql` counts the facts that a filter left out for want of a value."""

    noun: str
    column: str
    reason: Gap
    sql: str


@dataclass(frozen=True, slots=True)
class Repeats:
    """`sql` counts the rows of a user's list that name an entity again, and so repeat its facts."""

    table: str
    sql: str


@dataclass(frozen=True, slots=True)
class PeopleJoin:
    """For each joined fact of `relation`, `sql` gives its person, their companies and its stems."""

    relation: str
    sql: str


@dataclass(frozen=True, slots=True)
class CurrencyCheck:
    """SQL for the currencies of a column: among all facts, and among those behind the answer."""

    column: str
    stored_sql: str
    answer_sql: str


@dataclass(frozen=True, slots=True)
class SavedNames:
    """The columns of a user's table into which a statement puts names."""

    table: tuple[str, ...]
    kinds: Mapping[int | str, str]
    """By a column's place or name."""


@dataclass(frozen=True, slots=True)
class Caveats:
    """What the summary should say about the answer."""

    aggregates: bool = False
    joins_people: bool = False
    currencies: tuple[CurrencyCheck, ...] = ()
    dropped: tuple[Dropped, ...] = ()
    repeats: tuple[Repeats, ...] = ()
    people: tuple[PeopleJoin, ...] = ()


@dataclass(frozen=True, slots=True)
class Plan:
    sql: str
    """What DuckDB runs for the answer."""
    params: Mapping[str, object] = field(default_factory=dict)
    returns_rows: bool = True
    repeatable: bool = True
    """Running it again changes nothing but the file or table that it replaces."""
    edits_facts: bool = False
    """It may write to aliases, rejected, corrections, additions or patterns."""
    claims: str | None = None
    """A name of ours that has to give way while the statement runs."""
    saves: SavedNames | None = None
    """What mark_saved_names has to do once the statement has run."""
    demands: tuple[Demand, ...] = ()
    """Empty when there is nothing to gather."""
    stop: StopTest | None = None
    stream_sql: str | None = None
    """The answer so far, when later facts can only add rows to it."""
    filters: tuple[ShownFilter, ...] = ()
    caveats: Caveats = Caveats()

    @property
    def needs_extractor(self) -> bool:
        """A learned relation is read by its patterns."""
        return any(not demand.relation.learned for demand in self.demands)

    def params_for(self, sql: str) -> dict[str, object]:
        """What to bind to any SQL of this plan: DuckDB refuses a parameter that is not used."""
        return parameters_in(sql, self.params)

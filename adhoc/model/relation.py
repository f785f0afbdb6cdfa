"""A relation, as CREATE RELATION declares it or LEARN RELATION finds it."""

import hashlib
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import cached_property

SUMMARY_KEY = "company"
"""The first column of a summary view."""


class ColumnType(StrEnum):
    COMPANY = auto()
    PERSON = auto()
    PLACE = auto()
    TEXT = auto()
    INTEGER = auto()
    YEAR = auto()
    DATE = auto()
    MONEY = auto()
    ENUM = auto()

    @property
    def is_entity(self) -> bool:
        return self in (ColumnType.COMPANY, ColumnType.PERSON, ColumnType.PLACE)


class Role(StrEnum):
    KEY = auto()
    NULLABLE_KEY = auto()  # KEY NULL: tells facts apart when stated
    DETAIL = auto()


@dataclass(frozen=True)
class Column:
    name: str
    type: ColumnType
    role: Role = Role.DETAIL
    question: str = ""
    """ASK; `{name}` stands for the value of a key. Empty for an AS OF column."""
    choices: tuple[str, ...] = ()
    """An ENUM's values."""
    stages: tuple[tuple[str, ...], ...] = ()
    """STAGES: an ENUM's values in groups, each of which overrules those before it."""
    present: str = ""
    """PRESENT: the ENUM value which says that a fact holds today. It can expire."""
    sole: tuple[str, ...] = ()
    """SOLE: posts that one person holds at a time. A newer holder ends the older one's."""
    inverse: tuple[tuple[str, str], ...] = ()
    """INVERSE: ENUM values that trade places when a symmetric fact is turned round."""
    parts: bool = False
    """PARTS: a place that also gives `city`, `state` and `country`."""
    as_of: bool = False
    """AS OF: the date for which a statement speaks."""
    scope: bool = False
    """SCOPE: a detail that limits the fact to a part. With all of them NULL, it is the whole's."""
    labels: tuple[str, ...] = ()
    """LABELS: what an infobox, a table's heading or a filing's tag calls this column."""
    stated: str = ""
    """STATED: the ENUM value of a fact that comes from such a labelled field."""
    first: tuple[str, ...] = ()
    """FIRST 'stage' AS name: a further column, with the date on which that stage was reached."""
    symbol: bool = False
    """SYMBOL: a text key that is a short name of the first key, such as a ticker."""


@dataclass(frozen=True)
class Summary:
    """SUMMARY IN: the columns that a relation gives to a view with one row for each company."""

    view: str
    columns: tuple[tuple[str, str], ...]
    """Each column of that view, with the relation's own. The first is the value that is wanted."""
    conditions: tuple[tuple[str, str], ...] = ()
    """WHEN: the columns and values that a fact must have."""

    @property
    def name(self) -> str:
        """The view's column for the value that is wanted."""
        return self.columns[0][0]

    @property
    def source_columns(self) -> tuple[str, str]:
        """The view's columns for that value's address, and for the number of other values."""
        return f"{self.name}_url", f"{self.name}_rivals"

    @property
    def view_columns(self) -> tuple[str, ...]:
        return *(name for name, _ in self.columns), *self.source_columns


@dataclass(frozen=True)
class Relation:
    name: str
    columns: tuple[Column, ...]
    keywords: tuple[str, ...] = ()
    symmetric: bool = False
    """SYMMETRIC: the first two keys can trade places."""
    require_any: tuple[str, ...] = ()
    """REQUIRE ANY: details of which a fact states at least one."""
    about: tuple[str, ...] = ()
    """ABOUT: the keys that about() is judged by. Empty means the whole fact."""
    recheck: tuple[str, ...] = ()
    """RECHECK: keywords that find newer word of a fact, such as a deal's outcome."""
    identifies: tuple[str, ...] = ()
    """IDENTIFIES: company keys where names that start alike, in otherwise equal facts, are one."""
    summary: Summary | None = None
    learned: bool = False
    """Made by LEARN RELATION: it has two keys and no questions, and its patterns read it."""
    seeds: tuple[tuple[str, str], ...] = ()
    screen: str = ""
    """What else was learned about its arguments and sentences, for the patterns extractor."""
    patterns: tuple[tuple[str, float], ...] = field(default=(), compare=False)
    """Its rows in the table `patterns`: text and score."""

    @cached_property
    def keys(self) -> tuple[Column, ...]:
        """The columns that are never NULL, in the order in which they are asked for."""
        return tuple(column for column in self.columns if column.role is Role.KEY)

    @cached_property
    def details(self) -> tuple[Column, ...]:
        """The other columns that an extractor is asked for."""
        return tuple(c for c in self.columns if c.role is not Role.KEY and c.question)

    @cached_property
    def summary_key(self) -> Column:
        """The key that gives a summary view its rows: the first that is a company."""
        return next(key for key in self.keys if key.type is ColumnType.COMPANY)

    @cached_property
    def summary_needs(self) -> tuple[tuple[str, str | None], ...]:
        """The values that a fact must have to count in the summary: WHEN's, and no SCOPE."""
        if self.summary is None:
            return ()
        return *self.summary.conditions, *((c.name, None) for c in self.columns if c.scope)

    def column(self, name: str) -> Column:
        return next(column for column in self.columns if column.name == name)

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever an extractor's answers could. Keywords only steer, so don't count."""
        asked = [(c.name, str(c.type), str(c.role), c.question, c.choices) for c in self.columns]
        found = (self.patterns, self.screen) if self.learned else ()
        return hashlib.sha256(repr((asked, self.require_any, *found)).encode()).hexdigest()[:16]

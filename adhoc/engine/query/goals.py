"""A goal is one thing to look for: a relation's facts about one name, or about anyone."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property

from adhoc.engine.tasks import Wanted
from adhoc.model.demand import DateRange, Demand, Name
from adhoc.model.mention import Mention
from adhoc.model.relation import ColumnType, Relation
from adhoc.names.search_names import bare_name
from adhoc.rank.ranker import Ranker
from adhoc.sql.catalog import COMPANY_NEEDS
from adhoc.store.store import Store
from adhoc.values.words import stems

PROMISING = 0.05
"""The value, in facts for each usual passage read, below which a passage is poor."""
OPEN_IN_A_JOIN = 0.12  # a fact about a new name completes few rows by itself
ALREADY_FOUND = 0.15  # more facts about a name matter less than its first
FAIR_SHARE = 10.0  # the passages read for one name that halve its weight


@dataclass(eq=False)
class Goal:
    relation: Relation
    ranker: Ranker
    name: str | None
    key: str
    """The name's entity key."""
    topics: tuple[str, ...]
    dates: DateRange
    detail: str
    worth: float = 0.0
    """How much of a result row one of its facts completes."""
    private: bool = False
    """The name is known only from a local corpus, so it must not go to a network search."""
    found: bool = False
    failed: bool = False
    spent: float = 0.0
    seen: set[str] = field(default_factory=set)
    """The addresses that its searches gave."""
    lost: dict[str, float] = field(default_factory=dict)
    """Those that could not be read, with their values, for CONTINUE to try again."""

    @property
    def weight(self) -> float:
        if self.name is None:
            return self.worth
        return self.worth * (ALREADY_FOUND if self.found else 1) / (1 + self.spent / FAIR_SHARE)

    @property
    def identity(self) -> str:
        """The same in a later process, for CONTINUE."""
        return repr((self.relation.name, self.key, self.topics, self.dates, self.detail))

    def is_met_by(self, mention: Mention) -> bool:
        """Given that the mention is about the name."""
        on_topic = self.wanted.topic_stems <= mention.context
        needs = COMPANY_NEEDS.get(self.detail, ())
        return on_topic and all(mention.values.get(column) == value for column, value in needs)

    @cached_property
    def wanted(self) -> Wanted:
        names = () if self.name is None else (bare_name(self.name),)
        return Wanted(self.ranker.featurizer, names, frozenset(stems(" ".join(self.topics))))


class Goals:
    def __init__(self, ranker_of: Callable[[Relation], Ranker], key_of: Callable[[str, str], str]):
        self._ranker_of, self._key_of = ranker_of, key_of
        self._goals: dict[tuple[object, ...], Goal] = {}
        self._by_name: dict[tuple[str, str, str], list[Goal]] = {}
        self._namesakes: dict[tuple[object, ...], list[Goal]] = {}
        self._columns: dict[str, set[str]] = {}

    def __iter__(self) -> Iterator[Goal]:
        return iter(self._goals.values())

    def key(self, relation: Relation, name: Name) -> str:
        kind = relation.column(name.column).type
        return self._key_of(kind if kind.is_entity else ColumnType.TEXT, name.text)

    def goal(self, demand: Demand, name: Name | None) -> Goal:
        """The goal for a name or for anyone. A new one is worth nothing yet."""
        relation = demand.relation
        key = "" if name is None else self.key(relation, name)
        identity = relation.name, key, demand.topics, demand.dates, demand.detail
        if identity not in self._goals:
            text = None if name is None else name.text
            ranker = self._ranker_of(relation)
            self._goals[identity] = Goal(relation, ranker, text, *identity[1:])
            self._namesakes.setdefault(identity[1:4], []).append(self._goals[identity])
        goal = self._goals[identity]
        for column in _columns_meant(relation, name):
            self._columns.setdefault(relation.name, set()).add(column)
            if goal not in (known := self._by_name.setdefault((relation.name, column, key), [])):
                known.append(goal)
        return goal

    def rates_of_success(self) -> dict[str, float]:
        """By relation, the share of the names tried that have a fact, from a half at first."""
        tried: dict[str, list[bool]] = {}
        for goal in self:
            if goal.name and goal.seen:
                tried.setdefault(goal.relation.name, []).append(goal.found)
        return {name: (sum(own) + 5) / (len(own) + 10) for name, own in tried.items()}

    def keys_of(self, kind: ColumnType) -> set[str]:
        """Of the wanted names of one type."""
        return {
            key
            for (_, column, key), goals in self._by_name.items()
            if goals[0].relation.column(column).type is kind
        }

    def namesakes(self, goal: Goal) -> list[Goal]:
        """The goals of other relations that have the same name, topics and dates."""
        same = self._namesakes[goal.key, goal.topics, goal.dates] if goal.name else []
        return [other for other in same if other is not goal]

    def note(self, relation: Relation, mention: Mention) -> None:
        """Marks the names that a mention gives a fact about."""
        for column in tuple(self._columns.get(relation.name, ())):
            if (value := mention.values.get(column)) is not None:
                key = self.key(relation, Name(column, str(value)))
                for goal in self._by_name.get((relation.name, column, key), ()):
                    goal.found |= goal.is_met_by(mention)

    def settle(self, store: Store, renamed: Collection[str]) -> None:
        """`companies` has the last word, so that each of its blanks has a reason in `coverage`.

        `renamed` holds the keys that have just been given the facts of another name.
        """
        filled, stored = cache(store.companies_with), cache(store.keys_with_facts)
        for (relation, column, key), goals in self._by_name.items():
            for goal in goals:
                if goal.detail and column == "company":
                    goal.found = key in filled(goal.detail)
                elif key in renamed and not goal.topics:
                    goal.found |= key in stored(relation, column)


def _columns_meant(relation: Relation, name: Name | None) -> list[str]:
    if name is None:
        return []
    either = [key.name for key in relation.keys[:2]]
    return either if relation.symmetric and name.column in either else [name.column]

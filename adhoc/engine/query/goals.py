"""A goal is one thing to look for: a relation's facts about one name, or about anyone."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from adhoc.model.demand import DateRange, Demand, Name
from adhoc.model.mention import Mention, Value
from adhoc.model.relation import ColumnType, Relation
from adhoc.names.keys import name_key
from adhoc.names.other_spellings import initials_forms
from adhoc.names.search_names import bare_name
from adhoc.rank.ranker import Ranker
from adhoc.values.words import stems

PROMISING = 0.05
"""The value, in facts for each usual passage read, below which a passage is poor."""
ALREADY_FOUND = 0.15  # more facts about a name matter less than its first
FAIR_SHARE = 10.0  # the passages read for one name that halve its weight
SECOND_LOOK = 2.0  # an open question about a fact, against one more fact about the same name
MOST_OTHER_NAMES = 5
_RIVALS = {ColumnType.COMPANY: ColumnType.PERSON, ColumnType.PERSON: ColumnType.COMPANY}


@lru_cache(maxsize=10_000)
def key_of(kind: ColumnType, spelling: str) -> str:
    """By the spelling alone, since the store's entities can merge at any commit."""
    return name_key(kind if kind.is_entity else ColumnType.TEXT, spelling)


@dataclass(eq=False)
class WantedName:
    """A name that is searched for, with what the run has learned about it."""

    text: str
    kind: ColumnType
    asked: bool = False
    """The statement or a list of the user's gives it, and not just a join."""
    private: bool = False
    """It is known only from the user's own sources, so it must not go to a network search."""
    searched: set[str | None] = field(default_factory=set)
    """The spellings under which it was searched for, or found in a register."""
    is_guessed: bool = False
    """No source gives it yet: the entity that it is taken for only resembles it."""
    others: dict[str, bool] = field(default_factory=dict)
    """Its entity's other names, each with whether it may go to a network search."""
    looser: list[str] = field(default_factory=list)
    """Spellings that were searched for because its own found nothing. They may be another's."""
    own_urls: set[str] = field(default_factory=set)
    """The pages that a register gives for it."""
    goals: list["Goal"] = field(default_factory=list)
    rival: "WantedName | None" = None
    """The same spelling, wanted as a person where this is a company, or the other way round."""
    mentions: int = 0

    def __post_init__(self) -> None:
        self.key = key_of(self.kind, self.text)
        self.keys = {self.key}

    @cached_property
    def phrases(self) -> tuple[str, ...]:
        """What a page may call it."""
        names = (*map(bare_name, (self.text, *self.others)), *self.looser)
        return tuple(dict.fromkeys(form for name in names for form in initials_forms(name)))

    @property
    def likelihood(self) -> float:
        """Falls below 1 as the facts show that the name is its rival's."""
        return min((1 + self.mentions) / (1 + self.rival.mentions), 1.0) ** 2 if self.rival else 1.0

    def add_looser(self, spelling: str) -> None:
        self.looser.append(spelling)
        vars(self).pop("phrases", None)


@dataclass(eq=False)
class Goal:
    relation: Relation
    ranker: Ranker
    name: WantedName | None
    topics: tuple[str, ...] = ()
    dates: DateRange = field(default_factory=DateRange)
    detail: str = ""
    worth: float = 0.0
    """How much of a result row one of its facts completes."""
    parent: "Goal | None" = None
    """For a second look at one fact, the goal that found the fact."""
    columns: set[str] = field(default_factory=set)
    """Where the name is wanted."""
    found: bool = False
    failed: bool = False
    spent: float = 0.0
    was_tried: bool = False
    """Something was spent on it while it had no fact."""
    being_read: int = 0
    """The passages chosen for it that the extractor has not answered yet."""
    seen: set[str] = field(default_factory=set)
    """The addresses that its searches gave."""
    lost: dict[str, float] = field(default_factory=dict)
    """Those that could not be read, with their values, for CONTINUE to try again."""

    @property
    def weight(self) -> float:
        if self.name is None:
            return self.worth
        worth = SECOND_LOOK * self.parent.weight if self.parent else self.worth
        worth *= self.name.likelihood / (1 + self.being_read * self.needs_one_fact)
        return worth * (ALREADY_FOUND if self.found else 1) / (1 + self.spent / FAIR_SHARE)

    @property
    def needs_one_fact(self) -> bool:
        """A join's name does, so few of its passages should be read at a time."""
        return self.name is not None and not (self.name.asked or self.parent or self.found)

    @cached_property
    def identity(self) -> str:
        """The same in a later process, for CONTINUE."""
        key = self.name.key if self.name else ""
        own = repr((self.relation.name, key, self.topics, self.dates, self.detail))
        return f"{self.parent.identity}>{own}" if self.parent else own

    @cached_property
    def topic_stems(self) -> frozenset[str]:
        return frozenset(stems(" ".join(self.topics)))

    def note_fact(self) -> None:
        """A fact of an entity that is only a guess must not end the search for the right one."""
        self.found |= not (self.name and self.name.is_guessed)

    def spend(self, passages: float) -> None:
        self.spent += passages
        self.was_tried |= not self.found
        if self.parent:
            self.parent.spend(passages)

    def is_met_by(self, mention: Mention) -> bool:
        """Given that the mention is about the name."""
        needs = self.relation.summary_needs if self.detail else ()
        fits = all(_is_same(mention.values.get(column), value) for column, value in needs)
        context = mention.context if mention.key_context is None else mention.key_context
        return fits and self.topic_stems <= context


def _is_same(value: Value, wanted: str | None) -> bool:
    if value is None or wanted is None:
        return value is wanted
    return key_of(ColumnType.TEXT, str(value)) == key_of(ColumnType.TEXT, wanted)


class Goals:
    def __init__(self, ranker_of: Callable[[Relation], Ranker]) -> None:
        self._ranker_of = ranker_of
        self.rankers: dict[str, Ranker] = {}
        self.names: dict[tuple[ColumnType, str], WantedName] = {}
        """By type and key."""
        self.open: list[Goal] = []
        """Those for facts about anyone."""
        self._by_spelling: dict[tuple[ColumnType, str], WantedName] = {}
        self._goals: dict[tuple[object, ...], Goal] = {}
        self._by_other_name: defaultdict[tuple[ColumnType, str], list[WantedName]] = defaultdict(
            list
        )
        self._columns: defaultdict[str, set[str]] = defaultdict(set)

    def __iter__(self) -> Iterator[Goal]:
        return iter(self._goals.values())

    def goal(self, demand: Demand, name: Name | None) -> Goal:
        """The goal for a name or for anyone. A new one is worth nothing yet."""
        relation, wanted = demand.relation, None
        if name:
            kind = relation.column(name.column).type
            if (wanted := self.names.get((kind, key_of(kind, name.text)))) is None:
                wanted = WantedName(name.text, kind)
                self.names[kind, wanted.key] = wanted
                if kind in _RIVALS and (rival := self._by_spelling.get((_RIVALS[kind], name.text))):
                    wanted.rival, rival.rival = rival, wanted
            self._by_spelling[kind, name.text] = wanted
        limits = _limits(demand)
        if (goal := self._goals.get((relation.name, wanted, limits))) is None:
            if relation.name not in self.rankers:
                self.rankers[relation.name] = self._ranker_of(relation)
            goal = Goal(relation, self.rankers[relation.name], wanted, *limits)
            self._goals[relation.name, wanted, limits] = goal
            (wanted.goals if wanted else self.open).append(goal)
        if name:
            goal.columns.update(_columns_meant(relation, name.column))
            self._columns[relation.name] |= goal.columns
        return goal

    def find(self, demand: Demand, kind: ColumnType, text: str) -> Goal | None:
        """The goal that `goal` gave for this spelling, if it was asked."""
        name = self._by_spelling.get((kind, text))
        return self._goals.get((demand.relation.name, name, _limits(demand))) if name else None

    def sharing_pages(self, goal: Goal) -> list[Goal]:
        """All the goals that a page found for this one is valued by."""
        name = (goal.parent or goal).name
        others = (*(name.goals if name else ()), *self.open)
        return [goal, *(other for other in others if other is not goal and other.worth)]

    def add_other_names(
        self, name: WantedName, others: Iterable[str], public: Iterable[str]
    ) -> bool:
        """Whether any is new, or newly known to be public."""
        before, may_leave = dict(name.others), set(public)
        for other in others:
            if (key := key_of(name.kind, other)) not in name.keys:
                name.keys.add(key)
                self._by_other_name[name.kind, key].append(name)
                if len(name.others) < MOST_OTHER_NAMES:
                    name.others[other] = False
            if other in name.others and other in may_leave:
                name.others[other] = True
        vars(name).pop("phrases", None)
        return name.others != before

    def about(self, relation: Relation, mention: Mention) -> Iterator[tuple[Goal, str]]:
        """The goals whose name a mention gives a fact about, each with the column that has it."""
        for column in self._columns.get(relation.name, ()):
            if (value := mention.values.get(column)) is not None:
                kind = relation.column(column).type
                key = kind, key_of(kind, str(value))
                for name in filter(None, (self.names.get(key), *self._by_other_name.get(key, ()))):
                    for goal in name.goals:
                        if goal.relation.name == relation.name and column in goal.columns:
                            yield goal, column


def _limits(demand: Demand) -> tuple[tuple[str, ...], DateRange, str]:
    return demand.topics, demand.dates, demand.detail


def _columns_meant(relation: Relation, column: str) -> list[str]:
    either = [key.name for key in relation.keys[:2]] if relation.symmetric else []
    return either if column in either else [column]

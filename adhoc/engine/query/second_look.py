"""Follows up the open facts of a name: an outcome, a newer value, or a second source."""

from dataclasses import dataclass
from datetime import date, timedelta

from adhoc.engine.query.goals import Goal, WantedName
from adhoc.engine.query.searches import FIRST_PROMISE, Searches
from adhoc.model.demand import DateRange
from adhoc.model.mention import Mention
from adhoc.model.relation import ColumnType, Relation
from adhoc.names.search_names import bare_name
from adhoc.search.protocol import KeywordQuery

SURE = 0.8  # the confidence from which one source is enough
OLD = timedelta(days=365)
NEWER_PROMISE = FIRST_PROMISE / 2


def is_under_way(relation: Relation, mention: Mention) -> bool:
    """Whether it tells of an event at a stage that a later one overrules, such as an offer."""
    is_event = any(c.type is ColumnType.DATE and not c.as_of for c in relation.columns)
    return is_event and any(
        mention.values.get(column.name) in stage
        for column in relation.columns
        for stage in column.stages[:-1]
    )


def _is_over(relation: Relation, mention: Mention) -> bool:
    staged = (column for column in relation.columns if column.stages)
    return any(mention.values.get(column.name) in column.stages[-1] for column in staged)


@dataclass(slots=True)
class _FactState:
    """What this run has seen of one fact."""

    story: int
    is_confirmed: bool = False
    is_under_way: bool = False
    is_over: bool = False
    look: Goal | None = None


class SecondLooks:
    def __init__(self, searches: Searches) -> None:
        self._searches = searches
        self._facts: dict[tuple[Goal, str], _FactState] = {}
        self._newer_asked: set[Goal] = set()

    def note(self, goal: Goal, column: str, mention: Mention) -> None:
        """The mention has the goal's name in that column."""
        assert goal.name
        self._look_for_newer(goal, goal.name, mention)
        others = (key for key in goal.relation.keys if key.name != column and key.type.is_entity)
        if other := next(others, None):
            text = str(mention.values[other.name])
            # A name from the user's own pages goes to no network search.
            name = WantedName(text, other.type, private=goal.name.private or bool(mention.corpus))
            self._look_at_fact(goal, goal.name, name, mention)

    def _look_for_newer(self, goal: Goal, name: WantedName, mention: Mention) -> None:
        relation, held_on = goal.relation, mention.held_on
        if goal in self._newer_asked or not any(c.as_of or c.present for c in relation.columns):
            return
        query = KeywordQuery(name.text, goal.topics, relation.recheck, goal.dates)
        if not relation.recheck:
            if held_on is None or held_on > date.today() - OLD or goal.dates != DateRange():
                return
            since = DateRange(held_on + OLD, needs_date=True)
            query = KeywordQuery(name.text, goal.topics, relation.keywords, since)
        self._newer_asked.add(goal)
        self._searches.add(goal, query, NEWER_PROMISE)

    def _look_at_fact(
        self, goal: Goal, name: WantedName, other: WantedName, mention: Mention
    ) -> None:
        relation = goal.relation
        fact = self._facts.setdefault((goal, other.key), _FactState(mention.story))
        fact.is_confirmed |= mention.confidence >= SURE or mention.story != fact.story
        fact.is_under_way |= is_under_way(relation, mention)
        fact.is_over |= _is_over(relation, mention)
        awaits_outcome = fact.is_under_way and not fact.is_over
        if awaits_outcome or not fact.is_confirmed:
            if fact.look is None:
                fact.look = Goal(relation, goal.ranker, other, dates=goal.dates, parent=goal)
            keywords = (awaits_outcome and relation.recheck) or relation.keywords
            query = KeywordQuery(other.text, (bare_name(name.text),), keywords, goal.dates)
            self._searches.add(fact.look, query)
        if fact.look:
            fact.look.found = fact.is_confirmed and not awaits_outcome

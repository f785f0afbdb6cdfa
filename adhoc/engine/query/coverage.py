"""How far a run got with each name. The store has the last word on what was found."""

from collections.abc import Callable, Collection, Mapping
from functools import cache

from adhoc.engine.query.goals import Goal, Goals, key_of
from adhoc.engine.wanted_names import asked_companies, wanted_names
from adhoc.model.demand import NameQuery
from adhoc.model.name_link import NameMatch
from adhoc.model.relation import ColumnType
from adhoc.model.run import Coverage, Reach
from adhoc.sql.plan import Plan
from adhoc.store.store import Store

ORDER = [Reach.FOUND, Reach.AMBIGUOUS, Reach.FAILED, Reach.NOT_REACHED, Reach.NOT_FOUND]
"""A name with several goals for one relation gets the status that comes first."""
MOST_COMPARED = 10_000  # of a longer list, each spelling that was not reached has a row
_UNMATCHED = NameMatch()


def entity_key(store: Store, kind: ColumnType, name: str) -> str:
    return store.entity_key(kind if kind.is_entity else ColumnType.TEXT, name)


def coverage(
    plan: Plan,
    offered: Mapping[NameQuery, Collection[str]],
    goals: Goals,
    store: Store,
    reach: Callable[[Goal], Reach],
) -> list[Coverage]:
    """`offered` has the names of each query, and `reach` tells why a goal has no fact."""
    matches = store.match_names(asked_companies(plan, offered))
    filled, stored = cache(store.companies_with), cache(store.keys_with_facts)
    rows: dict[tuple[str, str], Coverage] = {}
    for demand, column, texts, _ in wanted_names(plan, offered):
        relation, kind = demand.relation, demand.relation.column(column).type
        fills_summary = bool(demand.detail) and column == relation.summary_key.name
        by_store = fills_summary or not demand.topics
        with_facts: Collection[str] = ()
        if texts and by_store:
            with_facts = filled(demand.detail) if fills_summary else stored(relation.name, column)
        for text in texts:
            goal, match = goals.find(demand, kind, text), matches.get(text, _UNMATCHED)
            may_have_facts = with_facts and (match.entity or text not in matches)
            if match.candidates:
                status = Reach.AMBIGUOUS
            elif may_have_facts and entity_key(store, kind, text) in with_facts:
                status = Reach.FOUND
            elif goal:
                status = Reach.FOUND if goal.found and not by_store else reach(goal)
            else:
                status = Reach.NOT_REACHED
            key = key_of(kind, text) if goal or len(texts) <= MOST_COMPARED else text
            other = rows.get((relation.name, key))
            if other is None or ORDER.index(status) < ORDER.index(other.status):
                name = other.name if other else text
                own = Coverage(relation.name, name, status, match.entity, match.candidates)
                rows[relation.name, key] = own
    return list(rows.values())

"""Joins of a company's people to other facts about them, where a namesake can slip in."""

from collections.abc import Iterator
from itertools import permutations

from adhoc.model.relation import ColumnType
from adhoc.sql import tree
from adhoc.sql.catalog import ABOUT
from adhoc.sql.comparisons import equated
from adhoc.sql.join_order import JoinOrder
from adhoc.sql.nodes import Expression
from adhoc.sql.plan import PeopleJoin
from adhoc.sql.scopes import BoundTable, is_key
from adhoc.sql.tokens import quote_name


def people_joins(order: JoinOrder) -> Iterator[PeopleJoin]:
    for condition in order.group.conditions:
        sides = [side for side in equated(condition.node) if _is_person(side)]
        for own, other in permutations(sides, 2):
            staff, facts = order.group.only_source(own), order.group.only_source(other)
            if not (staff and facts and facts.relation and (company := _company(staff))):
                continue
            if not _company(facts) and facts.field_named("fact_id"):
                people = _select(order, staff, own, f"{quote_name(company)} AS company")
                joined = _select(order, facts, other, f"{_person(other)} AS person, fact_id")
                yield PeopleJoin(
                    facts.relation.name,
                    f"SELECT person, list(DISTINCT company), flatten(list(stems)) FROM ({people})"
                    f" JOIN ({joined}) USING (key) JOIN {ABOUT} USING (fact_id)"
                    " GROUP BY person, fact_id ORDER BY person",
                )


def _is_person(side: Expression) -> bool:
    return is_key(side) and tree.text_of(tree.arguments(side)[0]) == ColumnType.PERSON


def _person(side: Expression) -> str:
    return tree.render_expression(tree.arguments(side)[1])


def _company(source: BoundTable) -> str | None:
    """Its name in the query, where an alias may have renamed the column."""
    for field in source.fields if source.relation else ():
        if any(each.column and each.column.type is ColumnType.COMPANY for each in field.origins):
            return field.name
    return None


def _select(order: JoinOrder, source: BoundTable, side: Expression, columns: str) -> str:
    key = tree.render_expression(side)
    return order.select(source, f"{key} AS key, {columns}", order.filters(source), "true")

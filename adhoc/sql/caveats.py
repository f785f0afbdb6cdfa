"""What a reader of the answer should be told."""

from collections.abc import Iterator
from copy import copy

from adhoc.model.relation import ColumnType
from adhoc.sql import tree
from adhoc.sql.comparisons import EQUAL, equated
from adhoc.sql.currencies import currency_checks, is_currency
from adhoc.sql.join_order import JoinOrder
from adhoc.sql.namesakes import people_joins
from adhoc.sql.nodes import Expression, Subquery, WindowCall
from adhoc.sql.plan import Caveats, Dropped, Gap, Repeats
from adhoc.sql.scopes import (
    Binding,
    BoundTable,
    Condition,
    Field,
    StoredColumn,
    is_key,
    is_one_spelling,
)
from adhoc.sql.set_operations import BRANCH
from adhoc.sql.tokens import quote_name
from adhoc.sql.tree import NodeEdits


def caveats(binding: Binding, orders: list[JoinOrder]) -> Caveats:
    dropped = (
        d for each in orders for source in each.group.sources for d in _dropped(source, each)
    )
    return Caveats(
        aggregates=any(
            query.grows and (query.aggregates or any(map(_computes_over_rows, query.expressions)))
            for query in binding.queries.values()
        ),
        joins_people=any(_joins_people(node, binding) for node in binding.expressions()),
        currencies=tuple(currency_checks(binding)),
        dropped=tuple(dict.fromkeys(dropped)),
        repeats=tuple(dict.fromkeys(found for each in orders for found in _repeats(each))),
        people=tuple(dict.fromkeys(found for each in orders for found in people_joins(each))),
    )


def _computes_over_rows(node: Expression) -> bool:
    """Whether it is a window of the user's, not one that makes spellings equal."""
    if not isinstance(node, WindowCall) or is_one_spelling(node):
        return False
    return not any(tree.column_name(order.expression) == BRANCH for order in node.orders)


def _repeats(order: JoinOrder) -> Iterator[Repeats]:
    # EXISTS, and a semi or anti join, give a fact once however often it is listed.
    joined = order.group.query.row_sources
    for condition in order.group.conditions:
        for side in _matched(condition.node):
            source = order.group.only_source(side) if is_key(side) else None
            if source and source in joined and not source.grows:
                key = tree.render_expression(side)
                count = f"count({key}) - count(DISTINCT {key})"
                table = "The list" if source.alias.startswith("unnamed_") else source.alias
                yield Repeats(table, order.select(source, count, order.filters(source), "true"))


def _matched(condition: Expression) -> Iterator[Expression]:
    """The sides of each `=` and IN, also under OR."""
    for node in tree.walk(condition, subqueries=False):
        yield from equated(node)


def _joins_people(node: Expression, binding: Binding) -> bool:
    sides = equated(node)
    if isinstance(node, Subquery) and node.child and node.comparison_type in EQUAL:
        sides = [] if binding.subquery(node).is_constant else [node.child, node]
    if not sides:
        return False
    is_person = [tree.text_of(kind) for kind in tree.arguments(sides[0])[:1]] == ["person"]
    varying = [not binding.is_constant(side) for side in sides]
    return is_person and varying[0] and any(varying[1:])


def _dropped(source: BoundTable, order: JoinOrder) -> Iterator[Dropped]:
    if not any(field.origins for field in source.fields):
        return
    binding = order.group.binding
    plain: list[Condition] = []
    gaps: dict[Field, list[Condition]] = {}
    for condition in order.filters(source):
        fields = [field for field in binding.fields_in(condition.node) if _can_be_missing(field)]
        if fields and _needs_a_value(condition.node):
            gaps.setdefault(fields[0], []).append(condition)
        else:
            plain.append(condition)
    # A fact with no price has no currency either, so a test of the currency must not hide it.
    lenient = [
        c
        for c in plain
        if any(is_currency(o) for f in binding.fields_in(c.node) for o in f.origins)
    ]
    plain = [condition for condition in plain if condition not in lenient]
    for field, own in gaps.items():
        others = [c for conditions in gaps.values() for c in conditions if c not in own] + lenient
        possible = [f"({tree.render_expression(c.node)}) IS NOT FALSE" for c in others]
        test = tree.all_of([condition.node for condition in own])
        name, passes = quote_name(field.name), tree.render_expression(test)
        origin = min(field.origins, key=lambda each: each.source.alias)
        gap = Gap.LAPSED if _can_lapse(origin) else Gap.MISSING
        reasons = {gap: f"{name} IS NULL AND ({passes}) IS NOT TRUE"}
        if precision := source.field_named(f"{origin.name}_precision"):
            later = _later(test, field, binding)
            reasons[Gap.BARE_YEAR] = (
                f"{quote_name(precision.name)} = 'year' AND NOT ({passes}) AND "
                f"list_bool_or(list_transform(range(365), lambda adhoc_day: {later}))"
            )
        for reason, sql in reasons.items():
            count = order.select(source, "count(*)", plain, sql, *possible)
            relation = origin.source.relation
            noun = f"{relation.name} fact" if relation else "row"
            yield Dropped(noun, origin.name, reason, count)


def _can_be_missing(field: Field) -> bool:
    return any(
        origin.name == "published"
        or (origin.column and origin.column.type in (ColumnType.DATE, ColumnType.MONEY))
        or _can_lapse(origin)
        for origin in field.origins
    )


def _can_lapse(origin: StoredColumn) -> bool:
    return bool(origin.column and origin.column.present)


def _needs_a_value(node: Expression) -> bool:
    """Whether it compares, where IS NULL and IS NOT NULL ask about the gap on purpose."""
    types = {part.type for part in tree.find(node, Expression)}
    return not types & {"OPERATOR_IS_NULL", "OPERATOR_IS_NOT_NULL", "SUBQUERY"}


def _later(test: Expression, field: Field, binding: Binding) -> str:
    """The test, for the date moved on by `adhoc_day` days."""
    uses = (node for node in tree.walk(test) if binding.fields.get(node) is field)
    moved: NodeEdits = {
        use: tree.make("day_ + CAST(adhoc_day AS INTEGER)", day_=copy(use)) for use in uses
    }
    return tree.render_expression(tree.rebuild(test, moved))

"""What a reader of the answer should be told."""

from collections.abc import Iterator

from adhoc.model.relation import ColumnType
from adhoc.sql import tree
from adhoc.sql.comparisons import EQUAL, equated
from adhoc.sql.join_order import Leads
from adhoc.sql.namesakes import people_joins
from adhoc.sql.plan import Caveats, Dropped, Gap, Repeats
from adhoc.sql.scopes import Binding, Condition, Field, Origin, Output, Source, is_key
from adhoc.sql.tokens import quote_name
from adhoc.sql.tree import Node

_WEIGHS = frozenset(
    {"sum", "fsum", "avg", "mean", "median", "min", "max", "quantile_cont", "quantile_disc"}
    | {"arg_min", "arg_max", "min_by", "max_by", "stddev", "least", "greatest"}
)


def caveats(binding: Binding, leads: list[Leads]) -> Caveats:
    dropped = (d for each in leads for source in each.group.sources for d in _dropped(source, each))
    return Caveats(
        aggregates=any(
            query.grows
            and (query.aggregates or any(n["class"] == "WINDOW" for n in query.expressions))
            for query in binding.queries.values()
        ),
        joins_people=any(_joins_people(node, binding) for node in binding.expressions()),
        mixes_currencies=_mixes_currencies(binding),
        dropped=tuple(dict.fromkeys(dropped)),
        repeats=tuple(dict.fromkeys(found for each in leads for found in _repeats(each))),
        people=tuple(dict.fromkeys(found for each in leads for found in people_joins(each))),
    )


def _repeats(leads: Leads) -> Iterator[Repeats]:
    # EXISTS, and a semi or anti join, give a fact once however often it is listed.
    query = leads.group.query
    tested = [join["right"] for join in query.joins if join["join_type"] in ("SEMI", "ANTI")]
    joined = [s for s in query.sources if not any(s.node is node for node in tested)]
    for condition in leads.group.conditions:
        for side in _matched(condition.node):
            source = leads.group.only_source(side) if is_key(side) else None
            if source and source in joined and not source.grows:
                key = tree.render_expression(side)
                count = f"count({key}) - count(DISTINCT {key})"
                table = "The list" if source.alias.startswith("unnamed_") else source.alias
                yield Repeats(table, leads.select(source, count, leads.filters(source), "true"))


def _matched(condition: Node) -> Iterator[Node]:
    """The sides of each `=` and IN, also under OR."""
    for node in tree.walk(condition, subqueries=False):
        yield from equated(node)


def _has_type(origin: Origin, column_type: ColumnType) -> bool:
    return origin.column is not None and origin.column.type is column_type


def _is_currency(origin: Origin) -> bool:
    return origin.column is None and origin.name.endswith("currency")


def _joins_people(node: Node, binding: Binding) -> bool:
    sides = equated(node)
    if node.get("comparison_type") in EQUAL and not binding.subquery(node).is_constant:
        sides = [node["child"], node]
    if not sides:
        return False
    is_person = [tree.text_of(kind) for kind in tree.arguments(sides[0])[:1]] == ["person"]
    varying = [not binding.is_constant(side) for side in sides]
    return is_person and varying[0] and any(varying[1:])


def _mixes_currencies(binding: Binding) -> bool:
    weighed: list[Field | None] = []
    fixed: list[Field | None] = []
    for query in binding.queries.values():
        if not query.outputs:
            continue
        node = query.node
        orders = tree.modifiers(node).get("ORDER_MODIFIER", {}).get("orders", ())
        for part in query.expressions:
            if part["class"] in ("COMPARISON", "BETWEEN") or tree.function_name(part) in _WEIGHS:
                weighed += binding.fields_in(part)
            if part["class"] == "WINDOW":
                weighed += binding.fields_in({"orders": part["orders"]})
        for order in orders:
            weighed += _named(order["expression"], query.outputs, binding)
        for group in node.get("group_expressions", ()):
            fixed += _named(group, query.outputs, binding)
        if node.get("aggregate_handling") == "FORCE_AGGREGATES":
            fixed += [output.field for output in query.outputs]
        fixed += [field for partition in query.partitions for field in partition]
        for condition in query.conditions:
            if len(equated(condition.node)) == 2:
                fixed += binding.fields_in(condition.node)
    priced = {o.source for f in weighed if f for o in f.origins if _has_type(o, ColumnType.MONEY)}
    return bool(priced - {o.source for f in fixed if f for o in f.origins if _is_currency(o)})


def _named(node: Node, outputs: list[Output], binding: Binding) -> list[Field | None]:
    """The fields in a term of ORDER BY or GROUP BY, which may be a column's number."""
    literal = node.get("literal", {})
    if literal.get("kind") == "INTEGER":
        return [output.field for output in outputs[int(literal["text"]) - 1 :][:1]]
    return list(binding.fields_in(node))


def _dropped(source: Source, leads: Leads) -> Iterator[Dropped]:
    if not any(field.origins for field in source.fields):
        return
    binding = leads.group.binding
    plain: list[Condition] = []
    gaps: dict[Field, list[Condition]] = {}
    for condition in leads.filters(source):
        fields = [field for field in binding.fields_in(condition.node) if _can_be_missing(field)]
        if fields and _needs_a_value(condition.node):
            gaps.setdefault(fields[0], []).append(condition)
        else:
            plain.append(condition)
    # A fact with no price has no currency either, so a test of the currency must not hide it.
    lenient = [
        c
        for c in plain
        if any(_is_currency(o) for f in binding.fields_in(c.node) for o in f.origins)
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
            count = leads.select(source, "count(*)", plain, sql, *possible)
            relation = origin.source.relation
            yield Dropped(relation.name if relation else source.alias, origin.name, reason, count)


def _can_be_missing(field: Field) -> bool:
    return any(
        origin.name == "published"
        or _has_type(origin, ColumnType.DATE)
        or _has_type(origin, ColumnType.MONEY)
        or _can_lapse(origin)
        for origin in field.origins
    )


def _can_lapse(origin: Origin) -> bool:
    return bool(origin.column and origin.column.present)


def _needs_a_value(node: Node) -> bool:
    """Whether it compares, where IS NULL and IS NOT NULL ask about the gap on purpose."""
    types = {part.get("type") for part in tree.walk(node) if "class" in part}
    return not types & {"OPERATOR_IS_NULL", "OPERATOR_IS_NOT_NULL", "SUBQUERY"}


def _later(test: Node, field: Field, binding: Binding) -> str:
    """The test, for the date moved on by `adhoc_day` days."""
    uses = (node for node in tree.walk(test) if binding.fields.get(id(node)) is field)
    moved = {
        id(use): tree.make("day_ + CAST(adhoc_day AS INTEGER)", day_=dict(use)) for use in uses
    }
    return tree.render_expression(tree.rebuild(test, moved))

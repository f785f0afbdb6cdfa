"""Finds the amounts that a query adds up or compares without regard to their currency."""

from collections.abc import Iterator

from adhoc.model.columns import column_group
from adhoc.model.relation import ColumnType
from adhoc.sql import tree
from adhoc.sql.comparisons import equated
from adhoc.sql.lineage import FACTS, with_facts
from adhoc.sql.nodes import Between, Comparison, WindowCall
from adhoc.sql.plan import CurrencyCheck
from adhoc.sql.scopes import Binding, BoundQuery, Field, StoredColumn
from adhoc.sql.tokens import quote_name

_WEIGHS = frozenset(
    {"sum", "fsum", "avg", "mean", "median", "min", "max", "quantile_cont", "quantile_disc"}
    | {"arg_min", "arg_max", "min_by", "max_by", "stddev", "least", "greatest"}
)


def currency_checks(binding: Binding) -> Iterator[CurrencyCheck]:
    queries = [query for query in binding.queries.values() if query.outputs and not query.branches]
    weighed = {o for query in queries for f in _weighed(query, binding) if f for o in f.origins}
    fixed = {o for query in queries for f in _fixed(query, binding) if f for o in f.origins}
    in_one_currency = {origin.source for origin in fixed if is_currency(origin)}
    amounts = {
        (relation, origin.column)
        for origin in weighed
        if origin.column and origin.column.type is ColumnType.MONEY
        if origin.source not in in_one_currency
        for relation in (origin.source.relation, *(each for each, _ in origin.source.summarises))
        if relation and origin.column in relation.columns
    }
    for relation, column in sorted(amounts, key=lambda each: (each[0].name, each[1].name)):
        if binding.catalog.holds_facts([relation.name]):
            currency = quote_name(column_group(relation, column)[1])
            stored = (
                f"SELECT DISTINCT {currency} FROM {quote_name(relation.name)}"
                f" WHERE {currency} IS NOT NULL AND {quote_name(column.name)} IS NOT NULL"
            )
            facts = f"SELECT unnest({FACTS}) FROM ({with_facts(binding)})"
            yield CurrencyCheck(column.name, stored, f"{stored} AND fact_id IN ({facts})")


def is_currency(origin: StoredColumn) -> bool:
    return origin.column is None and origin.name.endswith("currency")


def _weighed(query: BoundQuery, binding: Binding) -> Iterator[Field | None]:
    """The fields that are compared, aggregated or sorted by."""
    orders = list(query.node.orders)
    for part in query.expressions:
        if isinstance(part, Comparison | Between) or tree.function_name(part) in _WEIGHS:
            yield from binding.fields_in(part)
        if isinstance(part, WindowCall):
            orders += part.orders
    for order in orders:
        output = query.numbered(order.expression)
        yield from [output.field] if output else binding.fields_in(order.expression)


def _fixed(query: BoundQuery, binding: Binding) -> Iterator[Field | None]:
    """The fields that have one value among the rows that meet."""
    yield from query.groups
    yield from (field for partition in query.partitions for field in partition)
    for condition in query.conditions:
        if len(equated(condition.node)) == 2:
            yield from binding.fields_in(condition.node)

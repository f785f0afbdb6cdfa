"""Reads a symmetric relation both ways round when a query asks about one of its two sides."""

from collections.abc import Iterator
from dataclasses import replace

from adhoc.sql import tree
from adhoc.sql.catalog import BOTH_WAYS
from adhoc.sql.comparisons import equated, members
from adhoc.sql.nodes import (
    BaseTable,
    ColumnRef,
    Expression,
    Operator,
    Parameter,
    Subquery,
    TableRef,
)
from adhoc.sql.scopes import Binding, BoundTable, StoredColumn
from adhoc.sql.tokens import quote_name, quote_text
from adhoc.sql.tree import NodeEdits

_RULES_OUT = (
    "COMPARE_NOTEQUAL",
    "COMPARE_DISTINCT_FROM",
    "OPERATOR_IS_NULL",
    "OPERATOR_IS_NOT_NULL",
)

_Tests = dict[StoredColumn, set[frozenset[object]]]
"""For each column, what each of its tests compares it with."""


def turn_symmetric(binding: Binding) -> NodeEdits:
    sources = [s for s in binding.sources if s.relation and s.relation.symmetric]
    if not sources:
        return {}
    asked: list[_Tests] = []
    for query in binding.queries.values():
        asked += (_tests(condition.node, binding) for condition in query.conditions)
        asked.append({origin: {frozenset()} for field in query.groups for origin in field.origins})
    return {source.node: turned for source in sources if (turned := _turned(source, asked))}


def _turned(source: BoundTable, asked: list[_Tests]) -> TableRef | None:
    """None where the facts as stored give the answer."""
    relation, node = source.relation, source.node
    assert relation and isinstance(node, BaseTable)
    if node.table_name.lower().startswith(BOTH_WAYS):
        return None
    both_ways = replace(tree.table_named(BOTH_WAYS + relation.name, node), alias=source.alias)
    first, second = (StoredColumn(source, key.name) for key in relation.keys[:2])
    # The same tests of both keys, as in `'Ann' IN (person, relative)`, cover both ways themselves.
    if any(tests.get(first) != tests.get(second) for tests in asked):
        return both_ways
    for column in relation.columns:
        for tests in asked:
            values = frozenset().union(*tests.get(StoredColumn(source, column.name), ()))
            pairs = [pair for pair in column.inverse if (pair[0] in values) != (pair[1] in values)]
            if pairs:
                unwanted = [value for pair in pairs for value in pair if value not in values]
                return _once_each(node, both_ways, column.name, pairs, unwanted)
    return None


def _once_each(
    stored: BaseTable,
    both_ways: BaseTable,
    column: str,
    pairs: list[tuple[str, str]],
    unwanted: list[str],
) -> TableRef:
    """Each fact once: as stored, or turned so that its INVERSE value is the one asked for."""

    def has(values: list[str]) -> str:
        return f"{quote_name(column)} IN ({', '.join(map(quote_text, values))})"

    values = [value for pair in pairs for value in pair]
    a, b = (replace(table, alias="", column_name_alias=[]) for table in (both_ways, stored))
    query = tree.parse_query(
        f"FROM {tree.render_table(a)} WHERE {has([v for v in values if v not in unwanted])}"
        f" UNION ALL FROM {tree.render_table(b)} WHERE ({has(values)}) IS NOT TRUE"
    )
    return tree.as_table(query, both_ways.alias, stored.column_name_alias)


def _tests(condition: Expression, binding: Binding) -> _Tests:
    tests: _Tests = {}
    for sides in _picks(condition):
        origins: set[StoredColumn] = set()
        others: set[object] = set()
        for node in (node for side in sides for node in tree.walk(side, subqueries=False)):
            if isinstance(node, ColumnRef):
                origins.update(*(field.origins for field in binding.fields_in(node)))
            elif isinstance(node, Subquery) and node.child:
                origins.update(*(output.origins for output in binding.subquery(node).outputs))
            elif isinstance(node, Parameter):
                others.update(_texts(binding.params.get(node.identifier)))
            others.add(tree.text_of(node))
        for origin in origins:
            beside = (other for other in origins if other.source is not origin.source)
            tests.setdefault(origin, set()).add(frozenset({*others, *beside}))
    return tests


def _texts(parameter: object) -> list[str]:
    return [str(each) for each in (parameter if isinstance(parameter, list) else [parameter])]


def _picks(node: Expression) -> Iterator[list[Expression]]:
    """The sides of each test that picks rows by a value; `<>` and its like only rule some out."""
    if isinstance(node, Operator) and node.type.startswith("CONJUNCTION"):
        for part in node.children:
            yield from _picks(part)
    elif negated := tree.operands(node, "OPERATOR_NOT"):
        # What NOT IN (SELECT ...) leaves out has to be found on either side.
        if isinstance(negated[0], Subquery) or equated(negated[0]):
            yield from _picks(negated[0])
    elif sides := equated(node):
        yield from map(list, zip(*map(members, sides), strict=False))
    elif node.type not in _RULES_OUT and not tree.function_name(node).startswith("!"):
        yield [node]

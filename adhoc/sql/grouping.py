"""Makes GROUP BY, DISTINCT and PARTITION BY go by entity, where a column mixes spellings.

That is so in a saved table, whose rows may be of different days, and in a union with a list.
"""

from collections.abc import Iterable, Iterator
from copy import copy

from adhoc.sql import tree
from adhoc.sql.comparisons import key
from adhoc.sql.nodes import Call, Expression, TableRef, WindowCall
from adhoc.sql.references import can_be_wrapped
from adhoc.sql.scopes import (
    ENTITY_KEY,
    Binding,
    BoundQuery,
    BoundTable,
    Field,
    is_key,
    is_one_spelling,
)
from adhoc.sql.tokens import quote_name
from adhoc.sql.tree import NodeEdits


def group_entities(binding: Binding) -> NodeEdits:
    edits: NodeEdits = {}
    for query in binding.queries.values():
        for term in _terms_not_shown(query):
            field = binding.fields.get(term)
            if field and field.mixes_spellings:
                edits[term] = key(field.kind, copy(term))
        edits |= _spelt_once(_grouped(query, binding), query, binding)
    return edits


def spell_pivoted_names(binding: Binding) -> NodeEdits:
    """For the source of a PIVOT that has no tree, and so may group by any column."""
    root = binding.root
    return _spelt_once((output.field for output in root.outputs if output.field), root, binding)


def _spelt_once(fields: Iterable[Field], query: BoundQuery, binding: Binding) -> NodeEdits:
    mixed = [field for field in dict.fromkeys(fields) if _needs_one_spelling(field)]
    # A test of the text, such as LIKE, has to see each row's own spelling.
    mixed = [field for field in mixed if field not in _tested_as_text(query, binding)]
    return {
        source.node: _with_one_spelling(source, own)
        for source in query.sources
        if (own := [field for field in mixed if field.source is source])
        if can_be_wrapped(source, query)
    }


def _terms_not_shown(query: BoundQuery) -> Iterator[Expression]:
    """Those that only keep rows apart, so that a key can stand in for them."""
    if distinct := query.node.distinct:
        yield from distinct.distinct_on_targets
    for node in query.expressions:
        if isinstance(node, WindowCall):
            yield from node.partitions
        if isinstance(node, Call) and node.distinct and tree.function_name(node) == "count":
            yield from tree.arguments(node)


def _grouped(query: BoundQuery, binding: Binding) -> Iterator[Field]:
    yield from query.groups
    if (distinct := query.node.distinct) and not distinct.distinct_on_targets:
        yield from (output.field for output in query.outputs if output.field and output.kind)
    for node in query.expressions:
        if isinstance(node, Call) and node.distinct and tree.function_name(node) != "count":
            yield from filter(None, map(binding.fields.get, tree.arguments(node)))


def _needs_one_spelling(field: Field) -> bool:
    given = field.output.expression if field.output else None
    return field.mixes_spellings and not (given and is_one_spelling(given))


def _tested_as_text(query: BoundQuery, binding: Binding) -> set[Field | None]:
    tests = [query.select.where_clause, *(join.condition for join in query.joins)]
    nodes = [node for test in tests if test for node in tree.walk(test)]
    whole = {part for node in nodes if is_key(node) for part in tree.arguments(node)}
    for null_test in ("OPERATOR_IS_NULL", "OPERATOR_IS_NOT_NULL"):
        whole.update(part for node in nodes for part in tree.operands(node, null_test))
    return {binding.fields.get(node) for node in nodes if node not in whole}


def _with_one_spelling(source: BoundTable, fields: list[Field]) -> TableRef:
    """The greatest spelling is taken: a longer name before its start, lower case before upper."""
    replaced = ", ".join(
        f"max({name}) OVER (PARTITION BY {ENTITY_KEY}('{kind}', {name})) AS {name}"
        for name, kind in ((quote_name(field.name), field.kind) for field in fields)
    )
    query = tree.make_query(f"SELECT * REPLACE ({replaced}) FROM table_", table_=copy(source.node))
    return tree.as_table(query, source.alias)

"""Finds the columns of an answer that can change with nothing new to tell."""

from collections.abc import Iterable, Iterator, Sequence

from adhoc.model.columns import FACT_COLUMNS
from adhoc.model.relation import Relation
from adhoc.sql import tree
from adhoc.sql.nodes import Expression
from adhoc.sql.scopes import Binding, BoundQuery, Field

_CLOCKS = {"now", "today", "current_date", "current_timestamp", "localtimestamp"}


def incidental_columns(
    binding: Binding | None, names: Sequence[str], relations: Iterable[Relation]
) -> list[bool]:
    """For each column, whether it tells only of the clock or of a fact's sources."""
    of_sources = FACT_COLUMNS.keys() - {"fact_id"}
    of_sources.update(*(each.summary.source_columns for each in relations if each.summary))
    if binding is None or binding.root.opaque:
        return [name in of_sources for name in names]
    return list(_of_query(binding.root, binding, of_sources))


def _of_query(query: BoundQuery, binding: Binding, of_sources: set[str]) -> Iterator[bool]:
    flags = {
        output: flag
        for branch in query.branches
        for output, flag in zip(branch.outputs, _of_query(branch, binding, of_sources), strict=True)
    }
    for output in query.outputs:
        if value := output.expression or output.field:
            yield _is_incidental(value, binding, of_sources)
        else:
            yield any(flags[part] for part in output.branches if part)


def _is_incidental(value: Field | Expression, binding: Binding, of_sources: set[str]) -> bool:
    if isinstance(value, Field):
        query = value.source.query if value.source else None
        if query and not query.opaque:
            return list(_of_query(query, binding, of_sources))[value.index]
        names = [value.name] if query else [origin.name for origin in value.origins]
        return not of_sources.isdisjoint(names)
    for node in tree.walk(value, subqueries=False):
        if (tree.function_name(node) or tree.column_name(node)) in _CLOCKS:
            field = binding.fields.get(node)
            return field is None or _is_incidental(field, binding, of_sources)
    fields = binding.fields_in(value)
    return bool(fields) and all(_is_incidental(field, binding, of_sources) for field in fields)

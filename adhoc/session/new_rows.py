"""Tells the rows that a statement has returned before from those that are news."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from adhoc.model.columns import FACT_COLUMNS
from adhoc.session.result import Question, Result
from adhoc.session.tracing import bound, comparable, facts_behind
from adhoc.sql import tree
from adhoc.sql.catalog import COMPANY_DETAILS
from adhoc.sql.references import expand_star, is_plain_star
from adhoc.sql.scopes import Binding, Field, Query
from adhoc.sql.tokens import parameters_in, tokenize
from adhoc.sql.tree import Node
from adhoc.store.database import digest, to_json
from adhoc.store.store import Store

_OF_SOURCES = (FACT_COLUMNS.keys() - {"fact_id"}) | {
    f"{detail}_{part}" for detail in COMPANY_DETAILS for part in ("url", "rivals")
}
"""The columns that one more page with the same fact can change."""
_CLOCKS = {"now", "today", "current_date", "current_timestamp", "localtimestamp"}


def statement_key(question: Question) -> str:
    """Layout, comments, the case of words and WITHIN make no other statement; parameters do."""
    words = [token.word if token.is_name else token.text for token in tokenize(question.sql)]
    return to_json([words, sorted(parameters_in(question.sql, question.params).items())])


def row_hashes(result: Result, store: Store) -> list[int]:
    """Where a row has columns about its sources, the ids of its facts stand in for those."""
    with result.rows() as relation:
        rows = comparable(relation)
    binding = bound(result.question, store) if result.question else None
    if binding and not binding.root.opaque:
        incidental = list(_incidental_columns(binding.root, binding))
    else:
        incidental = [name in _OF_SOURCES for name in result.columns]
    if not any(incidental):
        return [digest(row) for row in rows]
    return [
        digest([v for v, skip in zip(row, incidental, strict=True) if not skip], sorted(facts))
        if facts
        else digest(row)
        for row, facts in zip(rows, facts_behind(result, store), strict=True)
    ]


def _incidental_columns(query: Query, binding: Binding) -> Iterator[bool]:
    """For each column, whether it can change with nothing new to tell."""
    if query.branches:
        flags = {
            output: flag
            for branch in query.branches
            for output, flag in zip(
                branch.outputs, _incidental_columns(branch, binding), strict=True
            )
        }
        yield from (any(flags[part] for part in o.branches if part) for o in query.outputs)
        return
    for item in query.node["select_list"]:
        columns = expand_star(item, query) if is_plain_star(item) else None
        yield from (_is_incidental(value, binding) for _, value in columns or [("", item)])


def _is_incidental(value: Field | Node, binding: Binding) -> bool:
    if isinstance(value, Field):
        source = value.source
        if source and source.query and not source.query.opaque:
            return list(_incidental_columns(source.query, binding))[value.index]
        if source and source.query:
            return value.name in _OF_SOURCES
        return any(origin.name in _OF_SOURCES for origin in value.origins)
    for node in tree.walk(value, subqueries=False):
        if (tree.function_name(node) or ".".join(node.get("column_names", ())).lower()) in _CLOCKS:
            return id(node) not in binding.fields or _is_incidental(
                binding.fields[id(node)], binding
            )
    fields = binding.fields_in(value)
    return bool(fields) and all(_is_incidental(field, binding) for field in fields)


def with_rows(result: Result, places: Sequence[int]) -> Result:
    """Only these rows, counted from 0."""
    with result.rows() as relation:
        kept = (
            relation.project("*, row_number() OVER () - 1 AS adhoc_place")
            .filter(f"adhoc_place IN (SELECT unnest('{to_json(places)}'::BIGINT[]))")
            .order("adhoc_place")
            .project("* EXCLUDE (adhoc_place)")
        )
        return replace(result, relation=kept.materialize())

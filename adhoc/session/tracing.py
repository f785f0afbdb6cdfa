"""Finds the facts behind each row of an answer, by asking again with the facts' ids added."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import duckdb

from adhoc.model.errors import AdhocError
from adhoc.model.relation import Relation
from adhoc.session.frames import visible
from adhoc.session.result import Question, Result
from adhoc.sql import tree
from adhoc.sql.binder import bind
from adhoc.sql.catalog import BOTH_WAYS, Catalog
from adhoc.sql.lineage import with_facts
from adhoc.sql.nodes import BaseTable, QueryNode
from adhoc.sql.rewriting import applied
from adhoc.sql.scopes import Binding
from adhoc.sql.statement_kinds import Outline
from adhoc.store.database import identifier, integers
from adhoc.store.store import Store
from adhoc.store.views import turned_columns

Row = tuple[Any, ...]
Facts = tuple[int, ...]


def bound(question: Question, store: Store) -> Binding | None:
    """None unless it is a plain query, which can be asked again and change nothing."""
    outline = Outline(question.plan.sql)
    if outline.verb == "SELECT" and outline.only_reads:
        with suppress(AdhocError), visible(question.frames, store.connection):
            if (frame := outline.frame()) and frame.is_whole:
                catalog = Catalog(store.connection, store.relations())
                return bind(frame.node, catalog, question.plan.params)
    return None


def comparable(relation: duckdb.DuckDBPyRelation, *extra: str) -> list[Row]:
    """The rows as text, with lists sorted, since their order can differ from run to run."""
    kinds = relation.types[: len(relation.types) - len(extra)]
    items = [
        f"{'list_sort' * (kind.id == 'list')}(#{place})::VARCHAR"
        for place, kind in enumerate(kinds, 1)
    ]
    return relation.project(", ".join([*items, *extra])).fetchall()


def facts_behind(result: Result, store: Store) -> list[Facts]:
    """For each row. The store must be attached."""
    with result.rows() as relation:
        rows = comparable(relation)
    found = _traced(rows, result.question, store) if result.question else [None] * len(rows)
    # A row that cannot be traced still has the ids that it selected.
    places = [place for place, name in enumerate(result.columns) if name.lower() == "fact_id"]
    return [
        _distinct(int(row[p]) for p in places if (row[p] or "").isdecimal()) if ids is None else ids
        for row, ids in zip(rows, found, strict=True)
    ]


def rows_before_turning(result: Result, store: Store) -> dict[frozenset[int], list[Row]]:
    """By their facts, the rows that were there before symmetric facts changed their direction."""
    question, turned = result.question, store.history.turned()
    if not (question and turned and (binding := bound(question, store))):
        return {}
    edits: tree.NodeEdits = {
        node: tree.as_table(_turned(node, relation, turned), source.alias, node.column_name_alias)
        for source in binding.sources
        if (relation := source.relation) and relation.symmetric
        if isinstance(node := source.node, BaseTable) and not node.table_name.startswith(BOTH_WAYS)
    }
    if not edits:
        return {}
    with visible(question.frames, store.connection):
        earlier = applied(lambda _: edits, binding.root.node, binding)[1]
    rows = defaultdict(list)
    for *row, ids in _asked_again(earlier, question, store, len(result.columns)):
        if turned.intersection(ids or ()):
            rows[frozenset(_distinct(ids))].append(tuple(row))
    return rows


def _turned(table: BaseTable, relation: Relation, fact_ids: set[int]) -> QueryNode:
    items = ", ".join(
        f"if(fact_id IN {integers(fact_ids)}, {sql}, {identifier(name)}) AS {identifier(name)}"
        for name, sql in turned_columns(relation).items()
    )
    plain = tree.render_table(replace(table, alias="", column_name_alias=[]))
    return tree.parse_query(f"SELECT * REPLACE ({items}) FROM {plain}")


def _traced(rows: Sequence[Row], question: Question, store: Store) -> list[Facts | None]:
    binding = bound(question, store) if rows else None
    if binding is None:
        return [None] * len(rows)
    again = _asked_again(binding, question, store, len(rows[0]))
    # Where a value has changed, as now() does, the row is known by the columns passed on as stored.
    root = binding.root
    stored = [i for i, output in enumerate(root.outputs) if output.field and not root.opaque]
    equal: dict[Row, deque[Facts]] = defaultdict(deque)
    similar: dict[Row, list[Facts]] = defaultdict(list)
    for *values, ids in again:
        equal[tuple(values)].append(facts := _distinct(ids or ()))
        similar[tuple(values[i] for i in stored)].append(facts)

    def match(row: Row) -> Facts | None:
        if equal[row]:
            return equal[row].popleft()
        candidates = similar[tuple(row[i] for i in stored)]
        return candidates[0] if len(candidates) == 1 else None

    return [match(row) for row in rows]


def _asked_again(binding: Binding, question: Question, store: Store, width: int) -> list[Row]:
    """Empty for a query that the rewriting cannot follow."""
    try:
        sql = with_facts(binding)
        with visible(question.frames, store.connection):
            relation = store.connection.sql(sql, params=question.plan.params_for(sql))
            is_whole = len(relation.columns) == width + 1
            return comparable(relation, f"#{width + 1}") if is_whole else []
    except duckdb.InterruptException:
        raise
    except duckdb.Error:
        return []


def _distinct(ids: Iterable[int | None]) -> Facts:
    return tuple(each for each in dict.fromkeys(ids) if each is not None)

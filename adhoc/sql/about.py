"""Turns about() into a semi-join on the stems that each mention keeps for it."""

from dataclasses import replace

from adhoc.model.errors import AdhocError
from adhoc.model.suggestions import did_you_mean
from adhoc.sql import tree
from adhoc.sql.catalog import ABOUT
from adhoc.sql.nodes import BaseTable, Expression, Node, QueryHolder, Select, Subquery
from adhoc.sql.references import reference
from adhoc.sql.scopes import Binding, BoundQuery, BoundTable, Field
from adhoc.sql.tree import NodeEdits
from adhoc.values.words import stems

MAX_WORDS = 30

_MATCHING = f"SELECT fact_id FROM {ABOUT} WHERE list_has_all({ABOUT}.stems, stems_)"


def expand_about(binding: Binding) -> NodeEdits:
    return {
        node: _semi_join(node, query, binding)
        for query in binding.queries.values()
        for node in query.expressions
        if tree.function_name(node) == "about"
    }


def read_about(node: Node) -> tuple[Expression, str] | None:
    """The fact_id and the topic, if this is what about() became."""
    match node:
        case Subquery(child=Expression() as fact_id, subquery=QueryHolder(node=Select() as query)):
            if isinstance(query.from_table, BaseTable) and query.from_table.table_name == ABOUT:
                return fact_id, query.select_list[0].alias
    return None


def _semi_join(node: Expression, query: BoundQuery, binding: Binding) -> Expression:
    arguments = tree.arguments(node)
    if len(arguments) not in (1, 2) or not binding.is_constant(arguments[-1]):
        raise AdhocError("write about('some words'), or about(alias, 'some words') in a join")
    topic = " ".join(str(binding.value(arguments[-1]) or "").split())
    words = list(dict.fromkeys(stems(topic)))
    if not 0 < len(words) <= MAX_WORDS:
        raise AdhocError(f"about() takes 1 to {MAX_WORDS} words, but got {topic[:60]!r}")
    matching = tree.make_query(_MATCHING, stems_=tree.call("list_value", map(tree.text, words)))
    # The alias carries the topic as written, so that it also steers from inside a stored view.
    matching = replace(matching, select_list=[tree.named(matching.select_list[0], topic)])
    return tree.is_in(reference(_subject(arguments[:-1], query)), matching)


def _fact_id(source: BoundTable) -> Field | None:
    if source.is_saved:
        return source.field_named("fact_id")
    return next((f for f in source.fields if any(o.name == "fact_id" for o in f.origins)), None)


def _subject(named: list[Expression], query: BoundQuery) -> Field:
    """The fact_id of the table that about() is for."""
    candidates = query.sources
    if named:
        alias = tree.column_name(named[0]) or tree.text_of(named[0]) or ""
        # From a subquery, the alias may name a table of the query around it.
        candidates = [s for s in (*query.sources, *query.outer) if s.alias.lower() == alias.lower()]
        if not candidates:
            hint = did_you_mean(alias, (source.alias for source in query.sources))
            raise AdhocError(f"about() names {alias!r}, which is no table of this query.{hint}")
        candidates = candidates[:1]
    subjects = [(source, field) for source in candidates if (field := _fact_id(source))]
    subjects = [each for each in subjects if not each[0].is_saved] or subjects
    if not subjects:
        raise AdhocError(
            "about() needs a relation, or a subquery, view or table that keeps a relation's fact_id"
        )
    if len(subjects) > 1:
        raise AdhocError(
            "this query reads several relations, so say which one about() is for: "
            f"about({subjects[0][0].alias}, 'some words')"
        )
    return subjects[0][1]

"""The columns of the things in FROM that are not queries."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from adhoc.lists.headers import distinct
from adhoc.model.relation import SUMMARY_KEY, Column, Relation
from adhoc.sql import tree
from adhoc.sql.catalog import BOTH_WAYS, NAMES, NAMES_KINDS, kinds_of_columns
from adhoc.sql.comparison_kinds import UNTRACED
from adhoc.sql.nodes import RenamableTable
from adhoc.sql.scopes import Binding, BoundQuery, BoundTable, Field, with_ctes

ColumnShape = tuple[str, str | None, str]
"""A column's name, kind and type."""


def set_fields(
    source: BoundTable, shapes: Sequence[ColumnShape], names: Iterable[str] = ()
) -> None:
    """The alias lists come before the columns' own names."""
    given = dict(enumerate(names))
    if isinstance(source.node, RenamableTable):
        given |= enumerate(source.node.column_name_alias)
    final = distinct(given.get(index, shape[0]) for index, shape in enumerate(shapes))
    source.fields = [
        Field(final[index], source, index, kind, sql_type)
        for index, (_, kind, sql_type) in enumerate(shapes)
    ]


def describe(source: BoundTable, binding: Binding) -> list[tuple[str, str]]:
    """Asks DuckDB for the names and types."""
    bare = replace(source.node, alias="")
    if isinstance(bare, RenamableTable):
        bare = replace(bare, column_name_alias=[])
    calls = [node for node in tree.walk(bare) if tree.function_name(node) == "about"]
    bare = tree.rebuild(bare, {call: tree.make("true") for call in calls})
    sql = with_ctes(tree.render(tree.select_from(bare)), [bare], source.ctes)
    return binding.catalog.columns(sql, binding.params)


def table_shapes(source: BoundTable, path: list[str], binding: Binding) -> list[ColumnShape]:
    """For a table, a file or one of the store's views."""
    catalog = binding.catalog
    name = catalog.our_name(path) or ""
    kinds = dict(NAMES_KINDS if name == NAMES else catalog.saved_kinds(path))
    source.grows = bool(name)
    source.is_saved = bool(kinds and not name)
    source.relation = catalog.relations.get(name.removeprefix(BOTH_WAYS))
    source.summarises = catalog.summarised_in(name)
    if source.relation:
        source.declared, kinds = _declared(source.relation), kinds_of_columns(source.relation)
    for relation, summary in source.summarises:
        declared, own_kinds = _declared(relation), kinds_of_columns(relation)
        given = [(SUMMARY_KEY, relation.summary_key.name), *summary.columns]
        source.declared |= {shown: declared[own] for shown, own in given if own in declared}
        kinds |= {shown: own_kinds[own] for shown, own in given if own in own_kinds}
    columns = describe(source, binding)
    source.stored_names = [name for name, _ in columns]
    return [(name, kinds.get(name), sql_type) for name, sql_type in columns]


def _declared(relation: Relation) -> dict[str, Column]:
    firsts = [Column(each.first[1], each.type) for each in relation.columns if each.first]
    return {column.name: column for column in (*relation.columns, *firsts)}


def reshaped(columns: list[tuple[str, str]], query: BoundQuery) -> list[ColumnShape]:
    """For PIVOT, COLUMNS() and their like, where only a column's name shows where it came from."""
    kinds = kinds_by_name(query)
    names = {name.lower() for name, _ in columns}
    lost = UNTRACED if any(kind and name not in names for name, kind in kinds.items()) else None
    return [
        (name, kinds.get(name.lower(), lost if "VARCHAR" in sql_type else None), sql_type)
        for name, sql_type in columns
    ]


def kinds_by_name(query: BoundQuery) -> dict[str, str | None]:
    """Of the columns that a query reads, in lower case."""
    return {f.name.lower(): f.kind for part in (query, *query.branches) for f in part.visible}

"""The columns of the things in FROM that are not queries."""

from collections.abc import Iterable, Sequence

from adhoc.lists.headers import distinct
from adhoc.model.columns import column_group
from adhoc.model.relation import SUMMARY_KEY
from adhoc.sql import comparison_kinds, tree
from adhoc.sql.catalog import BOTH_WAYS
from adhoc.sql.scopes import Binding, Field, Source, with_ctes
from adhoc.sql.tree import Node

Shape = tuple[str, str | None, str]
"""A column's name, kind and type."""


def set_fields(source: Source, shapes: Sequence[Shape], names: Iterable[str] = ()) -> None:
    """The alias lists come before the columns' own names."""
    given = dict(enumerate(names)) | dict(enumerate(source.node.get("column_name_alias", ())))
    final = distinct(given.get(index, shape[0]) for index, shape in enumerate(shapes))
    source.fields = [
        Field(final[index], source, index, kind, sql_type)
        for index, (_, kind, sql_type) in enumerate(shapes)
    ]


def describe(table: Node, source: Source, binding: Binding) -> list[tuple[str, str]]:
    """Asks DuckDB for the names and types."""
    bare = table | {"alias": "", "column_name_alias": []}
    calls = [node for node in tree.walk(bare) if tree.function_name(node) == "about"]
    bare = tree.rebuild(bare, {id(call): tree.make("true") for call in calls})
    sql = with_ctes(tree.render(tree.select_from(bare)), bare, source.ctes)
    return binding.catalog.columns(sql, binding.params)


def table_shapes(source: Source, binding: Binding) -> list[Shape]:
    """For a table, a file or one of the store's views."""
    relations = binding.catalog.relations
    name = binding.catalog.our_name(source.node["qualified_name"]["path"])
    source.grows = name is not None
    source.relation = relations.get((name or "").removeprefix(BOTH_WAYS))
    source.summarises = binding.catalog.summarised_in(name or "")
    if source.relation:
        source.declared = {column.name: column for column in source.relation.columns}
    for relation, summary in source.summarises:
        declared = {column.name: column for column in relation.columns}
        source.declared[SUMMARY_KEY] = relation.summary_key
        source.declared |= {name: declared[own] for name, own in summary.columns if own in declared}
    columns = describe(source.node, source, binding)
    source.stored_names = [name for name, _ in columns]
    known = {
        name: comparison_kinds.kind_of_column(column) for name, column in source.declared.items()
    }
    if source.relation:
        for place in (column for column in source.relation.columns if column.parts):
            known |= dict.fromkeys(column_group(source.relation, place), "place")
    return [(name, known.get(name), sql_type) for name, sql_type in columns]


def reshaped(columns: list[tuple[str, str]], inputs: list[Field]) -> list[Shape]:
    """For PIVOT, COLUMNS() and their like, where only a column's name shows where it came from."""
    by_name = {field.name.lower(): field.kind for field in inputs}
    names = {name.lower() for name, _ in columns}
    lost = any(kind and name not in names for name, kind in by_name.items())
    return [
        (
            name,
            by_name.get(
                name.lower(), comparison_kinds.UNTRACED if lost and "VARCHAR" in sql_type else None
            ),
            sql_type,
        )
        for name, sql_type in columns
    ]

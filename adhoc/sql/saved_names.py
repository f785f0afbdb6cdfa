"""Marks the columns of a user's table into which a statement saves names.

The mark is part of the column's comment, so it lasts as long as the column, under any name.
"""

import duckdb

from adhoc.sql.catalog import Catalog, kind_mark
from adhoc.sql.comparison_kinds import UNTRACED
from adhoc.sql.nodes import Insert, Update
from adhoc.sql.plan import Plan, SavedNames
from adhoc.sql.scopes import Binding
from adhoc.sql.statement_kinds import Frame, Outline
from adhoc.sql.table_columns import kinds_by_name
from adhoc.sql.tokens import quote_name, quote_text


def names_saved(outline: Outline, frame: Frame, binding: Binding) -> SavedNames | None:
    root, node, catalog = binding.root, frame.node, binding.catalog
    table, places = tuple(outline.target), list[int | str](range(len(root.outputs)))
    if outline.creates_table:
        table = catalog.new_path(table, temporary=outline.is_temporary)
        if outline.says("EXISTS") and catalog.find(table) and not catalog.gives_way(table):
            return None
    elif isinstance(node, Update):
        places = [*node.set_info.columns]
    elif not isinstance(node, Insert):
        return None
    elif node.column_order == "INSERT_BY_NAME":
        places = [output.name for output in root.outputs]
    elif node.columns:
        places = [*node.columns]
    kinds = dict(zip(places, (output.kind for output in root.outputs), strict=False))
    if root.opaque or frame.is_pivot_source:
        kinds = dict(kinds_by_name(root).items())
    known = {place: kind for place, kind in kinds.items() if kind and kind != UNTRACED}
    return SavedNames(table, known) if known else None


def mark_to_keep(outline: Outline, catalog: Catalog) -> SavedNames | None:
    """For a COMMENT ON COLUMN that would overwrite a mark. Only IS NULL removes one."""
    if len(outline.target) < 2 or outline.tokens[-1].word == "NULL":
        return None
    *table, column = outline.target
    kinds = catalog.saved_kinds(table)
    is_marked = outline.says("COLUMN") and column.lower() in map(str.lower, kinds)
    return SavedNames(tuple(table), dict(kinds.items())) if is_marked else None


def mark_saved_names(plan: Plan, connection: duckdb.DuckDBPyConnection) -> None:
    """To be called once the plan's statement has run."""
    catalog = Catalog(connection, {})
    table = catalog.users_table(plan.saves.table) if plan.saves else None
    if plan.saves is None or table is None:
        return
    kinds = {p.lower() if isinstance(p, str) else p: k for p, k in plan.saves.kinds.items()}
    for place, column in enumerate(catalog.table_columns(table)):
        kind = kinds.get(place) or kinds.get(column.name.lower())
        if kind and not column.kind and column.type.startswith("VARCHAR"):
            path = ".".join(map(quote_name, [*table[:3], column.name]))
            comment = f"{column.comment} {kind_mark(kind)}".lstrip()
            connection.execute(f"COMMENT ON COLUMN {path} IS {quote_text(comment)}")

"""The columns of a relation's view."""

from adhoc.model.relation import Column, ColumnType, Relation

PLACE_PARTS = ("city", "state", "country")
FACT_COLUMNS = {
    "confidence": "DOUBLE",
    "sources": "INTEGER",
    "url": "VARCHAR",
    "quote": "VARCHAR",
    "published": "DATE",
    "first_seen": "TIMESTAMPTZ",
    "last_changed": "TIMESTAMPTZ",
    "fact_id": "BIGINT",
}
"""What every relation's view has after its own columns."""
SEED = "seed"
"""A learned relation's column for whether a pair was given to it."""

_SQL_TYPES = {
    ColumnType.INTEGER: "BIGINT",
    ColumnType.YEAR: "INTEGER",
    ColumnType.DATE: "DATE",
    ColumnType.MONEY: "DOUBLE",
}


def column_group(relation: Relation, column: Column) -> tuple[str, ...]:
    """The view's columns that one declared column gives, itself first."""
    name = column.name
    if column.type is ColumnType.DATE and not column.as_of:
        return name, f"{name}_text", f"{name}_precision"
    if column.type is not ColumnType.MONEY and not column.parts:
        return (name,)
    # Only the first column of its kind gets the short names.
    first = next(c for c in relation.columns if (c.type, c.parts) == (column.type, column.parts))
    prefix = "" if first.name == name else f"{name}_"
    if column.parts:
        return name, *(prefix + part for part in PLACE_PARTS)
    return name, f"{prefix}currency", f"{name}_text"


def own_columns(relation: Relation) -> dict[str, str]:
    """The name and SQL type of each column that a mention fills."""
    return {
        name: _SQL_TYPES.get(column.type, "VARCHAR") if name == column.name else "VARCHAR"
        for column in relation.columns
        for name in column_group(relation, column)
    }


def first_columns(relation: Relation) -> dict[str, str]:
    """The columns that FIRST adds, which are derived from all the mentions of a fact."""
    return {column.first[1]: "DATE" for column in relation.columns if column.first}


def view_columns(relation: Relation) -> dict[str, str]:
    """The name and SQL type of each column of a relation's view, in order."""
    seed = {SEED: "BOOLEAN"} if relation.learned else {}
    return own_columns(relation) | first_columns(relation) | seed | FACT_COLUMNS

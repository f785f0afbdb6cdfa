"""The file's format: its version, its tables, and what else the file holds."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

from adhoc.model.errors import AdhocError
from adhoc.model.reserved import RESERVED_TABLES
from adhoc.store.database import CATALOG, HOME, Database
from adhoc.store.entity_keys import EntityKeys
from adhoc.store.macros import create_macros

FORMAT = 2
"""A change to schema.sql or entities.sql after a release needs a new number, a step in
upgrade.py, and a database of the released format in tests/store/formats."""


class TableOrView(NamedTuple):
    is_view: bool
    sql: str
    comment: str


@cache
def definitions(script: str) -> dict[str, str]:
    """The CREATE statements of one of our SQL files, by the name of what each makes."""
    text = Path(__file__).with_name(script).read_text(encoding="utf-8")
    found = re.findall(r"^(CREATE \w+) (\w+)(.*?);$", text, re.MULTILINE | re.DOTALL)
    return {name: f"{create} {HOME}.{name}{body}" for create, name, body in found}


def create_tables(db: Database) -> None:
    tables = definitions("schema.sql") | definitions("entities.sql")
    require_free(db, [*tables, *RESERVED_TABLES])
    db.run(";".join(tables.values()))
    create_macros(db, EntityKeys(), replace=False)


def stored_format(db: Database) -> int:
    """0 for a file that adhoc has not written to."""
    ours = db.run(
        f"SELECT 1 FROM duckdb_tables() WHERE database_name = '{CATALOG}'"
        " AND schema_name = 'main' AND table_name = 'adhoc_meta'"
    )
    version = db.setting("format") if ours else 0
    if not isinstance(version, int):
        raise AdhocError(f"The database {db} has no format version in {HOME}.adhoc_meta.")
    if version > FORMAT:
        raise AdhocError(
            f"The database {db} has format {version}, and this adhoc knows only up to format"
            f" {FORMAT}. Upgrade adhoc."
        )
    return version


def catalog_entries(db: Database, catalog: str = CATALOG) -> dict[str, TableOrView]:
    """The tables and views, by their names in lower case."""
    where = f"WHERE database_name = '{catalog}' AND schema_name = 'main'"
    rows = db.run(
        f"SELECT table_name, false, sql, comment FROM duckdb_tables() {where} UNION ALL"
        f" SELECT view_name, true, sql, comment FROM duckdb_views() {where} AND NOT internal"
    )
    return {row[0].lower(): TableOrView(row[1], row[2] or "", row[3] or "") for row in rows}


def require_free(db: Database, names: Iterable[str]) -> None:
    """Refuse to make anything whose name a table or view has."""
    existing = catalog_entries(db).keys() | catalog_entries(db, "temp").keys()
    if taken := existing & {name.lower() for name in names}:
        raise AdhocError(
            f"The name is taken: the database {db} already has a table or view called"
            f" {', '.join(sorted(taken))}. Rename that, or use another name or database."
        )


def replace_table(db: Database, table: str) -> str:
    """Make one of our tables anew. Returns the name under which the one in its place is kept."""
    entries = catalog_entries(db)
    kept = next(name for n in count(1) if (name := f"{table}_refused_{n}") not in entries)
    with db.transaction():
        kind = "VIEW" if entries[table].is_view else "TABLE"
        db.run(f"ALTER {kind} {HOME}.{table} RENAME TO {kept}")
        db.run(definitions("schema.sql")[table])
    return kept

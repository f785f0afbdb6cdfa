"""The file's format: making it, checking it, and bringing an older one up to date."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from adhoc.model.errors import AdhocError
from adhoc.store.aliases import Aliases
from adhoc.store.database import CATALOG, HOME, Database
from adhoc.store.macros import create_macros


@cache
def definitions(script: str) -> dict[str, str]:
    """The CREATE statements of one of our SQL files, by the name of what each makes."""
    text = Path(__file__).with_name(script).read_text(encoding="utf-8")
    found = re.findall(r"^(CREATE \w+) (\w+)(.*?);$", text, re.MULTILINE | re.DOTALL)
    return {name: f"{create} {HOME}.{name}{body}" for create, name, body in found}


def _create(db: Database) -> None:
    tables = definitions("schema.sql")
    require_free(db, tables)
    db.run(";".join(tables.values()))
    create_macros(db, Aliases(()), replace=False)


MIGRATIONS: tuple[Callable[[Database], None], ...] = (_create,)
"""The step at index N takes a file from format N to N + 1. Add steps; never change one."""


def pending_migrations(db: Database) -> tuple[Callable[[Database], None], ...]:
    ours = db.run(
        f"SELECT 1 FROM duckdb_tables() WHERE database_name = '{CATALOG}'"
        " AND schema_name = 'main' AND table_name = 'adhoc_meta'"
    )
    version = db.setting("format") if ours else 0
    if not isinstance(version, int):
        raise AdhocError(f"The database {db} has no format version in {HOME}.adhoc_meta.")
    if version > len(MIGRATIONS):
        raise AdhocError(
            f"The database {db} has format {version}, and this adhoc knows only up to format"
            f" {len(MIGRATIONS)}. Upgrade adhoc."
        )
    return MIGRATIONS[version:]


def migrate(db: Database, steps: Iterable[Callable[[Database], None]]) -> None:
    for step in steps:
        step(db)
    db.save_setting("format", len(MIGRATIONS))


def existing_names(db: Database, catalog: str = CATALOG) -> set[str]:
    """Of tables and views, in lower case."""
    where = f"WHERE database_name = '{catalog}' AND schema_name = 'main'"
    rows = db.run(
        f"SELECT table_name FROM duckdb_tables() {where}"
        f" UNION ALL SELECT view_name FROM duckdb_views() {where}"
    )
    return {name.lower() for (name,) in rows}


def require_free(db: Database, names: Iterable[str]) -> None:
    """Refuse to make anything whose name a table or view of the user's has."""
    taken = (existing_names(db) | existing_names(db, "temp")) & {name.lower() for name in names}
    if taken:
        raise AdhocError(
            f"The name is taken: the database {db} already has a table or view called"
            f" {', '.join(sorted(taken))}. Rename that, or use another name or database."
        )

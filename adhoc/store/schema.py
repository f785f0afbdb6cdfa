"""The file's format: making it, checking it, and bringing an older one up to date."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from adhoc.model.errors import AdhocError
from adhoc.store.aliases import Aliases
from adhoc.store.database import CATALOG, HOME, Database
from adhoc.store.macros import MACROS, create_macros


def script(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _create(db: Database) -> None:
    tables = script("schema.sql")
    require_free(db, [*re.findall(r"CREATE \w+ (\w+)", tables), *MACROS])
    db.run(tables)
    create_macros(db, Aliases(()))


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


def require_free(db: Database, names: Iterable[str]) -> None:
    """Refuse to make anything whose name a table or view of the user's has."""
    rows = db.run(
        "SELECT name FROM (SELECT database_name, schema_name, table_name AS name"
        " FROM duckdb_tables() UNION ALL SELECT database_name, schema_name, view_name"
        f" FROM duckdb_views()) WHERE database_name IN ('{CATALOG}', 'temp')"
        " AND schema_name = 'main'"
    )
    taken = {name.lower() for (name,) in rows} & {name.lower() for name in names}
    if taken:
        raise AdhocError(
            f"The name is taken: the database {db} already has a table or view called"
            f" {', '.join(sorted(taken))}. Rename that, or use another name or database."
        )

"""Puts back what a user's DROP or CREATE OR REPLACE took, so that the file still opens."""

from collections.abc import Iterable
from itertools import count

from adhoc.model.relation import Relation
from adhoc.store.database import CATALOG, HOME, Database
from adhoc.store.schema import definitions, existing_names
from adhoc.store.views import COMPANY_FACTS, view_definitions


def restore_missing(db: Database, relations: Iterable[Relation], builtin: set[str]) -> None:
    """A view comes back whole, and a table empty. Lost internal tables cannot be made good."""
    wanted = {n: sql for n, sql in definitions("schema.sql").items() if not n.startswith("adhoc_")}
    existing = existing_names(db)
    for relation in relations:
        if relation.name.lower() not in existing:
            wanted[relation.name] = view_definitions(relation)[0]
    if builtin >= COMPANY_FACTS:
        wanted |= definitions("companies.sql")
    if missing := [sql for name, sql in wanted.items() if name.lower() not in existing]:
        with db.transaction():
            db.run(";".join(missing))


def replace_table(db: Database, table: str) -> str:
    """Make one of our tables anew. Returns the name under which the one in its place is kept."""
    existing = existing_names(db)
    kept = next(name for n in count(1) if (name := f"{table}_refused_{n}") not in existing)
    is_view = db.run(
        f"SELECT 1 FROM duckdb_views() WHERE database_name = '{CATALOG}'"
        f" AND schema_name = 'main' AND lower(view_name) = '{table}'"
    )
    with db.transaction():
        db.run(f"ALTER {'VIEW' if is_view else 'TABLE'} {HOME}.{table} RENAME TO {kept}")
        db.run(definitions("schema.sql")[table])
    return kept

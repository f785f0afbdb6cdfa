"""What the planner may ask the database. It changes nothing."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import duckdb

from adhoc.model.errors import AdhocError
from adhoc.model.relation import Relation, Summary
from adhoc.sql.tokens import parameters_in, tokenize

ABOUT = "adhoc_about"
BOTH_WAYS = "adhoc_both_ways_"
COMPANY_DETAILS = ("employees", "headquarters", "founded", "ticker", "ceo", "revenue")
COMPANY_NEEDS = {
    "employees": (("unit", None), ("location", None)),
    "headquarters": (("location_type", "headquarters"),),
}
GROWING_TABLES = frozenset({ABOUT, "evidence", "pages", "searches", "runs", "coverage"})


class Catalog:
    """Remembers its answers, so make one for each statement."""

    def __init__(
        self, connection: duckdb.DuckDBPyConnection, relations: Mapping[str, Relation]
    ) -> None:
        self.relations = relations
        self._connection = connection
        self._columns: dict[str, list[tuple[str, str]]] = {}
        self._views: dict[str, bool] = {}

    def rows(self, sql: str, params: Mapping[str, object]) -> list[tuple[Any, ...]]:
        try:
            return self._connection.execute(sql, parameters_in(sql, params)).fetchall()
        except duckdb.Error as error:
            # The line that DuckDB points at is ours, not the one that the user wrote.
            raise AdhocError(str(error).partition("\n\nLINE ")[0].strip()) from None

    def check_syntax(self, sql: str) -> None:
        try:
            self._connection.extract_statements(sql)
        except duckdb.Error as error:
            raise AdhocError(str(error)) from None

    def columns(self, query: str, params: Mapping[str, object]) -> list[tuple[str, str]]:
        """The name and type of each column."""
        if query not in self._columns:
            self._columns[query] = [row[:2] for row in self.rows(f"DESCRIBE {query}", params)]
        return self._columns[query]

    @cached_property
    def _objects(self) -> dict[str, list[tuple[str, str, str | None]]]:
        """By name, in the order in which DuckDB looks: database, schema and a view's SQL."""
        objects: dict[str, list[tuple[str, str, str | None]]] = {}
        for name, *place in self.rows(
            """SELECT lower(name), lower(database_name), lower(schema_name), sql FROM (
                 SELECT view_name AS name, database_name, schema_name, sql
                 FROM duckdb_views() WHERE NOT internal
                 UNION ALL
                 SELECT table_name, database_name, schema_name, NULL FROM duckdb_tables()
               ) ORDER BY database_name <> 'temp', database_name <> current_database(),
                          schema_name <> current_schema()""",
            {},
        ):
            objects.setdefault(name, []).append((place[0], place[1], place[2]))
        return objects

    def _find(self, path: Sequence[str]) -> tuple[str, str, str | None] | None:
        *qualifiers, name = (part.lower() for part in path)
        found = self._objects.get(name, ())
        return next((place for place in found if set(qualifiers) <= set(place[:2])), None)

    def exists(self, path: Sequence[str], *, temporary: bool) -> bool:
        """Whether creating a table of this name would clash."""
        home = "temp" if temporary else self._database
        return self._find(path if len(path) > 1 else [home, "main", *path]) is not None

    @cached_property
    def _database(self) -> str:
        return str(self.rows("SELECT current_database()", {})[0][0]).lower()

    def summarised_in(self, view: str) -> list[tuple[Relation, Summary]]:
        """The relations that give a summary view its columns."""
        relations = self.relations.values()
        return [(r, r.summary) for r in relations if r.summary and r.summary.view == view]

    def _is_ours(self, name: str) -> bool:
        plain = name.removeprefix(BOTH_WAYS)
        return plain in self.relations or name in GROWING_TABLES or bool(self.summarised_in(name))

    def our_name(self, path: Sequence[str]) -> str | None:
        """The table's name if it is one of the store's, and not a namesake of the user's."""
        name = path[-1].lower()
        place = self._find(path) if self._is_ours(name) else None
        # Another store's relations are compared as entities too.
        if place is None or place[0] == "temp" or place[1] != "main":
            return None
        return name if place[2] or name in GROWING_TABLES else None

    def holds_facts(self, path: Sequence[str]) -> bool:
        name = self.our_name(path)
        return name is not None and name not in GROWING_TABLES

    def reads_facts(self, sql: str) -> bool:
        """Whether any word of the SQL is a relation's name, or that of a view over one."""
        names = {token.unquoted.lower() for token in tokenize(sql)}
        return any(self.holds_facts([name]) or self.view_sql([name]) for name in names)

    def view_sql(self, path: Sequence[str]) -> str | None:
        """The CREATE VIEW statement of a user's view that may read facts."""
        place = self._find(path)
        sql = place[2] if place else None
        if not sql or self.our_name(path) or path[-1].lower().startswith("adhoc_"):
            return None
        if sql not in self._views:
            self._views[sql] = False  # its text holds its own name
            self._views[sql] = self.reads_facts(sql)
        return sql if self._views[sql] else None

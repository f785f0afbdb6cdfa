"""What the planner may ask the database. It changes nothing."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import duckdb

from adhoc.model.columns import column_group
from adhoc.model.errors import AdhocError
from adhoc.model.relation import Column, ColumnType, Relation, Role, Summary
from adhoc.model.reserved import RESERVED_NAMES, RESERVED_TABLES
from adhoc.sql.tokens import parameters_in, tokenize

ABOUT = "adhoc_about"
BOTH_WAYS = "adhoc_both_ways_"
NAMES = "names"
NAMES_KINDS = {"entity": "company"}
GROWING_TABLES = frozenset({ABOUT, NAMES, "evidence", "pages", "searches", "runs", "coverage"})
EDIT_TABLES = frozenset({"aliases", "rejected", "corrections", "additions", "patterns"})

_OUR_COMMENT = "Made by adhoc"
_KIND_MARK = re.compile(r"\[adhoc: ((?:company|person|place|text)(?:\[\])*)\]")


def kind_mark(kind: str) -> str:
    """What a column's comment holds to say how its values are compared."""
    return f"[adhoc: {kind}]"


class CatalogEntry(NamedTuple):
    """A table or view, with its names in lower case."""

    database: str
    schema: str
    name: str
    view_sql: str | None
    comment: str | None


class TableColumn(NamedTuple):
    name: str
    type: str
    comment: str

    @property
    def kind(self) -> str | None:
        mark = _KIND_MARK.search(self.comment)
        return mark[1] if mark else None


class Catalog:
    """Remembers its answers, so make one for each statement."""

    def __init__(
        self, connection: duckdb.DuckDBPyConnection, relations: Mapping[str, Relation]
    ) -> None:
        self.relations = relations
        self._connection = connection
        self._columns: dict[str, list[tuple[str, str]]] = {}
        self._saved: dict[CatalogEntry, dict[str, str]] = {}
        self._views: dict[tuple[str, bool], bool] = {}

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
    def _entries(self) -> dict[str, list[CatalogEntry]]:
        """By name, in the order in which DuckDB looks."""
        entries: dict[str, list[CatalogEntry]] = {}
        for row in self.rows(
            """SELECT lower(database_name), lower(schema_name), lower(name), sql, comment FROM (
                 SELECT view_name AS name, database_name, schema_name, sql, comment
                 FROM duckdb_views() WHERE NOT internal
                 UNION ALL
                 SELECT table_name, database_name, schema_name, NULL, comment FROM duckdb_tables()
               ) ORDER BY database_name <> 'temp', database_name <> current_database(),
                          schema_name <> current_schema()""",
            {},
        ):
            entries.setdefault(row[2], []).append(CatalogEntry(*row))
        return entries

    def find(self, path: Sequence[str]) -> CatalogEntry | None:
        *qualifiers, name = (part.lower() for part in path)
        found = self._entries.get(name, ())
        return next((e for e in found if set(qualifiers) <= {e.database, e.schema}), None)

    def new_path(self, path: Sequence[str], *, temporary: bool) -> tuple[str, ...]:
        """Where CREATE would put a table of this name."""
        if len(path) > 1:
            return tuple(path)
        ((database, schema),) = self.rows("SELECT current_database(), current_schema()", {})
        return ("temp", "main", *path) if temporary else (database, schema, *path)

    def summarised_in(self, view: str) -> list[tuple[Relation, Summary]]:
        """The relations that give a summary view its columns."""
        relations = self.relations.values()
        return [(r, r.summary) for r in relations if r.summary and r.summary.view == view]

    def _is_of_facts(self, name: str) -> bool:
        return name.removeprefix(BOTH_WAYS) in self.relations or bool(self.summarised_in(name))

    def our_name(self, path: Sequence[str]) -> str | None:
        """The name of a relation, summary or growing table; None for a namesake of the user's."""
        name = path[-1].lower()
        entry = self.find(path) if self._is_of_facts(name) or name in GROWING_TABLES else None
        # Another store's relations are compared as entities too.
        if entry is None or entry.database == "temp" or entry.schema != "main":
            return None
        if name not in RESERVED_NAMES and not name.startswith("adhoc_"):
            return name if _reads_internal_tables(entry.view_sql or "") else None
        return name if entry.view_sql or name in GROWING_TABLES else None

    def gives_way(self, path: Sequence[str]) -> bool:
        """Whether a table or view is ours only until the user has something of that name."""
        entry = self.find(path)
        if entry is None or entry.name in RESERVED_NAMES or entry.name.startswith("adhoc_"):
            return False
        if entry.database == "temp" or not _reads_internal_tables(entry.view_sql or ""):
            return entry.comment == _OUR_COMMENT
        of_relation = "SELECT builtin FROM adhoc_relations WHERE name = $name"
        found = self.rows(of_relation, {"name": entry.name})
        return bool(found[0][0]) if found else entry.name == NAMES

    def is_free(self, name: str) -> bool:
        """Whether a temporary view of that name would hide nothing, or only what gives way."""
        paths = (self.new_path([name], temporary=temporary) for temporary in (True, False))
        return all(self.find(path) is None or self.gives_way(path) for path in paths)

    def holds_facts(self, path: Sequence[str]) -> bool:
        name = self.our_name(path)
        return name is not None and self._is_of_facts(name)

    def reads_facts(self, sql: str) -> bool:
        """Whether any word of the SQL is a relation's name, or that of a view over one."""
        return self._reads(sql, saved=False)

    def reads_names(self, sql: str) -> bool:
        """As reads_facts, also for `names` and the tables in which names were saved."""
        return self._reads(sql, saved=True)

    def _reads(self, sql: str, saved: bool) -> bool:
        tokens = tokenize(sql)
        words = {token.unquoted.lower() for token in tokens}
        calls = (name for name, after in pairwise(tokens) if after.text == "(" and name.is_name)
        if saved and any(self.macro_kinds(name.unquoted) for name in calls):
            return True
        return any(
            self.holds_facts([word])
            or (saved and (self.our_name([word]) == NAMES or self.saved_kinds([word])))
            or self.view_sql([word], saved=saved)
            for word in words & self._entries.keys()
        )

    def view_sql(self, path: Sequence[str], *, saved: bool = True) -> str | None:
        """The CREATE VIEW statement of a user's view that may read facts or saved names."""
        entry = self.find(path)
        if not (entry and entry.view_sql) or self.our_name(path) or entry.name.startswith("adhoc_"):
            return None
        question = entry.view_sql, saved
        if question not in self._views:
            self._views[question] = False  # its text holds its own name
            self._views[question] = self._reads(*question)
        return entry.view_sql if self._views[question] else None

    def users_table(self, path: Sequence[str]) -> CatalogEntry | None:
        entry = self.find(path)
        if entry is None or entry.view_sql or self.our_name(path):
            return None
        is_ours = entry.name in RESERVED_TABLES or entry.comment == _OUR_COMMENT
        return None if is_ours or entry.name.startswith("adhoc_") else entry

    def table_columns(self, table: CatalogEntry) -> list[TableColumn]:
        rows = self.rows(
            """SELECT column_name, data_type, coalesce(comment, '') FROM duckdb_columns()
               WHERE [lower(database_name), lower(schema_name), lower(table_name)] = $path
               ORDER BY column_index""",
            {"path": list(table[:3])},
        )
        return [TableColumn(*row) for row in rows]

    def saved_kinds(self, path: Sequence[str]) -> dict[str, str]:
        """For a table in which names were saved, the kind of each such column, by its name."""
        table = self.users_table(path)
        if table is None:
            return {}
        if table not in self._saved:
            columns = self.table_columns(table)
            marked = {column.name: column.kind for column in columns if column.kind}
            self._saved[table] = marked or self._kinds_by_shape(columns)
        return self._saved[table]

    def saved_kinds_in(self, sql: str) -> dict[str, str]:
        """By column in lower case, of the saved tables that the SQL or its views name."""
        kinds: dict[str, str] = {}
        words = [token.unquoted.lower() for token in tokenize(sql)]
        for word in words:  # it grows by the words of each view
            if word in self._entries:
                kinds |= {name.lower(): kind for name, kind in self.saved_kinds([word]).items()}
                kinds |= NAMES_KINDS if self.our_name([word]) == NAMES else {}
                inner = tokenize(self.view_sql([word]) or "")
                words += {token.unquoted.lower() for token in inner} - set(words)
        return kinds

    def macro_kinds(self, name: str) -> dict[str, str]:
        """Of the saved columns that a table macro of the user's reads."""
        definition = self._table_macros.get(name.lower())
        return self.saved_kinds_in(definition) if definition else {}

    @cached_property
    def _table_macros(self) -> dict[str, str]:
        # DuckDB is slow to list its functions.
        if not any(self.saved_kinds([name]) for name in self._entries):
            return {}
        query = """SELECT lower(function_name), macro_definition FROM duckdb_functions()
                   WHERE function_type = 'table_macro' AND NOT internal"""
        return dict(self.rows(query, {}))

    def _kinds_by_shape(self, columns: list[TableColumn]) -> dict[str, str]:
        """A table with no marks holds a relation's facts if it has `fact_id` and all the keys."""
        names = {column.name for column in columns}
        texts = {column.name for column in columns if column.type == "VARCHAR"}
        return {
            name: kind
            for relation in self.relations.values()
            if names >= {"fact_id", *(key.name for key in relation.keys)}
            for name, kind in kinds_of_columns(relation).items()
            if name in texts
        }


def kind_of_column(column: Column) -> str | None:
    """The type of entity_key by which a declared column is compared."""
    is_text_key = column.type is ColumnType.TEXT and column.role is not Role.DETAIL
    return str(column.type) if column.type.is_entity or is_text_key else None


def kinds_of_columns(relation: Relation) -> dict[str, str]:
    """For the columns of a relation's view that hold names."""
    return {
        name: kind
        for column in relation.columns
        if (kind := kind_of_column(column))
        for name in column_group(relation, column)
    }


def _reads_internal_tables(view_sql: str) -> bool:
    """A user's view reads none, but for those that the planner has written into it."""
    words = (token.unquoted.lower() for token in tokenize(view_sql))
    tables = (word for before, word in pairwise(words) if before in ("from", "join"))
    return any(t.startswith("adhoc_") and not t.startswith((ABOUT, BOTH_WAYS)) for t in tables)

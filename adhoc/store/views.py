"""The views and tables that users name, and keeping them in place beside the users' own."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache

from adhoc.model.columns import view_columns
from adhoc.model.relation import Relation
from adhoc.model.reserved import RESERVED_NAMES
from adhoc.store.database import HOME, Database, digest, identifier, literal
from adhoc.store.evidence import inverses, swapped_columns
from adhoc.store.fact_tables import facts_table
from adhoc.store.schema import TableOrView, catalog_entries, definitions
from adhoc.store.summaries import summary_views

ADDITIONS, _SPARE_ADDITIONS = "additions", "adhoc_additions"
_STAMP = "Made by adhoc"
"""The start of the comment on each view, which ends in a digest of its query."""
_READS_OURS = re.compile(r'\bFROM "?adhoc_(?:facts_|mentions|names_view)')
_FIXED = {
    "adhoc_about": "SELECT fact_id, stems FROM adhoc_mentions WHERE NOT superseded",
    "evidence": (
        "SELECT fact_id, relation, fields, url, quote, published, confidence, run_id, found_after,"
        " patterns, held_on, superseded, added FROM adhoc_mentions"
    ),
    "names": "SELECT * FROM adhoc_names_view",
}


def both_ways_view(relation: str) -> str:
    return f"adhoc_both_ways_{relation}"


def is_ours(name: str, entry: TableOrView) -> bool:
    """Told by what it is, so that a file that was exported and imported again still opens."""
    if entry.is_view:
        return _READS_OURS.search(entry.sql) is not None
    columns = ("relation", "fields", "url", "quote")
    return name == ADDITIONS and all(re.search(rf'[( ]"?{c}"? ', entry.sql) for c in columns)


class Views:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.taken: set[str] = set()
        """The names that are not reserved, and that a user's table or view has."""
        self.additions = ADDITIONS
        """The name that the table of added facts goes by."""

    def sync(self, relations: Mapping[str, Relation], anew: bool = False) -> None:
        """Makes what is missing or outdated. A dropped view comes back whole, and a table empty."""
        entries = catalog_entries(self._db)
        self.taken = {n for n, entry in entries.items() if not is_ours(n, entry)} - RESERVED_NAMES
        queries = _queries(tuple(relations.values()))
        if self._db.read_only:
            self.additions = _SPARE_ADDITIONS if _SPARE_ADDITIONS in entries else ADDITIONS
        elif steps := [*self._table_steps(entries, queries), *_view_steps(entries, queries, anew)]:
            with self._db.transaction():
                self._db.run(";".join(steps))

    def _table_steps(
        self, entries: dict[str, TableOrView], queries: Mapping[str, str]
    ) -> Iterator[str]:
        tables = definitions("schema.sql")
        yield from (tables[n] for n in tables if n not in entries and not n.startswith("adhoc_"))
        holder = entries.get(ADDITIONS)
        is_in_place = _SPARE_ADDITIONS not in entries and holder and is_ours(ADDITIONS, holder)
        if is_in_place and ADDITIONS in queries:
            yield _rename(ADDITIONS, _SPARE_ADDITIONS)
            del entries[ADDITIONS]
        elif not is_in_place and _SPARE_ADDITIONS not in entries:
            yield tables[_SPARE_ADDITIONS]
        is_free = holder is None and ADDITIONS not in queries
        if is_free:
            yield _rename(_SPARE_ADDITIONS, ADDITIONS)
            yield f"COMMENT ON TABLE {HOME}.{ADDITIONS} IS '{_STAMP}'"
        has_name = is_free or (is_in_place and ADDITIONS not in queries)
        self.additions = ADDITIONS if has_name else _SPARE_ADDITIONS

    @contextmanager
    def vacated(self, name: str, relations: Mapping[str, Relation]) -> Iterator[None]:
        """Frees a name of ours that is not reserved, and takes it back if it is still free."""
        entry = catalog_entries(self._db).get(name)
        if entry and is_ours(name, entry) and name not in RESERVED_NAMES and not self._db.read_only:
            if entry.is_view:
                self._db.run(f"DROP VIEW {HOME}.{identifier(name)}")
            elif self.additions == ADDITIONS:
                self._db.run(_rename(ADDITIONS, _SPARE_ADDITIONS))
        try:
            yield
        finally:
            if not self._db.is_aborted():
                self.sync(relations)


def _rename(table: str, name: str) -> str:
    return f"ALTER TABLE {HOME}.{table} RENAME TO {name}"


def _view_steps(
    entries: Mapping[str, TableOrView], queries: Mapping[str, str], anew: bool
) -> Iterator[str]:
    for name, entry in entries.items():
        if entry.is_view and entry.comment.startswith(_STAMP) and name not in queries:
            yield f"DROP VIEW {HOME}.{identifier(name)}"
    for name, query in queries.items():
        old, stamp = entries.get(name), f"{_STAMP} ({digest(query):x})"
        if old is None or (is_ours(name, old) and (anew or old.comment != stamp)):
            yield f"CREATE OR REPLACE VIEW {HOME}.{identifier(name)} AS {query}"
            yield f"COMMENT ON VIEW {HOME}.{identifier(name)} IS '{stamp}'"


@lru_cache(maxsize=8)
def _queries(relations: tuple[Relation, ...]) -> Mapping[str, str]:
    """A query names no catalog, since stock DuckDB calls the file by its own name."""
    queries = _FIXED | summary_views(relations)
    for relation in relations:
        table, columns = identifier(facts_table(relation.name)), view_columns(relation)
        query = f"SELECT {', '.join(map(identifier, columns))} FROM {table}"
        queries[relation.name.lower()] = query
        if relation.symmetric:
            turned = turned_columns(relation)
            items = ", ".join(turned.get(name, identifier(name)) for name in columns)
            queries[both_ways_view(relation.name)] = (
                f"{query} UNION ALL SELECT {items} FROM {table}"
            )
    return queries


def turned_columns(relation: Relation) -> dict[str, str]:
    """The SQL for each column that changes when a symmetric fact is turned round."""
    turned = {name: identifier(other) for name, other in swapped_columns(relation).items()}
    for name, opposite in inverses(relation).items():
        cases = " ".join(f"WHEN {literal(a)} THEN {literal(b)}" for a, b in opposite.items())
        turned[name] = f"CASE {identifier(name)} {cases} ELSE {identifier(name)} END"
    return turned

"""The store: one DuckDB file, attached for one statement at a time."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from adhoc.model.errors import AdhocError
from adhoc.model.mention import Mention, PageRead
from adhoc.model.name_link import NameLink
from adhoc.model.relation import ColumnType, Relation
from adhoc.model.run import Alias
from adhoc.names.keys import NAME_TYPES
from adhoc.store.catalog import Catalog
from adhoc.store.database import HOME, Database, digest, identifier, integers
from adhoc.store.editing import Editor
from adhoc.store.facts import Facts, NewFact
from adhoc.store.history import History
from adhoc.store.mentions import Mentions
from adhoc.store.pages import Pages
from adhoc.store.patterns import LearnedPattern, insert_learned, with_patterns
from adhoc.store.readings import Reading, Readings
from adhoc.store.runs import Runs
from adhoc.store.scans import Scans
from adhoc.store.schema import migrate, pending_migrations
from adhoc.store.views import both_ways_view


class Store:
    """Everything but install() and close() is for use inside `with store.attached():`."""

    def __init__(self, path: str | Path, patience: float = 5.0) -> None:
        """`patience` is how many seconds to wait for a file that someone else holds."""
        self._db = Database(path, patience)
        self.connection = self._db.connection
        self.runs = Runs(self._db)
        self.pages = Pages(self._db)
        self.readings = Readings(self._db)
        self.scans = Scans(self._db)
        self.history = History(self._db)
        self._catalog = Catalog(self._db)
        self._editor = Editor(self._db)
        self._builtins: list[Relation] = []
        self._depth = 0

    def install(self, builtins: Iterable[Relation]) -> None:
        """Name the relations that the file is given whenever it lacks them."""
        self._builtins = list(builtins)
        if self._depth:
            self._prepare()

    @contextmanager
    def attached(self) -> Iterator[None]:
        """Hold the file, as the default database. A user's open transaction holds it for longer."""
        self._depth += 1
        try:
            if self._depth == 1 and not self._db.is_aborted():
                self._db.attach()
                self._prepare()
            yield
        finally:
            self._depth -= 1
            if not self._depth:
                self._db.detach()

    def close(self) -> None:
        self._db.close()

    def in_transaction(self) -> bool:
        """Whether the user has a BEGIN that is neither committed nor rolled back."""
        return self._db.in_transaction()

    def refresh(self) -> None:
        """Apply what was written to `aliases`, `rejected`, `corrections` and `patterns`."""
        if not self._db.is_aborted():
            self._catalog.load()
            self._catalog.restore()
            self._editor.refresh(self._catalog.relations)

    def _prepare(self) -> None:
        if steps := pending_migrations(self._db):
            if self._db.read_only:
                raise AdhocError(
                    f"The database {self._db} is read-only, and not in this adhoc's format."
                )
            # With the built-ins, so that a clash of names leaves someone else's file as it was.
            with self._db.transaction():
                migrate(self._db, steps)
                self._bring_up_to_date()
        else:
            self._bring_up_to_date()

    def _bring_up_to_date(self) -> None:
        self.refresh()
        if not self._db.read_only and (outdated := self._catalog.outdated(self._builtins)):
            with self._changing_relations():
                self._catalog.install(outdated, self._editor.edits)

    @contextmanager
    def _changing_relations(self) -> Iterator[None]:
        try:
            with self._db.transaction():
                yield
        finally:
            if not self._db.is_aborted():
                self._catalog.load()

    def relations(self) -> dict[str, Relation]:
        return {name: self.with_patterns(each) for name, each in self._catalog.relations.items()}

    def with_patterns(self, relation: Relation) -> Relation:
        """With its rows of `patterns`, which may have been written before it existed."""
        return with_patterns(relation, self._editor.edits.patterns.get(relation.name, {}))

    def check_new_relation(self, relation: Relation) -> None:
        self._catalog.check_new(relation)

    def create_learned(
        self,
        relation: Relation,
        patterns: Iterable[LearnedPattern],
        run_id: int,
        found_after: float,
        mentions: Iterable[Mention],
    ) -> list[NewFact]:
        """The relation, its patterns and its facts: all or nothing."""
        with self._changing_relations():
            self._catalog.create(relation, False, self._editor.edits)
            insert_learned(self._db, relation.name, patterns)
            self._editor.refresh(self._catalog.relations)
            return self.commit(run_id, found_after, (), mentions)

    def create_relation(self, relation: Relation, replace: bool = False) -> None:
        """Replacing one whose questions or columns differ drops its facts."""
        with self._changing_relations():
            self._catalog.create(relation, replace, self._editor.edits)
            self._editor.refresh(self._catalog.relations)

    def drop_relation(self, name: str, if_exists: bool = False) -> None:
        with self._changing_relations():
            self._catalog.drop(name, if_exists)
            self._editor.refresh(self._catalog.relations)

    def commit(
        self,
        run_id: int,
        found_after: float,
        readings: Iterable[Reading],
        mentions: Iterable[Mention],
        links: Iterable[NameLink] = (),
        reads: Iterable[PageRead] = (),
    ) -> list[NewFact]:
        """Store a batch, all or nothing, and tell which facts the views did not have before."""
        with self._db.transaction():
            self.readings.save(readings)
            facts = Facts(self._db, self._catalog.relations, self._editor.edits)
            if new := facts.add(mentions, run_id, found_after):
                self.runs.count_facts(run_id, found_after, len(new))
        return new

    def adopt_aliases(self, offers: Iterable[Alias]) -> list[Alias]:
        """Adds those that touch no alias of the user's, and that the user has not deleted."""
        if adopted := self._editor.adopt(offers):
            self.refresh()
        return adopted

    def entity_key(self, kind: str, spelling: str) -> str:
        """What the macro of that name gives."""
        return self._editor.edits.aliases.key(ColumnType(kind), spelling)

    def names_of(self, companies: Iterable[str]) -> dict[str, list[str]]:
        """For each name, the other names of the one entity that it fits, the usual one first."""
        return {}

    def keys_with_facts(self, relation: str, column: str) -> set[str]:
        """The entity keys of the names in one column."""
        definition = self._catalog.relations[relation]
        kind = definition.column(column).type
        view = both_ways_view(relation) if definition.symmetric else relation
        return self._keys(kind, column, f"{HOME}.{identifier(view)}")

    def companies_with(self, detail: str) -> set[str]:
        """The entity keys of those whose row of `companies` has a value in one column."""
        rows = f"{HOME}.companies WHERE {identifier(detail)} IS NOT NULL"
        return self._keys(ColumnType.COMPANY, "company", rows)

    def known_companies(self, names: Iterable[str]) -> dict[str, str]:
        """Those of the names that a fact has, each with the spelling that views show."""
        kind = ColumnType.COMPANY
        entities = {name: digest(kind, self.entity_key(kind, name)) for name in names}
        query = f"FROM {HOME}.adhoc_names WHERE entity IN {integers(entities.values())}"
        shown: dict[int, str] = dict(self._db.run(query))
        return {name: shown[entity] for name, entity in entities.items() if entity in shown}

    def _keys(self, kind: ColumnType, column: str, source: str) -> set[str]:
        rows = self._db.run(
            f"SELECT {HOME}.entity_key('{kind if kind in NAME_TYPES else ColumnType.TEXT}', name)"
            f" FROM (SELECT DISTINCT {identifier(column)} AS name FROM {source})"
        )
        return {key for (key,) in rows if key is not None}

    def private_names(self, names: Iterable[str], allowed_corpora: Collection[str]) -> set[str]:
        """The names that only other local corpora mention: they must not go to a network search."""
        entities = {
            name: {digest(kind, self.entity_key(kind, name)) for kind in NAME_TYPES}
            for name in names
        }
        wanted = set().union(*entities.values())
        private = Mentions(self._db).private_entities(wanted, allowed_corpora)
        return {name for name, some in entities.items() if some & private}

"""The store: one DuckDB file, attached for one statement at a time."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from adhoc.model.errors import AdhocError
from adhoc.model.mention import Mention, PageRead
from adhoc.model.name_link import NameLink, NameMatch
from adhoc.model.relation import SUMMARY_KEY, ColumnType, Relation
from adhoc.names.keys import NAME_TYPES
from adhoc.store.aliases import Aliases
from adhoc.store.catalog import RelationCatalog
from adhoc.store.database import HOME, Database, digest, identifier
from adhoc.store.editing import Editor
from adhoc.store.entities import Entities
from adhoc.store.fact_tables import FactTable, facts_table
from adhoc.store.facts import NewFact
from adhoc.store.history import History
from adhoc.store.intake import Intake
from adhoc.store.mentions import MentionTable
from adhoc.store.pages import Pages
from adhoc.store.patterns import LearnedPattern, insert_learned, with_patterns
from adhoc.store.readings import Reading, ReadingTable
from adhoc.store.runs import Runs
from adhoc.store.scans import Scans
from adhoc.store.schema import FORMAT, create_tables, stored_format
from adhoc.store.upgrade import upgrade_facts, upgrade_tables
from adhoc.store.views import Views, both_ways_view


class Store:
    """Everything but install() and close() is for use inside `with store.attached():`."""

    def __init__(self, path: str | Path, patience: float = 5.0) -> None:
        """`patience` is how many seconds to wait for a file that someone else holds."""
        self._db = Database(path, patience)
        self.connection = self._db.connection
        self.runs = Runs(self._db)
        self.pages = Pages(self._db)
        self.readings = ReadingTable(self._db)
        self.scans = Scans(self._db)
        self.history = History(self._db)
        self._entities = Entities(self._db)
        self._views = Views(self._db)
        self._editor = Editor(self._db, self._entities, self._views)
        self._catalog = RelationCatalog(self._db, self._editor, self._views)
        self._versions: dict[int, set[tuple[str, int]]] = {}
        """The address and version of each page that the latest run has read, under its id."""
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
        """Apply what was written to the tables of edits, and put back what was dropped."""
        if not self._db.is_aborted():
            self._catalog.load()
            self._views.sync(self._catalog.relations)
            self._editor.refresh(self._catalog.relations)

    def _prepare(self) -> None:
        if (version := stored_format(self._db)) < FORMAT:
            if not self._db.read_only:
                self._bring_to_format(version)
            elif version:
                with self._db.writing_to_a_copy():
                    self._prepare()
            else:
                raise AdhocError(f"The database {self._db} is read-only, and not one of adhoc's.")
        self.refresh()
        if not self._db.read_only and (outdated := self._catalog.outdated(self._builtins)):
            with self._changing_relations():
                self._catalog.derive_again(self._catalog.install(outdated))

    def _bring_to_format(self, version: int) -> None:
        """In one transaction, so that a failure or a clash of names leaves the file as it was."""
        db, catalog = self._db, self._catalog
        with db.transaction():
            (upgrade_tables if version else create_tables)(db)
            catalog.load()
            for relation in catalog.relations.values():
                FactTable(db, relation).reshape()
            catalog.install(catalog.outdated(self._builtins))
            if version:
                self._editor.load()
                self._entities.load(Aliases(()))
                self._entities.set_aliases(self._editor.edits.aliases)
                upgrade_facts(self._editor.facts(catalog.relations))
            catalog.load()
            self._views.sync(catalog.relations)
            db.save_setting("format", FORMAT)

    @contextmanager
    def _changing_relations(self) -> Iterator[None]:
        try:
            with self._db.transaction():
                yield
                self._catalog.load()
                self._views.sync(self._catalog.relations, anew=True)
                self._editor.refresh(self._catalog.relations)
        finally:
            if not self._db.is_aborted():
                self._catalog.load()

    def giving_way(self, name: str | None) -> AbstractContextManager[None]:
        """For a statement of the user's that makes or drops something with a name of ours."""
        return self._views.vacated(name.lower(), self._catalog.relations) if name else nullcontext()

    def relations(self) -> dict[str, Relation]:
        """Without a built-in whose name a table or view of the user's has."""
        return {
            name: self.with_patterns(relation)
            for name, relation in self._catalog.relations.items()
            if name not in self._views.taken
        }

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
            self._catalog.create(relation, replace=False)
            insert_learned(self._db, relation.name, patterns)
            self._editor.refresh(self._catalog.relations)
            return self.commit(run_id, found_after, (), mentions)

    def create_relation(self, relation: Relation, replace: bool = False) -> list[str]:
        """Returns notes for the user, on what became of the facts that were under its name."""
        with self._changing_relations():
            return self._catalog.create(relation, replace)

    def drop_relation(self, name: str, if_exists: bool = False) -> None:
        with self._changing_relations():
            self._catalog.drop(name, if_exists)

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
        reads = list(reads)
        # Two addresses may give one canonical page, each with a text of its own.
        current = self._versions.get(run_id, set())
        current.update((read.page_url, read.version) for read in reads)
        self._versions = {run_id: current}
        with self._db.transaction():
            self.readings.save(readings)
            intake = Intake(self._editor.facts(self._catalog.relations), run_id, found_after)
            if new := intake.add(mentions, links, reads, current):
                self.runs.count_facts(run_id, found_after, len(new))
        return new

    def entity_key(self, kind: str, spelling: str) -> str:
        """What the macro of that name gives."""
        return self._entities.key(ColumnType(kind), spelling)

    def match_names(self, companies: Iterable[str]) -> dict[str, NameMatch]:
        """The entity that each of a user's names stands for."""
        return self._entities.match(companies)

    def learn_names(self, companies: Iterable[str]) -> None:
        """From here on, each of a user's names compares as the one entity that it fits."""
        self._entities.learn(companies)

    def givers(self, relation: str, fact_ids: Collection[int]) -> dict[int, dict[str, int | None]]:
        """By fact and column, the id of the mention that gave the value, or None if corrected."""
        return FactTable(self._db, self._catalog.relations[relation]).givers(fact_ids)

    def keys_with_facts(self, relation: str, column: str) -> set[str]:
        """The entity keys of the names in one column."""
        definition = self._catalog.relations[relation]
        kind = definition.column(column).type
        view = both_ways_view(relation) if definition.symmetric else facts_table(relation)
        return self._keys(kind, column, f"{HOME}.{identifier(view)}")

    def companies_with(self, detail: str) -> set[str]:
        """The entity keys of those whose row of a summary has a value in one column."""
        keys: set[str] = set()
        for summary in (relation.summary for relation in self._catalog.relations.values()):
            if summary and detail in summary.view_columns:
                rows = f"{HOME}.{identifier(summary.view)} WHERE {identifier(detail)} IS NOT NULL"
                keys |= self._keys(ColumnType.COMPANY, SUMMARY_KEY, rows)
        return keys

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
        private = MentionTable(self._db).private_entities(wanted, allowed_corpora)
        hidden = {name for name, some in entities.items() if some & private}
        return hidden | self._entities.private(entities, allowed_corpora)

"""The relations that a file holds: defining, replacing and dropping them."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from adhoc.model.errors import AdhocError
from adhoc.model.relation import Column, ColumnType, Relation, Role, Summary
from adhoc.store.database import HOME, Database, to_json
from adhoc.store.edits import Edits
from adhoc.store.facts import Facts
from adhoc.store.mentions import Mentions
from adhoc.store.patterns import delete_learned
from adhoc.store.repair import restore_missing
from adhoc.store.schema import definitions, require_free
from adhoc.store.views import COMPANY_FACTS, check_columns, create_views, drop_views

_COLUMNS = {"name": "VARCHAR", "definition": "VARCHAR", "builtin": "BOOLEAN"}
_REPLACES = "CREATE OR REPLACE RELATION replaces"


class Catalog:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._mentions = Mentions(db)
        self.relations: dict[str, Relation] = {}
        self._builtin: set[str] = set()

    def load(self) -> None:
        rows = self._db.run(f"SELECT definition, builtin FROM {HOME}.adhoc_relations")
        stored = sorted(((_decode(text), own) for text, own in rows), key=lambda row: row[0].name)
        self.relations = {relation.name: relation for relation, _ in stored}
        self._builtin = {relation.name for relation, builtin in stored if builtin}

    def restore(self) -> None:
        if not self._db.read_only:
            restore_missing(self._db, self.relations.values(), self._builtin)

    def outdated(self, builtins: Sequence[Relation]) -> list[Relation]:
        """A relation of the user's stays, even if a later release has one of that name."""
        return [
            relation
            for relation in builtins
            if relation.name not in self.relations
            or (relation.name in self._builtin and relation != self.relations[relation.name])
        ]

    def install(self, builtins: Sequence[Relation], edits: Edits) -> None:
        """A built-in that a release has changed keeps its mentions."""
        missing = {relation.name for relation in builtins} - self.relations.keys()
        adds_companies = missing & COMPANY_FACTS and {*missing, *self.relations} >= COMPANY_FACTS
        require_free(self._db, [*missing, "companies"] if adds_companies else missing)
        self._define(builtins, edits, builtin=True)
        if adds_companies:
            self._db.run(definitions("companies.sql")["companies"])

    def check_new(self, relation: Relation) -> None:
        """Fails where `create` would, without replacing."""
        check_columns(relation)
        if (old := self._find(relation.name)) is None:
            require_free(self._db, [relation.name])
        elif old.name in self._builtin:
            raise _built_in(old.name)
        else:
            way = f"DROP RELATION {old.name} removes" if relation.learned else _REPLACES
            raise AdhocError(f"The relation {old.name} already exists. {way} it.")

    def create(self, relation: Relation, replace: bool, edits: Edits) -> None:
        check_columns(relation)
        if relation.name.lower().startswith("adhoc_"):
            raise AdhocError("Names that start with adhoc_ are taken by adhoc's own tables.")
        old = self._find(relation.name)
        if old is None or not replace:
            self.check_new(relation)
        elif old.name in self._builtin or _reading(old) != _reading(relation):
            self.drop(old.name, if_exists=False)
        self._define([relation], edits, builtin=False)

    def drop(self, name: str, if_exists: bool) -> None:
        relation = self._find(name)
        if relation is None:
            if if_exists:
                return
            raise AdhocError(f"There is no relation {name}.")
        if relation.name in self._builtin:
            raise _built_in(relation.name)
        self._require_no_edits(relation.name)
        self._mentions.delete_relation(relation.name)
        self._db.run(f"DELETE FROM {HOME}.adhoc_scans WHERE relation = ?", relation.name)
        delete_learned(self._db, relation.name)
        drop_views(self._db, relation.name)
        self._db.run(f"DELETE FROM {HOME}.adhoc_relations WHERE name = ?", relation.name)
        del self.relations[relation.name]

    def _find(self, name: str) -> Relation | None:
        return next((r for r in self.relations.values() if r.name.lower() == name.lower()), None)

    def _require_no_edits(self, name: str) -> None:
        for table in ("corrections", "rejected"):
            rows = self._db.run(
                f"SELECT DISTINCT fact_id FROM {HOME}.{table} WHERE fact_id IN"
                f" (SELECT mention_id FROM {HOME}.adhoc_mentions WHERE relation = ?) ORDER BY 1",
                name,
            )
            if rows:
                raise AdhocError(
                    f"The facts of {name} would go, and your rows in {table} with them. Use another"
                    f" name, or first run: DELETE FROM {table} WHERE fact_id IN"
                    f" ({', '.join(str(fact_id) for (fact_id,) in rows)})"
                )

    def _define(self, relations: Sequence[Relation], edits: Edits, builtin: bool) -> None:
        for relation in relations:
            old = self.relations.get(relation.name)
            self.relations[relation.name] = relation
            if old is None:
                create_views(self._db, relation)
                continue
            self._db.run(f"DELETE FROM {HOME}.adhoc_relations WHERE name = ?", relation.name)
            if _shape(old) != _shape(relation):
                drop_views(self._db, relation.name)
                create_views(self._db, relation)
                mention_ids = self._mentions.ids_of_relation(relation.name)
                Facts(self._db, self.relations, edits).derive_again(mention_ids)
        rows = [(relation.name, _encode(relation), builtin) for relation in relations]
        self._db.insert("adhoc_relations", _COLUMNS, rows)


def _built_in(name: str) -> AdhocError:
    return AdhocError(
        f"The name {name} is taken by a built-in relation, which cannot be"
        " replaced or dropped. Give yours another name."
    )


def _reading(relation: Relation) -> object:
    """What decides the values of a mention."""
    return relation.name, relation.fingerprint, [(c.parts, c.as_of) for c in relation.columns]


def _shape(relation: Relation) -> object:
    """What decides how facts are derived from mentions."""
    return relation.symmetric, [replace(column, question="") for column in relation.columns]


def _encode(relation: Relation) -> str:
    fields = {name: getattr(relation, name) for name in relation.__dataclass_fields__}
    columns = [vars(column) for column in relation.columns]
    summary = relation.summary and vars(relation.summary)
    # The patterns have a table of their own.
    return to_json(fields | {"columns": columns, "summary": summary, "patterns": ()})


@lru_cache(maxsize=256)
def _decode(text: str) -> Relation:
    data = json.loads(text)
    columns = tuple(
        Column(**_tuples(c) | {"type": ColumnType(c["type"]), "role": Role(c["role"])})
        for c in data.pop("columns")
    )
    summary = data.pop("summary", None)
    return Relation(
        columns=columns, summary=summary and Summary(**_tuples(summary)), **_tuples(data)
    )


def _tuples(data: Any) -> Any:
    if isinstance(data, dict):
        return {name: _tuples(value) for name, value in data.items()}
    return tuple(map(_tuples, data)) if isinstance(data, list) else data

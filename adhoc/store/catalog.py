"""The relations that a file holds: defining, replacing and dropping them."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import count
from typing import Any

from adhoc.model.errors import AdhocError
from adhoc.model.plurals import counted
from adhoc.model.relation import Column, ColumnType, Relation, Role, Summary
from adhoc.model.reserved import RESERVED_NAMES
from adhoc.store.database import HOME, Database, literal, to_json
from adhoc.store.editing import Editor
from adhoc.store.fact_tables import FactTable, check_columns
from adhoc.store.mentions import MentionTable
from adhoc.store.patterns import delete_learned
from adhoc.store.schema import catalog_entries, require_free
from adhoc.store.views import Views, is_ours

_COLUMNS = {"name": "VARCHAR", "definition": "VARCHAR", "builtin": "BOOLEAN"}
_REPLACES = "CREATE OR REPLACE RELATION replaces"


class RelationCatalog:
    def __init__(self, db: Database, editor: Editor, views: Views) -> None:
        self._db, self._editor, self._views = db, editor, views
        self._mentions = MentionTable(db)
        self.relations: dict[str, Relation] = {}
        self._builtin: set[str] = set()

    def load(self) -> None:
        rows = self._db.run(f"SELECT definition, builtin FROM {HOME}.adhoc_relations")
        stored = sorted(((_decode(text), own) for text, own in rows), key=lambda row: row[0].name)
        self.relations = {relation.name: relation for relation, _ in stored}
        self._builtin = {relation.name for relation, builtin in stored if builtin}

    def outdated(self, builtins: Sequence[Relation]) -> list[Relation]:
        """A relation of the user's stays, even if a later release has one of that name."""
        return [
            relation
            for relation in builtins
            if relation.name not in self.relations
            or (relation.name in self._builtin and relation != self.relations[relation.name])
        ]

    def install(self, builtins: Sequence[Relation]) -> list[str]:
        """One that a release has changed keeps its mentions. Returns those to derive again."""
        missing = {relation.name for relation in builtins} - self.relations.keys()
        require_free(self._db, missing & RESERVED_NAMES)
        return self._define(builtins, builtin=True)

    def check_new(self, relation: Relation) -> None:
        """Fails where `create` would, without replacing."""
        self._check_definition(relation)
        if (old := self._find(relation.name)) is None:
            if relation.name in self._summaries():
                raise AdhocError(f"The name {relation.name} is taken by a summary of companies.")
            self._require_free(relation.name)
        elif old.name not in self._builtin:
            way = f"DROP RELATION {old.name} removes" if relation.learned else _REPLACES
            raise AdhocError(f"The relation {old.name} already exists. {way} it.")
        elif old.name in RESERVED_NAMES:
            raise _built_in(old.name)
        else:
            self._require_free(old.name)

    def _summaries(self) -> set[str]:
        return {relation.summary.view for relation in self.relations.values() if relation.summary}

    def _check_definition(self, relation: Relation) -> None:
        check_columns(relation)
        view = relation.summary.view if relation.summary else ""
        if any(name.lower().startswith("adhoc_") for name in (relation.name, view)):
            raise AdhocError("Names that start with adhoc_ are taken by adhoc's own tables.")
        if view and view not in self._summaries():
            if view == relation.name or self._find(view):
                raise AdhocError(
                    f"The name {view} is taken by a relation. Call the summary otherwise."
                )
            require_free(self._db, [view])

    def _require_free(self, name: str) -> None:
        """A name of ours that is not reserved gives way."""
        entry = catalog_entries(self._db).get(name.lower())
        if name.lower() in RESERVED_NAMES or not (entry and is_ours(name.lower(), entry)):
            require_free(self._db, [name])

    def create(self, relation: Relation, replace: bool) -> list[str]:
        """Returns what the user should know about the facts of the one that it replaces."""
        old, notes = self._find(relation.name), []
        if old is None or old.name in self._builtin or not replace:
            self.check_new(relation)
            notes = self._displace(old) if old else []
        else:
            self._check_definition(relation)
            facts = counted(number := FactTable(self._db, old).count(), "fact")
            if not _can_keep_facts(old, relation):
                self.drop(old.name, if_exists=False)
                notes = [f"{old.name} has other keys or types now, so its {facts} went."]
            elif old.fingerprint != relation.fingerprint:
                self._forget_scans(old.name)
                notes = [
                    f"{old.name} keeps its {facts} until their pages are read with the new"
                    f" questions. To start empty, DROP RELATION {old.name} first."
                ]
            notes = notes if number else []
        self.derive_again(self._define([relation], builtin=False))
        return notes

    def _displace(self, builtin: Relation) -> list[str]:
        """Frees the name of a built-in. Any facts that it has go on under another name."""
        self._builtin.remove(builtin.name)
        if not self._mentions.ids_of_relation(builtin.name):
            self.drop(builtin.name, if_exists=False)
            return []
        taken = catalog_entries(self._db)
        name = next(name for n in count(1) if (name := f"{builtin.name}_{n}") not in taken)
        self._mentions.rename_relation(builtin.name, name)
        self._db.run(
            f"UPDATE {HOME}.{self._views.additions} SET relation = ? WHERE lower(relation) = ?",
            name,
            builtin.name,
        )
        self._define([replace(builtin, name=name)], builtin=False)
        self._remove(builtin)
        self.derive_again([name])
        return [f"Your relation takes the name {builtin.name}. The built-in one is now {name}."]

    def drop(self, name: str, if_exists: bool) -> None:
        relation = self._find(name)
        is_absent = relation is None or relation.name in self._builtin - RESERVED_NAMES
        if if_exists and is_absent:
            return
        if relation is None:
            raise AdhocError(f"There is no relation {name}.")
        if relation.name in self._builtin:
            raise _built_in(relation.name)
        self._require_no_edits(relation.name)
        self._mentions.delete_relation(relation.name)
        delete_learned(self._db, relation.name)
        self._remove(relation)
        facts = self._editor.facts(self.relations)
        facts.derive(facts.reindex(facts.naming(facts.entities.forget(relation.name))))

    def _remove(self, relation: Relation) -> None:
        self._forget_scans(relation.name)
        FactTable(self._db, relation).drop()
        self._db.run(f"DELETE FROM {HOME}.adhoc_relations WHERE name = ?", relation.name)
        del self.relations[relation.name]

    def _forget_scans(self, name: str) -> None:
        self._db.run(f"DELETE FROM {HOME}.adhoc_scans WHERE relation = ?", name)

    def derive_again(self, names: Sequence[str]) -> None:
        facts = self._editor.facts(self.relations)
        for name in names:
            facts.derive(facts.reindex(self._mentions.ids_of_relation(name)))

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
        added = f"FROM {self._views.additions} WHERE lower(trim(relation)) = {literal(name)}"
        if self._db.run(added.replace("FROM ", f"FROM {HOME}.", 1)):
            raise AdhocError(
                f"The facts of {name} would go, and those that you added with them. Use another"
                f" name, or first run: DELETE {added}"
            )

    def _define(self, relations: Sequence[Relation], builtin: bool) -> list[str]:
        reshaped = []
        for relation in relations:
            old = self.relations.get(relation.name)
            self.relations[relation.name] = relation
            if old is None:
                FactTable(self._db, relation).create()
                continue
            self._db.run(f"DELETE FROM {HOME}.adhoc_relations WHERE name = ?", relation.name)
            if _shape(old) != _shape(relation):
                FactTable(self._db, relation).reshape()
                reshaped.append(relation.name)
        rows = [(relation.name, _encode(relation), builtin) for relation in relations]
        self._db.insert("adhoc_relations", _COLUMNS, rows)
        return reshaped


def _built_in(name: str) -> AdhocError:
    return AdhocError(
        f"The name {name} is taken by a built-in relation, which cannot be"
        " replaced or dropped. Give yours another name."
    )


def _can_keep_facts(old: Relation, new: Relation) -> bool:
    """Whether the keys are the same, and every column that stays holds the same kind of value."""
    before, after = (
        {c.name: (c.type, c.choices, c.parts, c.as_of) for c in r.columns} for r in (old, new)
    )
    is_alike = all(before[name] == after[name] for name in before.keys() & after.keys())
    has_same_keys = [key.name for key in old.keys] == [key.name for key in new.keys]
    return is_alike and has_same_keys and old.learned == new.learned


def _shape(relation: Relation) -> object:
    """What decides how facts are derived from mentions."""
    columns = [replace(column, question="", labels=()) for column in relation.columns]
    return relation.symmetric, relation.summary, columns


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

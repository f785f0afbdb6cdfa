"""Notices what the user changed in the tables of edits, and brings the facts in line."""

import json
from collections.abc import Mapping
from functools import partial
from typing import Any

import duckdb

from adhoc.model.columns import column_group, own_columns
from adhoc.model.errors import AdhocError
from adhoc.model.mention import Mention, Value
from adhoc.model.relation import Relation, Role
from adhoc.names.keys import name_key
from adhoc.store.aliases import Aliases
from adhoc.store.database import HOME, Database, Row, digest, to_json
from adhoc.store.edits import Edits, added_mention, corrected
from adhoc.store.entities import Entities
from adhoc.store.evidence import Correction, turned_values
from adhoc.store.fact_tables import FactTable
from adhoc.store.facts import Facts
from adhoc.store.intake import Intake
from adhoc.store.mentions import MentionTable, StoredMention
from adhoc.store.merging import Merger
from adhoc.store.patterns import checked_pattern
from adhoc.store.schema import replace_table
from adhoc.store.views import ADDITIONS, Views

MAX_ALIASES = 10_000
"""Every statement that compares names carries them all, inside entity_key."""
_TABLES = {
    "aliases": {"alias": "VARCHAR", "name": "VARCHAR"},
    "rejected": {"fact_id": "BIGINT"},
    "corrections": {"fact_id": "BIGINT", "column_name": "VARCHAR", "value": "VARCHAR"},
    "patterns": {"relation": "VARCHAR", "pattern": "VARCHAR", "score": "DOUBLE"},
    ADDITIONS: {"relation": "VARCHAR", "fields": "JSON", "url": "VARCHAR", "quote": "VARCHAR"},
}
_SHOWN_REFUSALS = 5


class Editor:
    def __init__(self, db: Database, entities: Entities, views: Views) -> None:
        self._db, self._entities, self._views = db, entities, views
        self._mentions = MentionTable(db)
        self.edits = Edits()
        self._state: dict[str, Any] = {}
        self._refused: list[tuple[str, Row, str]] = []

    def facts(self, relations: Mapping[str, Relation], edits: Edits | None = None) -> Facts:
        return Facts(self._db, relations, edits or self.edits, self._entities)

    def load(self) -> None:
        """The edits that are applied, which another process or a ROLLBACK may have changed."""
        state = self._db.setting("edits") or {}
        if state != self._state:
            self.edits = Edits.from_data(state["edits"]) if state else Edits()
            self._state = state

    def refresh(self, relations: Mapping[str, Relation]) -> None:
        self.load()
        self._entities.load(self.edits.aliases)
        tables = self._read()
        if _digest(tables) == self._state.get("tables", _digest({t: [] for t in _TABLES})):
            return
        if self._db.read_only:
            raise AdhocError(
                f"The database {self._db} has new edits, which cannot be applied while it is"
                " read-only. Open a copy that can be written."
            )
        self._refused = []
        with self._db.transaction():
            edits = self._check(tables, relations)
            additions = self._additions(tables[ADDITIONS], relations)
            self._set_aside()
            self._apply(edits, relations)
            tables = self._read()
            added = _digest({ADDITIONS: tables[ADDITIONS]})
            if added != self._state.get(ADDITIONS):
                Intake(self.facts(relations, edits)).replace_additions(additions)
            state = {"tables": _digest(tables), ADDITIONS: added, "edits": edits.to_data()}
            self._db.save_setting("edits", state)
        self.edits, self._state = edits, json.loads(to_json(state))
        if self._refused:
            raise AdhocError(self._complaint())

    def _name(self, table: str) -> str:
        return self._views.additions if table == ADDITIONS else table

    def _read(self) -> dict[str, list[Row]]:
        return {table: self._rows(table) for table in _TABLES}

    def _rows(self, table: str) -> list[Row]:
        """In the order of writing, with the row id first. The user may have made the table anew."""
        columns = _TABLES[table]
        casts = ", ".join(f"try_cast(t.{name} AS {kind})" for name, kind in columns.items())
        query = f"SELECT t.rowid, {casts} FROM {HOME}.{self._name(table)} t ORDER BY 1 ASC"
        try:
            return self._db.connection.execute(query).fetchall()
        except (duckdb.BinderException, duckdb.CatalogException) as error:
            raise AdhocError(
                f"{table} must be a table with the columns {', '.join(columns)}. Yours is now"
                f" called {replace_table(self._db, self._name(table))}, and {table} is empty."
            ) from error

    def _check(self, tables: dict[str, list[Row]], relations: Mapping[str, Relation]) -> Edits:
        """The edits that can apply; the other rows are noted as refused."""
        aliases: list[tuple[str, str]] = []
        for row in tables["aliases"]:
            if not all(text and name_key("text", text) for text in row[1:]):
                self._refused.append(("aliases", row, "an alias and its name cannot be blank"))
            elif len(aliases) == MAX_ALIASES:
                self._refused.append(("aliases", row, f"the limit is {MAX_ALIASES:,} aliases"))
            else:
                aliases.append((row[1], row[2]))
        edits = Edits(
            self.edits.aliases if aliases == self.edits.aliases.rows else Aliases(aliases)
        )
        for row in tables["patterns"]:
            try:
                name, text, score = checked_pattern(relations, *row[1:])
                edits.patterns.setdefault(name, {})[text] = score
            except AdhocError as error:
                self._refused.append(("patterns", row, str(error)))

        named = {row[1] for table in ("rejected", "corrections") for row in tables[table]}
        mentions = {stored.evidence.id: stored for stored in self._mentions.load(named - {None})}
        for table in ("rejected", "corrections"):
            for order, row in enumerate(tables[table]):
                if (stored := mentions.get(row[1])) is None:
                    self._refused.append((table, row, f"there is no fact {row[1]}"))
                    continue
                relation = relations[stored.relation]
                if table == "rejected":
                    edits.rejected.add(row[1])
                else:
                    try:
                        values = self._corrected(relation, stored, row[2] or "", row[3])
                    except AdhocError as error:
                        self._refused.append((table, row, str(error)))
                        continue
                    edits.corrections.setdefault(row[1], []).append(Correction(order, values))
                pin = self.edits.pins.get(row[1])
                edits.pins[row[1]] = self._pin(relation, stored) if pin is None else pin
        return edits

    def _additions(self, rows: list[Row], relations: Mapping[str, Relation]) -> list[Mention]:
        mentions = []
        for row in rows:
            try:
                mentions.append(added_mention(self._db, relations, *row[1:]))
            except AdhocError as error:
                self._refused.append((ADDITIONS, row, str(error)))
        return mentions

    def _corrected(
        self, relation: Relation, stored: StoredMention, name: str, text: str | None
    ) -> dict[str, Value]:
        values = corrected(self._db, relation, name, text)
        if any(c.values == values for c in self.edits.corrections.get(stored.evidence.id, ())):
            return values
        # Views show one name for an entity, so another spelling of it would change nothing.
        for row in FactTable(self._db, relation).load([stored.placement.fact_id]).values():
            for column in (c for c in relation.columns if c.type.is_entity and c.name in values):
                shown, key = row[column.name], partial(self._entities.key, column.type)
                if text and shown and shown != text and key(str(shown)) == key(text):
                    raise AdhocError(f"{text} and {shown} are one name; an alias renames it")
        return values

    def _pin(self, relation: Relation, stored: StoredMention) -> dict[str, Value]:
        pin: dict[str, Value] = {}
        said, merger = stored.evidence.values, Merger(relation, self._entities)
        shown = FactTable(self._db, relation).load([stored.placement.fact_id] * relation.symmetric)
        if any(merger.is_reversed(said, row) for row in shown.values()):
            pin = turned_values(relation, dict.fromkeys(own_columns(relation)) | dict(said))
        for column in relation.columns:
            if column.role is Role.NULLABLE_KEY and column.name not in stored.evidence.values:
                fact = self._mentions.load(self._mentions.ids_of_fact(stored.placement.fact_id))
                stating = (m.evidence.values for m in fact if column.name in m.evidence.values)
                if values := next(stating, None):
                    pin |= {name: values.get(name) for name in column_group(relation, column)}
        return pin

    def _set_aside(self) -> None:
        """Keep the refused rows where they do no harm, since the user typed them."""
        for table in {table for table, _, _ in self._refused}:
            row_ids = [row[0] for name, row, _ in self._refused if name == table]
            self._db.delete(self._name(table), "rowid", row_ids)
        self._db.insert(
            "adhoc_refused",
            dict.fromkeys(["table_name", "content", "reason"], "VARCHAR"),
            [(table, to_json(row[1:]), reason) for table, row, reason in self._refused],
        )

    def _complaint(self) -> str:
        lines = [f"{table} {to_json(row[1:])}: {reason}" for table, row, reason in self._refused]
        if len(lines) > _SHOWN_REFUSALS:
            lines[_SHOWN_REFUSALS:] = [f"and {len(lines) - _SHOWN_REFUSALS:,} more"]
        return "\n  ".join(["These rows cannot apply, and were moved to adhoc_refused:", *lines])

    def _apply(self, new: Edits, relations: Mapping[str, Relation]) -> None:
        old = self.edits
        touched = old.rejected ^ new.rejected
        touched |= {
            mention_id
            for mention_id in old.corrections.keys() | new.corrections.keys()
            if old.corrections.get(mention_id) != new.corrections.get(mention_id)
        }
        # A correction that is taken back may have moved its fact away from others.
        touched |= self.facts(relations, old).bound_up_with(touched & old.corrections.keys())
        for name in old.patterns.keys() | new.patterns.keys():
            if changed := old.patterns.get(name, {}).keys() ^ new.patterns.get(name, {}).keys():
                touched.update(self._mentions.ids_found_by(name, changed))
        facts = self.facts(relations, new)
        if new.aliases is not old.aliases:
            touched |= facts.naming(self._entities.set_aliases(new.aliases))
        facts.derive(facts.reindex(touched))


def _digest(tables: dict[str, list[Row]]) -> int:
    """Without the row ids, which a checkpoint may change."""
    return digest({table: [row[1:] for row in rows] for table, rows in tables.items()})

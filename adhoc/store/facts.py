"""Keeps each relation's table of facts equal to what its mentions and the user's edits give.

Only the facts that a change touches are derived again, so a commit does not slow down with the
number of facts and a view is a plain table scan.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import chain

from adhoc.model.columns import own_columns, view_columns
from adhoc.model.errors import AdhocError
from adhoc.model.mention import Mention, Value
from adhoc.model.relation import Relation
from adhoc.names.keys import NAME_TYPES
from adhoc.store.database import HOME, Database, digest, identifier, integers, storable, to_json
from adhoc.store.edits import Edits
from adhoc.store.evidence import Evidence
from adhoc.store.expiry import Derived, Lapsing, present_column, sole_column, sole_posts
from adhoc.store.mentions import Mentions, Stored
from adhoc.store.merging import Merger
from adhoc.store.views import facts_table
from adhoc.store.voting import fact_row


@dataclass(frozen=True, slots=True)
class NewFact:
    relation: str
    fact_id: int
    values: Mapping[str, Value]
    """Its own columns as its first mention gives them."""


class Facts:
    """One change to the facts, inside the caller's transaction."""

    def __init__(self, db: Database, relations: Mapping[str, Relation], edits: Edits) -> None:
        self._db = db
        self._edits = edits
        self._mentions = Mentions(db)
        self._mergers = {name: Merger(r, edits.aliases) for name, r in relations.items()}
        self._now = datetime.now(UTC).isoformat()
        self._loaded: dict[int, Stored] = {}
        self._loaded_keys: set[int] = set()
        self._loaded_posts: set[tuple[str, int, str]] = set()
        self._names: dict[int, str] = {}

    def add(self, mentions: Iterable[Mention], run_id: int, found_after: float) -> list[NewFact]:
        arrivals = [(self._stored(mention), mention) for mention in mentions]
        self._load_keys({stored.own_keys for stored, _ in arrivals})
        # A mention whose patterns were deleted must not stand in the way of the same by another.
        known = {
            _content(stored)
            for stored in self._loaded.values()
            if self._edits.upholds(stored.relation, stored.evidence)
        }
        fresh = []
        for stored, mention in arrivals:
            if (content := _content(stored)) not in known:
                known.add(content)
                fresh.append((stored, mention))
        if not fresh:
            return []
        new = dict(zip(self._db.next_ids("adhoc_mention_ids", len(fresh)), fresh, strict=True))
        for mention_id, (stored, _) in new.items():
            stored.evidence = replace(stored.evidence, id=mention_id)
            self._loaded[mention_id] = stored
        shown = self._derive(new.keys())
        self._mentions.insert(fresh, run_id, found_after)
        return [NewFact(m.relation, i, m.values) for i, (_, m) in new.items() if i in shown]

    def derive_again(self, mention_ids: Collection[int]) -> None:
        """After the aliases, edits or definition that bear on these mentions have changed."""
        mentions = self._mentions.load(mention_ids)
        self._loaded = {stored.evidence.id: stored for stored in mentions}
        renamed = []
        for stored in mentions:
            entities = list(self._entities(stored.relation, stored.evidence.values).values())
            if entities != stored.entities:
                stored.entities = entities
                renamed.append(stored)
        self._mentions.rename(renamed)
        self._derive(())

    def bound_up_with(self, mention_ids: Collection[int]) -> set[int]:
        """The mentions whose facts these have a say in."""
        self._loaded = {stored.evidence.id: stored for stored in self._mentions.load(mention_ids)}
        self._merge()
        return set(self._loaded)

    def _stored(self, mention: Mention) -> Stored:
        if (merger := self._mergers.get(mention.relation)) is None:
            raise AdhocError(f"There is no relation {mention.relation} to store a fact in.")
        given = ((name, mention.values.get(name)) for name in own_columns(merger.relation))
        values = json.loads(to_json({name: value for name, value in given if value is not None}))
        quote, url, page_url = map(storable, (mention.quote, mention.url, mention.page_url))
        evidence = Evidence(
            0, values, float(mention.confidence), quote, url, page_url, mention.published,
            str(mention.story), self._now, tuple(mention.patterns),
        )  # fmt: skip
        keys = merger.keys(evidence)
        entities = list(self._entities(mention.relation, values).values())
        return Stored(mention.relation, evidence, 0, keys, keys, entities)

    def _entities(self, relation: str, values: Mapping[str, Value]) -> dict[str, int]:
        return {
            column.name: digest(column.type, self._edits.aliases.key(column.type, str(value)))
            for column in self._mergers[relation].relation.columns
            if column.type in NAME_TYPES and (value := values.get(column.name)) is not None
        }

    def _load_keys(self, keys: set[int]) -> bool:
        """Load the mentions that have these keys; false if there were no more."""
        keys = keys - self._loaded_keys
        self._loaded_keys |= keys
        ids = set(self._mentions.ids_with_keys(keys) if keys else ()) - self._loaded.keys()
        self._loaded |= {stored.evidence.id: stored for stored in self._mentions.load(ids)}
        return bool(ids)

    def _merge(self) -> dict[str, list[list[Evidence]]]:
        """The facts of the loaded mentions, after loading all that they could merge with."""
        while True:
            evidence = defaultdict(list)
            keys = set()
            for stored in self._loaded.values():
                own_keys = self._mergers[stored.relation].keys(stored.evidence)
                keys |= {own_keys, stored.own_keys, stored.fact_keys}
                evidence[stored.relation].append(self._edits.applied_to(stored.evidence))
            facts = {name: self._mergers[name].merge(some) for name, some in evidence.items()}
            keys |= {self._mergers[name].keys(fact[0]) for name in facts for fact in facts[name]}
            for name, own in facts.items():
                keys |= self._keys_of_rivals(name, chain(evidence[name], *own))
            if not self._load_keys(keys):
                return facts

    def _keys_of_rivals(self, name: str, mentions: Iterable[Evidence]) -> set[int]:
        """Of the mentions that may give one of these mentions' SOLE posts to someone else."""
        relation = self._mergers[name].relation
        if (column := sole_column(relation)) is None:
            return set()
        posts = {
            (name, self._entities(name, mention.values)[relation.keys[1].name], post)
            for mention in mentions
            for post in sole_posts(column, mention.values.get(column.name))
        } - self._loaded_posts
        if not posts:
            return set()
        self._loaded_posts |= posts
        _, places, titles = map(set, zip(*posts, strict=True))
        stored = self._mentions.texts_naming(name, column.name, places)
        # A correction is in no mention's fields.
        corrected = self._mentions.load(self._edits.corrections.keys())
        return {keys for keys, text in stored if titles & sole_posts(column, text)} | {
            each.own_keys for each in corrected if each.relation == name
        }

    def _derive(self, new_ids: Collection[int]) -> set[int]:
        """Rewrite the facts of the loaded mentions. Returns the ids of those that views show."""
        moved, shown = [], set()
        for name, facts in self._merge().items():
            merger = self._mergers[name]
            old_ids, derived = set(), []
            for fact in facts:
                fact_keys = merger.keys(fact[0])
                for stored in (self._loaded[mention.id] for mention in fact):
                    place = (fact[0].id, merger.keys(stored.evidence), fact_keys)
                    if stored.evidence.id not in new_ids:
                        old_ids.add(stored.fact_id)
                        if place != (stored.fact_id, stored.own_keys, stored.fact_keys):
                            moved.append(stored)
                    stored.fact_id, stored.own_keys, stored.fact_keys = place
                standing = [mention for mention in fact if self._edits.upholds(name, mention)]
                if standing and self._edits.rejected.isdisjoint(mention.id for mention in fact):
                    row = fact_row(merger, fact, standing)
                    if merger.is_fact(row):
                        derived.append(Derived(row, standing))
                        shown.add(fact[0].id)
            if column := present_column(merger.relation):
                Lapsing(merger, column, derived).apply()
            rows = [each.row for each in derived]
            self._show_names(merger.relation, rows)
            self._replace_rows(merger.relation, old_ids, rows)
        self._mentions.move(moved)
        return shown

    def _show_names(self, relation: Relation, rows: list[dict[str, Value]]) -> None:
        """One name for an entity: its alias's, else the first stored, so that rows stay put."""
        aliases = self._edits.aliases
        cells = []
        for row in rows:
            for name, entity in self._entities(relation.name, row).items():
                kind = relation.column(name).type
                key = aliases.key(kind, str(row[name]))
                if kind.is_entity and key in aliases.shown[kind]:
                    row[name] = aliases.shown[kind][key]
                elif kind.is_entity and not aliases.is_ambiguous(kind, key):
                    cells.append((row, name, entity))
        if wanted := {entity for _, _, entity in cells} - self._names.keys():
            query = f"FROM {HOME}.adhoc_names WHERE entity IN {integers(wanted)}"
            self._names |= dict(self._db.run(query))
        first_seen = []
        for row, name, entity in cells:
            if entity not in self._names:
                self._names[entity] = str(row[name])
                first_seen.append((entity, row[name]))
            row[name] = self._names[entity]
        self._db.insert("adhoc_names", {"entity": "BIGINT", "name": "VARCHAR"}, first_seen)

    def _replace_rows(
        self, relation: Relation, old_ids: set[int], rows: list[dict[str, Value]]
    ) -> None:
        table, own = facts_table(relation.name), own_columns(relation)
        old = {}
        if old_ids:
            where = f"FROM {HOME}.{identifier(table)} WHERE fact_id IN {integers(old_ids)}"
            stored = self._db.run(
                f"SELECT fact_id, last_changed::VARCHAR, {', '.join(map(identifier, own))} {where}"
            )
            old = {row[0]: (row[1], json.loads(to_json(row[2:]))) for row in stored}
            self._db.run(f"DELETE {where}")
        for row in rows:
            changed, values = old.get(row["fact_id"], (None, None))
            row["last_changed"] = changed if values == [row[name] for name in own] else self._now
        columns = view_columns(relation)
        self._db.insert(table, columns, [[row.get(name) for name in columns] for row in rows])


def _content(stored: Stored) -> tuple[object, ...]:
    evidence = stored.evidence
    return stored.relation, frozenset(evidence.values.items()), evidence.url, evidence.quote

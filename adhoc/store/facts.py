"""Keeps each relation's table of facts equal to what its mentions and the user's edits give.

Only the facts that a change touches are derived again, and from a bounded sample of their mentions.
So a commit stays quick as the database grows, and a view is a plain table scan.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from adhoc.model.columns import column_group, first_columns
from adhoc.model.mention import Value
from adhoc.model.relation import Column, Relation
from adhoc.names.keys import NAME_TYPES
from adhoc.store.database import Database, digest, to_json
from adhoc.store.edits import Edits
from adhoc.store.entities import Entities
from adhoc.store.evidence import Evidence, turned_values
from adhoc.store.fact_tables import GIVERS, FactTable
from adhoc.store.history import History
from adhoc.store.mentions import Digests, MentionTable, Placement, StoredMention
from adhoc.store.merging import Merger
from adhoc.store.summaries import summary_cells
from adhoc.store.support import wording
from adhoc.store.tenure import settle_tenures
from adhoc.store.voting import DerivedFact, derive_fact


@dataclass(frozen=True, slots=True)
class NewFact:
    relation: str
    fact_id: int
    values: Mapping[str, Value]
    """Its own columns as its first mention gives them."""


class Facts:
    """One change to the facts, inside the caller's transaction."""

    def __init__(
        self, db: Database, relations: Mapping[str, Relation], edits: Edits, entities: Entities
    ) -> None:
        self.db, self.relations, self.edits, self.entities = db, relations, edits, entities
        self.mentions = MentionTable(db)
        self.now = datetime.now(UTC).isoformat()
        self._mergers = {name: Merger(relation, entities) for name, relation in relations.items()}

    def indexed(self, relation: str, evidence: Evidence) -> StoredMention:
        """A mention with its digests, as a fact of its own."""
        merger, values = self._mergers[relation], sorted(evidence.values.items())
        timeless = [each for each in values if each[0] not in merger.as_of_columns]
        manner = (evidence.present, evidence.stated, evidence.added, sorted(evidence.patterns))
        digests = Digests(
            own_keys=merger.keys(evidence),
            claim=digest(timeless, manner),
            content=digest(relation, values, evidence.url, evidence.quote, evidence.added),
            page=digest(evidence.page_url),
            wording=wording(evidence),
            entities=list(self._entities(merger.relation, evidence.values).values()),
        )
        placement = Placement(evidence.id, digests.own_keys, merger.rivals(evidence.values))
        return StoredMention(relation, evidence, placement, digests)

    def reindex(self, mention_ids: Collection[int]) -> list[StoredMention]:
        """After the entities or the definition that bear on these mentions have changed."""
        mentions, changed = self.mentions.load(mention_ids), []
        for stored in mentions:
            digests = self.indexed(stored.relation, stored.evidence).digests
            if digests != stored.digests:
                stored.digests = digests
                changed.append(stored)
        self.mentions.set_digests(changed)
        return mentions

    def naming(self, entities: Collection[int]) -> set[int]:
        """The ids of the mentions that may name one of these entities."""
        # A name in a correction is in no mention's list of entities.
        return {*self.mentions.ids_naming(entities), *self.edits.corrections} if entities else set()

    def derive(
        self, touched: Iterable[StoredMention], fresh: Collection[int] = ()
    ) -> dict[int, int]:
        """Rewrites the facts that these mentions bear on. `fresh` has the ids made just now.

        Returns the id of each fact that views did not have before, by the ids of its mentions.
        """
        loaded, merged = self._merge(touched)
        moves: dict[int, Placement] = {}
        new: dict[int, int] = {}
        for name, facts in merged.items():
            merger = self._mergers[name]
            derived = []
            for fact in facts:
                fact_keys = merger.keys(fact[0])
                for mention in fact:
                    placement = Placement(fact[0].id, fact_keys, merger.rivals(mention.values))
                    if placement != loaded[mention.id].placement:
                        moves[mention.id] = placement
                if counted := self._counted(name, fact):
                    derived.append(derive_fact(merger, fact, counted))
            old_ids = {loaded[m.id].placement.fact_id for fact in facts for m in fact}
            old_ids.difference_update(fresh)
            new_ids = self._write(merger, [f for f in derived if merger.is_fact(f.row)], old_ids)
            new |= {m.id: fact[0].id for fact in facts if fact[0].id in new_ids for m in fact}
        edited = self.edits.pins.keys()
        self.mentions.place({i: place for i, place in moves.items() if i in edited})
        claims = {loaded[i].digests[:2]: place for i, place in moves.items() if i not in edited}
        self.mentions.place_claims(claims, edited)
        return new

    def bound_up_with(self, mention_ids: Collection[int]) -> set[int]:
        """The mentions whose facts these have a say in."""
        return set(self._merge(self.mentions.load(mention_ids))[0])

    def _merge(
        self, touched: Iterable[StoredMention]
    ) -> tuple[dict[int, StoredMention], dict[str, list[list[Evidence]]]]:
        """These mentions and all that they could merge or compete with, and the facts of those."""
        loaded = {stored.evidence.id: stored for stored in touched}
        weights: dict[int, float] = {}
        searched: set[int | None] = {None}
        keys = _keys_of(loaded.values())
        while True:
            if wanted := {key for key in keys - searched if key is not None}:
                searched |= wanted
                weights |= self.mentions.sample(wanted, self.edits.pins.keys())
                found = self.mentions.load(weights.keys() - loaded.keys())
                loaded |= {stored.evidence.id: stored for stored in found}
                keys = _keys_of(found)
                continue
            evidence = defaultdict(list)
            for mention_id, stored in loaded.items():
                mention = self.edits.applied_to(stored.evidence)
                if (weight := weights.get(mention_id, 0)) != 1:
                    mention = replace(mention, weight=weight)
                evidence[stored.relation].append(mention)
            facts = {name: self._mergers[name].merge(some) for name, some in evidence.items()}
            # A correction or a new alias may have led to keys and posts that no row has yet.
            keys = {
                key
                for name, own in facts.items()
                for fact in own
                for key in self._mergers[name].keys_and_rivals(fact)
            }
            if keys <= searched:
                return loaded, facts

    def _counted(self, relation: str, fact: list[Evidence]) -> list[Evidence]:
        """A fact that the user corrected stays even when its pages have changed."""
        if not self.edits.rejected.isdisjoint(mention.id for mention in fact):
            return []
        upheld = [m for m in fact if m.weight and self.edits.upholds(relation, m)]
        kept = [m for m in upheld if m.corrections and not m.added]
        return [mention for mention in upheld if not mention.superseded] or kept

    def _write(self, merger: Merger, facts: list[DerivedFact], old_ids: set[int]) -> set[int]:
        """Returns the ids that the table did not have."""
        relation = merger.relation
        if present := next((column for column in relation.columns if column.present), None):
            settle_tenures(merger, present, facts)
        self._show_names(relation, [fact.row for fact in facts])
        table = FactTable(self.db, relation)
        old_rows = table.load(old_ids)
        respelt: set[tuple[str, str]] = set()
        turned: set[int] = set()
        for fact in facts:
            row, old = fact.row, old_rows.get(fact.id)
            givers: dict[str, int | None] = {name: m.id for name, m in fact.givers.items()}
            corrected = [c.name for c in relation.columns if _is_corrected(relation, c, fact)]
            corrected += fact.corrected.keys() & first_columns(relation).keys()
            row[GIVERS] = to_json(givers | dict.fromkeys(corrected))
            if old and merger.is_reversed(old, row):
                old = turned_values(relation, old)
                turned.add(fact.id)
            is_same = old and _compare(merger, old, row, respelt)
            row["last_changed"] = old["last_changed"] if old and is_same else self.now
            if relation.summary:
                row |= summary_cells(merger, relation.summary, fact)
        table.replace(old_rows.keys(), [fact.row for fact in facts])
        History(self.db).note_respellings(respelt)
        History(self.db).note_turned(turned)
        return {fact.id for fact in facts} - old_rows.keys()

    def _entities(self, relation: Relation, values: Mapping[str, Value]) -> dict[str, int]:
        return {
            column.name: digest(column.type, self.entities.key(column.type, str(value)))
            for column in relation.columns
            if column.type in NAME_TYPES and (value := values.get(column.name)) is not None
        }

    def _show_names(self, relation: Relation, rows: list[dict[str, Value]]) -> None:
        cells = [
            (row, name, entity)
            for row in rows
            for name, entity in self._entities(relation, row).items()
            if relation.column(name).type.is_entity
        ]
        shown = self.entities.shown({entity for _, _, entity in cells})
        for row, name, entity in cells:
            row[name] = shown.get(entity, row[name])


def _keys_of(mentions: Iterable[StoredMention]) -> set[int | None]:
    return {key for m in mentions for key in (m.digests.own_keys, *m.placement[1:])}


def _is_corrected(relation: Relation, column: Column, fact: DerivedFact) -> bool:
    return bool(fact.corrected) and not fact.corrected.keys().isdisjoint(
        column_group(relation, column)
    )


def _compare(
    merger: Merger,
    old: Mapping[str, Value],
    new: Mapping[str, Value],
    respelt: set[tuple[str, str]],
) -> bool:
    """Whether two rows of a fact mean the same. Adds the new and old text of what is respelt."""
    if all(new[name] == value for name, value in old.items() if name != "last_changed"):
        return True
    relation = merger.relation
    before, after = merger.meanings(old), merger.meanings(new)
    for column in relation.columns:
        if before[column.name] == after[column.name]:
            texts = ((new[name], old[name]) for name in column_group(relation, column))
            respelt.update((a, b) for a, b in texts if a != b and type(a) is type(b) is str)
    return before == after and all(old[name] == new[name] for name in first_columns(relation))

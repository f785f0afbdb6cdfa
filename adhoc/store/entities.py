"""Keeps the entities equal to what the evidence about names and the user's aliases give.

Only the stems that a change touches are resolved again. Each change returns the former digests of
the entities whose key or shown name it altered, whose facts the caller must derive again.
"""

import secrets
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from adhoc.model.name_link import NameLink, NameMatch
from adhoc.model.relation import ColumnType, Relation
from adhoc.names.keys import NAME_TYPES, is_one_word_person, spelling_key
from adhoc.names.matching import FittingEntities
from adhoc.store.aliases import Aliases
from adhoc.store.asked_names import AskedNames
from adhoc.store.database import HOME, Database, Row, digest
from adhoc.store.entity_keys import EntityKeys, Move
from adhoc.store.macros import create_macros
from adhoc.store.name_evidence import NameEvidenceTables, NamingMention, stem_of
from adhoc.store.resolution import MOVE_COLUMNS, SPELLING_COLUMNS, Resolution, Spelling

_ENTITY_TYPES = [kind for kind in NAME_TYPES if kind.is_entity]
_VERSION = "entities"


class Entities:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._evidence = NameEvidenceTables(db)
        self._version: object = None
        """Stored with each change of the keys, so that another process's or a rollback shows."""
        self._keys = EntityKeys()
        self._asked = AskedNames(db, self._evidence)
        self._chosen: dict[int, str] = {}
        """The names that aliases lead to, by their entities' digests."""
        self._alias_rows: dict[int, list[tuple[ColumnType, str, str]]] = {}
        """Each alias with the name that it leads to, under the stems of both."""
        self._shown: dict[int, str] = {}
        """Of the entities that this change resolved, which its facts are about to ask for."""

    @property
    def aliases(self) -> Aliases:
        return self._keys.aliases

    def load(self, aliases: Aliases) -> None:
        """`aliases` are those that the stored entities reflect."""
        self._shown = {}
        version = self._db.setting(_VERSION)
        is_stale = version != self._version
        if is_stale:
            rows = self._db.run(f"SELECT type, exact, source, key FROM {HOME}.adhoc_moves")
            self._keys = EntityKeys(self.aliases, map(Move._make, rows))
            self._keys.asked = self._asked.stored_keys()
            self._version = version
        if is_stale or aliases is not self.aliases:
            self._use(aliases)

    def key(self, kind: ColumnType, spelling: str) -> str:
        """What the macro entity_key gives."""
        return self._keys.key(kind, spelling)

    def is_ambiguous(self, kind: ColumnType, key: str) -> bool:
        """A person of one word, unless an alias vouches for that word."""
        is_one_word = kind is ColumnType.PERSON and is_one_word_person(key)
        return is_one_word and digest(kind, key) not in self._chosen

    def shown(self, entities: Collection[int]) -> dict[int, str]:
        """The name under which to show each of these digests, where one is known."""
        shown = {each: self._chosen[each] for each in entities if each in self._chosen}
        shown |= {each: self._shown[each] for each in entities if each in self._shown}
        rest = [each for each in entities if each not in self._shown]
        shown.update(self._db.select("adhoc_spellings", ["entity", "shown"], "entity", rest))
        return shown

    def add(
        self,
        relations: Mapping[str, Relation],
        mentions: Iterable[NamingMention],
        links: Iterable[NameLink] = (),
    ) -> set[int]:
        """What is already stored is ignored."""
        self.load(self.aliases)
        return self._resolve(self._evidence.add(relations, mentions, links))

    def forget(self, relation: str) -> set[int]:
        self.load(self.aliases)
        return self._resolve(self._evidence.forget(relation))

    def set_aliases(self, aliases: Aliases) -> set[int]:
        old = self.aliases
        self.load(old)
        spellings = {text for row in set(old.rows + aliases.rows) for text in row}
        moved = [
            (kind, name)
            for kind in NAME_TYPES
            for text in spellings
            if old.target(kind, text) != aliases.target(kind, text)
            for name in (text, old.name_for(kind, text), aliases.name_for(kind, text))
        ]
        changed = {digest(kind, self.key(kind, name)) for kind, name in moved}
        self._version = object()
        self._use(aliases)
        stems = {stem_of(kind, name) for kind, name in moved if kind.is_entity}
        return changed | self._resolve(stems, keys_changed=True)

    def match(self, companies: Iterable[str]) -> dict[str, NameMatch]:
        """The entity of each name that a user gives. entity_key agrees from then on."""
        unknown = dict.fromkeys(companies, NameMatch())
        return unknown | self._asked.matches(self._fit(unknown))

    def learn(self, companies: Iterable[str]) -> None:
        """As match, for entity_key alone. Each commit keeps the names met before up to date."""
        self._fit(self._asked.unmet(companies))

    def _fit(self, companies: Iterable[str]) -> dict[str, FittingEntities]:
        self.load(self.aliases)
        fits, keys = self._asked.fit(companies, self._keys)
        if not self._db.read_only and (new := self._asked.unsaved(keys)):
            with self._db.transaction():
                self._save_asked(new, keys_changed=False)
        return fits

    def private(self, companies: Iterable[str], allowed_corpora: Collection[str]) -> set[str]:
        """The names that only other local corpora give, though their entity may be public."""
        return self._evidence.private(companies, allowed_corpora)

    def _use(self, aliases: Aliases) -> None:
        self._keys.aliases = aliases
        self._alias_rows = defaultdict(list)
        for kind in _ENTITY_TYPES:
            for alias, _ in aliases.rows:
                name = aliases.name_for(kind, alias)
                for stem in {stem_of(kind, alias), stem_of(kind, name)}:
                    self._alias_rows[stem].append((kind, alias, name))
        self._note_chosen()

    def _note_chosen(self) -> None:
        self._chosen = {
            digest(kind, self._keys.target_key(kind, name)): name
            for rows in self._alias_rows.values()
            for kind, _, name in rows
        }

    def _resolve(self, touched: set[int], keys_changed: bool = False) -> set[int]:
        if not (touched or keys_changed):
            return set()
        stems, links = self._linked_to(touched)
        uses = self._evidence.uses(stems)
        spellings: set[Spelling] = set()
        moves: set[Row] = set()
        for kind in _ENTITY_TYPES:
            aliased = {r[1:] for s in stems for r in self._alias_rows.get(s, ()) if r[0] is kind}
            own_uses = [use for use in uses if use.type == kind]
            own_links = [link for each, link in links if each is kind]
            resolution = Resolution(kind, own_uses, own_links, aliased, self._keys)
            spellings.update(resolution.spellings())
            moves.update(resolution.moves())
        self._shown = {each.entity: each.shown for each in spellings}
        old_rows = self._replace("adhoc_spellings", SPELLING_COLUMNS, stems, spellings)
        old = set(map(Spelling._make, old_rows))
        old_moves = self._replace("adhoc_moves", MOVE_COLUMNS, stems, moves)
        # A spelling that had no row may stand in a correction, or be the name of an alias.
        before = {(s.type, s.spelling): self.key(s.type, s.spelling) for s in spellings - old}
        if old_moves != moves:
            self._version, keys_changed = object(), True
            self._keys.replace(*([Move(*row[1:]) for row in rows] for rows in (old_moves, moves)))
            self._note_chosen()
        short_stems = {each.short_stem for each in spellings ^ old if each.short_stem}
        asked = self._asked.fit(self._asked.with_stems(stems | short_stems), self._keys)[1]
        self._save_asked(self._asked.unsaved(asked), keys_changed)
        kept = {(s.spelling, s.entity, s.shown) for s in spellings if not s.contested}
        left = (s for s in old if not s.contested and (s.spelling, s.entity, s.shown) not in kept)
        moved = (digest(kind, key) for (kind, n), key in before.items() if key != self.key(kind, n))
        return {*(each.entity for each in left), *moved}

    def _linked_to(self, touched: set[int]) -> tuple[set[int], set[tuple[ColumnType, NameLink]]]:
        """These stems and all that links or aliases join to them, and those links."""
        stems: set[int] = set()
        links: set[tuple[ColumnType, NameLink]] = set()
        while touched:
            stems |= touched
            found = set(self._evidence.links_touching(touched)) - links
            links |= found
            pairs = [(kind, link.name, link.other) for kind, link in found]
            pairs += [row for stem in touched for row in self._alias_rows.get(stem, ())]
            touched = {stem_of(kind, name) for kind, *names in pairs for name in names} - stems
        return stems, links

    def _replace(
        self, table: str, columns: dict[str, str], stems: set[int], rows: Collection[Row]
    ) -> set[Row]:
        """Makes these the rows of these stems, and returns those that were."""
        old = set(self._db.select(table, columns, "stem", stems))
        outdated = {row[0] for row in old.difference(rows)}
        self._db.delete(table, "stem", outdated)
        self._db.insert(table, columns, [r for r in rows if r[0] in outdated or r not in old])
        return old

    def _save_asked(self, asked: Mapping[str, str | None], keys_changed: bool) -> None:
        self._asked.save(asked)
        for name, key in asked.items():
            spelling = spelling_key(ColumnType.COMPANY, name)
            if self._keys.asked.get(spelling) != (key or None):
                self._version, keys_changed = object(), True
                self._keys.asked.pop(spelling, None)
                self._keys.asked.update({spelling: key} if key else {})
        if keys_changed:
            create_macros(self._db, self._keys)
            self._version = secrets.token_hex(8)
            self._db.save_setting(_VERSION, self._version)

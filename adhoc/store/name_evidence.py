"""The tables of what facts, pages and registers say about names."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple, Protocol

from adhoc.model.mention import Value
from adhoc.model.name_link import LinkKind, NameLink
from adhoc.model.relation import ColumnType, Relation
from adhoc.names.keys import name_key
from adhoc.names.short_names import stem
from adhoc.names.uses import NameUse, agreement, uses_in
from adhoc.store.database import HOME, Database, Row, integers, storable, to_json

_USES = {
    "id": "BIGINT", "stem": "BIGINT", "type": "VARCHAR", "spelling": "VARCHAR",
    "relation": "VARCHAR", "url": "VARCHAR", "corpus": "VARCHAR", "trait": "BIGINT",
    "party": "VARCHAR", "party_stem": "BIGINT", "seat": "VARCHAR",
}  # fmt: skip
_LINKS = {
    "id": "BIGINT", "stem": "BIGINT", "other_stem": "BIGINT", "type": "VARCHAR", "name": "VARCHAR",
    "other": "VARCHAR", "kind": "VARCHAR", "quote": "VARCHAR", "url": "VARCHAR",
    "corpus": "VARCHAR", "year": "INTEGER", "relation": "VARCHAR",
}  # fmt: skip


class NamingMention(Protocol):
    """The parts of a mention that tell about names."""

    @property
    def relation(self) -> str: ...
    @property
    def values(self) -> Mapping[str, Value]: ...
    @property
    def quote(self) -> str: ...
    @property
    def page_url(self) -> str: ...
    @property
    def corpus(self) -> str | None: ...


class UsedName(NamedTuple):
    """A spelling that stands in facts."""

    type: str
    spelling: str
    pages: list[str]
    is_public: bool
    parties: list[str]
    """The other companies in those facts, if their stems were asked for too."""


@lru_cache(maxsize=1 << 16)
def stem_of(kind: ColumnType, name: str) -> int:
    return _quick_digest(kind, stem(kind, name))


class NameEvidenceTables:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(
        self,
        relations: Mapping[str, Relation],
        mentions: Iterable[NamingMention],
        links: Iterable[NameLink],
    ) -> set[int]:
        """Stores what is new, and returns the stems that it is about."""
        uses: list[Row] = []
        stated = [_link_row(ColumnType.COMPANY, link, None) for link in links if _is_sound(link)]
        traits: dict[int, NameUse] = {}
        for mention in mentions:
            if (relation := relations.get(mention.relation)) is None:
                continue
            for use in uses_in(relation, mention.values):
                trait = _quick_digest(*use.trait) if use.trait else None
                uses.append(_use_row(use, trait, mention))
                if trait:
                    traits[trait] = use
                if use.symbol and name_key(use.type, use.symbol):
                    source = (mention.quote, mention.page_url, mention.corpus)
                    link = NameLink(use.spelling, use.symbol, LinkKind.TICKER, *source)
                    stated.append(_link_row(use.type, link, relation.name))
        uses = self._insert_new("adhoc_name_uses", _USES, uses)
        stated += self._agreements({row[7]: traits[row[7]] for row in uses if row[7]})
        stated = self._insert_new("adhoc_name_links", _LINKS, stated)
        return {row[1] for row in uses} | {each for row in stated for each in row[1:3]}

    def _insert_new(self, table: str, columns: dict[str, str], rows: Sequence[Row]) -> list[Row]:
        new = {row[0]: row for row in rows}
        if new:
            for (known,) in self._db.run(
                f"SELECT id FROM {HOME}.{table} WHERE id IN {integers(new)}"
            ):
                del new[known]
            self._db.insert(table, columns, list(new.values()))
        return list(new.values())

    def _agreements(self, traits: Mapping[int, NameUse]) -> list[Row]:
        """The links between the spellings that share one of these traits, one for each page."""
        if not traits:
            return []
        where = f"FROM {HOME}.adhoc_name_uses WHERE trait IN"
        sharers: dict[int, list[str]] = defaultdict(list)
        for trait, name in self._db.run(
            f"SELECT DISTINCT trait, spelling {where} {integers(traits)}"
        ):
            sharers[trait].append(name)
        longer: dict[tuple[int, str], list[tuple[str, LinkKind]]] = defaultdict(list)
        for trait, names in sharers.items():
            for short, long in permutations(names, 2):
                if kind := agreement(traits[trait], short, long):
                    longer[trait, short].append((long, kind))
        if not longer:  # as is usual, and the addresses are the slowest column to read
            return []
        linked = integers({trait for trait, _ in longer})
        return [
            _link_row(traits[trait].type, NameLink(long, short, kind, "", url, corpus), relation)
            for trait, short, url, corpus, relation in self._db.run(
                f"SELECT DISTINCT trait, spelling, url, corpus, relation {where} {linked}"
            )
            for long, kind in longer.get((trait, short), ())
        ]

    def forget(self, relation: str) -> set[int]:
        """Deletes what one relation's facts told, and returns the stems that it was about."""
        where = "WHERE relation = ? RETURNING"
        rows = self._db.run(f"DELETE FROM {HOME}.adhoc_name_uses {where} stem", relation)
        rows += self._db.run(
            f"DELETE FROM {HOME}.adhoc_name_links {where} stem, other_stem", relation
        )
        return {each for row in rows for each in row}

    def links_touching(self, stems: Collection[int]) -> list[tuple[ColumnType, NameLink]]:
        rows = self._db.run(
            f"SELECT type, name, other, kind, quote, url, corpus, year FROM {HOME}.adhoc_name_links"
            f" WHERE stem IN {integers(stems)} OR other_stem IN {integers(stems)}"
        )
        return [(ColumnType(r[0]), NameLink(r[1], r[2], LinkKind(r[3]), *r[4:])) for r in rows]

    def uses(self, stems: Collection[int]) -> list[UsedName]:
        rows = self._db.run(
            "SELECT type, spelling, list(url), bool_or(corpus IS NULL),"
            f" list_distinct(list(if(party_stem IN {integers(stems)}, party, NULL)))"
            f" FROM {HOME}.adhoc_name_uses WHERE stem IN {integers(stems)} GROUP BY type, spelling"
        )
        return list(map(UsedName._make, rows))

    def seats(self, stems: Collection[int]) -> list[Row]:
        """Spellings, each with a place at which it is based."""
        return self._db.run(
            f"SELECT DISTINCT spelling, seat FROM {HOME}.adhoc_name_uses"
            f" WHERE stem IN {integers(stems)} AND seat IS NOT NULL"
        )

    def private(self, names: Iterable[str], allowed_corpora: Collection[str]) -> set[str]:
        """The companies' names that only other local corpora give, in any spelling."""
        names = set(names)
        stems = integers({stem_of(ColumnType.COMPANY, name) for name in names})
        rows = self._db.run(
            "SELECT name, bool_or(corpus IS NULL OR list_contains(?::JSON::VARCHAR[], corpus)) FROM"
            f" (SELECT spelling AS name, corpus FROM {HOME}.adhoc_name_uses WHERE stem IN {stems}"
            f" UNION ALL SELECT name, corpus FROM {HOME}.adhoc_name_links WHERE stem IN {stems}"
            " AND kind NOT LIKE 'same%'"
            f" UNION ALL SELECT other, corpus FROM {HOME}.adhoc_name_links"
            f" WHERE other_stem IN {stems}) GROUP BY name",
            to_json(list(allowed_corpora)),
        )
        known = {name_key(ColumnType.COMPANY, name) for name, _ in rows}
        public = {name_key(ColumnType.COMPANY, name) for name, is_public in rows if is_public}
        return {name for name in names if name_key(ColumnType.COMPANY, name) in known - public}


def _quick_digest(*parts: object) -> int:
    """Several times quicker than going through JSON, and there are three for each name."""
    text = "\x1f".join(map(str, parts)).encode(errors="replace")
    return int.from_bytes(hashlib.blake2b(text, digest_size=8).digest(), signed=True)


def _is_sound(link: NameLink) -> bool:
    return all(name_key(ColumnType.COMPANY, name) for name in (link.name, link.other))


def _use_row(use: NameUse, trait: int | None, mention: NamingMention) -> Row:
    spelling = storable(use.spelling)
    party_stem = stem_of(use.type, storable(use.party)) if use.party else None
    said = (
        use.type,
        spelling,
        mention.relation,
        mention.page_url,
        mention.corpus,
        trait,
        use.party,
    )
    return _quick_digest(*said, use.seat), stem_of(use.type, spelling), *said, party_stem, use.seat


def _link_row(kind: ColumnType, link: NameLink, relation: str | None) -> Row:
    name, other = storable(link.name), storable(link.other)
    said = (kind, name, other, link.kind, link.quote, link.url, link.corpus, link.year, relation)
    return _quick_digest(*said), stem_of(kind, name), stem_of(kind, other), *said

"""The tables of what facts, pages and registers say about names."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain, groupby, islice, permutations
from typing import NamedTuple, Protocol

from adhoc.model.mention import Value
from adhoc.model.name_link import LinkKind, NameLink
from adhoc.model.relation import ColumnType, Relation
from adhoc.names.keys import name_key
from adhoc.names.short_names import stem
from adhoc.names.uses import NameUse, agreement, uses_in
from adhoc.store.database import HOME, NUMBERS, Database, Row, storable, to_json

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
_USES_OF_STEMS = f"{HOME}.adhoc_name_uses WHERE stem IN {NUMBERS}"
_MOST_PAGES = 200
"""A fact counts for so many of its pages: those with the lowest digests, whenever they come."""
_PAGE_BITS = 28
"""A use's id is the digest of what it says, with that of its page in place of these low bits."""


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


class _UseRow(NamedTuple):
    id: int
    stem: int
    type: ColumnType
    spelling: str
    relation: str
    url: str
    corpus: str | None
    trait: int
    party: str | None
    party_stem: int | None
    seat: str | None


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
        arrivals: dict[int, _UseRow] = {}
        stated = [_link_row(ColumnType.COMPANY, link, None) for link in links if _is_sound(link)]
        traits: dict[int, NameUse] = {}
        for mention in mentions:
            if (relation := relations.get(mention.relation)) is None:
                continue
            for use in uses_in(relation, mention.values):
                row = _use_row(use, mention)
                arrivals[row.id], traits[row.trait] = row, use
                if use.symbol and name_key(use.type, use.symbol):
                    source = (mention.quote, mention.page_url, mention.corpus)
                    link = NameLink(use.spelling, use.symbol, LinkKind.TICKER, *source)
                    stated.append(_link_row(use.type, link, relation.name))
        known = dict[int, int](self._db.select("adhoc_name_uses", ["id", "trait"], "trait", traits))
        by_claim = groupby(sorted(known.keys() | arrivals.keys()), key=_claim_of)
        kept = {use_id for _, ids in by_claim for use_id in islice(ids, _MOST_PAGES)}
        new = [row for row in arrivals.values() if row.id in kept and row.id not in known]
        dropped = known.keys() - kept
        self._db.delete("adhoc_name_uses", "id", dropped)
        self._db.insert("adhoc_name_uses", _USES, new)

        # Text is slow to read, so it is read only where a trait may have two spellings.
        shared = _with_two_claims(chain(known.items(), ((row.id, row.trait) for row in new)))
        touched = {row.trait: traits[row.trait] for row in new if row.trait in shared}
        stated = self._insert_links(stated + self._agreements(touched, dropped))
        return {row.stem for row in new} | {each for row in stated for each in row[1:3]}

    def _insert_links(self, rows: Sequence[Row]) -> list[Row]:
        new = {row[0]: row for row in rows}
        for (known,) in self._db.select("adhoc_name_links", ["id"], "id", new):
            del new[known]
        self._db.insert("adhoc_name_links", _LINKS, list(new.values()))
        return list(new.values())

    def _agreements(self, traits: Mapping[int, NameUse], dropped: set[int]) -> list[Row]:
        """The links between the spellings that share one of these traits, one for each use.

        Those of the dropped uses are deleted.
        """
        columns = ["id", "trait", "spelling", "url", "corpus", "relation"]
        uses = self._db.select("adhoc_name_uses", columns, "trait", traits)
        sharers: dict[int, set[str]] = defaultdict(set)
        for _, trait, name, *_ in uses:
            sharers[trait].add(name)
        longer: dict[tuple[int, str], list[tuple[str, LinkKind]]] = defaultdict(list)
        for trait, names in sharers.items():
            for short, long in permutations(names, 2):
                if kind := agreement(traits[trait], short, long):
                    longer[trait, short].append((long, kind))
        longs = {long for some in longer.values() for long, _ in some}
        outdated = [_quick_digest(use, long) for use in dropped for long in longs]
        self._db.delete("adhoc_name_links", "id", outdated)
        links = []
        for use, trait, short, url, corpus, relation in uses:
            for long, kind in longer.get((trait, short), ()):
                link = NameLink(long, short, kind, "", url, corpus)
                _, *cells = _link_row(traits[trait].type, link, relation)
                links.append((_quick_digest(use, long), *cells))
        return links

    def forget(self, relation: str) -> set[int]:
        """Deletes what one relation's facts told, and returns the stems that it was about."""
        where = "WHERE relation = ? RETURNING"
        rows = self._db.run(f"DELETE FROM {HOME}.adhoc_name_uses {where} stem", relation)
        rows += self._db.run(
            f"DELETE FROM {HOME}.adhoc_name_links {where} stem, other_stem", relation
        )
        return {each for row in rows for each in row}

    def links_touching(self, stems: Collection[int]) -> list[tuple[ColumnType, NameLink]]:
        """Each once, with the quote of its first page."""
        rows = self._db.run_for(
            stems,
            "SELECT type, name, other, kind, arg_min(quote, url || chr(1) || quote), min(url),"
            f" corpus, year, list(url) FROM {HOME}.adhoc_name_links"
            f" WHERE stem IN {NUMBERS} OR other_stem IN {NUMBERS} GROUP BY ALL",
        )
        return [(ColumnType(r[0]), NameLink(r[1], r[2], LinkKind(r[3]), *r[4:])) for r in rows]

    def uses(self, stems: Collection[int]) -> list[UsedName]:
        rows = self._db.run_for(
            stems,
            "SELECT type, spelling, list(url), bool_or(corpus IS NULL),"
            f" list_distinct(list(if(party_stem IN {NUMBERS}, party, NULL)))"
            # By rowid, DuckDB unpacks the text of far fewer rows.
            f" FROM {HOME}.adhoc_name_uses WHERE rowid IN (SELECT rowid FROM {_USES_OF_STEMS})"
            " GROUP BY type, spelling",
        )
        return list(map(UsedName._make, rows))

    def seats(self, stems: Collection[int]) -> list[Row]:
        """Spellings, each with a place at which it is based."""
        query = f"SELECT DISTINCT spelling, seat FROM {_USES_OF_STEMS} AND seat IS NOT NULL"
        return self._db.run_for(stems, query)

    def private(self, names: Iterable[str], allowed_corpora: Collection[str]) -> set[str]:
        """The companies' names that only other local corpora give, in any spelling."""
        names = set(names)
        rows = self._db.run_for(
            {stem_of(ColumnType.COMPANY, name) for name in names},
            "SELECT name, bool_or(corpus IS NULL OR list_contains($2::JSON::VARCHAR[], corpus))"
            f" FROM (SELECT spelling AS name, corpus FROM {_USES_OF_STEMS}"
            f" UNION ALL SELECT name, corpus FROM {HOME}.adhoc_name_links WHERE stem IN {NUMBERS}"
            " AND kind NOT LIKE 'same%'"
            f" UNION ALL SELECT other, corpus FROM {HOME}.adhoc_name_links"
            f" WHERE other_stem IN {NUMBERS}) GROUP BY name",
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


def _use_row(use: NameUse, mention: NamingMention) -> _UseRow:
    kind, spelling, party = use.type, storable(use.spelling), use.party
    relation, url, corpus = mention.relation, mention.page_url, mention.corpus
    claim = _quick_digest(kind, spelling, relation, corpus, use.trait, party, use.seat)
    return _UseRow(
        _claim_of(claim) << _PAGE_BITS | _quick_digest(url) % 2**_PAGE_BITS,
        stem_of(kind, spelling), kind, spelling, relation, url, corpus,
        _quick_digest(*use.trait) if use.trait else claim,
        party, stem_of(kind, storable(party)) if party else None, use.seat,
    )  # fmt: skip


def _claim_of(use_id: int) -> int:
    """Equal for the uses that differ only in their page."""
    return use_id >> _PAGE_BITS


def _with_two_claims(uses: Iterable[tuple[int, int]]) -> set[int]:
    """Of pairs of an id and a trait, the traits that several claims have."""
    first: dict[int, int] = {}
    claims = ((trait, _claim_of(use_id)) for use_id, trait in uses)
    return {trait for trait, claim in claims if first.setdefault(trait, claim) != claim}


def _link_row(kind: ColumnType, link: NameLink, relation: str | None) -> Row:
    name, other = storable(link.name), storable(link.other)
    said = (kind, name, other, link.kind, link.quote, link.url, link.corpus, link.year, relation)
    return _quick_digest(*said), stem_of(kind, name), stem_of(kind, other), *said

"""The entities of some stems, as rows of adhoc_spellings and adhoc_moves."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from adhoc.model.name_link import LinkKind, NameLink
from adhoc.model.relation import ColumnType
from adhoc.names.keys import company_parts, name_key, spelling_key
from adhoc.names.name_groups import AGREED
from adhoc.names.resolver import resolve
from adhoc.names.short_names import without_wares
from adhoc.store.database import Row, digest
from adhoc.store.entity_keys import EntityKeys
from adhoc.store.name_evidence import UsedName, stem_of

SPELLING_COLUMNS = {
    "stem": "BIGINT", "type": "VARCHAR", "spelling": "VARCHAR", "key": "VARCHAR",
    "entity": "BIGINT", "shown": "VARCHAR", "short_stem": "BIGINT", "local": "BOOLEAN",
    "kind": "VARCHAR", "url": "VARCHAR", "quote": "VARCHAR", "contested": "BOOLEAN",
}  # fmt: skip
MOVE_COLUMNS = {
    "stem": "BIGINT", "type": "VARCHAR", "exact": "BOOLEAN", "source": "VARCHAR", "key": "VARCHAR",
}  # fmt: skip


class Spelling(NamedTuple):
    stem: int
    type: ColumnType
    spelling: str
    key: str
    entity: int
    shown: str
    short_stem: int | None
    local: bool
    kind: str | None = None
    url: str | None = None
    quote: str | None = None
    contested: bool = False


class Resolution:
    def __init__(
        self,
        kind: ColumnType,
        uses: list[UsedName],
        links: list[NameLink],
        aliased: set[tuple[str, str]],
        keys: EntityKeys,
    ) -> None:
        """`aliased` has each alias of these stems, with the name that it leads to."""
        self._kind, self._keys = kind, keys
        self._used = {use.spelling for use in uses}
        self._aliases = {alias for alias, _ in aliased}
        public = {use.spelling for use in uses if use.is_public}
        public.update(
            name
            for link in links
            if link.corpus is None and link.kind not in AGREED
            for name in (link.name, link.other)
        )
        self._public_keys = {name_key(kind, name) for name in public}
        parties = [
            NameLink(use.spelling, party, LinkKind.RELATED, "", "")
            for use in uses
            for party in use.parties
        ]
        pages = {use.spelling: use.pages for use in uses}
        evidence = keys.aliases.applied_to(kind, pages, links + parties, aliased)
        self._entities = resolve(kind, evidence)

    def spellings(self) -> Iterator[Spelling]:
        owners: dict[str, tuple[str, str]] = {}
        for entity in self._entities:
            for names, contested in ((entity.names, False), (entity.contested, True)):
                for name, link in names.items():
                    row = self._row(name, entity.key, entity.shown)
                    if link:
                        local = row.local or link.corpus is not None
                        row = Spelling(
                            *row[:7], local, link.kind, link.url, link.quote or None, contested
                        )
                    yield row
            owners |= dict.fromkeys(entity.names, (entity.key, entity.shown))
        target_of = self._keys.aliases.target
        known = {target_of(self._kind, name) for name in self._used} | owners.keys()
        for name in (self._used | self._aliases) - owners.keys():
            if (target := target_of(self._kind, name)) and target in known:
                owner = owners.get(target) or (self._keys.target_key(self._kind, target), target)
                yield self._row(name, *owner)._replace(kind="alias", local=False)

    def _row(self, name: str, key: str, shown: str) -> Spelling:
        kind = self._kind
        local = name_key(kind, name) not in self._public_keys
        short = without_wares(name) if kind is ColumnType.COMPANY else None
        stem, short_stem = stem_of(kind, name), stem_of(kind, short) if short else None
        return Spelling(stem, kind, name, key, digest(kind, key), shown, short_stem, local)

    def moves(self) -> Iterator[Row]:
        """A name key goes to the entity that has its bare spelling, or that alone has any."""
        kind = self._kind
        holders: dict[str, dict[str, str]] = defaultdict(dict)
        for entity in self._entities:
            for name in entity.names:
                holders[name_key(kind, name)][name] = entity.key
        for plain, keys in holders.items():
            distinct = set(keys.values())
            bare = (key for name, key in keys.items() if not company_parts(name).added_words)
            default = distinct.pop() if len(distinct) == 1 else next(bare, plain)
            stem = stem_of(kind, next(iter(keys)))
            if default != plain:
                yield stem, kind, False, plain, default
            for name, key in keys.items():
                if key != default:
                    yield stem, kind, True, spelling_key(kind, name), key

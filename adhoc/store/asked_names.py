"""The companies that users ask for, matched to entities."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache, lru_cache

from adhoc.model.name_link import LinkKind, NameMatch
from adhoc.model.relation import ColumnType
from adhoc.names.keys import name_key, spelling_key
from adhoc.names.legal_forms import PREFIX_FORMS
from adhoc.names.matching import FittingEntities, KnownName, fitting, readings
from adhoc.names.resolver import SPLIT
from adhoc.names.short_names import umlaut_forms
from adhoc.store.database import HOME, NUMBERS, Database, digest, storable, to_json
from adhoc.store.entity_keys import EntityKeys
from adhoc.store.name_evidence import NameEvidenceTables, stem_of

_COMPANY = ColumnType.COMPANY
_TABLE = f"{HOME}.adhoc_asked"
_COLUMNS = {"stem": "BIGINT", "name": "VARCHAR", "key": "VARCHAR"}
_TEXTS = "(SELECT unnest(?::JSON::VARCHAR[]))"
_KNOWN = ""
"""In place of a key, for a name that a source or an alias gives: it need not be kept."""
_LONG_LIST = 5_000
_START = re.compile(rf"\W*(?:(?:the|{'|'.join(PREFIX_FORMS)}) )*([a-z0-9]{{0,3}})")
_NO_FIT = FittingEntities({})
_SEARCHED = (
    LinkKind.USUAL, LinkKind.LEGAL, LinkKind.FORMER, LinkKind.TRADING, None, "alias",
    LinkKind.SAME_EVENT, LinkKind.SAME_FACT, LinkKind.SHORT, LinkKind.REDIRECT,
)  # fmt: skip
"""The kinds of names that are worth a search, the best first. A ticker is too often a word."""


class AskedNames:
    """A name that no source gives is kept with its key, and matched again as evidence arrives."""

    def __init__(self, db: Database, evidence: NameEvidenceTables) -> None:
        self._db, self._evidence = db, evidence

    def stored_keys(self) -> dict[str, str]:
        rows = self._db.run(f"SELECT DISTINCT name, key FROM {_TABLE} WHERE key IS NOT NULL")
        return {spelling_key(_COMPANY, name): key for name, key in rows}

    def with_stems(self, stems: Collection[int]) -> list[str]:
        return [name for (name,) in self._db.select("adhoc_asked", ["name"], "stem", stems)]

    def unsaved(self, keys: Mapping[str, str | None]) -> dict[str, str | None]:
        stems = {stem_of(_COMPANY, name) for name in keys}
        saved = dict[str, str | None](
            self._db.select("adhoc_asked", ["name", "key"], "stem", stems)
        )
        return {name: key for name, key in keys.items() if saved.get(name, _KNOWN) != key}

    def save(self, keys: Mapping[str, str | None]) -> None:
        if keys:
            self._db.run(f"DELETE FROM {_TABLE} WHERE name IN {_TEXTS}", to_json(list(keys)))
            kept = ((name, key) for name, key in keys.items() if key != _KNOWN)
            rows = [(stem, name, key) for name, key in kept for stem in _stems(name)]
            self._db.insert("adhoc_asked", _COLUMNS, rows)

    def unmet(self, companies: Iterable[str]) -> list[str]:
        """Those that no source spells so, and that were not asked for before."""
        rows = self._db.run(
            f"{_TEXTS} EXCEPT SELECT name FROM {_TABLE} EXCEPT SELECT spelling"
            f" FROM {HOME}.adhoc_spellings WHERE type = '{_COMPANY}' AND NOT contested",
            to_json(list(companies)),
        )
        return [name for (name,) in rows]

    def fit(
        self, companies: Iterable[str], keys: EntityKeys
    ) -> tuple[dict[str, FittingEntities], dict[str, str | None]]:
        """What fits each name, and the key to keep for it: None if it has that key anyway.

        The names of a long list that surely fit nothing are left out.
        """
        names = {name: keys.aliases.name_for(_COMPANY, storable(name)) for name in companies}
        if len(names) > _LONG_LIST:
            names = self._maybe_known(names)
        stems = {name: _stems(name) for name in names.values()}
        wanted = frozenset[int]().union(*stems.values())
        known: dict[int, list[KnownName]] = defaultdict(list)
        for stem, each in self._known(wanted, "stem", "short_stem"):
            known[stem].append(each)

        @cache
        def seats() -> dict[str, list[str]]:
            entities = {digest(_COMPANY, name.key) for some in known.values() for name in some}
            found = defaultdict(list)
            stems = {stem_of(_COMPANY, k.spelling) for _, k in self._known(entities, "entity")}
            for spelling, seat in self._evidence.seats(stems):
                found[keys.key(_COMPANY, spelling)].append(seat)
            return found

        fits: dict[str, FittingEntities] = {}
        kept: dict[str, str | None] = {}
        for given, name in names.items():
            near = [each for stem in stems[name] for each in known.get(stem, ())]
            if keys.aliases.target(_COMPANY, storable(given)):
                key = keys.target_key(_COMPANY, name)
                fits[given] = FittingEntities(
                    {each.key: each.shown for each in near if each.key == key}
                )
                kept[storable(given)] = _KNOWN
            elif not near:
                fits[given], kept[name] = _NO_FIT, None
            else:
                fits[given] = fitting(name, near, lambda key: seats().get(key, ()))
                kept[name] = _key_to_keep(name, fits[given], near, keys)
        return fits, kept

    def _maybe_known(self, names: Mapping[str, str]) -> dict[str, str]:
        """A quick test for long lists: a name that fits starts like a known one.

        Either may have an article or a legal form in front.
        """
        rows = self._db.run(
            "SELECT DISTINCT left(regexp_replace(lower(rest), '[^a-z0-9]', '', 'g'), 3) FROM"
            " (SELECT unnest([spelling, spelling[instr(spelling, ' ') :]]) AS rest"
            f" FROM {HOME}.adhoc_spellings WHERE type = '{_COMPANY}')"
        )
        starts = {start[:length] for (start,) in rows for length in range(4)}
        return {
            given: name
            for given, name in names.items()
            if not (name.isascii() and (start := _START.match(name.lower()))) or start[1] in starts
        }

    def _known(self, digests: Collection[int], *columns: str) -> list[tuple[int, KnownName]]:
        """The names that have one of the digests in one of these columns, each after its digest."""
        queries = (
            f"SELECT {column}, spelling, key, shown, kind, contested, local"
            f" FROM {HOME}.adhoc_spellings WHERE {column} IN {NUMBERS}"
            for column in columns
        )
        rows = self._db.run_for(digests, " UNION ALL ".join(queries))
        return [(row[0], KnownName(*row[1:])) for row in rows]

    def matches(self, fits: Mapping[str, FittingEntities]) -> dict[str, NameMatch]:
        taken = {key for fit in fits.values() if len(fit.entities) == 1 for key in fit.entities}
        known: dict[str, list[KnownName]] = defaultdict(list)
        for _, each in self._known({digest(_COMPANY, key) for key in taken}, "entity"):
            known[each.key].append(each)
        return {name: _match(name, fit, known) for name, fit in fits.items()}


def _match(name: str, fit: FittingEntities, known: Mapping[str, list[KnownName]]) -> NameMatch:
    if not fit.entities:
        return NameMatch(names=umlaut_forms(name), public=umlaut_forms(name))
    if len(fit.entities) > 1:
        return NameMatch(candidates=tuple(sorted(fit.entities.values())))
    [(key, shown)] = fit.entities.items()
    own = [each for each in known[key] if not each.contested]
    searched = sorted(
        (each for each in own if each.kind in _SEARCHED or each.spelling == shown),
        key=lambda k: (k.spelling != shown and _SEARCHED.index(k.kind) + 1, k.spelling),
    )
    first: dict[str, KnownName] = {}
    for each in searched:
        first.setdefault(name_key(_COMPANY, each.spelling), each)
    first.pop(name_key(_COMPANY, name), None)
    has_local_link = any(each.local and each.kind for each in known[key])
    return NameMatch(
        shown,
        names=tuple(each.spelling for each in first.values()),
        public=tuple(
            each.spelling for each in first.values() if not (each.local or has_local_link)
        ),
        guessed=fit.guessed,
    )


@lru_cache(maxsize=1 << 17)
def _stems(name: str) -> frozenset[int]:
    return frozenset(stem_of(_COMPANY, each) for each in {name, *readings(name)})


def _key_to_keep(
    name: str, fit: FittingEntities, near: list[KnownName], keys: EntityKeys
) -> str | None:
    if fit.exact:
        return _KNOWN
    plain = keys.known_key(_COMPANY, name)
    if len(fit.entities) == 1:
        [key] = fit.entities
        return None if key == plain else key
    is_anothers = any(each.key == plain for each in near)
    return SPLIT + spelling_key(_COMPANY, name) if is_anothers else None

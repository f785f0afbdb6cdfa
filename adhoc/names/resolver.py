"""From the evidence about names to entities.

The result depends only on the set of evidence, never on its order. Names with different stems bear
on each other only through links, so each linked group of stems can be resolved alone.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from adhoc.model.name_link import LinkKind, NameLink
from adhoc.model.relation import ColumnType
from adhoc.names.keys import company_parts, name_key, spelling_key
from adhoc.names.short_names import (
    adds_little,
    adds_trade,
    ascii_forms,
    is_acronym,
    remainder,
    stem,
    words,
)

SPLIT = "="
"""Starts the key of an entity that shares its name key with another."""
CLEAR_LEAD = 4
"""How many times more sources one entity needs than its rivals, to take a name that they claim."""

_STATED = (LinkKind.LEGAL, LinkKind.REDIRECT, LinkKind.FORMER, LinkKind.TRADING)
AGREED = (LinkKind.SAME_EVENT, LinkKind.SAME_FACT)


@dataclass(frozen=True)
class NameEvidence:
    pages: Mapping[str, Collection[str]]
    """For each spelling in a fact, the pages on which it is."""
    links: Collection[NameLink] = ()
    chosen: Collection[str] = ()
    """The spellings that the user wants shown."""


@dataclass(frozen=True)
class Entity:
    key: str
    shown: str
    names: Mapping[str, NameLink | None]
    """Each spelling, with a link that gives it if there is one."""
    contested: Mapping[str, NameLink]
    """The spellings that a link gives it, but that it could not take."""


class _Variant(NamedTuple):
    """The spellings that are always one name: those with equal words and legal forms."""

    key: str
    forms: tuple[str, ...]


@dataclass(eq=False)
class _Group:
    """The variants that are so far known to be one entity."""

    variants: set[_Variant]
    pages: set[str] = field(default_factory=set)
    countries: frozenset[str] = frozenset()
    """Where its legal forms exist. Empty if it has none."""
    entries: set[int] = field(default_factory=set)
    """For each page of its own, the latest year that it tells of, or 0."""
    tickers: set[str] = field(default_factory=set)
    others: set[_Variant] = field(default_factory=set)
    """Names that are known to be another company's."""


def resolve(kind: ColumnType, evidence: NameEvidence) -> list[Entity]:
    return _Resolver(kind, evidence).entities()


def _leader(votes: Mapping[_Group, int]) -> _Group | None:
    """The only one, or the one with a clear lead."""
    if not votes:
        return None
    best = max(votes, key=votes.__getitem__)
    rest = sum(votes.values()) - votes[best]
    return best if len(votes) == 1 or votes[best] >= CLEAR_LEAD * max(rest, 1) else None


class _Resolver:
    def __init__(self, kind: ColumnType, evidence: NameEvidence) -> None:
        self._kind, self._evidence = kind, evidence
        order = list(LinkKind)
        self._links = sorted(
            evidence.links,
            key=lambda k: (k.corpus or "", order.index(k.kind), k.other, k.name, k.url, k.quote),
        )
        self._links = [link for link in self._links if not _leads_to_parent(link)]
        given = {*evidence.pages, *evidence.chosen}
        given.update(name for link in self._links for name in (link.name, link.other))
        self._ascii = sorted((name, plain) for name in given for plain in ascii_forms(name))
        self._given = given
        self._variant = {
            name: self._variant_of(name) for name in sorted(given | {a for _, a in self._ascii})
        }
        self._group = {variant: _Group({variant}) for variant in sorted(self._variant.values())}
        self._by_key: dict[str, list[_Variant]] = defaultdict(list)
        for variant in self._group:
            self._by_key[variant.key].append(variant)
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        for name in self._variant:
            self._by_stem[stem(kind, name)].append(name)
        self._describe_groups()
        self._links += self._links_by_ticker()
        self._claims: dict[_Variant, list[NameLink]] = defaultdict(list)
        for link in self._links:
            if link.kind not in (LinkKind.USUAL, LinkKind.RELATED):
                self._claims[self._variant[link.other]].append(link)

    def _variant_of(self, name: str) -> _Variant:
        forms = company_parts(name).added_words if self._kind is ColumnType.COMPANY else ()
        return _Variant(name_key(self._kind, name), forms)

    def _group_of(self, name: str) -> _Group:
        return self._group[self._variant[name]]

    def _describe_groups(self) -> None:
        for name, variant in self._variant.items():
            group = self._group[variant]
            group.pages.update(self._evidence.pages.get(name, ()))
            if variant.forms:
                group.countries = company_parts(name).countries
        for link in self._links:
            name, other = self._variant[link.name], self._variant[link.other]
            if link.kind is LinkKind.USUAL:
                self._group[name].entries.add(link.year or 0)
            elif link.kind is LinkKind.TICKER:
                self._group[name].tickers.add(other.key)
            elif link.kind is LinkKind.RELATED and name.key != other.key:
                self._group[name].others.add(other)
                self._group[other].others.add(name)

    def _links_by_ticker(self) -> list[NameLink]:
        """Between names with one ticker, of which one starts the other."""
        holders: dict[str, dict[str, NameLink]] = defaultdict(dict)
        for link in self._links:
            if link.kind is LinkKind.TICKER:
                holders[self._variant[link.other].key].setdefault(link.name, link)
        return [
            NameLink(long, short, LinkKind.SAME_EVENT, link.quote, link.url, link.corpus)
            for names in holders.values()
            for long in names
            for short, link in names.items()
            if remainder(short, long)
        ]

    def entities(self) -> list[Entity]:
        self._join_spellings()
        while self._join_claims(_STATED) or self._join_claims(tuple(LinkKind)):
            pass
        return self._named_groups()

    def _join(self, one: _Group, other: _Group) -> None:
        if one is other:
            return
        one.variants |= other.variants
        one.pages |= other.pages
        one.countries = one.countries & other.countries or one.countries | other.countries
        one.entries |= other.entries
        one.tickers |= other.tickers
        one.others |= other.others
        for variant in other.variants:
            self._group[variant] = one

    def _join_spellings(self) -> None:
        for name, plain in self._ascii:
            self._join(self._group_of(name), self._group_of(plain))
        # A source that gives both "Tarn" and "Tarn AG" settles whose the bare name is.
        formed = {variant for variant, group in self._group.items() if group.countries}
        settled: dict[_Variant, list[_Variant]] = defaultdict(list)
        for link in self._links:
            one, other = self._variant[link.name], self._variant[link.other]
            if link.kind in _STATED and one.key == other.key:
                settled[one].append(other)
                settled[other].append(one)
                if formed >= {one, other}:
                    self._join(self._group[one], self._group[other])
        for variants in self._by_key.values():
            if len(variants) > 1:
                self._join_legal_forms([v for v in variants if v in formed])
                self._join_bare_names([v for v in variants if v not in formed], formed, settled)

    def _join_bare_names(
        self, bare: list[_Variant], formed: set[_Variant], settled: dict[_Variant, list[_Variant]]
    ) -> None:
        """They go to the one company with a legal form. Of several, to the one that is meant."""
        variants = self._by_key[bare[0].key] if bare else []
        pages = {self._group[v]: len(self._group[v].pages) for v in variants if v in formed}
        usual, undecided = _leader(pages), []
        for variant in bare:
            named = dict.fromkeys((self._group[v] for v in settled[variant] if v in formed), 1)
            if owner := _leader(named) if named else usual:
                self._join(owner, self._group[variant])
            else:
                undecided.append(variant)
        for variant in undecided:
            self._join(self._group[undecided[0]], self._group[variant])

    def _join_legal_forms(self, variants: list[_Variant]) -> None:
        """Joins those whose forms exist in one country, starting from the most used."""
        groups: list[_Group] = []
        for variant in sorted(variants, key=lambda v: -len(self._group[v].pages)):
            if (group := self._group[variant]) not in groups:
                if fitting := next((g for g in groups if _share_a_country(g, group)), None):
                    self._join(fitting, group)
                else:
                    groups.append(group)

    def _join_claims(self, kinds: Collection[LinkKind]) -> bool:
        """Gives each name to the one entity that claims it. False if nothing changed."""
        changed = False
        for variant in sorted(self._claims):
            own = self._group[variant]
            claims = [
                link
                for each in sorted(own.variants)
                if each.key == variant.key
                for link in self._claims.get(each, ())
                if link.kind in kinds and self._variant[link.name].key != variant.key
            ]
            sources = {(self._group_of(link.name), link.url) for link in claims}
            # A sentence's first words are often taken for a part of the name before a ticker.
            if all(link.kind is LinkKind.TICKER for link in claims):
                sources = {source for source in sources if source[0].pages} or sources
            owner = _leader(Counter(group for group, _ in sources))
            claims = [link for link in claims if self._group_of(link.name) is owner]
            if owner is None or owner is own:
                continue
            # A company's own entry knows its legal name better than a fact that may be misread.
            is_legal = any(link.kind is LinkKind.LEGAL for link in claims)
            if not (is_legal or owner.others.isdisjoint(own.variants)):
                continue
            elsewhere = len(own.pages - {link.url for link in claims})
            is_local = not elsewhere or 2 * elsewhere < len(own.pages)
            is_known = own.entries or own.tickers or own.countries
            if (is_local and not is_known) or any(map(self._holds_elsewhere, claims)):
                self._join(owner, own)
                changed = True
        return changed

    def _holds_elsewhere(self, link: NameLink) -> bool:
        """Whether a link also holds for the other pages on which its `other` stands."""
        owner, own = self._group_of(link.name), self._group_of(link.other)
        if self._kind is not ColumnType.COMPANY:
            return True
        if link.kind is LinkKind.LEGAL:
            return True
        if link.kind is LinkKind.REDIRECT:
            return not own.entries
        if link.kind is LinkKind.FORMER:
            # A namesake's entry is as fresh as the claimant's. One from before the renaming is not.
            return (
                not (own.entries and owner.entries)
                or max(own.entries) + 1 < max(owner.entries)
                or not max(own.entries | owner.entries)
            )
        is_slight = adds_little(link.other, link.name)
        is_better_known = len(own.pages) > CLEAR_LEAD * max(len(owner.pages), 1)
        # A nickname that has a legal form elsewhere is another company's real name.
        is_taken = bool(own.entries or own.countries) and not self._variant[link.other].forms
        if link.kind is LinkKind.TRADING:
            return is_slight or not (is_taken or (is_better_known and link.other.isupper()))
        if link.kind is LinkKind.TICKER or _differ(owner, own):
            return False
        if link.kind in AGREED and is_slight:
            return not (own.entries and owner.entries)
        if is_better_known or own.entries:
            return False
        if link.kind is LinkKind.SAME_EVENT:
            return not own.countries or bool(owner.tickers & own.tickers)
        if is_acronym(link.other, link.name):
            return not is_taken and bool(owner.countries or owner.tickers or owner.entries)
        is_distinctive = is_slight or len(words(link.other)) > 1
        return is_distinctive and not is_taken and not self._has_rival(link)

    def _has_rival(self, link: NameLink) -> bool:
        """Whether another entity's name is as likely to be shortened in the same way."""
        owner, own = self._group_of(link.name), self._group_of(link.other)
        rivals = {
            group
            for name in self._by_stem[stem(self._kind, link.other)]
            if (group := self._group_of(name)) not in (owner, own) and adds_trade(link.other, name)
            if adds_little(link.other, name) or not group.pages.isdisjoint(own.pages - owner.pages)
        }
        return _leader({g: max(len(g.pages), 1) for g in (owner, *rivals)}) is not owner

    def _named_groups(self) -> list[Entity]:
        names: dict[_Group, dict[str, NameLink | None]] = defaultdict(dict)
        contested: dict[_Group, dict[str, NameLink]] = defaultdict(dict)
        links: dict[_Group, list[NameLink]] = defaultdict(list)
        for name in self._variant:
            names[self._group_of(name)][name] = None
        for link in self._links:
            group = self._group_of(link.name)
            if group is self._group_of(link.other):
                names[group][link.other] = names[group][link.other] or link
                links[group].append(link)
            elif link.kind is not LinkKind.RELATED:
                contested[group].setdefault(link.other, link)
        # A name that is nothing but the object of rival claims is no entity.
        real = {self._group_of(name) for name in (*self._evidence.pages, *self._evidence.chosen)}
        real.update(self._group_of(link.name) for link in self._links)
        real.update(self._group_of(k.other) for k in self._links if k.kind is LinkKind.RELATED)
        entities = []
        for group, own in names.items():
            if group in real:
                shown = self._shown(own.keys() & self._given, links[group])
                entities.append(Entity(self._key(group, shown), shown, own, contested[group]))
        return entities

    def _key(self, group: _Group, shown: str) -> str:
        key = self._variant[shown].key
        holders = {self._group[variant] for variant in self._by_key[key]}
        holds_key = len(holders) == 1 or _Variant(key, ()) in group.variants
        return key if holds_key else SPLIT + spelling_key(self._kind, shown)

    def _shown(self, names: Collection[str], links: list[NameLink]) -> str:
        """The user's choice, else the present name: its entry's title, or the most used."""
        if len(names) == 1:
            return next(iter(names))
        key = {name: self._variant[name].key for name in names}
        renamings = [k for k in links if k.kind is LinkKind.FORMER and key[k.name] != key[k.other]]
        former = {key[link.other] for link in renamings}
        present = {stem(self._kind, k.name) for k in renamings if key[k.name] not in former}
        titles = {link.name for link in links if link.kind is LinkKind.USUAL}
        leading = {link.name for link in links}
        symbols = {link.other for link in links if link.kind is LinkKind.TICKER} - leading
        short = {key[k.other] for k in links if k.kind in (LinkKind.SHORT, *AGREED)}
        pages = {name: len(self._evidence.pages.get(name, ())) for name in names}
        pages_by_key = _sums((key[name], count) for name, count in pages.items())
        return max(
            sorted(names),
            key=lambda name: (
                name in self._evidence.chosen,
                key[name] not in former,
                stem(self._kind, name) in present,
                name in titles,
                name not in symbols,
                # A short name tells less, so it must be by far the more usual.
                (pages_by_key[key[name]] or 0.5) / (CLEAR_LEAD if key[name] in short else 1),
                not (name.islower() or (name.isupper() and len(key[name]) > len("ABCD"))),
                pages[name],
                name in leading,
                not name.isascii(),
                len(name),
            ),
        )


def _leads_to_parent(link: NameLink) -> bool:
    """An encyclopedia sends "Tarn Foods" to Tarn if the subsidiary has no entry of its own."""
    is_longer = link.kind is LinkKind.REDIRECT and remainder(link.name, link.other)
    return bool(is_longer) and not adds_little(link.name, link.other)


def _sums(counts: Iterable[tuple[str, int]]) -> Counter[str]:
    sums: Counter[str] = Counter()
    for name, count in counts:
        sums[name] += count
    return sums


def _share_a_country(one: _Group, other: _Group) -> bool:
    """Whether their legal forms could be of one country, as "Inc." and "LLC" could."""
    return not (one.countries and other.countries) or not one.countries.isdisjoint(other.countries)


def _differ(one: _Group, other: _Group) -> bool:
    """Whether their legal forms or tickers speak against a link that no source states outright."""
    has_own_ticker = one.tickers and other.tickers and one.tickers.isdisjoint(other.tickers)
    return bool(has_own_ticker) or not _share_a_country(one, other)

"""From the evidence about names to entities.

The result depends only on the set of evidence, never on its order. Names with different stems bear
on each other only through links, so each linked group of stems can be resolved alone.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import permutations

from adhoc.model.name_link import LinkKind, NameLink
from adhoc.model.relation import ColumnType
from adhoc.names.keys import has_legal_form, spelling_key
from adhoc.names.name_groups import (
    AGREED,
    STATED,
    Group,
    NameGroups,
    Variant,
    leader,
    share_a_country,
)
from adhoc.names.short_names import (
    adds_division,
    adds_little,
    adds_trade,
    is_acronym,
    is_distinctive,
    is_generic,
    remainder,
    stem,
    words,
)
from adhoc.names.shown_names import shown_name
from adhoc.names.telling_links import telling_links

SPLIT = "="
"""Starts the key of an entity that shares its name key with another."""
_FEW_LETTERS = 2
"""So many initials stand for too many companies."""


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


def resolve(kind: ColumnType, evidence: NameEvidence) -> list[Entity]:
    return _Resolver(kind, evidence).entities()


class _Resolver:
    def __init__(self, kind: ColumnType, evidence: NameEvidence) -> None:
        self._kind, self._evidence = kind, evidence
        order = list(LinkKind)
        self._links = sorted(
            telling_links(kind, evidence.pages, evidence.links),
            key=lambda k: (k.corpus or "", order.index(k.kind), k.other, k.name, k.url, k.quote),
        )
        self._given = {*evidence.pages, *evidence.chosen}
        self._given.update(name for link in self._links for name in (link.name, link.other))
        self._groups = NameGroups(kind, self._given, evidence.pages, self._links)
        self._variant, self._group_of = self._groups.variant, self._groups.of
        self._used_keys = {self._variant[name].key for name in evidence.pages}
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        for name in self._variant:
            self._by_stem[stem(kind, name)].append(name)
        self._groups.join_spellings()
        self._links += [*self._links_by_ticker(), *self._links_by_page()]
        self._claims: dict[Variant, list[NameLink]] = defaultdict(list)
        for link in self._links:
            if link.kind not in (LinkKind.USUAL, LinkKind.RELATED):
                self._claims[self._variant[link.other]].append(link)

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

    def _links_by_page(self) -> Iterator[NameLink]:
        """Between "Tarn" and "Tarn Technologies" in facts of one page, or a listed "Tarn Foods"."""
        pages = self._evidence.pages
        for names in self._by_stem.values() if self._kind is ColumnType.COMPANY else ():
            used = [name for name in names if name in pages]
            for short, long in permutations(used, 2):
                own, owner = self._group_of(short), self._group_of(long)
                if own.pages.isdisjoint(owner.pages) or not adds_trade(short, long):
                    continue
                if own.countries or len(own.pages) > len(owner.pages):
                    continue
                if owner.tickers or adds_little(short, long):
                    shared = own.pages & owner.pages
                    yield NameLink(long, short, LinkKind.SHORT, "", min(shared), also_on=shared)

    def entities(self) -> list[Entity]:
        while self._join_claims(STATED) or self._join_claims(tuple(LinkKind)):
            pass
        return self._named_groups()

    def _join_claims(self, kinds: Collection[LinkKind]) -> bool:
        """Gives each name to the one entity that claims it. False if nothing changed."""
        changed = False
        for variant in sorted(self._claims):
            own = self._groups.group[variant]
            claims = [
                link
                for each in sorted(own.variants)
                if each.key == variant.key
                for link in self._claims.get(each, ())
                if link.kind in kinds and self._variant[link.name].key != variant.key
            ]
            # Another company's ticker is no rival for a name that facts use.
            named = {self._group_of(k.name) for k in claims if k.kind is not LinkKind.TICKER}
            if named and variant.key in self._used_keys:
                claims = [link for link in claims if self._group_of(link.name) in named]
            sources: dict[Group, set[str]] = defaultdict(set)
            for link in claims:
                sources[self._group_of(link.name)] |= link.pages
            # A sentence's first words are often taken for a part of the name before a ticker.
            if all(link.kind is LinkKind.TICKER for link in claims):
                sources = {group: urls for group, urls in sources.items() if group.pages} or sources
            owner = _claimant(own, sources)
            claims = [link for link in claims if self._group_of(link.name) is owner]
            if owner is None or owner is own or self._is_anothers_ticker(variant, owner):
                continue
            # A company's own entry knows its legal name better than a fact that may be misread.
            is_legal = any(link.kind is LinkKind.LEGAL for link in claims)
            if not (is_legal or owner.others.isdisjoint(own.variants)):
                continue
            elsewhere = len(own.pages - sources[owner])
            is_local = not elsewhere or 2 * elsewhere < len(own.pages)
            if (is_local and not own.is_known) or any(map(self._holds_elsewhere, claims)):
                self._groups.join(owner, own)
                changed = True
        return changed

    def _is_anothers_ticker(self, name: Variant, claimant: Group) -> bool:
        """Such a name would chain two companies together."""
        holder = self._groups.group[name]
        is_held = name.key in holder.tickers - claimant.tickers
        return is_held and any(each.key != name.key for each in holder.variants)

    def _holds_elsewhere(self, link: NameLink) -> bool:
        """Whether a link also holds for the other pages on which its `other` stands."""
        owner, own = self._group_of(link.name), self._group_of(link.other)
        if self._kind is not ColumnType.COMPANY or link.kind is LinkKind.LEGAL:
            return True
        if link.kind is LinkKind.REDIRECT:
            return not own.entries
        if link.kind is LinkKind.FORMER:
            # A namesake's entry is as fresh as the claimant's. One from before the renaming is not.
            old, new = max(own.entries, default=0), max(owner.entries, default=0)
            return (not (old and new) or old + 1 < new) and not is_generic(link.other)
        if link.kind is LinkKind.TRADING:
            is_anothers = self._is_taken(link) or (own.outweighs(owner) and link.other.isupper())
            is_own = adds_little(link.other, link.name) or not is_anothers
            return is_own and not self._has_larger_claimant(link)
        if link.kind is LinkKind.TICKER or _differ(owner, own):
            return False
        return self._shortening_holds(link, owner, own)

    def _shortening_holds(self, link: NameLink, owner: Group, own: Group) -> bool:
        is_slight = adds_little(link.other, link.name)
        if link.kind in AGREED and is_slight:
            return not (own.entries and owner.entries)
        # A well-known target may have a longer name on one page and nowhere else.
        is_rare = len(owner.pages) == 1 and owner.pages.isdisjoint(own.pages) and not owner.is_known
        if link.kind is LinkKind.SAME_EVENT and is_rare:
            return not adds_division(link.other, link.name)
        if own.entries or (own.outweighs(owner) and not (is_slight and owner.tickers)):
            return False
        if link.kind is LinkKind.SAME_EVENT:
            return not own.countries or bool(owner.tickers & own.tickers)
        if self._is_taken(link):
            return False
        if is_acronym(link.other, link.name):
            return owner.is_known or len(link.other) > _FEW_LETTERS
        # A parent would be better known than the company that is named after it.
        is_lesser = max(len(own.pages), 2) <= len(owner.pages) and not own.is_known
        is_telling = is_distinctive(link.other) and not has_legal_form(link.other)
        is_own = is_lesser and is_telling and not adds_division(link.other, link.name)
        return (is_slight or is_own or len(words(link.other)) > 1) and not self._has_rival(link)

    def _is_taken(self, link: NameLink) -> bool:
        """A nickname that has an entry or a legal form elsewhere is another company's real name."""
        own = self._group_of(link.other)
        is_formal = own.countries and 2 * len(own.formal_pages) >= len(own.pages)
        return bool(own.entries or is_formal) and not self._variant[link.other].forms

    def _has_larger_claimant(self, link: NameLink) -> bool:
        """Whether a company on more pages goes by the same name."""
        owner, own = self._group_of(link.name), self._group_of(link.other)
        claims = self._claims[self._variant[link.other]]
        claimants = {self._group_of(k.name) for k in claims if k.kind is not LinkKind.TICKER}
        return any(len(group.pages) > len(owner.pages) for group in claimants - {own})

    def _has_rival(self, link: NameLink) -> bool:
        """Whether another entity's name is as likely to be shortened in the same way."""
        owner, own = self._group_of(link.name), self._group_of(link.other)
        rivals = {
            group
            for name in self._by_stem[stem(self._kind, link.other)]
            if (group := self._group_of(name)) not in (owner, own) and adds_trade(link.other, name)
            if adds_little(link.other, name) or not group.pages.isdisjoint(own.pages - owner.pages)
        }
        return leader({g: max(len(g.pages), 1) for g in (owner, *rivals)}) is not owner

    def _named_groups(self) -> list[Entity]:
        names: dict[Group, dict[str, NameLink | None]] = defaultdict(dict)
        contested: dict[Group, dict[str, NameLink]] = defaultdict(dict)
        links: dict[Group, list[NameLink]] = defaultdict(list)
        for name in self._variant:
            names[self._group_of(name)][name] = None
        for link in (link for link in self._links if link.kind is not LinkKind.RELATED):
            group = self._group_of(link.name)
            if group is self._group_of(link.other):
                names[group][link.other] = names[group][link.other] or link
                links[group].append(link)
            else:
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

    def _key(self, group: Group, shown: str) -> str:
        key = self._variant[shown].key
        holders = {self._groups.group[variant] for variant in self._groups.by_key[key]}
        holds_key = len(holders) == 1 or Variant(key, ()) in group.variants
        return key if holds_key else SPLIT + spelling_key(self._kind, shown)

    def _shown(self, names: Collection[str], links: list[NameLink]) -> str:
        if chosen := [name for name in names if name in self._evidence.chosen]:
            return min(chosen)
        pages = {name: len(self._evidence.pages.get(name, ())) for name in names}
        return shown_name(self._kind, pages, links)


def _claimant(name: Group, sources: Mapping[Group, set[str]]) -> Group | None:
    """Of the entities that claim a name, each on some pages, the one that it belongs to."""
    alike = [group for group in sources if group.tickers & name.tickers]
    in_facts = [group for group, urls in sources.items() if urls & name.pages]
    if len(alike) == 1 and not any(group.tickers for group in in_facts if group not in alike):
        return alike[0]
    if len(in_facts) == 1 and name.pages <= sources[in_facts[0]]:
        return in_facts[0]
    return leader({group: len(urls) for group, urls in sources.items()})


def _differ(one: Group, other: Group) -> bool:
    """Whether their legal forms or tickers speak against a link that no source states outright."""
    has_own_ticker = one.tickers and other.tickers and one.tickers.isdisjoint(other.tickers)
    return bool(has_own_ticker) or not share_a_country(one, other)

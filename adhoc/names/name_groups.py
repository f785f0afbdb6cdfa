"""Names in groups that are each one entity, starting from what their spelling tells."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from adhoc.model.name_link import LinkKind, NameLink
from adhoc.model.relation import ColumnType
from adhoc.names.keys import company_parts, name_key
from adhoc.names.short_names import ascii_forms

CLEAR_LEAD = 4
"""How many times more sources one entity needs than its rivals, to take a name that they claim."""
STATED = (LinkKind.LEGAL, LinkKind.REDIRECT, LinkKind.FORMER, LinkKind.TRADING)
AGREED = (LinkKind.SAME_EVENT, LinkKind.SAME_FACT)


class Variant(NamedTuple):
    """The spellings that are always one name: those with equal words and legal forms."""

    key: str
    forms: tuple[str, ...]


@dataclass(eq=False)
class Group:
    """The variants that are so far known to be one entity."""

    variants: set[Variant]
    pages: set[str] = field(default_factory=set)
    formal_pages: set[str] = field(default_factory=set)
    """Those on which it has a legal form."""
    countries: frozenset[str] = frozenset()
    """Where its legal forms exist. Empty if it has none."""
    entries: set[int] = field(default_factory=set)
    """For each page of its own, the latest year that it tells of, or 0."""
    tickers: set[str] = field(default_factory=set)
    others: set[Variant] = field(default_factory=set)
    """Names that are known to be another company's."""

    @property
    def is_known(self) -> bool:
        """Whether it is more than a name in facts."""
        return bool(self.entries or self.tickers or self.countries)

    def outweighs(self, other: "Group") -> bool:
        return len(self.pages) > CLEAR_LEAD * max(len(other.pages), 1)


def leader(votes: Mapping[Group, int]) -> Group | None:
    """The only one, or the one with a clear lead."""
    if not votes:
        return None
    best = max(votes, key=votes.__getitem__)
    rest = sum(votes.values()) - votes[best]
    return best if len(votes) == 1 or votes[best] >= CLEAR_LEAD * max(rest, 1) else None


def share_a_country(one: Group, other: Group) -> bool:
    """Whether their legal forms could be of one country, as "Inc." and "LLC" could."""
    return not (one.countries and other.countries) or not one.countries.isdisjoint(other.countries)


def _may_be_one(one: Group, other: Group) -> bool:
    return share_a_country(one, other) and one.others.isdisjoint(other.variants)


class NameGroups:
    def __init__(
        self,
        kind: ColumnType,
        names: Iterable[str],
        pages: Mapping[str, Collection[str]],
        links: list[NameLink],
    ) -> None:
        """`links` are in a fixed order. The names' ASCII forms are added."""
        self._kind, self._links = kind, links
        names = set(names)
        self._ascii = sorted((name, plain) for name in names for plain in ascii_forms(name))
        names.update(plain for _, plain in self._ascii)
        self.variant = {name: self._variant_of(name) for name in sorted(names)}
        self.group = {variant: Group({variant}) for variant in sorted(self.variant.values())}
        self.by_key: dict[str, list[Variant]] = defaultdict(list)
        for variant in self.group:
            self.by_key[variant.key].append(variant)
        self._describe_groups(pages)

    def of(self, name: str) -> Group:
        return self.group[self.variant[name]]

    def join(self, one: Group, other: Group) -> None:
        if one is other:
            return
        one.variants |= other.variants
        one.pages |= other.pages
        one.formal_pages |= other.formal_pages
        one.countries = one.countries & other.countries or one.countries | other.countries
        one.entries |= other.entries
        one.tickers |= other.tickers
        one.others |= other.others
        for variant in other.variants:
            self.group[variant] = one

    def join_spellings(self) -> None:
        for name, plain in self._ascii:
            self.join(self.of(name), self.of(plain))
        # A source that gives both "Tarn" and "Tarn AG" settles whose the bare name is.
        formed = {variant for variant, group in self.group.items() if group.countries}
        settled: dict[Variant, list[Variant]] = defaultdict(list)
        for link in self._links:
            one, other = self.variant[link.name], self.variant[link.other]
            if link.kind in STATED and one.key == other.key:
                settled[one].append(other)
                settled[other].append(one)
                if formed >= {one, other}:
                    self.join(self.group[one], self.group[other])
        for variants in self.by_key.values():
            if len(variants) > 1:
                self._join_legal_forms([v for v in variants if v in formed])
                self._join_bare_names([v for v in variants if v not in formed], formed, settled)

    def _join_bare_names(
        self, bare: list[Variant], formed: set[Variant], settled: dict[Variant, list[Variant]]
    ) -> None:
        """They go to the one company with a legal form. Of several, to the one that is meant."""
        variants = self.by_key[bare[0].key] if bare else []
        pages = {self.group[v]: len(self.group[v].pages) for v in variants if v in formed}
        usual, undecided = leader(pages), []
        for variant in bare:
            named = dict.fromkeys((self.group[v] for v in settled[variant] if v in formed), 1)
            if owner := leader(named) if named else usual:
                self.join(owner, self.group[variant])
            else:
                undecided.append(variant)
        for variant in undecided:
            self.join(self.group[undecided[0]], self.group[variant])

    def _join_legal_forms(self, variants: list[Variant]) -> None:
        """Joins those whose forms exist in one country, starting from the most used."""
        groups: list[Group] = []
        for variant in sorted(variants, key=lambda v: -len(self.group[v].pages)):
            if (group := self.group[variant]) not in groups:
                if fitting := next((g for g in groups if _may_be_one(g, group)), None):
                    self.join(fitting, group)
                else:
                    groups.append(group)

    def _variant_of(self, name: str) -> Variant:
        forms = company_parts(name).added_words if self._kind is ColumnType.COMPANY else ()
        return Variant(name_key(self._kind, name), forms)

    def _describe_groups(self, pages: Mapping[str, Collection[str]]) -> None:
        for name, variant in self.variant.items():
            group = self.group[variant]
            group.pages.update(pages.get(name, ()))
            if variant.forms:
                group.countries = company_parts(name).countries
            if group.countries:
                group.formal_pages.update(pages.get(name, ()))
        for link in self._links:
            one, other = self.variant[link.name], self.variant[link.other]
            if link.kind is LinkKind.USUAL:
                self.group[one].entries.add(link.year or 0)
            elif link.kind is LinkKind.TICKER:
                self.group[one].tickers.add(other.key)
            elif link.kind is LinkKind.RELATED and (one.key != other.key or link.quote):
                self.group[one].others.add(other)
                self.group[other].others.add(one)

"""Which of the links that pages state can be trusted to be about a company's names."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from adhoc.model.name_link import LinkKind, NameLink
from adhoc.model.relation import ColumnType
from adhoc.names.keys import has_legal_form, name_key
from adhoc.names.short_names import adds_division, adds_little, is_acronym, remainder


def telling_links(
    kind: ColumnType, pages: Mapping[str, Collection[str]], links: Collection[NameLink]
) -> Iterator[NameLink]:
    """Without the shortenings that no fact needs, of names that may not even be a company's.

    Such a link would only take "Tarn" for "Tarn Semiconductor" when a user asks for it.
    `pages` has those on which each spelling stands in a fact.
    """
    used: dict[str, set[str]] = defaultdict(set)
    for name, urls in pages.items():
        used[name_key(kind, name)].update(urls)
    own_pages: dict[str, set[str]] = defaultdict(set)
    for link in links:
        if link.kind in (LinkKind.USUAL, LinkKind.TICKER):
            own_pages[name_key(kind, link.name)] |= link.pages
    entries = {url for link in links if link.kind is LinkKind.USUAL for url in link.pages}
    for link in links:
        short, long = name_key(kind, link.other), name_key(kind, link.name)
        is_marked = long in own_pages or has_legal_form(link.name)
        is_company = is_marked or long in used
        if link.kind is LinkKind.OPENING and is_acronym(link.other, link.name):
            if is_company or not link.pages.isdisjoint(used.get(short, ())):
                yield replace(link, kind=LinkKind.SHORT)
        elif link.kind is LinkKind.OPENING:
            # A story's facts have the long name that it introduced, where it used the short one.
            is_spelled_out = is_marked and not (link.pages - entries).isdisjoint(used.get(long, ()))
            is_spelled_out = is_spelled_out and not adds_division(link.other, link.name)
            if is_spelled_out or (is_company and not link.pages.isdisjoint(used.get(short, ()))):
                yield replace(link, kind=LinkKind.SHORT)
        elif link.kind is LinkKind.SHORT and remainder(link.other, link.name):
            is_slight = adds_little(link.other, link.name) and is_company
            if short in used or is_slight or link.pages & own_pages.get(long, set()):
                yield link
        elif not _leads_to_parent(link):
            yield link


def _leads_to_parent(link: NameLink) -> bool:
    """An encyclopedia sends "Tarn Foods" to Tarn if the subsidiary has no entry of its own."""
    is_longer = link.kind is LinkKind.REDIRECT and remainder(link.name, link.other)
    return bool(is_longer) and not adds_little(link.name, link.other)

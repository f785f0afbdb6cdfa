"""The name under which an entity is shown."""

from collections import Counter
from collections.abc import Collection, Mapping

from adhoc.model.name_link import LinkKind, NameLink
from adhoc.model.relation import ColumnType
from adhoc.names.keys import name_key
from adhoc.names.name_groups import AGREED, CLEAR_LEAD
from adhoc.names.short_names import stem

_LONGEST_INITIALS = 4


def shown_name(kind: ColumnType, pages: Mapping[str, int], links: Collection[NameLink]) -> str:
    """The present name: its entry's title, else the most used.

    `pages` counts those of each spelling, and `links` are between these spellings.
    """
    if len(pages) == 1:
        return next(iter(pages))
    key = {name: name_key(kind, name) for name in pages}
    renamings = [k for k in links if k.kind is LinkKind.FORMER and key[k.name] != key[k.other]]
    former = {key[link.other] for link in renamings}
    present = {stem(kind, link.name) for link in renamings if key[link.name] not in former}
    titles = {link.name for link in links if link.kind is LinkKind.USUAL}
    leading = {link.name for link in links}
    symbols = {link.other for link in links if link.kind is LinkKind.TICKER} - leading
    short = {key[link.other] for link in links if link.kind in (LinkKind.SHORT, *AGREED)}
    pages_by_key: Counter[str] = Counter()
    for name, count in pages.items():
        pages_by_key[key[name]] += count

    def merit(name: str) -> tuple[float, ...]:
        is_shouted = name.isupper() and len(key[name]) > _LONGEST_INITIALS
        return (
            key[name] not in former,
            stem(kind, name) in present,
            name in titles,
            name not in symbols,
            # A short name tells less, so it must be by far the more usual.
            (pages_by_key[key[name]] or 0.5) / (CLEAR_LEAD if key[name] in short else 1),
            not (is_shouted or name.islower()),
            pages[name],
            name in leading,
            not name.isascii(),
            len(name),
        )

    return max(sorted(pages), key=merit)

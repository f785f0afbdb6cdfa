"""The user's `aliases`, with their chains followed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from adhoc.model.name_link import LinkKind, NameLink
from adhoc.model.relation import ColumnType
from adhoc.names.keys import NAME_TYPES, has_legal_form, name_key, spelling_key
from adhoc.names.resolver import NameEvidence


class Aliases:
    """An alias with a legal form ("Tarn KGaA") moves that spelling alone. Any other ("H&R") moves
    every spelling with its name key. One that is its own name stands apart from all other names.
    """

    def __init__(self, rows: Iterable[tuple[str, str]]) -> None:
        self.rows = list(rows)
        self.by_spelling: dict[ColumnType, dict[str, str]] = {kind: {} for kind in NAME_TYPES}
        """The name that an alias with a legal form stands for, by its spelling key."""
        self.by_key: dict[ColumnType, dict[str, str]] = {kind: {} for kind in NAME_TYPES}
        """The same for the other aliases, by their name keys."""
        for kind in NAME_TYPES:
            self._resolve(kind)

    def target(self, kind: ColumnType, spelling: str) -> str | None:
        """The name that an alias gives a spelling."""
        if not self.rows:
            return None
        exact = self.by_spelling[kind].get(spelling_key(kind, spelling))
        return exact or self.by_key[kind].get(name_key(kind, spelling))

    def name_for(self, kind: ColumnType, spelling: str) -> str:
        return self.target(kind, spelling) or spelling

    def is_split(self, kind: ColumnType, name: str) -> bool:
        """Whether a name that aliases lead to is parted from the others with its name key."""
        return spelling_key(kind, name) in self.by_spelling[kind]

    def applied_to(
        self,
        kind: ColumnType,
        pages: Mapping[str, list[str]],
        links: list[NameLink],
        aliased: set[tuple[str, str]],
    ) -> NameEvidence:
        """The evidence with each alias read as its name. `aliased` has those that bear on it."""
        if not aliased:
            return NameEvidence(pages, links)
        renamed: dict[str, set[str]] = defaultdict(set)
        for spelling, urls in pages.items():
            renamed[self.name_for(kind, spelling)].update(urls)
        apart = {name for _, name in aliased if self.is_split(kind, name)}
        alone = apart | {name for alias, name in aliased if alias == name}
        kept = []
        for link in links:
            name, other = (self.name_for(kind, each) for each in (link.name, link.other))
            is_moved = name_key(kind, other) != name_key(kind, link.other)
            is_about_name = link.kind in (LinkKind.USUAL, LinkKind.RELATED)
            is_parted = (
                name in apart or other in alone or (name in alone and link.kind != LinkKind.TICKER)
            )
            if not is_parted and (is_about_name or not is_moved):
                kept.append(replace(link, name=name, other=other))
        named = renamed.keys() | {name for link in kept for name in (link.name, link.other)}
        keys = {name_key(kind, name) for name in named}
        chosen = {name for _, name in aliased if name_key(kind, name) in keys} - apart
        return NameEvidence(
            {n: urls for n, urls in renamed.items() if n not in apart}, kept, chosen
        )

    def _resolve(self, kind: ColumnType) -> None:
        # Of two rows for one alias, the later counts.
        exact = {spelling_key(kind, a): name for a, name in self.rows if _has_legal_form(kind, a)}
        whole = {name_key(kind, a): name for a, name in self.rows if not _has_legal_form(kind, a)}

        def follow(name: str) -> str:
            path: list[str] = []
            while name not in path:
                path.append(name)
                name = exact.get(spelling_key(kind, name), whole.get(name_key(kind, name), name))
            return min(path[path.index(name) :])  # the same name wherever a circle is entered

        self.by_spelling[kind] = {alias: follow(name) for alias, name in exact.items()}
        self.by_key[kind] = {alias: follow(name) for alias, name in whole.items()}


def _has_legal_form(kind: ColumnType, spelling: str) -> bool:
    return kind is ColumnType.COMPANY and has_legal_form(spelling)

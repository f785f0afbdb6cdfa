"""The user's `aliases`, resolved to keys."""

from collections.abc import Iterable

from adhoc.model.relation import ColumnType
from adhoc.names.keys import NAME_TYPES, has_legal_form, is_one_word_person, name_key, spelling_key

_SPLIT = "="
"""Starts the key of a spelling that was split from its entity."""


class Aliases:
    """An alias with a legal form ("Merck KGaA") moves that spelling alone, and one that is its own
    name splits it off. Any other alias ("P&G") moves every spelling of its entity.
    """

    def __init__(self, rows: Iterable[tuple[str, str]]) -> None:
        self.rows = list(rows)
        self.by_spelling: dict[ColumnType, dict[str, str]] = {kind: {} for kind in NAME_TYPES}
        self.by_key: dict[ColumnType, dict[str, str]] = {kind: {} for kind in NAME_TYPES}
        self.shown: dict[ColumnType, dict[str, str]] = {kind: {} for kind in NAME_TYPES}
        """The name that views show for a key."""
        for kind in NAME_TYPES:
            self._resolve(kind)

    def key(self, kind: ColumnType, spelling: str) -> str:
        plain = name_key(kind, spelling)
        exact = self.by_spelling[kind].get(spelling_key(kind, spelling))
        return exact or self.by_key[kind].get(plain, plain)

    def is_ambiguous(self, kind: ColumnType, key: str) -> bool:
        """A person of one word, unless an alias vouches for that word."""
        return kind is ColumnType.PERSON and key not in self.shown[kind] and is_one_word_person(key)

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

        for names, keys in ((exact, self.by_spelling[kind]), (whole, self.by_key[kind])):
            for alias, name in names.items():
                last = follow(name)
                spelling = spelling_key(kind, last)
                keys[alias] = _SPLIT + spelling if spelling in exact else name_key(kind, last)
                self.shown[kind].setdefault(keys[alias], last)


def _has_legal_form(kind: ColumnType, spelling: str) -> bool:
    return kind is ColumnType.COMPANY and has_legal_form(spelling)

"""The key of every spelling's entity, held in memory."""

from collections.abc import Iterable
from typing import NamedTuple

from adhoc.model.relation import ColumnType
from adhoc.names.keys import NAME_TYPES, is_one_word_person, name_key, spelling_key
from adhoc.names.resolver import SPLIT
from adhoc.store.aliases import Aliases


class Move(NamedTuple):
    """A spelling key (if exact) or a name key that is not its entity's key."""

    type: str
    exact: bool
    source: str
    key: str


class EntityKeys:
    """The user's aliases come first, then what the evidence gives, then the names asked for."""

    def __init__(self, aliases: Aliases | None = None, moves: Iterable[Move] = ()) -> None:
        self.aliases = aliases or Aliases(())
        self.asked: dict[str, str] = {}
        """By the spelling key of a company's name that no source gives."""
        self._moves: dict[tuple[str, bool], dict[str, str]] = {
            (kind, exact): {} for kind in NAME_TYPES for exact in (True, False)
        }
        self.replace((), moves)

    def replace(self, old: Iterable[Move], new: Iterable[Move]) -> None:
        for move in old:
            self._moves[move.type, move.exact].pop(move.source, None)
        for move in new:
            self._moves[move.type, move.exact][move.source] = move.key

    def key(self, kind: ColumnType, spelling: str) -> str:
        if target := self.aliases.target(kind, spelling):
            return self.target_key(kind, target)
        is_asked = self.asked and kind is ColumnType.COMPANY
        asked = self.asked.get(spelling_key(kind, spelling)) if is_asked else None
        return asked or self.known_key(kind, spelling)

    def known_key(self, kind: ColumnType, spelling: str) -> str:
        """By the evidence alone."""
        plain = name_key(kind, spelling)
        exact = self._moves[kind, True].get(spelling_key(kind, spelling))
        return exact or self._moves[kind, False].get(plain, plain)

    def target_key(self, kind: ColumnType, name: str) -> str:
        """Of a name that aliases lead to."""
        if self.aliases.is_split(kind, name):
            return SPLIT + spelling_key(kind, name)
        return self.known_key(kind, name)

    def by_spelling(self, kind: ColumnType) -> dict[str, str]:
        """With by_key, all that `key` looks up: first the spelling key here, else the name key."""
        asked = self.asked if kind is ColumnType.COMPANY else {}
        return self._moves[kind, True] | asked | self._targets(kind, self.aliases.by_spelling[kind])

    def by_key(self, kind: ColumnType) -> dict[str, str]:
        return self._moves[kind, False] | self._targets(kind, self.aliases.by_key[kind])

    def vouched_people(self) -> set[str]:
        """The keys of those whose one word is, by an alias, their whole name."""
        keys = self._targets(ColumnType.PERSON, self.aliases.by_key[ColumnType.PERSON]).values()
        return set(filter(is_one_word_person, keys))

    def _targets(self, kind: ColumnType, names: dict[str, str]) -> dict[str, str]:
        return {alias: self.target_key(kind, name) for alias, name in names.items()}

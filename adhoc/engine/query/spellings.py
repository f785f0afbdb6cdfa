"""Joins the names that a company's encyclopedia entry gives it."""

from adhoc.engine.query.goals import Goals
from adhoc.extract.mentions import entry_on
from adhoc.model.page import Page
from adhoc.model.relation import ColumnType
from adhoc.model.run import Alias
from adhoc.names.keys import has_legal_form
from adhoc.names.search_names import bare_name
from adhoc.store.store import Store


class Spellings:
    """Only where one is wanted or both have facts: every comparison carries all the aliases."""

    def __init__(self, store: Store, goals: Goals) -> None:
        self._store, self._goals = store, goals
        self._entries: dict[str, tuple[list[str], list[str]]] = {}
        self._possible: dict[tuple[str, str], Alias | None] = {}

    def note(self, page: Page, wanted: str | None) -> None:
        if not (entry := entry_on(page)).exists:
            return
        self._entries[page.url] = entry.names, entry.own_names
        if wanted and (page.url, wanted) not in self._possible:
            alias = Alias(bare_name(entry.title), wanted, page.url)
            self._possible[page.url, wanted] = alias if entry.is_short_name(wanted) else None

    def undecided(self) -> list[Alias]:
        """An entry may call Tarn Foods just "Tarn", while the Tarn that is wanted is its owner."""
        possible = {(a.alias, a.name): a for a in self._possible.values() if a}
        return [a for a in possible.values() if self._key(a.alias) != self._key(a.name)]

    def apply(self) -> list[Alias]:
        """The new aliases. Only for after the run: they change the keys that goals hold."""
        if not self._entries:
            return []
        wanted, offers = self._goals.keys_of(ColumnType.COMPANY), []
        stored = self._store.known_companies(n for own, _ in self._entries.values() for n in own)
        for url, (names, own_names) in self._entries.items():
            asked = {self._key(name): name for name in names if self._key(name) in wanted}
            if not asked and all(name in stored for name in own_names):
                asked = {self._key(name): name for name in own_names[:1]}
            if len(asked) == 1:  # whoever asks for two of its names tells them apart
                [(key, name)] = asked.items()
                others = {self._key(own): bare_name(own) for own in own_names}
                # A nickname with facts under a legal form is another company's real name.
                is_taken = key not in others and has_legal_form(stored.get(name, ""))
                if not is_taken:
                    offers += [Alias(a, name, url) for own, a in others.items() if own != key]
        return self._store.adopt_aliases(offers)

    def _key(self, name: str) -> str:
        return self._store.entity_key(ColumnType.COMPANY, name)

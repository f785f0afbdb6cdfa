"""Joins the names that a company's encyclopedia entry gives it."""

from adhoc.engine.goals import Goals
from adhoc.extract.mentions import entry_on
from adhoc.model.page import Page
from adhoc.model.relation import ColumnType
from adhoc.model.run import Alias
from adhoc.search.names import bare_name
from adhoc.store.store import Store


class Spellings:
    """Only where one is wanted or both have facts: every comparison carries all the aliases."""

    def __init__(self, store: Store, goals: Goals) -> None:
        self._store, self._goals = store, goals
        self._entries: dict[str, tuple[list[str], list[str]]] = {}

    def note(self, page: Page) -> None:
        if page.url not in self._entries and (entry := entry_on(page)).exists:
            self._entries[page.url] = entry.names, entry.own_names

    def apply(self) -> list[Alias]:
        """The new aliases. Only for after the run: they change the keys that goals hold."""
        if not self._entries:
            return []
        wanted, offers = self._goals.keys_of(ColumnType.COMPANY), []
        stored = self._store.known_companies(n for _, own in self._entries.values() for n in own)
        for url, (names, own_names) in self._entries.items():
            asked = {self._key(name): name for name in names if self._key(name) in wanted}
            if not asked and stored.issuperset(own_names):
                asked = {self._key(name): name for name in own_names[:1]}
            if len(asked) == 1:  # whoever asks for two of its names tells them apart
                [(key, name)] = asked.items()
                others = {self._key(own): bare_name(own) for own in own_names}
                offers += [Alias(alias, name, url) for own, alias in others.items() if own != key]
        return self._store.adopt_aliases(offers)

    def _key(self, name: str) -> str:
        return self._store.entity_key(ColumnType.COMPANY, name)

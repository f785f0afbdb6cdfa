"""Which search phrases are paying, and where new ones come from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

MEMORY = 0.5
"""Deeper results pay less, so each search halves the weight of a phrase's earlier ones."""
OPTIMISM = 1.5
"""An untried phrase is expected to pay this many times the run's mean."""
PRIOR_PAGES = 5.0
MOST_SENTENCES = 1000
FIRST_MINING = 20
NEW_PHRASES = 5


@dataclass(slots=True)
class _Yield:
    facts: float = 0.0
    pages: float = 0.0


@dataclass(frozen=True, slots=True)
class Mining:
    """A picklable job for a worker: calling it imports nltk, and gives new phrases."""

    accepted: tuple[str, ...]
    rejected: tuple[str, ...]
    known: tuple[str, ...]

    def __call__(self) -> list[str]:
        from relpredict.keywords import rank_phrases

        facts = [1] * len(self.accepted) + [0] * len(self.rejected)
        found = rank_phrases(self.accepted + self.rejected, facts, NEW_PHRASES, known=self.known)
        return [phrase.text for phrase in found]


class PhrasePicker:
    """Orders phrases by the facts expected per page."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._yields: dict[str, _Yield] = {}
        self._total = _Yield()
        self._accepted: dict[str, None] = {}
        self._rejected: dict[str, None] = {}
        self._accepted_count = 0
        self._next_mining = FIRST_MINING
        self.add(phrases)

    @property
    def phrases(self) -> list[str]:
        """Best first; among equals, in the order in which they were added."""
        return sorted(self._yields, key=self._promise, reverse=True)

    def add(self, phrases: Iterable[str]) -> None:
        known = {phrase.casefold() for phrase in self._yields}
        for phrase in phrases:
            if phrase.casefold() not in known:
                known.add(phrase.casefold())
                self._yields[phrase] = _Yield()

    def paid(self, phrase: str, facts: float, pages: int) -> None:
        """A search gave so many results, whose new pages hold so many facts, found or expected."""
        own = self._yields.setdefault(phrase, _Yield())
        own.facts = own.facts * MEMORY + facts
        own.pages = own.pages * MEMORY + max(pages, PRIOR_PAGES)
        self._total.facts += facts
        self._total.pages += pages

    def observe(self, sentences: Sequence[str], labels: Sequence[float]) -> None:
        """Keeps the latest of the sentences that the extractor read, to find phrases in."""
        for sentence, label in zip(sentences, labels, strict=True):
            kept = self._accepted if label > 0 else self._rejected
            self._accepted_count += bool(label > 0) and sentence not in kept
            kept[sentence] = None
            if len(kept) > MOST_SENTENCES:
                del kept[next(iter(kept))]

    def mining(self) -> Mining | None:
        """A job whose result goes to `add`, each time that the accepted sentences have tripled."""
        if self._accepted_count < self._next_mining or not self._rejected:
            return None
        self._next_mining = 3 * self._accepted_count
        return Mining(tuple(self._accepted), tuple(self._rejected), tuple(self._yields))

    def _promise(self, phrase: str) -> float:
        own = self._yields[phrase]
        mean = (self._total.facts + 1) / (self._total.pages + PRIOR_PAGES)
        return (own.facts + OPTIMISM * mean * PRIOR_PAGES) / (own.pages + PRIOR_PAGES)

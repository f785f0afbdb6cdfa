"""The jobs that workers do on a page for the default learner."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

from adhoc.extract.patterns.arguments import Form, TokenizedSentence
from adhoc.extract.patterns.screen import Pair, Screen
from adhoc.extract.patterns.sorts import AREAS
from adhoc.learn.occurrences import (
    MOST_ON_A_PAGE,
    FindMatches,
    FindPairs,
    Occurrence,
    folded,
    gap_patterns,
)
from adhoc.model.page import Page
from adhoc.model.patterns import is_telling
from adhoc.pages.passages import split

T = TypeVar("T")

MOST_RIVALS = 60  # of a page
OPENING = 12  # sentences
REFUSED_KEPT, USES_KEPT = 2, 6  # of a page

Use = tuple[str, str]
"""The tokens before and after a name."""

_WORD = re.compile(r"\w+")


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.lower())


class PairsAndRivals(NamedTuple):
    occurrences: list[Occurrence]
    rivals: list[Occurrence]
    """Where one of the pairs' values stands near something that is not its partner."""


@dataclass(frozen=True)
class FindPairsAndRivals:
    """Finds known pairs, and what else a pattern could take for a partner of their values."""

    pairs: FindPairs
    forms: tuple[Form, Form]
    known: Collection[str]

    @cached_property
    def _anything(self) -> FindMatches:
        patterns = gap_patterns(range(self.pairs.gap + 1))
        return FindMatches(self.pairs.types, self.forms, patterns, self.known)

    def __call__(self, page: Page) -> PairsAndRivals:
        found = PairsAndRivals([], [])
        words = {word for both in self.pairs.words for word in both}
        firsts, seconds = self.pairs.keys
        for passage in split(page):
            text = folded(passage.sentence)
            if not any(word in text for word in words):
                continue
            found.occurrences.extend(self.pairs.within(page.url, passage))
            if len(found.rivals) >= MOST_RIVALS:
                break  # for both, or a long page would seem to agree more than it does
            found.rivals.extend(
                each._replace(patterns=())
                for each in self._anything.within(
                    page.url, passage, TokenizedSentence(passage.sentence)
                )
                if (each.keys[0] in firsts or each.keys[1] in seconds)
                and each.keys not in self.pairs.pairs
            )
        return found


class PageMatches(NamedTuple):
    """What the patterns match on one page."""

    matches: list[Occurrence]
    """Those with the right types."""
    refused: list[Occurrence]
    """A few of the others."""
    pairs: set[Pair]
    """The keys of all."""
    chained: set[Pair]
    """Of those with the right types whose name plays both parts."""
    uses: list[tuple[int, str, Use]]
    """Where the page has a match's value by itself: side, key and the tokens around it."""
    any_uses: list[Use]
    """A sample of the same for any name."""


@dataclass(frozen=True)
class FindScreenedMatches:
    """Past a page's opening it reads only sentences with one of the `cues`, to save time."""

    matches: FindMatches
    screen: Screen
    cues: frozenset[str]

    def __call__(self, page: Page) -> PageMatches:
        found: list[tuple[Occurrence, bool]] = []
        uses: defaultdict[str, list[Use]] = defaultdict(list)
        screen = self.screen
        for number, passage in enumerate(split(page)):
            if number >= OPENING and self.cues.isdisjoint(words_in(passage.sentence)):
                continue
            sentence = TokenizedSentence(passage.sentence)
            own = self.matches.within(page.url, passage, sentence)
            found += ((each, self._is_chained(each, own)) for each in own)
            for form in dict.fromkeys(screen.forms):
                for start, end, _, _ in sentence.wholes(form):
                    first = start - 2 if sentence.plain[start - 1] == "of" else start - 1
                    before = sentence.plain[first:start] if sentence.plain[first] in AREAS else ()
                    use = " ".join(before) or sentence.plain[start - 1], sentence.plain[end]
                    uses[" ".join(sentence.tokens[start:end])].append(use)
            if len(found) >= MOST_ON_A_PAGE:
                break
        matches, refused = [], []
        for each, is_chained in found:
            # A run of capitals is two names only if the page also has the anchor by itself.
            is_two = each.context.middle or each.spellings[screen.anchor] in uses
            is_sound = not is_chained and bool(is_two or screen.is_anchored(each.keys))
            is_sound = is_sound and screen.has_types(each.spellings)
            if not is_sound or self._is_common_word(each, page):
                refused.append(each)
            elif screen.is_delimited(each.spellings, each.context, each.passage):
                matches.append(each)
        values = {(side, e.keys[side], e.spellings[side]) for e in matches for side in (0, 1)}
        return PageMatches(
            matches,
            _spread(refused, REFUSED_KEPT),
            {each.keys for each, _ in found},
            {e.keys for e, is_chained in found if is_chained and screen.has_types(e.spellings)},
            [
                (side, key, use)
                for side, key, name in values
                for use in _spread(uses[name], USES_KEPT)
            ],
            _spread([use for own in uses.values() for use in own], USES_KEPT),
        )

    def _is_common_word(self, occurrence: Occurrence, page: Page) -> bool:
        """Whether a name, such as "Culture", starts with a word that the page has in lower case."""
        word = occurrence.spellings[1 - self.screen.anchor].partition(" ")[0]
        is_checked = any(self.screen.sorts) and not occurrence.context.is_telling and word.istitle()
        return is_checked and is_telling(word.lower()) and f" {word.lower()} " in page.text

    def _is_chained(self, occurrence: Occurrence, own: Sequence[Occurrence]) -> bool:
        if len(own) < 2 or occurrence.context.is_telling:
            return False
        others = ((each.spellings, each.context) for each in own)
        return self.screen.is_chained(occurrence.spellings, occurrence.context, others)


def _spread(items: list[T], count: int) -> list[T]:
    step = max(len(items) // count, 1)
    return items[step // 2 :: step][:count]

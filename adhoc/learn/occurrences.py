"""The jobs that workers do on a page: find known pairs, match patterns, make evidence."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from adhoc.extract.mentions import mentions_on
from adhoc.extract.patterns.arguments import (
    LONGEST_NAME,
    Form,
    Span,
    TokenizedSentence,
    key_of,
    keys_of,
)
from adhoc.extract.patterns.matching import Matcher, PatternMatch, context_of
from adhoc.extract.patterns.screen import Pair
from adhoc.model.mention import Finding, Mention
from adhoc.model.page import Page, Passage
from adhoc.model.patterns import ANY, TOKEN, Pattern
from adhoc.model.relation import ColumnType, Relation
from adhoc.names.keys import spelling_key
from adhoc.names.search_names import bare_name
from adhoc.pages.passages import split

Types = tuple[ColumnType, ColumnType]

SNIPPET = 2
"""The matching sentences of a page that stand for a search engine's snippet."""
MOST_ON_A_PAGE = 400  # a list or a table has no end of pairs


class Occurrence(NamedTuple):
    """Two arguments near each other on a page."""

    keys: Pair
    spellings: Pair
    context: Pattern
    url: str
    passage: Passage
    patterns: tuple[Pattern, ...] = ()
    """Those that found it."""


def confidence_of(occurrences: Iterable[Occurrence], scores: Mapping[Pattern, float]) -> float:
    """The mean score of the patterns that found a pair."""
    return fmean(scores[p] for p in {p for each in occurrences for p in each.patterns})


def gap_patterns(gaps: Iterable[int]) -> list[Pattern]:
    """Those that match any two values with so many tokens between them, in either order."""
    return [Pattern((), (ANY,) * gap, (), turned) for gap in gaps for turned in (False, True)]


def first_word(spelling: str) -> str:
    """What a sentence with this value holds, in lower case and without accents."""
    return folded(TOKEN.findall(spelling if spelling[0].isdigit() else bare_name(spelling))[0])


def folded(text: str) -> str:
    return text.lower() if text.isascii() else spelling_key(ColumnType.PERSON, text)


@dataclass(frozen=True)
class FindPairs:
    """Finds the pairs, by their keys, wherever at most `gap` tokens part their two values."""

    types: Types
    pairs: Mapping[Pair, Pair]
    gap: int

    @cached_property
    def words(self) -> set[tuple[str, str]]:
        return {(first_word(first), first_word(second)) for first, second in self.pairs.values()}

    def __call__(self, page: Page) -> list[Occurrence]:
        return [each for passage in split(page) for each in self.within(page.url, passage)]

    def within(self, url: str, passage: Passage) -> Iterator[Occurrence]:
        text = folded(passage.sentence)
        if not (words := [both for both in self.words if both[0] in text and both[1] in text]):
            return
        sentence = TokenizedSentence(passage.sentence)
        firsts, seconds = (
            self._places(sentence, side, {w[side] for w in words}) for side in (0, 1)
        )
        for first, first_key in firsts:
            for second, second_key in seconds:
                one, other = sorted((first, second))
                keys = first_key, second_key
                if keys in self.pairs and 0 <= other.start - one.end <= self.gap:
                    spellings = sentence.spelling(*first[:2]), sentence.spelling(*second[:2])
                    context = context_of(sentence, one, other, turned=second < first)
                    yield Occurrence(keys, spellings, context, url, passage)

    @cached_property
    def keys(self) -> list[set[str]]:
        return [{keys[side] for keys in self.pairs} for side in (0, 1)]

    def _places(
        self, sentence: TokenizedSentence, side: int, words: set[str]
    ) -> list[tuple[Span, str]]:
        """The longest stretch with a known key, from each place where one can start."""
        kind, tokens, places = self.types[side], sentence.tokens, []
        for start, token in enumerate(tokens):
            if folded(token) not in words or (kind.is_entity and token.islower()):
                continue
            longest = LONGEST_NAME if kind.is_entity or kind is ColumnType.TEXT else 1
            for end in range(min(start + longest, len(tokens) - 1), start, -1):
                last = tokens[end - 1]
                if last[0].isalnum() and not (kind.is_entity and last in ("company", "group")):
                    key = key_of(kind, sentence.spelling(start, end))
                    if key in self.keys[side]:
                        places.append((Span(start, end), key))
                        break
        return places


@dataclass(frozen=True)
class FindMatches:
    """Finds what the patterns match; in a `snippet`, only in the first sentences that do."""

    types: Types
    forms: tuple[Form, Form]
    patterns: Sequence[Pattern]
    known: Collection[str] = ()
    snippet: bool = False

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.patterns, self.forms, self.known)

    @cached_property
    def _words(self) -> set[frozenset[str]]:
        """A sentence without all of one pattern's is not worth splitting into tokens."""
        return {frozenset(filter(str.isalnum, each.literals)) for each in self.patterns}

    def __call__(self, page: Page) -> list[Occurrence]:
        found: list[Occurrence] = []
        sentences = 0
        for passage in split(page):
            text = passage.sentence.lower()
            if not any(all(word in text for word in words) for words in self._words):
                continue
            own = self.within(page.url, passage, TokenizedSentence(passage.sentence))
            found += own
            sentences += bool(own)
            if len(found) >= MOST_ON_A_PAGE or (self.snippet and sentences == SNIPPET):
                break
        return found

    def within(self, url: str, passage: Passage, sentence: TokenizedSentence) -> list[Occurrence]:
        found = (self._occurrence(each, url, passage) for each in self._matcher.matches(sentence))
        return [each for each in found if all(each.keys) and each.keys[0] != each.keys[1]]

    def _occurrence(self, match: PatternMatch, url: str, passage: Passage) -> Occurrence:
        keys = keys_of(self.types, match.spellings)
        patterns = tuple(self.patterns[number] for number in match.patterns)
        return Occurrence(keys, match.spellings, match.context, url, passage, patterns)


@dataclass(frozen=True)
class MakeMentions:
    """Makes the mentions of a page's findings, as a query would."""

    relation: Relation
    findings: Sequence[tuple[Passage, Finding]]

    def __call__(self, page: Page) -> list[list[Mention]]:
        """For each finding, its mention, unless the page leaves open who is meant."""
        return [mentions_on(page, self.relation, [(p, [each])]) for p, each in self.findings]

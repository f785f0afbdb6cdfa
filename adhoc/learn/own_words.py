"""Patterns from the relation's own words: those of its name, its columns and its KEYWORDS."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from adhoc.extract.patterns.arguments import Form, TokenizedSentence
from adhoc.extract.patterns.screen import Pair
from adhoc.learn.merging import LEAST_PAIRS
from adhoc.learn.occurrences import FindMatches, Occurrence, Types, gap_patterns
from adhoc.model.page import Page
from adhoc.model.patterns import TOKEN, Pattern, is_telling, plain_tokens
from adhoc.model.relation import ColumnType, Relation
from adhoc.pages.passages import split
from adhoc.search.protocol import KeywordQuery
from adhoc.values.words import stems

GAP = 8
SHORTEST_WORD = 3  # letters
_TYPE_NAMES = frozenset({*ColumnType, "companies", "people", "name", "names"})
_ARTICLES = frozenset({"a", "an", "the"})
_POSSESSIVES = frozenset({"'s", "its"})
_NEGATIONS = frozenset({"not", "no", "never"})

Middle = tuple[str, ...]
"""The tokens between two names."""


class OwnWord(NamedTuple):
    text: str
    side: int
    """The key that it describes as a noun, or that is its subject as a verb."""
    is_noun: bool | None
    """None where the relation does not show it, as in the name `supplies`."""
    before: Middle = ()
    """The other telling words of its phrase, which a wording must have too."""
    after: Middle = ()
    """A preposition that is part of its meaning: "sells to" is not "sells"."""


def own_words(relation: Relation) -> dict[str, OwnWord]:
    """By their stems. A name or a keyword reads from the first column to the second."""
    words = {}
    for phrase in (relation.name.replace("_", " "), *relation.keywords):
        tokens = plain_tokens(TOKEN.findall(phrase))
        for word in _telling(tokens)[-1:]:
            is_noun = True if tokens[-1] == "of" else None
            before = tuple(_telling(tokens)[:-1])
            after = tuple(each for each in tokens[-1:] if each in ("in", "to", "from", "for"))
            words[_stem(word)] = OwnWord(word, int(tokens[-1] == "by"), is_noun, before, after)
    for side, key in enumerate(relation.keys):
        for word in _telling(key.name.split("_"))[-1:]:
            words[_stem(word)] = OwnWord(word, side, True)
    return words


def _telling(tokens: Iterable[str]) -> list[str]:
    long = (token for token in tokens if len(token) >= SHORTEST_WORD)
    return [token for token in long if is_telling(token) and token not in _TYPE_NAMES]


@lru_cache(maxsize=1 << 16)
def _stem(token: str) -> str:
    """The stemmer keeps "partnership" apart from "partner"."""
    return " ".join(stems(token.removesuffix("ship") or token))


def word_queries(relation: Relation, known: Iterable[Pattern]) -> list[KeywordQuery]:
    """The ends of the wordings that are known, which find their variants, or else guesses."""
    words = own_words(relation)
    places = ((each.middle, found[0]) for each in known if (found := _word_in(each.middle, words)))
    ends = [" ".join(filter(str.isalpha, middle[place:])) for middle, place in places]
    texts = [word.text for word in words.values()]
    guesses = [*(f"{text} {each}" for text in texts for each in ("of", "by", "with")), *texts]
    return [KeywordQuery(each) for each in dict.fromkeys([*relation.keywords, *(ends or guesses)])]


@dataclass(frozen=True)
class FindWordings:
    """A worker's job: finds two values, in either order, with one of the words between them."""

    types: Types
    forms: tuple[Form, Form]
    words: Collection[str]

    def __call__(self, page: Page) -> list[Occurrence]:
        anything = FindMatches(self.types, self.forms, gap_patterns(range(1, GAP + 1)))
        starts = [stem[:-1] for stem in self.words]  # "subsidiari" is not in "subsidiary"
        return [
            each._replace(patterns=())
            for passage in split(page)
            if any(start in passage.sentence for start in starts)
            for each in anything.within(page.url, passage, TokenizedSentence(passage.sentence))
            if any(_stem(token) in self.words for token in each.context.middle)
        ]


def word_patterns(
    found: Iterable[Occurrence], relation: Relation, seeds: Collection[Pair], types_show_order: bool
) -> dict[Pattern, list[Occurrence]]:
    """The wordings that several pages share, commonest first, each with one match of a pair."""
    words = own_words(relation)
    matches: defaultdict[Pattern, dict[Pair, Occurrence]] = defaultdict(dict)
    for each in found:
        matches[each.context._replace(left=(), right=())].setdefault(each.keys, each)
    seed_counts = Counter({p: len(own.keys() & seeds) for p, own in matches.items()})

    def has_right_order(pattern: Pattern) -> bool:
        if relation.symmetric:
            return not pattern.turned and _is_turned(pattern.middle, words) is not None
        lead = seed_counts[pattern] - seed_counts[pattern._replace(turned=not pattern.turned)]
        if abs(lead) >= LEAST_PAIRS:
            return lead > 0
        return types_show_order or _is_turned(pattern.middle, words) == pattern.turned

    kept = (
        pattern
        for pattern, own in matches.items()
        if len({each.url for each in own.values()}) >= LEAST_PAIRS
        and _joins_its_neighbours(pattern.middle)
        and has_right_order(pattern)
    )
    return {p: [*matches[p].values()] for p in sorted(kept, key=lambda p: -len(matches[p]))}


def _joins_its_neighbours(middle: Middle) -> bool:
    """False where the wording is about an earlier name, or a later one, than those next to it."""
    first, *rest = middle
    if first == "," and rest:  # an apposition describes the name before it, and a verb does not
        opens = rest[0] in _ARTICLES or rest[0] == "which" or middle[-1] in ("of", "by")
        is_sound = opens and rest[0] not in ("and", "is", "was", "has") and "with" not in rest
    else:
        is_sound = first == "'s" or (first.isalpha() and first not in ("and", "to"))
    are_words = all(token[0].isalpha() or token in ("'s", "-") for token in rest[:-1])
    is_stated = middle[-1] != "and" and _NEGATIONS.isdisjoint(middle)
    return is_sound and are_words and is_stated and not _follows_a_modifier(middle)


def _follows_a_modifier(middle: Middle) -> bool:
    """As in "the Malaysian subsidiary of" and "Produced in partnership with"."""
    *words, last = _without_fillers(middle) or ("",)
    is_noun = len(words) == 1 and is_telling(words[0]) and not words[0].endswith(("s", "ed"))
    return (is_noun and last in ("of", "with")) or (middle[0] == "in" and last == "with")


def fits_beside(worded: Iterable[Pattern], learned: Pattern, relation: Relation) -> bool:
    """Whether a learned pattern is safe where the seeds are too rare to hold it in check.

    One that reads a wording the other way round would give each of its pairs twice.
    """
    words, middle = own_words(relation), learned.middle
    if not learned.is_telling or _follows_a_modifier(middle):
        return False
    if (found := _word_in(middle, words)) and not relation.symmetric:
        is_turned = _is_turned(middle, words)
        if is_turned is not None or found[1].is_noun:  # a verb may have an object of its own
            return is_turned == learned.turned
    turned = learned._replace(turned=not learned.turned)
    return not any(each.covers(turned) or turned.covers(each) for each in worded)


def _word_in(middle: Middle, words: Mapping[str, OwnWord]) -> tuple[int, OwnWord] | None:
    return next(((n, words[s]) for n, s in enumerate(map(_stem, middle)) if s in words), None)


def _is_turned(middle: Middle, words: Mapping[str, OwnWord]) -> bool | None:
    """Whether the second key stands before this wording. None if the wording leaves it open."""
    if not (found := _word_in(middle, words)):
        return None
    place, word = found
    before, after = middle[:place], _without_fillers(middle[place + 1 :])
    if word.after not in ((), after) or not {*map(_stem, word.before)} <= {*map(_stem, before)}:
        return None
    if after == ("with",):  # "partnered with" holds both ways round
        return False
    if after == ("by",):
        describes_first = None if word.is_noun else False
    elif after == ("of",):
        describes_first = True if word.is_noun else None
    elif word.is_noun:
        # "Arvel's subsidiary, Osk". Without the 's, a comma may end a title: "a Gold Partner, Osk".
        is_owned = not _POSSESSIVES.isdisjoint(before[:1])
        leads_on = after in ((), (",",)) if is_owned else not (before or after)
        describes_first = False if leads_on and middle[place] == word.text else None
    else:
        is_verb = _ARTICLES.isdisjoint(before) and _POSSESSIVES.isdisjoint(before)
        is_inflected = middle[place].endswith(("s", "ed"))
        describes_first = True if is_verb and is_inflected and after == word.after else None
    return None if describes_first is None else describes_first == bool(word.side)


def _without_fillers(tokens: Sequence[str]) -> Middle:
    """Makes "parent company of the" end as "parent of" does."""
    return tuple(
        token for token in tokens if token not in _TYPE_NAMES and token not in ("the", "up")
    )

"""Finds where a label's spellings stand among a passage's tokens."""

import re
from collections.abc import Iterable, Sequence

from adhoc.extract.neural.tokens import PassageTokens, Span
from adhoc.model.relation import Column, ColumnType

NAME_LIKE = re.compile(r"[A-Z][\w&'’.-]*\w(?: (?:of |& |de )?[A-Z][\w&'’.-]*\w)*")
NUMBER_LIKE = re.compile(r"[$€£]?\d[\d,.]*\d(?: [mb]illion)?")
REFERENCES = {
    ColumnType.PERSON: [re.compile(r"\b(?:s?he|his|her|him)\b", re.I)],
    ColumnType.COMPANY: [
        re.compile(
            r"\b(?:the|its|this) (?:[\w-]+ ){0,2}?(?:company|firm|group|business|corporation|buyer"
            r"|target|parent|start-?up|acquirer|bidder|seller|maker|retailer|chain|bank|airline"
            r"|unit|subsidiary|division|brand|former|latter)\b",
            re.I,
        ),
        re.compile(r"\b(?:it|we|they)\b", re.I),
        re.compile(r"\b(?:its|our|their)\b", re.I),
    ],
}
"""The words that stand in for a name that a label gives, the surest kind first."""


def occurrences(spelling: str, text: str) -> list[tuple[int, int]]:
    """Where a spelling stands in a text as whole words."""
    found, start = [], text.find(spelling) if spelling else -1
    while start >= 0:
        end = start + len(spelling)
        cuts = (spelling[0] + text[max(start - 1, 0) : start], spelling[-1] + text[end : end + 1])
        if not any(len(pair) == 2 and pair.isalnum() for pair in cuts):
            found.append((start, end))
        start = text.find(spelling, end)
    return found


def overlap(a: Span, b: Span) -> bool:
    return a[0] <= b[1] and b[0] <= a[1]


def fullest(spans: Iterable[Span]) -> list[Span]:
    """Of spans that come longest first, those that overlap no longer one."""
    kept: list[Span] = []
    for span in spans:
        if not any(overlap(span, each) for each in kept):
            kept.append(span)
    return kept


class Places:
    def __init__(self, tokens: PassageTokens, sentence: str) -> None:
        self._tokens, self._sentence = tokens, sentence
        self._firsts = {a: i for i, (a, b) in reversed(list(enumerate(tokens.offsets))) if a < b}
        self._lasts = {b: i for i, (a, b) in enumerate(tokens.offsets) if a < b}

    def of(self, spellings: Iterable[str]) -> list[Span]:
        """Every place where one of the spellings stands, longest first."""
        spans = {
            (self._firsts[a], self._lasts[b])
            for spelling in spellings
            for a, b in occurrences(spelling, self._tokens.text)
            if a in self._firsts and b in self._lasts
        }
        possible = self._tokens.possible_spans
        return sorted((s for s in spans if possible[s]), key=lambda s: (s[0] - s[1], s))

    def in_sentence(self, spellings: Iterable[str]) -> list[Span]:
        return fullest(filter(self._tokens.in_sentence, self.of(spellings)))

    def of_key(self, key: Column, spellings: Sequence[str]) -> list[Span]:
        """In the sentence, else before it, else the word that refers to it."""
        named = self.in_sentence(spellings)
        if named or not key.type.is_entity:
            return named or fullest(self.of(spellings))
        if earlier := fullest(self.of([*spellings, *self._other_forms(spellings)])):
            return earlier
        words = (each.findall(self._sentence) for each in REFERENCES.get(key.type, ()))
        return self.in_sentence(next(filter(None, words), [])[:1])[:1]

    def _other_forms(self, spellings: Sequence[str]) -> list[str]:
        """The shorter forms of a name, and the title if it is a longer one."""
        text = self._tokens.text
        title, context = text.partition("\n")[0], text.removesuffix(self._sentence)
        names = [name for name in NAME_LIKE.findall(context) if name not in self._sentence]
        is_name = len(title.split()) <= 5 and NAME_LIKE.fullmatch(title.rstrip("."))
        return [
            *(name for name in names for own in spellings if own.startswith(f"{name} ")),
            *(title for own in spellings if is_name and f" {own} " in f" {title} "),
        ]

    def look_alikes(self, key: Column) -> list[Span]:
        """The spans that could be taken for a key."""
        if key.type in (ColumnType.INTEGER, ColumnType.YEAR, ColumnType.MONEY):
            return self.in_sentence(NUMBER_LIKE.findall(self._sentence))
        names = [name for name in NAME_LIKE.findall(self._tokens.text) if len(name) > 3]
        return fullest(self.of(set(names)))

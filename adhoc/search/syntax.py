"""Writes a keyword query in the language of a search box, so that its text stays text."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from adhoc.model.demand import DateRange
from adhoc.search.names import bare_name
from adhoc.search.protocol import KeywordQuery

_OPERATORS = frozenset(("AND", "OR", "NOT", "NEAR", "AROUND"))
# These mean nothing to any service inside a word ("AT&T", "L'Oréal", "Coca-Cola", "Amazon.com").
_WORD = re.compile(r"[^ &'.-]+(?:[&'.-][^ &'.-]+)*|(?<= )&(?= )")


def words(text: str) -> list[str]:
    """The words of a text. Services ignore punctuation unless it is an operator, so it goes."""
    kept = "".join(
        char if char in "&'.-" or unicodedata.category(char)[0] in "LMN" else " "
        for char in text.replace("’", "'")
    )
    return [word.lower() if word in _OPERATORS else word for word in _WORD.findall(kept)]


@dataclass(frozen=True, slots=True)
class Syntax:
    """One service's query language."""

    limit: int = 2000
    """The most characters in a query."""
    quotes: bool = True
    quote_keywords: bool = True
    group: str = "({})"
    either: str = " OR "
    shortest_phrase: int = 0
    """A shorter phrase is refused, so it goes as plain words."""

    def write(self, query: KeywordQuery) -> str:
        """Empty when there is nothing to search for.

        A query that is too long loses its last keywords, then its last topic words, then the end
        of its name.
        """
        name = words(bare_name(query.name or ""))
        if query.name and not name:
            return ""
        head = self._phrase(_fitting(name, self.limit - 2, " "))[: self.limit] if name else ""
        topics = [self._word(word) for topic in query.topics for word in words(topic)]
        parts = _fitting([head, *topics] if head else topics, self.limit, " ")
        phrases = (self._keyword(found) for text in query.keywords if (found := words(text)))
        room = self.limit - sum(len(part) + 1 for part in parts)
        keywords = _fitting(dict.fromkeys(phrases), room - len(self.group.format("")), self.either)
        if len(keywords) > 1:
            keywords = [self.group.format(self.either.join(keywords))]
        return " ".join(parts + keywords)

    def _phrase(self, phrase: list[str]) -> str:
        text = " ".join(phrase)
        if self.quotes and len(text) >= max(self.shortest_phrase, 1):
            return f'"{text}"'
        return " ".join(re.findall(r"[^ -]+", text)) if self.quotes else text

    def _word(self, word: str) -> str:
        return word if word.isalnum() else self._phrase([word])

    def _keyword(self, phrase: list[str]) -> str:
        if not self.quote_keywords:
            return " ".join(phrase)
        return self._phrase(phrase) if len(phrase) > 1 else self._word(phrase[0])


def describe_dates(dates: DateRange) -> str:
    return f" [{dates.first or ''}..{dates.last or ''}]" if dates.first or dates.last else ""


def _fitting(parts: Iterable[str], room: int, separator: str) -> list[str]:
    """The first parts, as many as fit when joined."""
    kept = []
    for part in parts:
        room -= len(part)
        if room < 0:
            break
        kept.append(part)
        room -= len(separator)
    return kept

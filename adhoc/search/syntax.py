"""Writes a keyword query in the language of a search box, so that its text stays text."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from adhoc.model.demand import DateRange
from adhoc.names.search_names import bare_name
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
    quote_name: bool = True
    quote_others: bool = True
    group: str = "({})"
    either: str = " OR "
    shortest_phrase: int = 1
    """A shorter one would be refused, so it goes as bare words."""
    shortest_word: int = 1
    """A shorter bare word would be refused, so it is left out."""

    def write(self, query: KeywordQuery) -> str:
        """Empty when the name, or the whole query, leaves nothing to search for.

        A query that is too long loses its last keywords, then its last topic words, then the end
        of its name.
        """
        name = _fitting(words(bare_name(query.name or "")), self.limit - len('""'), " ")
        head = self._phrase(name) if self.quote_name else " ".join(name)
        if query.name and not head:
            return ""
        topics = [self._term([word]) for topic in query.topics for word in words(topic)]
        parts = _fitting([head, *topics], self.limit, " ")
        room = self.limit - sum(len(part) + 1 for part in parts) - len(self.group.format(""))
        terms = dict.fromkeys(self._term(words(keyword)) for keyword in query.keywords)
        keywords = _fitting(terms, room, self.either)
        if len(keywords) > 1:
            keywords = [self.group.format(self.either.join(keywords))]
        return " ".join(parts + keywords)

    def _term(self, term: list[str]) -> str:
        text = " ".join(term)
        if not self.quote_others or (text.isalnum() and len(text) >= self.shortest_word):
            return text
        return self._phrase(term)

    def _phrase(self, phrase: list[str]) -> str:
        text = " ".join(phrase)
        if len(text) >= self.shortest_phrase:
            return f'"{text}"'
        return " ".join(w for w in re.split(r"[ &'.-]", text) if len(w) >= self.shortest_word)


def describe_dates(dates: DateRange) -> str:
    return f" [{dates.first or ''}..{dates.last or ''}]" if dates.first or dates.last else ""


def _fitting(parts: Iterable[str], room: int, separator: str) -> list[str]:
    """The first parts that are not empty, as many as fit when joined."""
    kept = []
    for part in filter(None, parts):
        room -= len(part)
        if room < 0:
            break
        kept.append(part)
        room -= len(separator)
    return kept

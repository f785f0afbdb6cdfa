"""Where in a sentence an argument can stand."""

import re
from collections.abc import Container, Iterator, Sequence
from enum import StrEnum, auto
from functools import cached_property, lru_cache
from typing import NamedTuple

from adhoc.extract.naming.vocabulary import OPENERS, PARTICLES
from adhoc.model.patterns import END, START, TOKEN, is_telling, plain_tokens
from adhoc.model.relation import ColumnType
from adhoc.names.keys import LEGAL_FORMS, NAME_TYPES, name_key
from adhoc.values.numbers import parse_integer
from adhoc.values.years import parse_year

LONGEST_NAME = 7  # tokens
_JOINERS = PARTICLES | {"&", "of", "am", "upon", "do"}
_YEAR = re.compile(r"1[0-9]{3}|20[0-9]{2}").fullmatch
_DIGITS = re.compile(r"[0-9][0-9,.]*").fullmatch
_PRONOUN = re.compile(r"I|\w+['’](?:ve|re|ll|m)").fullmatch
_SCALES = ("thousand", "million", "billion")


class Form(StrEnum):
    """How a column's values are written."""

    NAME = auto()
    CODE = auto()  # a name that may hold numbers: "Falcon 9"
    WORD = auto()  # one word in lower case
    YEAR = auto()
    NUMBER = auto()


def form_of(kind: ColumnType) -> Form:
    others = {ColumnType.YEAR: Form.YEAR, ColumnType.INTEGER: Form.NUMBER}
    return Form.NAME if kind.is_entity else others.get(kind, Form.CODE)


@lru_cache(maxsize=1 << 16)
def key_of(kind: ColumnType, spelling: str) -> str:
    """Equal for the spellings of one value; empty for what is no value of that type."""
    if kind in NAME_TYPES:
        return name_key(kind, spelling)
    value = parse_year(spelling) if kind is ColumnType.YEAR else parse_integer(spelling)
    return "" if value is None else str(value)


def keys_of(types: Sequence[ColumnType], spellings: tuple[str, str]) -> tuple[str, str]:
    return key_of(types[0], spellings[0]), key_of(types[1], spellings[1])


class Span(NamedTuple):
    start: int
    end: int
    cut_left: bool = False
    """The name goes on to the left, so a pattern must say why it is cut there."""
    cut_right: bool = False


@lru_cache(maxsize=1 << 16)
def _is_name(token: str) -> bool:
    return not token.islower() and token != token.lower() and token[0].isalnum()


class TokenizedSentence:
    """Its tokens, between START and END."""

    def __init__(self, text: str) -> None:
        self.text = text
        own = TOKEN.findall(text)
        self.tokens: list[str] = ["", *own, ""]
        self.plain = [START, *plain_tokens(own), END]
        self._wholes: dict[Form, list[Span]] = {}

    @cached_property
    def _offsets(self) -> list[tuple[int, int]]:
        return [(0, 0), *(match.span() for match in TOKEN.finditer(self.text))]

    def spelling(self, start: int, end: int) -> str:
        if end == start + 1:
            return self.tokens[start]
        return self.text[self._offsets[start][0] : self._offsets[end - 1][1]]

    def wholes(self, form: Form) -> list[Span]:
        """The longest stretches of tokens that have the form."""
        if form not in self._wholes:
            self._wholes[form] = self._find_wholes(form)
        return self._wholes[form]

    def _find_wholes(self, form: Form) -> list[Span]:
        tokens = self.tokens
        if form is Form.WORD:
            words = (i for i, token in enumerate(tokens) if token.islower() and is_telling(token))
            return [Span(i, i + 1) for i in words]
        if form is Form.YEAR:
            return [Span(i, i + 1) for i, token in enumerate(tokens) if _YEAR(token)]
        if form is Form.NUMBER:
            numbers = (i for i, token in enumerate(tokens) if _DIGITS(token))
            return [Span(i, i + 1 + (tokens[i + 1] in _SCALES)) for i in numbers]
        return list(self._names(numbers=form is Form.CODE))

    @cached_property
    def _capitalised(self) -> list[bool]:
        return list(map(_is_name, self.tokens))

    def _names(self, numbers: bool) -> Iterator[Span]:
        tokens, plain, named = self.tokens, self.plain, self._capitalised
        end = 0
        for start in [i for i, is_name in enumerate(named) if is_name]:
            if start < end or _PRONOUN(tokens[start]):
                continue
            if plain[start] in OPENERS and not tokens[start][1:].isupper():
                continue
            end = start + 1
            while True:
                token = tokens[end]
                if named[end] or (numbers and token[:1].isdigit() and not _YEAR(token)):
                    end += 1
                elif (token in _JOINERS and named[end + 1]) or (
                    token == "," and named[end + 1] and _is_legal_form(plain[end + 1])
                ):
                    end += 2
                else:
                    break
            yield Span(start, end)

    def pieces(self, whole: Span, breaks: Container[str]) -> list[Span]:
        """The whole, and its parts next to any of the words that patterns hold."""
        start, end = whole.start, whole.end
        cuts = [i for i in range(start, end) if self.plain[i] in breaks] if end > start + 1 else []
        if not cuts:
            return [whole] if end - start <= LONGEST_NAME else []
        return [
            Span(first, last, first > start, last < end)
            for first in (start, *(cut + 1 for cut in cuts))
            for last in (*cuts, end)
            if 0 < last - first <= LONGEST_NAME and self.is_whole_words(first, last)
        ]

    def is_whole_words(self, start: int, end: int) -> bool:
        """False for a part of a name that starts or ends on a word such as "of"."""
        return self._capitalised[start] and (
            self._capitalised[end - 1] or self.tokens[end - 1][0].isdigit()
        )


def _is_legal_form(token: str) -> bool:
    return len(token) > 2 and token.replace(".", "") in LEGAL_FORMS

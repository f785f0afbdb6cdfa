"""Reads the tokens of our own statements from left to right."""

from collections.abc import Callable
from typing import TypeVar

from adhoc.model.errors import AdhocError
from adhoc.sql.tokens import Token, depths

T = TypeVar("T")


class TokenReader:
    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = tokens
        self._index = 0

    @property
    def _next(self) -> Token | None:
        return self._tokens[self._index] if self._index < len(self._tokens) else None

    @property
    def at_end(self) -> bool:
        return self._next is None

    def at(self, phrase: str) -> bool:
        words = phrase.split()
        return [t.word for t in self._tokens[self._index : self._index + len(words)]] == words

    def accept(self, phrase: str) -> bool:
        if found := self.at(phrase):
            self._index += len(phrase.split())
        return found

    def expect(self, phrase: str) -> None:
        if not self.accept(phrase):
            raise self.expected(f"'{phrase}'")

    def name(self, what: str) -> str:
        """In lower case, since SQL's names ignore case."""
        token = self._next
        if token is None or not token.is_name:
            raise self.expected(what)
        self._index += 1
        return token.unquoted.lower()

    def string(self, what: str) -> str:
        token = self._next
        if token is None or token.text[0] != "'" or token.text.count("'") % 2:
            raise self.expected(f"{what} in single quotes")
        if not token.unquoted.strip():
            raise AdhocError(f"{what} cannot be empty")
        self._index += 1
        return token.unquoted

    def bracketed(self, item: Callable[[], T]) -> tuple[T, ...]:
        """One or more items, with commas between them and perhaps after the last."""
        self.expect("(")
        items = [item()]
        while self.accept(",") and not self.at(")"):
            items.append(item())
        if not self.accept(")"):
            raise self.expected("',' or ')'")
        return tuple(items)

    def integer(self, what: str) -> int:
        token = self._next
        if token is None or not (token.text.isascii() and token.text.isdecimal()):
            raise self.expected(what)
        self._index += 1
        return int(token.text[:18])

    def table(self) -> list[Token]:
        """A file's name, a table's, a function call or a bracketed query."""
        first = self._index
        if (token := self._next) and token.text[0] == "'":
            self.string("a file's name")
        elif not self.at("("):
            self.accept("$")
            self.name("a file, a table or a bracketed query")
            while self.accept("."):
                self.name("a table's name")
        if self.at("("):
            open_after = depths(self._tokens[self._index :])
            if 0 not in open_after:
                raise AdhocError("the bracket after FROM is never closed")
            self._index += open_after.index(0) + 1
        return self._tokens[first : self._index]

    def finish(self) -> None:
        if not self.at_end:
            raise self.expected("the end of the statement")

    def expected(self, what: str) -> AdhocError:
        before = " ".join(t.text for t in self._tokens[max(0, self._index - 3) : self._index])
        found = repr(self._next.text[:40]) if self._next else "nothing"
        return AdhocError(f"expected {what} after {before[-60:]!r}, but found {found}")

"""DuckDB's own tokens, so that strings and comments end where DuckDB says they do."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import duckdb

from adhoc.model.errors import AdhocError

# DuckDB's parser takes these for spaces, and its tokenizer does not.
_SPACES = dict.fromkeys([0xA0, *range(0x2000, 0x2010), 0x202F, 0x205F, 0x2060, 0x3000, 0xFEFF], " ")
_MARK = re.compile("[?$]")
_DIGITS = re.compile("[0-9]{1,9}")
_DEPTH = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


class Token(NamedTuple):
    text: str
    start: int
    """In characters."""
    kind: str
    """keyword, identifier, string_const, numeric_const or operator."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def word(self) -> str:
        """For comparing with a keyword or a sign; quotes stay on, so nothing quoted matches."""
        return self.text.upper()

    @property
    def is_name(self) -> bool:
        return self.kind in ("keyword", "identifier")

    @property
    def unquoted(self) -> str:
        quote = self.text[0]
        if quote in "'\"" and self.text[1:].endswith(quote):
            return self.text[1:-1].replace(quote * 2, quote)
        return self.text


@lru_cache(maxsize=4)
def tokenize(text: str) -> list[Token]:
    """Every token but the comments. The list is shared, as many steps read one statement."""
    if "\0" in text:
        raise AdhocError("the SQL holds a NUL character: save it as UTF-8 text")
    plain = text.translate(_SPACES)
    try:
        raw = plain.encode()
    except UnicodeEncodeError:
        raise AdhocError("the SQL is not valid UTF-8 text") from None
    # DuckDB gives byte offsets, and no lengths.
    marks = [(offset, kind.name) for offset, kind in duckdb.tokenize(plain)]
    tokens = []
    position = len(raw[: marks[0][0]].decode()) if marks else 0
    for (start, kind), (end, _) in pairwise([*marks, (len(raw), "")]):
        piece = raw[start:end].decode()
        if kind == "comment":
            if piece.startswith("/*") and piece.count("/*") > piece.count("*/"):
                line = text.count("\n", 0, position) + 1
                raise AdhocError(f"the comment that starts on line {line} is never closed")
        elif stripped := piece.strip():
            first = position + piece.index(stripped)
            tokens.append(Token(text[first : first + len(stripped)], first, kind))
        position += len(piece)
    return tokens


def depths(tokens: list[Token]) -> list[int]:
    """How many brackets are open after each token."""
    return list(accumulate(_DEPTH.get(token.text, 0) for token in tokens))


def with_numbered_parameters(sql: str) -> str:
    """With `$1`, `$2` and so on for each `?`, so that a part of it can be moved or run alone."""
    pieces: list[str] = []
    copied = number = 0
    for token in tokenize(sql) if "?" in sql else ():
        if token.kind != "operator":
            continue
        for mark in _MARK.finditer(sql, token.start, token.end):
            given = _DIGITS.match(sql, mark.end())
            number = max(number, int(given[0])) if given else number + (mark[0] == "?")
            if mark[0] == "?":
                pieces += sql[copied : mark.start()], "$" if given else f"${number} "
                copied = mark.end()
    return "".join(pieces) + sql[copied:]


def parameters_in(sql: str, params: Mapping[str, object]) -> dict[str, object]:
    """Those of the parameters that the SQL uses. The nth `?` is named by its number."""
    if not params:
        return {}
    tokens = tokenize(with_numbered_parameters(sql))
    used = {name.unquoted.lower() for sign, name in pairwise(tokens) if sign.text.endswith("$")}
    return {name: value for name, value in params.items() if name.lower() in used}


def quote_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def quote_text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"

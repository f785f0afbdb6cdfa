"""A pattern: the tokens around and between two arguments, as in `in {city} , {country} .`"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from adhoc.model.errors import AdhocError

ANY, START, END = "*", "<s>", "</s>"
MOST_TOKENS = 30

_SHORT = "(?i:inc|corp|co|ltd|st|mt|ft|jr|sr|dr|mr|mrs|ms|bros)"
_APOSTROPHE = r"['’](?![sS]\b)"
TOKEN = re.compile(
    rf"""(?:[A-Za-z]\.){{2,}} | {_SHORT}\. | [A-Z]\.(?=[ ][A-Z])
    | [A-Z]\w*(?:(?:[&.]|-(?![a-z]{{3,}}\b(?!-))|{_APOSTROPHE})\w+)*  # "Oslo-based" is three
    | \w+(?:(?:[-&.]|,(?=\d{{3}}\b)|{_APOSTROPHE})\w+)* | ['’][sS]\b | \S""",
    re.VERBOSE,
)
_PLAIN = str.maketrans({"’": "'", "“": '"', "”": '"', "{": "(", "}": ")", ANY: "∗"})
_PART = re.compile(rf"(\{{\s*\w+\s*\}}|{START}|{END}|\*)")

# fmt: off
FUNCTION_WORDS = frozenset({
    "'s", "a", "about", "after", "all", "also", "an", "and", "are", "as", "at", "be", "been",
    "before", "between", "both", "but", "by", "for", "from", "had", "has", "have", "he", "her",
    "his", "in", "including", "into", "is", "it", "its", "like", "near", "new", "not", "now", "of",
    "on", "one", "or", "other", "our", "over", "she", "such", "than", "that", "the", "their",
    "they", "this", "to", "via", "was", "we", "were", "where", "which", "while", "who", "will",
    "with",
})
# fmt: on


def plain_tokens(tokens: Sequence[str]) -> list[str]:
    """As patterns hold them: in lower case, and with none that a pattern's text gives a meaning."""
    return " ".join(tokens).lower().translate(_PLAIN).split(" ") if tokens else []


def is_telling(token: str) -> bool:
    """Whether a token says more than how a sentence is built."""
    return token[0].isalpha() and token not in FUNCTION_WORDS


class Pattern(NamedTuple):
    left: tuple[str, ...]
    middle: tuple[str, ...]
    right: tuple[str, ...]
    turned: bool
    """The relation's second key comes first."""

    @property
    def literals(self) -> list[str]:
        return [token for token in (*self.left, *self.middle, *self.right) if token != ANY]

    @property
    def is_telling(self) -> bool:
        """False for `{a} , {b}` or `{a} of {b}`, which join the arguments of many relations."""
        return any(map(is_telling, self.middle))

    def covers(self, other: "Pattern") -> bool:
        """Whether it matches wherever the other does."""
        return (
            self.turned == other.turned
            and len(self.middle) == len(other.middle)
            and _starts(self.middle, other.middle)
            and _starts(self.right, other.right)
            and _starts(self.left[::-1], other.left[::-1])
        )

    def tokens(self, first: str, second: str) -> list[str]:
        """With these in the places of the relation's first and second key."""
        one, other = (second, first) if self.turned else (first, second)
        return [*self.left, one, *self.middle, other, *self.right]

    def text(self, columns: Sequence[str]) -> str:
        return " ".join(self.tokens(*(f"{{{column}}}" for column in columns)))

    def phrases(self, first: str = ANY, second: str = ANY) -> list[str]:
        """The stretches of words that a matching page holds, longest first."""
        tokens = (
            token
            for token in self.tokens(first, second)
            if any(map(str.isalnum, token)) or token == ANY
        )
        runs = groupby(tokens, lambda token: token in (ANY, START, END))
        found = [" ".join(run).replace(" 's", "'s") for is_gap, run in runs if not is_gap]
        return sorted((phrase for phrase in found if phrase != "'s"), key=len, reverse=True)


def _starts(tokens: Sequence[str], others: Sequence[str]) -> bool:
    return len(tokens) <= len(others) and all(
        token in (ANY, other) for token, other in zip(tokens, others, strict=False)
    )


@lru_cache(maxsize=4096)
def read_pattern(text: str, columns: tuple[str, ...] | None = None) -> Pattern:
    """`columns` are the relation's keys; None for a relation that is still to be learned."""
    slots: list[str] = []
    parts: list[list[str]] = [[]]
    for number, piece in enumerate(_PART.split(text)):
        if number % 2 == 0:
            parts[-1] += plain_tokens(TOKEN.findall(piece))
        elif piece.startswith("{"):
            slots.append(piece[1:-1].strip().lower())
            parts.append([])
        else:
            parts[-1].append(piece)
    if columns is not None and len(columns) != 2:
        raise AdhocError(f"patterns need a relation with two keys, not {len(columns)}")
    if len(slots) != 2 or slots[0] == slots[1] or (columns and set(slots) != set(columns)):
        first, second = columns or ("city", "country")
        raise AdhocError(
            f"a pattern names each of the two keys once, as in '{{{first}}} is in {{{second}}}'"
        )
    if sum(map(len, parts)) > MOST_TOKENS:
        raise AdhocError(f"a pattern has at most {MOST_TOKENS} tokens")
    left, middle, right = map(tuple, parts)
    return Pattern(left, middle, right, turned=columns is not None and slots[0] == columns[1])

"""A scale that is stated once for many numbers: "(dollars in millions)", "Revenue, EUR m"."""

import re
from dataclasses import dataclass

from adhoc.values.currencies import Codes, by_sign, by_words, choose
from adhoc.values.numbers import SCALE_WORD, scale_of

_PREFIXES = {"k": 10**3, "t": 10**3, "m": 10**6, "b": 10**9, "bn": 10**9, "md": 10**9}
_THOUSANDS = re.compile(r"(?<![\d,.])['’]?000['’]?s?\b")
_WORD = re.compile(r"[A-Za-z]*[^\w\s(),;:/|'’.-][A-Za-z]*|[^\W\d]+")


@dataclass(frozen=True, slots=True)
class Scale:
    factor: int
    currency: str | None = None


def scaled_sign(sign: str) -> tuple[Codes, int]:
    """A currency's sign with a scale joined to it or not: "SEK", "MSEK", "USDm", "€bn"."""
    if codes := by_sign(sign):
        return codes, 1
    for prefix, factor in _PREFIXES.items():
        rest = sign[len(prefix) :].lstrip()
        is_sign = len(rest) == 3 or rest in ("kr", "€", "$", "£")
        if sign.lower().startswith(prefix) and is_sign and (codes := by_sign(rest)):
            return codes, factor
    if match := re.fullmatch(rf"(\w{{3}}|\w*\W) ?({SCALE_WORD})\.?", sign, re.IGNORECASE):
        return by_sign(match[1]), scale_of(match[2]) or 1
    return (), 1


def stated_scale(label: str) -> Scale | None:
    """What a heading, caption or label says of the numbers under it. None if it gives no scale."""
    label = re.split(r"(?i)\b(?:except|unless)\b", label)[0]
    factors = {10**3} if _THOUSANDS.search(label) else set()
    currency: Codes = ()
    words = list(_WORD.finditer(label))
    for word in words:
        codes, factor = (
            scaled_sign(word[0]) if len(word[0]) > 1 or not word[0].isalpha() else ((), 1)
        )
        named = codes or by_words(label[word.start() :])[0]
        if named and (not currency or len(named) < len(currency)):
            currency = named
        if codes and factor > 1:
            factors.add(factor)
    for word in words:
        before = label[: word.start()].rstrip()
        # A letter is a scale only in brackets or beside a currency, and "$5 million" is an amount.
        is_clear = len(word[0]) > 4 or currency or (before.endswith("(") and word[0] not in "BT")
        if (scale := scale_of(word[0])) and is_clear and not before[-1:].isdigit():
            factors.add(scale)
    return Scale(factors.pop(), choose(currency, label)) if len(factors) == 1 else None

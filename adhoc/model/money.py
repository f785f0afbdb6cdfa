"""Amounts of money: "$182 million", "C$40M", "€3,5 billion", "5 mln dlrs"."""

import re
from dataclasses import dataclass

from adhoc.model.numbers import find_numbers, is_vague

_DOLLARS = r"(?:dollars?|dlrs?)"
# The first that matches counts, so a plain dollar or pound comes after the other countries'.
_CURRENCIES = {
    "USD": rf"u\.?s\.? ?\$|u\.?s\.? {_DOLLARS}",
    "CAD": rf"(?:c|ca|can|cdn) ?\$|\$ ?cdn|cdn|canadian(?: {_DOLLARS})?",
    "AUD": rf"(?:a|au|aus)\$|\$a|australian(?: {_DOLLARS})?",
    "NZD": rf"nz ?\$|(?:new zealand|n\.?z\.?) {_DOLLARS}",
    "HKD": rf"hk ?\$|(?:hong kong|h\.?k\.?) {_DOLLARS}",
    "SGD": rf"sg?\$|singapore {_DOLLARS}",
    "TWD": rf"nt ?\$|(?:new )?taiwan {_DOLLARS}",
    "BRL": r"r\$|(?:brazilian )?reais",
    "MXN": r"mx\$|mexican pesos",
    "EUR": "€|euros?",
    "GBP": "£|stg|sterling|(?:british )?pounds?",
    "CNY": "cn¥|rmb|renminbi|(?:chinese )?yuan",
    "JPY": "¥|(?:japanese )?yen",
    "INR": r"₹|rs\.?|(?:indian )?rupees?",
    "KRW": "₩|(?:(?:south )?korean )?won",
    "CHF": "sfr|swiss francs?",
    "FRF": "french francs?",
    "DEM": "dm|(?:deutsche |german )?marks",
    "ITL": "(?:italian )?lire",
    "NLG": "(?:dutch )?guilders",
    "SEK": "swedish (?:kronor|krona|crowns)",
    "NOK": "norwegian (?:kroner|crowns)",
    "DKK": "danish (?:kroner|crowns)",
    "RUB": "₽|(?:russian )?ro?ubles",
    "ZAR": "(?:south african )?rand",
    "ILS": "₪|nis|shekels",
    "PLN": "zlotys?",
    "AED": "uae dirhams",
    "SAR": "saudi riyals",
    "MYR": "rm|ringgit",
    "IDR": "rupiah",
    "THB": "baht",
}
_PER_SHARE = re.compile(
    r"(?:[ -]?(?!(?:or|and|plus)\b)[a-z.]+){0,3}?,?"
    r"(?:[ -](?:per|an?|for each|for every)[ -]|\s?/\s?)(?:[\w'’]+ ){0,4}?"
    r"(?:share|shr|ads|adr)\b(?! (?:swap|deal|exchange|purchase|sale|issue))"
    r"|(?: [a-z]+)? (?:each|apiece|per unit)\b"
)
_SHARE_PRICE_OF = re.compile(r"(?:per[ -]share|share price)(?: [a-z]+){0,2} $")
_NOT_MONEY = re.compile(r" (?:\w+ )?(?:shares|units|pct|cents?|cts|pence)\b|p\b")
_RANGE = re.compile(r"(?: ?[-–—] ?| (?:to|and) )\D{0,4}$")
_REACH = 60
"""How many characters beside a number can say what it is."""


@dataclass(frozen=True, slots=True)
class Money:
    amount: float | None = None
    currency: str | None = None
    per_share: bool = False


def parse_money(text: str, quote: str = "") -> Money:
    """The amount that a text states, a total rather than a price per share.

    The quote around the text supplies what its span left out: "$", "million" or "a share".
    """
    text, quote = (" ".join(part.lower().split()) for part in (text, quote))
    found = re.search(rf"(?<![\d.,]){re.escape(text)}(?![.,]?\d)", quote)
    line, (start, end) = (quote, found.span()) if found else (text, (0, len(text)))
    numbers = [n for n in find_numbers(line) if n.start < end and n.end > start]
    amounts = []
    for number in numbers:
        before = line[max(0, number.start - _REACH) : number.start]
        after = line[number.end : number.end + _REACH]
        if number.value is None or _NOT_MONEY.match(after):
            continue
        per_share = _PER_SHARE.match(after) or _SHARE_PRICE_OF.search(re.sub(r"\S+$", "", before))
        # Nobody prices a share in millions: "$5 million for a 10% share".
        is_small = number.value < 10**6
        amounts.append(
            Money(float(number.value), _currency(before, after), bool(per_share) and is_small)
        )
    if len(numbers) > 1:
        if _RANGE.match(re.sub(" (?:dlrs|dollars)", "", line[numbers[0].end : numbers[1].start])):
            return Money()
        amounts = [money for money in amounts if money.currency]
    if not amounts or is_vague(text):
        return Money()
    return min(amounts, key=lambda money: money.per_share)


def _currency(before: str, after: str) -> str | None:
    for code, signs in _CURRENCIES.items():
        sign = f"(?:{code.lower()}|{signs})"
        leads = re.search(rf"(?<![a-z]){sign} ?\$? ?$", before)
        if leads or re.match(rf"[ -]?\(?{sign}(?![a-z])(?! ?\d)", after):
            return code
    return "USD" if re.search(r"\$ ?$", before) or re.match(rf"[ -]?{_DOLLARS}\b", after) else None

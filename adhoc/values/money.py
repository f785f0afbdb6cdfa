"""Amounts of money: "$182 million", "C$40M", "€3,5 billion", "5 mln dlrs"."""

import re
from dataclasses import dataclass

from adhoc.values.numbers import find_numbers, is_vague

_DOLLARS = r"(?:dollars?|dlrs?)"
# By code: the symbols that stand on either side of the number, and the words that follow it.
_CURRENCIES = {
    "USD": (r"u\.?s\.? ?\$", rf"u\.?s\.? {_DOLLARS}"),
    "CAD": (r"(?:c|ca|can)\$|\$ ?cdn|cdn", f"canadian(?: {_DOLLARS})?"),
    "AUD": (r"(?:a|au|aus)\$|\$a", f"australian(?: {_DOLLARS})?"),
    "NZD": (r"nz ?\$", rf"(?:new zealand|n\.?z\.?) {_DOLLARS}"),
    "HKD": (r"hk ?\$", rf"(?:hong kong|h\.?k\.?) {_DOLLARS}"),
    "SGD": (r"sg?\$", f"singapore {_DOLLARS}"),
    "TWD": (r"nt ?\$", f"(?:new )?taiwan {_DOLLARS}"),
    "BRL": (r"r\$", "(?:brazilian )?reais"),
    "MXN": (r"mx\$", "mexican pesos"),
    "EUR": ("€", "euros?"),
    "GBP": ("£|stg", "sterling|(?:british )?pounds?"),
    "CNY": ("cn¥|rmb", "renminbi|(?:chinese )?yuan"),
    "JPY": ("¥", "(?:japanese )?yen"),
    "INR": (r"₹|rs\.?", "(?:indian )?rupees?"),
    "KRW": ("₩", "(?:(?:south )?korean )?won"),
    "CHF": ("sfr", "swiss francs?"),
    "FRF": ("ffr", "french francs?"),
    "DEM": ("dm", "(?:deutsche |german )?marks"),
    "ITL": ("₤", "(?:italian )?lire"),
    "NLG": ("dfl", "(?:dutch )?guilders"),
    "SEK": ("skr", "swedish (?:kronor|krona|crowns)"),
    "NOK": ("nkr", "norwegian (?:kroner|crowns)"),
    "DKK": ("dkr", "danish (?:kroner|crowns)"),
    "RUB": ("₽", "(?:russian )?ro?ubles"),
    "ZAR": ("r", "(?:south african )?rand"),
    "ILS": ("₪|nis", "shekels"),
    "PLN": ("zł", "zlotys?"),
    "AED": ("dh", "uae dirhams"),
    "SAR": ("sr", "saudi riyals"),
    "MYR": ("rm", "ringgit"),
    "IDR": ("rp", "rupiah"),
    "THB": ("฿", "baht"),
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
        per_share = _PER_SHARE.match(after) or _SHARE_PRICE_OF.search(re.sub(r"\S+$", "", before))
        if number.value is None or _NOT_MONEY.match(after):
            amounts.append(Money(per_share=bool(per_share)))
            continue
        currency = _currency(before, after, line[number.end : end])
        # Nobody prices a share in millions: "$5 million for each share class".
        is_small = number.value < 10**6
        amounts.append(Money(float(number.value), currency, bool(per_share) and is_small))
    if len(numbers) > 1:
        if _RANGE.match(re.sub(" (?:dlrs|dollars)", "", line[numbers[0].end : numbers[1].start])):
            return Money()
        amounts = [money for money in amounts if money.currency]
    if not amounts or is_vague(text):
        return Money()
    return min(amounts, key=lambda money: money.per_share)


def _currency(before: str, after: str, rest_of_span: str) -> str | None:
    symbols = {code: f"(?:{code.lower()}|{signs})" for code, (signs, _) in _CURRENCIES.items()}
    for code, symbol in symbols.items():
        if re.search(rf"(?<![a-z]){symbol} ?\$? ?$", before):
            return code
    has_dollar_sign = re.search(r"\$ ?$", before)
    # Past the span, a word says nothing about dollars: "a $2 billion Canadian deal".
    words_after = rest_of_span if has_dollar_sign else after
    for code, (_, words) in _CURRENCIES.items():
        for sign, text in ((symbols[code], after), (words, words_after)):
            if re.match(rf"[ -]?\(?(?:{sign})(?![a-z&])(?! ?\d)", text):
                return code
    return (
        "USD" if has_dollar_sign or re.match(rf"[ -]?(?:{_DOLLARS}\b|\$(?! ?\d))", after) else None
    )

"""Amounts of money: "$182 million", "C$40M", "€3,5 billion", "MSEK 450", "5 mln dlrs"."""

import re
from dataclasses import dataclass
from decimal import Decimal

from adhoc.values.context import NO_CONTEXT, TextContext, scale_in
from adhoc.values.currencies import Codes, by_owner, by_sign, by_words, choose, fits_sign
from adhoc.values.numbers import REACH, Number, QuotedSpan, find_numbers, is_vague
from adhoc.values.scales import scaled_sign

_PER_SHARE = re.compile(
    r"(?:[ -]?(?!(?:or|and|plus)\b)[a-z.]+){0,3}?,?"
    r"(?:[ -](?:per|an?|for each|for every)[ -]|\s?/\s?)(?:[\w'’]+ ){0,4}?"
    r"(?:share|shr|ads|adr)\b(?! (?:swap|deal|exchange|purchase|sale|issue))"
    r"|(?: [a-z]+)? (?:each|apiece|per unit)\b"
)
_SHARE_PRICE_OF = re.compile(r"(?:per[ -]share|share price)(?: [a-z]+){0,2} \S*$")
_NOT_MONEY = re.compile(r" (?:\w+ )?(?:shares|units|pct|cents?|cts|pence)\b|p\b")
_SIGN = r"[^\W\d][^\W\d]*\.?|(?:[^\W\d]|(?<=[A-Z])\.)*[$¢-¥฿₠-⃀￥][^\W\d]*"
_SIGNS_BEFORE = re.compile(rf"(?:(?P<first>{_SIGN}) )?(?P<last>{_SIGN}) ?$")
_SIGN_AFTER = re.compile(
    r"(?:\.(?= [A-Z]{3}\b| €))?[ -]?\(?(?P<sign>[^\W\d]*[$¢-¥฿₠-⃀￥][^\W\d]*|[^\W\d]+)"
    r"(?![\w&]| ?\d)"
)
_NEXT_WORD = re.compile(r"[ -]?([^\W\d]+)")
_PLAIN_WORD = re.compile(
    "a|about|after|all|almost|an|and|annually|apiece|approximately|around|as|at|before|between|but"
    "|by|cash|circa|each|estimated|excluding|for|from|in|including|is|just|last|least|less|more"
    "|nearly|net|of|off|on|only|or|over|per|plus|roughly|some|than|that|the|this|to|total|under|up"
    "|was|were|which|while|with|worth",
    re.IGNORECASE,
)
"""A word that can stand beside an amount, and is known to be no scale."""
_DECIMAL_COMMA = ("EUR", "CHF", "SEK", "NOK", "DKK", "PLN", "BRL")
_NEVER_TRILLIONS = ("USD", "GBP", "CAD", "AUD", None)


@dataclass(frozen=True, slots=True)
class Money:
    amount: float | None = None
    currency: str | None = None
    per_share: bool = False


@dataclass(frozen=True, slots=True)
class _Mark:
    """What stands on one side of a number."""

    codes: Codes = ()
    scale: int = 1
    sign: str = ""
    """As written, and empty for a name in words."""
    length: int = 0


def parse_money(text: str, quote: str = "", context: TextContext = NO_CONTEXT) -> Money:
    """The amount that a text states, a total rather than a price per share.

    The quote around the text supplies what its span left out: "$", "million" or "a share".
    """
    span = QuotedSpan.of(text, quote)
    numbers = span.numbers()
    amounts = [_amount(number, span, context) for number in numbers]
    if len(numbers) > 1:
        if numbers[0].value is None:
            return Money()
        amounts = [money for money in amounts if money.currency]
    if not amounts or is_vague(text):
        return Money()
    return min(amounts, key=lambda money: money.per_share)


def _amount(number: Number, span: QuotedSpan, context: TextContext) -> Money:
    line = span.line
    before = line[max(0, number.start - REACH) : number.start]
    after = line[number.end : number.end + REACH]
    per_share = bool(_PER_SHARE.match(after.lower()) or _SHARE_PRICE_OF.search(before.lower()))
    left = _mark_before(before)
    right = _mark_after(after, left, in_span=span.end > number.end)
    scales = [scale for scale in (number.scale, left.scale, right.scale) if scale > 1]
    if (
        number.value is None
        or _NOT_MONEY.match(after.lower())
        or len(set(scales)) > 1
        or _has_unknown_part(number, span, left, right)
    ):
        return Money(per_share=per_share)

    codes = right.codes or left.codes
    if left.codes and right.codes:
        codes = tuple(code for code in right.codes if code in left.codes) or right.codes
        codes = left.codes if len(left.codes) == 1 else codes
    value: Decimal | None = number.value / number.scale * max(scales, default=1)
    currency = _by_conversion(codes, number, line) or choose(codes, line, context.opening)
    if not scales and not per_share and (stated := scale_in(line) or context.scale):
        value = number.value * stated.factor
        if stated.currency and (not codes or stated.currency in codes):
            currency = stated.currency
        if stated.factor >= 10**6 and value >= 10**12 // 2 and currency in _NEVER_TRILLIONS:
            value = None  # "$750,000" under "in millions" is more likely meant as it stands
    elif re.match(r"\d{1,3},\d{3}(?![.,]?\d)", line[number.start :]) and max([1, *scales]) >= 10**9:
        # "€1,375 billion" has a decimal comma, and "¥1,375 billion" has not.
        if currency in _DECIMAL_COMMA:
            value = number.value / number.scale * max(scales) / 1000
        elif currency in _NEVER_TRILLIONS:
            value = None
    if value is None:
        return Money()
    if re.search(r"(?:^|[ (])[-−]\S*$", line[span.start : number.start]):
        value = -value
    # Nobody prices a share in millions: "$5 million for each share class".
    return Money(float(value), currency, per_share and value < 10**6)


def _mark_before(before: str) -> _Mark:
    if not (match := _SIGNS_BEFORE.search(before)):
        return _Mark()
    first, last = match["first"] or "", match["last"]
    # "US $" and "EUR m" are one sign, but "Series C $" is not.
    if len(first) > 1 and (joined := scaled_sign(f"{first} {last}"))[0]:
        return _Mark(*joined, last, len(match[0]))
    codes, scale = scaled_sign(last)
    if not codes and last.lower() in ("euro", "euros"):
        codes = ("EUR",)
    if last == "R" and before.endswith(" "):
        codes = ()
    return _Mark(codes, scale, last, len(before) - match.start("last")) if codes else _Mark()


def _mark_after(after: str, left: _Mark, in_span: bool) -> _Mark:
    """Past a sign, only what fits it counts: "$5 million CAD", but not "$5 billion AMD deal"."""
    codes, length = by_words(after)
    mark = _Mark(codes, length=length)
    if not codes and (match := _SIGN_AFTER.match(after)):
        sign = match["sign"]
        codes, scale = scaled_sign(sign) if sign != "R" else ((), 1)
        # "A $2 billion Canadian deal" says nothing about its dollars.
        if not codes and (in_span or not re.match(r" \w", after[match.end() :])):
            codes = by_owner(sign)
        mark = _Mark(codes, scale, sign, match.end())
    if left.codes:
        fitting = (c for c in mark.codes if c in left.codes or fits_sign(c, left.sign))
        if (codes := tuple(fitting)) != mark.codes:
            mark = _Mark(codes, mark.scale, mark.sign, mark.length)
    return mark if mark.codes else _Mark()


def _has_unknown_part(number: Number, span: QuotedSpan, left: _Mark, right: _Mark) -> bool:
    """Whether a word or sign beside the number could be a scale or a currency that we missed."""
    line, start, end = span.line, number.start - left.length, number.end + right.length
    if re.search(r"(?:[^\W\d]|[$¢-¥฿₠-⃀])$", line[:start]) or line[end : end + 1].isalpha():
        return True
    if not left.codes and not right.codes:
        word = re.search(r"([^\W\d]+)\.? $", line[:start])
        is_code = word and word[1].isupper() and by_sign(word[1][-3:])
        if word and (is_code or (word.end() > span.start and not _PLAIN_WORD.fullmatch(word[1]))):
            return True
    following = _NEXT_WORD.match(line, end)
    if not following or _PLAIN_WORD.fullmatch(following[1]) or right.codes:
        return False
    if max(number.scale, left.scale) > 1:
        return False
    if following.start(1) < span.end:
        return True
    # An amount this small is hardly whole ("Rs 75 xyz"), unless it describes a noun ("a $75 fee").
    describes = re.search(r"(?i)\b(?:an?|the) $", line[:start])
    is_noun = describes or (left.sign == "$" and len(following[1]) > 4)
    return (number.value or 0) < 1000 and not is_noun


def _by_conversion(codes: Codes, number: Number, line: str) -> str | None:
    """Tells yen from yuan by the dollars or euros in brackets: "¥2.4 billion ($335 million)"."""
    if set(codes) != {"CNY", "JPY"} or not number.value:
        return None
    bracket = re.match(r" \((?:[A-Za-z. ]{0,15})[$€]([^)]*)\)", line[number.end :])
    other = next(find_numbers(bracket[1]), None) if bracket else None
    if not other or not other.value:
        return None
    rate = number.value / other.value
    return "CNY" if 5 < rate < 12 else "JPY" if 70 < rate < 400 else None

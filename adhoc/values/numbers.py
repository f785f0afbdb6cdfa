"""Numbers as prose writes them: "4,500+", "about 1.2 million", "twenty-five"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise
from math import prod

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: n for n, word in enumerate(_SMALL.split())} | {
    word: 10 * n for n, word in enumerate(_TENS.split(), start=2)
}
_SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 10**3,
    **dict.fromkeys(["lakh", "lac"], 10**5),
    **dict.fromkeys(["million", "mln"], 10**6),
    "crore": 10**7,
    **dict.fromkeys(["billion", "bln", "milliard"], 10**9),
    "trillion": 10**12,
}
_SHORT_SCALES = {
    **dict.fromkeys(["k", "thous", "thsd", "tsd"], 10**3),
    **dict.fromkeys(["m", "mm", "mn", "mil", "mill", "mio"], 10**6),
    **dict.fromkeys(["cr", "crs"], 10**7),
    **dict.fromkeys(["b", "bn", "bil", "bill", "mrd", "mld"], 10**9),
    **dict.fromkeys(["t", "tn", "trn", "trln", "tril", "trill"], 10**12),
}
SCALE_WORD = rf"(?:(?:{'|'.join(_SCALES)})s?|{'|'.join(_SHORT_SCALES)})"
"""A pattern for the words that `scale_of` knows."""
_WORD = rf"(?:{'|'.join(_WORDS)})\b"
_SCALE = rf"(?:{'|'.join(_SCALES)})"
_NUMBER = re.compile(
    rf"""(?P<digits>(?:[0-9]{{1,3}}(?:[ '’][0-9]{{3}}(?![0-9]))+|(?:(?<![a-z])\.)?[0-9]+)
                    (?:[.,][0-9]+)*)
         (?P<scales>(?:[ -]?{_SCALE}s?\b)+
                    (?:[ ]cr\b)?
                   |[ -]?(?:{"|".join(_SHORT_SCALES)})\b
                    (?!&|-(?-i:[A-Z])|(?<=[ ]k)-|(?<=t)[ ]?(?:€|eur)
                      |(?<=ill)[ ](?!(?:in|for|to|and|or|on|of|dollars)\b)[a-z]))?  # 90 mill hands
       | \b(?P<words>(?:{_WORD}|(?:half[ -])?a[ -]{_SCALE}\b)
                     (?:[ -](?:{_WORD}|{_SCALE}\b)|(?<=[dn])[ ]and[ ]{_WORD})*)""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
# What makes the figure beside it a guess, a part or a power that we would misread.
_VAGUE = re.compile(r"\b(?:half|quarters?|thirds?|percent|per cent)\b|[%½¼¾]|\d(?:s|e\d+)\b", re.I)
_UNKNOWN_SCALE = re.compile(
    r"[ -]?(?:\w*il[lj]i?(?:on|ard|oen|[oó]n)\w*|m(?:d|ds|ia|rds|dkr)|mila|kharab|wan|yi|oku)\b"
    r"| T (?:€|EUR)|[万萬億亿兆千百]",
    re.IGNORECASE,
)
_SHARE_OF = re.compile(
    r" ?(?:%|(?:percent|per cent|pct)\b)| ?[½¼¾]| \d/\d| and a (?:half|quarter)\b", re.I
)
_CURRENCY_GAP = r"(?:[^\w\s]|[A-Z]{1,3}\$|[A-Z]{3} ?)?"
_LARGEST = 10**18
_NUMBER_EDGES = re.compile(r"(?<!\d)(?<!\d[.,])"), re.compile(r"(?![.,]?\d)")
_WORD_EDGES = re.compile(r"(?<!\w)"), re.compile(r"(?!\w)")
_LONGEST_SIDE = 1000
REACH = 60
"""How many characters beside a number can say what it is."""


@dataclass(frozen=True, slots=True)
class Number:
    value: Decimal | None
    """None when its digits fit no convention, or a scale follows that we do not know."""
    start: int
    end: int
    scale: int = 1
    """What its scale words multiply by. `value` includes it."""


@dataclass(frozen=True, slots=True)
class QuotedSpan:
    """A span inside its quote, so that its neighbours can be read."""

    line: str
    start: int
    end: int

    @classmethod
    def of(cls, text: str, quote: str) -> "QuotedSpan":
        """A text that the quote does not hold stands alone."""
        text, quote = " ".join(text.split()), " ".join(quote.split())
        places = [own for own in _places(text, quote) if _matches_at(_NUMBER_EDGES, quote, own)]
        whole = [own for own in places if _matches_at(_WORD_EDGES, quote, own)]
        if not places:
            return cls(text, 0, len(text))
        start, end = (whole or places)[0]
        # A blank groups thousands inside the span, but beside it parts two cells: "900 850".
        before = re.sub(r"(?<=\d) $", "\t", quote[:start][-_LONGEST_SIDE:])
        after = re.sub(r"^ (?=[1-9]\d\d)", "\t", quote[end:][:_LONGEST_SIDE])
        return cls(before + quote[start:end] + after, len(before), len(before) + len(text))

    def numbers(self) -> list[Number]:
        """Those that it touches, each one whole. An end of a range has no value."""
        found = list(find_numbers(self.line))
        ends = {end for pair in pairwise(found) for end in _range_ends(*pair, self.line)}
        return [
            replace(number, value=None) if number in ends else number
            for number in found
            if number.start < self.end and number.end > self.start
        ]


def _places(text: str, quote: str) -> Iterator[tuple[int, int]]:
    """Where a text stands in any letter case. Compiling a pattern for it would take far longer."""
    wanted, lowered = (each.replace("İ", "I").lower() for each in (text, quote))
    start = -1
    while (start := lowered.find(wanted, start + 1)) >= 0:
        yield start, start + len(text)


def _matches_at(edges: Sequence[re.Pattern[str]], text: str, span: tuple[int, int]) -> bool:
    return all(edge.match(text, place) for edge, place in zip(edges, span, strict=True))


def find_numbers(text: str) -> Iterator[Number]:
    """The numbers in a text whose white space is single blanks."""
    for match in _NUMBER.finditer(text):
        words = (match["words"] or match["scales"] or "").lower()
        scale = prod(filter(None, map(scale_of, re.findall("[a-z]+", words))))
        value = _from_words(words) if match["words"] else _from_digits(match["digits"], scale)
        is_cut = _UNKNOWN_SCALE.match(text, match.end()) or _SHARE_OF.match(text, match.end())
        is_noun = words.endswith("ill") and (value or 0) >= 1000 * scale  # a $90,000 bill
        if is_cut or is_noun or (value or 0) >= _LARGEST:
            value = None
        yield Number(value, *match.span(), scale)


def scale_of(word: str) -> int | None:
    word = word.lower()
    return _SHORT_SCALES.get(word) or _SCALES.get(word.removesuffix("s"))


def is_vague(text: str) -> bool:
    return _VAGUE.search(re.sub(r"(?i)\bhalf[ -]a\b", "", text)) is not None


def parse_integer(text: str, quote: str = "", scale: int = 1) -> int | None:
    """The one whole number that a text states; a range or "thousands" states none.

    The quote supplies a scale word that the span left out. Without one, `scale` applies.
    """
    span = QuotedSpan.of(text, quote)
    numbers = span.numbers()
    if len(numbers) != 1 or is_vague(text) or (value := numbers[0].value) is None:
        return None
    number = numbers[0]
    if re.match(r"(?!st\b|nd\b|rd\b|th\b)[a-z]", span.line[number.end :]):  # "5q", "3x"
        return None
    value *= scale if number.scale == 1 else 1
    if value != int(value):
        return None
    return -int(value) if span.line[span.start : number.start] in ("-", "−") else int(value)


def _range_ends(low: Number, high: Number, line: str) -> tuple[Number, ...]:
    """Both for "200 to 300 jobs". Neither for the changes "from 200 to 300" and "by 20 to 300"."""
    gap, lead = line[low.end : high.start], line[max(0, low.start - REACH) : low.start]
    link = re.fullmatch(rf"(?: dlrs| dollars)?( ?[-–—] ?| to | and | or ){_CURRENCY_GAP}", gap)
    if not link or not low.value or not high.value:
        return ()
    if link[1] == " and ":
        return (low, high) if re.search(r"(?i)\bbetween \S* ?$", lead) else ()
    lacks_scale = low.scale == 1 and high.scale > 1 and low.value < 1000  # "$5 to $10 million"
    if re.search(r"(?i)\b(?:from|by) (?:[a-z]+ ){0,2}\S* ?$", lead):
        return (low,) if lacks_scale else ()
    least = low.value * (high.scale if lacks_scale else 1)
    is_year = re.fullmatch(r"(?:19|20)\d\d", line[low.start : low.end])
    widest = 2 if link[1] in (" to ", " or ") and not lacks_scale else 10
    return (low, high) if not is_year and least < high.value <= widest * least else ()


def _from_digits(digits: str, scale: int) -> Decimal | None:
    digits = re.sub("[ '’]", "", digits)
    if re.fullmatch(r"\d{1,3}(,\d{2,3})*,\d{3}(\.\d+)?", digits):  # also India's 1,20,000
        digits = digits.replace(",", "")
    elif re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+(,\d+)?", digits) and not (
        scale > 1 and re.fullmatch(r"\d+\.\d+", digits)  # 1.125 billion
    ):
        digits = digits.replace(".", "").replace(",", ".")
    elif re.fullmatch(r"\d*[.,]?\d+", digits):
        digits = digits.replace(",", ".")
    else:
        return None
    return Decimal(digits) * scale


def _from_words(words: str) -> Decimal | None:
    total = group = 0
    for word in re.split("[ -]", words):
        if word in _WORDS:
            if group % 100 and (group % 10 or group % 100 < 20 or _WORDS[word] > 9):
                return None  # "two three", "nineteen ninety"
            group += _WORDS[word]
        elif word in ("dozen", "hundred"):
            group = (group or 1) * _SCALES[word]
        elif word in _SCALES:
            if total and not group:
                total *= _SCALES[word]
            else:
                total, group = total + (group or 1) * _SCALES[word], 0
    return Decimal(total + group) / (2 if words.startswith("half") else 1)

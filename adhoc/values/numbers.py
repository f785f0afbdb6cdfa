"""Numbers as prose writes them: "4,500+", "about 1.2 million", "twenty-five"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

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
    "lakh": 10**5,
    "million": 10**6,
    "mln": 10**6,
    "crore": 10**7,
    "billion": 10**9,
    "bln": 10**9,
    "trillion": 10**12,
}
_SHORT_SCALES = {
    **dict.fromkeys(["k"], 10**3),
    **dict.fromkeys(["m", "mm", "mn", "mil", "mio"], 10**6),
    **dict.fromkeys(["cr"], 10**7),
    **dict.fromkeys(["b", "bn", "bil"], 10**9),
    **dict.fromkeys(["t", "tn", "trn", "trln"], 10**12),
}
_WORD = rf"(?:{'|'.join(_WORDS)})\b"
_SCALE = rf"(?:{'|'.join(_SCALES)})"
_NUMBER = re.compile(
    rf"""(?P<digits>(?:[0-9]{{1,3}}(?:[ '’][0-9]{{3}}(?![0-9]))+|\.?[0-9]+)(?:[.,][0-9]+)*)
         (?P<scales>(?:[ -]?{_SCALE}s?\b)+|[ -]?(?:{"|".join(_SHORT_SCALES)})\b)?
       | \b(?P<words>(?:{_WORD}|(?:half[ -])?a[ -]{_SCALE}\b)
                     (?:[ -](?:{_WORD}|{_SCALE}\b)|(?<=[dn])[ ]and[ ]{_WORD})*)""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
# What makes the figure beside it a guess, a part or a power that we would misread.
_VAGUE = re.compile(r"\b(?:half|quarters?|thirds?|percent|per cent)\b|[%½¼¾]|\d(?:s|e\d+)\b", re.I)
_LARGEST = 10**18


@dataclass(frozen=True, slots=True)
class Number:
    value: Decimal | None
    """None when its digits fit no convention."""
    start: int
    end: int


def find_numbers(text: str) -> Iterator[Number]:
    """The numbers in a text whose white space is single blanks."""
    for match in _NUMBER.finditer(text):
        if match["words"]:
            value = _from_words(match["words"].lower())
        else:
            value = _from_digits(match["digits"], (match["scales"] or "").lower())
        yield Number(value if value is None or value < _LARGEST else None, *match.span())


def is_vague(text: str) -> bool:
    return _VAGUE.search(re.sub(r"(?i)\bhalf[ -]a\b", "", text)) is not None


def parse_integer(text: str) -> int | None:
    """The one whole number that a text states; a range or "thousands" states none."""
    text = " ".join(text.split())
    numbers = list(find_numbers(text))
    if len(numbers) != 1 or is_vague(text):
        return None
    value = numbers[0].value
    if value is None or value != int(value):
        return None
    return -int(value) if text[: numbers[0].start] in ("-", "−") else int(value)


def _from_digits(digits: str, scales: str) -> Decimal | None:
    digits = re.sub("[ '’]", "", digits)
    if re.fullmatch(r"\d{1,3}(,\d{2,3})*,\d{3}(\.\d+)?", digits):  # also India's 1,20,000
        digits = digits.replace(",", "")
    elif re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+(,\d+)?", digits) and not (
        scales and re.fullmatch(r"\d+\.\d+", digits)  # 1.125 billion
    ):
        digits = digits.replace(".", "").replace(",", ".")
    elif re.fullmatch(r"\d*[.,]?\d+", digits):
        digits = digits.replace(",", ".")
    else:
        return None
    value = Decimal(digits)
    for scale in re.findall("[a-z]+", scales):
        value *= _SHORT_SCALES.get(scale) or _SCALES.get(scale.removesuffix("s"), _LARGEST)
    return value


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

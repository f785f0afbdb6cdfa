"""A label such as "Revenue 2023 (EUR m)", taken apart into its name, year and unit."""

import re
from functools import lru_cache
from typing import NamedTuple

from adhoc.values.numbers import scale_of
from adhoc.values.scales import scaled_sign

_SCALE_NAMES = {
    10**3: "thousand",
    10**5: "lakh",
    10**6: "million",
    10**7: "crore",
    10**9: "billion",
}
_CURRENCY_WORDS = {"dollars": "$", "euros": "€", "euro": "€", "pounds": "£", "yen": "¥"}
_FILLER = frozenset(
    """in of the s no number total consolidated group worldwide at year end period fte ftes fy
    amounts approx us u full
    time equivalent equivalents as 30 31 march june september december""".split()  # noqa: SIM905
)
_SIGNS = "$€£¥₹"
_TOKEN = re.compile(rf"(?:(?!M|K)[A-Z]{{1,2}}(?=\$))?[{_SIGNS}]|%|[^\W_]+")
_YEAR = re.compile(r"(?:FY)?((?:19|20)\d\d)")


class Label(NamedTuple):
    name: str
    """In lower case, without the words that make no difference."""
    year: str = ""
    currency: str = ""
    scale: str = ""


@lru_cache(maxsize=8192)
def read_label(text: str) -> Label:
    if re.fullmatch(r"[\w-]+:\w+", text):  # an XBRL tag
        return Label(text.lower())
    words, year, currency, factor = [], "", "", 1
    for token in _TOKEN.findall(re.sub(r"\[\w{1,3}\]|\(\d\)", "", text)):
        sign, scale = _currency(token)
        scale = max(scale, 10**3 if token in ("000", "000s") else scale_of(token) or 1)
        if sign or scale in _SCALE_NAMES:
            currency, factor = max(currency, sign, key=len), max(factor, scale)
        elif found := _YEAR.fullmatch(token):
            year = found[1]
        else:
            words.append(token.lower())
    name = " ".join([word for word in words if word not in _FILLER] or words)
    return Label(name, year, currency, _SCALE_NAMES.get(factor, ""))


def _currency(token: str) -> tuple[str, int]:
    """A sign or code, and the scale that is joined to it, as in MSEK."""
    if token[-1] in _SIGNS or token.lower() in _CURRENCY_WORDS:
        return _CURRENCY_WORDS.get(token.lower(), token), 1
    codes, factor = scaled_sign(token) if re.search("[A-Z]{3}|^Rs$", token) else ((), 1)
    return (codes[0], factor) if codes else ("", 1)

"""Which currency a sign, code or word stands for. Codes, names and symbols are CLDR's."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

Codes = tuple[str, ...]
"""The currencies that a mark can mean."""

# What newspapers write, and CLDR does not list.
_SIGNS = {
    "u.s.$": "USD", "u.s$": "USD", "c$": "CAD", "can$": "CAD", "cdn$": "CAD", "$cdn": "CAD",
    "cdn": "CAD", "aus$": "AUD", "$a": "AUD", "s$": "SGD", "mex$": "MXN",
    "col$": "COP", "rd$": "DOP", "j$": "JMD", "n$": "NAD", "stg": "GBP", "e£": "EGP", "rmb": "CNY",
    "jp¥": "JPY", "ntd": "TWD", "sfr": "CHF", "ffr": "FRF", "dm": "DEM", "₤": "ITL", "dfl": "NLG",
    "skr": "SEK", "nkr": "NOK", "dkr": "DKK", "₽": "RUB", "nis": "ILS", "zł": "PLN", "dh": "AED",
    "dhs": "AED", "sr": "SAR", "qr": "QAR", "kd": "KWD", "rm": "MYR", "rp": "IDR", "฿": "THB",
    "bt": "THB", "₺": "TRY", "tl": "TRY", "₦": "NGN", "₴": "UAH", "ksh": "KES", "tk": "BDT",
    "kč": "CZK", "r": "ZAR",
}  # fmt: skip
_UNIT_SIGNS = {"$": "dollar", "¥": "¥", "￥": "¥", "rs": "rupee", "₨": "rupee", "kr": "crown"}
_UNIT_SPELLINGS = {
    "dlr": "dollar", "renminbi": "yuan", "reais": "real", "rouble": "ruble", "lire": "lira",
    "krona": "crown", "kronor": "crown", "krone": "crown", "kroner": "crown", "koruna": "crown",
    "króna": "crown", "krónur": "crown", "zlotie": "zloty", "złoty": "zloty",
}  # fmt: skip
_OWNERS = {
    "us": "USD", "american": "USD", "hk": "HKD", "nz": "NZD", "taiwan": "TWD", "taiwanese": "TWD",
    "korean": "KRW", "deutsche": "DEM", "israeli": "ILS", "uk": "GBP", "emirati": "AED",
}  # fmt: skip
_USUAL = {
    "dollar": "USD", "¥": "JPY", "rupee": "INR", "pound": "GBP", "won": "KRW", "ruble": "RUB",
    "mark": "DEM", "guilder": "NLG", "real": "BRL", "yuan": "CNY", "euro": "EUR",
}  # fmt: skip
"""What a shared word means where nothing points elsewhere."""
_FORMER = ("DEM", "FRF", "ITL", "NLG", "ESP", "BEF", "ATS", "FIM", "IEP", "PTE", "GRD")
_CITIES = {
    "CN": "Beijing Shenzhen Guangzhou Hangzhou", "JP": "Osaka Kyoto Nagoya",
    "PK": "Lahore Islamabad", "IN": "Mumbai Delhi Bengaluru Chennai",
}  # fmt: skip
"""Large cities beside those that name a time zone."""
_ALSO_ENGLISH = frozenset({"won", "real", "mark", "sol", "som", "rand", "crown", "pound", "sum"})
_SUBJECT = 60
"""The characters at a sentence's start that are taken to name who pays or earns."""


@dataclass(frozen=True)
class _Tables:
    codes: frozenset[str]
    signs: dict[str, str]
    units: dict[str, Codes]
    """By the singular of the last word of their names: "peso"."""
    owners: dict[str, set[str]]
    """By the words ahead of that: "mexican"."""


def by_sign(sign: str) -> Codes:
    """For "€", "C$", "Rs." or "SEK". Codes that are also words count only in capitals."""
    tables, key = _tables(), sign.lower().replace(" ", "")
    key = key if key in tables.signs else key.removesuffix(".")
    if key in _UNIT_SIGNS:
        return tables.units[_UNIT_SIGNS[key]]
    if key in tables.signs:
        return (tables.signs[key],) if sign != "r" else ()
    code = key.upper()
    if code in tables.codes and (sign.isupper() or code in ("USD", "EUR", "GBP", "CHF", "INR")):
        return (code,)
    if re.fullmatch(r"\$[a-z]{2,3}", key):  # "$NZ"
        return by_sign(f"{key[1:]}$")
    if len(key) > 1 and key[-1] in "$¥£€":  # "COP$", "RMB¥", and a country's letters: "US$"
        named = by_sign(code[:-1]) or [each for each in tables.codes if each[:2] == code[:-1]]
        return tuple(each for each in named if fits_sign(each, key[-1]))
    return ()


def fits_sign(code: str, sign: str) -> bool:
    """Whether a currency is ever written with a sign, as pesos are with "$"."""
    units = {"$": ("dollar", "peso", "real"), "£": ("pound",)}.get(sign)
    return any(code in _tables().units[unit] for unit in units) if units else code in by_sign(sign)


def by_words(text: str) -> tuple[Codes, int]:
    """The currencies that a text starts by naming ("Egyptian pounds"), and the name's length."""
    tables = _tables()
    words = list(re.finditer(r"[^\W\d][\w.]*", re.split(r"[^\w. -]|\d", text)[0]))[:4]
    for count, word in enumerate(words):
        owner = " ".join(each[0].lower().replace(".", "") for each in words[:count])
        name = word[0].lower().rstrip(".")
        if name == "sterling" and owner in ("", "pound", "pounds"):
            return ("GBP",), word.end()
        if codes := tables.units.get(_unit(name)):
            if named := tables.owners.get(owner, set()).intersection(codes):
                return tuple(named), word.end()
            if not owner and (name in ("won", "rand") or name not in _ALSO_ENGLISH):
                return codes, word.end()
    return (), 0


def by_owner(word: str) -> Codes:
    """For "5 mln Canadian", which leaves the dollars out."""
    return tuple(set(_tables().units["dollar"]) & _tables().owners.get(word.lower(), set()))


def choose(codes: Codes, quote: str, opening: str = "") -> str | None:
    """The one that is meant, by the places that the quote or the page's opening names."""
    if len(codes) == 1:
        return codes[0]
    units = _tables().units
    usual = next((code for unit, code in _USUAL.items() if units[unit] == codes), None)
    if not codes or usual in ("USD", "EUR"):
        return usual
    named = [code for code in codes if _places(code).search(quote)]
    if len(named) == 1 and (not usual or _places(named[0]).search(quote[:_SUBJECT])):
        return named[0]
    named = named or [code for code in codes if _places(code).search(opening)]
    return usual if set(named) <= {usual} else None


def _unit(word: str) -> str:
    singular = word if word in _UNIT_SPELLINGS else word.removesuffix("s")
    return _UNIT_SPELLINGS.get(singular, singular)


@cache
def _countries() -> dict[str, list[str]]:
    """The countries of each currency that is in use, or was until the euro came."""
    from babel.core import get_global

    countries = defaultdict(list)
    for country, currencies in get_global("territory_currencies").items():
        for code, _, ended, is_tender in currencies:
            if (is_tender and not ended) or (code in _FORMER and code[:2] == country):
                countries[code].append(country)
    return dict(countries)


@cache
def _tables() -> _Tables:
    from babel import Locale
    from babel.numbers import get_currency_name

    units: dict[str, set[str]] = defaultdict(set, {"¥": {"JPY", "CNY"}})
    owners: dict[str, set[str]] = defaultdict(set)
    english = Locale("en")
    for code in _countries():
        for count in (1, 2):
            name = get_currency_name(code, count, english).lower().partition(" (")[0]
            *owner, unit = name.split()
            units[_unit(unit)].add(code)
            owners[" ".join(owner)].add(code)
        owners[english.territories.get(code[:2], "").lower()].add(code)
    for owner_name, code in _OWNERS.items():
        owners[owner_name].add(code)
    owners.pop("", None)
    symbols = english.currency_symbols.items()
    signs = {sign.lower(): code for code, sign in symbols if not sign[-1].isalpha()}
    return _Tables(
        frozenset(_countries()),
        signs | _SIGNS,
        {unit: tuple(sorted(codes)) for unit, codes in units.items()},
        dict(owners),
    )


@cache
def _places(code: str) -> re.Pattern[str]:
    """Finds a currency's country, its adjective or one of its large cities."""
    from babel.core import get_global

    zones = get_global("zone_territories").items()
    names = [owner.title() for owner, codes in _tables().owners.items() if code in codes]
    names += [zone.split("/")[-1].replace("_", " ") for zone, at in zones if at == code[:2]]
    names += _CITIES.get(code[:2], "").split()
    words = "|".join(re.escape(form) for name in names for form in (name, name.upper()))
    return re.compile(rf"\b(?:{words or code})\b")

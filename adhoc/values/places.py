"""The city, state and country that a place's name gives."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from anyascii import anyascii

_COUNTRY_NAMES = {
    "america": "US", "russia": "RU", "turkey": "TR", "korea": "KR", "holland": "NL",
    "ivory coast": "CI", "brunei": "BN", "palestine": "PS", "macau": "MO", "west germany": "DE",
    "prc": "CN", "republic of ireland": "IE", "us": "US", "usa": "US", "uk": "GB", "britain": "GB",
    "great britain": "GB", "uae": "AE",
}  # fmt: skip
# Newspapers' abbreviations, and English names that ISO 3166-2 gives in another form.
_STATE_NAMES = {
    "ala": "US-AL", "ariz": "US-AZ", "ark": "US-AR", "calif": "US-CA", "colo": "US-CO",
    "conn": "US-CT", "del": "US-DE", "fla": "US-FL", "ill": "US-IL", "ind": "US-IN",
    "kan": "US-KS", "mass": "US-MA", "mich": "US-MI", "minn": "US-MN", "miss": "US-MS",
    "mont": "US-MT", "neb": "US-NE", "nev": "US-NV", "okla": "US-OK", "ore": "US-OR",
    "penn": "US-PA", "tenn": "US-TN", "tex": "US-TX", "wash": "US-WA", "wva": "US-WV",
    "wis": "US-WI", "wyo": "US-WY", "ont": "CA-ON", "washington state": "US-WA",
    "new york state": "US-NY", "england": "GB-ENG", "scotland": "GB-SCT", "wales": "GB-WLS",
    "northern ireland": "GB-NIR", "bavaria": "DE-BY", "saxony": "DE-SN", "catalonia": "ES-CT",
}  # fmt: skip
_FEDERATIONS = ("US", "CA", "AU", "IN")
"""Countries whose states are commonly written without them; the first has a shared code."""
_NO_CITY = re.compile(
    r"\d|^(?:north|south|east|west|central|latin)(?:ern|east|west)*(?:ern)? (?:america|asia)"
    r"|^(?:northern|southern|eastern|western|central) |\b(?:europe|asia|africa|americas|oceania"
    r"|middle east|midwest|scandinavia|caribbean|pacific|emea|silicon valley|county|region|area"
    r"|province|coast|street|avenue|road|worldwide|and)\b"
)


class PlaceParts(NamedTuple):
    city: str | None = None
    state: str | None = None
    country: str | None = None


@lru_cache(maxsize=1 << 14)
def place_parts(text: str) -> PlaceParts:
    """Read from the right. A part that is not written, or implied by the state, stays None."""
    parts = [part.strip() for part in text.split(",") if _key(part)]
    if not parts:
        return PlaceParts()
    last = _key(parts[-1])
    if last == "georgia":  # a state and a country
        if len(parts) == 1:
            return PlaceParts()
        if _key(parts[-2]) in ("tbilisi", "batumi", "kutaisi"):
            return PlaceParts(parts[-2], None, "Georgia")
    elif len(parts) == 1 and last in ("new york", "new york city", "nyc"):
        return PlaceParts("New York", "New York", "United States")
    elif len(parts) == 1 and last == "washington":  # a city and a state
        return PlaceParts(country="United States")

    country = None if last == "georgia" else _countries().get(last)
    if country:
        parts.pop()
    state = None
    if parts and (known := _state(_key(parts[-1]), country, follows_city=len(parts) > 1)):
        state, country = known
        parts.pop()
    parts = [part for part in parts if not _NO_CITY.search(_key(part))]
    if len(parts) > 1 and country and not state:
        state = parts.pop()
    city = (parts[-1] if state else parts[0]) if parts else None
    return PlaceParts(city, state, _country_name(country) if country else None)


def is_country(text: str) -> bool:
    """Not for Georgia, which is as often the state."""
    return (key := _key(text)) in _countries() and key != "georgia"


def _key(text: str) -> str:
    """Without case, accents, punctuation, an article or a ZIP code."""
    text = re.sub("[.'`]", "", anyascii(text).lower()).replace("&", " and ")
    text = " ".join("st" if word == "saint" else word for word in re.findall(r"\w+", text))
    return re.sub(r"^the | \d{5}(?: \d{4})?$", "", text)


def _state(key: str, country: str | None, follows_city: bool) -> tuple[str, str] | None:
    for name, code in _states().get(key, ()):
        # Alone, "LA" is no state.
        if country in (None, code) and (follows_city or len(key) > 2):
            return name, code
    return None


@cache
def _countries() -> dict[str, str]:
    import pycountry

    return _COUNTRY_NAMES | {
        _key(getattr(country, field)): country.alpha_2
        for country in pycountry.countries
        for field in ("name", "official_name", "common_name")
        if field in dict(country)
    }


@cache
def _country_name(code: str) -> str:
    import pycountry

    fields = dict(pycountry.countries.lookup(code))
    return str(fields.get("common_name") or fields["name"])


@cache
def _states() -> dict[str, list[tuple[str, str]]]:
    """A state's name and its country's code, by the keys of its spellings."""
    import pycountry

    names = {state.code: state.name.partition(" [")[0] for state in pycountry.subdivisions}
    spellings = list(_STATE_NAMES.items())
    for country in _FEDERATIONS:
        for code in (code for code in names if code.startswith(country)):
            spellings.append((_key(names[code]), code))
            if country != "IN":
                spellings.append((code[3:].lower(), code))
    states: dict[str, list[tuple[str, str]]] = {}
    for key, code in spellings:
        states.setdefault(key, []).append((names[code], code[:2]))
    return states

"""The entity that a name from a user stands for."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from adhoc.model.name_link import LinkKind
from adhoc.model.relation import ColumnType
from adhoc.names.keys import COMMON_WORDS, company_parts, name_key, spelling_key, word_set
from adhoc.names.search_names import untagged
from adhoc.names.short_names import (
    adds_division,
    adds_little,
    adds_trade,
    ascii_forms,
    without_wares,
    words,
)
from adhoc.values.places import PlaceParts, place_parts

_NO_NAMES = COMMON_WORDS | word_set("all company name na none other subtotal test total unknown")
"""Words that lists hold, and that are short for no company."""
_ABBREVIATIONS = {
    "assoc": "associates", "bros": "brothers", "cos": "companies", "grp": "group",
    "hldg": "holding", "hldgs": "holdings", "inds": "industries", "intl": "international",
    "labs": "laboratories", "mfg": "manufacturing", "natl": "national", "svcs": "services",
    "sys": "systems", "tech": "technologies",
}  # fmt: skip
_FORM_COUNTRIES = {"United States": "United States of America", "Czechia": "Czech Republic"}
"""The countries that the data on legal forms calls otherwise than the data on places."""


@dataclass(frozen=True, slots=True)
class KnownName:
    """One spelling of an entity."""

    spelling: str
    key: str
    shown: str
    kind: LinkKind | None = None
    contested: bool = False
    """A source gives it to this entity, but it may as well be another's."""
    local: bool = False
    """Only local corpora give it, or its link."""


@dataclass(frozen=True, slots=True)
class FittingEntities:
    entities: Mapping[str, str]
    """The key and shown name of each entity that fits."""
    guessed: bool = False
    exact: bool = False
    """A source gives this very spelling."""


@lru_cache(maxsize=1 << 16)
def readings(name: str) -> tuple[str, ...]:
    """The spellings under which a user's name may be known, the likeliest first."""
    bare = untagged(name)[0]
    spelled_out = " ".join(_ABBREVIATIONS.get(w.strip(".,").lower(), w) for w in bare.split())
    return tuple(dict.fromkeys([bare, *sorted(ascii_forms(bare)), spelled_out]))


def fitting(
    name: str, known: Collection[KnownName], seats_of: Callable[[str], Iterable[str]]
) -> FittingEntities:
    """`known` has the names with the stem of one of its readings, also but for their wares.

    `seats_of` gives the places at which the entity with a key is said to be based.
    """
    spelling = spelling_key(ColumnType.COMPANY, name)
    own = [each for each in known if not each.contested]
    if same := [k for k in own if spelling_key(ColumnType.COMPANY, k.spelling) == spelling]:
        return FittingEntities(_entities(same), exact=True)
    spellings, tag = readings(name), untagged(name)[1]
    keys = {name_key(ColumnType.COMPANY, each) for each in spellings}
    known = _of_its_country(spellings[0], known)
    equal = [k for k in known if name_key(ColumnType.COMPANY, k.spelling) in keys]
    stated = [k for k in equal if not k.contested] or equal
    if equal and not tag:
        return FittingEntities(_entities(stated))
    alike = [
        k for k in known for each in spellings if not k.contested and _resembles(each, k.spelling)
    ] or [k for k in known if not k.contested and _adds_wares(spellings[0], k.spelling)]
    if tag and (place := place_parts(tag)) != PlaceParts():
        verdicts = {
            key: _is_based_in(place, [k for k in own if k.key == key], seats_of(key))
            for key in _entities([*equal, *alike])
        }
        for group in (stated, equal, alike):
            if there := [k for k in group if verdicts[k.key]]:
                return FittingEntities(_entities(there), guessed=group is alike)
        stated, alike = ([k for k in g if verdicts[k.key] is None] for g in (stated, alike))
        if place.state:  # whoever is this exact knows of a namesake
            stated, alike = [k for k in stated if k.kind != LinkKind.SHORT], []
    if equal:
        return FittingEntities(_entities(stated))
    # "Tarn Ventures" is a rival of "Tarn Systems" for the name Tarn, but too weak a fit alone.
    is_close = not all(adds_division(spellings[0], k.spelling) for k in alike)
    return FittingEntities(
        _entities(alike) if is_close or len(_entities(alike)) > 1 else {}, guessed=True
    )


def _of_its_country(name: str, known: Collection[KnownName]) -> Collection[KnownName]:
    """A "Tarn AG" is no ticker, and not the Tarn that is known only as "Tarn Inc."."""
    if not (countries := company_parts(name).countries):
        return known
    formed = [(k.key, some) for k in known if (some := company_parts(k.spelling).countries)]
    foreign = {key for key, _ in formed} - {key for key, some in formed if some & countries}
    return [k for k in known if k.key not in foreign and k.kind != LinkKind.TICKER]


def _entities(names: Iterable[KnownName]) -> dict[str, str]:
    return {each.key: each.shown for each in names}


def _resembles(name: str, known: str) -> bool:
    short = min(words(name), words(known), key=len)
    if "".join(short) in _NO_NAMES:
        return False
    return adds_trade(name, known) or (adds_little(known, name) and not company_parts(known).forms)


def _adds_wares(name: str, known: str) -> bool:
    short = words(name)
    return without_wares(known) == " ".join(short) and "".join(short) not in _NO_NAMES


def _is_based_in(place: PlaceParts, names: list[KnownName], seats: Iterable[str]) -> bool | None:
    """By its seats, else by its legal forms. None if they do not tell."""
    verdicts = {_lies_in(place_parts(seat), place) for seat in seats}
    if True in verdicts:
        return True
    countries = frozenset().union(*(company_parts(each.spelling).countries for each in names))
    if place.country and countries:
        if _FORM_COUNTRIES.get(place.country, place.country) in countries:
            return True if place == PlaceParts(country=place.country) else None
        return False
    return False if False in verdicts else None


def _lies_in(seat: PlaceParts, place: PlaceParts) -> bool | None:
    """By the finest part that both have. A city may be a suburb of the one in the tag."""
    if seat.country and place.country and seat.country != place.country:
        return False
    for ours, theirs in zip(seat, place, strict=True):
        if theirs:
            return (ours or "").casefold() == theirs.casefold() or None
    return None

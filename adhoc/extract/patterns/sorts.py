"""What sort of name a value is by its words, and which sorts the seeds allow in a column."""

from collections import Counter
from collections.abc import Iterable
from enum import StrEnum, auto
from functools import lru_cache

from adhoc.extract.naming.runs import words_of
from adhoc.extract.naming.vocabulary import (
    NATIONALITIES,
    ORGANISATIONS,
    ROYAL_TITLES,
    THINGS,
    TITLES,
)
from adhoc.extract.patterns.arguments import LONGEST_NAME
from adhoc.model.relation import ColumnType
from adhoc.names.keys import LEGAL_FORMS
from adhoc.values.places import is_country, place_parts

MOST = 0.7
"""The share of the seeds that makes a rule, so that a wrong one breaks none."""
RARE = 0.2
# fmt: off
AREAS = frozenset({
    "canton", "coast", "county", "department", "duchy", "empire", "island", "islands", "kingdom",
    "lake", "mountains", "ocean", "peninsula", "prefecture", "province", "region", "river", "sea",
    "state", "territory",
})
_PARTS = frozenset({
    "central", "eastern", "greater", "lower", "mount", "northern", "southern", "upper", "western",
})
# fmt: on
_ROYAL = ROYAL_TITLES - {"saint", "st"}


class Sort(StrEnum):
    """What the words of a name say that it is."""

    COUNTRY = auto()
    STATE = auto()
    ORGANISATION = auto()
    THING = auto()  # a river, a stadium, an award
    PERSON = auto()  # a post, or a name with one
    PEOPLE = auto()  # a nationality
    NUMBER = auto()
    CAPITALS = auto()
    PLAIN = auto()


LISTED = ((Sort.COUNTRY,), (Sort.STATE,))
"""The sorts of a column whose every value is on a list, and so needs no other check."""

_USUAL = {
    ColumnType.COMPANY: {Sort.PLAIN, Sort.CAPITALS, Sort.ORGANISATION},
    ColumnType.PERSON: {Sort.PLAIN},
    ColumnType.PLACE: {Sort.PLAIN},
    ColumnType.TEXT: {Sort.PLAIN},
}


@lru_cache(maxsize=1 << 16)
def sort_of(name: str) -> Sort:
    if is_country(name):
        return Sort.COUNTRY
    words, place = words_of(name), place_parts(name)
    if place.state and not place.city:
        return Sort.STATE
    # "University of Oslo" is named by its first part.
    head = words[words.index("of", 1) - 1] if "of" in words[1:] else words[-1]
    if head in ORGANISATIONS and (len(words) > 1 or head not in LEGAL_FORMS):
        return Sort.ORGANISATION
    if head in TITLES or words[0] in TITLES or words[0] in _ROYAL:
        return Sort.PERSON
    if head in THINGS or head in AREAS or words[0] in AREAS or words[0] in _PARTS:
        return Sort.THING
    if words[0] in NATIONALITIES:
        return Sort.PEOPLE
    if name[0].isdigit():
        return Sort.NUMBER
    return Sort.CAPITALS if name.isupper() else Sort.PLAIN


def most_words(kind: ColumnType, seeds: Iterable[str]) -> int:
    """A longer run of capitals is more than one name, as a rule. Companies have long ones."""
    longest = max((len(seed.split()) for seed in seeds), default=LONGEST_NAME)
    return LONGEST_NAME if kind is ColumnType.COMPANY else longest + 2 * kind.is_entity


def sorts_for(kind: ColumnType, seeds: Iterable[str]) -> tuple[Sort, ...]:
    """The sorts that a column takes; none, which stands for any, for numbers or without seeds."""
    counts = Counter(map(sort_of, seeds))
    if kind not in _USUAL or not counts:
        return ()
    for sort in (Sort.COUNTRY, Sort.STATE, Sort.CAPITALS):
        if counts[sort] >= MOST * counts.total():
            return (sort,)
    common = {sort for sort, count in counts.items() if count >= max(2, RARE * counts.total())}
    return tuple(sorted(_USUAL[kind] | common))

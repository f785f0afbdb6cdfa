"""Whether a name can be a value of a column, by its type and by what the seeds are."""

from collections import Counter
from collections.abc import Iterable
from enum import StrEnum, auto
from functools import lru_cache

from adhoc.extract.naming.runs import words_of
from adhoc.extract.naming.vocabulary import NATIONALITIES, ORGANISATIONS, THINGS, TITLES
from adhoc.model.names import LEGAL_FORMS
from adhoc.model.places import place_parts
from adhoc.model.relation import ColumnType

MOST = 0.7
"""The share of the seeds that makes a rule, so that a wrong one breaks none."""
RARE = 0.2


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


_USUAL = {
    ColumnType.COMPANY: {Sort.PLAIN, Sort.CAPITALS, Sort.ORGANISATION},
    ColumnType.PERSON: {Sort.PLAIN},
    ColumnType.PLACE: {Sort.PLAIN},
    ColumnType.TEXT: {Sort.PLAIN, Sort.CAPITALS, Sort.NUMBER},
}


@lru_cache(maxsize=1 << 16)
def sort_of(name: str) -> Sort:
    words, place = words_of(name), place_parts(name)
    if place.country and not place.city:
        return Sort.STATE if place.state else Sort.COUNTRY
    # "University of Oslo" is named by its first part.
    head = words[words.index("of", 1) - 1] if "of" in words[1:] else words[-1]
    if head in ORGANISATIONS and (len(words) > 1 or head not in LEGAL_FORMS):
        return Sort.ORGANISATION
    if head in TITLES or words[0] in TITLES:
        return Sort.PERSON
    if head in THINGS:
        return Sort.THING
    if words[0] in NATIONALITIES:
        return Sort.PEOPLE
    if name[0].isdigit():
        return Sort.NUMBER
    return Sort.CAPITALS if name.isupper() else Sort.PLAIN


def sorts_for(kind: ColumnType, seeds: Iterable[str]) -> tuple[Sort, ...]:
    """The sorts that a column takes; none for a column of numbers, which takes any."""
    if kind not in _USUAL:
        return ()
    counts = Counter(map(sort_of, seeds))
    for sort in (Sort.COUNTRY, Sort.STATE, Sort.CAPITALS):
        if counts and counts[sort] >= MOST * counts.total():
            return (sort,)
    common = {sort for sort, count in counts.items() if count >= max(2, RARE * counts.total())}
    if kind is ColumnType.PLACE and not counts:
        common = {Sort.COUNTRY, Sort.STATE}
    return tuple(sorted(_USUAL[kind] | common))

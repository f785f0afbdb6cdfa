"""Short names that a page uses beside the long ones."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from adhoc.extract.naming.runs import Prose
from adhoc.extract.naming.vocabulary import NATIONALITIES, OWNER_FOLLOWS, OWNS
from adhoc.extract.naming.whole_names import is_organisation, name_before
from adhoc.model.name_link import LinkKind
from adhoc.names.keys import COMMON_WORDS
from adhoc.names.short_names import GENERAL_WORDS, TRADES, adds_little, adds_trade, remainder
from adhoc.values.places import place_parts

_LAST_WORDS = "|".join(sorted(GENERAL_WORDS | TRADES))
_LONG_NAME_ENDS = re.compile(rf" (?=[A-Z])(?i:{_LAST_WORDS})\b(?: [A-Z][a-z]+){{0,6}}")
_REST_OF_RUN = re.compile(r"(?: (?:& )?[A-Z]\w*| of(?= [A-Z])|, (?:Inc|LLC|Ltd)\b){1,6}")
_INSIDE_RUN = re.compile(r"[\w@/.-]$|[a-z,] [A-Z]\w* $")
_WORD_GOES_ON = re.compile(r"[\w-]|\.\w")
_MOST_NAMES = 200
"""Each is searched for in the whole page."""


class StatedName(NamedTuple):
    name: str
    other: str
    kind: LinkKind
    position: int


def short_names_in(prose: Prose) -> Iterator[StatedName]:
    """As "Tarn" is on a page that also has "Tarn Technologies", unless it is another company."""
    text = prose.text
    for long in _long_names(text):
        parts = long.split()
        starts = (" ".join(parts[:count]).rstrip(",") for count in range(1, len(parts)))
        short = next((start for start in starts if adds_trade(start, long)), "")
        if len(short) < 2 or not can_be_short_name(short):
            continue
        position = first_alone(text, short)
        if position is None or prose.uses_in_lower_case(short.lower()):
            continue
        alone = [start for start, rest in uses_of(text, short) if not rest]
        owners = [at for at in alone if _is_its_owner(prose, at, short)]
        is_doubtful = any(OWNS.search(text, max(0, at - 45), at + len(short) + 30) for at in alone)
        if owners and not adds_little(short, long):
            yield StatedName(long, short, LinkKind.RELATED, owners[0])
        elif not (owners or is_doubtful or _starts_another(text, short, long)):
            yield StatedName(long, short, LinkKind.SHORT, position)


def can_be_short_name(name: str) -> bool:
    """Where "Norway" stands alone, it is not Norway Airlines."""
    is_region = any(place_parts(name)[1:]) and not place_parts(name).city
    return not is_region and name.lower() not in COMMON_WORDS | NATIONALITIES


def uses_of(text: str, name: str) -> Iterator[tuple[int, str]]:
    """Where a name starts a run of capitalised words, and that run's other words."""
    start = -1
    while (start := text.find(name, start + 1)) >= 0:
        end = start + len(name)
        is_inside = _INSIDE_RUN.search(text, max(0, start - 30), start)
        if not is_inside and not _WORD_GOES_ON.match(text, end):
            yield start, rest[0] if (rest := _REST_OF_RUN.match(text, end)) else ""


def first_alone(text: str, name: str) -> int | None:
    return next((start for start, rest in uses_of(text, name) if not rest), None)


def _long_names(text: str) -> list[str]:
    names: tuple[str, ...] = ()
    for found in _LONG_NAME_ENDS.finditer(text):
        if len(names) == _MOST_NAMES:
            break
        if not text.endswith(names, 0, found.end()) and (name := name_before(text, found.end())):
            names += (name.text,)
    return list(names)


def _is_its_owner(prose: Prose, position: int, short: str) -> bool:
    """Not in "Gull Boats is a subsidiary of Tarn", which says nothing of Tarn Motors."""
    text, start = prose.text, max(0, position - 120)
    if not OWNER_FOLLOWS.search(text, start, position):
        return False
    apposition = max(text.rfind(f", {article} ", start, position) for article in ("a", "an", "the"))
    owned = name_before(text, apposition) if apposition > 0 else None
    owned = owned or prose.sentences_before(position)[0].subject
    return owned is None or owned.text.startswith(short)


def _starts_another(text: str, short: str, long: str) -> bool:
    names = {short + rest for _, rest in uses_of(text, short) if rest}
    return any(
        is_organisation(name) and remainder(long, name) is None and not adds_little(name, long)
        for name in names
    )

"""Short names that a page uses beside the long ones."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from adhoc.extract.naming.runs import Prose, WordRun, core
from adhoc.extract.naming.vocabulary import NATIONALITIES, OWNER_FOLLOWS, OWNS
from adhoc.extract.naming.whole_names import is_organisation, name_before
from adhoc.model.name_link import LinkKind
from adhoc.names.keys import has_legal_form
from adhoc.names.short_names import (
    GENERAL_WORDS,
    TRADES,
    adds_little,
    adds_trade,
    is_generic,
    remainder,
)
from adhoc.names.titles import OFFICES
from adhoc.values.places import is_country, place_parts

_LAST_WORDS = "|".join(sorted(GENERAL_WORDS | TRADES))
_LONG_NAME_ENDS = re.compile(rf" (?=[A-Z])(?i:{_LAST_WORDS})\b(?: [A-Z][a-z]+){{0,6}}")
_REST_OF_RUN = re.compile(r"(?: (?:& )?[A-Z]\w*| of(?= [A-Z])|, (?:Inc|LLC|Ltd)\b){1,6}")
_INSIDE_RUN = re.compile(r"[\w@/.-]$|[a-z,] [A-Z]\w* $")
_WORD_GOES_ON = re.compile(r"[\w-]|\.\w")
_WORD = re.compile(r"[\w&-]+")
_OFFICER = re.compile(rf" (?i:{'|'.join(sorted(OFFICES))})\b.*")
_AS_A_PLACE = re.compile(r"\b(?:in|near) $")
_AS_OWNER = re.compile(
    rf"{OWNER_FOLLOWS.pattern}|\b(?:(?:acqui\w+|bought|purchased?) by|sold to) $"
)
_OWNER_SHARE = 0.2
"""Of a short name's uses. Fewer that look like an owner's are a matter of chance."""
_MOST_NAMES = 200
"""Each is searched for in the whole page."""


class StatedName(NamedTuple):
    name: str
    other: str
    kind: LinkKind
    position: int


def short_names_in(prose: Prose, own: str | None) -> Iterator[StatedName]:
    """As "Tarn" is on a page that also has "Tarn Technologies", unless it is another company.

    `own` is the company that the page is about.
    """
    text = prose.text
    for long in dict.fromkeys([*_long_names(text), *filter(None, [own])]):
        short = _shortened(long)
        alone = [start for start, rest in uses_of(text, short) if not rest] if short else []
        if not alone or prose.uses_in_lower_case(short.lower()) or not can_be_short_name(short):
            continue
        if long in prose.title and text.count(long) <= text.count(prose.title):
            continue  # a headline's capitals hide where its name ends
        is_slight = adds_little(short, long)
        owners = [at for at in alone if _is_owner_of(long, prose, at)]
        is_doubtful = (
            any(OWNS.search(text, max(0, at - 45), at + len(short) + 30) for at in alone)
            or all(_AS_A_PLACE.search(text, max(0, at - 6), at) for at in alone)
            # A page shortens a name once it has given it. Before that, it means the parent.
            or (alone[0] < text.find(long) and not (is_slight or long == own))
        )
        if owners and not is_slight:
            yield StatedName(long, short, LinkKind.RELATED, owners[0])
        elif not (owners or is_doubtful or _starts_another(text, short, long)):
            yield StatedName(long, short, short_kind(prose, short, long), alone[0])


def short_kind(prose: Prose, short: str, long: str) -> LinkKind:
    """On a page with an Ida Tarn, it takes a fact to tell that "Tarn" is Tarn Foods."""
    runs = prose.with_word(core(short)[-1])
    is_surname = any(run.text.endswith(f" {short}") for run in runs)
    return LinkKind.OPENING if is_surname and not adds_little(short, long) else LinkKind.SHORT


def openings_in(prose: Prose, own: str | None) -> Iterator[StatedName]:
    """The first words of a name where they stand alone or in the headline, whatever the rest is.

    They may be anything, so it is left to the page's facts to say that they name a company.
    """
    text = prose.text
    alone: dict[str, list[WordRun]] = defaultdict(list)
    longer: dict[str, list[WordRun]] = defaultdict(list)
    for run in prose.runs:
        if prose.is_whole(run):
            alone[run.text].append(run)
        start = run.text
        while start := start.rpartition(" ")[0].removesuffix(","):
            longer[start].append(run)
    headline = "" if prose.defines_heading else f" {' '.join(_WORD.findall(prose.title.upper()))} "
    headed = {name for name in longer if f" {name.upper()} " in headline}
    headed -= {name for name in headed if prose.uses_in_lower_case(name.lower())}
    for short in [name for name in longer if name in alone or name in headed][:_MOST_NAMES]:
        whole = (_OFFICER.sub("", run.text) for run in longer[short])
        names = [name for name in whole if remainder(short, name)]
        if not names or not can_be_short_name(short):
            continue
        first = longer[short][0]
        starts = [run.start for run in alone[short]] or [first.end]
        is_place = _AS_A_PLACE.search(text, max(0, starts[0] - 6), starts[0])
        as_owner = sum(bool(_AS_OWNER.search(text, max(0, at - 120), at)) for at in starts)
        if is_place or as_owner >= _OWNER_SHARE * len(starts):
            continue
        if own and remainder(short, own):
            long = own
        else:
            family = _family(_OFFICER.sub("", first.text), names)
            long = max(family, key=lambda name: (family.count(name), len(name)), default=short)
            others = set(names).difference(_family(max(family, key=len, default=short), names))
            if starts[0] <= first.start or any(map(is_organisation, others)):
                continue
        if not is_country(long.removeprefix(short)):
            yield StatedName(long, short, LinkKind.OPENING, starts[0])


def _family(name: str, names: list[str]) -> list[str]:
    """Those that are a start of the name, or that add little to it."""
    return [n for n in names if remainder(n, name) is not None or adds_little(name, n)]


def _shortened(long: str) -> str:
    """Its first words, if the others only tell its trade. Else empty."""
    parts = long.split()
    starts = (" ".join(parts[:count]).rstrip(",") for count in range(1, len(parts)))
    short = next((s for s in starts if adds_trade(s, long)), "")
    return short if len(short) > 1 else ""


def can_be_short_name(name: str) -> bool:
    """Where "Norway" stands alone, it is not Norway Airlines."""
    is_region = any(place_parts(name)[1:]) and not place_parts(name).city
    is_cut_off = name.rpartition(" ")[2] in ("of", "for", "and", "&")
    return not (is_region or is_cut_off or is_generic(name) or name.lower() in NATIONALITIES)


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


def story_subject(prose: Prose) -> str | None:
    """The subject of the first sentence, by the longer name with which the headline starts."""
    subject, title = prose.first_sentence.subject, prose.title.casefold()
    if subject is None:
        return None
    if has_legal_form(subject.text):
        return subject.text
    names = (
        run.text for run in prose.with_word(subject.words[0]) if remainder(subject.text, run.text)
    )
    return next((name for name in names if title.startswith(f"{name.casefold()} ")), None)


def _long_names(text: str) -> list[str]:
    names: tuple[str, ...] = ()
    for found in _LONG_NAME_ENDS.finditer(text):
        if len(names) == _MOST_NAMES:
            break
        if not text.endswith(names, 0, found.end()) and (name := name_before(text, found.end())):
            names += (name.text,)
    return list(names)


def _is_owner_of(long: str, prose: Prose, position: int) -> bool:
    """Whether the name at a position is said to own the company with the long name."""
    text, start = prose.text, max(0, position - 120)
    if not OWNER_FOLLOWS.search(text, start, position):
        return False
    apposition = max(text.rfind(f", {article} ", start, position) for article in ("a", "an", "the"))
    owned = name_before(text, apposition) if apposition > 0 else None
    owned = owned or prose.sentences_before(position)[0].subject
    return owned is not None and core(owned.text) == core(long)


def _starts_another(text: str, short: str, long: str) -> bool:
    names = {short + rest for _, rest in uses_of(text, short) if rest}
    return any(
        is_organisation(name) and remainder(long, name) is None and not adds_little(name, long)
        for name in names
    )

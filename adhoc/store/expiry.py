"""Takes a PRESENT value, such as a career's `current`, from a fact that may no longer hold."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

from adhoc.model.mention import Value
from adhoc.model.relation import Column, Relation, Role
from adhoc.model.tense import (
    foretells_leaving,
    is_called_former,
    is_news,
    is_present,
    without_speech,
)
from adhoc.names.keys import name_key
from adhoc.store.evidence import Evidence
from adhoc.store.merging import Merger, corrected_values
from adhoc.values.dates import stated_as_of

YEAR = timedelta(days=365)
LASTS = 5 * YEAR
"""About half of all officers have moved on after this long."""
UNDATED = (3 * YEAR, YEAR)
"""The most and the least age of an undated page in the present tense, beside a dated one."""

_AND = re.compile(r" and |&|/")
_TITLE = re.compile(
    r"\b(?:president|[es]?vp|(?:co)?founder|chief|c[efot]o|chair|director|officer|secretary"
    r"|treasurer|counsel|owner|partner|member)\b"
)
_TRIMMINGS = re.compile(r"^(?:(?:and|interim|acting|board|group|new|current) )+| of the board.*")


@dataclass(eq=False)
class Derived:
    """A fact's row, and the mentions that count for it."""

    row: dict[str, Value]
    mentions: list[Evidence]


@dataclass(frozen=True, slots=True)
class _Word:
    """A mention which says that a fact holds, and the days between which it spoke."""

    mention: Evidence
    earliest: date
    latest: date


def sole_posts(column: Column, text: Value) -> set[str]:
    """The SOLE values in "Chair, President and CEO". "CEO, Europe and Africa" has none."""
    if not text:
        return set()
    first, *others = (
        [name_key(column.type, title) for title in _AND.split(part) if title.strip()]
        for part in str(text).split(",")
    )
    if not all(titles and _TITLE.search(titles[0]) for titles in others):
        return set()
    held = {_TRIMMINGS.sub("", title) for titles in (first, *others) for title in titles}
    return held.intersection(name_key(column.type, each) for each in column.sole)


def present_column(relation: Relation) -> Column | None:
    return next((column for column in relation.columns if column.present), None)


def sole_column(relation: Relation) -> Column | None:
    return next((column for column in relation.columns if column.sole), None)


class Lapsing:
    """`facts` must hold every fact that has the keys, or one of the sole posts, of another."""

    def __init__(self, merger: Merger, column: Column, facts: Sequence[Derived]) -> None:
        self._merger, self._column, self._facts = merger, column, facts
        self._words = {fact: word for fact in facts if (word := self._last_word(fact))}

    def apply(self) -> None:
        """The value becomes NULL, not another: no page says that the fact has ended."""
        name = self._column.name
        claims = [fact for fact in self._facts if fact.row[name] == self._column.present]
        lapsed = [fact for fact in claims if not self._stands(fact)]
        for fact in filter(self._words.__contains__, claims):
            quoted = self._words[fact].mention
            fact.row |= {"url": quoted.url, "quote": quoted.quote, "published": quoted.published}
        for fact in lapsed:
            if name not in corrected_values(fact.mentions):
                fact.row[name] = None

    def _last_word(self, fact: Derived) -> _Word | None:
        column = self._column
        stating = (m for m in fact.mentions if m.values.get(column.name) == column.present)
        return max(
            filter(None, map(_recent_word, stating)),
            key=lambda word: (word.earliest, word.mention.confidence, -word.mention.id),
            default=None,
        )

    def _stands(self, fact: Derived) -> bool:
        if (word := self._words.get(fact)) is None or self._has_left(word):
            return False
        ends = self._ends.get(self._merger.keys(fact.mentions[0]), ())
        rivals = (other for post in self._posts(fact.row) for other in self._holders[post])
        return all(day and day < word.earliest for day in ends) and not any(
            self._displaces(other, fact) for other in rivals
        )

    def _has_left(self, word: _Word) -> bool:
        """By the quote's own words, which the extractor may have missed."""
        mention, relation = word.mention, self._merger.relation
        holder, column = str(mention.values[relation.keys[0].name]), sole_column(relation)
        post = column and mention.values.get(column.name)
        if post and is_called_former(mention.quote, holder, str(post)):
            return True
        is_old = _read_on(mention) - word.latest > YEAR
        return is_old and foretells_leaving(mention.quote, holder, _texts(mention))

    @cached_property
    def _ends(self) -> dict[int, list[date | None]]:
        """The days of facts like "she left Vantor", which name no post and so end them all."""
        columns = [c.name for c in self._merger.relation.columns if c.role is Role.NULLABLE_KEY]
        ends: dict[int, list[date | None]] = defaultdict(list)
        for fact in self._facts:
            is_over = fact.row[self._column.name] not in (None, self._column.present)
            if is_over and all(fact.row[name] is None for name in columns):
                ends[self._merger.keys(fact.mentions[0])] += map(_day_of, fact.mentions)
        return ends

    @cached_property
    def _holders(self) -> dict[tuple[str | None, ...], list[Derived]]:
        """Also those who have left since: their forerunners did not come back."""
        holders = defaultdict(list)
        for fact in self._words:
            for post in self._posts(fact.row):
                holders[post].append(fact)
        return holders

    def _posts(self, row: Mapping[str, Value]) -> Iterator[tuple[str | None, ...]]:
        merger = self._merger
        if column := sole_column(merger.relation):
            place = [merger.comparable(key, row) for key in merger.relation.keys[1:]]
            yield from ((*place, post) for post in sole_posts(column, row[column.name]))

    def _displaces(self, other: Derived, fact: Derived) -> bool:
        own, theirs = self._words[fact], self._words[other]
        holder = self._merger.relation.keys[0]
        names = {str(self._merger.comparable(holder, each.row)) for each in (other, fact)}
        if len(names) == 1 or own.earliest > theirs.latest:
            return False
        if theirs.earliest > own.latest:
            return True
        # In unknown order neither stands, unless one page names both or they may be one person.
        surnames = {name.rpartition(" ")[2] for name in names}
        is_over = other.row[self._column.name] != self._column.present
        return not is_over and len(surnames) > 1 and own.mention.page_url != theirs.mention.page_url


def _day_of(mention: Evidence) -> date | None:
    """The year that its sentence gives, else its page's date."""
    published = mention.published
    day = stated_as_of(without_speech(mention.quote), published)
    return published if day and published and day.year == published.year else day


def _recent_word(mention: Evidence) -> _Word | None:
    """None if the mention is old, or tells of a time that it does not name."""
    read_on, speaks_of_now = _read_on(mention), is_present(mention.quote, _texts(mention))
    if speaks_of_now and not mention.published and not is_news(mention.quote):
        return _Word(mention, read_on - UNDATED[0], read_on - UNDATED[1])
    day = (speaks_of_now and mention.published) or _day_of(mention)
    if day is None or read_on - day > LASTS:
        return None
    return _Word(mention, day, day if day == mention.published else date(day.year, 12, 31))


def _read_on(mention: Evidence) -> date:
    return date.fromisoformat(mention.seen[:10])


def _texts(mention: Evidence) -> list[str]:
    return [value for value in mention.values.values() if isinstance(value, str)]

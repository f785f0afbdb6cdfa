"""Takes a PRESENT value, such as a career's `current`, from a fact that may no longer hold."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

from adhoc.model.dates import stated_as_of
from adhoc.model.mention import Value
from adhoc.model.names import name_key
from adhoc.model.relation import Column, Relation, Role
from adhoc.model.tense import is_present, without_speech
from adhoc.store.evidence import Evidence
from adhoc.store.merging import Merger, corrected_values

LASTS = timedelta(days=5 * 365)
"""About half of all officers have moved on after this long."""
_LIST_GAP = re.compile(r"\s*(?:,? and |&|/|,(?=.*(?: and |&)))\s*")


@dataclass(eq=False)
class Derived:
    """A fact's row, and the mentions that count for it."""

    row: dict[str, Value]
    mentions: list[Evidence]


@dataclass(frozen=True, slots=True)
class _Word:
    """The last that was heard of a fact."""

    mention: Evidence
    day: date | None
    """None where an undated page speaks in the present tense."""

    def follows(self, day: date | None) -> bool:
        return bool(self.day and day and self.day > day)


def sole_posts(column: Column, text: Value) -> set[str]:
    """The SOLE values in "Chair, President and CEO". "CEO, Americas" has none."""
    parts = _LIST_GAP.split(str(text)) if text and column.sole else ()
    sole = {name_key(column.type, each) for each in column.sole}
    return sole.intersection(name_key(column.type, part) for part in parts)


def present_column(relation: Relation) -> Column | None:
    return next((column for column in relation.columns if column.present), None)


def sole_column(relation: Relation) -> Column | None:
    return next((column for column in relation.columns if column.sole), None)


class Lapsing:
    """`facts` must hold every fact that has the keys, or one of the sole posts, of another."""

    def __init__(self, merger: Merger, column: Column, facts: Sequence[Derived]) -> None:
        self._merger, self._column, self._facts = merger, column, facts

    def apply(self) -> None:
        """The value becomes NULL, not another: no page says that the fact has ended."""
        name = self._column.name
        claims = [fact for fact in self._facts if fact.row[name] == self._column.present]
        words = {
            f: word for f in claims if (word := self._last_word(f)) and not self._ended(f, word)
        }
        holders = defaultdict(list)
        for fact in words:
            for post in self._posts(fact.row):
                holders[post].append(fact)
        lapsed = {
            fact
            for rivals in holders.values()
            for fact in rivals
            if any(self._displaces(other, fact, words) for other in rivals)
        }
        for fact in claims:
            if word := words.get(fact):
                quoted = word.mention
                fact.row |= {"url": quoted.url, "quote": quoted.quote}
                fact.row["published"] = quoted.published
            if (not word or fact in lapsed) and name not in corrected_values(fact.mentions):
                fact.row[name] = None

    def _last_word(self, fact: Derived) -> _Word | None:
        column = self._column
        stating = (m for m in fact.mentions if m.values.get(column.name) == column.present)
        return max(
            filter(None, map(_recent_word, stating)),
            key=lambda word: (word.day or date.min, word.mention.confidence, -word.mention.id),
            default=None,
        )

    def _ended(self, fact: Derived, word: _Word) -> bool:
        """By "she left Vantor", which names no post and so ends them all."""
        ends = self._ends.get(self._merger.keys(fact.mentions[0]), ())
        return not all(word.follows(day) for day in ends)

    @cached_property
    def _ends(self) -> dict[int, list[date | None]]:
        columns = [c.name for c in self._merger.relation.columns if c.role is Role.NULLABLE_KEY]
        ends = defaultdict(list)
        for fact in self._facts:
            is_over = fact.row[self._column.name] not in (None, self._column.present)
            if is_over and all(fact.row[name] is None for name in columns):
                day = stated_as_of(str(fact.row["quote"]), _published(fact))
                ends[self._merger.keys(fact.mentions[0])].append(day)
        return ends

    def _posts(self, row: Mapping[str, Value]) -> Iterator[tuple[str | None, ...]]:
        merger = self._merger
        if column := sole_column(merger.relation):
            place = [merger.comparable(key, row) for key in merger.relation.keys[1:]]
            yield from ((*place, post) for post in sole_posts(column, row[column.name]))

    def _displaces(self, other: Derived, fact: Derived, words: Mapping[Derived, _Word]) -> bool:
        """Of two holders whose order is unknown, neither stands. One page may name both."""
        holder = self._merger.relation.keys[0]
        # "Bill Orr" and "William H. Orr" are two names, but hardly two holders.
        surnames = {str(self._merger.comparable(holder, f.row)).split()[-1] for f in (other, fact)}
        own, theirs = words[fact], words[other]
        is_shared = own.day == theirs.day and own.mention.page_url == theirs.mention.page_url
        return len(surnames) > 1 and not is_shared and not own.follows(theirs.day)


def _published(fact: Derived) -> date | None:
    published = fact.row["published"]
    return published if isinstance(published, date) else None


def _recent_word(mention: Evidence) -> _Word | None:
    """None if the mention is old, or tells of a time that it does not name."""
    texts = [value for value in mention.values.values() if isinstance(value, str)]
    if is_present(mention.quote, texts):
        day = mention.published
    elif (day := stated_as_of(without_speech(mention.quote), mention.published)) is None:
        return None
    elif mention.published and day.year == mention.published.year:
        day = mention.published
    read_on = date.fromisoformat(mention.seen[:10])
    return None if day and read_on - day > LASTS else _Word(mention, day)

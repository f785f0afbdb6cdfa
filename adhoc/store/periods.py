"""The time for which a mention speaks."""

import calendar
from datetime import date, timedelta
from typing import NamedTuple

from adhoc.model.mention import Value
from adhoc.store.evidence import Evidence

YEAR = timedelta(days=365)
_UNDATED_AGE = (3, 1)
"""The most and the least years of age of an undated page in the present tense."""


class Period(NamedTuple):
    """The first and last day on which something may have happened."""

    first: date
    last: date

    def is_before(self, other: "Period") -> bool:
        return self.last < other.first


def period_from(day: date, precision: Value) -> Period:
    if precision == "year":
        # A quarter has this precision too, and starts later in the year.
        return Period(day, date(day.year, 12, 31))
    if precision == "month":
        return Period(day, day.replace(day=calendar.monthrange(day.year, day.month)[1]))
    return Period(day, day)


def held_period(mention: Evidence) -> Period | None:
    """None unless its text or its page's date says when it held."""
    day = mention.held_on or (mention.published if mention.present else None)
    if day is None:
        return None
    # A month or a year is stored as its first day.
    is_day = day.day > 1 or day == mention.published
    return period_from(day, "day" if is_day else "month" if day.month > 1 else "year")


def likely_period(mention: Evidence) -> Period | None:
    """Also guesses at the age of an undated statement in the present tense."""
    if period := held_period(mention):
        return period
    if mention.added:
        return Period(mention.read_on, mention.read_on)
    if not (mention.present or mention.stated):
        return None
    if mention.published:
        return Period(mention.published, mention.published)
    first, last = (date(mention.read_on.year - age, 1, 1) for age in _UNDATED_AGE)
    return Period(first, last)

"""A sum of money that a later report revises, as when a bid is raised."""

from collections.abc import Iterable, Sequence
from datetime import date

from adhoc.model.columns import column_group
from adhoc.model.relation import Column, Relation
from adhoc.store.evidence import Evidence
from adhoc.store.support import is_sure, votes

_LEAST_CHANGE, _MOST_CHANGE = 1.03, 2.0
"""A smaller one is a rounding, and a larger one is more likely another figure."""
_CLEAR_LEAD = 4


def latest_sum(
    relation: Relation, column: Column, usual: list[Evidence], claims: Iterable[list[Evidence]]
) -> list[Evidence]:
    """The mentions of the sum that stands. Each claim has those of one sum; `usual` has most votes.

    The first bid often has the most reports, so only those since the new sum count against it.
    """
    reported = [(day, own) for own in claims if (day := _first_reported(relation, own))]
    for day, own in sorted(reported, key=lambda each: (each[0], votes(each[1]), _merit(each[1]))):
        is_later = (_first_reported(relation, usual) or date.max) < day
        is_backed = is_sure(own) and votes(usual) <= _CLEAR_LEAD * votes(own)
        since = [mention for mention in usual if (mention.published or date.max) >= day]
        is_change = _is_change(relation, column, usual[0], own[0])
        if is_later and is_backed and is_change and votes(since) < votes(own):
            usual = own
    return usual


def _merit(mentions: Sequence[Evidence]) -> tuple[object, ...]:
    return max(mention.merit for mention in mentions)


def _first_reported(relation: Relation, mentions: Sequence[Evidence]) -> date | None:
    """A mention in passing reports nothing new."""
    staged = [column.name for column in relation.columns if column.stages]
    days = (m.published for m in mentions if any(map(m.values.get, staged)))
    return min(filter(None, days), default=None)


def _is_change(relation: Relation, column: Column, one: Evidence, other: Evidence) -> bool:
    amount, currency, *_ = column_group(relation, column)
    low, high = sorted(float(str(each.values.get(amount, 0))) for each in (one, other))
    is_comparable = one.values.get(currency) == other.values.get(currency)
    return is_comparable and _LEAST_CHANGE * low < high < _MOST_CHANGE * low

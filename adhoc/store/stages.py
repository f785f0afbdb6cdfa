"""Which value of a STAGES column a fact has reached, by the dates of its events."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from itertools import chain

from adhoc.model.columns import column_group
from adhoc.model.relation import Column, ColumnType, Relation
from adhoc.store.evidence import Evidence
from adhoc.store.periods import Period, held_period, period_from
from adhoc.store.support import is_outvoted, is_sure, votes


def event_column(relation: Relation) -> Column | None:
    """The date of the event that the relation's stage names."""
    dates = [c for c in relation.columns if c.type is ColumnType.DATE and not c.as_of]
    return next((column for column in dates if column.first), dates[0] if dates else None)


def stage_ranks(column: Column) -> dict[str, int]:
    return {value: rank for rank, values in enumerate(column.stages) for value in values}


def reached(relation: Relation, column: Column, mentions: Sequence[Evidence]) -> list[Evidence]:
    """The mentions that report the fact's latest event. Empty if none gives a stage."""
    ranks = stage_ranks(column)
    by_value: dict[str, list[Evidence]] = defaultdict(list)
    for mention in mentions:
        if (value := str(mention.values.get(column.name))) in ranks:
            by_value[value].append(mention)
    if len(by_value) < 2:
        return list(chain(*by_value.values()))
    events = {
        value: _StageReports(relation, own)
        for value, own in by_value.items()
        if not is_outvoted(own, chain(*by_value.values()))
    }
    top = max(ranks[value] for value in events)
    value, *rivals = (value for value in column.stages[top] if value in events)
    for rival in rivals:
        if events[rival].overrules(events[value]):
            value = rival
    overruled = [e.period for v, e in events.items() if ranks[v] == top and v != value and e.period]
    reports, ended = events[value].since(max(overruled, default=None)), events[value].period
    if ended is None or value == column.stages[top][0]:
        return reports
    # The first value of a stage, such as "completed", is final. After another, it can start anew.
    for earlier in sorted((v for v in events if ranks[v] < top), key=lambda v: (-ranks[v], v)):
        again = [
            mention
            for mention in events[earlier].mentions
            if (period := _stated_period(relation, mention))
            and ended.is_before(period)
            and period.first <= (mention.published or mention.read_on)
        ]
        if again and is_sure(again):
            return again
    return reports


class _StageReports:
    """The mentions that give one value, and when it last happened."""

    def __init__(self, relation: Relation, mentions: list[Evidence]) -> None:
        self.mentions = mentions
        self._own = own = [
            _stated_period(relation, mention) or held_period(mention) for mention in mentions
        ]
        told = [Period(m.published, m.published) for m in mentions if m.published]
        self.period = max(list(filter(None, own)) or told, default=None)

    def since(self, other: Period | None) -> list[Evidence]:
        """Without the mentions that tell of an event before the other, if that leaves any."""
        last_days = (
            own.last if own else m.published
            for m, own in zip(self.mentions, self._own, strict=True)
        )
        pairs = zip(self.mentions, last_days, strict=True)
        return [m for m, day in pairs if not (other and day and day < other.first)] or self.mentions

    def overrules(self, other: "_StageReports") -> bool:
        if is_sure(self.mentions) != is_sure(other.mentions):
            return is_sure(self.mentions)
        if self.period and other.period:
            if self.period.is_before(other.period):
                return False
            if other.period.is_before(self.period):
                return True
        # "Bought" is said loosely of a deal that is only agreed, and "called off" never is.
        return 2 * votes(self.mentions) > votes(other.mentions)


def _stated_period(relation: Relation, mention: Evidence) -> Period | None:
    column = event_column(relation)
    if column is None or (day := mention.values.get(column.name)) is None:
        return None
    precision = mention.values.get(column_group(relation, column)[2])
    return period_from(date.fromisoformat(str(day)), precision)

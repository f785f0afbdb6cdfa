"""A fact's row, from its mentions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from adhoc.model.columns import SEED, column_group
from adhoc.model.mention import Value
from adhoc.model.relation import Column, ColumnType, Role
from adhoc.store.evidence import Evidence, corrected_values
from adhoc.store.merging import Merger, significant_digits
from adhoc.store.revisions import latest_sum
from adhoc.store.stages import event_column, reached, stage_ranks
from adhoc.store.support import confidence, source_count, votes

_TELLING_KEYS = (ColumnType.DATE, ColumnType.MONEY)
"""Mentions of one fact may differ in these, and agree in any other key."""


@dataclass(eq=False)
class DerivedFact:
    mentions: list[Evidence]
    """Those that count."""
    corrected: dict[str, Value]
    row: dict[str, Value] = field(default_factory=dict)
    givers: dict[str, Evidence] = field(default_factory=dict)
    """By detail, the mention that gave its value."""

    @property
    def id(self) -> int:
        return int(str(self.row["fact_id"]))

    def quote_from(self, mention: Evidence) -> None:
        self.row |= {"url": mention.url, "quote": mention.quote, "published": mention.published}


def derive_fact(merger: Merger, everyone: list[Evidence], counted: list[Evidence]) -> DerivedFact:
    """Fills all of the view's columns but last_changed. `everyone` is oldest first."""
    relation = merger.relation
    fact = DerivedFact(counted, corrected_values(everyone))
    status = next((column for column in relation.columns if column.stages), None)
    reports = _reports(merger, status, fact) if status else []
    for column in relation.columns:
        if column is status:
            giver = _first_report(merger, reports)
        elif column.stages:
            giver = _first_report(merger, reached(relation, column, counted))
        else:
            giver = _giver(merger, column, _tiers(merger, column, status, reports, counted))
        values = giver.values if giver else {}
        fact.row |= {name: values.get(name) for name in column_group(relation, column)}
        if giver and (column.role is Role.DETAIL or column.type in _TELLING_KEYS):
            fact.givers[column.name] = giver
        if column.first:
            stage, name = column.first
            at_stage = [m for m in counted if status and m.values.get(status.name) == stage]
            giver = _giver(merger, column, [at_stage])
            fact.row[name] = giver.values.get(column.name) if giver else None
            if giver and fact.row[name]:
                fact.givers[name] = giver
    fact.row |= fact.corrected
    if relation.learned:
        fact.row[SEED] = merger.is_seed(fact.row)
    fact.quote_from((status and fact.givers.get(status.name)) or _best(counted))
    fact.row |= {
        "confidence": confidence(counted),
        "sources": source_count(counted),
        "first_seen": everyone[0].seen,
        "fact_id": everyone[0].id,
    }
    return fact


def _best(mentions: Sequence[Evidence]) -> Evidence:
    return max(mentions, key=lambda mention: mention.merit)


def _reports(merger: Merger, status: Column, fact: DerivedFact) -> list[Evidence]:
    if status.name not in fact.corrected:
        return reached(merger.relation, status, fact.mentions)
    return [m for m in fact.mentions if m.values.get(status.name) == fact.corrected[status.name]]


def _first_report(merger: Merger, reports: list[Evidence]) -> Evidence | None:
    """An event is not news again when it is retold. A state holds as of its last report."""
    if any(column.as_of for column in merger.relation.columns):
        return max(reports, key=lambda m: (m.published or date.min, m.merit), default=None)
    return max(reports, key=lambda m: (date.max - (m.published or date.max), m.merit), default=None)


def _tiers(
    merger: Merger,
    column: Column,
    status: Column | None,
    reports: list[Evidence],
    mentions: list[Evidence],
) -> list[list[Evidence]]:
    """The groups of mentions that may give a column. A later one is asked if the others can't."""
    event = event_column(merger.relation)
    if status is None or event is None or not reports or column.role is Role.KEY:
        return [mentions]
    ranks = stage_ranks(status)
    opening = ranks[event.first[0]] if event.first else 0
    stages = [(ranks.get(str(m.values.get(status.name))), m) for m in mentions]
    if column is not event:
        return [[m for rank, m in stages if rank is None or rank >= opening], mentions]
    last = ranks.get(str(reports[0].values.get(status.name)), 0)
    announcements = [m for rank, m in stages if rank == opening and rank < last]
    in_passing = [m for rank, m in stages if rank is None]
    return [reports, announcements, in_passing, mentions if column.role is not Role.DETAIL else []]


def _giver(merger: Merger, column: Column, tiers: list[list[Evidence]]) -> Evidence | None:
    """The mention whose value the fact takes, with its text, currency or parts."""
    # Text that did not parse is shown only when no mention has a value.
    for names in ((column.name,), column_group(merger.relation, column)):
        for tier in tiers:
            if stating := [m for m in tier if any(m.values.get(n) is not None for n in names)]:
                if column.scope and _is_the_whole(merger, tier, stating):
                    return None
                return _elected(merger, column, [m for m in stating if m.added] or stating)
    return None


def _is_the_whole(merger: Merger, mentions: list[Evidence], of_a_part: list[Evidence]) -> bool:
    """A page often leaves out that a figure is a part's, so it takes many to outvote one."""
    scopes = [column.name for column in merger.relation.columns if column.scope]
    of_the_whole = [m for m in mentions if all(m.values.get(name) is None for name in scopes)]
    return any(m.added for m in of_the_whole) or votes(of_the_whole) > 2 * votes(of_a_part)


def _elected(merger: Merger, column: Column, stating: list[Evidence]) -> Evidence:
    if len(stating) == 1:
        return stating[0]
    if column.as_of:
        return max(stating, key=lambda m: (str(m.values[column.name]), m.merit))
    if column.role is Role.KEY and column.type is ColumnType.MONEY:
        return max(stating, key=lambda m: (significant_digits(m.values[column.name]), m.merit))
    backing: dict[str, list[Evidence]] = defaultdict(list)
    for mention in stating:
        backing[_claim(merger, column, mention)].append(mention)

    def strength(claim: str) -> tuple[object, ...]:
        # "2024" and "March 2024" do not contradict 3 March 2024: they vote for it too.
        agreeing = {claim, claim[:4], claim[:7]} if column.type is ColumnType.DATE else {claim}
        voters = [mention for other in agreeing for mention in backing.get(other, ())]
        latest = max(mention.published or date.min for mention in backing[claim])
        if column.role is not Role.DETAIL and column.type is not ColumnType.DATE:
            return -len(claim), votes(voters), claim
        return votes(voters), len(agreeing), any(m.stated for m in voters), latest, claim

    usual = backing[max(backing, key=strength)] if len(backing) > 1 else stating
    if column.type is ColumnType.MONEY and len(backing) > 1:
        usual = latest_sum(merger.relation, column, usual, backing.values())
    return _best(usual)


def _claim(merger: Merger, column: Column, mention: Evidence) -> str:
    """What a mention votes for. Those of one fact agree in a key, and differ in its spelling."""
    value = merger.comparable(column, mention.values) or ""
    if column.type is ColumnType.DATE:
        precision = mention.values.get(column_group(merger.relation, column)[2])
        return value[: {"year": 4, "month": 7}.get(str(precision))]
    return value if column.role is Role.DETAIL else str(mention.values.get(column.name))

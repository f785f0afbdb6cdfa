"""A fact's row, from its mentions."""

from collections import defaultdict
from datetime import date

from adhoc.model.columns import SEED, column_group
from adhoc.model.mention import Value
from adhoc.model.relation import Column, ColumnType, Relation, Role
from adhoc.store.evidence import Evidence
from adhoc.store.merging import Merger, corrected_values

_COPIED_QUOTE = 100
"""Two writers do not come to the same sentence of this many characters by themselves."""


def fact_row(merger: Merger, fact: list[Evidence], mentions: list[Evidence]) -> dict[str, Value]:
    """All of the view's columns but last_changed. `mentions` are those of the fact that count."""
    relation = merger.relation
    sources = _sources(mentions)
    row: dict[str, Value] = {}
    for column in relation.columns:
        names = column_group(relation, column)
        # Text that did not parse is shown only when no mention has a value.
        stating = [m for m in mentions if m.values.get(column.name) is not None] or [
            m for m in mentions if any(m.values.get(name) is not None for name in names)
        ]
        chosen = _choose(merger, column, stating, sources).values if stating else {}
        row |= {name: chosen.get(name) for name in names}
    row |= corrected_values(fact)
    if relation.learned:
        row[SEED] = merger.is_seed(row)

    quoted = max(mentions, key=lambda mention: (mention.confidence, -mention.id))
    if status := next((column for column in relation.columns if column.stages), None):
        quoted = _setter(relation, status, row[status.name], mentions) or quoted
    return row | {
        "confidence": max(mention.confidence for mention in mentions),
        "sources": len(set(sources.values())),
        "url": quoted.url,
        "quote": quoted.quote,
        "published": quoted.published,
        "first_seen": fact[0].seen,
        "fact_id": fact[0].id,
    }


def _recency(mention: Evidence) -> tuple[date, float, int]:
    return mention.published or date.min, mention.confidence, -mention.id


def _setter(
    relation: Relation, column: Column, status: Value, mentions: list[Evidence]
) -> Evidence | None:
    """A state holds as of its last report. An event is not news again when it is retold."""
    setting = [m for m in mentions if status and m.values.get(column.name) == status]
    if not setting or any(each.as_of for each in relation.columns):
        return max(setting, key=_recency, default=None)
    rivals = {value for stage in column.stages if status in stage for value in stage} - {status}
    denials = (_recency(m) for m in mentions if m.values.get(column.name) in rivals)
    denied = max(denials, default=None)
    since = [m for m in setting if denied is None or _recency(m) > denied] or setting
    return min(since, key=lambda m: (m.published or date.max, -m.confidence, m.id))


def _choose(
    merger: Merger, column: Column, stating: list[Evidence], sources: dict[int, int]
) -> Evidence:
    """The mention whose value the fact takes, with its text, currency or parts."""
    if len(stating) == 1:
        return stating[0]
    if column.as_of:
        return max(stating, key=lambda mention: str(mention.values[column.name]))
    if column.stages:
        stage = {value: rank for rank, values in enumerate(column.stages) for value in values}
        return max(stating, key=lambda m: (stage.get(str(m.values[column.name]), -1), _recency(m)))
    if column.role is not Role.DETAIL and column.type is not ColumnType.DATE:
        return stating[0]  # they agree, and the oldest spelling keeps the row as it was

    def claim(mention: Evidence) -> str:
        value = merger.comparable(column, mention.values) or ""
        if column.type is not ColumnType.DATE:
            return value
        precision = mention.values.get(column_group(merger.relation, column)[2])
        return value[: {"year": 4, "month": 7}.get(str(precision))]

    voters: dict[str, set[int]] = defaultdict(set)
    backing: dict[str, list[Evidence]] = defaultdict(list)
    for mention in stating:
        voters[claim(mention)].add(sources[mention.id])
        backing[claim(mention)].append(mention)

    def strength(value: str) -> tuple[int, int, tuple[date, float, int]]:
        # "2024" and "March 2024" do not contradict 3 March 2024: they vote for it too.
        agreeing = {value, value[:4], value[:7]} if column.type is ColumnType.DATE else {value}
        votes = set().union(*(voters.get(other, ()) for other in agreeing))
        return len(votes), len(agreeing), max(map(_recency, backing[value]))

    return backing[max(backing, key=strength)][0]


def _sources(mentions: list[Evidence]) -> dict[int, int]:
    """By mention, a number that is equal for one page, its copies and those that copy its quote."""
    parent = {mention.id: mention.id for mention in mentions}

    def root(member: int) -> int:
        while parent[member] != member:
            parent[member] = parent[parent[member]]
            member = parent[member]
        return member

    first: dict[tuple[str, str], int] = {}
    for mention in mentions:
        marks = [("page", mention.page_url), ("story", mention.story)]
        if len(mention.quote) >= _COPIED_QUOTE:
            marks.append(("quote", "".join(filter(str.isalnum, mention.quote.lower()))))
        for mark in marks:
            parent[root(mention.id)] = root(first.setdefault(mark, mention.id))
    return {member: root(member) for member in parent}

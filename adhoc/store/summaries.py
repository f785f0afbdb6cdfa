"""The views that SUMMARY IN declares, such as `companies`: one row for each company.

A fact's rank is worked out when the fact is derived, so that a view only has to take the highest.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date

from adhoc.model.columns import column_group, view_columns
from adhoc.model.errors import AdhocError
from adhoc.model.mention import Value
from adhoc.model.relation import SUMMARY_KEY, ColumnType, Relation, Summary
from adhoc.model.reserved import FIRST_SUMMARY_COLUMNS
from adhoc.store.database import identifier
from adhoc.store.evidence import Evidence
from adhoc.store.fact_tables import RANK, SUMMARY_URL, facts_table
from adhoc.store.merging import Merger
from adhoc.store.periods import held_period, likely_period
from adhoc.store.support import is_sure, source_count, votes
from adhoc.store.voting import DerivedFact

RIVAL = ""
"""The rank of a fact that is counted among the other values, but is never shown."""
_STATED, _GUESSED = "s", "g"
"""These end a rank. A labelled field beats prose of its own page whose time is only a guess."""
_IS_SURE, _YEAR, _IS_GIVEN = f"{RANK}[1] = '1'", f"{RANK}[3:6]", f"{RANK}[7:8] <> '00'"
"""Parts of a rank, in SQL. A value is given by the user or by a labelled field."""
_QUANTITIES = (ColumnType.INTEGER, ColumnType.MONEY)
_TIMES = (ColumnType.DATE, ColumnType.YEAR)
_QUANTITY_LASTS = 15
"""A figure that is this many years older than its page is the company's history."""
_MOST_SHRINKING = ((0, 1, 2), (20_000, 5, 10))
"""From a size, and within so many years, a whole is believed to shrink by at most this factor."""


def summary_cells(merger: Merger, summary: Summary, fact: DerivedFact) -> dict[str, Value]:
    """Its rank, which sorts as text, and the address to show. Empty unless it meets WHEN."""
    relation, row = merger.relation, fact.row
    wanted = relation.column(summary.columns[0][1])
    if row[wanted.name] is None or not _meets(merger, row):
        return {}
    mentions = [m for m in fact.mentions if _meets(merger, m.values)] or fact.mentions
    is_vouched = bool(fact.corrected) or any(mention.added for mention in mentions)
    # Undated prose does not make its own page's field any newer.
    with_field = {mention.url for mention in mentions if mention.stated}
    telling = [m for m in mentions if m.stated or held_period(m) or m.url not in with_field]
    days = [(_day(relation, summary, fact, mention), mention) for mention in telling]
    # A doubtful mention does not make an old, sure value the latest.
    dated = [(day, mention) for day, mention in days if day]
    dated = [(day, mention) for day, mention in dated if is_sure([mention])] or dated
    if not dated:
        return {RANK: RIVAL}
    day, latest = max(dated, key=lambda d: (d[0].year, d[1].stated, d[0], d[1].merit))
    age = (latest.published or latest.read_on).year - day.year
    if wanted.type in _QUANTITIES and day > date.min and age > _QUANTITY_LASTS and not is_vouched:
        return {RANK: RIVAL}
    has_city = wanted.parts and (is_vouched or row[column_group(relation, wanted)[1]] is not None)
    # A symbol changes seldom, so one page alone does not replace one that several give.
    is_confirmed = wanted.symbol and (is_vouched or latest.stated or source_count(mentions) > 1)
    rank = (
        f"{is_vouched or is_sure(mentions):d}{has_city or is_confirmed:d}{day.year:04}"
        f"{is_vouched:d}{latest.stated:d}{day}{votes(mentions):015.6f}"
    )
    is_guessed = day > date.min and not (is_vouched or held_period(latest))
    rank += _STATED if latest.stated else _GUESSED if is_guessed else ""
    return {RANK: rank, SUMMARY_URL: latest.url}


def _meets(merger: Merger, values: Mapping[str, Value]) -> bool:
    for name, needed in merger.relation.summary_needs:
        column = merger.relation.column(name)
        expected = merger.comparable(column, {name: needed})
        is_post = column.sole and expected in merger.sole_posts(values)
        if merger.comparable(column, values) != expected and not is_post:
            return False
    return True


def _day(relation: Relation, summary: Summary, fact: DerivedFact, mention: Evidence) -> date | None:
    """When the value held: date.min if time does not matter, and None if it is an unknown past."""
    if relation.column(summary.columns[0][1]).symbol:
        # By the year alone, so that a company's two listings are decided by their sources.
        period = likely_period(mention)
        return date(period.first.year, 1, 1) if period else date.min
    timed = [c for c in relation.columns if c.as_of]
    shown = [own for _, own in summary.columns[1:]]
    timed += [c for c in relation.columns if c.name in shown and c.type in _TIMES]
    if not timed or any(column.present for column in relation.columns):
        return date.min
    column = timed[0]
    if (value := (fact.corrected if column.as_of else fact.row).get(column.name)) is not None:
        return date(value, 1, 1) if isinstance(value, int) else date.fromisoformat(str(value))
    if period := likely_period(mention):
        # A figure for an unnamed year is for one that has ended, and loses to that year's own.
        return period.first if column.as_of else date(period.first.year - 2, 12, 31)
    return (mention.published or mention.read_on) if fact.corrected else None


def summary_views(relations: Iterable[Relation]) -> dict[str, str]:
    """The query of each summary, by its name."""
    givers: dict[str, list[tuple[Relation, Summary]]] = defaultdict(list)
    for relation in relations:
        if relation.summary:
            givers[relation.summary.view].append((relation, relation.summary))
    return {view: _query(view, own) for view, own in givers.items()}


def _query(view: str, givers: list[tuple[Relation, Summary]]) -> str:
    """An entity has one name in all views, so the names can be joined as text."""
    names, joins = [], []
    columns: dict[str, str] = {}
    owners: dict[str, str] = {}
    for number, (relation, summary) in enumerate(givers):
        table, key = identifier(facts_table(relation.name)), identifier(relation.summary_key.name)
        names.append(f"SELECT {key} AS {SUMMARY_KEY} FROM {table}{_listed(relation)}")
        shown = [identifier(own) for _, own in summary.columns]
        fields = ", ".join(f"c{i} := {own}" for i, own in enumerate([*shown, SUMMARY_URL]))
        fields_of_page = (
            f"SELECT ({key}, {SUMMARY_URL}) FROM {table} WHERE {RANK} LIKE '%{_STATED}'"
        )
        is_beaten = f"{RANK} LIKE '%{_GUESSED}' AND ({key}, {SUMMARY_URL}) IN ({fields_of_page})"
        facts = f"SELECT * FROM {table} WHERE {RANK} IS NOT NULL"
        if _counts_a_whole(relation, summary):
            least = _least_whole(key, shown[0])
            facts = f"SELECT *, {least} AS adhoc_least FROM {table} WHERE {RANK} IS NOT NULL"
            is_small = f"NOT {_IS_GIVEN} AND coalesce({shown[0]} < adhoc_least, false)"
            is_beaten = f"({is_beaten}) OR ({is_small})"
        joins.append(
            f"LEFT JOIN (SELECT {key} AS {SUMMARY_KEY}, {_rivals(relation, summary)} AS rivals,"
            f" arg_max(struct_pack({fields}), ({RANK}, {shown[0]}))"
            f" FILTER ({RANK} <> '{RIVAL}' AND NOT ({is_beaten})) AS best"
            f" FROM ({facts}) GROUP BY {key})"
            f" s{number} USING ({SUMMARY_KEY})"
        )
        values = [f"s{number}.best.c{i}" for i in range(len(shown) + 1)]
        values.append(f"CASE WHEN {values[0]} IS NULL THEN 0 ELSE s{number}.rivals END")
        for name, value in zip(summary.view_columns, values, strict=True):
            if (owner := owners.setdefault(name, relation.name)) != relation.name:
                raise AdhocError(
                    f"{owner} and {relation.name} would both give {view} a column called {name}."
                    " Give yours another name."
                )
            columns[name] = value
    order = dict.fromkeys([*(c for c in FIRST_SUMMARY_COLUMNS if c in columns), *columns])
    items = ", ".join(f"{columns[name]} AS {identifier(name)}" for name in order)
    return (
        f"SELECT {SUMMARY_KEY}, {items} FROM (SELECT DISTINCT {SUMMARY_KEY}"
        f" FROM ({' UNION ALL '.join(names)})) {' '.join(joins)}"
    )


def _counts_a_whole(relation: Relation, summary: Summary) -> bool:
    is_count = relation.column(summary.columns[0][1]).type is ColumnType.INTEGER
    return is_count and any(column.scope for column in relation.columns)


def _least_whole(key: str, count: str) -> str:
    """A count may be a part's without saying so, and a part is smaller than the whole."""
    bounds = (
        f"max({count}) FILTER ({_IS_SURE} AND {count} >= {size}) OVER (PARTITION BY {key} ORDER BY"
        f" try_cast({_YEAR} AS INTEGER) RANGE BETWEEN {years} PRECEDING AND 1 FOLLOWING) / {factor}"
        for size, years, factor in _MOST_SHRINKING
    )
    return f"greatest({', '.join(bounds)})"


def _listed(relation: Relation) -> str:
    """A fact about a person, such as any job at all, gives a company no row by itself."""
    is_own = relation.summary_key is relation.keys[0]
    return "" if is_own else f" WHERE {RANK} IS NOT NULL"


def _rivals(relation: Relation, summary: Summary) -> str:
    """Counts the other values. "Munich" is no rival of "Munich, Germany", nor of "Germany"."""
    wanted = relation.column(summary.columns[0][1])
    names = column_group(relation, wanted)[1:] if wanted.parts else [wanted.name]
    is_text = view_columns(relation)[wanted.name] == "VARCHAR"
    counts = (f"count(DISTINCT {'lower' * is_text}({identifier(name)}))" for name in names)
    return f"greatest({', '.join(counts)}, 1) - 1"

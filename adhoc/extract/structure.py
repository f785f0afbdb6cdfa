"""The facts that a page states in labelled fields, read by the relation's LABELS."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from adhoc.extract.records.cells import DATE, YEAR, Item, items_in, positions_in
from adhoc.extract.records.labels import Label, read_label
from adhoc.extract.records.subjects import table_subject
from adhoc.model.mention import Finding
from adhoc.model.page import Page, Record
from adhoc.model.relation import Column, ColumnType, Relation, Role
from adhoc.names.keys import name_key

_CONFIDENCE = 0.97
_LATER_ITEM = 0.02  # is taken off, so that a cell's first value is the one shown
_AMOUNTS = (ColumnType.INTEGER, ColumnType.MONEY)
_OF_OTHERS = re.compile(r"customer|client|supplier|vendor|forecast|budget|plan\b", re.IGNORECASE)
_CLEAN_YEAR = re.compile(rf"(?:FY ?)?{DATE.pattern}")
_WORD = re.compile(r"[^\W\d]{2}")
_MOST_ITEMS = 30


class _LabelledCell(NamedTuple):
    """A cell that is labelled as a column's."""

    cell: int
    label: Label
    rank: int
    """Its label's place in LABELS."""
    needs_currency: bool


_Matches = dict[str, list[_LabelledCell]]


class _StatedFact(NamedTuple):
    record: Record
    finding: Finding
    rank: int


def stated_findings(page: Page, relation: Relation) -> dict[Record, list[Finding]]:
    """Each record that is labelled as the relation's, with its facts. Its names are whole."""
    found: dict[Record, list[Finding]] = {}
    facts: list[_StatedFact] = []
    if not any(column.labels for column in relation.columns):
        return found
    implied = next((key for key in relation.keys if key.type is ColumnType.COMPANY), None)
    matcher = lru_cache(maxsize=None)(lambda labels, heading: _matches(relation, labels, heading))
    for record in page.records:
        matches = matcher(tuple(label for label, _ in record.cells), record.heading)
        missing = [key for key in relation.keys if key.name not in matches]
        if missing not in ([], [implied]) or len(missing) == len(relation.keys):
            continue
        given = {key.name: _subject(page, record, relation, matches) for key in missing}
        if all(given.values()):
            found[record] = []
            facts += _facts(relation, record, matches, given)
        elif len(record.cells) > 1:  # The extractor can still make something of a single field.
            found[record] = []
    for fact in _without_rivals(relation, facts):
        found[fact.record].append(fact.finding)
    return found


def _matches(relation: Relation, labels: Sequence[str], heading: str) -> _Matches:
    """'A > B' is B, where A is in the heading or is another cell's label. 'B $' is B in money."""
    cells = [read_label(label) for label in labels]
    around = {*(cell.name for cell in cells), *re.findall(r"\w+", heading.lower())}
    matches: _Matches = defaultdict(list)
    for column in relation.columns:
        for rank, text in enumerate(column.labels):
            condition, _, name = text.rpartition(" > ")
            if not condition or read_label(condition).name in around:
                wanted = read_label(name)
                known = {match.cell for match in matches.get(column.name, ())}
                for index, cell in enumerate(cells):
                    if cell.name == wanted.name and index not in known:
                        matches[column.name].append(
                            _LabelledCell(index, cell, rank, bool(wanted.currency))
                        )
    return dict(matches)


def _subject(page: Page, record: Record, relation: Relation, matches: _Matches) -> str:
    """Empty for a row that begins by naming something else, such as a plant or a brand."""
    if record.about:
        return record.about
    understood = {match.cell for each in matches.values() for match in each}
    first = min(matches[key.name][0].cell for key in relation.keys if key.name in matches)
    for index, (label, value) in enumerate(record.cells[:first]):
        if index not in understood and label != "Period" and _WORD.search(DATE.sub("", value)):
            return ""
    return table_subject(page.subject, page.title, record.heading)


def _facts(
    relation: Relation, record: Record, matches: _Matches, given: dict[str, str]
) -> Iterator[_StatedFact]:
    keys = [key for key in relation.keys if key.name in matches]
    if any(key.type in _AMOUNTS for key in keys) and _OF_OTHERS.search(record.heading):
        return
    others = [column for column in relation.columns if column.role is not Role.KEY]
    if not given:  # In a list of companies, a place is the company's own and limits nothing.
        others = [c for c in others if not (c.scope and c.type is ColumnType.PLACE)]
    dates = {c.name for c in others if c.as_of or c.type is ColumnType.YEAR}
    can_end = any(column.present for column in others)
    # The remarks that matter stand by the last key that is not a company.
    main = max(range(len(keys)), key=lambda n: (keys[n].type is not ColumnType.COMPANY, n))
    choices = [_key_items(key, record, matches[key.name]) for key in keys]
    for number, chosen in enumerate(product(*choices)):
        match, item = chosen[main]
        if item.has_ended and not can_end:
            continue
        spans = given | {key.name: each.value for key, (_, each) in zip(keys, chosen, strict=True)}
        for values in product(*(_detail(c, record, matches, match, item) for c in others)):
            details = {c.name: value for c, value in zip(others, values, strict=True) if value}
            present = not (record.past or item.has_ended or dates & details.keys())
            confidence = _CONFIDENCE - _LATER_ITEM * bool(number)
            yield _StatedFact(
                record, Finding(spans | details, confidence, present=present), match.rank
            )


def _key_items(
    key: Column, record: Record, matches: list[_LabelledCell]
) -> list[tuple[_LabelledCell, Item]]:
    """Only an amount may stand in several cells, as in one for each year."""
    items = [
        (match, item)
        for match in (matches if key.type in _AMOUNTS else matches[:1])
        for item in items_in(key, record.cells[match.cell][1], match.label, record.unit)
        if not match.needs_currency or read_label(item.value).currency
    ]
    if key.type is ColumnType.COMPANY and len(items) > 1 and len(record.cells) > 1:
        return []  # In a table, two lines may be two companies or one wrapped name.
    return items[:_MOST_ITEMS]


def _detail(
    column: Column, record: Record, matches: _Matches, key: _LabelledCell, item: Item
) -> list[str]:
    """Each value gives a fact, so an empty list rules the fact out. An empty text is NULL."""
    match = next(iter(matches.get(column.name, ())), None)
    is_shared = match is not None and match.cell == key.cell
    own = record.cells[match.cell][1] if match and not is_shared else None
    if column.as_of or column.type is ColumnType.YEAR:
        if own is not None and not _CLEAN_YEAR.fullmatch(own):
            return []  # "2025E", "Total"
        # The years beside a name say since when it holds.
        is_amount = bool(re.search(r"\d", item.value)) and not item.has_ended
        day = DATE.search(own or key.label.year or item.remark * is_amount)
        return [day[0] if column.as_of else re.findall(YEAR, day[0])[0]] if day else [""]
    if column.type is ColumnType.ENUM:
        return [_choice(column, own, item, record.past or item.has_ended)]
    if column.sole:
        label = record.cells[key.cell][0]
        return positions_in(own or item.remark or label * is_shared)
    if own is None or match is None:
        return [item.remark * is_shared]
    if column.scope and read_label(own).name in ("total", "group", "worldwide", "consolidated"):
        return [""]
    if column.type in _AMOUNTS:
        return [next((i.value for i in items_in(column, own, match.label, record.unit)), "")]
    return [" ".join(own.split()) if re.search(r"\w", own) else ""]


def _choice(column: Column, own: str | None, item: Item, has_ended: bool) -> str:
    words = re.sub(r"\W+", " ", f" {item.remark if own is None else own} ".lower())
    named = [choice for choice in column.choices if f" {choice.replace('_', ' ')} " in words]
    if column.present and has_ended:
        return next(choice for choice in reversed(column.choices) if choice != column.present)
    if own is not None:
        return named[0] if len(named) == 1 and " not " not in words else ""
    # "(year ended March 2024)" names the STATED value, and "(Q1 of fiscal year 2024)" another.
    return next((choice for choice in named if choice != column.stated), column.stated)


def _without_rivals(relation: Relation, facts: list[_StatedFact]) -> list[_StatedFact]:
    """One amount for each company and period.

    An infobox's or a tagged one beats a table's. Tables that disagree are about different things.
    """
    amounts = [key.name for key in relation.keys if key.type in _AMOUNTS]
    if not amounts:
        return facts
    dates = {column.name for column in relation.columns if column.as_of}
    groups: dict[object, list[_StatedFact]] = defaultdict(list)
    for fact in facts:
        subject = frozenset(
            (name, re.findall(YEAR, span)[0] if name in dates else name_key("company", span))
            for name, span in fact.finding.spans.items()
            if name not in amounts
        )
        groups[subject].append(fact)
    kept = []
    for group in groups.values():
        best = min(group, key=lambda fact: (not fact.record.about, fact.rank))
        peers = [fact.finding.spans for fact in group if fact.rank == best.rank]
        values = {(*(spans[name] for name in amounts),) for spans in peers}
        days = {(*(spans.get(name) for name in dates),) for spans in peers}
        if best.record.about or len(values) == 1:
            kept.append(best)
        elif len(days) == len(peers):  # several days of one year
            kept += [fact for fact in group if fact.rank == best.rank]
    return kept

"""Chooses and words what a profile's one page says.

A relation's place follows from its declaration. SUMMARY IN gives a key figure, REQUIRE ANY on a
lone key gives attributes, PRESENT gives posts, a date gives events, and the rest are lists.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from enum import Enum, auto

from adhoc.export.edit_marks import EditMarks
from adhoc.model.columns import column_group
from adhoc.model.plurals import counted
from adhoc.model.relation import Column, ColumnType, Relation
from adhoc.names.keys import name_key
from adhoc.session.evidence import Quote
from adhoc.session.profile import KINDS, KeyFigure, Profile, ProfileFact, SearchStatus, Section
from adhoc.session.readable import day_in_words, grouped, in_words, money

MOST_POSTS = 6
MOST_EVENTS = 10
MOST_LISTED = 6
NAMESAKES = "A person is known by name alone, so a namesake can match: check the quotes."
GAPS = {
    SearchStatus.NOT_FOUND: "Searched, and nothing found in these sources",
    SearchStatus.NOT_REACHED: "Unknown, since the search stopped before it was done",
    SearchStatus.FAILED: "Unknown, since searches or pages failed",
    SearchStatus.NOT_SEARCHED: "Unknown, since it was not searched",
}


class PagePart(Enum):
    FIGURES = auto()
    POSTS = auto()
    TIMELINE = auto()
    LIST = auto()


@dataclass(frozen=True)
class ProfileLine:
    """One line of the page."""

    label: str
    text: str
    note: str
    facts: Sequence[ProfileFact]

    @property
    def quotes(self) -> list[Quote]:
        return list({(q.url, q.quote): q for fact in self.facts for q in fact.quotes}.values())

    @property
    def marks(self) -> list[str]:
        return EditMarks.of([quote for fact in self.facts for quote in fact.quotes]).labels


@dataclass(frozen=True)
class LineGroup:
    part: PagePart
    heading: str
    lines: Sequence[ProfileLine]
    left_out: int = 0


def outline(profile: Profile) -> list[LineGroup]:
    by_part: dict[PagePart, list[ProfileFact]] = defaultdict(list)
    figures = []
    for section in profile.sections:
        if section.figure:
            figures.append(_key_figure(section.figure))
        if part := _part_of(section):
            by_part[part] += section.facts
    figures += (each for fact in by_part[PagePart.FIGURES] for each in _attributes(fact))
    groups = [
        LineGroup(PagePart.FIGURES, "Key figures", figures),
        *_posts(by_part[PagePart.POSTS]),
        _timeline(by_part[PagePart.TIMELINE]),
        *_lists(by_part[PagePart.LIST]),
    ]
    return [group for group in groups if group.lines]


def gaps(profile: Profile) -> list[tuple[str, list[str]]]:
    """Each reason for which something is missing, with what is."""
    missing: dict[SearchStatus, list[str]] = defaultdict(list)
    for section in profile.sections:
        relation = section.relation
        if relation.summary and section.lacks_figure:
            missing[section.gap].append(_figure_label(relation))
        part = _part_of(section)
        is_its_own = relation.keys[0].name in section.roles
        if not section.facts and part and (is_its_own or part is PagePart.POSTS):
            is_officers = part is PagePart.POSTS and not is_its_own
            missing[section.gap].append("officers" if is_officers else _subject(relation))
    return [(words, missing[status]) for status, words in GAPS.items() if missing[status]]


def notes(profile: Profile) -> list[str]:
    facts = (fact for section in profile.sections for fact in section.facts)
    is_personal = any(fact.relation.column(fact.role).type is ColumnType.PERSON for fact in facts)
    return [NAMESAKES] * is_personal


def in_full(fact: ProfileFact) -> str:
    """Dates and prices as the page wrote them, since a bare year is stored as 1 January."""
    parts = []
    for column in fact.relation.columns:
        written = f"{column.name}_text"
        is_written = written in column_group(fact.relation, column)
        if (value := fact.values[written if is_written else column.name]) is not None:
            parts.append(f"{column.name}: {value}")
    return "; ".join(parts)


def _part_of(section: Section) -> PagePart | None:
    """None for a relation of which only the key figure is shown."""
    relation = section.relation
    if _status_column(relation):
        return PagePart.POSTS
    if _event_date(relation) and not relation.require_any:
        return PagePart.TIMELINE
    if section.has_summary:
        return None
    return PagePart.FIGURES if len(relation.keys) == 1 else PagePart.LIST


def _status_column(relation: Relation) -> Column | None:
    return next((column for column in relation.columns if column.present), None)


def _event_date(relation: Relation) -> Column | None:
    return next((c for c in relation.columns if c.type is ColumnType.DATE and not c.as_of), None)


def _other_keys(fact: ProfileFact) -> list[Column]:
    return [key for key in fact.relation.keys if key.name != fact.role]


def _key_figure(figure: KeyFigure) -> ProfileLine:
    fact, summary = figure.fact, figure.fact.relation.summary
    assert summary
    column = fact.relation.column(summary.columns[0][1])
    settled = {fact.role, column.name, *(name for name, _ in fact.relation.summary_needs)}
    remarks = _details(fact, settled)
    remarks += [f"{counted(figure.rivals, 'other value')} found"] * bool(figure.rivals)
    label = _capital(_figure_label(fact.relation))
    return ProfileLine(label, _value(fact, column), ", ".join(remarks), [fact])


def _figure_label(relation: Relation) -> str:
    """In the spelling of WHEN, if that has the same word: CEO."""
    assert relation.summary
    spellings = {value.lower(): value for _, value in relation.summary.conditions}
    return in_words(spellings.get(relation.summary.name, relation.summary.name))


def _attributes(fact: ProfileFact) -> Iterator[ProfileLine]:
    for column in fact.relation.details:
        if text := _value(fact, column):
            # A number such as an age holds for the day of its page.
            day = fact.published if column.type is ColumnType.INTEGER else None
            note = f"reported {day_in_words(day, 'month')}" if day else ""
            yield ProfileLine(_capital(in_words(column.name)), text, note, [fact])


def _posts(facts: Sequence[ProfileFact]) -> Iterator[LineGroup]:
    """A person's page has their past posts too. A company's has no former officers."""
    by_heading: dict[str, list[ProfileFact]] = defaultdict(list)
    for fact in facts:
        types = [key.type for key in (fact.relation.column(fact.role), *_other_keys(fact))]
        is_officer = types == [ColumnType.COMPANY, ColumnType.PERSON]
        by_heading["Officers" if is_officer else _capital(_subject(fact.relation))].append(fact)
    for heading, own in by_heading.items():
        held: dict[tuple[str, int], list[ProfileFact]] = defaultdict(list)
        for fact in sorted(own, key=lambda fact: (_recency(fact), _rank(fact))):
            if heading != "Officers" or _recency(fact) < 2:
                other = ", ".join(_value(fact, key) for key in _other_keys(fact))
                held[other, _recency(fact)].append(fact)
        lines = [_post(other, same) for (other, _), same in held.items()]
        yield LineGroup(PagePart.POSTS, heading, lines[:MOST_POSTS], len(lines[MOST_POSTS:]))


def _recency(fact: ProfileFact) -> int:
    """0 if it holds today, 1 if that is not known, 2 if it has ended."""
    column = _status_column(fact.relation)
    assert column
    return {column.present: 0, None: 1}.get(fact.values[column.name], 2)


def _rank(fact: ProfileFact) -> tuple[int, int]:
    """The posts that SOLE names come first, in its order, and facts with no post come last."""
    for column in fact.relation.columns:
        if column.sole and (post := fact.values[column.name]):
            keys = [name_key(ColumnType.TEXT, each) for each in (*column.sole, post)]
            return 0, keys.index(keys[-1])
    return 1, 0


def _post(other: str, facts: Sequence[ProfileFact]) -> ProfileLine:
    relation, status = facts[0].relation, _status_column(facts[0].relation)
    assert status
    as_of = [column for column in relation.columns if column.as_of]
    skipped = {column.name for column in (*relation.keys, status, *as_of)}
    posts = dict.fromkeys(text for fact in facts for text in _details(fact, skipped))
    days = [fact.values[column.name] for fact in facts for column in as_of]
    day = max(filter(None, days), default=None)
    note = {
        0: f"as of {_as_of(day)}" if day else "",
        1: f"may have changed since {_as_of(day)}" if day else "may have changed",
        2: in_words(facts[0].values[status.name] or ""),
    }[_recency(facts[0])]
    return ProfileLine(other, ", ".join(posts), note, facts)


def _timeline(facts: Sequence[ProfileFact]) -> LineGroup:
    """Where there is no room for all, events of a kind that has a sum of money are kept."""

    def weight(fact: ProfileFact) -> tuple[bool, int, date]:
        has_money = any(column.type is ColumnType.MONEY for column in fact.relation.columns)
        return has_money, fact.sources, _when(fact)[0]

    kept = sorted(facts, key=weight, reverse=True)[:MOST_EVENTS]
    events = [_event(fact) for fact in sorted(kept, key=_when, reverse=True)]
    return LineGroup(PagePart.TIMELINE, "Timeline", events, len(facts) - len(kept))


def _when(fact: ProfileFact) -> tuple[date, str]:
    """The day to sort by, and its label. An undated event is placed by its report."""
    column = _event_date(fact.relation)
    assert column
    if day := fact.values[column.name]:
        return day, _value(fact, column)
    if fact.published:
        return fact.published, f"reported {day_in_words(fact.published, 'month')}"
    return date.min, "undated"


def _event(fact: ProfileFact) -> ProfileLine:
    relation, day = fact.relation, _event_date(fact.relation)
    assert day
    others = [
        _value(fact, key) if fact.role == relation.keys[0].name else _labelled(fact, key)
        for key in _other_keys(fact)
    ]
    stages = [column for column in relation.columns if column.stages]
    details = _details(fact, {column.name for column in (*relation.keys, *stages, day)})
    text = ": ".join(filter(None, [_capital(_subject(relation)), ", ".join(others + details)]))
    note = ", ".join(filter(None, (_value(fact, column) for column in stages)))
    return ProfileLine(_when(fact)[1], text, note, [fact])


def _lists(facts: Sequence[ProfileFact]) -> Iterator[LineGroup]:
    by_heading: dict[str, list[ProfileFact]] = defaultdict(list)
    for fact in facts:
        other = _other_keys(fact)[0].name
        is_telling = other not in KINDS and other.replace("_", "").isalpha()
        heading = _plural(in_words(other)) if is_telling else _subject(fact.relation)
        by_heading[_capital(heading)].append(fact)
    for heading, own in sorted(by_heading.items(), key=lambda item: -len(item[1])):
        items = [
            ProfileLine(
                "",
                ", ".join(_value(fact, key) for key in _other_keys(fact)),
                ", ".join(_details(fact, {key.name for key in fact.relation.keys})),
                [fact],
            )
            for fact in own[:MOST_LISTED]
        ]
        yield LineGroup(PagePart.LIST, heading, items, len(own) - len(items))


def _details(fact: ProfileFact, skipped: Collection[str]) -> list[str]:
    columns = (column for column in fact.relation.columns if column.name not in skipped)
    return [_labelled(fact, column) for column in columns if _value(fact, column)]


def _labelled(fact: ProfileFact, column: Column) -> str:
    """With the column's name, where the value does not say what it is."""
    text, name = _value(fact, column), in_words(column.name)
    if column.type is ColumnType.INTEGER:
        return f"{text} {name}"
    is_plain = column.type in (ColumnType.TEXT, ColumnType.MONEY, ColumnType.ENUM)
    return text if is_plain else f"{name} {text}"


def _value(fact: ProfileFact, column: Column) -> str:
    """Empty for NULL. What could not be parsed is given as it was written."""
    value, *rest = (fact.values[name] for name in column_group(fact.relation, column))
    if value is None:
        return fact.values.get(f"{column.name}_text") or ""
    match column.type:
        case ColumnType.MONEY:
            return money(value, rest[0])
        case ColumnType.DATE:
            return _as_of(value) if column.as_of else day_in_words(value, rest[1])
        case ColumnType.INTEGER:
            return grouped(value)
        case ColumnType.ENUM:
            return in_words(value)
    return str(value)


def _as_of(day: date) -> str:
    """A bare year is stored as 1 January."""
    return day_in_words(day, "year" if (day.month, day.day) == (1, 1) else "month")


def _subject(relation: Relation) -> str:
    """Its name, without a first word that only repeats the type of its first key."""
    return in_words(relation.name.removeprefix(f"{relation.keys[0].type}_"))


def _plural(noun: str) -> str:
    if noun.endswith(("s", "ed")):
        return noun
    return f"{noun[:-1]}ies" if noun.endswith("y") and noun[-2:-1] not in "aeou" else f"{noun}s"


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]

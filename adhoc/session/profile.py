"""Gathers every relation about one company or person: the thesis's GoOlap."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum
from typing import Any

from adhoc.engine.report import Run, Watcher
from adhoc.model.columns import own_columns
from adhoc.model.errors import UsageError
from adhoc.model.relation import SUMMARY_KEY, Column, ColumnType, Relation
from adhoc.model.run import Reach, Stop
from adhoc.session.evidence import Quote, quotes_of
from adhoc.session.session import Session
from adhoc.sql.tokens import quote_name
from adhoc.store.database import HOME

KINDS = (ColumnType.COMPANY, ColumnType.PERSON)
MOST_QUOTES = 5  # of one fact
_SELECT = "SELECT 'profile'"
"""Starts each search, by which `runs` tells it from a statement that wanted only some facts."""


class SearchStatus(StrEnum):
    STORED = "stored earlier"
    FOUND = "found"
    NOT_FOUND = "searched, nothing found"
    NOT_REACHED = "not searched to the end"
    FAILED = "search failed"
    NOT_SEARCHED = "not searched"


@dataclass(frozen=True)
class ProfileFact:
    relation: Relation
    role: str
    """The key in which the profile's name stands."""
    values: Mapping[str, Any]
    confidence: float
    sources: int
    url: str
    quote: str
    published: date | None
    fact_id: int
    quotes: Sequence[Quote] = ()


@dataclass(frozen=True)
class KeyFigure:
    """The fact that a summary view shows, with the values that it shows."""

    fact: ProfileFact
    rivals: int


@dataclass(frozen=True)
class Section:
    """What one relation holds about the name."""

    relation: Relation
    roles: tuple[str, ...]
    """The keys in which the name may stand."""
    facts: tuple[ProfileFact, ...] = ()
    figure: KeyFigure | None = None
    is_fresh: bool = False
    """This profile searched for it."""
    gap: SearchStatus = SearchStatus.NOT_SEARCHED
    """Why its facts or its key figure are missing, if they are."""

    @property
    def lacks_figure(self) -> bool:
        return self.has_summary and self.figure is None

    @property
    def has_summary(self) -> bool:
        return bool(self.relation.summary) and self.relation.summary_key.name in self.roles

    @property
    def status(self) -> SearchStatus:
        if not self.facts:
            return self.gap
        return SearchStatus.FOUND if self.is_fresh else SearchStatus.STORED


@dataclass(frozen=True)
class Profile:
    name: str
    """As the facts show it, else as it was asked for."""
    kind: ColumnType | None
    """None if the facts do not tell a company from a person."""
    sections: Sequence[Section]
    run: Run | None


def gather_profile(
    session: Session,
    name: str,
    kind: ColumnType | None = None,
    search_all: bool = False,
    watch: Watcher | None = None,
) -> Profile:
    """Searches for what is missing in one run, under the session's deadline."""
    if not any(character.isalnum() for character in name):
        raise UsageError("a profile needs the name of a company or person")
    kinds = [kind] if kind else KINDS
    with session.attached():
        _refuse_if_ambiguous(session, name, kinds)
        sections = _stored(session, name, kinds)
    wanted = {s.relation.name: parts for s in sections if (parts := list(_wanted(s, search_all)))}
    run = None
    if wanted and session.settings.within:
        statement = "\nUNION ALL ".join(part for parts in wanted.values() for part in parts)
        run = session.gather(statement, {"name": name}, watch)
    with session.attached():
        if run:
            _refuse_if_ambiguous(session, name, kinds)
            sections = _stored(session, name, _kinds_of(sections))
        gaps = _gaps(session, name, sections)
        sections = [
            replace(
                section,
                is_fresh=bool(run) and section.relation.name in wanted,
                gap=gaps.get(section.relation.name, section.gap),
            )
            for section in sections
        ]
    shown = (fact.values[fact.role] for section in sections for fact in section.facts)
    kinds = _kinds_of(sections)
    return Profile(next(shown, name), kinds[0] if len(kinds) == 1 else None, sections, run)


def _refuse_if_ambiguous(session: Session, name: str, kinds: Sequence[ColumnType]) -> None:
    if ColumnType.COMPANY in kinds and (fits := session.store.match_names([name])[name].candidates):
        raise UsageError(f"{name} fits several companies. Ask for one of them: {'; '.join(fits)}")


def _kinds_of(sections: Sequence[Section]) -> list[ColumnType]:
    types = {section.relation.column(role).type for section in sections for role in section.roles}
    return [kind for kind in KINDS if kind in types]


def _stored(session: Session, name: str, kinds: Sequence[ColumnType]) -> list[Section]:
    """Of two kinds, only the one that has facts is kept."""
    # A symmetric relation answers for both directions when its first key is named.
    keys = [
        (relation, key)
        for relation in session.relations().values()
        for place, key in enumerate(relation.keys)
        if key.type in kinds and not (relation.symmetric and place == 1)
    ]
    facts = {
        (relation, key): _facts(session, name, relation, key.name)
        for relation, key in _keys_holding(session, name, keys)
    }
    known = {key.type for (_, key), own in facts.items() if own} or kinds
    sections = []
    for relation in dict.fromkeys(relation for relation, key in keys if key.type in known):
        roles = [key for own, key in keys if own is relation and key.type in known]
        found = tuple(fact for key in roles for fact in facts.get((relation, key), ()))
        section = Section(relation, tuple(key.name for key in roles), found)
        sections.append(replace(section, figure=_figure(session, name, section)))
    return sections


def _keys_holding(
    session: Session, name: str, keys: Sequence[tuple[Relation, Column]]
) -> list[tuple[Relation, Column]]:
    """The keys in which the name may stand. Planning a statement for each would take a second."""
    store, numbers = session.store, set[int]()
    for kind in {key.type for _, key in keys}:
        names = " UNION ALL ".join(
            f"SELECT DISTINCT {number} AS number, {quote_name(column.name)} AS name"
            f" FROM {HOME}.{quote_name(relation.name)}"
            for number, (relation, key) in enumerate(keys)
            if key.type is kind
            for column in relation.keys
            if column == key or (relation.symmetric and {key, column} == {*relation.keys[:2]})
        )
        test = f"SELECT number FROM ({names}) WHERE {HOME}.entity_key('{kind}', name) = ?"
        rows = store.connection.execute(test, [store.entity_key(kind, name)]).fetchall()
        numbers.update(number for (number,) in rows)
    return [keys[number] for number in sorted(numbers)]


def _facts(session: Session, name: str, relation: Relation, role: str) -> list[ProfileFact]:
    own = list(own_columns(relation))
    rows = session.sql(
        f"""SELECT {", ".join(map(quote_name, own))},
              confidence, sources, url, quote, published, fact_id
            FROM {quote_name(relation.name)} WHERE {quote_name(role)} = $name
            ORDER BY sources DESC, confidence DESC, fact_id WITHIN 0s""",
        {"name": name},
    ).fetchall()
    quotes = quotes_of([row[-1:] for row in rows], session.store, MOST_QUOTES)
    return [
        replace(
            ProfileFact(relation, role, dict(zip(own, row, strict=False)), *row[len(own) :]),
            quotes=its_quotes,
        )
        for row, its_quotes in zip(rows, quotes, strict=True)
    ]


def _figure(session: Session, name: str, section: Section) -> KeyFigure | None:
    summary = section.relation.summary
    if not (summary and section.has_summary and section.facts):
        return None
    rows = session.sql(
        f"SELECT {', '.join(map(quote_name, summary.view_columns))} "
        f"FROM {quote_name(summary.view)} WHERE {SUMMARY_KEY} = $name WITHIN 0s",
        {"name": name},
    ).fetchall()
    if not rows or rows[0][0] is None:
        return None
    *shown, url, rivals = rows[0]
    values = {own: value for (_, own), value in zip(summary.columns, shown, strict=True)}

    def key(value: object) -> str | None:
        return None if value is None else session.store.entity_key(ColumnType.TEXT, str(value))

    def likeness(fact: ProfileFact) -> tuple[object, ...]:
        same = [fact.values.get(own) == value for own, value in values.items()]
        needs = [key(fact.values[own]) == key(need) for own, need in fact.relation.summary_needs]
        return fact.role == fact.relation.summary_key.name, same[0], sum(needs), sum(same)

    fact = max(section.facts, key=likeness)
    quotes = sorted(fact.quotes, key=lambda quote: quote.url != url)
    return KeyFigure(replace(fact, values={**fact.values, **values}, quotes=quotes), rivals)


def _wanted(section: Section, search_all: bool) -> Iterator[str]:
    relation = section.relation
    if search_all or not section.facts:
        condition = " OR ".join(f"{quote_name(role)} = $name" for role in section.roles)
        yield f"{_SELECT} FROM {quote_name(relation.name)} WHERE {condition}"
    if relation.summary and section.lacks_figure:
        yield (
            f"{_SELECT} FROM {quote_name(relation.summary.view)} "
            f"WHERE {SUMMARY_KEY} = $name AND {quote_name(relation.summary.name)} IS NOT NULL"
        )


def _gaps(session: Session, name: str, sections: Sequence[Section]) -> dict[str, SearchStatus]:
    """By relation, how far the latest profile of this name searched."""
    store = session.store
    rows = store.connection.execute(
        f"""SELECT relation, name, status, stop_reason = '{Stop.EXHAUSTED}' AND run_id NOT IN (
              SELECT run_id FROM {HOME}.searches WHERE error IS NOT NULL)
            FROM {HOME}.coverage JOIN {HOME}.runs USING (run_id)
            WHERE starts_with(statement, ?) ORDER BY run_id""",
        [_SELECT],
    ).fetchall()
    kinds = {s.relation.name: s.relation.column(s.roles[0]).type for s in sections}
    gaps = {}
    for relation, wanted, reach, is_complete in rows:
        kind = kinds.get(relation)
        if kind and store.entity_key(kind, wanted) == store.entity_key(kind, name):
            # Where a fact was found, it gives no key figure, or the user has rejected it.
            is_done = reach == Reach.NOT_FOUND or (reach == Reach.FOUND and is_complete)
            unknown = SearchStatus.FAILED if reach == Reach.FAILED else SearchStatus.NOT_REACHED
            gaps[relation] = SearchStatus.NOT_FOUND if is_done else unknown
    return gaps

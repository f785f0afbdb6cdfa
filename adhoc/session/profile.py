"""Every relation about one company or person: the thesis's GoOlap."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from adhoc.engine.report import Run, Watcher
from adhoc.model.columns import own_columns
from adhoc.model.errors import UsageError
from adhoc.model.relation import ColumnType, Relation
from adhoc.model.run import Reach
from adhoc.session.session import Session
from adhoc.sql.tokens import quote_name

KINDS = (ColumnType.COMPANY, ColumnType.PERSON)


class Standing(StrEnum):
    STORED = "stored earlier"
    FOUND = "found"
    NOT_FOUND = "searched, nothing found"
    NOT_REACHED = "not searched to the end"
    FAILED = "search failed"
    NOT_SEARCHED = "not searched"


@dataclass(frozen=True)
class Fact:
    values: Mapping[str, Any]
    confidence: float
    sources: int
    url: str
    quote: str
    fact_id: int


@dataclass(frozen=True)
class Section:
    relation: Relation
    columns: tuple[str, ...]
    """The keys in which the name may stand."""
    facts: tuple[Fact, ...] = ()
    standing: Standing = Standing.NOT_SEARCHED

    @property
    def is_personal(self) -> bool:
        return all(self.relation.column(name).type is ColumnType.PERSON for name in self.columns)

    @property
    def source(self) -> str:
        """The SQL for its facts, from FROM on."""
        # A symmetric relation answers for both directions when one key is named.
        columns = self.columns[:1] if self.relation.symmetric else self.columns
        condition = " OR ".join(f"{quote_name(column)} = $name" for column in columns)
        return f"FROM {quote_name(self.relation.name)} WHERE {condition}"


def stored(session: Session, name: str, kind: ColumnType | None = None) -> list[Section]:
    """Without `kind`, the stored facts tell a company from a person; if they can't, it is both."""
    if not any(character.isalnum() for character in name):
        raise UsageError("a profile needs the name of a company or person")
    with session.attached():
        relations = session.relations().values()

        def sections(kinds: Sequence[ColumnType]) -> list[Section]:
            keys = {r: tuple(key.name for key in r.keys if key.type in kinds) for r in relations}
            return [_filled(session, name, Section(r, own)) for r, own in keys.items() if own]

        if kind:
            return sections([kind])
        by_kind = [sections([each]) for each in KINDS]
        known = [own for own in by_kind if any(section.facts for section in own)]
        return known[0] if len(known) == 1 else sections(KINDS)


def search(
    session: Session, name: str, sections: Sequence[Section], watch: Watcher | None = None
) -> tuple[list[Section], Run | None]:
    """Searches for all the sections in one run, under the session's deadline."""
    if not sections:
        return [], None
    statement = "\nUNION ALL ".join(f"SELECT fact_id {section.source}" for section in sections)
    run = session.sql(statement, {"name": name}, watch=watch).run
    if run is None:
        return list(sections), None
    reach = {each.relation: each.status for each in run.coverage}
    with session.attached():
        filled = [_filled(session, name, section) for section in sections]
    return [replace(s, standing=_standing(s, reach.get(s.relation.name))) for s in filled], run


def _standing(section: Section, reach: Reach | None) -> Standing:
    if section.facts:
        return Standing.FOUND
    if reach in (Reach.NOT_FOUND, Reach.FOUND):  # found, but no fact: the user has rejected it
        return Standing.NOT_FOUND
    return Standing.FAILED if reach is Reach.FAILED else Standing.NOT_REACHED


def _filled(session: Session, name: str, section: Section) -> Section:
    own = list(own_columns(section.relation))
    rows = session.sql(
        f"SELECT {', '.join(map(quote_name, own))}, confidence, sources, url, quote, fact_id "
        f"{section.source} ORDER BY sources DESC, confidence DESC, fact_id WITHIN 0s",
        {"name": name},
    ).fetchall()
    facts = tuple(Fact(dict(zip(own, row, strict=False)), *row[len(own) :]) for row in rows)
    return replace(section, facts=facts, standing=Standing.STORED if facts else section.standing)

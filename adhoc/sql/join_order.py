"""Decides which side of each join leads, and writes the SQL for the names that it offers."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from enum import Enum, auto

from adhoc.sql import tree
from adhoc.sql.about import read_about
from adhoc.sql.catalog import kind_of_column
from adhoc.sql.comparison_kinds import common_kind
from adhoc.sql.conditions import JoinGroup, NameOption, NameSql, Offer, OtherSide, Restrictions
from adhoc.sql.nodes import Subquery
from adhoc.sql.scopes import ENTITY_KEY, MATCH_KEY, BoundTable, Condition, Field, with_ctes
from adhoc.sql.tokens import quote_name, quote_text


class Narrowing(Enum):
    """What narrows a source's searches before any join does, best first."""

    NAMES = auto()
    TOPIC = auto()
    NOTHING = auto()


class JoinOrder:
    def __init__(
        self, group: JoinGroup, given: Restrictions, narrowing: Callable[[BoundTable], Narrowing]
    ) -> None:
        self.group = group
        sources = group.sources
        self._limits = {
            s: (*group.limits(s), *(each for each in given.limits if each.field.source is s))
            for s in sources
        }
        direct = {
            s: [*group.options(s), *(o for o in given.options if o.offers[0][0].source is s)]
            for s in sources
        }
        self._options = {source: _carried(source, direct) for source in sources}
        self._lead: dict[BoundTable, NameOption | None] = {}
        self._chosen: dict[BoundTable, list[NameOption]] = {}
        self._supplied: dict[OtherSide, NameSql] = {}

        def rank(source: BoundTable) -> Narrowing:
            has_topic = any(isinstance(each.value, str) for each in self._limits[source])
            own = narrowing(source)
            return Narrowing.TOPIC if has_topic and own is Narrowing.NOTHING else own

        self._start([source for source in sources if not source.grows or source.recursive])
        for level in (Narrowing.NAMES, Narrowing.TOPIC):
            self._start([source for source in self._waiting() if rank(source) is level])
        while self._waiting():
            self._start(self._preserved())

    def _waiting(self) -> list[BoundTable]:
        return [source for source in self.group.sources if source not in self._lead]

    def _start(self, leaders: list[BoundTable]) -> None:
        """These search on their own, and help each other; whatever they narrow follows."""
        self._lead.update(dict.fromkeys(leaders))
        for source in leaders:
            self._chosen[source] = [
                replace(option, closed=False)
                for option in self._options[source]
                if not option.closed or option.sides <= self._lead.keys()
            ]
        while ready := {s: options for s in self._waiting() if (options := self._ready(s))}:
            for source, options in ready.items():
                self._lead[source] = max(options, key=lambda option: option.is_literal)
                self._chosen[source] = self._following(source, options)

    def _ready(self, source: BoundTable) -> list[NameOption]:
        return [o for o in self._options[source] if o.closed and o.sides <= self._lead.keys()]

    def _following(self, source: BoundTable, ready: list[NameOption]) -> list[NameOption]:
        if literal := [option for option in ready if option.is_literal]:
            named = {field for option in literal for field in option.fields}
            return literal + [option for option in ready if not option.fields <= named]
        led = {field for option in ready for field in option.fields}
        return [
            option for option in self._options[source] if option.closed and option.fields <= led
        ]

    def _preserved(self) -> list[BoundTable]:
        """The waiting sources that are narrowed only by sources which they narrow in turn."""
        waiting = self._waiting()
        needs = {
            s: {side for o in self._options[s] if o.closed for side in o.sides} & set(waiting)
            for s in waiting
        }
        for middle in waiting:
            for source in waiting:
                if middle in needs[source]:
                    needs[source] |= needs[middle]
        return [s for s in waiting if all(s in needs[other] for other in needs[s])]

    def wanted(self, source: BoundTable) -> Restrictions:
        """With each other side turned into SQL."""
        options = [
            replace(option, offers=tuple((own, self._plain(o)) for own, o in option.offers))
            for option in self._chosen[source]
        ]
        return Restrictions(tuple(options), self._limits[source])

    def _plain(self, offer: Offer) -> str | NameSql:
        return self.supply(offer) if isinstance(offer, OtherSide) else offer

    def supply(self, side: OtherSide) -> NameSql:
        if side not in self._supplied:
            name = f"trim(CAST({side.sql} AS VARCHAR))"
            filters = self.filters(side.source)
            tests = [f"{name} <> ''"]
            if side.field and side.field.is_stored and _kind(side.field) == "person":
                tests.append(f"{ENTITY_KEY}('person', {name}) = {MATCH_KEY}('person', {name})")
            sql = self.select(side.source, f"{name} AS name", filters, *tests)
            self._supplied[side] = NameSql(sql, side.source.grows, _origin(side.field))
        return self._supplied[side]

    def filters(self, source: BoundTable) -> list[Condition]:
        """The conditions that need this source alone."""
        return [
            condition
            for condition in self.group.conditions
            if source in condition.restricts
            and self.group.only_source(condition.node) is source
            and not self._waits_for_facts(condition)
        ]

    def _waits_for_facts(self, condition: Condition) -> bool:
        """A subquery's facts may be gathered only for the names that such a filter holds back."""
        return any(
            self.group.binding.subquery(node).grows and not read_about(node)
            for node in tree.find(condition.node, Subquery, subqueries=False)
        )

    def select(self, source: BoundTable, columns: str, filters: list[Condition], *more: str) -> str:
        """SQL over those rows of a source that pass the filters and that its leader asks for."""
        tests = [*(tree.render_expression(condition.node) for condition in filters), *more]
        lead = self._lead[source]
        if lead and not (lead.because and set(lead.because) <= set(filters)):
            tests.append(self._test(lead))
        table = tree.render_table(replace(source.node, alias=source.alias))
        sql = f"SELECT {columns} FROM {table} WHERE {' AND '.join(tests)}"
        return with_ctes(sql, [source.node, *(each.node for each in filters)], source.ctes)

    def _test(self, option: NameOption) -> str:
        tests = []
        for own in dict.fromkeys(field for field, _ in option.offers):
            offers = [self._plain(offer) for field, offer in option.offers if field is own]
            names = ", ".join(quote_text(offer) for offer in offers if isinstance(offer, str))
            queries = [offer.sql for offer in offers if isinstance(offer, NameSql)]
            queries += [f"SELECT unnest([{names}]) AS name"] if names else []
            key = f"{ENTITY_KEY}({quote_text(_kind(own))}, "
            tests += [
                f"{key}{quote_name(own.name)}) IN (SELECT {key}name) FROM ({query}))"
                for query in queries
            ]
        return f"({' OR '.join(tests) or 'false'})"


def _origin(field: Field | None) -> tuple[str, str] | None:
    match list(field.origins) if field else []:
        case [origin] if origin.source.relation:
            return origin.source.relation.name, origin.name
    return None


def _kind(field: Field) -> str:
    declared = (origin.column for origin in field.origins)
    return common_kind(kind_of_column(column) for column in declared if column) or "text"


def _carried(source: BoundTable, direct: dict[BoundTable, list[NameOption]]) -> list[NameOption]:
    """A source's own options, and those of every field that one of its fields must equal."""
    found = dict.fromkeys(direct[source])
    pending = list(found)
    while pending:
        option = pending.pop(0)
        for carried in _through(option, direct):
            if carried not in found and source not in carried.sides:
                found[carried] = None
                pending.append(carried)
    return list(found)


def _through(link: NameOption, direct: dict[BoundTable, list[NameOption]]) -> Iterable[NameOption]:
    if len(link.offers) != 1 or not link.closed:
        return
    ((own, side),) = link.offers
    if not isinstance(side, OtherSide):
        return
    for option in direct[side.source]:
        offers = tuple((own, offer) for field, offer in option.offers if field is side.field)
        if offers:
            closed = option.closed and len(offers) == len(option.offers)
            yield NameOption(offers, closed, link.because + option.because)

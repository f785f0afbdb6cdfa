"""Decides which side of each join leads, and writes the SQL for the names that it offers."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from enum import Enum, auto

from adhoc.sql import comparison_kinds, tree
from adhoc.sql.about import read_about
from adhoc.sql.conditions import Group, Offer, Option, Side, Supplied, Wanted
from adhoc.sql.scopes import ENTITY_KEY, MATCH_KEY, Condition, Field, Source, with_ctes
from adhoc.sql.tokens import quote_name, quote_text


class Narrowing(Enum):
    """What narrows a source's searches before any join does, best first."""

    NAMES = auto()
    TOPIC = auto()
    NOTHING = auto()


class Leads:
    def __init__(
        self, group: Group, given: Wanted, narrowing: Callable[[Source], Narrowing]
    ) -> None:
        self.group = group
        sources = group.sources
        self._notes = {
            s: (*group.notes(s), *(note for note in given.notes if note.field.source is s))
            for s in sources
        }
        direct = {
            s: [*group.options(s), *(o for o in given.options if o.offers[0][0].source is s)]
            for s in sources
        }
        self._options = {source: _carried(source, direct) for source in sources}
        self._lead: dict[Source, Option | None] = {}
        self._chosen: dict[Source, list[Option]] = {}
        self._supplied: dict[Side, Supplied] = {}

        def rank(source: Source) -> Narrowing:
            has_topic = any(isinstance(note.limit, str) for note in self._notes[source])
            own = narrowing(source)
            return Narrowing.TOPIC if has_topic and own is Narrowing.NOTHING else own

        self._start([source for source in sources if not source.grows or source.recursive])
        for level in (Narrowing.NAMES, Narrowing.TOPIC):
            self._start([source for source in self._waiting() if rank(source) is level])
        while self._waiting():
            self._start(self._preserved())

    def _waiting(self) -> list[Source]:
        return [source for source in self.group.sources if source not in self._lead]

    def _start(self, leaders: list[Source]) -> None:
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

    def _ready(self, source: Source) -> list[Option]:
        return [o for o in self._options[source] if o.closed and o.sides <= self._lead.keys()]

    def _following(self, source: Source, ready: list[Option]) -> list[Option]:
        if literal := [option for option in ready if option.is_literal]:
            named = {field for option in literal for field in option.fields}
            return literal + [option for option in ready if not option.fields <= named]
        led = {field for option in ready for field in option.fields}
        return [
            option for option in self._options[source] if option.closed and option.fields <= led
        ]

    def _preserved(self) -> list[Source]:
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

    def wanted(self, source: Source) -> Wanted:
        """With each other side turned into SQL."""
        options = [
            replace(option, offers=tuple((own, self._plain(o)) for own, o in option.offers))
            for option in self._chosen[source]
        ]
        return Wanted(tuple(options), self._notes[source])

    def _plain(self, offer: Offer) -> str | Supplied:
        return self.supply(offer) if isinstance(offer, Side) else offer

    def supply(self, side: Side) -> Supplied:
        if side not in self._supplied:
            name = f"trim(CAST({side.sql} AS VARCHAR))"
            filters = self.filters(side.source)
            tests = [f"{name} <> ''"]
            if side.field and side.field.is_stored and _kind(side.field) == "person":
                tests.append(f"{ENTITY_KEY}('person', {name}) = {MATCH_KEY}('person', {name})")
            sql = self.select(side.source, f"DISTINCT {name} AS name", filters, *tests)
            self._supplied[side] = Supplied(sql, side.source.grows)
        return self._supplied[side]

    def filters(self, source: Source) -> list[Condition]:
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
            for node in tree.walk(condition.node, subqueries=False)
            if node.get("class") == "SUBQUERY"
        )

    def select(self, source: Source, columns: str, filters: list[Condition], *more: str) -> str:
        """SQL over those rows of a source that pass the filters and that its leader asks for."""
        tests = [*(tree.render_expression(condition.node) for condition in filters), *more]
        lead = self._lead[source]
        if lead and not (lead.because and set(lead.because) <= set(filters)):
            tests.append(self._test(lead))
        table = tree.render_table(source.node | {"alias": source.alias})
        sql = f"SELECT {columns} FROM {table} WHERE {' AND '.join(tests)}"
        reads = {"table": source.node, "filters": [condition.node for condition in filters]}
        return with_ctes(sql, reads, source.ctes)

    def _test(self, option: Option) -> str:
        tests = []
        for own in dict.fromkeys(field for field, _ in option.offers):
            offers = [self._plain(offer) for field, offer in option.offers if field is own]
            names = ", ".join(quote_text(offer) for offer in offers if isinstance(offer, str))
            queries = [offer.sql for offer in offers if isinstance(offer, Supplied)]
            queries += [f"SELECT unnest([{names}]) AS name"] if names else []
            key = f"{ENTITY_KEY}({quote_text(_kind(own))}, "
            tests += [
                f"{key}{quote_name(own.name)}) IN (SELECT {key}name) FROM ({query}))"
                for query in queries
            ]
        return f"({' OR '.join(tests) or 'false'})"


def _kind(field: Field) -> str:
    declared = (origin.column for origin in field.origins)
    return (
        comparison_kinds.common(
            comparison_kinds.kind_of_column(column) for column in declared if column
        )
        or "text"
    )


def _carried(source: Source, direct: dict[Source, list[Option]]) -> list[Option]:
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


def _through(link: Option, direct: dict[Source, list[Option]]) -> Iterable[Option]:
    if len(link.offers) != 1 or not link.closed:
        return
    ((own, side),) = link.offers
    if not isinstance(side, Side):
        return
    for option in direct[side.source]:
        offers = tuple((own, offer) for field, offer in option.offers if field is side.field)
        if offers:
            closed = option.closed and len(offers) == len(option.offers)
            yield Option(offers, closed, link.because + option.because)

"""Follows what is wanted down through subqueries, CTEs and views to each use of a relation."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from adhoc.model.demand import DateRange, Demand, Name, NameQuery
from adhoc.model.errors import AdhocError
from adhoc.model.relation import SUMMARY_KEY, Relation
from adhoc.sql.conditions import (
    JoinGroup,
    NameOption,
    NameSql,
    OtherSide,
    Restrictions,
    lets_through,
)
from adhoc.sql.dates import overlap
from adhoc.sql.join_names import check_count
from adhoc.sql.join_order import JoinOrder, Narrowing
from adhoc.sql.nodes import Expression
from adhoc.sql.scopes import Binding, BoundQuery, BoundTable, Field, Output
from adhoc.sql.tokens import quote_name

MAX_STEPS = 2000


@dataclass
class DemandTrace:
    demands: list[Demand] = field(default_factory=list)
    orders: list[JoinOrder] = field(default_factory=list)
    steering: set[Expression] = field(default_factory=set)
    """The conditions that narrow a search."""


def trace(binding: Binding) -> DemandTrace:
    found = DemandTrace()
    _DemandTracer(binding).enter(binding.root, {}, Restrictions(), found)
    found.demands = list(dict.fromkeys(found.demands))
    check_count(sum(len(demand.names) for demand in found.demands))
    return found


class _DemandTracer:
    def __init__(self, binding: Binding) -> None:
        self.binding = binding
        self._steps = 0
        self._narrowing: dict[BoundQuery, Narrowing] = {}

    def _select(self, query: BoundQuery, wanted: Restrictions, found: DemandTrace) -> None:
        """What is wanted is told by the fields of the query's own sources."""
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise AdhocError(f"the statement expands to more than {MAX_STEPS:,} subqueries")
        order = JoinOrder(JoinGroup(query, self.binding), wanted, self._narrowing_of)
        found.orders.append(order)
        for source in order.group.sources:
            if source.holds_facts:
                own = order.wanted(source)
                found.demands += self._demands(source, own, order)
                reasons = [c for option in own.options for c in option.because]
                reasons += [c for each in own.limits for c in each.because]
                found.steering.update(condition.node for condition in reasons)
            elif source.query and source.grows:
                outputs = {own: own.output for own in source.fields}
                self.enter(source.query, outputs, order.wanted(source), found)

    def enter(
        self,
        query: BoundQuery,
        outputs: dict[Field, Output | None],
        wanted: Restrictions,
        found: DemandTrace,
    ) -> None:
        passing = {own: out for own, out in outputs.items() if out and lets_through(query, out)}
        for index, branch in enumerate(query.branches):
            parts = {own: output.branches[index] for own, output in passing.items()}
            self.enter(branch, parts, wanted, found)
        if query.branches:
            return
        inner = {own: output.field for own, output in passing.items() if output.field}
        options = [part for option in wanted.options for part in _translated(option, inner)]
        limits = [replace(n, field=inner[n.field]) for n in wanted.limits if n.field in inner]
        self._select(query, Restrictions(tuple(options), tuple(limits)), found)

    def _narrowing_of(self, source: BoundTable) -> Narrowing:
        query = source.query
        if query is None:
            return Narrowing.NOTHING
        if query not in self._narrowing:
            alone = DemandTrace()
            self.enter(query, {}, Restrictions(), alone)
            unnamed = [demand for demand in alone.demands if demand.open]
            topical = Narrowing.TOPIC if all(d.topics for d in unnamed) else Narrowing.NOTHING
            self._narrowing[query] = topical if unnamed else Narrowing.NAMES
        return self._narrowing[query]

    def _demands(
        self, source: BoundTable, wanted: Restrictions, order: JoinOrder
    ) -> Iterator[Demand]:
        if source.relation:
            columns = {name: name for name in source.stored_names}
            yield _demand(source.relation, columns, wanted)
            return
        for relation, summary in self.binding.summaries_used(source) or source.summarises:
            key = relation.summary_key.name
            demand = _demand(relation, {SUMMARY_KEY: key, **dict(summary.columns)}, wanted)
            if demand.open and any(option.closed for option in wanted.options):
                # Another detail picks the companies, as in WHERE headquarters = 'Oslo'.
                picked = order.supply(OtherSide(source, quote_name(source.fields[0].name)))
                demand = replace(demand, open=False, name_queries=(NameQuery(key, picked.sql),))
            yield replace(demand, detail=summary.name if relation.summary_needs else "")


def _translated(option: NameOption, inner: dict[Field, Field]) -> Iterator[NameOption]:
    """An option on a subquery's outputs, as options on the sources inside it."""
    for source in dict.fromkeys(inner[own].source for own, _ in option.offers if own in inner):
        offers = tuple(
            (inner[own], offer)
            for own, offer in option.offers
            if own in inner and inner[own].source is source
        )
        yield NameOption(
            offers, option.closed and len(offers) == len(option.offers), option.because
        )


def _stored_name(own: Field) -> str:
    (origin,) = own.origins
    return origin.name


def _demand(relation: Relation, columns: dict[str, str], wanted: Restrictions) -> Demand:
    options = [o for o in wanted.options if all(_stored_name(f) in columns for f in o.fields)]
    offers = [(columns[_stored_name(own)], offer) for o in options for own, offer in o.offers]
    names = (Name(column, offer) for column, offer in offers if isinstance(offer, str))
    queries = (NameQuery(c, o.sql, o.grows, o.origin) for c, o in offers if isinstance(o, NameSql))
    limits = [each.value for each in wanted.limits if _stored_name(each.field) in columns]
    return Demand(
        relation,
        open=not any(option.closed for option in options),
        names=tuple(dict.fromkeys(names)),
        name_queries=tuple(dict.fromkeys(queries)),
        topics=tuple(dict.fromkeys(each for each in limits if isinstance(each, str))),
        dates=overlap([each for each in limits if isinstance(each, DateRange)]),
    )

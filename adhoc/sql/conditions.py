"""What a query's conditions say about the rows that are wanted from each of its sources."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from adhoc.model.demand import DateRange
from adhoc.model.relation import ColumnType, Role
from adhoc.sql import tree
from adhoc.sql.about import read_about
from adhoc.sql.comparisons import EQUAL, members, unkeyed
from adhoc.sql.dates import date_bound
from adhoc.sql.join_names import MAX_NAMES
from adhoc.sql.nodes import Comparison, Expression, RecursiveCte, Select, Subquery, WindowCall
from adhoc.sql.scopes import Binding, BoundQuery, BoundTable, Condition, Field, Output, with_ctes
from adhoc.sql.tokens import quote_name


@dataclass(frozen=True)
class OtherSide:
    """The values of an expression over one other source."""

    source: BoundTable
    sql: str
    field: Field | None = None


@dataclass(frozen=True)
class NameSql:
    """The values that SQL gives."""

    sql: str
    grows: bool
    origin: tuple[str, str] | None = None
    """The relation and column that they come from, if there is just one."""


Offer = str | OtherSide | NameSql


@dataclass(frozen=True)
class NameOption:
    """Values for the fields of one source. If closed, every useful row has one of them."""

    offers: tuple[tuple[Field, Offer], ...]
    closed: bool = True
    because: tuple[Condition, ...] = field(default=(), compare=False)

    @property
    def sides(self) -> set[BoundTable]:
        return {offer.source for _, offer in self.offers if isinstance(offer, OtherSide)}

    @property
    def fields(self) -> set[Field]:
        return {own for own, _ in self.offers}

    @property
    def is_literal(self) -> bool:
        return self.closed and all(isinstance(offer, str) for _, offer in self.offers)


@dataclass(frozen=True)
class PageLimit:
    """A topic or dates that every useful row meets."""

    field: Field
    value: str | DateRange
    because: tuple[Condition, ...] = ()


@dataclass(frozen=True)
class Restrictions:
    options: tuple[NameOption, ...] = ()
    limits: tuple[PageLimit, ...] = ()


class JoinGroup:
    """A SELECT with its subqueries laid out beside its own sources, as sides of one join."""

    def __init__(self, query: BoundQuery, binding: Binding) -> None:
        self.query, self.binding = query, binding
        self.sources: list[BoundTable] = []
        self.conditions: list[Condition] = []
        self._stand_ins: dict[Expression, BoundTable] = {}
        self._add(query, frozenset())
        self._filtered = {self.only_source(condition.node) for condition in self.conditions}

    def _add(self, query: BoundQuery, also: frozenset[BoundTable]) -> None:
        for branch in query.branches:
            self._add(branch, frozenset())
        for source in query.sources:
            if source.query and source.outer:
                self._add(source.query, frozenset())
            else:
                self.sources.append(source)
        where = set(() if query.branches else tree.conjuncts(query.select.where_clause))
        self.conditions += [
            replace(c, restricts=c.restricts | also) if c.node in where else c
            for c in query.conditions
        ]
        required = {condition.node: condition.restricts for condition in query.conditions}
        tests = [node for node in query.expressions if isinstance(node, Subquery)]
        test_of = {self.binding.subquery(node): node for node in tests}
        for inner in query.subqueries:
            test = test_of.get(inner)
            if not inner.outer:
                self._stand_in(inner, test)
            elif test and test.subquery_type == "EXISTS" and not inner.aggregates:
                self._add(inner, required.get(test, frozenset()))
            else:
                self._add(inner, frozenset())

    def _stand_in(self, query: BoundQuery, test: Subquery | None) -> None:
        if test and read_about(test):
            return
        names = [f"adhoc_{index}" for index in range(len(query.outputs))]
        spelt = query.node
        if isinstance(spelt, Select):
            # A search needs the spellings, not the keys that IN compares.
            spelt = replace(spelt, select_list=[unkeyed(item) for item in spelt.select_list])
        table = tree.as_table(spelt, "adhoc_side", names)
        source = BoundTable(table, "adhoc_side", query.ctes, query=query, grows=query.grows)
        source.fields = [Field(name, source, index) for index, name in enumerate(names)]
        self.sources.append(source)
        if test:
            self._stand_ins[test] = source

    def options(self, source: BoundTable) -> Iterator[NameOption]:
        for condition in self.conditions:
            if source in condition.restricts:
                for option in self._options(condition.node, source):
                    yield replace(option, because=(condition,))
        # Whatever IN's answer is used for, only the values that it is asked about matter.
        for test, stand_in in self._stand_ins.items():
            if stand_in is source:
                for value, own in zip(_looked_up(test), source.fields, strict=False):
                    yield from self._offer(own, value, source)

    def limits(self, source: BoundTable) -> Iterator[PageLimit]:
        for condition in self.conditions:
            if source not in condition.restricts:
                continue
            if about := read_about(condition.node):
                own = self.binding.field_of(about[0])
                if own and own.source is source and about[1]:
                    yield PageLimit(own, about[1], (condition,))
            elif bound := date_bound(condition.node, source, self.binding):
                yield PageLimit(*bound, (condition,))

    def _options(self, node: Expression, source: BoundTable) -> list[NameOption]:
        """Each of these holds where the condition does."""
        if parts := tree.operands(node, "CONJUNCTION_AND"):
            return [option for part in parts for option in self._options(part, source)]
        if parts := tree.operands(node, "CONJUNCTION_OR"):
            return _either([self._options(part, source) for part in parts])
        if isinstance(node, Comparison) and node.type in EQUAL:
            return self._equal(node.left, node.right, source)
        if parts := tree.operands(node, "COMPARE_IN"):
            return _either([self._equal(parts[0], item, source) for item in parts[1:]])
        if node in self._stand_ins:
            pairs = zip(_looked_up(node), self._stand_ins[node].fields, strict=False)
            return [
                NameOption(tuple((own, offer) for offer in self._values(other)))
                for value, other in pairs
                if (own := self.binding.field_of(value)) and own.source is source and steers(own)
            ]
        return []

    def _equal(self, left: Expression, right: Expression, source: BoundTable) -> list[NameOption]:
        return [
            option
            for a, b in zip(members(left), members(right), strict=False)
            for own, other in ((a, b), (b, a))
            for option in self._offer(self.binding.field_of(own), other, source)
        ]

    def _offer(self, own: Field | None, node: Expression, source: BoundTable) -> list[NameOption]:
        if own is None or own.source is not source or not steers(own):
            return []
        node = self.binding.bare(node)
        if parts := tree.operands(node, "OPERATOR_COALESCE"):
            return _either([self._offer(own, part, source) for part in parts])
        offers: list[Offer]
        other = self.binding.fields.get(node)
        if self.binding.is_constant(node):
            offers = _names([self.binding.value(node)])
        elif (
            isinstance(node, Subquery)
            and node.subquery_type == "SCALAR"
            and node in self._stand_ins
        ):
            offers = self._values(self._stand_ins[node].fields[0])
        elif (side := self.only_source(node)) is None or side is source:
            return []
        else:
            offers = (
                self._values(other) if other else [OtherSide(side, tree.render_expression(node))]
            )
        return [NameOption(tuple((own, offer) for offer in offers))]

    def _values(self, other: Field) -> list[Offer]:
        source = other.source
        assert source is not None
        if source.query and source.query.is_constant and source not in self._filtered:
            sql = f"SELECT {quote_name(other.name)} FROM {tree.render_table(source.node)}"
            sql = with_ctes(f"{sql} LIMIT {MAX_NAMES + 1}", [source.node], source.ctes)
            return _names([row[0] for row in self.binding.catalog.rows(sql, self.binding.params)])
        return [OtherSide(source, quote_name(other.name), other)]

    def only_source(self, node: Expression) -> BoundTable | None:
        """The one source that an expression needs, if it can be evaluated over that alone."""
        found: set[BoundTable | None] = set()
        for part in tree.walk(node, subqueries=False):
            if tree.is_aggregate(part) or isinstance(part, WindowCall):
                return None
            if part in self.binding.aliases:
                return None
            if isinstance(part, Subquery):
                found |= self.binding.subquery(part).outer
            elif used := self.binding.fields.get(part):
                found.add(used.source)
        source = found.pop() if len(found) == 1 else None
        return source if source in self.sources and source and not source.outer else None


def _looked_up(node: Expression) -> list[Expression]:
    """The values on the left of IN (SELECT ...); none for any other node."""
    if isinstance(node, Subquery) and node.child and node.comparison_type == "COMPARE_EQUAL":
        return members(node.child)
    return []


def _names(values: list[object]) -> list[Offer]:
    return [name for value in values if value is not None and (name := str(value).strip())]


def _either(branches: list[list[NameOption]]) -> list[NameOption]:
    """For OR: the best option of each branch, together."""
    best = [max(b, key=lambda o: (o.is_literal, o.closed)) for b in branches if b]
    offers = tuple(offer for option in best for offer in option.offers)
    closed = len(best) == len(branches) and all(option.closed for option in best)
    return [NameOption(offers, closed)] if best else []


def steers(own: Field) -> bool:
    """Whether values for a field can become the names in a search."""
    if own.source and own.source.holds_facts:
        (origin,) = own.origins
        column = origin.column
        is_text_key = bool(column and column.type is ColumnType.TEXT and column.role is Role.KEY)
        return is_text_key or bool(column and column.type.is_entity)
    query = own.source.query if own.source else None
    return bool(query and own.output and _output_steers(query, own.output))


def _output_steers(query: BoundQuery, output: Output) -> bool:
    if not query.grows or not lets_through(query, output):
        return False
    if query.branches:
        pairs = zip(query.branches, output.branches, strict=True)
        return any(part and _output_steers(branch, part) for branch, part in pairs)
    return bool(output.field and steers(output.field))


def lets_through(query: BoundQuery, output: Output) -> bool:
    """Whether the rows with one value of an output depend on no rows with another."""
    if query.node.limit or isinstance(query.node, RecursiveCte):
        return False
    if query.branches:
        return True
    if output.field is None or output.field.source not in query.filterable:
        return False
    apart = all(output.field in partition for partition in query.partitions)
    return apart and len(query.select.group_sets) <= 1 and not query.select.sample

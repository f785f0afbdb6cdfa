"""What a query's conditions say about the rows that are wanted from each of its sources."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from adhoc.model.demand import DateRange
from adhoc.model.relation import ColumnType, Role
from adhoc.sql import tree
from adhoc.sql.about import read_about
from adhoc.sql.comparisons import EQUAL, parts, unkeyed
from adhoc.sql.dates import date_bound
from adhoc.sql.join_names import MAX_NAMES
from adhoc.sql.scopes import Binding, Condition, Field, Output, Query, Source, with_ctes
from adhoc.sql.tokens import quote_name
from adhoc.sql.tree import Node


@dataclass(frozen=True)
class Side:
    """The values of an expression over one other source."""

    source: Source
    sql: str
    field: Field | None = None


@dataclass(frozen=True)
class Supplied:
    """The values that SQL gives."""

    sql: str
    grows: bool


Offer = str | Side | Supplied


@dataclass(frozen=True)
class Option:
    """Values for the fields of one source. If closed, every useful row has one of them."""

    offers: tuple[tuple[Field, Offer], ...]
    closed: bool = True
    because: tuple[Condition, ...] = field(default=(), compare=False)

    @property
    def sides(self) -> set[Source]:
        return {offer.source for _, offer in self.offers if isinstance(offer, Side)}

    @property
    def fields(self) -> set[Field]:
        return {own for own, _ in self.offers}

    @property
    def is_literal(self) -> bool:
        return self.closed and all(isinstance(offer, str) for _, offer in self.offers)


@dataclass(frozen=True)
class Note:
    """A topic or dates that every useful row meets."""

    field: Field
    limit: str | DateRange
    because: tuple[Condition, ...] = ()


@dataclass(frozen=True)
class Wanted:
    options: tuple[Option, ...] = ()
    notes: tuple[Note, ...] = ()


class Group:
    """A SELECT with its subqueries laid out beside its own sources, as sides of one join."""

    def __init__(self, query: Query, binding: Binding) -> None:
        self.query, self.binding = query, binding
        self.sources: list[Source] = []
        self.conditions: list[Condition] = []
        self._stand_ins: dict[int, Source] = {}
        self._tests: list[Node] = []
        self._add(query, frozenset())
        self._filtered = {self.only_source(condition.node) for condition in self.conditions}

    def _add(self, query: Query, also: frozenset[Source]) -> None:
        for branch in query.branches:
            self._add(branch, frozenset())
        for source in query.sources:
            if source.query and source.outer:
                self._add(source.query, frozenset())
            else:
                self.sources.append(source)
        where = {id(part) for part in tree.conjuncts(query.node.get("where_clause"))}
        self.conditions += [
            replace(c, restricts=c.restricts | also) if id(c.node) in where else c
            for c in query.conditions
        ]
        required = {id(condition.node): condition.restricts for condition in query.conditions}
        tests = [node for node in query.expressions if node["class"] == "SUBQUERY"]
        test_of = {self.binding.subquery(node): node for node in tests}
        for inner in query.subqueries:
            test = test_of.get(inner, {})
            if not inner.outer:
                self._stand_in(inner, test)
            elif test.get("subquery_type") == "EXISTS" and not inner.aggregates:
                self._add(inner, required.get(id(test), frozenset()))
            else:
                self._add(inner, frozenset())

    def _stand_in(self, query: Query, test: Node) -> None:
        if test and read_about(test):
            return
        names = [f"adhoc_{index}" for index in range(len(query.outputs))]
        spelt = query.node
        if "select_list" in spelt:
            # A search needs the spellings, not the keys that IN compares.
            spelt = spelt | {"select_list": [unkeyed(item) for item in spelt["select_list"]]}
        table = tree.as_table(spelt, "adhoc_side", names)
        source = Source(table, "adhoc_side", query.ctes, query=query, grows=query.grows)
        source.fields = [Field(name, source, index) for index, name in enumerate(names)]
        self.sources.append(source)
        self._stand_ins[id(test)] = source
        if test.get("comparison_type") == "COMPARE_EQUAL":
            self._tests.append(test)

    def options(self, source: Source) -> Iterator[Option]:
        for condition in self.conditions:
            if source in condition.restricts:
                for option in self._options(condition.node, source):
                    yield replace(option, because=(condition,))
        # Whatever IN's answer is used for, only the values that it is asked about matter.
        for test in self._tests:
            if self._stand_ins[id(test)] is source:
                for value, own in zip(parts(test["child"]), source.fields, strict=False):
                    yield from self._offer(own, value, source)

    def notes(self, source: Source) -> Iterator[Note]:
        for condition in self.conditions:
            if source not in condition.restricts:
                continue
            if about := read_about(condition.node):
                own = self.binding.field_of(about[0])
                if own and own.source is source and about[1]:
                    yield Note(own, about[1], (condition,))
            elif bound := date_bound(condition.node, source, self.binding):
                yield Note(*bound, (condition,))

    def _options(self, node: Node, source: Source) -> list[Option]:
        """Each of these holds where the condition does."""
        if node["type"] == "CONJUNCTION_AND":
            return [option for part in node["children"] for option in self._options(part, source)]
        if node["type"] == "CONJUNCTION_OR":
            return _either([self._options(part, source) for part in node["children"]])
        if node["type"] in EQUAL:
            return self._equal(node["left"], node["right"], source)
        if node["type"] == "COMPARE_IN":
            value, *items = node["children"]
            return _either([self._equal(value, item, source) for item in items])
        if node.get("comparison_type") == "COMPARE_EQUAL" and id(node) in self._stand_ins:
            pairs = zip(parts(node["child"]), self._stand_ins[id(node)].fields, strict=False)
            return [
                Option(tuple((own, offer) for offer in self._values(other)))
                for value, other in pairs
                if (own := self.binding.field_of(value)) and own.source is source and steers(own)
            ]
        return []

    def _equal(self, left: Node, right: Node, source: Source) -> list[Option]:
        return [
            option
            for a, b in zip(parts(left), parts(right), strict=False)
            for own, other in ((a, b), (b, a))
            for option in self._offer(self.binding.field_of(own), other, source)
        ]

    def _offer(self, own: Field | None, node: Node, source: Source) -> list[Option]:
        if own is None or own.source is not source or not steers(own):
            return []
        node = self.binding.bare(node)
        if node["type"] == "OPERATOR_COALESCE":
            return _either([self._offer(own, part, source) for part in node["children"]])
        offers: list[Offer]
        other = self.binding.fields.get(id(node))
        if self.binding.is_constant(node):
            offers = _names([self.binding.value(node)])
        elif node.get("subquery_type") == "SCALAR" and id(node) in self._stand_ins:
            offers = self._values(self._stand_ins[id(node)].fields[0])
        elif (side := self.only_source(node)) is None or side is source:
            return []
        else:
            offers = self._values(other) if other else [Side(side, tree.render_expression(node))]
        return [Option(tuple((own, offer) for offer in offers))]

    def _values(self, other: Field) -> list[Offer]:
        source = other.source
        assert source is not None
        if source.query and source.query.is_constant and source not in self._filtered:
            sql = f"SELECT {quote_name(other.name)} FROM {tree.render_table(source.node)}"
            sql = with_ctes(f"{sql} LIMIT {MAX_NAMES + 1}", source.node, source.ctes)
            return _names([row[0] for row in self.binding.catalog.rows(sql, self.binding.params)])
        return [Side(source, quote_name(other.name), other)]

    def only_source(self, node: Node) -> Source | None:
        """The one source that an expression needs, if it can be evaluated over that alone."""
        found: set[Source | None] = set()
        for part in tree.walk(node, subqueries=False):
            if tree.is_aggregate(part) or part.get("class") == "WINDOW":
                return None
            if id(part) in self.binding.aliases:
                return None
            if part.get("class") == "SUBQUERY":
                found |= self.binding.subquery(part).outer
            elif used := self.binding.fields.get(id(part)):
                found.add(used.source)
        source = found.pop() if len(found) == 1 else None
        return source if source in self.sources and source and not source.outer else None


def _names(values: list[object]) -> list[Offer]:
    return [name for value in values if value is not None and (name := str(value).strip())]


def _either(branches: list[list[Option]]) -> list[Option]:
    """For OR: the best option of each branch, together."""
    best = [max(b, key=lambda o: (o.is_literal, o.closed)) for b in branches if b]
    offers = tuple(offer for option in best for offer in option.offers)
    closed = len(best) == len(branches) and all(option.closed for option in best)
    return [Option(offers, closed)] if best else []


def steers(own: Field) -> bool:
    """Whether values for a field can become the names in a search."""
    if own.source and own.source.holds_facts:
        (origin,) = own.origins
        column = origin.column
        is_text_key = bool(column and column.type is ColumnType.TEXT and column.role is Role.KEY)
        return is_text_key or bool(column and column.type.is_entity)
    query = own.source.query if own.source else None
    return bool(query and own.output and _output_steers(query, own.output))


def _output_steers(query: Query, output: Output) -> bool:
    if not query.grows or not lets_through(query, output):
        return False
    if query.branches:
        pairs = zip(query.branches, output.branches, strict=True)
        return any(part and _output_steers(branch, part) for branch, part in pairs)
    return bool(output.field and steers(output.field))


def lets_through(query: Query, output: Output) -> bool:
    """Whether the rows with one value of an output depend on no rows with another."""
    node = query.node
    if "LIMIT_MODIFIER" in tree.modifiers(node) or node["type"] == "RECURSIVE_CTE_NODE":
        return False
    if query.branches:
        return True
    if output.field is None or output.field.source not in query.filterable:
        return False
    apart = all(output.field in partition for partition in query.partitions)
    return apart and len(node["group_sets"]) <= 1 and not node["sample"]

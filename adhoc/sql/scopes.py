"""A query with its names resolved: what each column reference stands for."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from adhoc.model.relation import Column, Relation, Summary
from adhoc.names.keys import NAME_TYPES
from adhoc.sql import tree
from adhoc.sql.catalog import Catalog
from adhoc.sql.nodes import (
    BaseTable,
    Cast,
    Constant,
    Cte,
    Expression,
    Join,
    Node,
    QueryNode,
    Select,
    Star,
    Subquery,
    TableRef,
    ValuesTable,
    WindowCall,
)

ENTITY_KEY = "entity_key"
MATCH_KEY = "adhoc_match_key"
"""As entity_key, but a person with one word for a name matches nobody."""


def is_key(node: Node) -> bool:
    return tree.function_name(node) in (ENTITY_KEY, MATCH_KEY) and len(tree.arguments(node)) == 2


def is_one_spelling(node: Node) -> bool:
    """Whether it is `max(x) OVER (PARTITION BY entity_key(kind, x))`, which spells x one way."""
    if not isinstance(node, WindowCall) or tree.function_name(node) != "max" or node.orders:
        return False
    keyed = [tree.arguments(part)[1] if is_key(part) else node for part in node.partitions]
    names = [tree.column_name(part) for part in [*tree.arguments(node), *keyed]]
    return len(names) == 2 and names[0] == names[1] != ""


class StoredColumn(NamedTuple):
    """A column of one use of a relation or a summary view."""

    source: "BoundTable"
    name: str

    @property
    def column(self) -> Column | None:
        return self.source.declared.get(self.name)


@dataclass(eq=False)
class Field:
    """A column of something in FROM."""

    name: str
    source: "BoundTable | None" = None
    index: int = 0
    kind: str | None = None
    """How it is compared: see comparison_kinds."""
    type: str = ""
    either: "tuple[Field, ...]" = ()
    """The two sides, for a column that FULL JOIN ... USING merges."""

    @property
    def output(self) -> "Output | None":
        """What fills it, in a subquery, CTE or view."""
        query = self.source.query if self.source else None
        return query.outputs[self.index] if query and not query.opaque else None

    @cached_property
    def origins(self) -> frozenset[StoredColumn]:
        """The stored columns whose values it passes on unchanged."""
        if self.source and self.source.holds_facts:
            return frozenset({StoredColumn(self.source, self.source.stored_names[self.index])})
        if self.output:
            return self.output.origins
        return frozenset().union(*(side.origins for side in self.either))

    @property
    def is_stored(self) -> bool:
        """All its values come from its origins."""
        return self.output.is_stored if self.output else bool(self.source and self.origins)

    @property
    def mixes_spellings(self) -> bool:
        """It may spell one entity in several ways, which a relation's column never does."""
        if self.output:
            return self.output.mixes_spellings
        return bool(self.source and self.source.is_saved and self.kind in NAME_TYPES)


@dataclass(eq=False)
class BoundTable:
    """Something in FROM."""

    node: TableRef
    alias: str
    ctes: tuple[Cte, ...] = ()
    """The WITH entries that it can see, outermost first."""
    fields: list[Field] = field(default_factory=list)
    query: "BoundQuery | None" = None
    view: QueryNode | None = None
    relation: Relation | None = None
    summarises: list[tuple[Relation, Summary]] = field(default_factory=list)
    """For a summary view such as `companies`, the relations behind it."""
    is_saved: bool = False
    """It is a table of the user's in which names were saved."""
    declared: dict[str, Column] = field(default_factory=dict)
    stored_names: list[str] = field(default_factory=list)
    grows: bool = False
    """Gathering can change its rows."""
    recursive: bool = False
    outer: "frozenset[BoundTable]" = frozenset()
    """The sources outside it that it refers to."""

    @property
    def holds_facts(self) -> bool:
        return self.relation is not None or bool(self.summarises)

    def field_named(self, name: str) -> Field | None:
        return next((f for f in self.fields if f.name.lower() == name.lower()), None)


@dataclass(eq=False)
class Output:
    """A column of a query's result."""

    name: str
    kind: str | None = None
    field: Field | None = None
    """Set when it is one of the query's fields, perhaps as its entity key."""
    branches: "tuple[Output | None, ...]" = ()
    """In a set operation, one for each branch."""
    expression: Expression | None = None
    """What the select list has for it, unless a star gives it."""

    @cached_property
    def origins(self) -> frozenset[StoredColumn]:
        parts = [self.field, *self.branches]
        return frozenset().union(*(part.origins for part in parts if part))

    @cached_property
    def is_stored(self) -> bool:
        return all(part and part.is_stored for part in self.branches or [self.field])

    @cached_property
    def mixes_spellings(self) -> bool:
        if self.kind not in NAME_TYPES:
            return False
        if parts := [part for part in self.branches if part]:
            return any(part.mixes_spellings or part.kind != self.kind for part in parts)
        return bool(self.field and self.field.mixes_spellings)


@dataclass(frozen=True, eq=False)
class Condition:
    node: Expression
    restricts: frozenset[BoundTable]
    """Where it names a value of one of these, that source's other rows cannot reach the answer."""


@dataclass(eq=False)
class BoundQuery:
    """A SELECT, or a set operation over branches."""

    node: QueryNode
    ctes: tuple[Cte, ...] = ()
    outputs: list[Output] = field(default_factory=list)
    opaque: bool = False
    """Only DuckDB can list its columns, as with COLUMNS()."""
    outer: set[BoundTable] = field(default_factory=set)
    branches: "list[BoundQuery]" = field(default_factory=list)
    sources: list[BoundTable] = field(default_factory=list)
    filterable: frozenset[BoundTable] = frozenset()
    """The sources that WHERE restricts: not those that are matched by position or nearness."""
    visible: list[Field] = field(default_factory=list)
    """What `*` gives."""
    joins: list[Join] = field(default_factory=list)
    using: dict[Join, list[tuple[Field, Field]]] = field(default_factory=dict)
    """The columns that USING or NATURAL makes equal."""
    conditions: list[Condition] = field(default_factory=list)
    expressions: list[Expression] = field(default_factory=list)
    """Every node of its expressions, outside subqueries."""
    subqueries: "list[BoundQuery]" = field(default_factory=list)
    partitions: list[list[Field | None]] = field(default_factory=list)
    """What each window, and DISTINCT ON, keeps rows apart by."""
    groups: list[Field] = field(default_factory=list)
    """The fields that are terms of its GROUP BY."""

    @property
    def select(self) -> Select:
        """Its node, where it has no branches."""
        assert isinstance(self.node, Select)
        return self.node

    @cached_property
    def grows(self) -> bool:
        parts = self.branches + self.subqueries
        return any(source.grows for source in self.sources) or any(part.grows for part in parts)

    @cached_property
    def is_constant(self) -> bool:
        """It reads no table, as with VALUES."""
        parts = [*self.branches, *self.subqueries]
        for source in self.sources:
            if source.query:
                parts.append(source.query)
            elif not isinstance(source.node, ValuesTable):
                return False
        return not self.outer and all(part.is_constant for part in parts)

    @cached_property
    def aggregates(self) -> bool:
        if self.branches:
            return False
        is_grouped = bool(self.select.group_sets) or self.select.groups_by_all
        return is_grouped or any(map(tree.is_aggregate, self.expressions))

    @cached_property
    def row_sources(self) -> list[BoundTable]:
        """Its sources, without those that a semi or anti join only tests against."""
        tests = (join.right for join in self.joins if join.join_type in ("SEMI", "ANTI"))
        tested = {table for right in tests for table in tree.find(right, TableRef)}
        return [source for source in self.sources if source.node not in tested]

    def numbered(self, term: Expression) -> Output | None:
        """The output that a term of ORDER BY or GROUP BY names by its number."""
        number = tree.integer_of(term) or 0
        return self.outputs[number - 1] if 0 < number <= len(self.outputs) else None


@dataclass(eq=False)
class Binding:
    """One statement, resolved."""

    catalog: Catalog
    params: Mapping[str, object]
    root: BoundQuery = field(init=False)
    queries: dict[Node, BoundQuery] = field(default_factory=dict)
    fields: dict[Node, Field] = field(default_factory=dict)
    aliases: dict[Node, Expression] = field(default_factory=dict)
    """References to a name given in the select list, and the expression that has that name."""
    alias_kinds: dict[Node, str | None] = field(default_factory=dict)
    sources: list[BoundTable] = field(default_factory=list)

    def expressions(self) -> Iterator[Expression]:
        for query in self.queries.values():
            yield from query.expressions

    def subquery(self, node: Subquery) -> BoundQuery:
        return self.queries[node.subquery.node]

    def bare(self, node: Expression) -> Expression:
        """The expression without what leaves its entity the same."""
        while True:
            if is_key(node) or is_one_spelling(node):
                node = tree.arguments(node)[-1]
            elif isinstance(node, Cast) and node.type_expr.type_name.upper() == "VARCHAR":
                node = node.child
            elif node in self.aliases:
                node = self.aliases[node]
            else:
                return node

    def field_of(self, node: Expression) -> Field | None:
        return self.fields.get(self.bare(node))

    def fields_in(self, node: Node) -> list[Field]:
        """Every field that an expression refers to, also through the select list's names."""
        found, pending, seen = [], [node], set()
        while pending:
            for part in tree.walk(pending.pop()):
                if part in self.fields:
                    found.append(self.fields[part])
                elif (named := self.aliases.get(part)) and named not in seen:
                    seen.add(named)
                    pending.append(named)
        return found

    def summaries_used(self, source: BoundTable) -> list[tuple[Relation, Summary]]:
        """Of the relations behind a summary view, those whose columns the statement uses."""
        used: list[Field | Output] = [*self.fields.values(), *self.root.outputs]
        for query in self.queries.values():
            used += query.visible if query.opaque else query.outputs if query.node.distinct else ()
        names = {o.name for part in used for o in part.origins if o.source is source}
        return [(r, s) for r, s in source.summarises if names.intersection(s.view_columns)]

    def is_constant(self, node: Expression) -> bool:
        return isinstance(node, Constant) or not any(
            part in self.fields
            or part in self.aliases
            or isinstance(part, Subquery | WindowCall | Star)
            or tree.is_aggregate(part)
            for part in tree.walk(node)
        )

    def value(self, node: Expression, sql_type: str = "VARCHAR") -> object:
        """A constant's value."""
        if sql_type == "VARCHAR" and (literal := tree.text_of(node)) is not None:
            return literal
        sql = f"SELECT CAST({tree.render_expression(node)} AS {sql_type})"
        rows = self.catalog.rows(sql, self.params)
        return rows[0][0] if rows else None


def with_ctes(sql: str, nodes: Iterable[Node], ctes: tuple[Cte, ...]) -> str:
    """A query that can run alone: under those WITH entries that the nodes need."""

    def tables(parts: Iterable[Node]) -> set[str]:
        return {table.table_name.lower() for part in parts for table in tree.find(part, BaseTable)}

    needed = tables(nodes) if ctes else set()
    for cte in reversed(ctes):
        if cte.key.lower() in needed:
            sql = f"{tree.render_with(cte)}SELECT * FROM ({sql})"
            needed |= tables([cte])
    return sql

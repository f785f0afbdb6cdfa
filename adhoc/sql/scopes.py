"""A query with its names resolved: what each column reference stands for."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from adhoc.model.relation import Column, Relation, Summary
from adhoc.sql import tree
from adhoc.sql.catalog import Catalog
from adhoc.sql.tree import Node

ENTITY_KEY = "entity_key"
MATCH_KEY = "adhoc_match_key"
"""As entity_key, but a person with one word for a name matches nobody."""


def is_key(node: Node) -> bool:
    return tree.function_name(node) in (ENTITY_KEY, MATCH_KEY) and len(node["arguments"]) == 2


class Origin(NamedTuple):
    """A column of one use of a relation, or of companies."""

    source: "Source"
    name: str

    @property
    def column(self) -> Column | None:
        return self.source.declared.get(self.name)


@dataclass(eq=False)
class Field:
    """A column of something in FROM."""

    name: str
    source: "Source | None" = None
    index: int = 0
    kind: str | None = None
    """How it is compared: see the kinds module."""
    type: str = ""
    either: "tuple[Field, ...]" = ()
    """The two sides, for a column that FULL JOIN ... USING merges."""

    @property
    def output(self) -> "Output | None":
        """What fills it, in a subquery, CTE or view."""
        query = self.source.query if self.source else None
        return query.outputs[self.index] if query and not query.opaque else None

    @cached_property
    def origins(self) -> frozenset[Origin]:
        """The stored columns whose values it passes on unchanged."""
        if self.source and self.source.holds_facts:
            return frozenset({Origin(self.source, self.source.stored_names[self.index])})
        if self.output:
            return self.output.origins
        return frozenset().union(*(side.origins for side in self.either))

    @property
    def is_stored(self) -> bool:
        """All its values come from its origins."""
        return self.output.is_stored if self.output else bool(self.source and self.origins)


@dataclass(eq=False)
class Source:
    """Something in FROM."""

    node: Node
    alias: str
    ctes: tuple[Node, ...] = ()
    """The WITH entries that it can see, outermost first."""
    fields: list[Field] = field(default_factory=list)
    query: "Query | None" = None
    view: Node | None = None
    relation: Relation | None = None
    summarises: list[tuple[Relation, Summary]] = field(default_factory=list)
    """For a summary view such as `companies`, the relations behind it."""
    declared: dict[str, Column] = field(default_factory=dict)
    stored_names: list[str] = field(default_factory=list)
    grows: bool = False
    """Gathering can change its rows."""
    recursive: bool = False
    outer: "frozenset[Source]" = frozenset()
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

    @cached_property
    def origins(self) -> frozenset[Origin]:
        parts = [self.field, *self.branches]
        return frozenset().union(*(part.origins for part in parts if part))

    @cached_property
    def is_stored(self) -> bool:
        return all(part and part.is_stored for part in self.branches or [self.field])


@dataclass(frozen=True, eq=False)
class Condition:
    node: Node
    restricts: frozenset[Source]
    """Where it names a value of one of these, that source's other rows cannot reach the answer."""


@dataclass(eq=False)
class Query:
    """A SELECT, or a set operation over branches."""

    node: Node
    ctes: tuple[Node, ...] = ()
    outputs: list[Output] = field(default_factory=list)
    opaque: bool = False
    """Only DuckDB can list its columns, as with COLUMNS()."""
    outer: set[Source] = field(default_factory=set)
    branches: "list[Query]" = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    filterable: frozenset[Source] = frozenset()
    """The sources that WHERE restricts: not those that are matched by position or nearness."""
    visible: list[Field] = field(default_factory=list)
    """What `*` gives."""
    joins: list[Node] = field(default_factory=list)
    using: dict[int, list[tuple[Field, Field]]] = field(default_factory=dict)
    """By the id() of a join, the columns that USING or NATURAL makes equal."""
    conditions: list[Condition] = field(default_factory=list)
    expressions: list[Node] = field(default_factory=list)
    """Every node of its expressions, outside subqueries."""
    subqueries: "list[Query]" = field(default_factory=list)
    partitions: list[list[Field | None]] = field(default_factory=list)
    """What each window, and DISTINCT ON, keeps rows apart by."""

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
            elif source.node["type"] != "EXPRESSION_LIST":
                return False
        return not self.outer and all(part.is_constant for part in parts)

    @cached_property
    def aggregates(self) -> bool:
        grouped = self.node.get("group_sets") or (
            self.node.get("aggregate_handling") == "FORCE_AGGREGATES"
        )
        return bool(grouped) or any(tree.is_aggregate(node) for node in self.expressions)


@dataclass(eq=False)
class Binding:
    """One statement, resolved. Its tables go by the id() of a node."""

    catalog: Catalog
    params: Mapping[str, object]
    root: Query = field(init=False)
    queries: dict[int, Query] = field(default_factory=dict)
    fields: dict[int, Field] = field(default_factory=dict)
    aliases: dict[int, Node] = field(default_factory=dict)
    """References to a name given in the select list, and the expression that has that name."""
    alias_kinds: dict[int, str | None] = field(default_factory=dict)
    sources: list[Source] = field(default_factory=list)

    def expressions(self) -> Iterator[Node]:
        for query in self.queries.values():
            yield from query.expressions

    def subquery(self, node: Node) -> Query:
        return self.queries[id(node["subquery"]["node"])]

    def bare(self, node: Node) -> Node:
        """The expression without what leaves its entity the same."""
        while True:
            if is_key(node):
                node = tree.arguments(node)[1]
            elif node["class"] == "CAST" and node["type_expr"]["type_name"].upper() == "VARCHAR":
                node = node["child"]
            elif id(node) in self.aliases:
                node = self.aliases[id(node)]
            else:
                return node

    def field_of(self, node: Node) -> Field | None:
        return self.fields.get(id(self.bare(node)))

    def fields_in(self, node: Node) -> list[Field]:
        """Every field that an expression refers to, also through the select list's names."""
        found, pending, seen = [], [node], set()
        while pending:
            for part in tree.walk(pending.pop()):
                if id(part) in self.fields:
                    found.append(self.fields[id(part)])
                elif (named := self.aliases.get(id(part))) and id(named) not in seen:
                    seen.add(id(named))
                    pending.append(named)
        return found

    def summaries_used(self, source: Source) -> list[tuple[Relation, Summary]]:
        """Of the relations behind a summary view, those whose columns the statement uses."""
        used: list[Field | Output] = [*self.fields.values(), *self.root.outputs]
        for query in self.queries.values():
            distinct = "DISTINCT_MODIFIER" in tree.modifiers(query.node) if query.outputs else False
            used += query.visible if query.opaque else query.outputs if distinct else ()
        names = {o.name for part in used for o in part.origins if o.source is source}
        return [(r, s) for r, s in source.summarises if names.intersection(s.view_columns)]

    def is_constant(self, node: Node) -> bool:
        return not any(
            id(part) in self.fields
            or id(part) in self.aliases
            or part.get("class") in ("SUBQUERY", "WINDOW", "STAR")
            or tree.is_aggregate(part)
            for part in tree.walk(node)
        )

    def value(self, node: Node, sql_type: str = "VARCHAR") -> object:
        """A constant's value."""
        if sql_type == "VARCHAR" and (literal := tree.text_of(node)) is not None:
            return literal
        sql = f"SELECT CAST({tree.render_expression(node)} AS {sql_type})"
        rows = self.catalog.rows(sql, self.params)
        return rows[0][0] if rows else None


def with_ctes(sql: str, node: Node, ctes: tuple[Node, ...]) -> str:
    """A query that can run alone: under those WITH entries that the node needs."""

    def tables(part: Node) -> set[str]:
        return {n["table_name"].lower() for n in tree.walk(part) if n.get("table_name")}

    needed = tables(node) if ctes else set()
    for cte in reversed(ctes):
        if cte["key"].lower() in needed:
            sql = f"{tree.render_with(cte)}SELECT * FROM ({sql})"
            needed |= tables(cte)
    return sql

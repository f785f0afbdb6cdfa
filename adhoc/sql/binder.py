"""Resolves the names in a query as DuckDB does, through subqueries, CTEs and views.

It is lenient: a name that it cannot place is left for DuckDB to report.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from adhoc.model.errors import AdhocError
from adhoc.sql import comparison_kinds, table_columns, tree
from adhoc.sql.catalog import Catalog
from adhoc.sql.references import Scope, outputs_of, resolve
from adhoc.sql.scopes import Binding, Condition, Field, Output, Query, Source
from adhoc.sql.statement_kinds import Outline, query_in
from adhoc.sql.tree import Node

MAX_TABLES = 500

_KEEPS_LEFT = ("LEFT", "ANTI", "FULL")
_KEEPS_RIGHT = ("RIGHT", "FULL")
_BY_VALUE = ("REGULAR", "NATURAL", "CROSS")


@dataclass(frozen=True)
class _Cte:
    entry: Node
    query: Query
    recursive: bool = False
    """It is being read from inside itself."""


_Ctes = tuple[_Cte, ...]


def bind(node: Node, catalog: Catalog, params: Mapping[str, object]) -> Binding:
    binding = Binding(catalog, params)
    binding.root = _Binder(binding).query(query_in(node), (), None)
    return binding


class _Binder:
    def __init__(self, binding: Binding) -> None:
        self.binding = binding
        self._open_views: list[str] = []

    def query(self, node: Node, ctes: _Ctes, parent: Scope | None) -> Query:
        for entry in node["cte_map"]["map"]:
            body = entry["value"]["query_node"]
            if body["type"] == "RECURSIVE_CTE_NODE":
                bound = self._recursive(body, entry, ctes, parent)
            else:
                bound = self.query(body, ctes, parent)
            ctes = (*ctes, _Cte(entry, bound))
        query = self._new(node, ctes)
        if node["type"] == "SELECT_NODE":
            self._select(query, ctes, parent)
        elif node["type"] == "SET_OPERATION_NODE":
            _combine(query, [self.query(child, ctes, parent) for child in node["children"]])
        else:
            raise tree.UnreadableError("a change inside WITH cannot be planned")
        for part in (*query.branches, *query.subqueries):
            query.outer |= part.outer
        for source in query.sources:
            query.outer |= source.outer
        query.outer -= set(query.sources)
        return query

    def _new(self, node: Node, ctes: _Ctes) -> Query:
        query = self.binding.queries[id(node)] = Query(node, tuple(cte.entry for cte in ctes))
        return query

    def _recursive(self, node: Node, entry: Node, ctes: _Ctes, parent: Scope | None) -> Query:
        start = self.query(node["left"], ctes, parent)
        step = self.query(node["right"], (*ctes, _Cte(entry, start, recursive=True)), parent)
        query = self._new(node, ctes)
        _combine(query, [start, step])
        query.outer = start.outer | step.outer
        return query

    def _resolve(self, node: Node | None, scope: Scope, ctes: _Ctes) -> None:
        if node:
            resolve(node, scope, self.binding, lambda inner, at: self.query(inner, ctes, at))

    def _select(self, query: Query, ctes: _Ctes, parent: Scope | None) -> None:
        node = query.node
        unfilterable: set[Source] = set()
        sources, query.visible = self._from(node["from_table"], query, ctes, parent, unfilterable)
        query.filterable = frozenset(query.sources) - unfilterable
        scope = Scope(query, sources, query.visible, parent)
        for item in node["select_list"]:
            self._resolve(item, scope, ctes)
            outputs = outputs_of(item, query, self.binding)
            if outputs is None:
                query.opaque = True
                outputs = [
                    Output(
                        "",
                        comparison_kinds.UNTRACED if any(f.kind for f in query.visible) else None,
                    )
                ]
            elif item["alias"]:
                scope.aliases[item["alias"].lower()] = item, outputs[0].kind
            query.outputs += outputs
        for part in (
            node["where_clause"],
            *node["group_expressions"],
            node["having"],
            node["qualify"],
        ):
            self._resolve(part, scope, ctes)
        # ORDER BY and DISTINCT ON take a bare name from the select list first.
        named = replace(scope, visible=[], sources=[], parent=None)
        for modifier in node["modifiers"]:
            orders = [order["expression"] for order in modifier.get("orders", ())]
            for part in [*orders, *modifier.get("distinct_on_targets", ())] or [modifier]:
                is_named = ".".join(part.get("column_names", ())).lower() in scope.aliases
                self._resolve(part, named if is_named else scope, ctes)
        groups = [part["partitions"] for part in query.expressions if part["class"] == "WINDOW"]
        groups += filter(None, (m.get("distinct_on_targets") for m in node["modifiers"]))
        query.partitions = [[self.binding.field_of(part) for part in group] for group in groups]
        filters = tree.conjuncts(node["where_clause"])
        if len(node["group_sets"]) <= 1:
            # In HAVING, a name may mean an aggregate of the column that has the same name.
            hiding = {
                name for name, (item, _) in scope.aliases.items() if "column_names" not in item
            }
            filters += [
                part
                for part in tree.conjuncts(node["having"])
                if not any(f.name.lower() in hiding for f in self.binding.fields_in(part))
            ]
        query.conditions += [Condition(part, query.filterable) for part in filters]

    def _from(
        self, node: Node, query: Query, ctes: _Ctes, parent: Scope | None, unfilterable: set[Source]
    ) -> tuple[list[Source], list[Field]]:
        """The sources that can be named after this part of FROM, and the columns that it gives."""
        if node["type"] == "EMPTY":
            return [], []
        if node["type"] != "JOIN":
            source = self._source(node, query, ctes, parent)
            query.sources.append(source)
            return [source], list(source.fields)

        first = len(query.sources)
        left_sources, left = self._from(node["left"], query, ctes, parent, unfilterable)
        middle = len(query.sources)
        lateral = Scope(Query(node), left_sources, left, parent)
        right_sources, right = self._from(node["right"], query, ctes, lateral, unfilterable)
        query.joins.append(node)
        sources = left_sources + right_sources
        self._resolve(node["condition"], Scope(query, sources, left + right, parent), ctes)

        join_type = node["join_type"]
        if node["ref_type"] not in _BY_VALUE:
            unfilterable.update(query.sources[first:])
        restricted = [
            *(query.sources[first:middle] if join_type not in _KEEPS_LEFT else ()),
            *(query.sources[middle:] if join_type not in _KEEPS_RIGHT else ()),
        ]
        restricts = frozenset(restricted) - unfilterable
        query.conditions += [Condition(c, restricts) for c in tree.conjuncts(node["condition"])]
        visible = _merge(node, query, left, right)
        return (left_sources, left) if join_type in ("SEMI", "ANTI") else (sources, visible)

    def _source(self, node: Node, owner: Query, ctes: _Ctes, parent: Scope | None) -> Source:
        if len(self.binding.sources) >= MAX_TABLES:
            raise AdhocError(f"the statement reads more than {MAX_TABLES} tables and subqueries")
        source = Source(node, node.get("alias") or _default_alias(node, owner), owner.ctes)
        self.binding.sources.append(source)
        if node["type"] == "BASE_TABLE":
            self._table(source, ctes)
        elif node["type"] == "SUBQUERY":
            self._derive(source, self.query(node["subquery"]["node"], ctes, parent))
        elif node["type"] in ("PIVOT", "SHOW_REF"):
            if inner := node.get("query") or _pivoted(node):
                query = self.query(inner, ctes, parent)
                query.opaque = True
                self._derive(source, query)
        else:
            self._function(source, owner, ctes, parent)
        return source

    def _table(self, source: Source, ctes: _Ctes) -> None:
        path = source.node["qualified_name"]["path"]
        name = ".".join(path).lower()
        cte = next((cte for cte in reversed(ctes) if cte.entry["key"].lower() == name), None)
        if cte and cte.recursive:
            shapes = [(output.name, output.kind, "") for output in cte.query.outputs]
            table_columns.set_fields(source, shapes, cte.entry["value"]["aliases"])
            source.recursive = source.grows = True
        elif cte:
            self._derive(source, cte.query, cte.entry["value"]["aliases"])
        elif (view := self._view(path)) and view.grows:
            source.view = view.node
            names = [name for name, _ in table_columns.describe(source.node, source, self.binding)]
            self._derive(source, view, names)
        else:
            table_columns.set_fields(source, table_columns.table_shapes(source, self.binding))

    def _view(self, path: list[str]) -> Query | None:
        sql = self.binding.catalog.view_sql(path)
        if sql is None or sql in self._open_views:
            return None
        frame = Outline(sql.rstrip().removesuffix(";")).frame()
        self._open_views.append(sql)
        query = self.query(frame.node, (), None) if frame else None
        self._open_views.pop()
        return query

    def _derive(self, source: Source, query: Query, names: list[str] | None = None) -> None:
        source.query, source.grows, source.outer = query, query.grows, frozenset(query.outer)
        if query.opaque:
            inputs = [f for part in (query, *query.branches) for f in part.visible]
            shapes = table_columns.reshaped(
                table_columns.describe(source.node, source, self.binding), inputs
            )
        else:
            shapes = [(o.name, o.kind, o.field.type if o.field else "") for o in query.outputs]
        table_columns.set_fields(source, shapes, names or ())

    def _function(self, source: Source, owner: Query, ctes: _Ctes, parent: Scope | None) -> None:
        """A table function or VALUES, whose arguments may refer to the tables before it."""
        node = source.node
        inner = self._new(node, ctes)
        self._resolve(_without_option_names(node), Scope(inner, [], [], parent), ctes)
        owner.subqueries += inner.subqueries
        source.outer, source.grows = frozenset(inner.outer), inner.grows
        rows = node.get("values") or [tree.arguments(node.get("function", {}))[:1]]
        columns = zip(*rows, strict=False)
        found = [
            comparison_kinds.common(comparison_kinds.kind_of(v, self.binding) for v in column)
            for column in columns
        ]
        if node["type"] == "EXPRESSION_LIST":
            shapes = [(f"col{index}", kind, "") for index, kind in enumerate(found)]
        elif source.outer or source.grows:
            shapes = [
                (tree.function_name(node["function"]), comparison_kinds.element(found[0]), "")
            ]
        else:
            shapes = [
                (name, None, t) for name, t in table_columns.describe(node, source, self.binding)
            ]
        table_columns.set_fields(source, shapes)


def _without_option_names(node: Node) -> Node:
    """In read_csv(..., quote = '"'), `quote` is no column of a table before it."""
    if "function" not in node:
        return node
    arguments = []
    for argument in node["function"].get("arguments", ()):
        value = argument["expression"]
        is_option = (
            value["type"] == "COMPARE_EQUAL" and len(value["left"].get("column_names", ())) == 1
        )
        arguments.append(argument | {"expression": value["right"]} if is_option else argument)
    return node | {"function": node["function"] | {"arguments": arguments}}


def _pivoted(node: Node) -> Node | None:
    """A SELECT that reads what a PIVOT reads, and shares its nodes."""
    if "source" not in node:
        return None
    columns = [part for pivot in node["pivots"] for part in pivot["pivot_expressions"]]
    query = tree.select_from(node["source"])
    return query | {"select_list": [*query["select_list"], *node["aggregates"], *columns]}


def _default_alias(node: Node, owner: Query) -> str:
    if alias := tree.default_alias(node):
        return alias
    earlier = sum(source.alias.startswith("unnamed_subquery") for source in owner.sources)
    return f"unnamed_subquery{earlier + 1 if earlier else ''}"


def _merge(join: Node, query: Query, left: list[Field], right: list[Field]) -> list[Field]:
    """The columns of a join, with each that USING or NATURAL names given once."""
    on_right = {field.name.lower(): field for field in reversed(right)}
    on_left = {field.name.lower(): field for field in reversed(left)}
    names = list(reversed(on_left)) if join["ref_type"] == "NATURAL" else join["using_columns"]
    shared = [name for name in map(str.lower, names) if name in on_left and name in on_right]
    if not shared or (join["ref_type"] != "NATURAL" and len(shared) < len(names)):
        return left + right
    pairs = query.using[id(join)] = [(on_left[name], on_right[name]) for name in shared]
    merged = {}
    for a, b in pairs:
        both = Field(a.name, kind=comparison_kinds.common((a.kind, b.kind)), either=(a, b))
        merged[a] = {"RIGHT": b, "FULL": both}.get(join["join_type"], a)
    hidden = {b for _, b in pairs}
    return [merged.get(field, field) for field in left] + [f for f in right if f not in hidden]


def _combine(query: Query, branches: list[Query]) -> None:
    query.branches = branches
    query.opaque = any(branch.opaque for branch in branches)
    columns: list[tuple[Output | None, ...]]
    if query.node.get("setop_type") == "UNION_BY_NAME":
        named = [{output.name.lower(): output for output in b.outputs} for b in branches]
        names = dict.fromkeys(name for outputs in named for name in outputs)
        columns = [tuple(outputs.get(name) for outputs in named) for name in names]
    else:
        columns = list(zip(*(branch.outputs for branch in branches), strict=False))
    for column in columns:
        present = [output for output in column if output]
        kind = comparison_kinds.common(output.kind for output in present)
        query.outputs.append(Output(present[0].name, kind, branches=column))

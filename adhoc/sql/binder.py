"""Resolves the names in a query as DuckDB does, through subqueries, CTEs and views.

It is lenient: a name that it cannot place is left for DuckDB to report.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from adhoc.model.errors import AdhocError
from adhoc.sql import tree
from adhoc.sql.catalog import Catalog
from adhoc.sql.comparison_kinds import UNTRACED, common_kind, element_kind, kind_of
from adhoc.sql.nodes import (
    BaseTable,
    Call,
    ColumnRef,
    Comparison,
    Cte,
    Expression,
    Join,
    Node,
    NoTable,
    Pivot,
    QueryNode,
    RecursiveCte,
    Select,
    SetOperation,
    ShowTable,
    SubqueryTable,
    TableFunction,
    TableRef,
    UnreadableError,
    ValuesTable,
    WindowCall,
)
from adhoc.sql.references import Scope, outputs_of, resolve
from adhoc.sql.scopes import Binding, BoundQuery, BoundTable, Condition, Field, Output
from adhoc.sql.statement_kinds import Outline, query_in
from adhoc.sql.table_columns import describe, reshaped, set_fields, table_shapes

MAX_TABLES = 500

_KEEPS_LEFT = ("LEFT", "ANTI", "FULL")
_KEEPS_RIGHT = ("RIGHT", "FULL")
_BY_VALUE = ("REGULAR", "NATURAL", "CROSS")


@dataclass(frozen=True)
class _BoundCte:
    entry: Cte
    query: BoundQuery
    recursive: bool = False
    """It is being read from inside itself."""


_Ctes = tuple[_BoundCte, ...]


def bind(node: QueryNode, catalog: Catalog, params: Mapping[str, object]) -> Binding:
    binding = Binding(catalog, params)
    binding.root = _Binder(binding).query(query_in(node), (), None)
    return binding


class _Binder:
    def __init__(self, binding: Binding) -> None:
        self.binding = binding
        self._open_views: list[str] = []

    def query(self, node: QueryNode, ctes: _Ctes, parent: Scope | None) -> BoundQuery:
        for entry in node.cte_map.map:
            body = entry.value.query_node
            if isinstance(body, RecursiveCte):
                bound = self._recursive(body, entry, ctes, parent)
            else:
                bound = self.query(body, ctes, parent)
            ctes = (*ctes, _BoundCte(entry, bound))
        query = self._new(node, ctes)
        if isinstance(node, Select):
            self._select(query, ctes, parent)
        elif isinstance(node, SetOperation):
            _combine(query, [self.query(child, ctes, parent) for child in node.children])
        else:
            raise UnreadableError("a change inside WITH cannot be planned")
        for part in (*query.branches, *query.subqueries):
            query.outer |= part.outer
        for source in query.sources:
            query.outer |= source.outer
        query.outer -= set(query.sources)
        return query

    def _new(self, node: QueryNode, ctes: _Ctes) -> BoundQuery:
        query = self.binding.queries[node] = BoundQuery(node, tuple(cte.entry for cte in ctes))
        return query

    def _recursive(
        self, node: RecursiveCte, entry: Cte, ctes: _Ctes, parent: Scope | None
    ) -> BoundQuery:
        start = self.query(node.left, ctes, parent)
        step = self.query(node.right, (*ctes, _BoundCte(entry, start, recursive=True)), parent)
        query = self._new(node, ctes)
        _combine(query, [start, step])
        query.outer = start.outer | step.outer
        return query

    def _resolve(self, nodes: Iterable[Node | None], scope: Scope, ctes: _Ctes) -> None:
        for node in filter(None, nodes):
            resolve(node, scope, self.binding, lambda inner, at: self.query(inner, ctes, at))

    def _select(self, query: BoundQuery, ctes: _Ctes, parent: Scope | None) -> None:
        node = query.select
        unfilterable: set[BoundTable] = set()
        sources, query.visible = self._from(node.from_table, query, ctes, parent, unfilterable)
        query.filterable = frozenset(query.sources) - unfilterable
        scope = Scope(query, sources, query.visible, parent)
        for item in node.select_list:
            self._resolve([item], scope, ctes)
            outputs = outputs_of(item, query, self.binding)
            if outputs is None:
                query.opaque = True
                outputs = [Output("", UNTRACED if any(f.kind for f in query.visible) else None)]
            elif item.alias:
                scope.aliases[item.alias.lower()] = item, outputs[0].kind
            query.outputs += outputs
        clauses = node.where_clause, *node.group_expressions, node.having, node.qualify, node.limit
        self._resolve(clauses, scope, ctes)
        # ORDER BY and DISTINCT ON take a bare name from the select list first.
        named = replace(scope, visible=[], sources=[], parent=None)
        distinct_on = node.distinct.distinct_on_targets if node.distinct else []
        for term in [*distinct_on, *(order.expression for order in node.orders)]:
            self._resolve([term], named if tree.column_name(term) in scope.aliases else scope, ctes)

        windows = [part.partitions for part in query.expressions if isinstance(part, WindowCall)]
        partitions = [*windows, distinct_on] if distinct_on else windows
        query.partitions = [[self.binding.field_of(term) for term in terms] for terms in partitions]
        query.groups = self._groups(query)
        filters = tree.conjuncts(node.where_clause) + self._filters_in_having(node, scope)
        query.conditions += [Condition(part, query.filterable) for part in filters]

    def _groups(self, query: BoundQuery) -> list[Field]:
        if query.select.groups_by_all:
            return [output.field for output in query.outputs if output.field]
        fields = (
            output.field if (output := query.numbered(term)) else self.binding.field_of(term)
            for term in query.select.group_expressions
        )
        return [field for field in fields if field]

    def _filters_in_having(self, node: Select, scope: Scope) -> list[Expression]:
        if len(node.group_sets) > 1:
            return []
        # A name may mean an aggregate of the column that has the same name.
        hiding = {name for name, (item, _) in scope.aliases.items() if not tree.column_name(item)}
        return [
            part
            for part in tree.conjuncts(node.having)
            if not any(field.name.lower() in hiding for field in self.binding.fields_in(part))
        ]

    def _from(
        self,
        node: TableRef,
        query: BoundQuery,
        ctes: _Ctes,
        parent: Scope | None,
        unfilterable: set[BoundTable],
    ) -> tuple[list[BoundTable], list[Field]]:
        """The sources that can be named after this part of FROM, and the columns that it gives."""
        if isinstance(node, NoTable):
            return [], []
        if not isinstance(node, Join):
            source = self._source(node, query, ctes, parent)
            query.sources.append(source)
            return [source], list(source.fields)

        first = len(query.sources)
        left_sources, left = self._from(node.left, query, ctes, parent, unfilterable)
        middle = len(query.sources)
        lateral = Scope(BoundQuery(query.node), left_sources, left, parent)
        right_sources, right = self._from(node.right, query, ctes, lateral, unfilterable)
        query.joins.append(node)
        sources = left_sources + right_sources
        self._resolve([node.condition], Scope(query, sources, left + right, parent), ctes)

        if node.ref_type not in _BY_VALUE:
            unfilterable.update(query.sources[first:])
        restricted = [
            *(query.sources[first:middle] if node.join_type not in _KEEPS_LEFT else ()),
            *(query.sources[middle:] if node.join_type not in _KEEPS_RIGHT else ()),
        ]
        restricts = frozenset(restricted) - unfilterable
        query.conditions += [Condition(part, restricts) for part in tree.conjuncts(node.condition)]
        visible = _merge(node, query, left, right)
        return (left_sources, left) if node.join_type in ("SEMI", "ANTI") else (sources, visible)

    def _source(
        self, node: TableRef, owner: BoundQuery, ctes: _Ctes, parent: Scope | None
    ) -> BoundTable:
        if len(self.binding.sources) >= MAX_TABLES:
            raise AdhocError(f"the statement reads more than {MAX_TABLES} tables and subqueries")
        source = BoundTable(node, node.alias or node.default_alias or _unnamed(owner), owner.ctes)
        self.binding.sources.append(source)
        match node:
            case BaseTable():
                self._table(source, node.path, ctes)
            case SubqueryTable():
                self._derive(source, self.query(node.subquery.node, ctes, parent))
            case Pivot() | ShowTable():
                if inner := _pivoted(node) if isinstance(node, Pivot) else node.query:
                    query = self.query(inner, ctes, parent)
                    query.opaque = True
                    if isinstance(node, Pivot) and node.aggregates:
                        query.groups = _pivot_groups(node, query, self.binding)
                    self._derive(source, query)
            case TableFunction() | ValuesTable():
                self._computed(source, node, owner, ctes, parent)
        return source

    def _table(self, source: BoundTable, path: list[str], ctes: _Ctes) -> None:
        name = ".".join(path).lower()
        cte = next((cte for cte in reversed(ctes) if cte.entry.key.lower() == name), None)
        if cte and cte.recursive:
            shapes = [(output.name, output.kind, "") for output in cte.query.outputs]
            set_fields(source, shapes, cte.entry.value.aliases)
            source.recursive = source.grows = True
        elif cte:
            self._derive(source, cte.query, cte.entry.value.aliases)
        elif view := self._view(path):
            source.view = view.node
            self._derive(source, view, [name for name, _ in describe(source, self.binding)])
        else:
            set_fields(source, table_shapes(source, path, self.binding))

    def _view(self, path: list[str]) -> BoundQuery | None:
        sql = self.binding.catalog.view_sql(path)
        if sql is None or sql in self._open_views:
            return None
        frame = Outline(sql.rstrip().removesuffix(";")).frame()
        self._open_views.append(sql)
        query = self.query(frame.node, (), None) if frame else None
        self._open_views.pop()
        return query

    def _derive(self, source: BoundTable, query: BoundQuery, names: Iterable[str] = ()) -> None:
        source.query, source.grows, source.outer = query, query.grows, frozenset(query.outer)
        if query.opaque:
            shapes = reshaped(describe(source, self.binding), query)
        else:
            shapes = [(o.name, o.kind, o.field.type if o.field else "") for o in query.outputs]
        set_fields(source, shapes, names)

    def _computed(
        self,
        source: BoundTable,
        node: TableFunction | ValuesTable,
        owner: BoundQuery,
        ctes: _Ctes,
        parent: Scope | None,
    ) -> None:
        """A table function or VALUES, whose arguments may refer to the tables before it."""
        inner = self._new(tree.select_from(node), ctes)
        rows = node.values if isinstance(node, ValuesTable) else [_argument_values(node.function)]
        self._resolve((value for row in rows for value in row), Scope(inner, [], [], parent), ctes)
        owner.subqueries += inner.subqueries
        source.outer, source.grows = frozenset(inner.outer), inner.grows
        columns = zip(*rows, strict=False)
        kinds = [common_kind(kind_of(v, self.binding) for v in column) for column in columns]
        if isinstance(node, ValuesTable):
            shapes = [(f"col{index}", kind, "") for index, kind in enumerate(kinds)]
        elif source.outer or source.grows:
            shapes = [(node.default_alias, element_kind(kinds[0]), "")]
        else:
            saved = self.binding.catalog.macro_kinds(tree.function_name(node.function))
            source.is_saved = bool(saved)
            columns_of = describe(source, self.binding)
            shapes = [(name, saved.get(name.lower()), type_) for name, type_ in columns_of]
        set_fields(source, shapes)


def _argument_values(function: Call) -> list[Expression]:
    """In read_csv(..., quote = '"'), `quote` is no column of a table before it."""
    values = []
    for value in tree.arguments(function):
        match value:
            case Comparison(type="COMPARE_EQUAL", left=ColumnRef(column_names=[_])):
                values.append(value.right)
            case _:
                values.append(value)
    return values


def _pivoted(node: Pivot) -> Select:
    """A SELECT that reads what a PIVOT reads, and shares its nodes."""
    columns = [part for pivot in node.pivots for part in pivot.pivot_expressions]
    return tree.select_from(node.source, [tree.make("*"), *node.aggregates, *columns])


def _pivot_groups(node: Pivot, query: BoundQuery, binding: Binding) -> list[Field]:
    """Those of its GROUP BY, or else the columns that it does not use."""
    if names := {name.lower() for name in node.groups}:
        return [field for field in query.visible if field.name.lower() in names]
    used = {field for item in query.select.select_list for field in binding.fields_in(item)}
    return [field for field in query.visible if field not in used]


def _unnamed(owner: BoundQuery) -> str:
    earlier = sum(source.alias.startswith("unnamed_subquery") for source in owner.sources)
    return f"unnamed_subquery{earlier + 1 if earlier else ''}"


def _merge(join: Join, query: BoundQuery, left: list[Field], right: list[Field]) -> list[Field]:
    """The columns of a join, with each that USING or NATURAL names given once."""
    on_right = {field.name.lower(): field for field in reversed(right)}
    on_left = {field.name.lower(): field for field in reversed(left)}
    names = list(reversed(on_left)) if join.ref_type == "NATURAL" else join.using_columns
    shared = [name for name in map(str.lower, names) if name in on_left and name in on_right]
    if not shared or (join.ref_type != "NATURAL" and len(shared) < len(names)):
        return left + right
    pairs = query.using[join] = [(on_left[name], on_right[name]) for name in shared]
    merged = {}
    for a, b in pairs:
        both = Field(a.name, kind=common_kind((a.kind, b.kind)), either=(a, b))
        merged[a] = {"RIGHT": b, "FULL": both}.get(join.join_type, a)
    hidden = {b for _, b in pairs}
    return [merged.get(field, field) for field in left] + [f for f in right if f not in hidden]


def _combine(query: BoundQuery, branches: list[BoundQuery]) -> None:
    query.branches = branches
    query.opaque = any(branch.opaque for branch in branches)
    columns: list[tuple[Output | None, ...]]
    if isinstance(query.node, SetOperation) and query.node.setop_type == "UNION_BY_NAME":
        named = [{output.name.lower(): output for output in b.outputs} for b in branches]
        names = dict.fromkeys(name for outputs in named for name in outputs)
        columns = [tuple(outputs.get(name) for outputs in named) for name in names]
    else:
        columns = list(zip(*(branch.outputs for branch in branches), strict=False))
    for column in columns:
        present = [output for output in column if output]
        kind = common_kind(output.kind for output in present)
        query.outputs.append(Output(present[0].name, kind, branches=column))

"""Resolves the column references in one expression."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import TypeGuard

from adhoc.sql import tree
from adhoc.sql.comparison_kinds import UNTRACED, element_kind, kind_of
from adhoc.sql.nodes import (
    ColumnNumber,
    ColumnRef,
    Constant,
    Expression,
    Lambda,
    Node,
    QualifiedColumn,
    QueryNode,
    Star,
)
from adhoc.sql.scopes import Binding, BoundQuery, BoundTable, Field, Output
from adhoc.sql.tree import NodeEdits

_FUNCTIONS_WITHOUT_BRACKETS = ("current_date", "current_timestamp", "localtimestamp")


@dataclass(frozen=True)
class Scope:
    """The names that an expression can see."""

    query: BoundQuery
    sources: list[BoundTable]
    visible: list[Field]
    parent: "Scope | None"
    aliases: dict[str, tuple[Expression, str | None]] = field(default_factory=dict)
    lambdas: dict[str, Field] = field(default_factory=dict)

    def source_named(self, alias: str) -> BoundTable | None:
        return next((s for s in self.sources if s.alias.lower() == alias.lower()), None)


def resolve(
    node: Node, scope: Scope, binding: Binding, bind: Callable[[QueryNode, Scope], BoundQuery]
) -> None:
    """Records what each reference stands for; `bind` is called for each subquery."""
    if isinstance(node, Constant):
        return
    if isinstance(node, QueryNode):
        scope.query.subqueries.append(bind(node, scope))
        return
    if isinstance(node, Expression):
        scope.query.expressions.append(node)
    if isinstance(node, ColumnRef):
        _resolve_name(node, scope, binding)
    elif isinstance(node, Star | ColumnNumber) and any(f.kind for f in scope.visible):
        binding.fields[node] = Field("*", kind=UNTRACED)
    inner = tree.children(node)
    match tree.arguments(node)[:2]:
        case [items, Lambda() as function]:
            resolve(items, scope, binding, bind)
            kind = element_kind(kind_of(items, binding))
            names = [tree.column_name(name) for name in tree.find(function.lhs, ColumnRef)]
            given = {name: Field(name, kind=None if i else kind) for i, name in enumerate(names)}
            scope = replace(scope, lambdas=scope.lambdas | given)
            inner = [*tree.arguments(node)[1:]]
    for child in inner:
        resolve(child, scope, binding, bind)


def _resolve_name(node: ColumnRef, start: Scope, binding: Binding) -> None:
    names = [name.lower() for name in node.column_names]
    crossed: list[BoundQuery] = []
    scope: Scope | None = start
    while scope:
        if found := _find(names, scope):
            binding.fields[node] = found
            for query in crossed:
                query.outer.update(f.source for f in (found, *found.either) if f.source)
            return
        if len(names) == 1 and names[0] in scope.aliases:
            binding.aliases[node], binding.alias_kinds[node] = scope.aliases[names[0]]
            for query in crossed:
                query.outer.update(scope.sources)
            return
        crossed.append(scope.query)
        scope = scope.parent
    if names[-1] not in _FUNCTIONS_WITHOUT_BRACKETS:
        binding.fields[node] = Field(node.column_names[-1])


def _find(names: list[str], scope: Scope) -> Field | None:
    # A reference is [[database.]schema.]table.column or a column, then any members of a struct.
    for place, (alias, name) in enumerate(pairwise(names)):
        source = scope.source_named(alias)
        if source and (found := source.field_named(name)):
            return _member(found, names[place + 2 :])
    visible = (field for field in scope.visible if field.name.lower() == names[0])
    if found := scope.lambdas.get(names[0]) or next(visible, None):
        return _member(found, names[1:])
    if len(names) == 1 and names[0] not in scope.aliases and (row := scope.source_named(names[0])):
        kind = UNTRACED if any(field.kind for field in row.fields) else None
        return Field("*", kind=kind, either=tuple(row.fields))
    return None


def _member(struct: Field, members: list[str]) -> Field:
    if not members:
        return struct
    return Field(members[-1], kind=UNTRACED if struct.kind else None, either=(struct,))


def reference(field: Field) -> Expression:
    """An expression for a field that no other can be mistaken for."""
    if field.source:
        return tree.column(field.source.alias, field.name)
    return tree.operator("COALESCE(a, b)", [reference(side) for side in field.either])


def can_be_wrapped(source: BoundTable, query: BoundQuery) -> bool:
    """Whether the query can read a subquery in its place, which has no rowid and no schema."""
    names = [
        [name.lower() for name in ref.column_names] for ref in tree.find(query.node, ColumnRef)
    ]
    return not any(name[-1] == "rowid" or source.alias.lower() in name[1:-1] for name in names)


def is_plain_star(node: Node) -> TypeGuard[Star]:
    return isinstance(node, Star) and not node.columns


def expand_star(star: Star, query: BoundQuery) -> list[tuple[str, Field | Expression]] | None:
    """Each column's name, and its field or what REPLACE puts there. None for a struct's star."""
    fields = query.visible
    if alias := star.relation_name.lower():
        source = next((s for s in query.sources if s.alias.lower() == alias), None)
        if source is None:
            return None
        fields = source.fields

    def names(key: QualifiedColumn, field: Field) -> bool:
        tables = {side.source.alias.lower() for side in (field, *field.either) if side.source}
        return key.column.lower() == field.name.lower() and key.table.lower() in {"", *tables}

    excluded = [QualifiedColumn(table="", column=name) for name in star.exclude_list]
    excluded += star.qualified_exclude_list
    replaced = {entry.key.lower(): entry for entry in star.replace_list}
    columns: list[tuple[str, Field | Expression]] = []
    for item in fields:
        if any(names(key, item) for key in excluded):
            continue
        if entry := replaced.get(item.name.lower()):
            if not any(value is entry.value for _, value in columns):
                columns.append((entry.key, entry.value))
            continue
        renamed = (entry.value for entry in star.rename_list if names(entry.key, item))
        columns.append((next(renamed, item.name), item))
    return columns


def without_columns(item: Expression, added: Mapping[str, str]) -> Expression:
    """Keeps out of each star the column that was added to a source, given by its alias."""
    edits: NodeEdits = {}
    for star in tree.find(item, Star, subqueries=False):
        alias = star.relation_name.lower()
        names = [name for owner, name in added.items() if alias in ("", owner.lower())]
        if names and not (star.columns and star.expr):
            edits[star] = replace(star, exclude_list=[*star.exclude_list, *names])
    return tree.rebuild(item, edits)


def outputs_of(item: Expression, query: BoundQuery, binding: Binding) -> list[Output] | None:
    """The columns that one entry of a select list gives; None when only DuckDB can tell."""
    if is_plain_star(item):
        columns = expand_star(item, query)
        return None if columns is None else [_output(*column, binding) for column in columns]
    if tree.has_star(item) or _may_spread(item, binding):
        return None
    field = binding.fields.get(item)
    name = item.alias or (field.name if field and field.source else tree.default_name(item))
    return [_output(name, item, binding)]


def _may_spread(item: Expression, binding: Binding) -> bool:
    """Whether it is an unnest() that can give several columns."""
    if tree.function_name(item) != "unnest" or not tree.arguments(item):
        return False
    argument, *options = tree.arguments(item)
    field = binding.fields.get(argument)
    is_struct = bool(field and field.type.startswith("STRUCT") and not field.type.endswith("]"))
    return bool(options) or is_struct or kind_of(argument, binding) == UNTRACED


def _output(name: str, value: Field | Expression, binding: Binding) -> Output:
    if isinstance(value, Field):
        return Output(name, value.kind, value)
    return Output(name, kind_of(value, binding), binding.field_of(value), expression=value)

"""Resolves the column references in one expression."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import pairwise

from adhoc.sql import comparison_kinds, tree
from adhoc.sql.scopes import Binding, Field, Output, Query, Source
from adhoc.sql.tree import Node

_FUNCTIONS_WITHOUT_BRACKETS = ("current_date", "current_timestamp", "localtimestamp")


@dataclass(frozen=True)
class Scope:
    """The names that an expression can see."""

    query: Query
    sources: list[Source]
    visible: list[Field]
    parent: "Scope | None"
    aliases: dict[str, tuple[Node, str | None]] = field(default_factory=dict)
    lambdas: dict[str, Field] = field(default_factory=dict)

    def source_named(self, alias: str) -> Source | None:
        return next((s for s in self.sources if s.alias.lower() == alias.lower()), None)


def resolve(
    node: Node, scope: Scope, binding: Binding, bind: Callable[[Node, Scope], Query]
) -> None:
    """Records what each reference stands for; `bind` is called for each subquery."""
    if tree.is_query(node):
        scope.query.subqueries.append(bind(node, scope))
        return
    if "class" in node:
        scope.query.expressions.append(node)
    if node.get("class") == "COLUMN_REF":
        _resolve_name(node, scope, binding)
    elif node.get("class") in ("STAR", "POSITIONAL_REFERENCE") and any(
        f.kind for f in scope.visible
    ):
        binding.fields[id(node)] = Field("*", kind=comparison_kinds.UNTRACED)
    arguments = tree.arguments(node)
    if len(arguments) > 1 and arguments[1]["class"] == "LAMBDA":
        resolve(arguments[0], scope, binding, bind)
        kind = comparison_kinds.element(comparison_kinds.kind_of(arguments[0], binding))
        names = [
            n["column_names"][0] for n in tree.walk(arguments[1]["lhs"]) if "column_names" in n
        ]
        items = {
            name.lower(): Field(name, kind=None if i else kind) for i, name in enumerate(names)
        }
        for argument in arguments[1:]:
            resolve(argument, replace(scope, lambdas=scope.lambdas | items), binding, bind)
        return
    for child in tree.children(node):
        resolve(child, scope, binding, bind)


def _resolve_name(node: Node, start: Scope, binding: Binding) -> None:
    names = [name.lower() for name in node["column_names"]]
    crossed: list[Query] = []
    scope: Scope | None = start
    while scope:
        if found := _find(names, scope):
            binding.fields[id(node)] = found
            for query in crossed:
                query.outer.update(f.source for f in (found, *found.either) if f.source)
            return
        if len(names) == 1 and names[0] in scope.aliases:
            binding.aliases[id(node)], binding.alias_kinds[id(node)] = scope.aliases[names[0]]
            for query in crossed:
                query.outer.update(scope.sources)
            return
        crossed.append(scope.query)
        scope = scope.parent
    if names[-1] not in _FUNCTIONS_WITHOUT_BRACKETS:
        binding.fields[id(node)] = Field(node["column_names"][-1])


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
        kind = comparison_kinds.UNTRACED if any(field.kind for field in row.fields) else None
        return Field("*", kind=kind, either=tuple(row.fields))
    return None


def _member(struct: Field, members: list[str]) -> Field:
    if not members:
        return struct
    return Field(
        members[-1], kind=comparison_kinds.UNTRACED if struct.kind else None, either=(struct,)
    )


def is_plain_star(node: Node) -> bool:
    return bool(node["class"] == "STAR" and not node["columns"])


def expand_star(star: Node, query: Query) -> list[tuple[str, Field | Node]] | None:
    """Each column's name, and its field or what REPLACE puts there. None for a struct's star."""
    fields = query.visible
    if alias := star["relation_name"].lower():
        source = next((s for s in query.sources if s.alias.lower() == alias), None)
        if source is None:
            return None
        fields = source.fields

    def names(key: Node, field: Field) -> bool:
        tables = {side.source.alias.lower() for side in (field, *field.either) if side.source}
        table = key.get("table", "").lower()
        return key["column"].lower() == field.name.lower() and (not table or table in tables)

    excluded = [
        *({"column": name} for name in star["exclude_list"]),
        *star["qualified_exclude_list"],
    ]
    replaced = {entry["key"].lower(): entry for entry in star["replace_list"]}
    columns: list[tuple[str, Field | Node]] = []
    for item in fields:
        if any(names(key, item) for key in excluded):
            continue
        if entry := replaced.get(item.name.lower()):
            if not any(value is entry["value"] for _, value in columns):
                columns.append((entry["key"], entry["value"]))
            continue
        renamed = (entry["value"] for entry in star["rename_list"] if names(entry["key"], item))
        columns.append((next(renamed, item.name), item))
    return columns


def outputs_of(item: Node, query: Query, binding: Binding) -> list[Output] | None:
    """The columns that one entry of a select list gives; None when only DuckDB can tell."""
    if is_plain_star(item):
        columns = expand_star(item, query)
        return None if columns is None else [_output(*column, binding) for column in columns]
    if tree.has_star(item) or _may_spread(item, binding):
        return None
    field = binding.fields.get(id(item))
    name = item["alias"] or (field.name if field and field.source else _default_name(item))
    return [_output(name, item, binding)]


def _default_name(item: Node) -> str:
    if item["class"] == "COLUMN_REF":
        return str(item["column_names"][-1])
    return tree.render_expression(item)


def _may_spread(item: Node, binding: Binding) -> bool:
    """Whether it is an unnest() that can give several columns."""
    if tree.function_name(item) != "unnest":
        return False
    argument, *options = tree.arguments(item)
    field = binding.fields.get(id(argument))
    is_struct = bool(field and field.type.startswith("STRUCT") and not field.type.endswith("]"))
    return (
        bool(options)
        or is_struct
        or comparison_kinds.kind_of(argument, binding) == comparison_kinds.UNTRACED
    )


def _output(name: str, value: Field | Node, binding: Binding) -> Output:
    if isinstance(value, Field):
        return Output(name, value.kind, value)
    return Output(name, comparison_kinds.kind_of(value, binding), binding.field_of(value))

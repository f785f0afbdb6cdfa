"""DuckDB's own syntax tree, as json_serialize_sql gives it and json_deserialize_sql takes it.

Using DuckDB's parser and printer means that every query it accepts can be read, and that what
is not edited keeps its meaning and its column name.
"""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import PurePath
from typing import Any

import duckdb

from adhoc.model.errors import AdhocError
from adhoc.sql.tokens import quote_name

Node = dict[str, Any]
Edits = dict[int, Node]
"""Replacements, by the id() of the node that each replaces."""

_LEAVES = frozenset({"COLUMN_REF", "CONSTANT", "PARAMETER"})


@cache
def _parser() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"threads": 1, "enable_external_access": False})


def _call(sql: str, *params: str) -> list[tuple[Any, ...]]:
    with _parser().cursor() as cursor:
        return cursor.execute(sql, params).fetchall()


@cache
def aggregate_names() -> frozenset[str]:
    rows = _call("SELECT function_name FROM duckdb_functions() WHERE function_type = 'aggregate'")
    return frozenset(name for (name,) in rows)


class UnreadableError(AdhocError):
    """Valid SQL that DuckDB gives no tree for."""


def parse_query(sql: str) -> Node:
    answer = json.loads(_call("SELECT json_serialize_sql(?)", sql)[0][0])
    if answer["error"]:
        is_syntax = answer["error_type"] == "parser"
        raise UnreadableError(answer["error_message"] if is_syntax else "it is not a plain query")
    node: Node = answer["statements"][0]["node"]
    return node


def render(query: Node) -> str:
    document = json.dumps({"error": False, "statements": [{"node": query}]})
    return str(_call("SELECT json_deserialize_sql(?)", document)[0][0])


def render_expression(expression: Node) -> str:
    """Also the name that DuckDB gives its column."""
    query = _template("SELECT 1") | {"select_list": [expression | {"alias": ""}]}
    return render(query).removeprefix("SELECT ")


def render_table(table: Node) -> str:
    return render(select_from(table)).removeprefix("SELECT * FROM ")


def render_with(cte: Node) -> str:
    query = _template("SELECT 1") | {"cte_map": {"map": [cte]}}
    return render(query).removesuffix("SELECT 1")


def select_from(table: Node) -> Node:
    return make_query("SELECT *") | {"from_table": table}


def as_table(query: Node, alias: str = "", columns: list[str] | None = None) -> Node:
    table: Node = _template("FROM (SELECT 1)")["from_table"]
    return table | {"subquery": {"node": query}, "alias": alias, "column_name_alias": columns or []}


@cache
def _template(sql: str) -> Node:
    return parse_query(sql)


def make_query(sql: str, **holes: Node) -> Node:
    """The tree of fixed SQL, with a node put in for each column or table named like a keyword."""

    def fill(value: Any) -> Any:
        if isinstance(value, list):
            return [fill(item) for item in value]
        if not isinstance(value, dict):
            return value
        name = value.get("table_name") or ".".join(value.get("column_names", ()))
        if name not in holes:
            return {key: fill(item) for key, item in value.items()}
        return holes[name]

    query: Node = fill(_template(sql))
    return query


def make(sql: str, **holes: Node) -> Node:
    """As make_query, for an expression."""
    expression: Node = make_query(f"SELECT {sql}", **holes)["select_list"][0]
    return expression


def text(value: str) -> Node:
    return make("''") | {"literal": {"kind": "STRING", "text": value}}


def column(*names: str) -> Node:
    return make("name") | {"column_names": list(names)}


def call(name: str, items: list[Node]) -> Node:
    values = [{"name": "", "expression": item} for item in items]
    return make(f"{quote_name(name)}(1)") | {"arguments": values}


def all_of(conditions: list[Node]) -> Node:
    return conditions[0] if len(conditions) == 1 else make("a AND b") | {"children": conditions}


def text_of(node: Node) -> str | None:
    """The value of a string literal."""
    literal = node.get("literal", {})
    return literal.get("text", "") if literal.get("kind") == "STRING" else None


def function_name(node: Node) -> str:
    return str(node.get("function_name", "")).lower()


def arguments(node: Node) -> list[Node]:
    return [argument["expression"] for argument in node.get("arguments", ())]


def default_alias(table: Node) -> str:
    """The name that a table, file or table function goes by without AS."""
    if table["type"] != "BASE_TABLE":
        return function_name(table.get("function", {}))
    name: str = table["table_name"]
    return PurePath(name).name.partition(".")[0] or name


def is_aggregate(node: Node) -> bool:
    return node.get("class") == "FUNCTION" and function_name(node) in aggregate_names()


def is_query(node: Node) -> bool:
    return "cte_map" in node


def modifiers(query: Node) -> dict[str, Node]:
    """By their type: DISTINCT_MODIFIER, ORDER_MODIFIER and LIMIT_MODIFIER."""
    return {modifier["type"]: modifier for modifier in query["modifiers"]}


def conjuncts(condition: Node | None) -> list[Node]:
    if condition is None:
        return []
    if condition["type"] != "CONJUNCTION_AND":
        return [condition]
    return [part for child in condition["children"] for part in conjuncts(child)]


def children(node: Node) -> list[Node]:
    if node.get("class") in _LEAVES:
        return []
    found = []
    pending = list(node.values())
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            found.append(value)
        elif isinstance(value, list):
            pending.extend(value)
    return found[::-1]


def walk(node: Node, *, subqueries: bool = True) -> Iterator[Node]:
    """The node and all that is in it, parents first."""
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        pending.extend(c for c in reversed(children(current)) if subqueries or not is_query(c))


def rebuild(root: Node, edits: Edits) -> Node:
    """A tree with the edits made, whose columns keep their names; `root` itself if none applies."""

    def visit(value: Any) -> Any:
        if isinstance(value, list):
            items = [visit(item) for item in value]
            return value if all(a is b for a, b in zip(items, value, strict=True)) else items
        if not isinstance(value, dict):
            return value
        node = edits.get(id(value), value)
        if node is not value and value.get("alias"):
            node = node | {"alias": value["alias"]}
        if node.get("class") in _LEAVES:
            return node
        parts = {key: visit(item) for key, item in node.items()}
        if all(parts[key] is item for key, item in node.items()):
            return node
        if "select_list" in node:
            pairs = zip(node["select_list"], parts["select_list"], strict=True)
            parts["select_list"] = [_keep_name(old, new) for old, new in pairs]
        return parts

    rebuilt: Node = visit(root)
    return rebuilt


def _keep_name(old: Node, new: Node) -> Node:
    if new is old or new["alias"] or has_star(old):
        return new
    named = old["column_names"][-1] if old["class"] == "COLUMN_REF" else render_expression(old)
    return new | {"alias": named}


def has_star(expression: Node) -> bool:
    return any(node.get("class") == "STAR" for node in walk(expression, subqueries=False))


def fresh(node: Node) -> Node:
    """A copy in which no node appears twice, so that id() tells places apart."""
    copy: Node = json.loads(json.dumps(node))
    return copy

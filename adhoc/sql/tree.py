"""Parses, walks, edits and prints syntax trees.

Using DuckDB's parser and printer means that every query it accepts can be read, and that what
is not edited keeps its meaning and its column name.
"""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any, TypeVar

import duckdb

from adhoc.sql.nodes import (
    BaseTable,
    Call,
    CallArgument,
    ChangeNode,
    ColumnRef,
    Constant,
    Cte,
    CteMap,
    Expression,
    FunctionCall,
    LiteralValue,
    Node,
    Operator,
    Parameter,
    QualifiedName,
    QueryHolder,
    QueryNode,
    Select,
    Star,
    Subquery,
    SubqueryTable,
    TableRef,
    from_json,
    to_json,
)
from adhoc.sql.tokens import quote_name

N = TypeVar("N", bound=Node)
NodeEdits = dict[Node, Node]
"""What replaces each node."""

_LEAVES = (ColumnRef, Constant, Parameter)
_WITH = "WITH adhoc_change AS ("
_END_WITH = ") SELECT 1"


@cache
def _parser() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"threads": 1, "enable_external_access": False})


def _call(sql: str, *params: str) -> list[tuple[Any, ...]]:
    with _parser().cursor() as cursor:
        return cursor.execute(sql, params).fetchall()


@cache
def _aggregate_names() -> frozenset[str]:
    rows = _call("SELECT function_name FROM duckdb_functions() WHERE function_type = 'aggregate'")
    return frozenset(name for (name,) in rows)


def parse_query(sql: str) -> QueryNode:
    return from_json(_call("SELECT json_serialize_sql(?)", sql)[0][0])


def parse_change(sql: str) -> QueryNode:
    """DuckDB gives a tree for INSERT, UPDATE and DELETE only inside WITH."""
    return parse_query(f"{_WITH}{sql}\n{_END_WITH}").cte_map.map[0].value.query_node


def render(query: QueryNode) -> str:
    if isinstance(query, ChangeNode):
        wrapper = _template(f"{_WITH}SELECT 1{_END_WITH}")
        wrapper = rebuild(wrapper, {wrapper.cte_map.map[0].value.query_node: query})
        return render(wrapper).removeprefix(_WITH).removesuffix(_END_WITH)
    return str(_call("SELECT json_deserialize_sql(?)", to_json(query))[0][0])


def render_expression(expression: Expression) -> str:
    """Also the name that DuckDB gives its column."""
    query = replace(_template("SELECT 1"), select_list=[named(expression, "")])
    return render(query).removeprefix("SELECT ")


def render_table(table: TableRef) -> str:
    return render(select_from(table)).removeprefix("SELECT * FROM ")


def render_with(cte: Cte) -> str:
    query = replace(_template("SELECT 1"), cte_map=CteMap(map=[cte]))
    return render(query).removesuffix("SELECT 1")


def _checked(node: Node, kind: type[N]) -> N:
    assert isinstance(node, kind)
    return node


@lru_cache(maxsize=256)
def _template(sql: str) -> Select:
    return _checked(parse_query(sql), Select)


def make_query(sql: str, **holes: Node) -> Select:
    """The tree of fixed SQL, with a node put in for each column or table named like a keyword."""

    def fill(node: Node) -> Node:
        name = node.table_name if isinstance(node, BaseTable) else column_name(node)
        return holes[name] if name in holes else _with_children(copy(node), fill)

    return _checked(fill(_template(sql)), Select)


def make(sql: str, **holes: Node) -> Expression:
    """As make_query, for an expression."""
    return make_query(f"SELECT {sql}", **holes).select_list[0]


def select_from(table: TableRef, items: Iterable[Expression] | None = None) -> Select:
    query = replace(make_query("SELECT *"), from_table=table)
    return query if items is None else replace(query, select_list=list(items))


def as_table(query: QueryNode, alias: str = "", columns: Iterable[str] = ()) -> SubqueryTable:
    table = _checked(_template("FROM (SELECT 1)").from_table, SubqueryTable)
    holder = QueryHolder(node=query)
    return replace(table, subquery=holder, alias=alias, column_name_alias=list(columns))


def table_named(name: str, like: BaseTable | None = None) -> BaseTable:
    """With the schema and the aliases of `like`."""
    table = like or _checked(_template("FROM a").from_table, BaseTable)
    path = QualifiedName(path=[*table.path[:-1], name])
    return replace(table, table_name=name, qualified_name=path)


def text(value: str) -> Expression:
    constant = _checked(make("''"), Constant)
    return replace(constant, literal=LiteralValue(kind="STRING", text=value))


def column(*names: str) -> Expression:
    return replace(_checked(make("name"), ColumnRef), column_names=list(names))


def named(expression: Expression, alias: str) -> Expression:
    return replace(expression, alias=alias)


def call(name: str, items: Iterable[Expression]) -> Expression:
    template = _checked(make(f"{quote_name(name)}(1)"), Call)
    return replace(template, arguments=[CallArgument(expression=item) for item in items])


def operator(example: str, operands: list[Expression]) -> Expression:
    """The operator of an example such as `a IN (b)`, over other operands."""
    return replace(_checked(make(example), Operator), children=operands)


def is_in(value: Expression, query: QueryNode) -> Expression:
    test = _checked(make("a IN (SELECT 1)"), Subquery)
    return replace(test, child=value, subquery=QueryHolder(node=query))


def all_of(conditions: list[Expression]) -> Expression:
    return conditions[0] if len(conditions) == 1 else operator("a AND b", conditions)


def text_of(node: Node) -> str | None:
    """The value of a string literal."""
    is_text = isinstance(node, Constant) and node.literal.kind == "STRING"
    return node.literal.text if isinstance(node, Constant) and is_text else None


def integer_of(node: Node) -> int | None:
    if isinstance(node, Constant) and node.literal.kind == "INTEGER":
        return int(node.literal.text)
    return None


def column_name(node: Node) -> str:
    """With its qualifiers, in lower case. Empty for any other node."""
    return ".".join(node.column_names).lower() if isinstance(node, ColumnRef) else ""


def function_name(node: Node) -> str:
    """In lower case. Empty for any other node."""
    return node.function_name.lower() if isinstance(node, Call) else ""


def arguments(node: Node) -> list[Expression]:
    return [each.expression for each in node.arguments] if isinstance(node, Call) else []


def operands(node: Node | None, operator_type: str) -> list[Expression]:
    """Empty unless the node is that operator."""
    return node.children if isinstance(node, Operator) and node.type == operator_type else []


def is_aggregate(node: Node) -> bool:
    return isinstance(node, FunctionCall) and function_name(node) in _aggregate_names()


def has_star(expression: Expression) -> bool:
    return any(isinstance(node, Star) for node in walk(expression, subqueries=False))


def conjuncts(condition: Expression | None) -> list[Expression]:
    if parts := operands(condition, "CONJUNCTION_AND"):
        return [each for part in parts for each in conjuncts(part)]
    return [condition] if condition else []


def children(node: Node) -> list[Node]:
    if isinstance(node, _LEAVES):
        return []
    found = []
    pending = list(vars(node).values())
    while pending:
        value = pending.pop()
        if isinstance(value, Node):
            found.append(value)
        elif isinstance(value, list):
            pending.extend(value)
        elif isinstance(value, dict):
            pending.extend(value.values())
    return found[::-1]


def walk(node: Node, *, subqueries: bool = True) -> Iterator[Node]:
    """The node and all that is in it, parents first."""
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        inner = reversed(children(current))
        pending.extend(inner if subqueries else (c for c in inner if not isinstance(c, QueryNode)))


def find(node: Node, kind: type[N], *, subqueries: bool = True) -> Iterator[N]:
    """As walk, for the nodes of one class."""
    return (part for part in walk(node, subqueries=subqueries) if isinstance(part, kind))


def _with_children(node: N, change: Callable[[Node], Node]) -> N:
    """The node itself if none of its children changes, else a copy."""

    def visit(value: Any) -> Any:
        if isinstance(value, Node):
            return change(value)
        if isinstance(value, list):
            items = [visit(item) for item in value]
            return value if all(a is b for a, b in zip(items, value, strict=True)) else items
        if isinstance(value, dict):
            parts = {key: visit(item) for key, item in value.items()}
            return value if all(parts[key] is item for key, item in value.items()) else parts
        return value

    if isinstance(node, _LEAVES) or (members := visit(vars(node))) is vars(node):
        return node
    return type(node)(**members)


def rebuild(root: N, edits: NodeEdits) -> N:
    """A tree with the edits made, whose columns keep their names; `root` itself if none applies.

    A replacement may hold the children of the node that it replaces, but only a copy of that node.
    """

    def visit(old: Node) -> Any:
        node = edits.get(old, old)
        aliased = (Expression, TableRef)
        if node is not old and isinstance(old, aliased) and isinstance(node, aliased):
            node = replace(node, alias=old.alias or node.alias)
        new = _with_children(node, visit)
        if new is not node and isinstance(node, Select) and isinstance(new, Select):
            pairs = zip(node.select_list, new.select_list, strict=True)
            return replace(new, select_list=[_keep_name(*pair) for pair in pairs])
        return new

    rebuilt: N = visit(root)
    return rebuilt


def _keep_name(old: Expression, new: Expression) -> Expression:
    return new if new is old or new.alias or has_star(old) else named(new, default_name(old))


def default_name(item: Expression) -> str:
    """The name of its column, without AS."""
    return item.column_names[-1] if isinstance(item, ColumnRef) else render_expression(item)


def fresh(node: N) -> N:
    """A copy in which no node appears twice, so that each stands for one place."""
    copied: N = copy(node)
    return _with_children(copied, lambda child: fresh(child))

"""DuckDB's syntax tree as classes. This is the only file that knows the tree's JSON.

A class declares the members that the planner uses, under DuckDB's names, and keeps the others in
`rest`. Nodes compare and hash by identity. They are changed by copying, with dataclasses.replace.
"""

import json
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any, dataclass_transform

from adhoc.model.errors import AdhocError


class UnreadableError(AdhocError):
    """Valid SQL that DuckDB gives no tree for."""


@dataclass_transform(eq_default=False, kw_only_default=True, field_specifiers=(field,))
class _Dataclass:
    def __init_subclass__(cls) -> None:
        dataclass(eq=False, repr=False, kw_only=True)(cls)


class Node(_Dataclass):
    rest: dict[str, object] = field(default_factory=dict)


# Expressions


class Expression(Node):
    type: str
    """Such as COMPARE_EQUAL or OPERATOR_NOT."""
    alias: str


class ColumnRef(Expression):
    column_names: list[str]


class LiteralValue(Node):
    kind: str
    text: str = ""


class Constant(Expression):
    literal: LiteralValue


class Parameter(Expression):
    identifier: str


class ColumnNumber(Expression):
    """As in #1."""


class QualifiedColumn(Node):
    table: str
    column: str


class Replacement(Node):
    key: str
    value: Expression


class Renaming(Node):
    key: QualifiedColumn
    value: str


class Star(Expression):
    relation_name: str
    exclude_list: list[str]
    qualified_exclude_list: list[QualifiedColumn]
    replace_list: list[Replacement]
    rename_list: list[Renaming]
    columns: bool
    """It is COLUMNS(), which picks by `expr`."""
    expr: Expression | None


class CallArgument(Node):
    name: str = ""
    expression: Expression


class OrderTerm(Node):
    expression: Expression


class Call(Expression):
    function_name: str
    arguments: list[CallArgument]
    distinct: bool


class FunctionCall(Call):
    pass


class WindowCall(Call):
    partitions: list[Expression]
    orders: list[OrderTerm]


class Comparison(Expression):
    left: Expression
    right: Expression


class Between(Expression):
    input: Expression
    lower: Expression
    upper: Expression


class Operator(Expression):
    """AND, OR, NOT, IN, IS NULL, COALESCE and their like."""

    children: list[Expression]


class TypeName(Expression):
    type_name: str


class Cast(Expression):
    child: Expression
    type_expr: TypeName


class Collate(Expression):
    child: Expression


class CaseCheck(Node):
    when_expr: Expression
    then_expr: Expression


class CaseExpression(Expression):
    case_checks: list[CaseCheck]
    else_expr: Expression


class Lambda(Expression):
    lhs: Expression
    expr: Expression


class QueryHolder(Node):
    node: "QueryNode"


class Subquery(Expression):
    subquery_type: str
    """SCALAR, EXISTS or ANY, which IN is too."""
    subquery: QueryHolder
    child: Expression | None
    """What ANY compares, by `comparison_type`."""
    comparison_type: str


# What stands in FROM


class TableRef(Node):
    alias: str
    sample: Node | None

    @property
    def default_alias(self) -> str:
        """The name that a table, file or table function goes by without AS."""
        return ""


class NoTable(TableRef):
    pass


class RenamableTable(TableRef):
    column_name_alias: list[str]


class QualifiedName(Node):
    path: list[str]


class BaseTable(RenamableTable):
    table_name: str
    qualified_name: QualifiedName

    @property
    def path(self) -> list[str]:
        return self.qualified_name.path

    @property
    def default_alias(self) -> str:
        return PurePath(self.table_name).name.partition(".")[0] or self.table_name


class SubqueryTable(RenamableTable):
    subquery: QueryHolder


class TableFunction(RenamableTable):
    function: Call

    @property
    def default_alias(self) -> str:
        return self.function.function_name.lower()


class ValuesTable(TableRef):
    values: list[list[Expression]]


class Join(TableRef):
    left: TableRef
    right: TableRef
    condition: Expression | None
    join_type: str
    ref_type: str
    """REGULAR, NATURAL, CROSS, ASOF or POSITIONAL."""
    using_columns: list[str]


class PivotEntry(Node):
    values: list[Node]
    """For bare names, which DuckDB takes for strings. Anything else is in `star_expr`."""
    star_expr: Expression | None

    @property
    def bare_names(self) -> list[str]:
        return [str(each.rest["value"]) for each in self.values if not each.rest["is_null"]]


class PivotColumn(Node):
    pivot_expressions: list[Expression]
    entries: list[PivotEntry]


class Pivot(RenamableTable):
    """Also UNPIVOT, which has no `pivot_expressions`."""

    source: TableRef
    aggregates: list[Expression]
    pivots: list[PivotColumn]
    groups: list[str]


class ShowTable(TableRef):
    """DESCRIBE, SUMMARIZE or SHOW."""

    query: "QueryNode | None"


# Queries


class Modifier(Node):
    pass


class Distinct(Modifier):
    distinct_on_targets: list[Expression]


class OrderBy(Modifier):
    orders: list[OrderTerm]


class RowLimit(Modifier):
    limit: Expression | None
    offset: Expression | None
    limit_type: str


class CteBody(Node):
    aliases: list[str]
    query_node: "QueryNode"


class Cte(Node):
    key: str
    value: CteBody


class CteMap(Node):
    map: list[Cte]


class QueryNode(Node):
    modifiers: list[Modifier]
    cte_map: CteMap

    @property
    def distinct(self) -> Distinct | None:
        return next((each for each in self.modifiers if isinstance(each, Distinct)), None)

    @property
    def orders(self) -> list[OrderTerm]:
        return next((each.orders for each in self.modifiers if isinstance(each, OrderBy)), [])

    @property
    def limit(self) -> RowLimit | None:
        return next((each for each in self.modifiers if isinstance(each, RowLimit)), None)


class Select(QueryNode):
    select_list: list[Expression]
    from_table: TableRef
    where_clause: Expression | None
    group_expressions: list[Expression]
    group_sets: list[list[int]]
    aggregate_handling: str
    having: Expression | None
    sample: Node | None
    qualify: Expression | None

    @property
    def groups_by_all(self) -> bool:
        return self.aggregate_handling == "FORCE_AGGREGATES"


class SetOperation(QueryNode):
    setop_type: str
    """UNION, UNION_BY_NAME, EXCEPT or INTERSECT."""
    setop_all: bool
    children: list[QueryNode]

    @property
    def is_union(self) -> bool:
        return self.setop_type.startswith("UNION")


class RecursiveCte(QueryNode):
    cte_name: str
    left: QueryNode
    right: QueryNode


class ChangeNode(QueryNode):
    returning_list: list[Expression]


class Insert(ChangeNode):
    select_statement: QueryHolder | None
    columns: list[str]
    column_order: str


class Assignments(Node):
    condition: Expression | None
    columns: list[str]
    expressions: list[Expression]


class Update(ChangeNode):
    table: TableRef
    from_table: TableRef | None
    set_info: Assignments


class Delete(ChangeNode):
    table: TableRef
    using_clauses: list[TableRef]
    condition: Expression | None


_BY_CLASS: dict[str, type[Node]] = {
    "COLUMN_REF": ColumnRef,
    "CONSTANT": Constant,
    "PARAMETER": Parameter,
    "POSITIONAL_REFERENCE": ColumnNumber,
    "STAR": Star,
    "FUNCTION": FunctionCall,
    "WINDOW": WindowCall,
    "COMPARISON": Comparison,
    "BETWEEN": Between,
    "CONJUNCTION": Operator,
    "OPERATOR": Operator,
    "TYPE": TypeName,
    "CAST": Cast,
    "COLLATE": Collate,
    "CASE": CaseExpression,
    "LAMBDA": Lambda,
    "SUBQUERY": Subquery,
}
_BY_TYPE: dict[str, type[Node]] = {
    "EMPTY": NoTable,
    "BASE_TABLE": BaseTable,
    "SUBQUERY": SubqueryTable,
    "TABLE_FUNCTION": TableFunction,
    "EXPRESSION_LIST": ValuesTable,
    "JOIN": Join,
    "PIVOT": Pivot,
    "SHOW_REF": ShowTable,
    "DISTINCT_MODIFIER": Distinct,
    "ORDER_MODIFIER": OrderBy,
    "LIMIT_MODIFIER": RowLimit,
    "SELECT_NODE": Select,
    "SET_OPERATION_NODE": SetOperation,
    "RECURSIVE_CTE_NODE": RecursiveCte,
    "INSERT_QUERY_NODE": Insert,
    "UPDATE_QUERY_NODE": Update,
    "DELETE_QUERY_NODE": Delete,
}
_BY_MEMBER: dict[str, type[Node]] = {
    "kind": LiteralValue,
    "null_order": OrderTerm,
    "expression": CallArgument,
    "path": QualifiedName,
    "map": CteMap,
    "node": QueryHolder,
    "cte_map": QueryNode,
    "query_node": CteBody,
    "when_expr": CaseCheck,
    "column": QualifiedColumn,
    "pivot_expressions": PivotColumn,
    "star_expr": PivotEntry,
    "expressions": Assignments,
}
"""The JSON names no class for these, so each is known by the first of these members that it has."""


def _class_of(members: dict[str, Any]) -> type[Node]:
    if "class" in members:
        return _BY_CLASS.get(members["class"], Expression)
    if known := _BY_TYPE.get(members.get("type", "")):
        return known
    for name, known in _BY_MEMBER.items():
        if name in members:
            return known
    match members:
        case {"key": str(), "value": CteBody()}:
            return Cte
        case {"key": str(), "value": Expression()}:
            return Replacement
        case {"key": QualifiedColumn()}:
            return Renaming
    return Node


def _node(members: dict[str, Any]) -> Node:
    kind = _class_of(members)
    declared = {name: members.pop(name) for name in kind.__dataclass_fields__ if name in members}
    return kind(**declared, rest=members)


def _members(node: Node) -> dict[str, object]:
    members = node.rest | vars(node)
    del members["rest"]
    return members


def from_json(text: str) -> QueryNode:
    """The first statement of what json_serialize_sql gave."""
    answer = json.loads(text, object_hook=_node).rest
    if answer["error"]:
        is_syntax = answer["error_type"] == "parser"
        raise UnreadableError(answer["error_message"] if is_syntax else "it is not a plain query")
    holder: QueryHolder = answer["statements"][0]
    return holder.node


def to_json(query: QueryNode) -> str:
    """What json_deserialize_sql takes."""
    return json.dumps({"error": False, "statements": [{"node": query}]}, default=_members)

"""What kind of statement this is, and where in it the query sits."""

from dataclasses import dataclass, replace
from functools import cached_property

from adhoc.sql import tree
from adhoc.sql.nodes import Delete, Insert, QueryNode, TableRef, UnreadableError, Update
from adhoc.sql.tokens import Token, depths, tokenize

_QUERY = frozenset({"SELECT", "FROM", "VALUES", "TABLE", "(", "PIVOT", "UNPIVOT", "SUMMARIZE"})
_DESCRIBE = frozenset({"DESCRIBE", "DESC", "SHOW", "EXPLAIN"})
_CHANGE = frozenset({"INSERT", "UPDATE", "DELETE"})
_BEFORE_TARGET = frozenset(
    {"OR", "REPLACE", "IGNORE", "INTO", "FROM", "TABLE", "VIEW", "IF", "NOT", "EXISTS"}
    | {"TEMP", "TEMPORARY", "ON", "COLUMN"}
)


@dataclass(frozen=True)
class Frame:
    """A statement as a tree, with the text on each side that DuckDB gives no tree for."""

    node: QueryNode
    before: str = ""
    after: str = ""
    is_pivot_source: bool = False
    """The text round it is a PIVOT that looks its columns up."""

    @property
    def is_whole(self) -> bool:
        return not self.before.strip()

    def render(self, node: QueryNode) -> str:
        return f"{self.before}{tree.render(node)}{self.after}"


class Outline:
    """A statement seen through its tokens."""

    def __init__(self, sql: str) -> None:
        self.sql = sql
        self.tokens = tokenize(sql)
        self._depths = depths(self.tokens)
        self._words = [token.word for token in self.tokens]

    def _find(self, *words: str, start: int = 0) -> int | None:
        """The first of these words outside all brackets."""
        places = range(start, len(self.tokens))
        return next((i for i in places if self._words[i] in words and not self._depths[i]), None)

    @cached_property
    def _verb_at(self) -> int:
        if self._words[:1] != ["WITH"]:
            return 0
        return self._find(*_QUERY, *_CHANGE, "MERGE") or 0

    @cached_property
    def verb(self) -> str:
        word = self._words[self._verb_at] if self._words else ""
        return "SELECT" if word in _QUERY or word == "WITH" else word

    @cached_property
    def _target_span(self) -> range:
        start = self._verb_at + 1
        while start < len(self._words) - 1 and self._words[start] in _BEFORE_TARGET:
            start += 1
        end = start + 1
        while self._words[end : end + 1] == ["."]:
            end += 2
        return range(start, min(end, len(self._words)))

    @property
    def target(self) -> list[str]:
        """The dotted name of the table or view that the statement is about."""
        return [self.tokens[i].unquoted for i in self._target_span[::2]]

    def says(self, word: str) -> bool:
        """Whether a word stands before the target, as REPLACE or VIEW do."""
        return word in self._words[: self._target_span.start]

    @property
    def is_temporary(self) -> bool:
        return self.says("TEMP") or self.says("TEMPORARY")

    @property
    def beside_target(self) -> str:
        """The statement without the name of its target."""
        if not self._target_span:
            return self.sql
        first, last = self.tokens[self._target_span[0]], self.tokens[self._target_span[-1]]
        return f"{self.sql[: first.start]} {self.sql[last.end :]}"

    @property
    def new_name(self) -> str | None:
        """The name that it gives a table or view."""
        if self.verb == "ALTER" and self.changes_target and self._words[-3:-1] == ["RENAME", "TO"]:
            return self.tokens[-1].unquoted
        is_made = self.verb == "CREATE" and self.changes_target and self.target
        return self.target[-1] if is_made else None

    @property
    def creates_table(self) -> bool:
        return self.verb == "CREATE" and self.says("TABLE")

    @cached_property
    def destination(self) -> Token | None:
        """What follows the TO of a COPY."""
        place = self._find("TO") if self.verb == "COPY" else None
        return self.tokens[place + 1] if place and place + 1 < len(self.tokens) else None

    @property
    def changes_target(self) -> bool:
        if self.verb in ("CREATE", "DROP", "ALTER"):
            return self.says("TABLE") or self.says("VIEW")
        if self.verb == "COPY":
            return self.destination is None
        return self.verb in _CHANGE | {"MERGE", "TRUNCATE"}

    @property
    def gathers(self) -> bool:
        return not (self.verb in _DESCRIBE or (self.verb == "CREATE" and self.says("VIEW")))

    @cached_property
    def only_reads(self) -> bool:
        # A change can hide in a WITH, and EXPLAIN ANALYZE runs what it is given.
        hidden = any(
            word in _CHANGE | {"COPY", "CREATE", "MERGE"} and before in ("(", "ANALYZE", "ANALYSE")
            for before, word in zip(self._words, self._words[1:], strict=False)
        )
        return (self.verb == "SELECT" or self.verb in _DESCRIBE) and not hidden

    @property
    def returns_rows(self) -> bool:
        if self.verb in _DESCRIBE | {"SELECT", "PRAGMA", "CALL", "EXECUTE"}:
            return True
        return self._find("RETURNING") is not None

    @property
    def repeatable(self) -> bool:
        if self.destination:
            return "APPEND" not in self._words[self.tokens.index(self.destination) :]
        if self.creates_table and self.says("REPLACE"):
            name = self.target[-1].lower()
            return sum(token.unquoted.lower() == name for token in self.tokens) == 1
        return self.only_reads

    def frame(self) -> Frame | None:
        """None when the statement holds no query. Raises UnreadableError."""
        if self.verb in _CHANGE:
            return Frame(tree.parse_change(self.sql))
        if self.verb == "CREATE" and self.changes_target:
            start = self._find("AS")
            end = len(self._words)
            for suffix in (["WITH", "DATA"], ["WITH", "NO", "DATA"]):
                end -= len(suffix) * (self._words[-len(suffix) :] == suffix)
            return None if start is None else self._around(start + 1, end)
        if self.verb == "EXPLAIN":
            return self._around(self._depths.index(0, 1) + 1, len(self._words))
        if self.destination:
            return self._source(1)
        if self.verb == "SET" and "(" in self._words:
            return self._source(self._words.index("("))
        if self.verb == "SELECT" or self.verb in _DESCRIBE:
            return self._around(0, len(self._words))
        if self.verb in ("MERGE", "PREPARE", "CALL") or self._find("MACRO", "FUNCTION"):
            raise UnreadableError(f"this {self.verb} cannot be planned")
        return None

    def _around(self, start: int, end: int) -> Frame:
        first, last = self.tokens[start].start, self.tokens[end - 1].end
        try:
            return Frame(tree.parse_query(self.sql[first:last]), self.sql[:first], self.sql[last:])
        except UnreadableError:
            # A PIVOT that finds its own columns is several statements to DuckDB.
            if self._words[start] != "PIVOT":
                raise
            return replace(self._source(start + 1), is_pivot_source=True)

    def _source(self, start: int) -> Frame:
        """Around the bracketed query or the table's name at a place."""
        if self._words[start] == "(":
            return self._around(start + 1, self._depths.index(self._depths[start] - 1, start))
        end = self._find("TO", "ON", "USING", "GROUP", start=start) or len(self._words)
        if self._depths[start]:
            end = start + 1
        bracket = next((i for i in range(start, end) if self._words[i] == "("), end)
        first, last = self.tokens[start].start, self.tokens[end - 1].end
        table = self.sql[first : self.tokens[bracket - 1].end]
        columns = self.sql[self.tokens[bracket].end : last - 1] if bracket < end else "*"
        node = tree.parse_query(f"SELECT {columns} FROM {table}")
        return Frame(node, self.sql[:first] + "(", ")" + self.sql[last:])


def query_in(node: QueryNode) -> QueryNode:
    """For a change, a SELECT that reads what it reads and shares its nodes."""
    others: list[TableRef | None]
    match node:
        case Insert():
            query = (
                node.select_statement.node if node.select_statement else tree.make_query("SELECT 1")
            )
            if not node.cte_map.map:
                return query
            return replace(tree.select_from(tree.as_table(query)), cte_map=node.cte_map)
        case Update():
            others, condition = [node.from_table], node.set_info.condition
            items = [*node.set_info.expressions, *node.returning_list]
        case Delete():
            others, condition, items = [*node.using_clauses], node.condition, node.returning_list
        case _:
            return node
    tables = node.table
    for other in filter(None, others):
        tables = tree.make_query("FROM a, b", a=tables, b=other).from_table
    return replace(tree.select_from(tables, items), cte_map=node.cte_map, where_clause=condition)

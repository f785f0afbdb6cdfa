"""Whether later facts can only add rows, so that rows can stream and LIMIT can end a run."""

from adhoc.model.relation import Role
from adhoc.sql import tree
from adhoc.sql.about import read_about
from adhoc.sql.dates import bounds
from adhoc.sql.plan import StopTest
from adhoc.sql.scopes import Binding, Field, Output, Query
from adhoc.sql.tree import Node

_RISING = frozenset({"confidence", "sources"})


def stop_test(binding: Binding) -> StopTest | None:
    limit = tree.modifiers(binding.root.node).get("LIMIT_MODIFIER", {}).get("limit")
    if not limit or not binding.is_constant(limit) or not only_grows(binding):
        return None
    rows = binding.value(limit, "BIGINT")
    if not isinstance(rows, int):
        return None
    return StopTest(f"SELECT count(*) FROM ({tree.render(binding.root.node)})", rows)


def can_stream(binding: Binding) -> bool:
    # Without an order, OFFSET may skip other rows each time.
    limit = tree.modifiers(binding.root.node).get("LIMIT_MODIFIER", {})
    return not limit.get("offset") and only_grows(binding)


def only_grows(binding: Binding) -> bool:
    return _Test(binding).query(binding.root)


class _Test:
    def __init__(self, binding: Binding) -> None:
        self.binding = binding
        self._known: dict[Query, bool] = {}

    def query(self, query: Query) -> bool:
        if query not in self._known:
            self._known[query] = (not query.grows and not query.outer) or self._only_grows(query)
        return self._known[query]

    def _only_grows(self, query: Query) -> bool:
        node, is_root = query.node, query is self.binding.root
        modifiers = tree.modifiers(node)
        if "ORDER_MODIFIER" in modifiers or query.partitions or query.aggregates:
            return False
        limit = modifiers.get("LIMIT_MODIFIER")
        if limit and not (is_root and limit["limit_type"] == "ROW_COUNT"):
            return False
        if query.branches:
            is_union = node.get("setop_type", "UNION").startswith("UNION")
            return is_union and all(self.query(branch) for branch in query.branches)
        selected = (
            part for item in node["select_list"] for part in tree.walk(item, subqueries=False)
        )
        return (
            not node["sample"]
            and query.filterable == frozenset(query.sources)
            and all(join["join_type"] in ("INNER", "SEMI") for join in query.joins)
            and all(_is_fixed(f) for pairs in query.using.values() for pair in pairs for f in pair)
            and all(self._stays_true(condition.node) for condition in query.conditions)
            and all(self._stays(part) for part in selected if part.get("class") == "SUBQUERY")
            and not any(s.summarises or s.node.get("sample") for s in query.sources)
            and not any(s.grows and s.node["type"] in ("PIVOT", "SHOW_REF") for s in query.sources)
            and all(self.query(source.query) for source in query.sources if source.query)
        )

    def _stays(self, node: Node) -> bool:
        """Whether no later fact can change an expression's value."""
        inner = (self.binding.subquery(n) for n in tree.walk(node) if n.get("class") == "SUBQUERY")
        fields = self.binding.fields_in(node)
        return not any(query.grows for query in inner) and all(map(_is_fixed, fields))

    def _stays_true(self, node: Node) -> bool:
        if node["class"] == "CONJUNCTION":
            return all(self._stays_true(part) for part in node["children"])
        if self._stays(node) or read_about(node):
            return True
        if node.get("subquery_type") == "EXISTS":
            return self.query(self.binding.subquery(node))
        if node.get("subquery_type") == "ANY":
            inner = self.binding.subquery(node)
            fixed = all(_output_is_fixed(inner, output) for output in inner.outputs)
            return fixed and self._stays(node["child"]) and self.query(inner)
        for subject, lower, upper in bounds(node):
            field = self.binding.field_of(subject)
            if field and field.is_stored and lower and not upper and self._stays(lower):
                return all(origin.name in _RISING for origin in field.origins)
        return False


def _is_fixed(field: Field) -> bool:
    source = field.source
    if source is None:
        return all(map(_is_fixed, field.either)) and field.name != "*"
    if source.holds_facts:
        (origin,) = field.origins
        return origin.column.role is Role.KEY if origin.column else origin.name == "fact_id"
    if source.query and source.grows:
        return bool(field.output and _output_is_fixed(source.query, field.output))
    return True


def _output_is_fixed(query: Query, output: Output) -> bool:
    if query.branches:
        pairs = zip(query.branches, output.branches, strict=True)
        return all(part is None or _output_is_fixed(branch, part) for branch, part in pairs)
    return not query.grows or bool(output.field and _is_fixed(output.field))

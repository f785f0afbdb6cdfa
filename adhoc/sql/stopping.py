"""Whether later facts can only add rows, so that rows can stream and LIMIT can end a run."""

from adhoc.model.relation import Role
from adhoc.sql import tree
from adhoc.sql.about import read_about
from adhoc.sql.dates import bounds
from adhoc.sql.nodes import Expression, Operator, Pivot, Select, SetOperation, ShowTable, Subquery
from adhoc.sql.plan import StopTest
from adhoc.sql.scopes import Binding, BoundQuery, Field, Output

_RISING = frozenset({"confidence", "sources"})


def stop_test(binding: Binding) -> StopTest | None:
    limit = binding.root.node.limit.limit if binding.root.node.limit else None
    if not limit or not binding.is_constant(limit) or not only_grows(binding):
        return None
    rows = binding.value(limit, "BIGINT")
    if not isinstance(rows, int):
        return None
    return StopTest(f"SELECT count(*) FROM ({tree.render(binding.root.node)})", rows)


def can_stream(binding: Binding) -> bool:
    # Without an order, OFFSET may skip other rows each time.
    limit = binding.root.node.limit
    return not (limit and limit.offset) and only_grows(binding)


def only_grows(binding: Binding) -> bool:
    return _GrowthTest(binding).query(binding.root)


class _GrowthTest:
    def __init__(self, binding: Binding) -> None:
        self.binding = binding
        self._known: dict[BoundQuery, bool] = {}

    def query(self, query: BoundQuery) -> bool:
        if query not in self._known:
            self._known[query] = (not query.grows and not query.outer) or self._only_grows(query)
        return self._known[query]

    def _only_grows(self, query: BoundQuery) -> bool:
        node, is_root = query.node, query is self.binding.root
        if node.orders or query.partitions or query.aggregates:
            return False
        if node.limit and not (is_root and node.limit.limit_type == "ROW_COUNT"):
            return False
        if not isinstance(node, Select):
            is_union = not isinstance(node, SetOperation) or node.is_union
            return is_union and all(self.query(branch) for branch in query.branches)
        selected = (
            part
            for item in node.select_list
            for part in tree.find(item, Subquery, subqueries=False)
        )
        return (
            not node.sample
            and query.filterable == frozenset(query.sources)
            and all(join.join_type in ("INNER", "SEMI") for join in query.joins)
            and all(_is_fixed(f) for pairs in query.using.values() for pair in pairs for f in pair)
            and all(self._stays_true(condition.node) for condition in query.conditions)
            and all(map(self._stays, selected))
            and not any(s.summarises or s.node.sample for s in query.sources)
            and not any(s.grows and isinstance(s.node, Pivot | ShowTable) for s in query.sources)
            and all(self.query(source.query) for source in query.sources if source.query)
        )

    def _stays(self, node: Expression) -> bool:
        """Whether no later fact can change an expression's value."""
        inner = map(self.binding.subquery, tree.find(node, Subquery))
        fields = self.binding.fields_in(node)
        return not any(query.grows for query in inner) and all(map(_is_fixed, fields))

    def _stays_true(self, node: Expression) -> bool:
        if isinstance(node, Operator) and node.type.startswith("CONJUNCTION"):
            return all(map(self._stays_true, node.children))
        if self._stays(node) or read_about(node):
            return True
        if isinstance(node, Subquery) and node.subquery_type == "EXISTS":
            return self.query(self.binding.subquery(node))
        if isinstance(node, Subquery) and node.child:
            inner = self.binding.subquery(node)
            fixed = all(_output_is_fixed(inner, output) for output in inner.outputs)
            return fixed and self._stays(node.child) and self.query(inner)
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


def _output_is_fixed(query: BoundQuery, output: Output) -> bool:
    if query.branches:
        pairs = zip(query.branches, output.branches, strict=True)
        return all(part is None or _output_is_fixed(branch, part) for branch, part in pairs)
    return not query.grows or bool(output.field and _is_fixed(output.field))

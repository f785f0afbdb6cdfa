"""Rewrites a query so that each row also lists the ids of the facts that it is made from."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from adhoc.model.relation import SUMMARY_KEY
from adhoc.sql import tree
from adhoc.sql.about import read_about
from adhoc.sql.comparisons import key
from adhoc.sql.nodes import (
    BaseTable,
    Expression,
    QueryNode,
    RecursiveCte,
    Select,
    SetOperation,
    Subquery,
    SubqueryTable,
    TableRef,
)
from adhoc.sql.references import reference, without_columns
from adhoc.sql.scopes import Binding, BoundQuery, BoundTable, Field
from adhoc.sql.tree import NodeEdits

FACTS = "adhoc_facts"
"""The added column, a BIGINT[]. It comes last."""


def with_facts(binding: Binding) -> str:
    return tree.render(_Lineage(binding).query(binding.root))


class _Lineage:
    def __init__(self, binding: Binding) -> None:
        self._binding = binding
        self._numbers = count()

    def query(self, query: BoundQuery) -> QueryNode:
        node = query.node
        if isinstance(node, RecursiveCte):
            table = tree.table_named(node.cte_name)  # it can only be read by its name
            return tree.make_query(f"SELECT *, []::BIGINT[] AS {FACTS} FROM a", a=table)
        if isinstance(node, SetOperation):
            # Twice the first branch for EXCEPT, since a set operation needs two.
            branches = query.branches[:1] * 2 if node.setop_type == "EXCEPT" else query.branches
            whole = replace(node, children=[self.query(branch) for branch in branches])
            if node.setop_type == "UNION" and node.setop_all:
                return whole
            union = node.setop_type if node.is_union else "UNION"
            return _merged(query, replace(whole, setop_type=union, setop_all=True))
        if node.distinct and not node.distinct.distinct_on_targets:
            return _merged(query, self._select(query))
        return self._select(query)

    def _select(self, query: BoundQuery) -> Select:
        node = query.select
        tables, lists, added = self._of_sources(node.from_table, query.row_sources)
        lists += self._of_subqueries(query)
        for join in query.joins:
            if join.join_type == "SEMI" and join.condition:
                lists.append(self._of_matches(join.right, join.condition, query))
        items = [without_columns(item, added) for item in node.select_list]
        facts = tree.named(_joined(lists, over_rows=query.aggregates), FACTS)
        return replace(node, from_table=tables, select_list=[*items, facts])

    def _of_sources(
        self, tables: TableRef, sources: list[BoundTable]
    ) -> tuple[TableRef, list[Expression], dict[str, str]]:
        """The new FROM, the lists of ids in it, and by alias the columns that were added to it."""
        edits: NodeEdits = {}
        lists: list[Expression] = []
        added: dict[str, str] = {}
        for source in sources:
            if source.query and source.grows and isinstance(source.node, BaseTable | SubqueryTable):
                name = added[source.alias] = f"{FACTS}_{next(self._numbers)}"
                names = [*(field.name for field in source.fields), name]
                edits[source.node] = tree.as_table(self.query(source.query), source.alias, names)
                lists.append(tree.column(source.alias, name))
            elif source.summarises:
                lists += self._of_summary(source)
            elif fact_id := _fact_id(source):
                lists.append(tree.make("[TRY_CAST(a AS BIGINT)]", a=reference(fact_id)))
        return tree.rebuild(tables, edits), lists, added

    def _of_matches(self, right: TableRef, condition: Expression, query: BoundQuery) -> Expression:
        """For a semi join."""
        inside = set(tree.find(right, TableRef))
        tables, lists, _ = self._of_sources(right, [s for s in query.sources if s.node in inside])
        facts = _joined(lists, over_rows=True)
        return tree.make("(SELECT a FROM b WHERE c)", a=facts, b=tables, c=condition)

    def _of_subqueries(self, query: BoundQuery) -> Iterator[Expression]:
        """Those that WHERE demands a match in, and those whose value is selected."""
        parts = [p for p in tree.conjuncts(query.select.where_clause) if isinstance(p, Subquery)]
        for item in () if query.aggregates else query.select.select_list:
            parts += tree.find(item, Subquery, subqueries=False)
        for part in parts:
            inner = self._binding.subquery(part)
            if not inner.grows or read_about(part):
                continue
            table = tree.as_table(self.query(inner), "adhoc_inner", ["adhoc_value"])
            select = f"(SELECT flatten(list(adhoc_inner.{FACTS})) FROM a"
            if part.child is None:
                yield tree.make(f"{select})", a=table)
            elif part.comparison_type == "COMPARE_EQUAL" and len(inner.outputs) == 1:
                yield tree.make(f"{select} WHERE adhoc_value = b)", a=table, b=part.child)

    def _of_summary(self, source: BoundTable) -> Iterator[Expression]:
        """The facts that give those of a company's details that the statement uses."""
        fields = dict(zip(source.stored_names, source.fields, strict=True))
        for relation, summary in self._binding.summaries_used(source):
            if not self._binding.catalog.holds_facts([relation.name]):
                continue  # a DataFrame of the user's has its name
            shown = [(SUMMARY_KEY, relation.summary_key.name), summary.columns[0]]
            sides = [(tree.column("adhoc_fact", own), reference(fields[n])) for n, own in shown]
            sides += [
                (key("text", tree.column("adhoc_fact", own)), key("text", tree.text(value)))
                for own, value in summary.conditions
            ]
            yield tree.make(
                "(SELECT list(adhoc_fact.fact_id) FROM facts_ WHERE tests_)",
                facts_=replace(tree.table_named(relation.name), alias="adhoc_fact"),
                tests_=tree.all_of([tree.make("a = b", a=a, b=b) for a, b in sides]),
            )


def _joined(lists: list[Expression], over_rows: bool) -> Expression:
    facts = tree.call("list_concat", [tree.make("[]::BIGINT[]"), *lists])
    return tree.make("flatten(list(a))", a=facts) if over_rows else facts


def _fact_id(source: BoundTable) -> Field | None:
    """Of a relation, of the evidence, or of a table in which the user has saved facts."""
    names = source.stored_names or [field.name.lower() for field in source.fields]
    return source.fields[names.index("fact_id")] if "fact_id" in names else None


def _merged(query: BoundQuery, repeated: QueryNode) -> Select:
    """The query's own rows, each with the facts of all the rows of `repeated` that equal it."""
    row = f"row(*COLUMNS(lambda c: c <> '{FACTS}'))"
    return tree.make_query(
        f"""SELECT adhoc_own.* EXCLUDE (adhoc_row), {FACTS}
            FROM (SELECT *, {row} AS adhoc_row FROM a) adhoc_own
            LEFT JOIN (
              SELECT {row} AS adhoc_row, flatten(list({FACTS})) AS {FACTS}
              FROM b GROUP BY ALL
            ) adhoc_all ON adhoc_own.adhoc_row IS NOT DISTINCT FROM adhoc_all.adhoc_row""",
        a=tree.as_table(query.node),
        b=tree.as_table(replace(repeated, modifiers=[])),
    )

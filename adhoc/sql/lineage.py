"""Rewrites a query so that each row also lists the ids of the facts that it is made from."""

from collections.abc import Iterator
from itertools import count

from adhoc.model.relation import SUMMARY_KEY
from adhoc.sql import tree
from adhoc.sql.catalog import ABOUT
from adhoc.sql.comparisons import key
from adhoc.sql.references import is_plain_star
from adhoc.sql.scopes import Binding, Query, Source
from adhoc.sql.tokens import quote_name
from adhoc.sql.tree import Edits, Node

FACTS = "adhoc_facts"
"""The added column, a BIGINT[]. It comes last."""


def with_facts(binding: Binding) -> str:
    return tree.render(_Tracer(binding).query(binding.root))


class _Tracer:
    def __init__(self, binding: Binding) -> None:
        self._binding = binding
        self._numbers = count()

    def query(self, query: Query) -> Node:
        node = query.node
        distinct = tree.modifiers(node).get("DISTINCT_MODIFIER")
        if node["type"] == "RECURSIVE_CTE_NODE":
            return tree.make_query(f"SELECT *, []::BIGINT[] AS {FACTS} FROM a", a=_cte(query))
        if query.branches:
            kind = node["setop_type"]
            branches = query.branches[:1] if kind == "EXCEPT" else query.branches
            whole = node | {"children": [self.query(branch) for branch in branches]}
            if kind == "UNION" and node["setop_all"]:
                return whole
            if kind == "EXCEPT":
                whole["children"] *= 2  # a set operation needs two
            union = kind if kind.startswith("UNION") else "UNION"
            return _merged(query, whole | {"setop_type": union, "setop_all": True})
        if distinct and not distinct["distinct_on_targets"]:
            return _merged(query, self._select(query))
        return self._select(query)

    def _select(self, query: Query) -> Node:
        tests = [join for join in query.joins if join["join_type"] in ("SEMI", "ANTI")]
        tested = {id(part) for join in tests for part in tree.walk(join["right"])}
        seen = [source for source in query.sources if id(source.node) not in tested]
        tables, lists, added = self._of_sources(query.node["from_table"], seen)
        lists += self._of_subqueries(query)
        for join in (join for join in tests if join["join_type"] == "SEMI" and join["condition"]):
            lists.append(self._of_matches(join, query))
        items = [_without(item, added) for item in query.node["select_list"]]
        facts = _joined(lists, over_rows=query.aggregates) | {"alias": FACTS}
        return query.node | {"from_table": tables, "select_list": [*items, facts]}

    def _of_sources(
        self, tables: Node, sources: list[Source]
    ) -> tuple[Node, list[Node], dict[str, str]]:
        """The new FROM, the lists of ids in it, and by alias the columns that were added to it."""
        edits: Edits = {}
        lists: list[Node] = []
        added: dict[str, str] = {}
        for source in sources:
            if source.query and source.grows and source.node["type"] in ("BASE_TABLE", "SUBQUERY"):
                name = added[source.alias.lower()] = f"{FACTS}_{next(self._numbers)}"
                names = [*(field.name for field in source.fields), name]
                inner = self.query(source.query)
                edits[id(source.node)] = tree.as_table(inner, source.alias, names)
                lists.append(tree.column(source.alias, name))
            elif source.summarises:
                lists += self._of_summary(source)
            elif fact_id := _fact_id(source):
                lists.append(tree.make("[TRY_CAST(a AS BIGINT)]", a=fact_id))
        return tree.rebuild(tables, edits), lists, added

    def _of_matches(self, semi_join: Node, query: Query) -> Node:
        inside = {id(part) for part in tree.walk(semi_join["right"])}
        sources = [source for source in query.sources if id(source.node) in inside]
        tables, lists, _ = self._of_sources(semi_join["right"], sources)
        facts = _joined(lists, over_rows=True)
        return tree.make("(SELECT a FROM b WHERE c)", a=facts, b=tables, c=semi_join["condition"])

    def _of_subqueries(self, query: Query) -> Iterator[Node]:
        """Those that WHERE demands a match in, and those whose value is selected."""
        parts = tree.conjuncts(query.node["where_clause"])
        for item in () if query.aggregates else query.node["select_list"]:
            parts += tree.walk(item, subqueries=False)
        for part in (part for part in parts if part.get("class") == "SUBQUERY"):
            inner = self._binding.subquery(part)
            is_about = any(source.node.get("table_name") == ABOUT for source in inner.sources)
            if not inner.grows or is_about:
                continue
            table = tree.as_table(self.query(inner), "adhoc_inner", ["adhoc_value"])
            select = f"(SELECT flatten(list(adhoc_inner.{FACTS})) FROM a"
            if part["subquery_type"] != "ANY":
                yield tree.make(f"{select})", a=table)
            elif part["comparison_type"] == "COMPARE_EQUAL" and len(inner.outputs) == 1:
                yield tree.make(f"{select} WHERE adhoc_value = b)", a=table, b=part["child"])

    def _of_summary(self, source: Source) -> Iterator[Node]:
        """The facts that give those of a company's details that the statement uses."""
        fields = dict(zip(source.stored_names, source.fields, strict=True))
        for relation, summary in self._binding.summaries_used(source):
            if not self._binding.catalog.holds_facts([relation.name]):
                continue  # a table of the user's has its name
            shown = [(SUMMARY_KEY, relation.summary_key.name), summary.columns[0]]
            tests = [
                tree.make(
                    "a = b",
                    a=tree.column("adhoc_fact", own),
                    b=tree.column(source.alias, fields[name].name),
                )
                for name, own in shown
            ]
            for own, value in summary.conditions:
                sides = tree.column("adhoc_fact", own), tree.text(value)
                tests.append(tree.make("a = b", a=key("text", sides[0]), b=key("text", sides[1])))
            yield tree.make(
                f"(SELECT list(fact_id) FROM {quote_name(relation.name)} adhoc_fact WHERE tests_)",
                tests_=tree.all_of(tests),
            )


def _joined(lists: list[Node], over_rows: bool) -> Node:
    facts = tree.call("list_concat", [tree.make("[]::BIGINT[]"), *lists])
    return tree.make("flatten(list(a))", a=facts) if over_rows else facts


def _fact_id(source: Source) -> Node | None:
    """Of a relation, of the evidence, or of a table in which the user has saved facts."""
    names = source.stored_names or [field.name.lower() for field in source.fields]
    if "fact_id" not in names:
        return None
    return tree.column(source.alias, source.fields[names.index("fact_id")].name)


def _cte(query: Query) -> Node:
    """A recursive query, which can only be read by its name."""
    table: Node = tree.parse_query("FROM a")["from_table"]
    name = query.node["cte_name"]
    return table | {"table_name": name, "qualified_name": {"path": [name]}}


def _without(item: Node, added: dict[str, str]) -> Node:
    """Keeps the columns that were added to subqueries out of each star."""
    edits: Edits = {}
    for star in (n for n in tree.walk(item, subqueries=False) if n.get("class") == "STAR"):
        alias = star["relation_name"].lower()
        names = [name for owner, name in added.items() if alias in ("", owner)]
        if names and (is_plain_star(star) or not star.get("expr")):
            edits[id(star)] = star | {"exclude_list": [*star["exclude_list"], *names]}
    return tree.rebuild(item, edits)


def _merged(query: Query, repeated: Node) -> Node:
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
        b=tree.as_table(repeated | {"modifiers": []}),
    )

"""Makes UNION, EXCEPT and INTERSECT compare entities, where a name may be spelt in several ways."""

from collections.abc import Sequence
from dataclasses import replace

from adhoc.model.errors import AdhocError
from adhoc.names.keys import NAME_TYPES
from adhoc.sql import tree
from adhoc.sql.comparisons import key
from adhoc.sql.nodes import CteMap, Modifier, OrderBy, QueryNode, Select, SetOperation
from adhoc.sql.scopes import Binding, BoundQuery
from adhoc.sql.tree import NodeEdits

BRANCH = "adhoc_branch"


def compare_rows(binding: Binding) -> NodeEdits:
    edits: NodeEdits = {}
    for query in binding.queries.values():
        node = query.node
        if not isinstance(node, SetOperation) or not _needs_keys(node, query):
            continue
        names = [f"adhoc_{index}" for index in range(len(query.outputs))]
        kinds = [output.kind if output.kind in NAME_TYPES else None for output in query.outputs]
        rows = (_union if node.is_union else _difference)(node, names, kinds)
        shown = zip(names, query.outputs, strict=True)
        edits[node] = replace(
            rows,
            select_list=[tree.named(tree.column("adhoc_left", n), o.name) for n, o in shown],
            cte_map=node.cte_map,
            modifiers=[*rows.modifiers, *(_by_number(each, query) for each in node.modifiers)],
        )
    return edits


def _by_number(modifier: Modifier, query: BoundQuery) -> Modifier:
    """ORDER BY may repeat an expression of a branch, which is out of sight after the change."""
    if not isinstance(modifier, OrderBy):
        return modifier
    own = {output.name.lower() for output in query.outputs}
    numbers = {
        text: number
        for number, output in reversed(list(enumerate(query.outputs, 1)))
        for part in output.branches
        if part and part.expression and tree.integer_of(part.expression) is None
        if (text := tree.render_expression(part.expression).lower()) not in own
    }
    terms = [order.expression for order in modifier.orders]
    found = ((term, numbers.get(tree.render_expression(term).lower())) for term in terms)
    return tree.rebuild(modifier, {term: tree.make(str(n)) for term, n in found if n})


def _needs_keys(node: SetOperation, query: BoundQuery) -> bool:
    if node.is_union and node.setop_all:
        return False
    unlike = [o.kind for o in query.outputs if len({b.kind for b in o.branches if b}) > 1]
    if node.is_union:
        unlike = [kind for kind in unlike if kind in NAME_TYPES]
    can_key = not (node.setop_all or query.opaque) and (node.is_union or len(query.branches) == 2)
    if unlike and not (can_key and all(kind in NAME_TYPES for kind in unlike)):
        raise AdhocError(
            f"this {node.setop_type.partition('_')[0]} would compare names as text: "
            "write it with IN or NOT IN, which compare entities"
        )
    return can_key and any(output.mixes_spellings for output in query.outputs)


def _union(node: SetOperation, names: list[str], kinds: Sequence[str | None]) -> Select:
    """Of the rows that are equal as entities, that of the earliest branch stays."""
    branches: list[QueryNode] = [
        tree.make_query(f"SELECT {number} AS {BRANCH}, * FROM a", a=tree.as_table(branch))
        for number, branch in enumerate(node.children)
    ]
    whole = replace(node, children=branches, setop_all=True, modifiers=[], cte_map=CteMap(map=[]))
    keys = {name: key(kind, tree.column(name)) for name, kind in zip(names, kinds, strict=True)}
    same = ", ".join(names)
    order = ", ".join(f"adhoc_left.{name}" for name, kind in zip(names, kinds, strict=True) if kind)
    return tree.make_query(
        "SELECT 1 FROM rows_ QUALIFY"
        f" row_number() OVER (PARTITION BY {same} ORDER BY {BRANCH}, {order}) = 1",
        rows_=tree.as_table(whole, "adhoc_left", [BRANCH, *names]),
        **keys,
    )


def _difference(node: SetOperation, names: list[str], kinds: Sequence[str | None]) -> Select:
    same = [
        tree.make(
            "a IS NOT DISTINCT FROM b",
            a=key(kind, tree.column("adhoc_left", name)),
            b=key(kind, tree.column("adhoc_right", name)),
        )
        for kind, name in zip(kinds, names, strict=True)
    ]
    join = "ANTI" if node.setop_type == "EXCEPT" else "SEMI"
    return tree.make_query(
        f"SELECT DISTINCT 1 FROM left_ {join} JOIN right_ ON same_",
        left_=tree.as_table(node.children[0], "adhoc_left", names),
        right_=tree.as_table(node.children[1], "adhoc_right", names),
        same_=tree.all_of(same),
    )

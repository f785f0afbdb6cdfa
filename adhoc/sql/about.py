"""Turns about() into a semi-join on the words around each mention."""

from adhoc.model.errors import AdhocError
from adhoc.sql import tree
from adhoc.sql.catalog import ABOUT
from adhoc.sql.scopes import Binding, Field, Query, Source
from adhoc.sql.suggestions import did_you_mean
from adhoc.sql.tree import Edits, Node
from adhoc.values.words import stems

MAX_WORDS = 30

_SEMI_JOIN = f"fact_ IN (SELECT fact_id FROM {ABOUT} WHERE list_has_all({ABOUT}.stems, stems_))"


def expand_about(binding: Binding) -> Edits:
    return {
        id(node): _semi_join(node, query, binding)
        for query in binding.queries.values()
        for node in query.expressions
        if tree.function_name(node) == "about"
    }


def read_about(node: Node) -> tuple[Node, str] | None:
    """The fact_id and the topic, if this is what about() became."""
    query = node["subquery"]["node"] if node.get("subquery_type") == "ANY" else {}
    if query.get("from_table", {}).get("table_name") != ABOUT:
        return None
    return node["child"], query["select_list"][0]["alias"]


def _semi_join(node: Node, query: Query, binding: Binding) -> Node:
    arguments = tree.arguments(node)
    if len(arguments) not in (1, 2) or not binding.is_constant(arguments[-1]):
        raise AdhocError("write about('some words'), or about(alias, 'some words') in a join")
    topic = " ".join(str(binding.value(arguments[-1]) or "").split())
    words = list(dict.fromkeys(stems(topic)))
    if not 0 < len(words) <= MAX_WORDS:
        raise AdhocError(f"about() takes 1 to {MAX_WORDS} words, but got {topic[:60]!r}")
    source, fact_id = _subject(arguments[:-1], query)
    semi_join = tree.make(
        _SEMI_JOIN,
        fact_=tree.column(source.alias, fact_id.name),
        stems_=tree.call("list_value", [tree.text(word) for word in words]),
    )
    # The alias carries the topic as written, so that it also steers from inside a stored view.
    semi_join["subquery"]["node"]["select_list"][0]["alias"] = topic
    return semi_join


def _fact_id(source: Source) -> Field | None:
    return next((f for f in source.fields if any(o.name == "fact_id" for o in f.origins)), None)


def _subject(named: list[Node], query: Query) -> tuple[Source, Field]:
    candidates = query.sources
    if named:
        alias = ".".join(named[0].get("column_names", ())) or tree.text_of(named[0]) or ""
        # From a subquery, the alias may name a table of the query around it.
        candidates = [s for s in (*query.sources, *query.outer) if s.alias.lower() == alias.lower()]
        if not candidates:
            hint = did_you_mean(alias, (source.alias for source in query.sources))
            raise AdhocError(f"about() names {alias!r}, which is no table of this query.{hint}")
        candidates = candidates[:1]
    subjects = [(source, field) for source in candidates if (field := _fact_id(source))]
    if not subjects:
        raise AdhocError(
            "about() needs a relation, or a subquery or view that keeps a relation's fact_id"
        )
    if len(subjects) > 1:
        raise AdhocError(
            "this query reads several relations, so say which one about() is for: "
            f"about({subjects[0][0].alias}, 'some words')"
        )
    return subjects[0]

"""Makes `PIVOT ... ON name IN (...)` match its values as entities."""

from collections.abc import Mapping
from copy import copy
from itertools import pairwise

from adhoc.model.errors import AdhocError
from adhoc.sql import tree
from adhoc.sql.catalog import Catalog
from adhoc.sql.comparison_kinds import kind_of
from adhoc.sql.comparisons import key, keys_of, list_of, members, traced_kind
from adhoc.sql.nodes import Expression, Pivot, PivotEntry
from adhoc.sql.scopes import Binding
from adhoc.sql.statement_kinds import Frame, Outline
from adhoc.sql.tokens import depths, quote_text, tokenize
from adhoc.sql.tree import NodeEdits

_SUBQUERY_STARTS = (["IN", "(", "SELECT"], ["IN", "(", "FROM"])


def pivot_on_entities(binding: Binding) -> NodeEdits:
    """IN takes only constants, so each name is turned into the listed value that it equals."""
    edits: NodeEdits = {}
    for source in binding.sources:
        for pivot in source.node.pivots if isinstance(source.node, Pivot) else ():
            columns = zip(*map(_values_in, pivot.entries), strict=False)
            for term, values in zip(pivot.pivot_expressions, columns, strict=False):
                if kind := traced_kind([kind_of(term, binding)], term):
                    edits[term] = _as_listed(term, kind, _texts(values, binding), binding)
    return edits


def _values_in(entry: PivotEntry) -> list[Expression]:
    return members(entry.star_expr) if entry.star_expr else list(map(tree.text, entry.bare_names))


def _texts(values: tuple[Expression, ...], binding: Binding) -> list[str]:
    return list(dict.fromkeys(str(t) for t in map(binding.value, values) if t is not None))


def _as_listed(term: Expression, kind: str, texts: list[str], binding: Binding) -> Expression:
    items = list_of([tree.text(text) for text in texts])
    keys = keys_of(kind, items)
    ((found,),) = binding.catalog.rows(f"SELECT {tree.render_expression(keys)}", {})
    first: dict[str, str] = {}
    for text, each in zip(texts, found, strict=True):
        if each and first.setdefault(each, text) != text:
            raise AdhocError(
                f"PIVOT lists {first[each][:60]!r} and {text[:60]!r}, which name one {kind}: "
                "leave one of them out"
            )
    return tree.make(
        "CASE WHEN name_ IS NOT NULL THEN concat(items_[list_position(keys_, key_)]) END",
        name_=copy(term),
        items_=items,
        keys_=keys,
        key_=key(kind, copy(term)),
    )


def with_listed_values(outline: Outline, catalog: Catalog, params: Mapping[str, object]) -> str:
    """The statement with the values in place of each `IN (SELECT ...)` of a PIVOT.

    DuckDB gives no tree for a PIVOT that has to look its columns up.
    """
    tokens, open_after, sql = outline.tokens, depths(outline.tokens), outline.sql
    words = [token.word for token in tokens]
    spans = []
    in_pivot: dict[int, bool] = {}
    for place, word in enumerate(words):
        depth = open_after[place]
        if word in ("PIVOT", "(", "USING", "WHERE", "JOIN", "GROUP", "ORDER", "UNION"):
            in_pivot[depth] = word == "PIVOT"
        elif in_pivot.get(depth) and words[place : place + 3] in _SUBQUERY_STARTS:
            spans.append((tokens[place + 1].end, tokens[open_after.index(depth, place + 1)].start))
    for start, end in reversed(spans):
        query = outline.sql[start:end]
        if not catalog.reads_facts(query) and (values := _values_of(query, catalog, params)):
            sql = f"{sql[:start]}{', '.join(map(quote_text, values))}{sql[end:]}"
    return sql


def _values_of(query: str, catalog: Catalog, params: Mapping[str, object]) -> list[str]:
    rows = catalog.rows(f"SELECT CAST(#1 AS VARCHAR) FROM ({query}\n)", params)
    return list(dict.fromkeys(value for (value,) in rows if value is not None))


def refuse_names_outside(frame: Frame, binding: Binding) -> None:
    """Where only a PIVOT's source has a tree, a list of names after it would match as text."""
    names = {output.name.lower() for output in binding.root.outputs if output.kind}
    for column, word in pairwise(tokenize(frame.after)):
        if word.word == "IN" and column.unquoted.lower() in names:
            raise AdhocError(
                f"this PIVOT would match {column.unquoted} as text: "
                "give each column after ON its own IN, with a list of values"
            )

"""From one statement to its Plan."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import duckdb

from adhoc.model.errors import AdhocError
from adhoc.sql import tree
from adhoc.sql.catalog import EDIT_TABLES, Catalog
from adhoc.sql.caveats import caveats
from adhoc.sql.copies import copy_of
from adhoc.sql.demands import trace
from adhoc.sql.grouping import spell_pivoted_names
from adhoc.sql.list_order import keep_list_order
from adhoc.sql.lists import open_lists
from adhoc.sql.nodes import BaseTable, Call, Delete, UnreadableError, Update
from adhoc.sql.pivots import refuse_names_outside, with_listed_values
from adhoc.sql.plan import Plan, ShownFilter
from adhoc.sql.rewriting import applied, as_written, edited, rewrite
from adhoc.sql.saved_names import mark_to_keep, names_saved
from adhoc.sql.scopes import Binding
from adhoc.sql.statement_kinds import Frame, Outline
from adhoc.sql.stopping import can_stream, stop_test
from adhoc.sql.tokens import tokenize, with_numbered_parameters
from adhoc.sql.treeless import with_entity_keys

_READS_BY_TEXT = ("query", "query_table")
_OUR_FUNCTIONS = ("about", *_READS_BY_TEXT)
_SHOWN = 200


def plan(
    sql: str, catalog: Catalog, params: Mapping[str, object] | None = None, *, again: bool = False
) -> Plan:
    """`again` is for a statement that has run before, so that the table it makes may exist."""
    params = params or {}
    sql = open_lists(with_numbered_parameters(sql) if params else sql, catalog, params)
    outline = Outline(sql)
    words = {token.unquoted.lower() for token in outline.tokens}
    claims = _claimed_name(outline, catalog)
    untouched = Plan(
        sql,
        params,
        returns_rows=outline.returns_rows,
        repeatable=outline.repeatable,
        edits_facts=not outline.only_reads
        and bool(words & EDIT_TABLES or outline.verb == "EXECUTE"),
        claims=claims,
        saves=mark_to_keep(outline, catalog) if outline.verb == "COMMENT" else None,
    )
    if not claims or outline.verb == "ALTER":
        _refuse_change(outline, catalog)
    # What these fill is not read by them.
    read = outline.beside_target if outline.verb in ("INSERT", "CREATE") else sql
    has_ours = not words.isdisjoint(_OUR_FUNCTIONS)
    if not has_ours and not catalog.reads_names(read):
        return untouched
    catalog.check_syntax(sql)
    if "pivot" in words:
        outline = Outline(with_listed_values(outline, catalog, params))
    try:
        planned = _plan(outline, untouched, catalog)
    except (RecursionError, duckdb.SerializationException):
        raise AdhocError("the statement is nested too deeply: split it into views") from None
    except UnreadableError as error:
        if not catalog.reads_facts(" ".join(t.text for t in tokenize(read) if t.is_name)):
            return replace(untouched, sql=with_entity_keys(outline, catalog))
        raise AdhocError(
            f"adhoc cannot read relations in this kind of statement ({error}). Put the facts in a "
            "table first, with CREATE TABLE ... AS; in a PIVOT, list the values after ON x IN"
        ) from None
    if planned.demands and not again:
        _check_target(outline, catalog, claims)
    return planned


def _plan(outline: Outline, untouched: Plan, catalog: Catalog) -> Plan:
    frame = outline.frame()
    if frame is None:
        return untouched
    _refuse_hidden_reads(frame, outline, catalog)
    params = untouched.params
    node, binding = rewrite(frame.node, catalog, params)
    if not any(field.kind or s.holds_facts for s in binding.sources for field in s.fields):
        return untouched
    if frame.is_pivot_source:
        refuse_names_outside(frame, binding)
        node, binding = applied(spell_pivoted_names, node, binding)
    if untouched.claims:
        _refuse_reading(untouched.claims, binding)
    sql = outline.sql if node is frame.node else frame.render(node)
    planned = replace(untouched, sql=sql)
    if not outline.gathers:
        return planned

    # Binding finds a misspelt name or a wrong type without running anything.
    checked = tree.render(node) if untouched.claims else sql
    if (copy := copy_of(sql, params)) and copy.is_workbook:  # DuckDB has no such format
        checked = copy.query
    catalog.rows(f"{'DESCRIBE' if outline.verb == 'SELECT' else 'EXPLAIN'} {checked}", params)
    if any(source.holds_facts for source in binding.sources):
        planned = _with_demands(planned, binding, frame.is_whole and outline.verb == "SELECT")
    # Where LIMIT ends the run, the rows that streamed must be the answer.
    has_order = not planned.stop and not isinstance(node, Update | Delete)
    if has_order and (edits := keep_list_order(binding)):
        planned = replace(planned, sql=frame.render(edited(node, binding, edits)))
    return replace(planned, saves=names_saved(outline, frame, binding))


def _with_demands(planned: Plan, binding: Binding, is_query: bool) -> Plan:
    found = trace(binding)
    conditions = dict.fromkeys(c.node for order in found.orders for c in order.group.conditions)
    return replace(
        planned,
        demands=tuple(found.demands),
        stop=stop_test(binding),
        stream_sql=planned.sql if is_query and can_stream(binding) else None,
        filters=tuple(ShownFilter(as_written(c)[:_SHOWN], c in found.steering) for c in conditions),
        caveats=caveats(binding, found.orders),
    )


def _claimed_name(outline: Outline, catalog: Catalog) -> str | None:
    """A name that would be free but for us, and that the statement needs to be."""
    is_cleared = outline.verb == "DROP" and outline.changes_target and outline.says("EXISTS")
    name = outline.target[-1] if is_cleared else outline.new_name
    if not name or outline.is_temporary:
        return None
    return name.lower() if catalog.gives_way([*outline.target[:-1], name]) else None


def _refuse_reading(claimed: str, binding: Binding) -> None:
    tables = (s.node for s in binding.sources if s.grows and not s.query)
    if any(
        isinstance(t, BaseTable) and binding.catalog.our_name(t.path) == claimed for t in tables
    ):
        raise AdhocError(
            f"the statement reads adhoc's {claimed}, whose place it would take: choose another name"
        )


def _refuse_hidden_reads(frame: Frame, outline: Outline, catalog: Catalog) -> None:
    """What the tree does not show would be compared as text, and never gathered."""
    after = tokenize(frame.after)
    compares = any(token.text in ("=", "==", "<>", "!=") for token in after)
    names = " ".join(token.text for token in after if token.is_name)
    if not outline.destination and (compares or catalog.reads_facts(names)):
        raise UnreadableError("part of it lies outside its query")
    for node in tree.find(frame.node, Call):
        if (name := tree.function_name(node)) in _READS_BY_TEXT:
            texts = filter(None, map(tree.text_of, tree.walk(node)))
            if any(map(catalog.reads_facts, texts)):
                raise AdhocError(f"{name}() cannot read a relation: name it in FROM")


def _refuse_change(outline: Outline, catalog: Catalog) -> None:
    if not outline.changes_target or outline.is_temporary or not outline.target:
        return
    if not catalog.holds_facts(outline.target):
        return
    name = outline.target[-1]
    if outline.verb in ("CREATE", "DROP", "ALTER"):
        raise AdhocError(
            f"{name} is one of adhoc's relations or views: choose another name, "
            "or use CREATE OR REPLACE RELATION or DROP RELATION"
        )
    raise AdhocError(
        f"{name} is derived from the evidence, so {outline.verb} cannot change it. Insert into "
        "aliases(alias, name) to merge or split names, rejected(fact_id) to drop a fact, "
        "corrections(fact_id, column_name, value) to mend a value, or additions to add a fact"
    )


def _check_target(outline: Outline, catalog: Catalog, claims: str | None) -> None:
    """DuckDB would find these only after the gathering."""
    may_exist = claims or outline.says("REPLACE") or outline.says("EXISTS")
    if outline.creates_table and not may_exist:
        path = catalog.new_path(outline.target, temporary=outline.is_temporary)
        if catalog.find(path):
            raise AdhocError(f"{path[-1]} already exists: use CREATE OR REPLACE TABLE")
    file = outline.destination
    if file and file.text.startswith("'") and "~" not in file.text and "://" not in file.text:
        folder = Path(file.unquoted).parent
        if not folder.is_dir():
            raise AdhocError(f"cannot write {file.unquoted}: there is no folder {folder}")

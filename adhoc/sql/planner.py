"""From one statement to its Plan."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import duckdb

from adhoc.model.errors import AdhocError
from adhoc.sql import tree
from adhoc.sql.catalog import Catalog
from adhoc.sql.caveats import caveats
from adhoc.sql.demands import trace
from adhoc.sql.lists import SHEET, header_advice, open_lists
from adhoc.sql.plan import Filter, Plan
from adhoc.sql.rewriting import as_written, rewrite
from adhoc.sql.statement_kinds import Frame, Outline
from adhoc.sql.stopping import can_stream, stop_test
from adhoc.sql.tokens import tokenize

_EDITS = frozenset({"aliases", "rejected", "corrections", "patterns"})
_READS_BY_TEXT = ("query", "query_table")
_OUR_FUNCTIONS = ("about", "read_xlsx", *_READS_BY_TEXT)
_SHOWN = 200


def plan(
    sql: str, catalog: Catalog, params: Mapping[str, object] | None = None, *, again: bool = False
) -> Plan:
    """`again` is for a statement that has run before, so that the table it makes may exist."""
    outline = Outline(sql)
    names = {token.unquoted.lower() for token in outline.tokens}
    untouched = Plan(
        sql,
        params or {},
        returns_rows=outline.returns_rows,
        repeatable=outline.repeatable,
        edits_facts=not outline.only_reads and bool(names & _EDITS or outline.verb == "EXECUTE"),
    )
    has_ours = any(name in _OUR_FUNCTIONS or name.endswith(SHEET) for name in names)
    if not has_ours and not catalog.reads_facts(sql):
        return untouched
    catalog.check_syntax(sql)
    _refuse_change(outline, catalog)
    try:
        planned = _plan(outline, untouched, catalog)
    except (RecursionError, duckdb.SerializationException):
        raise AdhocError("the statement is nested too deeply: split it into views") from None
    except tree.UnreadableError as error:
        if not catalog.reads_facts(sql):
            return untouched
        raise AdhocError(
            f"adhoc cannot read relations in this kind of statement ({error}). Put the facts in a "
            "table first, with CREATE TABLE ... AS; in a PIVOT, list the values after ON x IN"
        ) from None
    if planned.demands and not again:
        _check_target(outline, catalog)
    return planned


def _plan(outline: Outline, untouched: Plan, catalog: Catalog) -> Plan:
    frame = outline.frame()
    if frame is None:
        return untouched
    _refuse_hidden_reads(frame, outline, catalog)
    tidied, sheets = open_lists(frame.node, catalog, untouched.params)
    if outline.says("VIEW"):
        if sheets:
            raise AdhocError("a view cannot read an .xlsx file: load it with CREATE TABLE ... AS")
        tidied = frame.node  # a view outlives the layout that its files have today
    params = {**untouched.params, **sheets}
    node, binding = rewrite(tidied, catalog, params)
    if not sheets and not any(source.holds_facts for source in binding.sources):
        return untouched
    sql = outline.sql if node is frame.node else frame.render(node)
    planned = replace(untouched, sql=sql, params=params)
    if not outline.gathers:
        return planned

    # Binding finds a misspelt name or a wrong type without running anything.
    try:
        catalog.rows(f"{'DESCRIBE' if outline.verb == 'SELECT' else 'EXPLAIN'} {sql}", params)
    except AdhocError as error:
        raise AdhocError(f"{error}{header_advice(str(error), frame.node, catalog)}") from None
    found = trace(binding)
    conditions = {id(c.node): c.node for leads in found.leads for c in leads.group.conditions}
    is_whole = frame.is_whole and outline.verb == "SELECT"
    return replace(
        planned,
        demands=tuple(found.demands),
        stop=stop_test(binding),
        stream_sql=sql if is_whole and can_stream(binding) else None,
        filters=tuple(
            Filter(as_written(node)[:_SHOWN], key in found.steering)
            for key, node in conditions.items()
        ),
        caveats=caveats(binding, found.leads),
    )


def _refuse_hidden_reads(frame: Frame, outline: Outline, catalog: Catalog) -> None:
    """What the tree does not show would be compared as text, and never gathered."""
    compares = any(token.text in ("=", "==", "<>", "!=") for token in tokenize(frame.after))
    if not outline.destination and (compares or catalog.reads_facts(frame.after)):
        raise tree.UnreadableError("part of it lies outside its query")
    for node in tree.walk(frame.node):
        if (name := tree.function_name(node)) in _READS_BY_TEXT:
            texts = filter(None, map(tree.text_of, tree.walk(node)))
            if any(map(catalog.reads_facts, texts)):
                raise AdhocError(f"{name}() cannot read a relation: name it in FROM")


def _refuse_change(outline: Outline, catalog: Catalog) -> None:
    if not outline.changes_target or outline.says("TEMP") or outline.says("TEMPORARY"):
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
        "or corrections(fact_id, column_name, value) to mend a value"
    )


def _check_target(outline: Outline, catalog: Catalog) -> None:
    """DuckDB would find these only after the gathering."""
    if outline.creates_table and not outline.says("REPLACE") and not outline.says("EXISTS"):
        temporary = outline.says("TEMP") or outline.says("TEMPORARY")
        if catalog.exists(outline.target, temporary=temporary):
            raise AdhocError(f"{outline.target[-1]} already exists: use CREATE OR REPLACE TABLE")
    file = outline.destination
    if file and file.text.startswith("'") and "~" not in file.text and "://" not in file.text:
        folder = Path(file.unquoted).parent
        if not folder.is_dir():
            raise AdhocError(f"cannot write {file.unquoted}: there is no folder {folder}")

"""Reads the user's CSV and .xlsx lists as they were meant, whatever saved them."""

import csv
import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from adhoc.lists.headers import HEAD_ROWS, column_names, header_score
from adhoc.lists.sheets import read_sheet
from adhoc.model.errors import AdhocError
from adhoc.model.folders import expanded
from adhoc.sql import tree
from adhoc.sql.catalog import Catalog
from adhoc.sql.nodes import (
    BaseTable,
    Comparison,
    Node,
    Parameter,
    QueryNode,
    RenamableTable,
    TableFunction,
    TableRef,
)
from adhoc.sql.tokens import quote_name, quote_text
from adhoc.sql.tree import NodeEdits

SHEET = ".xlsx"

_LISTS = (".csv", ".tsv", SHEET)
_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"
_HEAD_CHARACTERS = 100_000
_PADDING = " \t\u00a0"
_NO_COLUMN = re.compile(r'(?:Table "(.+?)" does not have a column named|[Cc]olumn) "(.+?)"')


def open_lists(
    root: QueryNode, catalog: Catalog, params: Mapping[str, object]
) -> tuple[QueryNode, dict[str, str]]:
    """The tree with a subquery for each list, and the parameters that carry the sheets' rows."""
    edits: NodeEdits = {}
    sheets: dict[str, str] = {}
    for node in tree.find(root, RenamableTable):
        name, sheet = _file_of(node, params)
        if not name.lower().endswith(_LISTS) and sheet is None:
            continue
        path = expanded(name)
        alias = node.alias or node.default_alias
        used = _columns_used(root, alias)
        if sheet is not None or name.lower().endswith(SHEET):
            parameter = f"adhoc_sheet_{len(sheets)}"
            sheets[parameter], structure = read_sheet(path, sheet, used)
            sql = f"SELECT unnest(from_json(${parameter}, {quote_text(structure)}), max_depth := 2)"
        elif (tidy := _tidy_csv(path, used, catalog)) is None:
            if node.column_name_alias:
                _refuse_guessed_header(name, catalog)
            continue
        else:
            sql = tidy
        table = tree.as_table(tree.parse_query(sql), alias, node.column_name_alias)
        edits[node] = replace(table, sample=node.sample)
    return tree.rebuild(root, edits), sheets


def header_advice(error: str, root: QueryNode, catalog: Catalog) -> str:
    """What to add to DuckDB's error, if a column is missing because a list's header is amiss."""
    missing = _NO_COLUMN.search(error)
    if missing is None:
        return ""
    for node in tree.find(root, TableRef):
        name = ".".join(node.path) if isinstance(node, BaseTable) else ""
        is_read_csv = isinstance(node, TableFunction) and node.default_alias == "read_csv"
        if not (name or is_read_csv) or (name and catalog.our_name(name.split("."))):
            continue
        alias, column = node.alias or node.default_alias, missing[2]
        if missing[1] and missing[1].lower() != alias.lower():
            continue
        if name.lower().endswith(_LISTS):
            if missing[1]:
                return f"\n{name} needs a header row with {column!r} in its first {HEAD_ROWS} rows."
        elif _has_cell(node, column, catalog):
            return (
                f"\n{column!r} is in a row of {name or alias}, so a title above the header was "
                "taken for the header. Join the file itself (FROM 'list.csv' t), which passes "
                "over titles, or load it with read_csv('list.csv', skip = 1)."
            )
    return ""


def _has_cell(table: TableRef, text: str, catalog: Catalog) -> bool:
    try:
        rows = catalog.rows(f"FROM {tree.render_table(table)} LIMIT {HEAD_ROWS}", {})
    except AdhocError:  # a CTE, or a table that is not there either
        return False
    cells = (
        part for row in rows for cell in row for part in re.split(f"[{_DELIMITERS}]", str(cell))
    )
    return text.lower() in (cell.strip().lower() for cell in cells)


def _refuse_guessed_header(name: str, catalog: Catalog) -> None:
    """Where all cells are text DuckDB takes the first row for a header, which may lose a name."""
    described = catalog.columns(f"FROM {quote_text(name)}", {})
    if all(sql_type == "VARCHAR" for _, sql_type in described):
        raise AdhocError(
            f"cannot tell whether the first row of {name} ({described[0][0][:60]!r}) is a header: "
            f"write read_csv({quote_text(name)}, header = false), or true if it is"
        )


def _file_of(node: Node, params: Mapping[str, object]) -> tuple[str, str | None]:
    """A table's name; and for read_xlsx, the sheet's, which is empty for the first."""
    if isinstance(node, BaseTable):
        return ".".join(node.path), None
    if not isinstance(node, TableFunction) or node.default_alias != "read_xlsx":
        return "", None
    given = {}
    for argument in node.function.arguments:
        name, value = argument.name, argument.expression
        if isinstance(value, Comparison):
            name, value = tree.column_name(value.left) or "?", value.right
        parameter = value.identifier if isinstance(value, Parameter) else ""
        given[name.lower()] = tree.text_of(value) or params.get(parameter)
    if "" not in given or not given.keys() <= {"", "sheet"} or not all(given.values()):
        raise AdhocError("write read_xlsx('file.xlsx') or read_xlsx('file.xlsx', sheet = 'Name')")
    return str(given[""]), str(given.get("sheet", ""))


def _columns_used(root: QueryNode, alias: str) -> set[str]:
    """The names in the statement that may be this table's columns."""
    used = set()
    for node in tree.walk(root):
        names = [name.lower() for name in getattr(node, "column_names", ())]
        if names and names[:-1] in ([], [alias.lower()]):
            used.add(names[-1])
        used.update(name.lower() for name in getattr(node, "using_columns", ()))
    return used


def _tidy_csv(path: Path, used: Collection[str], catalog: Catalog) -> str | None:
    """None where no row looks like the header, which leaves the file to DuckDB.

    DuckDB's sniffer alone takes a title for the header, and splits "Acme, Inc." in a list with
    one column. The header is known better here, by the columns that the statement uses.
    """
    try:
        if not path.is_file():
            return None
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            lines = file.read(_HEAD_CHARACTERS).split("\n")[:HEAD_ROWS]
    except OSError as error:
        raise AdhocError(f"cannot read {path}: {error.strerror}") from None
    layouts = [
        (skip, delimiter, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)))
        for skip, line in enumerate(lines)
        for delimiter in _DELIMITERS
    ]
    skip, delimiter, header = max(layouts, key=lambda layout: header_score(layout[2], used))
    if not header_score(header, used)[0]:
        return None
    names = ", ".join(map(quote_text, column_names(header)))
    reader = (
        f"read_csv({quote_text(str(path))}, skip = {skip}, header = true, names = [{names}], "
        f"delim = {quote_text(delimiter if len(header) > 1 else _NO_DELIMITER)}, "
        """quote = '"', escape = '"', comment = '', """
        # Short rows are let in, and a long row anywhere shows as an extra column.
        "null_padding = true, sample_size = -1, parallel = false)"
    )
    try:
        described = catalog.columns(f"FROM {reader}", {})
    except AdhocError as error:
        if "not utf-8" in str(error):
            raise AdhocError(f"{path} is not UTF-8 text: save it as CSV UTF-8") from None
        described = []
    if len(described) != len(header):
        raise AdhocError(
            f"cannot read {path} as CSV: it has a row with more cells than the header on line "
            f"{skip + 1}, a stray quote, or mixed line ends"
        )
    columns = [
        f"nullif(trim({name}, '{_PADDING}'), '') AS {name}" if sql_type == "VARCHAR" else name
        for name, sql_type in ((quote_name(name), sql_type) for name, sql_type in described)
    ]
    filled = " OR ".join(f"{quote_name(name)} IS NOT NULL" for name, _ in described)
    return f"FROM (SELECT {', '.join(columns)} FROM {reader}) WHERE {filled}"

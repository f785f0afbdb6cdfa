"""Makes every statement read the user's CSV files and workbooks with adhoc's own reader.

Each such file is read once into a temporary Parquet file with the same base name, and the
statement names that one instead. So its alias and the order of its rows stay as they were.
"""

import csv
import hashlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePath
from tempfile import mkdtemp

import duckdb

from adhoc.lists.cells import OTHER_WORKBOOKS, WORKBOOKS
from adhoc.lists.column_types import DATE_ORDERS, DECIMAL_MARKS, TypedColumn
from adhoc.lists.headers import Wanted
from adhoc.lists.tables import ListOptions, file_bytes, read_table
from adhoc.model.errors import AdhocError
from adhoc.model.folders import expanded
from adhoc.model.scratch import scratch_folder
from adhoc.sql.arguments import value_at
from adhoc.sql.catalog import Catalog
from adhoc.sql.tokens import Token, quote_text, tokenize

_SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOKS, *OTHER_WORKBOOKS)
_READERS = ("READ_LIST", "READ_XLSX")
_BEFORE_TABLE = re.compile("FROM|JOIN|USING|TABLE|DESCRIBE|SUMMARIZE|PIVOT|UNPIVOT|COPY")
_CLAUSE = re.compile(
    "SELECT|FROM|WHERE|GROUP|HAVING|QUALIFY|WINDOW|ORDER|LIMIT|SET|VALUES|RETURNING"
)
_TAKES_FROM = ("TRIM", "SUBSTRING", "OVERLAY", "EXTRACT")
_USAGE = (
    "write read_list('file'), with any of sheet = 'Name', header = true or false, "
    "dates = 'dmy' or 'mdy', and decimal = '.' or ','"
)


@dataclass(frozen=True)
class _Reference:
    """A list in a statement, from token `first` to token `last`."""

    first: int
    last: int
    file: str
    default_alias: str
    options: ListOptions


@dataclass(frozen=True)
class _CleanFile:
    path: Path
    doubts: Mapping[str, str]
    """By the name of each column, in lower case. Most are empty."""


_clean_files: dict[tuple[object, ...], _CleanFile] = {}


def open_lists(sql: str, catalog: Catalog, params: Mapping[str, object]) -> str:
    """The statement, with a clean file in the place of each list."""
    if not re.search(r"(?i)\.(?:[ct]sv|txt|xls|ods|numbers)|read_(?:list|xlsx)", sql):
        return sql
    tokens = tokenize(sql)
    clauses = _clauses(tokens)
    words = [token.word for token in tokens[:5]]
    is_stored = words[0] == "CREATE" and not {"VIEW", "MACRO", "FUNCTION"}.isdisjoint(words)
    for reference in reversed(list(_references(tokens, clauses, params))):
        wanted, computed = _names_used(reference, tokens, clauses)
        clean = _clean_file(reference, wanted)
        for column in sorted(computed):
            if doubt := clean.doubts.get(column):
                raise AdhocError(
                    f"the column {column!r} of {reference.file} can be read in two ways: {doubt}. "
                    f"Say which in read_list({quote_text(reference.file)}, ...)"
                )
        own, table = tokens[reference.first : reference.last + 1], quote_text(str(clean.path))
        if is_stored:
            _check_stored(sql[own[0].start : own[-1].end], table, reference.file, catalog)
            continue
        # DuckDB numbers these parameters, so they have to stay.
        marks = re.findall(r"\?|\$\d+", "".join(t.text for t in own if t.kind != "string_const"))
        if marks:
            table = f"(FROM {table} WHERE concat({', '.join(marks)}) IS NOT NULL)"
        sql = sql[: own[0].start] + table + sql[own[-1].end :]
    return sql


def _clauses(tokens: list[Token]) -> list[str]:
    """For each token, the keyword of the clause that it stands in directly."""
    open_clauses, clauses, before = [""], [], ""
    for token in tokens:
        if token.word in ("(", "[", "{"):
            joins_tables = before in ("FROM", "JOIN") and token.word == "("
            open_clauses.append("FROM" if joins_tables else before * (before in _TAKES_FROM))
        elif token.word in (")", "]", "}") and len(open_clauses) > 1:
            open_clauses.pop()
        elif _CLAUSE.fullmatch(token.word) and open_clauses[-1] not in _TAKES_FROM:
            is_comparison = token.word == "FROM" and before == "DISTINCT"
            open_clauses[-1] = open_clauses[-1] if is_comparison else token.word
        clauses.append(open_clauses[-1])
        before = token.word
    return clauses


def _is_table(place: int, tokens: list[Token], clauses: list[str]) -> bool:
    words = [token.word for token in tokens[max(0, place - 3) : place]]
    is_comparison = words[-3:] in (["IS", "DISTINCT", "FROM"], ["NOT", "DISTINCT", "FROM"])
    if not words or clauses[place] in _TAKES_FROM or is_comparison:
        return False
    return bool(_BEFORE_TABLE.fullmatch(words[-1])) or (
        words[-1] in ",(:" and clauses[place] == "FROM"
    )


def _references(
    tokens: list[Token], clauses: list[str], params: Mapping[str, object]
) -> Iterator[_Reference]:
    """Globs, addresses, and a COPY ... FROM with options of its own are left to DuckDB."""
    loads = tokens[0].word == "COPY" and tokens[1].word != "("
    for place, token in enumerate(tokens):
        if not _is_table(place, tokens, clauses):
            continue
        following = "".join(each.word for each in tokens[place + 1 : place + 3])
        if token.word in _READERS and following.startswith("("):
            yield _read_call(place, tokens, params)
            continue
        is_bare = token.is_name and following.lower() in _SUFFIXES  # FROM targets.csv
        last = place + 2 * is_bare
        file = "".join(each.unquoted for each in tokens[place : last + 1])
        has_options = loads and tokens[place - 1].word == "FROM" and last + 1 < len(tokens)
        if not file.lower().endswith(_SUFFIXES) or has_options:
            continue
        is_path = token.text.startswith("'") and not (loads or re.search(r"[*?]|://", file))
        if is_path or expanded(file).is_file():
            alias = PurePath(file).name.lstrip(".").partition(".")[0]
            yield _Reference(place, last, file, alias, ListOptions())


def _read_call(first: int, tokens: list[Token], params: Mapping[str, object]) -> _Reference:
    given: dict[str, str] = {}
    name, place = "file", first + 2
    while (found := value_at(tokens, place, params)) is not None:
        given[name], place = found
        words = [token.word for token in tokens[place : place + 3]]
        if len(words) < 3 or words[0] != "," or words[2] not in ("=", ":=", "=>"):
            break
        name, place = words[1].lower(), place + 3
    file, header = given.pop("file", ""), given.pop("header", "").lower()
    options = ListOptions(
        given.pop("sheet", ""),
        {"true": True, "false": False}.get(header),
        given.pop("dates", "").lower(),
        given.pop("decimal", ""),
    )
    is_closed = [token.text for token in tokens[place : place + 1]] == [")"]
    is_known = options.dates in ("", *DATE_ORDERS) and options.decimal in ("", *DECIMAL_MARKS)
    if given or not (file and is_closed and is_known) or (header and options.header is None):
        raise AdhocError(_USAGE)
    return _Reference(first, place, file, tokens[first].word.lower(), options)


def _names_used(
    reference: _Reference, tokens: list[Token], clauses: list[str]
) -> tuple[Wanted, set[str]]:
    """The names that may be a list's columns, and those of them that are more than shown."""
    words = [*(token.unquoted.lower() if token.is_name else token.text for token in tokens), "", ""]
    alias_at = reference.last + 1 + (words[reference.last + 1] == "as")
    aliases = {reference.default_alias.lower(), words[alias_at]}
    renames = words[alias_at + 1] == "(" and words[alias_at] not in ("join", "on", "using", "where")
    sure, likely, computed = set(), set(), set()
    for place, token in enumerate(tokens):
        start = place - 2 * (words[place - 1] == ".")
        is_column = (
            token.is_name and words[place + 1] not in (".", "(") and words[place - 1] != "as"
        )
        if not is_column or place == alias_at or _is_table(place, tokens, clauses):
            continue
        if start < place and words[start] not in aliases:
            continue
        if start < place and not renames:
            sure.add(words[place])
        elif token.kind == "identifier" or words[place] not in _sql_words():
            likely.add(words[place])
        is_listed = words[start - 1] in ("select", ",") and words[place + 1] in (
            ",",
            "as",
            "from",
            "",
        )
        is_parsed = words[start - 2].endswith("strptime")
        if not (is_listed and clauses[place] == "SELECT") and not is_parsed:
            computed.add(words[place])
    return Wanted(frozenset(sure), frozenset(likely)), computed


@cache
def _sql_words() -> frozenset[str]:
    """The keywords that cannot name a column without quotes."""
    sql = "FROM duckdb_keywords() WHERE keyword_category IN ('reserved', 'type_function')"
    with _connection() as connection:
        return frozenset(row[0] for row in connection.execute(sql).fetchall())


def _check_stored(written: str, clean: str, file: str, catalog: Catalog) -> None:
    """A view outlives the clean file, so it can only hold a list that DuckDB reads as we do."""
    pairs = ((clean, written), (written, clean))
    different = " UNION ALL ".join(f"(FROM {one} EXCEPT ALL FROM {other})" for one, other in pairs)
    try:
        is_alike = file.lower().endswith((".csv", ".tsv")) and (
            catalog.columns(f"FROM {written}", {}) == catalog.columns(f"FROM {clean}", {})
            and not catalog.rows(f"{different} LIMIT 1", {})
        )
    except AdhocError:
        is_alike = False
    if not is_alike:
        raise AdhocError(
            f"a view or macro cannot read {file}, which only adhoc's reader gets right: "
            "load it with CREATE TABLE ... AS"
        )


def _clean_file(reference: _Reference, wanted: Wanted) -> _CleanFile:
    data = file_bytes(reference.file)
    stem = re.sub(r"[*?\[\]]", "_", reference.default_alias)
    key = (hashlib.sha256(data).digest(), stem, reference.options, wanted)
    if key not in _clean_files or not _clean_files[key].path.exists():
        columns = read_table(data, reference.file, reference.options, wanted)
        doubts = {name.lower(): column.doubt for name, column in columns.items()}
        _clean_files[key] = _CleanFile(_saved(columns, stem), doubts)
    return _clean_files[key]


def _saved(columns: Mapping[str, TypedColumn], stem: str) -> Path:
    """By way of CSV, since DuckDB takes rows from Python only slowly."""
    folder = Path(mkdtemp(dir=scratch_folder()))
    draft, path = folder / "rows", folder / f"{stem}.parquet"
    with draft.open("w", encoding="utf-8", newline="") as file:
        rows = zip(*(column.values for column in columns.values()), strict=True)
        csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(rows)
    types = ", ".join(f"{quote_text(name)}: '{each.sql_type}'" for name, each in columns.items())
    with _connection() as connection:
        connection.execute(
            f"COPY (FROM read_csv({quote_text(str(draft))}, auto_detect = false, header = false, "
            f"escape = '\"', columns = {{{types}}})) TO {quote_text(str(path))} (FORMAT parquet)"
        )
    draft.unlink()
    return path


def _connection() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})

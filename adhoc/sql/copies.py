"""The parts of a COPY ... TO statement."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from adhoc.model.errors import AdhocError
from adhoc.sql.arguments import value_at
from adhoc.sql.tokens import Token, depths, tokenize

_FORMAT = re.compile(r"(?i)\.(parquet|json|jsonl|ndjson|xlsx|avro|blob)(?:\.gz|\.zst)?$")


@dataclass(frozen=True)
class Copy:
    query: str
    """Gives the rows to write."""
    tail: str
    """The statement's text from TO on."""
    format: str
    file: str = ""
    sheet: str = "Answer"
    """This and `file` are read only for a workbook."""

    @property
    def is_workbook(self) -> bool:
        return self.format == "xlsx"


def copy_of(sql: str, params: Mapping[str, object]) -> Copy | None:
    """None for any other statement."""
    tokens = tokenize(sql) if "copy" in sql.lower() else []
    words = [token.word for token in tokens]
    outer = [word if not depth else "" for word, depth in zip(words, depths(tokens), strict=True)]
    if words[:1] != ["COPY"] or "FROM" in outer or "TO" not in outer[2:-1]:
        return None
    to = outer.index("TO", 2)
    source = sql[tokens[1].start : tokens[to - 1].end]
    if words[1] == "(":
        query = source[1:-1]
    elif "(" in words[:to]:
        bracket = words.index("(")
        columns = sql[tokens[bracket].end : tokens[to - 1].start]
        query = f"SELECT {columns} FROM {sql[tokens[1].start : tokens[bracket - 1].end]}"
    else:
        query = f"FROM {source}"
    tail, format = sql[tokens[to].start :], _format(tokens, to, params)
    if format != "xlsx":
        return Copy(query, tail, format)
    return Copy(query, tail, format, *_file_and_sheet(tokens, to, params))


def _format(tokens: list[Token], to: int, params: Mapping[str, object]) -> str:
    """DuckDB goes by FORMAT, then by the suffix, and takes an unknown suffix for CSV."""
    suffix = None
    for place in range(to + 1, len(tokens)):
        text = (value_at(tokens, place, params) or [tokens[place].unquoted])[0]
        if tokens[place - 1].word == "FORMAT":
            return text.lower()
        suffix = suffix or _FORMAT.search(text)
    return suffix[1].lower() if suffix else "csv"


def _file_and_sheet(tokens: list[Token], to: int, params: Mapping[str, object]) -> tuple[str, str]:
    file, place = value_at(tokens, to + 1, params) or ("", to)
    sheet = Copy.sheet
    while place < len(tokens):
        if tokens[place].word == "SHEET" and (found := value_at(tokens, place + 1, params)):
            sheet, place = found
        elif re.fullmatch("(?i)with|[(),]|format|xlsx|header|true", tokens[place].unquoted):
            place += 1
        else:
            raise AdhocError("write COPY ... TO 'file.xlsx', with no option but (SHEET 'Name')")
    return file, sheet

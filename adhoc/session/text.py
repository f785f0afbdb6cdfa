"""Keeps a page's text from acting on a terminal or a spreadsheet, in Python and in SQL."""

import re

import duckdb

from adhoc.sql.tokens import quote_name, quote_text

# DuckDB reads these patterns too.
CONTROLS = r"[\x00-\x08\x0b-\x1f\x7f-\x9f" + "\u202a-\u202e\u2066-\u2069]"
"""All but tab and newline, and the marks that reorder text."""
_UNSAFE = "|".join(
    [
        r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]",
        r"(?:\x1b\]|\x9d)[^\x07\x1b\x9c\x9d]*(?:\x07|\x1b\\|\x9c)",
        CONTROLS,
    ]
)
_FORMULA = "^[ \t\n\xa0\u3000\ufeff]*[-=+@－＝＋＠]"
_NUMBER = " *[-+][0-9.,]*(?:[0-9][eE][-+]?[0-9]+)?%?|[+][0-9]+(?: [0-9]+)+"  # or a phone's

NUMBERS = r"\w*int(eger)?|bignum|float|double|decimal"
"""The ids of DuckDB's numeric types."""
_NEVER_TEXT = re.compile(f"{NUMBERS}|boolean|date|time.*|interval")


def plain(text: str) -> str:
    """Without terminal escapes and control characters. Tabs and newlines stay."""
    return text if text.isprintable() else re.sub(_UNSAFE, "", text)


def plain_line(value: object) -> str:
    return " ".join(plain(str(value)).split())


def inert(text: str) -> str:
    """For a CSV cell: plain, and with an apostrophe before what would be taken for a formula."""
    text = plain(text)
    return f"'{text}" if re.match(_FORMULA, text) and not re.fullmatch(_NUMBER, text) else text


def inert_columns(relation: duckdb.DuckDBPyRelation, *, controls: bool = True) -> str:
    """A select list that does what `inert` does, to the header and the cells.

    Without `controls` it is twice as quick.
    """
    items = []
    for place, (name, kind) in enumerate(zip(relation.columns, relation.types, strict=True)):
        value = f"#{place + 1}"
        if not _NEVER_TEXT.fullmatch(kind.id):
            value = f"{value}::VARCHAR"
            if controls:
                value = f"regexp_replace({value}, {quote_text(_UNSAFE)}, '', 'g')"
            # The first test spares nearly every cell the patterns.
            value = (
                f"CASE WHEN ascii({value}) BETWEEN 65 AND 127 THEN {value}"
                f" WHEN regexp_matches({value}, '{_FORMULA}')"
                f" AND NOT regexp_full_match({value}, '{_NUMBER}') THEN '''' || {value}"
                f" ELSE {value} END"
            )
        items.append(f"{value} AS {quote_name(inert(name) or '_')}")
    return ", ".join(items)

import csv
import io
import json
import unicodedata
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html
from markdown_it import MarkdownIt

from adhoc import UsageError
from adhoc.export.formats import render
from adhoc.session.links import is_link
from adhoc.session.text import inert, plain

KINDS = """SELECT 1 AS a, -2.50 AS a, NULL AS n, '' AS e, ['x', NULL] AS l,
           {'k': ['nan'::DOUBLE]} AS s, DATE '2025-03-04' AS d,
           12345678901234567890.12 AS big, 'nan'::DOUBLE AS f, 'a "NaN"' AS t"""
PIECES = [
    *"=+-@ \t\n\r\x00\x07\x1b\x9b\u202e[]()<>|\\`*_~&#!$\"',;.:1aé",
    "\x1b[31m",
    "&lt;",
    "<b>",
]
TEXTS = st.lists(st.lists(st.sampled_from(PIECES)).map("".join), min_size=1)


def rendered(db, sql, format, params=None):
    render(db.sql(sql, params), format, stream := io.StringIO())
    return stream.getvalue()


def test_csv(db):
    assert rendered(db, KINDS, "csv").splitlines() == [
        "a,a_1,n,e,l,s,d,big,f,t",
        '1,-2.50,,"","[x, NULL]",{\'k\': [nan]},2025-03-04,12345678901234567890.12,nan,"a ""NaN"""',
    ]


@pytest.mark.parametrize("format", ["json", "jsonl"])
def test_json(db, format):
    found = json.loads(rendered(db, KINDS, format), parse_float=Decimal, parse_constant=pytest.fail)
    expected = {"a": 1, "a_1": -2.5, "n": None, "e": "", "l": ["x", None], "s": {"k": [None]}}
    expected |= {"d": "2025-03-04", "big": Decimal("12345678901234567890.12"), "f": None}
    expected |= {"t": 'a "NaN"'}
    assert found == ([expected] if format == "json" else expected)


def test_markdown(db):
    sql = "SELECT 1 AS a_b, 'https://a.example/x|y' AS a_b, 'www.a.example' AS w, NULL AS n"
    assert rendered(db, sql, "markdown").splitlines() == [
        "| a_b | a_b | w | n |",
        "| --: | --- | --- | --- |",
        r"| 1 | <https://a.example/x%7Cy> | www\.a.example |  |",
    ]


@pytest.mark.parametrize(
    ("format", "empty"),
    [("csv", "a\n"), ("json", "[]\n"), ("jsonl", ""), ("markdown", "| a |\n| --: |\n")],
)
def test_no_rows_and_every_type(db, format, empty):
    assert rendered(db, "SELECT 1 AS a WHERE false", format) == empty
    assert rendered(db, "SET threads = 2", format) == ""
    assert "DUCK_DUCK_ENUM" in rendered(db, "FROM test_all_types()", format)


def test_an_unknown_format(db):
    with pytest.raises(UsageError, match="csv, json"):
        rendered(db, "SELECT 1", "yaml")


def test_csv_has_no_formula_and_keeps_numbers(db):
    formulas = ["=1+1", "+A1", "-1+1", "@SUM(A1)", " =1", "\t=1"]
    others = ["-12.5", "+3e5", "-1,200", "-5%", "-", "a=b", "é"]
    text = rendered(db, 'SELECT unnest(?) AS "=h"', "csv", [[*formulas, *others, "\x1b[0m=1"]])
    cells = [cell for (cell,) in csv.reader(io.StringIO(text))]
    assert cells == ["'=h", *(f"'{each}" for each in formulas), *others, "'=1"]


@given(TEXTS)
@settings(derandomize=True, max_examples=25, deadline=None)
def test_text_stays_text(db, texts):
    outputs = {
        format: rendered(db, "SELECT unnest(?) AS t, 1 AS n", format, [texts])
        for format in ("csv", "json", "markdown")
    }
    for output in outputs.values():
        assert {c for c in output if unicodedata.category(c) in ("Cc", "Cf")} <= {"\n", "\t"}
    assert [row["t"] for row in csv.DictReader(io.StringIO(outputs["csv"]))] == [*map(inert, texts)]
    assert [row["t"] for row in json.loads(outputs["json"])] == texts
    page = html.fromstring(
        MarkdownIt().enable(["table", "strikethrough"]).render(outputs["markdown"])
    )
    assert not page.xpath("//td/*")
    shown = [cell.text or "" for cell in page.xpath("//td[1]")]
    assert shown == [" ".join(plain(text).split()) for text in texts]


def test_plain():
    assert plain("a\x1b[1;31mb\x1b]0;title\x07c\x1b]8;;x\x1b\\d\r\x08\x9b2J\te\n") == "abcd\te\n"


def test_only_web_addresses_are_links():
    assert is_link("https://a.example/x?y=1#page=2") and is_link("HTTP://a.example")
    others = [
        "javascript:alert(1)",
        "file:///a",
        "data:,x",
        "https://",
        "https://a b",
        'http://a"x',
    ]
    assert not any(map(is_link, [*others, "https://a.example/\x1b", "https://a.example\n"]))

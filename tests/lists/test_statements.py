from datetime import date
from pathlib import Path

import pytest
from openpyxl import load_workbook

from adhoc.model.errors import AdhocError
from tests.lists.helper import write_book

TITLED = '"Targets\nspring";\nname;staff\nNorvane;18.000\nGråa;950\n'
ROWS = [("Norvane", 18000), ("Gråa", 950)]
JOIN = "SELECT t.name, year FROM {} LEFT JOIN company_founded ON company = t.name"
JOINED = [("Norvane", 1998), ("Gråa", None)]


@pytest.mark.parametrize(
    "sql",
    [
        "FROM 'list.csv'",
        "FROM list.csv",
        'SELECT list.name, staff FROM "list.csv"',
        "SELECT l.* FROM (SELECT 1), 'list.csv' AS l",
        "WITH l AS (FROM read_list('list.csv')) FROM l",
        "CREATE OR REPLACE TABLE kept AS FROM 'list.csv'; FROM kept",
        "CREATE OR REPLACE TABLE kept (a TEXT, b INT); COPY kept FROM 'list.csv'; FROM kept",
        "CREATE OR REPLACE TABLE kept (a TEXT, b INT); INSERT INTO kept FROM 'list.csv'; FROM kept",
        "COPY (FROM 'list.csv') TO 'out.xlsx'; FROM 'out.xlsx'",
    ],
)
def test_every_statement_reads_a_list_alike(rows, sql):
    Path("list.csv").write_bytes(TITLED.encode("cp1252"))
    assert rows(sql) == ROWS


def test_a_text_that_names_a_file_is_no_table(rows):
    sql = "SELECT 'a.csv', trim('a' FROM 'a.csv'), 'x' IS DISTINCT FROM 'a.csv'"
    assert rows(f"{sql} FROM (VALUES (1, 'a.csv'))") == [("a.csv", ".csv", True)]


def test_brackets_in_a_name_are_no_pattern(rows):
    Path("list1.csv").write_text("name\nOther\n")
    with pytest.raises(AdhocError, match="No such file"):
        rows("FROM 'list[1].csv'")
    Path("list[1].csv").write_text(TITLED)
    assert rows(JOIN.format("'list[1].csv' t")) == JOINED


@pytest.mark.parametrize("table", ["'l.txt' t", "'l.txt' t(name)", "read_list('l.txt') t(name)"])
def test_a_list_with_no_header_keeps_its_first_name(rows, table):
    Path("l.txt").write_text("Norvane\nGråa\n")
    assert rows(JOIN.format(table)) == JOINED


def test_a_changed_file_is_read_again(rows):
    for name in ("Norvane", "Gråa"):
        Path("list.csv").write_text(f"name\n{name}\n")
        assert rows("FROM 'list.csv'") == [(name,)]


def test_the_statement_shows_which_sheet_holds_the_list(rows):
    notes = [["Topic", "Owner"], ["Scope", "Ida"]]
    write_book("l.xlsx", Notes=notes, Targets=[["name", "staff"], *ROWS])
    assert rows(JOIN.format("'l.xlsx' t")) == JOINED
    assert rows("FROM read_xlsx($f, sheet = $s)", {"f": "l.xlsx", "s": "Targets"}) == ROWS
    sql = "SELECT ? FROM read_xlsx(?, sheet = 'Targets') WHERE staff > ?"
    assert rows(sql, ["a", "l.xlsx", 1000]) == [("a",)]


def test_an_ambiguous_date_is_shown_as_written_and_not_computed_with(rows):
    Path("l.csv").write_text("name,signed\nNorvane,03/04/2026\n")
    assert rows("SELECT t.signed FROM 'l.csv' t") == [("03/04/2026",)]
    with pytest.raises(AdhocError, match=r"'03/04/2026' is 2026-04-03 with dates = 'dmy' or"):
        rows("FROM 'l.csv' ORDER BY signed")
    told = "SELECT max(signed) FROM read_list('l.csv', dates = 'mdy')"
    assert rows(told) == [(date(2026, 3, 4),)]


def test_a_view_takes_only_a_list_that_duckdb_reads_alike(rows):
    Path("plain.csv").write_text("name,staff\nNorvane,18000\nGråa,950\n")
    assert rows("CREATE TEMP VIEW plain AS FROM 'plain.csv'; FROM plain") == ROWS
    rows("DROP VIEW plain")
    Path("list.csv").write_text("name;staff\nNorvane;18.000\n")
    with pytest.raises(AdhocError, match="load it with CREATE TABLE"):
        rows("CREATE VIEW misread AS FROM 'list.csv'")


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("FROM 'missing.xlsx'", "No such file"),
        ("FROM 'text.xlsx'", "cannot read text.xlsx"),
        ("FROM 'text.xls'", "save text.xls as .xlsx"),
        ("FROM read_list('text.xlsx', skip = 'x')", "with any of sheet"),
        ("COPY acquisition TO 'a.xlsx' (DELIMITER ';')", "no option but"),
    ],
)
def test_a_slip_is_named(rows, sql, message):
    for name in ("text.xlsx", "text.xls"):
        Path(name).write_text("name\nA\n")
    with pytest.raises(AdhocError, match=message):
        rows(sql)


def test_a_saved_formula_is_written_as_text_and_read_back(rows):
    rows("CREATE OR REPLACE TABLE kept AS SELECT '=SUM(1)' AS name, -1 AS n")
    rows("COPY kept TO 'o.csv'; COPY kept TO 'o.xlsx' (SHEET 'Deals')")
    assert Path("o.csv").read_text() == "name,n\n'=SUM(1),-1\n"
    assert load_workbook("o.xlsx")["Deals"]["A2"].data_type == "s"
    assert rows("FROM 'o.csv'") == rows("FROM 'o.xlsx'") == [("=SUM(1)", -1)]


def test_facts_are_copied_to_a_workbook(rows):
    sql = "COPY (SELECT year FROM company_founded WHERE company = ?) TO ?"
    rows(sql, ["NORVANE", "o.xlsx"])
    assert list(load_workbook("o.xlsx").active.values) == [("year",), (1998,)]

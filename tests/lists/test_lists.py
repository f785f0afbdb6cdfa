from datetime import date, datetime

import pytest
from openpyxl import Workbook

from adhoc.lists import sheets
from adhoc.model.errors import AdhocError
from adhoc.sql.join_names import fetch_names
from tests.sql.database import Database

JOIN = "SELECT t.name, year FROM {} t LEFT JOIN company_founded ON company = t.name"
CLEAN = [("Borun, Inc.", 1990), ("Gråa", None)]


def write_book(path, rows):
    book = Workbook()
    book.active.title = "Targets"
    for row in rows:
        book.active.append(row)
    book.save(path)


@pytest.mark.parametrize(
    "text",
    [
        'name,n\n"Borun, Inc.",1\nGråa,2\n',
        "\ufeffName;n\r\nBorun, Inc.;1\r\nGråa;2\r\n;\r\n",
        "sep=;\nCompanies;\n\nname;n\nBorun, Inc.;1\n\n  \nGråa;2",
        " NAME \tn\n  Borun, Inc. \t1\nGråa\t2\n",
        "name\nBorun, Inc.\n\nGråa\n",
        'Our targets, spring\nname\n"Borun, Inc."\nGråa\n',
    ],
)
def test_a_csv_as_people_save_it(database, tmp_path, text):
    path = tmp_path / "list.csv"
    path.write_bytes(text.encode())
    planned = database.plan(JOIN.format(f"'{path}'"))
    assert sorted(database.execute(planned).fetchall()) == CLEAN
    (query,) = planned.demands[0].name_queries
    assert sorted(fetch_names(database.connection, planned, query)) == ["Borun, Inc.", "Gråa"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"name,n\nA,1\nBorun, Inc.,2\n", "more cells than the header"),
        (b'name\n"C" Corp\n', "stray quote"),
        (b"name\nGr\xe5a\n", "not UTF-8"),
        (b"firm\nA\n", 'not have a column named "name"'),
        (b"Borun\nCask\n", "needs a header row with 'name'"),
    ],
)
def test_an_unclear_csv_is_refused(database, tmp_path, content, message):
    (tmp_path / "list.csv").write_bytes(content)
    with pytest.raises(AdhocError, match=message):
        database.plan(JOIN.format(f"'{tmp_path}/list.csv'"))


@pytest.mark.parametrize(
    "query",
    [
        JOIN.format("loaded"),
        JOIN.format("read_csv('list.csv')"),
        "SELECT name FROM loaded JOIN company_founded ON company = name",
        "FROM loaded JOIN (SELECT company AS name FROM company_founded) USING (name)",
    ],
)
def test_a_title_that_duckdb_took_for_the_header_is_named(tmp_path, monkeypatch, query):
    database = Database()  # in no transaction, which the error would end
    monkeypatch.chdir(tmp_path)
    (tmp_path / "list.csv").write_text("Our targets\nName\nBorun\n")
    database.connection.execute("CREATE TABLE loaded AS FROM 'list.csv'")
    with pytest.raises(AdhocError, match="a title above the header"):
        database.plan(query)


def test_a_list_with_no_header_keeps_its_first_name(database, tmp_path):
    path = tmp_path / "list.csv"
    path.write_text("Borun\nCask\n")
    join = "SELECT name, year FROM {} t(name) LEFT JOIN company_founded ON company = name"
    with pytest.raises(AdhocError, match=r"whether the first row .*'Borun'"):
        database.plan(join.format(f"'{path}'"))
    told = join.format(f"read_csv('{path}', header = false)")
    assert database.rows(told) == [("Borun", 1990), ("Cask", None)]


@pytest.mark.parametrize(
    "query",
    [
        "FROM company_founded JOIN (SELECT name AS company FROM '{}') USING (company)",
        "WITH l AS (FROM '{}') FROM l JOIN company_founded ON company = trim(name)",
        "FROM '{}', company_founded WHERE name = company",
        "FROM '{}' JOIN acquisition ON name IN (acquirer, acquired)",
        "FROM '{}' JOIN acquisition ON name = acquirer OR name = acquired",
    ],
)
def test_repeats_are_counted_in_any_form_of_join(database, tmp_path, query):
    (tmp_path / "list.csv").write_text("name\nBorun\nBORUN\nCask\nCask\n")
    planned = database.plan(query.format(tmp_path / "list.csv"))
    (repeats,) = planned.caveats.repeats
    assert database.execute(planned, repeats.sql).fetchall() == [(2,)]


def test_repeats_keep_their_rows_and_are_counted(database, tmp_path):
    (tmp_path / "list.csv").write_text("name\nBorun\nBORUN\nCask\n")
    planned = database.plan(JOIN.format(f"'{tmp_path}/list.csv'"))
    (repeats,) = planned.caveats.repeats
    assert len(database.execute(planned).fetchall()) == 3
    assert (repeats.table, database.execute(planned, repeats.sql).fetchall()) == ("t", [(1,)])


def test_parquet_and_data_frames(database, tmp_path):
    import pandas as pd

    database.connection.register("frame", pd.DataFrame({"name": ["Borun, Inc.", "Gråa"]}))
    database.connection.execute(f"COPY frame TO '{tmp_path}/list.parquet'")
    assert database.rows(JOIN.format("frame")) == CLEAN
    assert database.rows(JOIN.format(f"'{tmp_path}/list.parquet'")) == CLEAN


def test_a_sheet(database, tmp_path):
    path = tmp_path / "list.xlsx"
    rows = [
        ["Targets"],
        [],
        [" Name", "n", "day"],
        ["Borun, Inc. ", 1, datetime(2024, 5, 2)],
        [" "],
        ["Gråa", 2],
    ]
    write_book(path, rows)
    assert database.rows(JOIN.format(f"'{path}'")) == CLEAN
    assert database.rows(f"FROM read_xlsx('{path}', sheet = 'Targets')") == [
        ("Borun, Inc.", 1, date(2024, 5, 2)),
        ("Gråa", 2, None),
    ]
    planned = database.plan(JOIN.format(f"'{path}'") + " WHERE n = 2")
    (query,) = planned.demands[0].name_queries
    assert fetch_names(database.connection, planned, query) == ["Gråa"]


def test_a_bad_sheet_is_refused(database, tmp_path, monkeypatch):
    write_book(tmp_path / "list.xlsx", [["name"], ["A"], ["B"]])
    write_book(tmp_path / "empty.xlsx", [])
    (tmp_path / "text.xlsx").write_text("name\nA\n")
    monkeypatch.chdir(tmp_path)
    for sql, message in (
        ("FROM 'missing.xlsx'", "No such file"),
        ("FROM 'text.xlsx'", "cannot read text.xlsx"),
        ("FROM 'empty.xlsx'", "no rows"),
        ("FROM read_xlsx('list.xlsx', sheet = 'Target')", "Did you mean 'Targets'"),
        ("CREATE VIEW v AS FROM 'list.xlsx'", "CREATE TABLE"),
    ):
        with pytest.raises(AdhocError, match=message):
            database.plan(sql)
    monkeypatch.setattr(sheets, "MAX_CELLS", 2)
    with pytest.raises(AdhocError, match="too large"):
        database.plan("FROM 'list.xlsx'")

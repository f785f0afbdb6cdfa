import csv
import os
import signal
import sys
import threading
from datetime import date

import pandas as pd
import pyarrow as pa
import pytest

import adhoc
from adhoc import AdhocError, UsageError
from tests.session.helper import connect, deal, stocked

ENDLESS = "SELECT count(*) FROM range(1000000000000) WHERE range % 7 = 3"


@pytest.fixture(scope="module")
def db():
    with stocked() as session:
        yield session


def test_parameters_are_values(db):
    assert db.sql("SELECT ?, ?", ["'; DROP", date(2025, 1, 2)]).fetchall() == [
        ("'; DROP", date(2025, 1, 2))
    ]
    sql = "SELECT acquired FROM acquisition WHERE acquirer = $name"
    assert db.sql(sql, {"name": "HALBRECHT AG"}).fetchall() == [("Fjellvik",)]
    with pytest.raises(AdhocError, match="name"):
        db.sql(sql)
    with pytest.raises(UsageError, match="list"):
        db.sql("SELECT ?", "abc")


def test_frames_come_out_typed(db):
    result = db.sql("SELECT employees, published FROM company_employees_number")
    assert [kind.kind for kind in result.df().dtypes] == ["i", "M"]
    assert result.arrow().to_pylist() == [{"employees": 4200, "published": date(2025, 3, 4)}]
    assert result.run is None


@pytest.mark.parametrize("make", [pd.DataFrame, pa.table])
def test_a_frame_is_joined_by_its_variable_or_by_register(db, make):
    mine = make({"name": ["Halbrecht AG"]})
    sql = "SELECT acquired FROM {} JOIN acquisition ON acquirer = name"
    assert db.sql(sql.format("mine")).fetchall() == [("Fjellvik",)]
    assert list(db.stream(sql.format("mine"))) == [("Fjellvik",)]
    db.register("listed", mine)
    del mine
    assert db.sql(sql.format("listed")).fetchall() == [("Fjellvik",)]
    db.unregister("listed")
    for gone in ("mine", "listed", "planned", "self"):
        with pytest.raises(AdhocError, match="does not exist"):
            db.sql(f"FROM {gone}")


def test_a_table_comes_before_a_variable(db):
    kept = pd.DataFrame({"n": [1]})
    db.sql("CREATE TABLE kept AS SELECT n + 1 FROM kept")
    assert (db.sql("FROM kept").fetchall(), len(kept)) == ([(2,)], 1)


def test_a_list_that_repeats_a_name_is_pointed_out(db):
    db.sql("CREATE TEMP TABLE twice AS FROM (VALUES ('Halbrecht'), ('Halbrecht AG')) t(name)")
    [note] = db.sql("FROM twice JOIN acquisition ON acquirer = name").notes
    assert note.startswith("twice repeats a name in 1 row")


def test_a_result_shows_itself_as_text(db):
    result = db.sql("SELECT range AS n, '<b>' || chr(27) || '[31m' AS n, NULL AS x FROM range(25)")
    lines = repr(result).splitlines()
    assert [lines[0], lines[2], lines[-1]] == ["n   n    x", "0   <b>  NULL", "25 rows (20 shown)"]
    assert "<td>19</td><td>&lt;b&gt;</td>" in result._repr_html_()
    assert repr(db.sql("SET threads = 2")) == "Done"


@pytest.mark.parametrize(("package", "method"), [("pandas", "df"), ("pyarrow", "arrow")])
def test_a_missing_package_is_named(db, monkeypatch, package, method):
    result = db.sql("SELECT 1")
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(AdhocError, match=f"pip install {package}"):
        getattr(result, method)()


def test_a_closed_session_says_so():
    with connect() as db:
        result = db.sql("SELECT 1")
    db.close()
    for use in (result.fetchall, result.df, db.relations, lambda: list(db.stream("SELECT 1"))):
        with pytest.raises(AdhocError, match="the session is closed"):
            use()
    assert "closed" in repr(result)


def test_connect_refuses_what_is_no_database(tmp_path):
    (path := tmp_path / "notes.csv").write_text("a,b\n1,2\n")
    for wrong, reason in [
        (path, "not a valid DuckDB"),
        (tmp_path, "folder"),
        (path / "x", "folder"),
    ]:
        with pytest.raises(AdhocError, match=reason):
            adhoc.connect(wrong)
    assert path.read_text() == "a,b\n1,2\n"


@pytest.mark.parametrize(
    "sql",
    [
        ENDLESS,
        f"COPY ({ENDLESS}) TO '{os.devnull}' (USE_TMP_FILE false)",
        f"INSERT INTO rejected {ENDLESS} RETURNING *",
    ],
)
def test_ctrl_c_stops_long_sql(db, sql):
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        db.sql(sql)
    assert db.sql("SELECT count(*) FROM acquisition").fetchall() == [(3,)]


def test_another_thread_can_stop_long_sql(db):
    threading.Timer(0.3, db.interrupt).start()
    with pytest.raises(AdhocError, match="interrupted"):
        db.sql(ENDLESS)
    assert db.sql("SELECT 1").fetchall() == [(1,)]


def test_a_failed_transaction_can_be_rolled_back(tmp_path):
    rows = pd.DataFrame({"n": ["x"]})
    with connect(tmp_path / "a.duckdb") as db:
        db.sql("CREATE TABLE t (n INT); BEGIN; INSERT INTO t VALUES (1)")
        with pytest.raises(AdhocError, match="inside a transaction"):
            db.sql("FROM acquisition")
        with pytest.raises(AdhocError, match=f"convert string '{rows.n[0]}'"):
            db.sql("INSERT INTO t FROM rows")
        with pytest.raises(AdhocError, match="ROLLBACK"):
            db.sql("FROM t")
        assert db.sql("ROLLBACK; FROM t").fetchall() == []
        with connect(tmp_path / "a.duckdb") as other:  # the file is free again
            assert other.sql("FROM t").fetchall() == []


def test_a_read_only_file_is_read_and_not_gathered_into(tmp_path, monkeypatch):
    with connect(tmp_path / "a.duckdb") as db:
        deal(db, "Norvane", "Quillbase", "q")
        monkeypatch.setattr(os, "access", lambda *_: False)  # no mode keeps root out
        result = db.sql("SELECT acquired FROM acquisition WITHIN 0s")
        assert result.fetchall() == [("Quillbase",)]
        with pytest.raises(AdhocError, match=r"read-only.*WITHIN 0s"):
            db.sql("FROM acquisition")
        with pytest.raises(AdhocError, match="read-only"), db.only_new(result):
            pytest.fail("rows were given that cannot be remembered")


def test_copy_writes_no_page_text_as_a_formula(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def copied(sql, params=None):
        db.sql(sql, params)
        return list(csv.reader((tmp_path / "o.csv").read_text().splitlines()))

    with stocked() as db:
        deal(db, "Corvessa", "=Orthalis(1)", "o")
        db.sql("CREATE TABLE t AS SELECT 'Corvessa' AS name, '+47 22 33' AS phone")
        query = "(SELECT phone, acquired, -1 AS n FROM t JOIN acquisition ON acquirer = name)"
        safe = [["phone", "acquired", "n"], ["+47 22 33", "'=Orthalis(1)", "-1"]]
        assert copied(f"COPY {query} TO 'o.csv'") == safe
        assert copied(f"COPY {query} TO $to (FORMAT csv)", {"to": "o.csv"}) == safe
        assert ["'=Orthalis(1)"] in copied("COPY acquisition (acquired) TO 'o.csv'")
        pivot = "PIVOT (SELECT acquired, status FROM acquisition) ON acquired USING count(*)"
        assert "'=Orthalis(1)" in copied(f"COPY ({pivot}) TO 'o.csv'")[0]
        assert copied("COPY (SELECT '=1' AS mine) TO 'o.csv'") == [["mine"], ["'=1"]]
        db.sql(f"COPY {query} TO $to", {"to": "o.parquet"})
        assert db.sql("SELECT acquired FROM 'o.parquet'").fetchall() == [("=Orthalis(1)",)]


@pytest.mark.parametrize(
    ("query", "notes"),
    [
        ("FROM acquisition JOIN '{}' ON acquirer = name", 1),
        ("FROM acquisition JOIN read_csv('{}', quote = '\"') ON acquirer = name", 1),
        ("FROM acquisition SEMI JOIN '{}' ON acquirer = name", 0),
        ("FROM acquisition WHERE EXISTS (FROM '{}' WHERE acquirer = name)", 0),
        ("FROM acquisition WHERE acquirer IN (SELECT name FROM '{}')", 0),
    ],
)
def test_a_list_after_the_relation_steers_it(db, tmp_path, query, notes):
    (tmp_path / "list.csv").write_text("name\nHalbrecht\nHALBRECHT\n")
    query = query.format(tmp_path / "list.csv")
    demand = dict(db.sql(f"EXPLAIN {query}").fetchall())["demand"]
    assert demand.lower() == "acquisition: halbrecht"
    assert len(db.sql(query).notes) == notes

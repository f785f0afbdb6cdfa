import asyncio
import gc
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import psutil
import pytest

import adhoc
from adhoc import AdhocError
from tests.session.helper import connect

LAST_STOP = "SELECT stop_reason FROM runs ORDER BY run_id DESC LIMIT 1"


@pytest.fixture(scope="module")
def db():
    with connect() as session:
        yield session


def test_a_stream_gives_each_row_of_the_answer_once(db):
    sql = "SELECT acquirer, acquired, sources, url FROM acquisition"
    streamed = list(db.stream(sql))
    final = db.sql(f"{sql} WITHIN 0s").fetchall()

    def deals(rows):
        """The name that a company is shown under can change as pages arrive."""
        return sorted([name.split()[0].lower() for name in row[:2]] for row in rows)

    assert deals(streamed) == deals(final)
    assert ["pellam", "tarnhill"] in deals(streamed)
    assert len(list(db.stream(f"{sql} LIMIT 2"))) == 2


def test_rows_that_can_still_change_come_at_the_end(db):
    sql = "SELECT year FROM company_founded WHERE company IN (?, ?) ORDER BY 1"
    assert list(db.stream(sql, ["Quillbase", "Halbrecht"])) == [(1921,), (2015,)]


def test_a_stream_raises_the_statements_error(db):
    with pytest.raises(AdhocError, match="acquirer"):
        list(db.stream("SELECT aquirer FROM acquisition"))


def test_a_stream_gives_rows_while_it_runs_and_ends_when_closed():
    with connect(extractor="Slow") as db:
        rows = db.stream("SELECT acquirer FROM acquisition")
        assert next(rows)
        rows.close()
        assert db.sql(LAST_STOP).fetchall() == [("interrupted",)]


def test_in_a_running_loop_and_in_a_thread(db):
    def staff():
        firms = pd.DataFrame({"name": ["Halbrecht AG"]})
        result = db.sql("SELECT name, employees FROM firms JOIN companies ON company = name")
        assert [each.name for each in result.run.coverage] == list(firms.name)
        return result.fetchall()

    async def cell():
        return staff()

    with ThreadPoolExecutor() as pool:
        other = pool.submit(staff)
        assert asyncio.run(cell()) == other.result() == [("Halbrecht AG", 18500)]


def test_continue_writes_a_file_again_and_never_adds_rows_twice(db, tmp_path):
    query, file = "SELECT year FROM company_founded WHERE company = 'Quillbase'", tmp_path / "o.csv"
    db.sql(f"COPY ({query}) TO '{file}'")
    file.unlink()
    assert db.sql("CONTINUE").run and file.read_text() == "year\n2015\n"
    for statement, rows in [("CREATE TABLE t AS", 1), ("INSERT INTO t", 2)]:
        db.sql(f"{statement} {query}")
        assert "not run again" in db.sql("CONTINUE").notes[0]
        assert db.sql("FROM t").fetchall() == [(2015,)] * rows
    db.sql(f"CREATE OR REPLACE TABLE t AS {query}; DELETE FROM t; CONTINUE")
    assert db.sql("FROM t").fetchall() == [(2015,)]


def test_a_session_that_is_dropped_ends_its_workers_but_not_its_results():
    before = set(psutil.Process().children())
    result = connect().sql("SELECT year FROM company_founded WHERE company = 'Quillbase'")
    assert result.fetchall() == [(2015,)] and set(psutil.Process().children()) - before
    del result
    gc.collect()
    assert not set(psutil.Process().children()) - before


SCRIPT = """
import psutil
from tests.session.helper import connect, deal

db = connect(extractor="Stuck")
deal(db, "Norvane", "Quillbase", "q")
rows = db.stream("SELECT acquired FROM acquisition WITHIN 1h")
assert next(rows) == ("Quillbase",)
print(*(child.pid for child in psutil.Process().children()))
"""


def test_a_script_with_no_guard_and_no_close_ends_with_its_workers(tmp_path):
    (script := tmp_path / "script.py").write_text(SCRIPT)
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    workers = list(map(int, done.stdout.split()))
    assert workers and not any(map(psutil.pid_exists, workers))


def test_explain_holds_back_the_names_of_another_corpus(tmp_path):
    sql = "FROM acquisition a LEFT JOIN company_founded f ON f.company = a.acquirer"
    with connect(tmp_path / "facts.duckdb") as db:
        db.sql("FROM acquisition WHERE acquirer = 'Halbrecht'")
    with adhoc.connect(tmp_path / "facts.duckdb", search="searxng=http://127.0.0.1:9") as db:
        steps = db.sql(f"EXPLAIN {sql}").fetchall()
    assert "private" in dict(steps)
    assert not [text for step, text in steps if step == "search" and "Halbrecht" in text]

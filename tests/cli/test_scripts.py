import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adhoc.cli.scripts import read_parameters, steps_of
from tests.cli.helpers import csv_rows, records


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_windows_script_runs_as_it_reads(adhoc, encoding):
    script = (
        "-- first; a comment\r\n.format csv\r\nCREATE TABLE t (a TEXT);\r\n"
        "INSERT INTO t VALUES ('Müller; \r\n.quit');\r\n/* ; */ FROM t\r\n"
    )
    done = adhoc(stdin=script.encode(encoding))
    assert (done.status, csv_rows(done.out)) == (0, [["a"], ["Müller; \n.quit"]])


@pytest.mark.parametrize(
    ("third", "status", "words"),
    [
        (b"SELEC 1;", 1, "syntax error"),
        (
            b"SELECT $sinse;",
            2,
            "$sinse has no value: add --param sinse=VALUE. Did you mean 'since'",
        ),
        (b"FROM acquisition WITHIN 5 weeks;", 1, "not a duration"),
        (b".fromat csv", 2, "Did you mean '.format'?"),
        (b"BEGIN; CREATE TABLE t (a INT);", 1, "BEGIN has no COMMIT"),
    ],
)
def test_a_later_slip_is_named_before_anything_runs(adhoc, third, status, words):
    Path("a.sql").write_bytes(b"FROM acquisition;\n\n" + third)
    done = adhoc("run", "a.sql", "--param", "since=1")
    assert (done.status, done.out) == (status, "")
    assert done.err.startswith("Error: a.sql:3: ") and words in done.err
    assert not Path("adhoc.duckdb").exists()


def test_a_transaction_that_is_left_open_is_an_error(adhoc):
    done = adhoc(stdin=b"BEGIN; CREATE TABLE t (a INT);\n.quit\nCOMMIT;")
    assert done.status == 1 and "not saved" in done.err
    assert adhoc(stdin=b"BEGIN; CREATE TABLE t (a INT); COMMIT; FROM t;").status == 0


def test_no_copy_of_a_list_is_left_behind(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    (file := tmp_path / "list.csv").write_text("name\nBorun\n")
    command = [sys.executable, "-m", "adhoc", "query", f"FROM '{file}'", "--db", ":memory:"]
    done = subprocess.run(command, env=os.environ | {"TMPDIR": str(scratch)}, capture_output=True)
    assert b"Borun" in done.stdout and not list(scratch.iterdir())


def test_a_title_heads_the_output(adhoc):
    adhoc("query", "SELECT 1 AS n", "--title", "Spring deals", "--output", "a.md")
    assert Path("a.md").read_text().startswith("# Spring deals\n")


def test_an_error_names_the_innermost_script(adhoc):
    Path("inner.sql").write_text("SELECT 1;\nFROM aquisition;")
    assert adhoc(stdin=b".read inner.sql\n").err.startswith("Error: inner.sql:2: ")
    Path("inner.sql").write_text(".read inner.sql")
    assert "reads itself" in adhoc("run", "inner.sql").err


def test_a_tilde_that_names_no_user_is_part_of_the_name(adhoc):
    Path("~no-such-user.sql").write_text("SELECT 6 * 7 AS n;")
    assert adhoc("--db", "~no-such-user.duckdb", stdin=b".read ~no-such-user.sql\n").status == 0
    assert Path("~no-such-user.duckdb").exists()


def test_parameters_are_bound_and_typed(adhoc, deals):
    sql = (
        "SELECT acquired, $Text AS text, $day - $n AS day, $code AS code FROM acquisition "
        "WHERE price > $least AND confidence >= $sure AND published >= $day "
        "ORDER BY price LIMIT $n WITHIN 0s"
    )
    values = ["text=x'; DROP TABLE runs; --", "day=2020-03-01", "n=1", "code=007", "least=3e8"]
    params = [f"--param={value}" for value in (*values, "sure=0.5")]
    assert records(adhoc("query", sql, *params, "--format", "jsonl").out) == [
        {"acquired": "Quillbase", "text": values[0][5:], "day": "2020-02-29", "code": "007"}
    ]


@settings(derandomize=True, max_examples=200)
@given(st.text("0123456789.-e", max_size=7) | st.dates().map(str))
def test_a_parameter_keeps_its_text(text):
    assert str(read_parameters([f"x={text}"])["x"]) == text


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.sampled_from(["SELECT 1;", "SELECT ';\n.a';", ".help", "-- ;", "", "/*\n.b*/"])))
def test_every_step_knows_its_line(pieces):
    script = "\n".join(pieces)
    steps = steps_of(script, "f")
    assert [s.text for s in steps] == [p.removesuffix(";") for p in pieces if p[:1] in ("S", ".")]
    for step in steps:
        assert script.split("\n")[int(step.place[2:]) - 1].startswith(step.text.split("\n")[0])


def test_new_prints_each_row_once(adhoc, deals):
    Path("a.sql").write_text("SELECT acquired FROM acquisition WITHIN 0s;")
    first, second = (adhoc("run", "a.sql", "--new", "--format", "csv").out for _ in range(2))
    assert len(csv_rows(first)) == 3 and csv_rows(second) == [["acquired"]]


def test_dot_commands(adhoc, deals):
    script = b"""
        .set within 0s
        SELECT acquirer, acquired FROM acquisition WHERE acquired = 'Brindlewood Bakeries';
        .why 1
        .save 'one row.csv'
        .columns acquisition
        .relations
        .tables
        .settings
        .quit
        SELECT 'never';
    """
    done = adhoc(stdin=script)
    text = " ".join(done.out.split())
    assert done.status == 0 and "never" not in text and "Quillbase" not in text
    assert "“Pellam & Voss bought Brindlewood Bakeries in 2022 for £85 million.”" in text
    assert "status 'completed', 'announced'" in text and "acquisition 2 acquirer" in text
    assert "aliases alias, name" in text and "adhoc_" not in text and "within 0s .set" in text
    assert len(csv_rows(Path("one row.csv").read_text())) == 2

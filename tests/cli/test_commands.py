import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from adhoc.cli.app import COMMANDS
from adhoc.cli.dot_commands import DOT_COMMANDS
from adhoc.session.settings import READERS
from tests.cli.helpers import ADHOC, ROOT, WEB, Terminal, csv_rows, records
from tests.web import Web

QUILLBASE = "SELECT DISTINCT acquired, price FROM acquisition WHERE acquired = 'Quillbase'"
EXAMPLES = {
    "buyers": [",Quillbase,", "$310 million", ",4200,"],
    "enrich": ["Norvane Systems,4200", "Marrowgate Freight,company_founded,not_found"],
    "join": [",Quillbase,Norvane Atlas,4200,"],
    "large_deals": [",Quillbase,completed,$310 million"],
    "officers": ["person,position,status,charge,quote,url"],
    "sector": [",Quillbase,completed"],
    "weekly": ["Orthalis Labs"],
}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_and_docs(adhoc, name):
    assert COMMANDS[name].__doc__.split()[0] in adhoc(name, "--help").out
    assert re.search(rf"\n  {name} +\w", adhoc("--help").out)
    assert f"## adhoc {name}\n" in (ROOT / "docs/commands.md").read_text(encoding="utf-8")


def test_dot_commands_and_settings_are_in_the_docs():
    shell, commands = (
        (ROOT / "docs" / f"{n}.md").read_text("utf-8") for n in ("shell", "commands")
    )
    assert all(c.action.__doc__ and f"`{c.usage}`" in shell for c in DOT_COMMANDS.values())
    assert all(f"`{name}`" in commands for name in READERS)


@pytest.mark.parametrize(
    ("arguments", "spared"),
    [
        (["--help"], {"duckdb", "rich", "prompt_toolkit", "numpy"}),
        (["query", "FROM acquisition WITHIN 0s"], {"prompt_toolkit", "httpx", "numpy"}),
    ],
)
def test_start_up_imports_little(arguments, spared):
    command = [sys.executable, "-X", "importtime", *ADHOC[1:], *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert not spared & set(re.findall(r"\| +([\w.]+)$", done.stderr, re.MULTILINE))


@pytest.mark.parametrize("script", sorted((ROOT / "queries").glob("*.sql")), ids=lambda p: p.stem)
def test_examples_run_as_their_comment_says(adhoc, script, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    arguments = shlex.split(re.search(r"--   adhoc (.*)", script.read_text())[1])
    done = adhoc(*arguments, "--db", tmp_path / "x.duckdb", "--format", "csv")
    assert done.status == 0
    assert all(expected in done.out for expected in EXAMPLES[script.stem]), done.out


def test_data_goes_to_stdout_and_the_summary_to_stderr(adhoc, tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more" / "broken.pdf").write_bytes(b"%PDF-1.4 and no more")
    (tmp_path / "more" / "fine.txt").write_text("It rained all day in the harbour.")
    done = adhoc("query", QUILLBASE, "--format", "csv", "--corpus", WEB, "--corpus", "more")
    assert csv_rows(done.out) == [["acquired", "price"], ["Quillbase", "310000000.0"]]
    assert done.status == 0 and "\x1b" not in done.err
    assert "Nothing was left to read" in done.err
    assert "1 name in acquisition: 1 found." in done.err
    assert "1 document of the corpus could not be read" in done.err and "broken.pdf" in done.err


def test_the_summary_counts_unreadable_documents_past_those_that_are_listed(adhoc, tmp_path):
    (tmp_path / "lines.jsonl").write_text('{"text": "Nothing happened."}\n' + "oops\n" * 150)
    done = adhoc("query", QUILLBASE, "--corpus", "lines.jsonl")
    assert "150 documents of the corpus could not be read" in done.err


def test_no_hits_refused_pages_and_failed_searches_read_differently(adhoc):
    with Web() as web:
        search = ("--search", f"searxng={web.url()}")
        empty = adhoc("query", QUILLBASE, *search)
        web.add_folder(WEB)
        refused = adhoc("query", QUILLBASE, *search)
        failed = adhoc("query", QUILLBASE, "--search", f"searxng={web.url()}/nowhere")
    assert empty.status == 0 and "none had a hit" in empty.err
    assert "no page could be fetched" in refused.err and "--allow-private" in refused.err
    assert failed.status == 1 and failed.out == ""
    assert "Failed after" in failed.err and "no search could be answered" in failed.err
    assert "none had a hit" not in refused.err + failed.err


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["query", "FROM acquisition", "--output", "x.doc"], 2, ".xlsx"),
        (["query", "FROM acquisition", "--output", "nowhere/x.csv"], 1, "nowhere"),
        (["query", "COPY acquisition TO 'y.csv'", "--output", "x.csv"], 2, "gives rows"),
        (["query", "FROM acquisition", "--within", "soon"], 2, "--within: 'soon'"),
        (["query", "FROM acquisition", "--format", "xml"], 2, "csv, json"),
        (["query", "FROM acquisition", "--param", "x"], 2, "NAME=VALUE"),
        (["query", " -- nothing"], 2, "no statement"),
        (["--db", "x.duckdb", "query", "SELECT 1"], 2, "Options go after the command"),
        (["run", "absent.sql"], 1, "cannot read absent.sql"),
        (["index", "absent"], 1, "absent"),
        (["extract", WEB, "--relation", "aquisition"], 2, "Did you mean 'acquisition'?"),
        (["rank", WEB, "--relation", "acquisition", "--strategy", "search"], 2, "no scores"),
        (["profile", " "], 2, "needs the name"),
    ],
)
def test_bad_input_fails_before_anything_is_made(adhoc, arguments, status, words):
    done = adhoc(*arguments)
    assert (done.status, done.out) == (status, "") and words in done.err
    assert not list(Path().iterdir())


def test_output_takes_the_last_answer(adhoc, deals):
    done = adhoc("query", f"SELECT 7 AS first; {QUILLBASE} WITHIN 0s", "--output", "deals.csv")
    assert "first" in done.out and "Wrote 1 row to deals.csv" in done.err
    assert csv_rows(Path("deals.csv").read_text())[1] == ["Quillbase", "310000000.0"]


def test_extract_and_rank_print_jsonl_and_make_no_database(adhoc):
    mentions = records(adhoc("extract", WEB, "--relation", "company_founded").out)
    assert list(mentions[0]) == ["id", "company", "year", "confidence", "quote", "url"]
    assert ("encyclopedia/halbrecht.html", 1921) in {(m["id"], m["year"]) for m in mentions}
    ranked = records(adhoc("rank", WEB, "--relation", "acquisition").out)
    scores = [each["score"] for each in ranked]
    assert len(ranked) == 33 and scores == sorted(scores, reverse=True) and scores[0] > scores[-1]
    assert not list(Path().iterdir())


def test_rank_knows_the_users_relations(adhoc):
    adhoc("query", "CREATE RELATION heat (maker company KEY ASK 'Who?') KEYWORDS ('heat pumps')")
    assert "halbrecht" in records(adhoc("rank", WEB, "--relation", "heat").out)[0]["id"]


def test_index_tells_what_it_did(adhoc):
    Path("a.txt").write_text("It rained all day in the harbour.")
    assert "1 document in 1 file; 1 file read now." in adhoc("index", "a.txt").err
    assert "up to date" in adhoc("index", "a.txt").err


def test_a_closed_pipe_is_quiet():
    command = [*ADHOC, "query", "FROM range(500000)", "--format", "csv", "--db", ":memory:"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().strip() == b"range"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_ctrl_c_prints_the_answer_and_ends_the_script(deals):
    script = "SELECT acquired FROM acquisition WITHIN 1h; SELECT 'second'"
    with Terminal("query", script, "--extractor", "tests.lookup:Stuck") as terminal:
        terminal.expect("Ctrl-C answers now")
        terminal.type("\x03")
        assert "Quillbase" in terminal.expect("\n2 rows")
        terminal.expect("Interrupted after")
        terminal.expect("CONTINUE")
        assert terminal.process.wait() == 130 and b"second" not in terminal.raw


def test_profile_tells_not_searched_from_nothing_found(adhoc, deals):
    def statuses(*options):
        done = adhoc("profile", "norvane systems", "--format", "jsonl", *options)
        return {row["relation"]: (row["status"], row["fact"]) for row in records(done.out)}

    before = statuses("--within", "0s")
    assert before["company_founded"] == ("not searched", None) and "conviction" not in before
    after = statuses("--within", "10m")
    assert after["acquisition"][0] == "stored earlier"
    assert after["company_founded"][0] == "found" and "year: 1998" in after["company_founded"][1]
    assert after["person_education"] == ("searched, nothing found", None)
    text = adhoc("profile", "Norvane Systems", "--within", "0s", "--full").out
    assert "“In March 2024, Norvane acquired Quillbase" in text and "norvane-systems.html" in text
    assert "Searched, and nothing found" in text and "not searched" not in text
    assert csv_rows(adhoc("query", "SELECT count(*) FROM runs", "--format", "csv").out)[1] == ["2"]


def test_doctor_checks_each_part_and_goes_on_after_a_fault(adhoc):
    with Web() as web:
        well = adhoc("doctor", "--corpus", WEB, "--search", f"searxng={web.url()}")
        assert well.status == 0 and "FAIL" not in well.out and len(web.searches) == 1
        assert not list(Path().iterdir())
        Path("adhoc.duckdb").write_text("no database")
        sources = ("--corpus", "absent", "--search", f"searxng={web.url()}/nowhere")
        ill = adhoc("doctor", *sources, "--extractor", "absent:Reader")
    assert ill.status == 1 and ill.out.count("To mend it") == 4
    assert re.findall(r"FAIL (\w+)", ill.out) == ["database", "extractor", "corpus", "search"]

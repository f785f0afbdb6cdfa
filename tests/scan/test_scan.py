import gzip
import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import adhoc
from adhoc.model.folders import cache_folder
from adhoc.session.session import builtin_relations
from tests.cli.helpers import ADHOC, WEB
from tests.scan.archive import (
    NOTING,
    buyers,
    line,
    release_once_another_reads,
    rows,
    scan,
    take_read,
    wait_for,
    write,
)

COMMAND = [*ADHOC, "scan", "a.jsonl", "--relation", "acquisition", "--share", "1"]
COMMAND += ["--db", "scan.duckdb", "--extractor", NOTING, "--workers", "1"]


def test_the_best_share_is_read_first_and_a_larger_one_reads_the_rest():
    corpus = write(Path("a.jsonl"), range(100))
    spools = set(cache_folder().glob("scans/*"))
    first = scan(corpus, 0.2, workers=1)
    best = take_read()
    assert (first.stop_reason, first.pages, first.new_facts) == ("exhausted", 100, 100)
    assert all("acquired" in sentence for sentence in best[:50])
    assert rows("SELECT url, quote FROM acquisition WHERE acquirer = 'Buyer70'") == [
        (
            f"{corpus.absolute().as_uri()}#line=71",
            "Buyer70 acquired Target70 for $5 million, the company announced.",
        )
    ]
    assert scan(corpus, 0.1).tally.passages_known == 0 and not take_read()
    second = scan(corpus, 1)
    everything = best + take_read()
    assert len(everything) == len(set(everything)) == 900
    assert len("".join(best)) / len("".join(everything)) == pytest.approx(0.2, abs=0.015)
    assert (second.pages_seen, second.new_facts, second.tally.passages_known) == (0, 0, 0)
    assert buyers() == list(range(100))
    assert rows("SELECT statement, stop_reason, pages_seen, new_facts FROM runs")[0] == (
        f"adhoc scan {corpus.absolute()} --relation acquisition --share 0.2", "exhausted", 100, 100
    )  # fmt: skip
    assert set(cache_folder().glob("scans/*")) == spools


def test_a_second_scan_reads_only_what_changed():
    large, small = write(Path("c/a.jsonl"), range(60)), write(Path("c/b.jsonl"), [60])
    scan("c")
    take_read()
    with large.open("a") as file:
        file.write(line(61))
    grown = scan("c")
    assert len(take_read()) == 9 and 1 <= grown.pages_seen <= 12 and grown.pages == 62
    large.write_text(large.read_text().replace("Buyer3 acquired", "Buyer1003 acquired"))
    small.unlink()
    assert scan("c").pages == 61
    assert len(take_read()) == 5  # the sentence, and the next four, which have it as context
    assert buyers() == [*range(62), 1003]


def test_a_change_does_not_move_the_share_of_the_other_files():
    write(Path("c/a.jsonl"), range(60))
    scan("c", 0.3)
    take_read()
    write(Path("c/b.jsonl"), range(100, 105))
    assert scan("c", 0.3).pages_seen == 5
    assert all(" 10" in sentence or "Buyer10" in sentence for sentence in take_read())


def test_one_gzipped_file_spreads_over_the_workers(notes):
    corpus = Path("a.jsonl.gz")
    corpus.write_bytes(gzip.compress("".join(map(line, range(400))).encode()))
    (notes / "hold").write_text("Buyer0 ")
    assert scan(corpus, workers=2, watch=release_once_another_reads).pages == 400
    assert buyers() == list(range(400))
    assert len(set((notes / "readers").read_text().split())) == 2


def test_scans_and_queries_share_what_was_read():
    corpus = write(Path("a.jsonl"), range(20))
    scan(corpus, 0.5)
    with adhoc.connect("scan.duckdb", corpus=corpus, extractor=NOTING) as session:
        assert session.sql("FROM acquisition WITHIN 5m").row_count == 20
    assert scan(corpus, 1).tally.passages_read == 0
    assert len(take_read()) == 180 and buyers() == list(range(20))


def test_lines_of_several_files_that_share_an_address_all_count():
    def write_at(file, number):
        record = json.loads(line(number)) | {"url": "https://wire.example/latest"}
        write(Path(file), []).write_text(json.dumps(record))

    write_at("c/a.jsonl", 1)
    scan("c", workers=1)
    write_at("c/b.jsonl", 2)
    write_at("c/c.jsonl", 3)
    assert scan("c", workers=1).pages == 3
    query = "SELECT acquirer, url FROM acquisition ORDER BY 1"
    with adhoc.connect(":memory:", corpus="c", extractor=NOTING) as session:
        by_query = session.sql(f"{query} WITHIN 5m").fetchall()
    assert rows(query) == by_query and len(by_query) == 3
    assert scan("c", workers=1).pages_seen == 0


def test_a_relation_that_was_dropped_is_filled_again():
    corpus = write(Path("a.jsonl"), range(3))
    create = """CREATE RELATION deal (acquirer company KEY ASK 'Who bought?',
        acquired company KEY ASK 'What did {acquirer} buy?') KEYWORDS ('acquired')"""
    with adhoc.connect("scan.duckdb", corpus=corpus, extractor=NOTING) as session:
        for _ in range(2):
            session.sql(f"DROP RELATION IF EXISTS deal; {create}")
            done = session.scan(corpus, ["Deal"], 1)
            assert (done.new_facts, done.untrained) == (3, ("deal",))
    assert len(take_read()) == 27


def test_a_learned_relation_is_read_with_its_patterns():
    seeds = "(VALUES ('Buyer1', 'Target1'), ('Buyer2', 'Target2'), ('Buyer3', 'Target3'))"
    with adhoc.connect("scan.duckdb", corpus=write(Path("a.jsonl"), range(12))) as session:
        session.sql(f"LEARN RELATION owns (owner company, owned company) FROM {seeds} WITHIN 5m")
        assert session.scan(write(Path("b.jsonl"), [50]), "owns", 1).new_facts == 1


def test_a_process_that_dies_and_a_passage_that_fails_lose_nothing(notes):
    corpus = write(Path("a.jsonl"), range(30))
    (notes / "die once").write_text("Buyer7 ")
    (notes / "fail").write_text("Buyer9 ")
    assert scan(corpus).tally.passages_failed == 1
    assert buyers() == [n for n in range(30) if n != 9]
    (notes / "fail").unlink()
    take_read()
    assert scan(corpus).tally.passages_failed == 0
    assert len(take_read()) == 1 and buyers() == list(range(30))


def test_a_passage_that_crashes_the_extractor_costs_only_itself():
    corpus = Path("a.jsonl")
    corpus.write_text("".join(line(n, fillers=0) for n in range(4)))
    done = scan(corpus, extractor="tests.engine.extractors:Fragile")
    assert done.tally.passages_failed == 1 and buyers() == [0, 1, 3]


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_stopped_scan_resumes(notes, stop, status):
    write(Path("a.jsonl"), range(200))
    (notes / "hold").write_text("valley 199-4")
    with subprocess.Popen(COMMAND, stderr=subprocess.PIPE, text=True) as process:
        wait_for((notes / "held").exists)
        log = Path("scan.duckdb.wal")
        wait_for(lambda: log.exists() and b"Target0 for" in log.read_bytes())
        process.send_signal(stop)
        message = process.stderr.read()
    assert process.returncode == status
    assert ("The same command goes on" in message) == (stop is signal.SIGINT)
    (notes / "hold").unlink()
    before = take_read()
    subprocess.run(COMMAND, check=True, capture_output=True)
    again = set(before) & set(take_read())
    if stop is signal.SIGINT:  # only the batch that was cut off is read again
        assert not any("acquired" in sentence for sentence in again)
    assert buyers() == list(range(200))
    assert rows("SELECT stop_reason FROM runs") == [("interrupted",), ("exhausted",)]


def on_a_full_disk(limit, *command):
    limited = f"import os, resource, sys; resource.setrlimit(resource.RLIMIT_FSIZE, [{limit}] * 2)"
    start = [sys.executable, "-c", f"{limited}; os.execv(sys.argv[1], sys.argv[1:])"]
    done = subprocess.run([*start, *command], capture_output=True, text=True)
    assert done.returncode == 1 and "File too large" in done.stderr
    return done.stderr


@pytest.mark.parametrize("limit", [400_000, 1_000_000])
def test_a_full_disk_is_named_and_loses_nothing(limit):
    scan(write(Path("first.jsonl"), [5000]))
    write(Path("a.jsonl"), range(1000))
    quiet = [part.replace(NOTING, "tests.engine.extractors:Deals") for part in COMMAND]
    assert on_a_full_disk(limit, *quiet).startswith("Error: The database")
    assert 5000 in buyers()
    subprocess.run(quiet, check=True, capture_output=True)
    assert buyers() == [*range(1000), 5000]


def test_a_full_cache_folder_is_named():
    write(Path("a.jsonl"), range(1000))
    assert "cannot keep parsed pages" in on_a_full_disk(120_000, *COMMAND, "--db", ":memory:")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"share": 0}, "above 0"),
        ({"share": 10}, "0.1 for a tenth"),
        ({"share": float("nan")}, "above 0"),
        ({"share": "half"}, "above 0"),
        ({"relations": []}, "at least one"),
        ({"relations": "aquisition"}, "acquisition"),
        ({"workers": 0}, "from 1"),
        ({"workers": 1.0}, "from 1"),
        ({"workers": 2, "cluster": "127.0.0.1:1"}, "its own workers"),
        ({"cluster": ""}, "empty"),
    ],
)
def test_wrong_arguments(arguments, message):
    with pytest.raises(adhoc.UsageError, match=message):
        scan(WEB, **arguments)


@pytest.mark.parametrize("pages", [3, 60])
def test_a_file_that_is_rewritten_during_a_scan_is_read_as_it_is_now(notes, pages):
    corpus = write(Path("a.jsonl"), range(pages))
    (hold := notes / "hold").write_text("Buyer0 ")

    def watch(progress):
        if progress.step == "reading" and hold.exists():
            write(corpus, range(1000, 1000 + pages))
            hold.unlink()

    done = scan(corpus, workers=1, watch=watch)
    assert (done.stop_reason, done.changed, done.pages) == ("exhausted", (), pages)
    assert set(range(1000, 1000 + pages)) <= set(buyers())


def test_all_stands_for_every_relation_and_other_files_are_counted():
    write(Path("c/a.jsonl"), [1])
    Path("c/logo.png").touch()
    done = scan("c", relations="all", workers=1)
    assert len(take_read()) == 9 * len(builtin_relations())
    assert (buyers(), done.tally.other_files) == ([1], {".png": 1})

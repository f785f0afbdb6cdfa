import gzip
import subprocess
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import adhoc
from adhoc.engine import corpora, tasks
from adhoc.engine.scan import scanner, score_histogram
from adhoc.pages.corpus import read_file
from adhoc.pages.parts import cut_file
from tests.cli.helpers import ADHOC, LOOKUP, WEB, csv_rows
from tests.pages.test_corpus import warc
from tests.pages.test_pdf import LOCK, pdf
from tests.scan.archive import NOTING, buyers, line, rows, scan, write

# Python runs this in each worker process as it starts.
PARSER_SPY = """
import os, time
import adhoc.pages.parse as module
real = module.parse
def parse(document, rough):
    with open("parsed", "a") as file:
        print(document.id, file=file)
    if document.body == b"Crash.":
        os._exit(1)
    while document.body == b"Stall.":
        time.sleep(1)
    return real(document, rough=rough)
module.parse = parse
"""


@pytest.fixture
def parsed(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(PARSER_SPY)
    monkeypatch.syspath_prepend(tmp_path)
    return lambda: Path("parsed").read_text().split()


def test_several_relations_give_a_full_scans_mentions_and_parse_each_page_once(parsed):
    names = ["acquisition", "company_product"]
    done = scan(WEB, 1, names, LOOKUP, workers=2)
    assert len(parsed()) == len(set(parsed())) == done.pages > 30
    with adhoc.connect(":memory:", corpus=WEB) as session:
        pools = session.resources.parsers, session.resources.readers
        expected = {
            (name, mention.url, mention.quote)
            for name in names
            for page in corpora.extract(
                *pools, LOOKUP, [session.relations()[name]], corpora.documents(WEB)
            )
            for own in (page.stated.mentions, *page.mentions)
            for mention in own
        }
    assert set(rows("SELECT relation, url, quote FROM evidence")) == expected


@pytest.mark.parametrize(("text", "reason"), [("Crash.", "crashed"), ("Stall.", "took over")])
def test_a_page_that_costs_its_parser_costs_only_itself(parsed, monkeypatch, text, reason):
    if reason == "took over":
        monkeypatch.setattr(tasks, "PARSE_SECONDS", 2)
    write(Path("c/b.jsonl"), range(3))
    Path("c/a.txt").write_text(text)
    skipped = scan("c", workers=1).skipped[0]
    assert skipped.url.endswith("a.txt") and skipped.reason.startswith(f"parsing {reason}")
    assert reason == "took over" or buyers() == [0, 1, 2]  # a slow machine could overrun on any


def test_a_data_room():
    def record(n):
        return warc(n, f"Buyer{n} acquired Target{n}.".encode(), headers="Content-Type: text/plain")

    (room := Path("room")).mkdir()
    files = {
        "report.pdf": pdf(["Nothing here."], ["Buyer1 acquired Target1."]),
        "locked.pdf": pdf(["Secret."], trailer=LOCK),
        "scanned.pdf": pdf([]),
        "lines.jsonl": f"{line(2)}{{oops\n{line(3)}".encode(),
        "cut.jsonl.gz": gzip.compress(line(4).encode()) + gzip.compress(line(99).encode())[:40],
        "cut.warc": record(5) + record(98)[:-20],
        "minutes.docx": b"PK",
        "empty.txt": b"",
        "logo.png": b"",
    }
    for name, content in files.items():
        (room / name).write_bytes(content)
    (room / "again").symlink_to(".")
    (room / "itself").symlink_to("itself")
    options = ["--db", "scan.duckdb", "--extractor", NOTING]
    command = [*ADHOC, "scan", "room", "--relation", "acquisition", "--share", "1", *options]
    for _ in range(2):  # a scan that has nothing to do lists them too
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        assert [text.rpartition("room/")[2] for text in done.stderr.splitlines()[2:]] == [
            "9 documents of the corpus could not be read:",
            "again: a link loop",
            "cut.jsonl.gz: the gzip file is cut off",
            "cut.warc: the WARC file is cut off",
            "empty.txt: no text",
            "itself: a link loop",
            "lines.jsonl#line=2: the line is not valid JSON (JSONL is one object a line, in UTF-8)",
            "locked.pdf: the PDF is encrypted",
            "minutes.docx: the file is damaged, encrypted or in an older Office format",
            "scanned.pdf: the PDF has no text, only images: run OCR on it first",
            "Passed over 1 file of other kinds: .png (1).",
        ]
    assert buyers() == [1, 2, 3, 4, 5]
    query = "SELECT url FROM acquisition WHERE acquirer = 'Buyer1' WITHIN 0s"
    command = [*ADHOC, "query", query, "--corpus", "room", "--format", "csv", *options]
    shown = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert csv_rows(shown)[1] == [f"{(room / 'report.pdf').absolute().as_uri()}#page=2"]
    (room / "locked.pdf").write_bytes(pdf(["Buyer6 acquired Target6."]))
    assert scan(room).skipped_count == 8 and buyers() == [1, 2, 3, 4, 5, 6]
    with adhoc.connect("scan.duckdb", corpus=room) as session, session.attached():
        assert session.store.private_names(["Buyer1", "Other"], []) == {"Buyer1"}


def test_a_file_that_goes_missing_is_not_taken_for_unreadable(monkeypatch):
    """As for a worker that has only some of the corpus."""
    write(Path("c/a.jsonl"), [1])
    other = write(Path("c/b.jsonl"), [2])
    real = scanner.check_extractor  # the next step after the files are listed
    with monkeypatch.context() as patch:
        patch.setattr(scanner, "check_extractor", lambda name: (other.unlink(), real(name)))
        with pytest.raises(adhoc.AdhocError, match=r"b\.jsonl is missing"):
            scan("c")
    assert scan("c").skipped_count == 0 and buyers() == [1]
    assert rows("SELECT stop_reason FROM runs") == [("failed",), ("exhausted",)]


def test_a_file_name_that_is_not_unicode():
    write(Path("c/caf\udce9.jsonl"), [1])
    assert [scan("c").pages_seen for _ in range(2)] == [1, 0]


PIECES = {
    "a.jsonl": [line(1).encode(), b"\n", b"\r\n", b"{bad\n", b'{"text": "Short."}\n', b"  "],
    "a.warc": [warc(1, b"<p>One"), warc(2, b"", "404 No"), b"junk\r\n", warc(3, b"x" * 300)],
}


@pytest.mark.parametrize("name", PIECES)
@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(data=st.data(), size=st.integers(1, 900), zipped=st.booleans(), lost=st.integers(0, 60))
def test_the_parts_of_a_file_give_its_documents(tmp_path_factory, name, data, size, zipped, lost):
    content = b"".join(data.draw(st.lists(st.sampled_from(PIECES[name]), max_size=12)))
    content = gzip.compress(content) if zipped else content
    file = tmp_path_factory.mktemp("parts") / name
    file.write_bytes(content[: len(content) - lost])
    parts = cut_file(file, name == "a.warc", size)
    found = {part: list(read_file(file, file, part)) for part in data.draw(st.permutations(parts))}
    assert [item for part in parts for item in found[part]] == list(read_file(file, file))


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=30), st.floats(0.001, 1))
def test_a_cut_gives_its_share(values, share):
    own = score_histogram.places_of(np.array(values), np.arange(len(values)) * 99991)
    sizes = score_histogram.unpack(score_histogram.pack(own, np.full(len(values), 50)))
    cut = score_histogram.cut_for(sizes, share)
    assert score_histogram.between(sizes, cut, score_histogram.LEVELS) == pytest.approx(
        share * 50 * len(values)
    )
    assert (np.diff(own.astype(int)[np.argsort(values)]) >= 0).all()

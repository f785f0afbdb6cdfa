import gzip
import json
import logging
import os
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adhoc.model.errors import AdhocError
from adhoc.model.page import Document, Skipped
from adhoc.pages import corpus, jsonl
from adhoc.pages.corpus import corpus_files, passed_over, read_file
from adhoc.pages.parse import parse
from adhoc.pages.parts import cut_file


def read(folder, name, content):
    (folder / name).write_bytes(content)
    return list(read_file(folder / name, folder))


def gist(items):
    return [item.reason if isinstance(item, Skipped) else item.body for item in items]


def warc(path, body, status="200 OK", headers="Content-Type: text/html", kind="response"):
    block = f"HTTP/1.1 {status}\r\n{headers}\r\n\r\n".encode() + body
    head = f"WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Target-URI: http://a.example/{path}\r\n"
    return f"{head}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"


def test_files_of_any_case_and_links_that_loop(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / ".git").mkdir()
    for name in ("A.HTML", "b.Txt.GZ", "sub/c d.md", "logo.png", ".git/e.txt", "._f.txt"):
        (tmp_path / name).write_bytes(gzip.compress(b"text") if "GZ" in name else b"text")
    (tmp_path / "sub/up").symlink_to(tmp_path)
    (tmp_path / "x.txt").symlink_to("x.txt")
    os.mkfifo(tmp_path / "y.txt")
    *documents, up, loop, pipe = (d for f in corpus_files(tmp_path) for d in read_file(f, tmp_path))
    assert [(d.id, d.media_type, d.body, d.corpus) for d in documents] == [
        ("A.HTML", "text/html", b"text", str(tmp_path)),
        ("b.Txt.GZ", "text/plain", b"text", str(tmp_path)),
        ("sub/c d.md", "text/markdown", b"text", str(tmp_path)),
    ]
    assert documents[2].url == f"file://{tmp_path}/sub/c%20d.md"
    assert gist([up, loop, pipe]) == ["a link loop", "a link loop", "not a regular file"]


@pytest.mark.parametrize(
    ("name", "message"), [("gone", "does not exist"), ("", "holds no file"), ("a.png", "is not a")]
)
def test_no_corpus(tmp_path, name, message):
    (tmp_path / "a.png").touch()
    with pytest.raises(AdhocError, match=message):
        corpus_files(tmp_path / name)


def test_jsonl(tmp_path):
    lines = [
        '\ufeff{"id": 7, "url": "http://a.test", "title": "T", "date": "2024-03-09", "text": "é"}',
        "",
        '{"text": "cut',
        "[1]",
        '{"body": "x"}',
        '{"text": "x", "date": "03/09/2024"}',
        '{"text": "a\\u0000\\ud800", "title": null, "date": "unknown"}',
    ]
    first, *bad, undated, last = read(tmp_path, "a.jsonl", "\r\n".join(lines).encode())
    place, owner = f"file://{tmp_path}/a.jsonl#line=", str(tmp_path)
    assert first == Document("http://a.test", "é", "text/plain", "T", date(2024, 3, 9), "7", owner)
    assert bad == [
        Skipped(f"{place}3", "the line is not valid JSON (JSONL is one object a line, in UTF-8)"),
        Skipped(f"{place}4", "the line is not a JSON object"),
        Skipped(f"{place}5", 'the line has no "text" string'),
    ]
    assert (undated.body, undated.published) == ("x", None)
    assert "ambiguous date" in parse(undated).gaps[0]
    assert last == Document(f"{place}7", "a �", id="a.jsonl:7", corpus=owner)


def test_a_cut_off_gzip_keeps_what_came_before(tmp_path):
    lines = "".join(json.dumps({"text": f"story {n}"}) + "\n" for n in range(100))
    *stories, end = gist(read(tmp_path, "a.jsonl.gz", gzip.compress(lines.encode())[:-40]))
    assert len(stories) > 50
    assert stories == [f"story {n}" for n in range(len(stories))]
    assert end == "the gzip file is cut off"


def test_caps(tmp_path, monkeypatch):
    monkeypatch.setattr(corpus, "MAX_CORPUS_BYTES", 1000)
    monkeypatch.setattr(jsonl, "MAX_CORPUS_BYTES", 1000)
    assert gist(read(tmp_path, "a.txt.gz", gzip.compress(b"x" * 1001))) == ["larger than 0.001 MB"]
    lines = b"x" * 5000 + b'\n{"text": "next"}'
    assert gist(read(tmp_path, "a.jsonl", lines)) == ["larger than 0.001 MB", "next"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_warc(tmp_path, pack):
    records = [
        warc("one", b"first"),
        warc("gone", b"", status="404 Not Found"),
        warc("logo", b"PNG", headers="Content-Type: image/png"),
        warc("one", b"", kind="revisit"),
        b"WARC/oops\r\nmore damage\r\n",
        warc("two", gzip.compress(b"second"), headers="Content-Encoding: gzip"),
        warc("three", b"5\r\nthird\r\n0\r\n\r\n", headers="Transfer-Encoding: chunked"),
        warc("four", b"never whole")[:-8],
    ]
    items = read(tmp_path, "a.warc", b"".join(map(pack, records)))
    assert (items[0].url, items[0].media_type) == ("http://a.example/one", "text/html")
    damaged, cut = "a part of the WARC file is damaged", "the WARC file is cut off"
    assert gist(items) == [b"first", damaged, b"second", b"third", cut]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_warc_cut_anywhere_says_so(tmp_path, pack):
    first, second = pack(warc("one", b"first")), pack(warc("two", b"second"))
    for length in range(1, len(second) - 4):
        items = read(tmp_path, "a.warc", first + second[:length])
        assert items[0].body == b"first"
        assert isinstance(items[-1], Skipped), length
        assert all(item.body == b"second" for item in items[1:-1])


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    start=st.sampled_from([b"", b"\x1f\x8b", b'{"text":', b"WARC/1.0\r\nContent-Length: "]),
    rest=st.binary(),
    name=st.sampled_from(["a.jsonl", "a.warc", "a.txt"]),
)
def test_no_file_raises(tmp_path_factory, start, rest, name):
    items = read(tmp_path_factory.getbasetemp(), name, start + rest)
    assert all(isinstance(item, Document | Skipped) for item in items)


def test_a_warc_record_of_an_absurd_length_costs_only_itself(tmp_path):
    absurd = warc("a", b"lost").replace(b"Content-Length: ", b"Content-Length: " + b"9" * 25)
    items = read(tmp_path, "a.warc", absurd + warc("b", b"kept"))
    assert gist(items) == ["a part of the WARC file is damaged", b"kept"]


def test_a_warc_address_with_a_space_prints_nothing(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(logging.root, "handlers", [])  # as outside pytest
    [document] = read(tmp_path, "a.warc", warc("a b", b"text"))
    assert (document.url, capsys.readouterr().err) == ("http://a.example/a%20b", "")


def test_lines_that_share_a_url_get_addresses_of_their_own_in_any_part(tmp_path):
    lines = [json.dumps({"url": f"http://a.test/{n % 2}", "text": f"story {n}"}) for n in range(4)]
    whole = read(tmp_path, "a.jsonl", "\n".join(lines).encode())
    ends = ["0", "1", "0#line=3", "1#line=4"]
    assert [document.url for document in whole] == [f"http://a.test/{end}" for end in ends]
    for size in (1, 100, 1000):
        parts = cut_file(tmp_path / "a.jsonl", False, size)
        assert [d for p in parts for d in read_file(tmp_path / "a.jsonl", tmp_path, p)] == whole


def test_other_files_are_counted_by_suffix(tmp_path):
    for name in ("a.txt", "b.PNG", "c.png", "README", "~$open.docx"):
        (tmp_path / name).write_text("text")
    assert passed_over(tmp_path) == {".png": 2, "no suffix": 1}

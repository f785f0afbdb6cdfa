import asyncio
import json
import os
import subprocess
import sys
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adhoc.model.demand import DateRange
from adhoc.model.errors import AdhocError
from adhoc.model.page import Document, Page, Skipped
from adhoc.search import corpus, corpus_writer
from adhoc.search.corpus import CorpusIndex
from adhoc.search.protocol import KeywordQuery, SearchBackend, SearchError


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ADHOC_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "corpus").mkdir()
    return tmp_path / "corpus"


def read(file):
    for number, line in enumerate(file.read_text().splitlines(), 1):
        if line == "broken":
            yield Skipped(f"{file.name}#{number}", "not JSON")
            continue
        url, title, text, day = json.loads(line)
        day = day and date.fromisoformat(day)
        yield Document(url, text, title=title, published=day), Page(url, title, text, day)


def write(file, *rows):
    file.write_text("\n".join(json.dumps([*row, None][:4]) for row in rows))


def opened(folder, read=read, on_progress=None):
    index = CorpusIndex(folder, sorted(folder.iterdir()), partial(map, read), on_progress)
    return index, index.update()


def search(index, cursor=None, **query):
    return asyncio.run(index.search(KeywordQuery(**query), cursor))


def urls(index, **query):
    return [hit.url for hit in search(index, **query).hits]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    write(
        folder / "pages",
        ("own", "Borealis Tools (company)", "It makes drills. " * 80 + "It acquired a rival."),
        ("deal", "Borealis Tools buys", "Borealis Tools acquires Quill software.", "2024-03-01"),
        ("apart", "Sky", "Tools to watch the aurora borealis were bought.", "2023-12-31"),
        ("sale", "A sale", "Quill was sold to Fenwick & Dunmore.", "2024-04-01"),
        ("spelt", "Law", "Fenwick and Dunmore sold paper to Zürich Café, not OR Labs."),
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ADHOC_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        return opened(folder)[0]


@pytest.mark.parametrize(
    "name",
    ["Borealis Tools", "BOREALIS TOOLS, Inc.", "Borealis Tools Co. (The)", '-"Borealis" Tools*'],
)
def test_a_name_is_a_phrase_and_its_own_page_comes_first(index, name):
    assert urls(index, name=name) == ["own", "deal"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"name": "Fenwick & Dunmore"}, {"sale", "spelt"}),
        ({"name": "Fenwick and Dunmore LLP"}, {"sale", "spelt"}),
        ({"name": "zurich cafe"}, {"spelt"}),
        ({"name": "OR Labs"}, {"spelt"}),
        ({"name": "title:Sky"}, set()),
        ({"name": "!!!", "keywords": ("sold",)}, set()),
        ({"keywords": ("acquired", "sold to")}, {"own", "deal", "sale"}),
        ({"name": "Quill", "keywords": ("acquired", "bought")}, {"deal"}),
        ({"topics": ("software tool",)}, {"deal"}),
        ({"topics": ("software", "drills")}, set()),
        ({"dates": DateRange(date(2024, 3, 1), date(2024, 3, 31))}, {"own", "deal", "spelt"}),
        ({"name": "Quill", "dates": DateRange(first=date(2024, 3, 2))}, {"sale"}),
        ({"name": "Quill", "dates": DateRange(last=date(2024, 3, 1))}, {"deal"}),
        ({"name": "Quill", "dates": DateRange(date.min, date.max)}, {"deal", "sale"}),
    ],
)
def test_what_a_query_matches(index, query, expected):
    results = search(index, **query)
    assert {hit.url for hit in results.hits} == expected
    assert (results.total, results.cursor) == (len(expected), None)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.text(st.characters()), st.text(), st.text())
def test_any_text_can_be_searched_for(index, name, topic, keyword):
    assert search(index, name=name, topics=(topic,), keywords=(keyword,)).total <= 5


def test_it_is_a_backend(index):
    assert isinstance(index, SearchBackend)
    query = KeywordQuery("Quill Ltd", ("ink",), ("bought", "sold to"), DateRange(date(2024, 1, 2)))
    assert index.describe(query) == '"Quill" ink (bought OR "sold to") [2024-01-02..]'
    with pytest.raises(SearchError, match="not a cursor"):
        search(index, "-1", name="Quill")


def test_documents_come_back_as_they_went_in(folder):
    documents = [
        Document("a", b"<p>\xff", "text/html; charset=latin-1", "", None, "1", "/c"),
        Document("b\udcff" * 40_000, "half \ud83d a pair", "text/plain", "T", date(2020, 2, 29)),
    ]
    (folder / "file").touch()
    pairs = [(d, Page(d.url, "Title\ud83d", "ink \ud83d", date(2021, 1, 1))) for d in documents]
    index, _ = opened(folder, lambda file: iter(pairs))
    hits = search(index, name="ink").hits
    assert [hit.document for hit in hits] == [index.document(d.url) for d in documents] == documents
    assert (hits[0].title, hits[0].published) == ("Title\ud83d", date(2021, 1, 1))
    assert index.document("c") is None


@pytest.mark.parametrize(
    ("query", "sizes"), [({"name": "Quill"}, [10, 10, 20, 40, 20]), ({}, [30, 30, 40])]
)
def test_pages_start_small_and_give_each_hit_once(folder, query, sizes):
    write(folder / "a", *[(f"u{n}", "", "Quill" + " ink" * (n % 3)) for n in range(100)])
    pages = [search(opened(folder)[0], **query)]
    while pages[-1].cursor:
        pages.append(search(opened(folder)[0], pages[-1].cursor, **query))
    assert [len(page.hits) for page in pages] == sizes
    assert len({hit.url for page in pages for hit in page.hits}) == pages[0].total == 100


def test_large_documents_shorten_a_page(folder, monkeypatch):
    monkeypatch.setattr(corpus, "PAGE_BYTES", 1500)
    write(folder / "a", *[(f"u{n}", "", "ink " * 250) for n in range(5)])
    results = search(opened(folder)[0], name="ink")
    assert (len(results.hits), results.cursor) == (2, "2")


def test_only_what_changed_is_read(folder):
    for name in "abc":
        write(folder / name, (name, "", f"ink old{name}"))
    seen = []
    assert opened(folder, on_progress=seen.append)[1].files_read == 3
    size = (folder / "a").stat().st_size
    assert [(p.bytes_done, p.bytes_total) for p in seen] == [(n * size, 3 * size) for n in range(4)]
    assert opened(folder, on_progress=pytest.fail)[1].files_read == 0

    before = (folder / "a").stat()
    write(folder / "a", ("a", "", "ink newa"))
    os.utime(folder / "a", ns=(before.st_atime_ns, before.st_mtime_ns))
    (folder / "b").unlink()
    write(folder / "d", ("d", "", "ink"))
    index, report = opened(folder)
    assert (report.files_read, report.files, report.documents) == (2, 3, 3)
    assert sorted(urls(index, name="ink")) == ["a", "c", "d"]
    assert (urls(index, name="olda"), urls(index, name="newa")) == ([], ["a"])


def test_what_was_unreadable_stays_listed(folder):
    write(folder / "good", ("good", "", "ink"), ("blank", "", " \n"))
    (folder / "bad").write_text("broken\n" * 150)
    first, later = opened(folder)[1], opened(folder)[1]
    assert (later.files_read, later.skipped_count, len(later.skipped)) == (0, 151, 101)
    assert later.skipped == first.skipped
    assert {Skipped("bad#1", "not JSON"), Skipped("blank", "no text")} < set(later.skipped)


def test_an_empty_corpus_is_an_error(folder):
    with pytest.raises(AdhocError, match=r"has no readable document$"):
        opened(folder)
    (folder / "bad").write_text("broken")
    for _ in range(2):
        with pytest.raises(AdhocError, match=r"has no readable document \(bad#1: not JSON\)"):
            opened(folder)


def test_a_cache_that_cannot_be_written_is_an_error(folder):
    write(folder / "a", ("a", "", "ink"))
    (folder.parent / "cache").touch()
    with pytest.raises(AdhocError, match=r"cannot write the index.*ADHOC_CACHE_DIR"):
        opened(folder)


def test_an_interrupted_update_keeps_the_files_it_finished(folder, monkeypatch):
    monkeypatch.setattr(corpus_writer, "COMMIT_BYTES", 0)
    for name in "ab":
        write(folder / name, (f"{name}1", "", "ink"), (f"{name}2", "", "ink"))

    def interrupted(file):
        for item in read(file):
            if item[0].url == "b2":
                raise KeyboardInterrupt
            yield item

    with pytest.raises(KeyboardInterrupt):
        opened(folder, interrupted)
    index, report = opened(folder)
    assert report.files_read == 1
    assert sorted(urls(index, name="ink")) == ["a1", "a2", "b1", "b2"]


def replace_with_junk(file):
    file.unlink()  # cutting a file short while tantivy's threads have it mapped is a bus error
    file.write_bytes(b"junk" * 9)


@pytest.mark.parametrize("pattern", ["meta.json", "*.store", "*.idx", "*.term", "*.pos"])
@pytest.mark.parametrize("damage", [Path.unlink, replace_with_junk])
def test_a_damaged_index_is_rebuilt(folder, pattern, damage):
    write(folder / "a", ("a", "", "blue ink"))
    for file in opened(folder)[1].folder.glob(pattern):
        damage(file)
    index, report = opened(folder)
    assert (report.files_read, urls(index, name="blue ink")) == (1, ["a"])


def test_damage_that_only_a_search_meets_is_reported_and_then_mended(folder):
    write(folder / "a", *[(f"u{n}", "", f"ink{n} " * 5000) for n in range(4)])
    (store,) = opened(folder)[1].folder.glob("*.store")
    with store.open("r+b") as file:
        file.write(b"\x09\x00\x00\x00" + b"\xff" * 40)
    with pytest.raises(SearchError, match="damaged") as caught:
        search(opened(folder)[0], name="ink0")
    assert caught.value.final
    assert urls(opened(folder)[0], name="ink0") == ["u0"]


INDEXER = """
import json, sys, time
from pathlib import Path
from adhoc.model.page import Document, Page
from adhoc.search.corpus import CorpusIndex
import adhoc.search.registry

def read(file):
    print("reading", flush=True)
    yield Document(file.name, "ink"), Page(file.name, "", "ink")
    sys.stdin.read()

folder = Path(sys.argv[1])
print("started", flush=True)
report = CorpusIndex(folder, sorted(folder.iterdir()), lambda files: map(read, files)).update()
print(report.files_read, report.documents, "httpx" in sys.modules)
"""


def indexer(folder, until):
    process = subprocess.Popen(
        [sys.executable, "-c", INDEXER, folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
    assert f"{until}\n" in iter(process.stdout.readline, "")
    return process


def test_two_processes_index_once_and_neither_loads_httpx(folder):
    (folder / "a").touch()
    first, second = indexer(folder, "reading"), indexer(folder, "started")
    assert first.communicate()[0] == "1 1 False\n"
    assert second.communicate()[0] == "0 1 False\n"


def test_a_killed_indexer_leaves_no_lock_and_no_half_index(folder):
    write(folder / "a", ("a", "", "ink"))
    with indexer(folder, "reading") as process:
        process.kill()
    assert urls(opened(folder)[0], name="ink") == ["a"]


def test_lines_of_several_files_that_share_an_address_are_all_found(folder):
    def with_ids(file):
        return ((replace(document, id=file.name), page) for document, page in read(file))

    write(folder / "a", ("http://a.test", "", "Voss bought Quill."))
    write(folder / "b", ("http://a.test", "", "Voss bought Fenwick."))
    index, _ = opened(folder, with_ids)
    found = {index.document(url).body for url in urls(index, name="Voss")}
    assert found == {"Voss bought Quill.", "Voss bought Fenwick."}


def test_an_index_of_an_older_format_is_replaced(folder, monkeypatch):
    write(folder / "a", ("u", "", "Voss bought Quill."))
    with monkeypatch.context() as older:
        older.setattr(corpus, "FORMAT", 1)
        _, before = opened(folder)
    _, after = opened(folder)
    assert (after.files_read, before.folder.exists()) == (1, False)

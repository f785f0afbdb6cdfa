"""The Wikipedia backend against a real MediaWiki, which `make test-mediawiki` starts."""

import os

import pytest

import adhoc
from adhoc.search.registry import open_backend
from tests.search.services import CONTACT, look_up, search

URL = os.environ.get("ADHOC_TEST_MEDIAWIKI")
pytestmark = pytest.mark.skipif(not URL, reason="needs a real server: run make test-mediawiki")


@pytest.fixture
def backend():
    opened = open_backend(f"wikipedia={URL}", CONTACT)
    opened.timeout = 60  # PHP's own server compiles MediaWiki during the first request
    return opened


def test_names_lead_to_their_articles(backend):
    expected = {
        "orla Mills": ("Orla Mills", []),
        "Orla Mills Ltd": ("Orla Mills", []),
        "Tarn Weaving": ("Orla Mills", ["Tarn Weaving"]),
        "Quillbase": ("Orla Mills", []),
        "Zürich Looms & Sons": ("Zürich Looms & Sons", []),
        "Zu\u0308rich Looms & Sons": ("Zürich Looms & Sons", []),
        "Quince": ("Quince Inc.", []),
        "Heron": ("Heron (company)", []),
    }
    without = [
        "Fenwick Dyes",
        "Talk:Orla Mills",
        "Special:Random",
        "wikipedia:Orla",
        "../",
        "50%25",
    ]
    found = look_up(backend, *expected, *without, *(f"Nobody {n}" for n in range(36)))
    assert {n: (hit.title, [e.other for e in hit.links]) for n, [hit] in found.items()} == expected


def test_a_search_gives_the_article_with_its_introduction(backend):
    results = search(backend, name="Orla Mills")
    hit = next(hit for hit in results.hits if hit.title == "Orla Mills")
    assert "is a maker of wool cloth" in hit.snippet and "<" not in hit.snippet
    assert search(backend, name="Nobody Known").hits == ()


def test_paging_gives_each_hit_once(backend):
    first = search(backend, name="Quillon Ink")
    second = search(backend, first.cursor, name="Quillon Ink")
    assert (len(first.hits), len(second.hits), second.cursor, first.total) == (20, 5, None, 25)
    assert len({hit.url for hit in (*first.hits, *second.hits)}) == 25


def test_a_query_reads_the_article_and_its_infobox():
    options = {"search": f"wikipedia={URL}", "contact": CONTACT, "allow_private": True}
    with adhoc.connect(":memory:", within="2m", **options) as db:
        rows = db.sql(
            "SELECT employees FROM company_employees_number WHERE company = 'Tarn Weaving'"
        )
        assert rows.fetchall() == [(1250,)]

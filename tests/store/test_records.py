from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal

from adhoc.model.mention import Finding
from adhoc.model.page import Page, Record
from adhoc.model.run import Coverage, PageRecord, Reach, RunRecord, SearchRecord, Stop
from adhoc.store.history import LastQuery
from adhoc.store.readings import Reading
from tests.store.helper import add, deal, rows, write


def test_readings_are_kept_by_relation_and_extractor(store):
    found = [Finding({"acquirer": "Vantor"}, 0.75)]
    store.commit(1, 0, [Reading(-(2**63), "f", "e", found), Reading(2, "f", "e", [])], [])
    assert store.readings.lookup("f", "e", [-(2**63), 2]) == {-(2**63): found, 2: []}
    assert sorted(store.readings.digests("f", "e")) == [-(2**63), 2]
    assert store.readings.lookup("f", "e", [2, 3]) == {2: []}
    assert store.readings.lookup("f", "e", []) == store.readings.lookup("f", "e2", [2]) == {}


def test_a_failed_fetch_keeps_the_earlier_text(store):
    page = Page("https://a.example/", "Title", "Text\f", date(2024, 3, 3))
    page = replace(page, subject="Orla", records=(Record(0, 4, (("Founded", "1952"),)),))
    failed = PageRecord("https://b.example/", "failed", "404")
    store.pages.save(1, [(PageRecord(page.url, "ok", etag='"x"'), page), (failed, None)])
    store.pages.save(2, [(PageRecord(page.url, "failed", "timeout"), None)])
    assert store.pages.load(page.url) == (PageRecord(page.url, "failed", "timeout", '"x"'), page)
    assert store.pages.load(failed.url) is None
    assert rows(store, "SELECT run_id FROM pages ORDER BY url") == [(2,), (1,)]


def test_a_run(store):
    run_id = store.runs.start("FROM acquisition")
    searches = [
        SearchRecord("b", "r", "q", "2", ("u",)),
        SearchRecord("b", "r", "q", None, (), "x"),
    ]
    store.runs.save_searches(run_id, searches)
    record = RunRecord(run_id, "", datetime.now(), 1.5, Stop.DEADLINE, 9, 4, 2)
    coverage = [
        Coverage("r", "ORL", Reach.FOUND, "Orla"),
        Coverage("r", "Pell", Reach.AMBIGUOUS, None, ("Pell Glass", "Pell Foods")),
    ]
    store.runs.finish(record, coverage)
    assert rows(store, "FROM searches") == [
        (1, "b", "r", "q", "ok", None, "2", ["u"]),
        (1, "b", "r", "q", "failed", "x", None, []),
    ]
    assert rows(store, "SELECT * EXCLUDE started FROM runs") == [
        (1, "FROM acquisition", 1.5, "deadline", 9, 4, 2)
    ]
    assert rows(store, "FROM coverage") == [
        (1, "r", "ORL", "found", "Orla", None),
        (1, "r", "Pell", "ambiguous", None, ["Pell Glass", "Pell Foods"]),
    ]


def test_history(store):
    assert store.history.last() is None
    params = {"a": "x", "b": date(2024, 3, 3), "c": Decimal("1.50"), "d": ["O'Hare, Inc.", "NULL"]}
    for query in (LastQuery("q", params, {"cursors": [1]}), LastQuery("q", None, None)):
        store.history.save_last(query)
        assert store.history.last() == query
    store.history.remember("q", [1, -2])
    assert store.history.unseen("q", [1, -2, 3]) == {3}
    assert store.history.unseen("other", [1]) == {1}


def test_names_from_a_local_corpus_are_private(store):
    add(store, deal("a", "Vantor AG", "Falcon", corpus="/room"), deal("b", "Vantor", "Orla"))
    names = ["VANTOR", "Falcon Inc", "Unheard Of"]
    assert store.private_names(names, []) == {"Falcon Inc"}
    assert store.private_names(names, ["/room"]) == set()
    write(store, "INSERT INTO aliases VALUES ('Falcon', 'Peregrine')")
    assert store.private_names(["Peregrine"], ["/other"]) == {"Peregrine"}

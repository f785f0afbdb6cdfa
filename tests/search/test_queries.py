"""What whole queries send to the services."""

import adhoc
from tests.search.registers import Wikipedia, company
from tests.search.server import Answer, Server
from tests.search.services import CONTACT, KEY, SERVICES

DEALS = "tests.extract.support:Deals"


def connect(db, *searches, **more):
    return adhoc.connect(
        db, search=searches, extractor=DEALS, contact=CONTACT, allow_private=True, **more
    )


def test_names_from_a_private_index_stay_out_of_later_web_searches(server, tmp_path):
    note = {"_index": "notes", "_id": "1", "_source": {"text": "Orla has acquired Quillbase."}}
    server.answer = Answer({"hits": {"total": {"value": 1}, "hits": [note]}})
    with connect(tmp_path / "db", f"opensearch={server.url}/notes") as db:
        deals = db.sql("SELECT acquired FROM acquisition WHERE acquirer = 'Orla' WITHIN 1m")
        assert deals.fetchall() == [("Quillbase",)]
    with Server() as web, connect(tmp_path / "db", f"wikipedia={web.url}") as db:
        web.answer = Wikipedia({})
        db.sql(
            "FROM acquisition a JOIN company_product p ON p.company = a.acquired "
            "WHERE a.acquirer = 'Orla' WITHIN 1m"
        )
    sent = str([request.query for request in web.requests])
    assert "Orla" in sent and "Quillbase" not in sent


def test_articles_are_reached_by_title_before_any_search(server):
    names = ["Orla", "Tarn", "Heron"]
    server.answer = Wikipedia({n: company(f"<p>{n} has acquired {n}soft.</p>") for n in names})
    with connect(":memory:", f"wikipedia={server.url}") as db:
        deals = db.sql(f"SELECT acquired FROM acquisition WHERE acquirer IN {(*names,)} WITHIN 1m")
        assert {acquired for (acquired,) in deals.fetchall()} == {f"{n}soft" for n in names}
    first, *others = (each for each in server.requests if each.path != "/robots.txt")
    assert set(names) <= set(first.query["titles"].split("|"))
    assert others[0].path.startswith("/wiki/")


def test_a_run_spends_no_more_than_its_paid_requests(server, monkeypatch):
    monkeypatch.setenv("SERPER_API_KEY", KEY)
    server.answer = SERVICES["serper"].answer
    with connect(":memory:", f"serper={server.url}", max_paid=2) as db:
        run = db.sql("FROM acquisition WHERE acquirer IN ('Orla', 'Tarn', 'Heron') WITHIN 1m").run
    assert len(server.requests) == run.tally.paid_requests == 2

import json

import pytest

from adhoc import UsageError
from adhoc.engine.query.gather import RunFailedError
from adhoc.model.run import Stop
from tests.engine.conftest import BOUGHT, WEB, first_words
from tests.web import Fault, Web, as_html

DEALS = "tests.engine.extractors:Deals"


@pytest.fixture
def web():
    with Web(hosts=3) as web:
        yield web


@pytest.fixture
def on_web(connect, web):
    def open_session(extractor=DEALS, allow_private=True, **options):
        search = f"searxng={web.url()}"
        return connect(extractor, search=search, allow_private=allow_private, **options)

    return open_session


def deal(web, n, **how):
    text = f"Buyer{n} acquired Target{n} last spring, the two firms said in a joint statement."
    return web.add(f"/{n}", as_html({"title": f"Deal {n}", "text": text}), host=n % 3, **how)


def test_the_fixtures_give_their_deals_over_http(on_web, web):
    web.add_folder(WEB)
    result = on_web("tests.lookup:Lookup").sql("SELECT acquired, url FROM acquisition WITHIN 1m")
    assert first_words(name for name, _ in result.fetchall()) == BOUGHT
    assert all(url.startswith("http://127.0.0.1") for _, url in result.fetchall())


def test_a_bad_page_costs_that_page_alone(on_web, web):
    for n, fault in enumerate([Fault.RESET, Fault.LOOP, Fault.ERROR]):
        deal(web, n, fault=fault)
    deal(web, 3)
    web.add("/blank", "<html></html>", text="acquired")
    session = on_web()
    result = session.sql("SELECT acquirer FROM acquisition WITHIN 1m")
    assert result.fetchall() == [("Buyer3",)]
    tally = result.run.tally
    assert (tally.failed_pages.total(), tally.pages_without_text) == (3, 1)
    statuses = session.sql("SELECT status, count(*) FROM pages GROUP BY 1").fetchall()
    assert dict(statuses) == {"ok": 1, "failed": 3, "empty": 1}


def test_pages_that_never_end_do_not_hold_the_run(on_web, web):
    for n, fault in enumerate([Fault.HANG, Fault.DRIP, Fault.HANG, Fault.DRIP]):
        deal(web, n, fault=fault)
    deal(web, 4)
    session = on_web()
    assert session.sql("SELECT acquirer FROM acquisition LIMIT 1 WITHIN 1m").fetchall() == [
        ("Buyer4",)
    ]
    assert session.sql("FROM acquisition WITHIN 500ms").run.stop_reason is Stop.DEADLINE


def test_private_addresses_are_not_fetched_by_default(on_web, web):
    deal(web, 0)
    result = on_web(allow_private=False).sql("FROM acquisition WHERE acquirer = 'Buyer0' WITHIN 1m")
    assert result.fetchall() == []
    assert all(path.startswith("/search") for path in web.paths())
    assert "--allow-private" in next(iter(result.run.tally.failed_pages))
    assert [each.status for each in result.run.coverage] == ["failed"]


def test_a_stored_page_is_asked_for_conditionally(on_web, web):
    deal(web, 0, headers={"ETag": '"one"'})
    on_web().sql("FROM acquisition WITHIN 1m")
    run = on_web().sql("FROM acquisition WITHIN 1m").run
    tags = [r.headers.get("if-none-match") for r in web.requests if r.target == "/0"]
    assert tags == [None, '"one"']
    assert (run.pages_seen, run.tally.passages_read) == (1, 0)


def test_a_run_in_which_no_search_is_answered_is_an_error(on_web, web):
    web.add("/search", "Forbidden", status=403)
    with pytest.raises(RunFailedError, match="no search could be answered") as failure:
        on_web().sql("FROM acquisition WHERE acquirer = 'Buyer0' WITHIN 1m")
    assert [each.status for each in failure.value.run.coverage] == ["failed"]


def test_no_hits_is_not_a_failure(on_web):
    run = on_web().sql("FROM acquisition WITHIN 1m").run
    assert (run.stop_reason, run.pages_seen, run.tally.failed_searches) == (Stop.EXHAUSTED, 0, {})


def test_names_from_a_local_corpus_reach_the_web_only_in_a_run_given_both(connect, on_web, web):
    connect().sql("FROM acquisition WITHIN 1m")
    sql = (
        "FROM acquisition a LEFT JOIN company_product p ON p.company = a.acquirer"
        " WHERE a.acquired = 'Orthalis Labs' WITHIN 1m"
    )
    run = on_web("tests.lookup:Lookup").sql(sql).run
    assert web.searches and not any("Corvessa" in query for query in web.searches)
    assert {c.status for c in run.coverage if "Corvessa" in c.name} == {"not_reached"}
    on_web("tests.lookup:Lookup", corpus=WEB).sql(sql)
    assert any("Corvessa" in query for query in web.searches)


def test_continue_tries_a_failed_page_again(on_web, web):
    deal(web, 0, fault=Fault.ERROR, fault_times=1)
    first = on_web().sql("SELECT acquired FROM acquisition WHERE acquirer = 'Buyer0' WITHIN 1m")
    assert (first.fetchall(), first.run.coverage[0].status) == ([], "failed")
    assert on_web().sql("CONTINUE WITHIN 1m").fetchall() == [("Target0",)]


def test_continue_names_a_search_that_it_was_not_given(connect, on_web, web):
    on_web().sql("FROM acquisition WITHIN 1m")
    with pytest.raises(UsageError, match=f"add --search searxng={web.url()}"):
        connect(DEALS).sql("CONTINUE")


def test_a_backend_that_asks_for_a_long_pause_fails_the_next_statement_too(on_web, web):
    web.add("/search", fault=Fault.BUSY, headers={"Retry-After": "500"}, listed=False)
    session = on_web()
    for _ in range(2):
        with pytest.raises(RunFailedError, match="no search could be answered"):
            session.sql("FROM acquisition WITHIN 1m")


def test_a_repeating_page_ends_the_search_and_its_password_is_not_stored(on_web, web):
    url = web.url("/gone").replace("//", "//ann:opensesame@")
    results = {"results": [{"url": url, "title": "Deal", "content": ""}]}
    web.add("/search", json.dumps(results), media_type="application/json", listed=False)
    session = on_web()
    assert session.sql("FROM acquisition WITHIN 1m").run.stop_reason is Stop.EXHAUSTED
    assert session.sql("SELECT url FROM pages").fetchall() == [(web.url("/gone"),)]
    assert "opensesame" not in str(session.sql("FROM searches").fetchall())


def test_pages_with_one_canonical_address_keep_their_own_text(on_web, web):
    for n in range(2):
        html = as_html({"title": "Deals", "text": f"Buyer{n} acquired Target{n} last spring."})
        web.add(f"/{n}", html.replace("</head>", '<link rel="canonical" href="/story"></head>'))
    session = on_web()
    assert len(session.sql("FROM acquisition WITHIN 1m").fetchall()) == 2
    texts = dict(session.sql("SELECT url, text FROM pages").fetchall())
    assert all(f"Buyer{n}" in texts[web.url(f"/{n}")] for n in range(2))

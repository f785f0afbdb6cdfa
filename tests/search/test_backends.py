"""What each service does in a way of its own."""

from datetime import date

import httpx
import pytest

from adhoc.model.demand import DateRange
from adhoc.model.identity import user_agent
from adhoc.model.page import Document
from adhoc.search.protocol import KeywordQuery, Results, SearchError
from adhoc.search.registry import open_backend
from tests.search.server import Answer, Server
from tests.search.services import CONTACT, KEY, SERVICES, search


def keyless_cap(window):
    cap = {"code": f"{window}ly_cap_reached", "message": "Cap.", "window": window}
    return Answer({"error": cap | {"retry_after_seconds": 62}}, 429)


def elastic_reply(*hits, **more):
    return Answer({"hits": {"total": {"value": len(hits)}, "hits": list(hits)}, **more})


def wiki_error(code):
    return Answer({"error": {"code": code, "info": "Not now."}})


BONUS_CAP = Answer(
    {"error": {"code": "monthly_cap_reached_bonus_eligible", "message": "Cap."}}, 429
)
NO_ENGINES = Answer({"results": [], "unresponsive_engines": [["finch", "CAPTCHA"]]})
BAD_SHARDS = {"error": {"reason": "all shards failed", "root_cause": [{"reason": "bad date"}]}}


@pytest.mark.parametrize(
    ("case", "answer", "message", "final", "retry_after"),
    [
        ("wikipedia", wiki_error("ratelimited"), "set ADHOC_CONTACT", False, 5),
        ("wikipedia", wiki_error("cirrussearch-too-busy-error"), "rate limited", False, 5),
        ("wikipedia", wiki_error("cirrussearch-offset-too-large"), "error: Not now.", False, None),
        ("wikipedia", Answer("Please set a user-agent", 403), "set ADHOC_CONTACT", True, None),
        ("tavily-keyless", keyless_cap("hour"), "a free one goes in TAVILY_API_KEY", False, 62),
        ("tavily-keyless", BONUS_CAP, "the quota is spent", True, None),
        ("tavily-keyless", keyless_cap("month"), "the quota is spent", True, None),
        (
            "tavily",
            Answer({"detail": {"error": "No."}}, 401),
            "TAVILY_API_KEY was refused",
            True,
            None,
        ),
        (
            "tavily",
            Answer({"detail": {"error": "Plan."}}, 432),
            "quota is spent: Plan.",
            True,
            None,
        ),
        ("tavily", Answer({"detail": [{"msg": "Too long"}]}, 422), "Too long", False, None),
        ("tavily", Answer({"results": [{"link": "x"}]}), "malformed reply", False, None),
        (
            "serper",
            Answer({"message": "Unauthorized."}, 403),
            "SERPER_API_KEY was refused",
            True,
            None,
        ),
        ("serper", Answer({"message": "Not enough credits"}, 400), "quota is spent", True, None),
        ("searxng", Answer("<h1>Forbidden</h1>", 403), "add json to search.formats", True, None),
        ("searxng", NO_ENGINES, "engines failed: finch (CAPTCHA)", False, None),
        ("edgar", Answer({"errorType": "E", "errorMessage": "Bad date"}), "Bad date", False, None),
        ("edgar", Answer({"error": "Blank search", "hits": {"hits": []}}), "Blank", False, None),
        ("edgar", Answer("<p>Undeclared Automated Tool", 403), "ADHOC_CONTACT", True, None),
        ("edgar", Answer("<p>Request Rate Threshold Exceeded", 403), "rate limited", False, 600),
        (
            "gdelt",
            Answer("Please limit requests to one every 5 seconds"),
            "rate limited",
            False,
            11,
        ),
        (
            "gdelt",
            Answer("The specified phrase is too short."),
            "error: The specified",
            False,
            None,
        ),
        ("opensearch", Answer(BAD_SHARDS, 400), "refused (HTTP 400): bad date", False, None),
        ("opensearch", elastic_reply(timed_out=True), "timed out on the server", False, None),
        ("opensearch", elastic_reply(), "no document has the field 'text'", True, None),
    ],
)
def test_documented_errors(connect, case, answer, message, final, retry_after):
    with pytest.raises(SearchError) as caught:
        search(connect(case, answer))
    assert message in str(caught.value)
    assert (caught.value.final, caught.value.retry_after) == (final, retry_after)


@pytest.mark.parametrize(
    ("case", "text"),
    [
        ("wikipedia", '"Orla Mills" wool "co-op" bought OR "sold to"'),
        ("tavily", '"Orla Mills" wool co-op bought, sold to [2024-01-01..]'),
        ("serper", "Orla Mills wool co-op bought sold to"),
        ("gdelt", '"Orla Mills" wool "co-op" (bought OR "sold to") [2024-01-01..]'),
    ],
)
def test_each_gets_its_own_language(connect, case, text):
    dates = DateRange(date(2024, 1, 1))
    query = KeywordQuery("Orla Mills, Inc.", ("wool co-op",), ("bought", "sold to"), dates)
    assert connect(case).describe(query) == text


def test_a_contact_raises_wikipedias_pace_and_goes_nowhere_else(connect, server):
    assert 60 / connect("wikipedia").capabilities.interval < 10
    backend = connect("wikipedia", contact=f"Zoë\r\n{CONTACT}")
    assert 190 < 60 / backend.capabilities.interval < 200
    search(backend)
    search(connect("gdelt", contact=CONTACT))
    agents = [request.headers["User-Agent"] for request in server.requests]
    assert agents == [f"{user_agent()} (Zo%C3%AB {CONTACT})", user_agent()]


def test_wikipedia_brings_intros_for_a_name_and_more_hits_without(connect):
    backend = connect("wikipedia")
    named, unnamed = search(backend, name="Quillon Ink"), search(backend, keywords=("bought",))
    assert (len(named.hits), named.hits[0].snippet) == (20, "An intro.\nQuillon Ink bought mill 1.")
    assert (len(unnamed.hits), unnamed.hits[0].snippet) == (100, "Quillon Ink bought mill 1.")
    assert search(connect("wikipedia", Answer({"batchcomplete": True}))).hits == ()


def test_tavily_binds_quotes_only_for_a_name(connect, server):
    search(connect("tavily"))
    search(connect("tavily"), keywords=("sold to",))
    assert [request.json.get("exact_match") for request in server.requests] == [True, None]


def test_a_partial_answer_keeps_its_hits_and_says_so(connect):
    good = {"url": "https://a.example/", "title": "Half \ud83d", "publishedDate": "last spring"}
    results = [good, good, {"url": None}, 7]
    reply = Answer({"results": results, "unresponsive_engines": [["finch", "timeout"]]})
    found = search(connect("searxng", reply))
    assert [(hit.title, hit.published) for hit in found.hits] == [("Half ?", None)]
    assert found.warning.endswith(": 2 unreadable result(s)")


def test_searxng_fails_only_when_no_working_engine_is_left(connect, server):
    def reply(results, *failed):
        return Answer(
            {"results": results, "unresponsive_engines": [[n, "CAPTCHA"] for n in failed]}
        )

    result = {"url": "https://a.example/", "engines": ["wren"]}
    backend = connect("searxng", reply([result], "finch"))
    assert search(backend).warning is None
    server.answer = reply([], "finch")
    assert search(backend) == Results()
    server.answer = reply([], "finch", "wren")
    with pytest.raises(SearchError, match="engines failed"):
        search(backend)


def test_gdelt_is_left_alone_for_longer_after_each_refusal(connect, server):
    backend = connect("gdelt")

    def wait():
        server.answer = Answer("Please limit requests to one every 5 seconds", 429)
        with pytest.raises(SearchError) as caught:
            search(backend)
        return caught.value.retry_after

    assert [wait() for _ in range(6)] == [11, 22, 44, 88, 90, 90]
    server.answer = Answer({})
    search(backend)
    assert wait() == 11


def test_which_services_cost_credits_and_which_are_private(connect):
    abilities = {case: connect(case).capabilities for case in SERVICES}
    assert {case for case, can in abilities.items() if can.paid} == {"tavily", "serper"}
    private = {case for case, can in abilities.items() if can.private}
    assert private == {"opensearch", "elasticsearch"}


@pytest.mark.parametrize("path", ["/sx", "/sx/", "/sx/search"])
def test_searxng_takes_its_home_or_its_search_page(connect, server, path):
    search(connect("searxng", Answer({"results": []}), f"{server.url}{path}?language=de"))
    assert (server.requests[0].path, server.requests[0].query["language"]) == ("/sx/search", "de")


def test_edgar_works_out_a_filings_address(connect, server):
    (hit,) = search(connect("edgar")).hits
    assert hit.url == f"{server.url}/Archives/edgar/data/42/000000004224000007/0.htm"
    assert hit.title == "Zürich Looms EX-99.1"


@pytest.mark.parametrize("case", ["edgar", "gdelt"])
def test_dates_before_a_service_began_are_no_empty_answer(connect, case):
    with pytest.raises(SearchError, match="outside what it covers"):
        search(connect(case), name="Orla Mills", dates=DateRange(last=date(1999, 1, 1)))


def test_gdelt_is_spared_what_it_finds_too_short(connect):
    backend = connect("gdelt")
    assert backend.describe(KeywordQuery("QXL AG", ("AI chips",))) == "QXL chips"
    with pytest.raises(SearchError, match="no word"):
        search(backend, name="QX", keywords=("bought",))


def test_gdelts_flawed_json_is_read(connect):
    reply = Answer(
        '{"articles": [{"url": "https://a.example/", "title": "It\\\'s\x02 \\\\ \\u00e9"}]}'
    )
    assert search(connect("gdelt", reply)).hits[0].title == "It's\x02 \\ é"


def test_elastic_fields_are_the_users_and_a_short_password_falsifies_no_text(connect, server):
    found = {"_index": "notes", "_id": "a/1", "_source": {"page": {"body": ["The admin", "left."]}}}
    url = server.url.replace("//", "//ada:admin@") + "/notes?text=page.body"
    results = search(connect("opensearch", elastic_reply(found, _shards={"failed": 2}), url))
    address, name = f"{server.url}/notes/_doc/a%2F1", f"opensearch={server.url}/notes"
    expected = Document(address, "The admin\nleft.", id="a/1", corpus=name)
    assert results.hits[0].document == expected
    assert results.warning == f"opensearch={server.url}/notes: 2 shard(s) failed"
    (request,) = server.requests
    assert (request.query, request.headers["Authorization"]) == ({}, "Basic YWRhOmFkbWlu")


def test_only_elasticsearch_gets_its_key(connect, server):
    search(connect("elasticsearch"))
    search(connect("opensearch"))
    assert [r.headers["Authorization"] for r in server.requests] == [f"ApiKey {KEY}", None]


def test_a_proxy_is_not_used_for_loopback(connect):
    with Server() as proxy:
        assert search(connect("serper", HTTP_PROXY=proxy.url)).hits
    assert not proxy.requests


def test_real_opensearch_with_other_fields(real_opensearch):
    backend = open_backend(f"opensearch={real_opensearch}/notes?text=page.body&date=seen")

    def ids(**query):
        return sorted(hit.document.id for hit in search(backend, **query).hits)

    assert ids(name="Orla Mills", dates=DateRange(date(2024, 3, 31), date(2024, 3, 31))) == [
        "0",
        "2",
    ]
    assert ids(name="Orla Mills", keywords=("closed", "it weaves")) == ["0", "1"]
    assert ids(topics=("weaves orla",)) == ["0"]
    assert ids(name="Mills Orla") == []


@pytest.mark.parametrize(
    ("index", "message"), [("missing", "no such index"), ("notes", "no document has the field")]
)
def test_real_opensearch_wrongly_addressed(real_opensearch, index, message):
    with pytest.raises(SearchError, match=message) as caught:
        search(open_backend(f"opensearch={real_opensearch}/{index}"))
    assert caught.value.final


def test_real_opensearch_reads_or_as_wikipedia_is_said_to(real_opensearch, connect):
    """Wikipedia's search is this query parser: beside a name, keywords rank and are optional."""

    def count(**query):
        text = connect("wikipedia").describe(KeywordQuery(**query))
        parameters = {"q": text, "df": "text", "default_operator": "AND"}
        url = f"{real_opensearch}/stories/_count"
        return httpx.get(url, params=parameters, trust_env=False).json()["count"]

    assert count(name="Zürich Looms", keywords=("bought", "sold to")) == 1
    assert count(keywords=("acquired", "sold to")) == 1

"""What every backend on the web must do."""

import asyncio
import gzip
import itertools
import socket
import threading
import time
import traceback
from datetime import date

import pytest

from adhoc.model.demand import DateRange
from adhoc.search import http
from adhoc.search.protocol import KeywordQuery, SearchBackend, SearchError
from adhoc.search.registry import open_backend
from tests.search.server import Answer
from tests.search.services import KEY, SERVICES, STORIES, search

every_service = pytest.mark.parametrize("case", SERVICES)


@pytest.fixture(params=[*SERVICES, "real_opensearch"])
def backend(request, connect):
    if request.param in SERVICES:
        return connect(request.param)
    return open_backend(f"opensearch={request.getfixturevalue(request.param)}/stories")


def all_pages(backend, **query):
    pages = [search(backend, **query)]
    while pages[-1].cursor:
        pages.append(search(backend, pages[-1].cursor, **query))
    return pages


def number(hit):
    return int(hit.url.rpartition("/")[2].removesuffix(".htm"))


def failure(backend):
    with pytest.raises(SearchError) as caught:
        search(backend)
    assert str(caught.value).startswith(f"{backend.name}: ")
    return caught.value


def test_a_hit_says_what_the_service_knows(backend):
    assert isinstance(backend, SearchBackend)
    results = search(backend, name="Zürich Looms AG", keywords=("acquired",))
    (hit,) = results.hits
    assert (number(hit), results.warning) == (0, None)
    assert results.total == (1 if backend.capabilities.hit_counts else None)
    assert hit.title.startswith("Zürich Looms")
    assert hit.published == (None if backend.service in ("wikipedia", "serper") else STORIES[0].day)
    text = hit.document.body if hit.document else hit.snippet
    assert text.endswith(STORIES[0].text) != (backend.service in ("edgar", "gdelt"))


def test_no_hits_is_an_answer(backend):
    results = search(backend, name="Nobody Known")
    assert (results.hits, results.cursor, results.warning) == ((), None, None)


def test_paging_gives_each_hit_once_in_order_and_ends(backend):
    pages = all_pages(backend, name="Quillon Ink")
    numbers = [number(hit) for page in pages for hit in page.hits]
    assert numbers == list(range(1, SERVICES[backend.service].reach + 1))
    assert (len(pages) > 1) == backend.capabilities.paging


@pytest.mark.parametrize(
    ("dates", "days"),
    [
        (DateRange(date(2023, 1, 2), date(2023, 1, 2)), {2}),
        (DateRange(first=date(2023, 1, 2)), {2, 3}),
        (DateRange(last=date(2023, 1, 2)), {1, 2}),
        (DateRange(date.min, date.max), {1, 2, 3}),
    ],
)
def test_date_bounds_include_their_days(backend, dates, days):
    hits = search(backend, name="Quillon Ink", dates=dates).hits
    found = {STORIES[number(hit)].day.day for hit in hits}
    assert found == (days if backend.capabilities.dates else {1, 2, 3})


def test_operators_in_a_name_stay_text(backend):
    for name in ('-Zürich "Looms', "!!(Zürich): Looms*", "%Zürich\\ \n|Looms~"):
        assert [number(hit) for hit in search(backend, name=name).hits] == [0]


def test_a_query_of_any_length_is_sent(backend):
    many = tuple(f"word{n}" for n in range(2000))
    search(backend, name="Zürich Looms " * 2000, topics=many, keywords=many)


def test_a_query_with_no_words_is_not_sent(backend, server):
    with pytest.raises(SearchError, match="no word that this service can search for"):
        search(backend, name="!!!", keywords=("acquired",))
    assert not server.requests


@pytest.mark.parametrize("case", [case for case in SERVICES if not SERVICES[case].path])
def test_describe_gives_the_text_that_is_sent(case, connect, server):
    backend = connect(case)
    query = {
        "name": "AT&T 100% site:x.example",
        "topics": ("heat pumps",),
        "keywords": ("sold to",),
    }
    described = backend.describe(KeywordQuery(**query))
    assert "AT&T 100 site x.example" in described
    assert not server.requests
    search(backend, **query)
    (request,) = server.requests
    assert any(str(sent).startswith(described) for sent in (request.json or request.query).values())


@every_service
def test_each_failure_has_its_own_message(case, connect):
    gzipped = {"Content-Encoding": "gzip"}
    for answer, message, final, retry_after in [
        (Answer("Slow down", 429, {"Retry-After": "17"}), "rate limited for 17 s", False, 17),
        (
            Answer("", 429, {"Retry-After": "Mon, 01 Jan 2024 00:00:00 GMT"}),
            "rate limited",
            False,
            0,
        ),
        (Answer("", 429, {"Retry-After": "soon"}), "rate limited", False, 5),
        (Answer("<h1>Down</h1>", 503), "the service is failing (HTTP 503): Down", False, 5),
        (Answer("", 401), "was refused (HTTP 401)", True, None),
        (Answer("", 404), "no such search at this URL", True, None),
        (Answer({"error": "No query"}, 400), "query was refused (HTTP 400): No query", False, None),
        (Answer({"error": "Broke"}), "reported an error: Broke", False, None),
        (Answer({"message": "Broke", "code": 7}), "reported an error: Broke", False, None),
        (Answer("<p>Sign in</p>"), "malformed reply, not a JSON object: Sign in", False, None),
        (Answer(""), "malformed reply", False, None),
        (Answer("[" * 100_000), "malformed reply", False, None),
        (Answer({"something": "else"}), "malformed reply", False, None),
        (Answer("{}", headers={"Content-Encoding": "gzip, gzip"}), "malformed reply", False, None),
        (Answer("not gzip", headers=gzipped), "the reply broke off", False, 1),
        (Answer("{", headers={"Content-Length": "99"}), "the reply broke off", False, 1),
        (lambda request: None, "the reply broke off", False, 1),
    ]:
        error = failure(connect(case, answer))
        if answer == Answer("", 429, {"Retry-After": "soon"}):
            retry_after = {"edgar": 600, "gdelt": 11}.get(case, retry_after)
        assert message in str(error)
        assert (error.final, error.retry_after) == (final, retry_after), message


@every_service
def test_no_network(case, connect):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        error = failure(connect(case, url=f"http://127.0.0.1:{closed.getsockname()[1]}/stories"))
    assert "cannot connect to http://127.0.0.1:" in str(error)
    assert (error.final, error.retry_after) == (False, 1)


@every_service
def test_one_deadline_covers_a_reply_that_drips(case, connect):
    backend = connect(case, Answer(time.sleep(0.005) or b" " for _ in itertools.count()))
    backend.timeout = 0.03
    assert "no answer in 0.03 s" in str(failure(backend))


@every_service
def test_a_reply_is_capped_after_decompression(case, connect, monkeypatch):
    monkeypatch.setattr(http, "MAX_REPLY_BYTES", 100_000)
    bomb = Answer(gzip.compress(b" " * 100_001), headers={"Content-Encoding": "gzip"})
    for answer in (bomb, Answer(itertools.repeat(b" " * 9999))):
        assert "the reply is larger than 0.1 MB" in str(failure(connect(case, answer)))


@every_service
def test_a_search_can_be_cancelled(case, connect):
    asked, released = threading.Event(), threading.Event()
    backend = connect(case, lambda request: asked.set() or (released.wait() and None))

    async def cancel():
        task = asyncio.create_task(backend.search(KeywordQuery("Zürich Looms")))
        await asyncio.to_thread(asked.wait)
        task.cancel()
        await asyncio.wait([task])
        await backend.aclose()
        return task.cancelled()

    assert asyncio.run(cancel())
    released.set()


@every_service
def test_a_redirect_is_not_followed(case, connect, server):
    error = failure(connect(case, Answer("", 307, {"Location": f"{server.url}/elsewhere"})))
    assert ("redirects" in str(error), error.final, len(server.requests)) == (True, True, 1)


@every_service
@pytest.mark.parametrize("status", [200, 401, 500])
def test_secrets_stay_out_of_errors_that_echo_them(case, status, connect, server):
    def echo(request):
        sent = f"{request.headers['Authorization']} {request.headers['X-API-KEY']} {request.query}"
        return Answer({"error": f"\x1b[2J\np@ss/w0rd p%40ss%2Fw0rd {sent * 9}"}, status)

    address = server.url.replace("//", "//ada:p%40ss%2Fw0rd@")
    backend = connect(case, echo, f"{address}/stories?token=t0ken-in-url")
    error = failure(backend)
    shown = "".join(traceback.format_exception(error)) + backend.describe(KeywordQuery("Ink"))
    assert server.requests[0].query["token"] == "t0ken-in-url"
    assert "***" in shown
    for secret in (KEY, "w0rd", "YWRhOnBAc3MvdzByZA", "t0ken"):
        assert secret not in shown
    assert error.__context__ is None
    assert str(error).isprintable()
    assert len(str(error)) < 500


@every_service
def test_secrets_stay_out_of_hits_that_echo_them(case, connect, server, monkeypatch):
    service = SERVICES[case]
    secret = KEY if KEY in service.environment.values() else "t0ken-in-url"
    story = type(STORIES[0])(secret, f"Title {secret}", f"Zürich Looms {secret}", date(2024, 1, 1))
    monkeypatch.setattr("tests.search.services.STORIES", [story])
    results = search(connect(case, url=f"{server.url}{service.path}?token=t0ken-in-url"))
    assert results.hits[0].title.startswith("Title ***")
    assert secret not in repr(results)

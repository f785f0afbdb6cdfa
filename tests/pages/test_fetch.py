import asyncio
import gzip
import time
import zlib
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from itertools import accumulate

import pytest

from adhoc.model.waits import retry_after
from adhoc.pages.fetch import Fetched
from tests.pages.fetching import fetch_each, local_fetcher, outcome
from tests.web import Fault, Web

GZIP = {"Content-Encoding": "gzip"}


def test_follows_redirects_and_keeps_the_connection(web):
    web.add("/new/page", "moved", media_type="text/plain; charset=latin-1")
    start = web.add("/new/old", status=301, headers={"Location": "page#part"})

    async def run():
        async with local_fetcher() as fetcher:
            return (await fetcher.fetch(start)).document

    document = asyncio.run(run())
    assert (document.url, document.body) == (web.url("/new/page"), b"moved")
    assert document.media_type == "text/plain; charset=latin-1"
    assert web.paths() == ["/robots.txt", "/new/old", "/new/page"]
    assert web.connections == 1


@pytest.mark.parametrize(
    ("how", "reason"),
    [
        ({"fault": Fault.RESET}, "the connection was broken"),
        ({"fault": Fault.LOOP}, "more than 8 redirects"),
        ({"fault": Fault.ERROR}, "HTTP 500"),
        ({"fault": Fault.ENDLESS}, "larger than 0.1 MB"),
        ({"fault": Fault.BUSY, "headers": {"Retry-After": "0"}}, "HTTP 429"),
        ({"status": 404}, "HTTP 404"),
        ({"status": 304}, "HTTP 304"),
        ({"status": 302}, "HTTP 302"),
        ({"media_type": "image/png"}, "not a kind of page that can be read ('image/png')"),
        ({"headers": GZIP}, "the compressed reply is damaged"),
        ({"headers": {"Content-Encoding": "br"}}, "compressed with br, which was not asked for"),
        ({"headers": {"Content-Length": "999999"}}, "larger than 0.1 MB"),
        ({"headers": {"Content-Length": "many"}}, "the reply was cut off or is not HTTP"),
    ],
)
def test_a_bad_page_costs_only_itself(web, how, reason):
    urls = web.add("/bad", "some text", **how), web.add("/good", "fine")
    assert fetch_each(*urls, max_bytes=100_000) == [reason, b"fine"]


@pytest.mark.parametrize(
    "how", [{"fault": Fault.HANG}, {"fault": Fault.DRIP}, {"fault": Fault.LOOP, "delay": 0.1}]
)
def test_one_deadline_covers_the_whole_request(web, how):
    assert fetch_each(web.add("/slow", **how), timeout=0.25) == ["no whole answer within 0.25 s"]


@pytest.mark.parametrize(
    ("body", "encoding", "expected"),
    [
        (gzip.compress(b"one") + gzip.compress(b" two"), "gzip", b"one two"),
        (zlib.compress(b"one"), "deflate", b"one"),
        (gzip.compress(b"x" * 3_000_000), "GZIP", b"x" * 3_000_000),
        (gzip.compress(b"x" * 3_000_001), "gzip", "larger than 3 MB"),
        (gzip.compress(bytes(1_000_000)) * 2000, "gzip", "larger than 3 MB"),
        (gzip.compress(b"one two three")[:-9], "gzip", "the reply was cut off"),
    ],
    ids=["members", "deflate", "at the cap", "past the cap", "bomb", "cut off"],
)
def test_decompression(web, body, encoding, expected):
    url = web.add("/page", body, listed=False, headers={"Content-Encoding": encoding})
    assert fetch_each(url, max_bytes=3_000_000) == [expected]


def test_conditional_requests(web):
    stamp = "Sat, 02 Mar 2024 10:00:00 GMT"
    url = web.add("/page", "text", headers={"ETag": '"v1"', "Last-Modified": stamp})

    async def run():
        async with local_fetcher() as fetcher:
            first = await fetcher.fetch(url)
            assert (first.etag, first.last_modified) == ('"v1"', stamp)
            assert await fetcher.fetch(url, first.etag, stamp) == Fetched(None, '"v1"', stamp)
            assert (await fetcher.fetch(url, last_modified=stamp)).document is None
            assert (await fetcher.fetch(url, '"v0"\r\nX-Evil: 1')).document.body == b"text"

    asyncio.run(run())
    assert "x-evil" not in web.requests[-1].headers


def test_user_agent_names_the_operator(web):
    fetch_each(web.add("/page"), contact="zoë@example.org\r\nX: (1)")
    [agent] = {request.headers["user-agent"] for request in web.requests}
    assert agent.startswith("adhoc/")
    assert agent.endswith(" (zo%C3%AB@example.org X: %281%29)")


def test_retry_after_pauses_the_host_and_no_other(web):
    busy = web.add("/busy", "at last", fault=Fault.BUSY, fault_times=1)

    async def run():
        async with local_fetcher() as fetcher:
            task = asyncio.create_task(outcome(fetcher, busy))
            while fetcher.has_room(busy):
                await asyncio.sleep(0.005)
            assert await outcome(fetcher, web.add("/other", "now", host=1)) == b"now"
            assert await task == b"at last"

    asyncio.run(run())
    assert [path for path in web.paths() if path != "/robots.txt"] == ["/busy", "/other", "/busy"]


def test_a_long_retry_after_closes_the_host(web):
    busy = web.add("/busy", status=503, headers={"Retry-After": "3600"})
    assert fetch_each(busy, web.add("/next")) == ["the site asks to wait more than 10 s"] * 2
    assert web.paths() == ["/robots.txt", "/busy"]


def test_a_host_that_keeps_refusing_is_left_alone(web):
    denied = [web.add(f"/{n}", status=403) for n in range(5)]
    urls = [*denied[:2], web.add("/open", "ok"), *denied[2:], web.url("/open")]
    refused, blocked = "HTTP 403", "the site blocks us, so it is left alone"
    expected = [refused, refused, b"ok", refused, refused, refused, blocked]
    assert fetch_each(*urls, contact="ada@analysts.example") == expected
    assert web.paths().count("/open") == 1
    assert "set ADHOC_CONTACT" in fetch_each(denied[0])[0]


def test_crawl_delay_spaces_the_requests(web):
    web.add("/robots.txt", "User-agent: *\nCrawl-delay: 0.2")
    web.add("/robots.txt", "User-agent: adhoc\nCrawl-delay: 86400", host=1)
    started = time.monotonic()
    assert fetch_each(*(web.add(f"/{n}", "ok") for n in range(4))) == [b"ok"] * 4
    assert time.monotonic() - started >= 0.6
    slow = [web.add(f"/{n}", "ok", host=1) for n in range(2)]
    assert fetch_each(*slow) == [b"ok", "the site asks to wait more than 10 s"]


def test_retry_after_forms():
    in_an_hour = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    assert 3500 < retry_after(in_an_hour) <= 3600
    assert retry_after("120") == 120
    assert retry_after("Sunday, 06-Nov-94 08:49:37 GMT") == 0
    assert retry_after("Sun Nov  6 08:49:37 1994") == 0
    assert [retry_after(text) for text in ("", "-1", "soon", "nan")] == [None] * 4


def test_four_at_once_and_waiting_is_not_charged(web, monkeypatch):
    urls = [web.add(f"/{n}", "ok", delay=0.1) for n in range(28)]
    changes = []

    @asynccontextmanager
    async def deadline(seconds):
        is_a_pages = seconds is not None
        changes.append(+is_a_pages)
        yield
        changes.append(-is_a_pages)

    async def run():
        async with local_fetcher() as fetcher:
            await outcome(fetcher, urls[0])  # after which robots.txt is known
            monkeypatch.setattr(asyncio, "timeout", deadline)
            return await asyncio.gather(*(outcome(fetcher, url) for url in urls))

    assert asyncio.run(run()) == [b"ok"] * 28
    assert max(accumulate(changes)) == 4  # deadlines that ran at once
    assert web.most_at_once[0] == 4
    assert web.paths().count("/robots.txt") == 1


def test_stuck_hosts_leave_room_and_cancelling_frees_all(web):
    stuck = [web.add(f"/{n}", host=n % 2, fault=Fault.HANG) for n in range(40)]
    healthy = web.add("/page", "ok", host=2)

    async def run():
        async with local_fetcher(total=8, timeout=600) as fetcher:
            tasks = [asyncio.create_task(fetcher.fetch(url)) for url in stuck]
            await asyncio.sleep(0)
            assert [fetcher.has_room(url) for url in (*stuck[:2], healthy)] == [False, False, True]
            assert await outcome(fetcher, healthy) == b"ok"
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            assert all(task.cancelled() for task in tasks)
            assert await outcome(fetcher, web.add("/after", "ok")) == b"ok"
        assert asyncio.all_tasks() == {asyncio.current_task()}

    asyncio.run(run())


def test_more_hosts_than_connections_are_kept():
    with Web(hosts=40) as web:
        urls = [web.add("/page", "ok", host=n) for n in range(40)]
        assert fetch_each(*urls, urls[0]) == [b"ok"] * 41
        assert web.connections == 41

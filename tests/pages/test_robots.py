import pytest

from tests.pages.fetching import fetch_each
from tests.web import Fault

NO = "disallowed by robots.txt"


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("User-agent: *\nDisallow: /news", NO),
        ("\ufeffUser-agent: *\r\nDisallow: /\r\n", NO),
        ("User-agent: *\nDisallow: /News", b"ok"),
        ("User-agent: *\nDisallow: /\nAllow: /news/", b"ok"),
        ("User-agent: *\nDisallow: /news\nAllow: /news", b"ok"),
        ("User-agent: *\nDisallow: /*?id=7$", NO),
        ("User-agent: *\nDisallow: /\n\nUser-agent: AdHoc\nDisallow: /private", b"ok"),
        ("User-agent: adhoc\nDisallow: /a\n\nUser-agent: adhoc\nDisallow: /news", NO),
        ("User-agent: other\nDisallow: /", b"ok"),
        ("<html>Not found</html>", b"ok"),
        ("#" * 500 * 1024 + "\nUser-agent: *\nDisallow: /news\n" + "#" * 100_000, NO),
    ],
    ids=range(11),
)
def test_rules(web, rules, expected):
    web.add("/robots.txt", rules)
    assert fetch_each(web.add("/news/story?id=7", "ok")) == [expected]
    assert ("/news/story?id=7" in web.paths()) == (expected != NO)


@pytest.mark.parametrize(
    ("how", "expected"),
    [
        ({"status": 403}, b"ok"),
        ({"fault": Fault.LOOP}, b"ok"),
        ({"status": 429}, "robots.txt answered HTTP 429"),
        ({"status": 503}, "robots.txt answered HTTP 503"),
        ({"fault": Fault.RESET}, "the connection was broken"),
    ],
)
def test_when_there_are_no_rules(web, how, expected):
    web.add("/robots.txt", **how)
    assert fetch_each(web.add("/page", "ok")) == [expected]


def test_a_silent_site_is_waited_for_once(web):
    web.add("/robots.txt", fault=Fault.HANG)
    reasons = fetch_each(web.add("/a"), web.add("/b"), web.add("/c"), timeout=0.2)
    assert reasons[-1] == "no answer for robots.txt within 0.2 s"
    assert "/b" not in web.paths()


def test_rules_may_lie_on_another_host(web):
    rules = web.add("/rules.txt", "User-agent: *\nDisallow: /page", host=1)
    web.add("/robots.txt", status=301, headers={"Location": rules})
    assert fetch_each(web.add("/page"), web.add("/page", "ok", host=1)) == [NO, b"ok"]


def test_each_hop_is_checked(web):
    web.add("/robots.txt", "User-agent: *\nDisallow: /", host=1)
    start = web.add("/go", status=302, headers={"Location": web.add("/secret", host=1)})
    assert fetch_each(start) == [NO]
    assert "/secret" not in web.paths()

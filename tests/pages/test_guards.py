import asyncio
import socket
import ssl

import pytest
import trustme

from adhoc.pages.fetching import addresses
from adhoc.pages.fetching.addresses import is_public
from tests.pages.fetching import fetch_each, local_fetcher, stand_in
from tests.web import Web

PRIVATE = "a private address (--allow-private permits it)"


@pytest.fixture
def first_loopback_is_public(monkeypatch):
    """Lets 127.0.0.1 play a public address, and 127.0.0.2 a private one."""
    monkeypatch.setattr(addresses, "is_public", lambda address: address == "127.0.0.1")


@pytest.mark.parametrize(
    "address",
    """127.0.0.1 10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1
    255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fc00::1 fec0::1 ff0e::1 ::ffff:127.0.0.1
    ::ffff:100.64.0.1 ::10.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:7f00:1::
    2001::1""".split(),  # noqa: SIM905
)
def test_addresses_that_are_not_public(address):
    assert not is_public(address)


def test_addresses_that_are_public():
    assert all(map(is_public, ["11.0.0.1", "2a00::1", "::ffff:11.0.0.1", "64:ff9b::11.0.0.1"]))


def test_loopback_is_refused_by_default_under_any_name(web):
    resolver = stand_in({"news.example": ["127.0.0.1"], "2130706433": ["127.0.0.1"]})
    hosts = ["127.0.0.1", "[::ffff:127.0.0.1]", "news.example", "2130706433"]
    urls = [f"http://{host}:{web.ports[0]}/page" for host in hosts]
    assert fetch_each(*urls, allow_private=False, resolver=resolver) == [PRIVATE] * 4
    assert web.connections == 0


@pytest.mark.usefixtures("first_loopback_is_public")
@pytest.mark.parametrize("path", ["/go", "/robots.txt"])
def test_a_redirect_to_a_private_address_is_refused(web, path):
    web.add(path, status=302, headers={"Location": f"http://127.0.0.2:{web.ports[1]}/"})
    assert fetch_each(web.url("/go"), allow_private=False) == [PRIVATE]


@pytest.mark.usefixtures("first_loopback_is_public")
def test_a_name_that_turns_private_is_checked_at_each_connection(web):
    answers = [["127.0.0.1"], ["127.0.0.2"]]

    async def resolver(_):
        return answers.pop(0)

    web.add("/robots.txt", status=404, headers={"Connection": "close"})
    url = f"http://news.example:{web.ports[0]}/page"
    assert fetch_each(url, allow_private=False, resolver=resolver) == [PRIVATE]
    assert [r.headers["host"] for r in web.requests] == [f"news.example:{web.ports[0]}"]


@pytest.mark.parametrize(
    ("target", "reason"),
    [
        ("file:///notes.txt", "not an http or https address"),
        ("ftp://user:secret@127.0.0.1/", "not an http or https address"),
        ("http://user:secret@127.0.0.1:99999/", "not a valid address"),
        ("http://user:secret@[oops]/", "not a valid address"),
        ("http://xn--/", "not a valid address"),
        ("http://user:secret@unknown.example/", "the host's name was not found"),
    ],
)
def test_bad_addresses_direct_and_by_redirect(web, target, reason):
    redirect = web.add("/go", status=302, headers={"Location": target})
    assert fetch_each(target, redirect) == [reason] * 2


def test_credentials_are_neither_sent_nor_kept(web):
    url = web.add("/page", "ok")

    async def run():
        async with local_fetcher() as fetcher:
            return await fetcher.fetch(url.replace("//", "//user:secret@"))

    assert asyncio.run(run()).document.url == url
    assert "authorization" not in web.requests[-1].headers


def test_a_closed_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        assert fetch_each(f"http://127.0.0.1:{unused.getsockname()[1]}/") == ["could not connect"]


def test_proxy_from_the_environment(web, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", web.url().replace("//", "//user:secret@"))
    monkeypatch.setenv("HTTPS_PROXY", web.url())
    monkeypatch.setenv("NO_PROXY", "direct.example")
    web.add("http://news.example/page", "by proxy")
    resolver = stand_in({"inside.example": ["127.0.0.1"]})
    expected = {
        "http://news.example/page": b"by proxy",
        "https://news.example/page": "the proxy refused the request",
        "http://direct.example/": "the host's name was not found",
        "http://inside.example/": PRIVATE,
        "http://intranet/": PRIVATE,
        web.url("/page", host=1): PRIVATE,
    }
    assert fetch_each(*expected, allow_private=False, resolver=resolver) == [*expected.values()]
    assert web.requests[0].headers["proxy-authorization"] == "Basic dXNlcjpzZWNyZXQ="
    assert len(web.requests) == 3


def test_the_certificate_must_match_the_name(tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("news.example").configure_cert(context)
    resolver = stand_in({"news.example": ["127.0.0.1"], "other.example": ["127.0.0.1"]})
    with Web(tls=context) as web:
        web.add("/page", "ok")
        urls = [f"https://{name}.example:{web.ports[0]}/page" for name in ("news", "other")]
        assert fetch_each(*urls, resolver=resolver) == [
            b"ok",
            "the site's certificate is not valid",
        ]

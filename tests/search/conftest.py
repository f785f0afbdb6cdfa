import json
import os

import httpx
import pytest

from adhoc.model.rates import Rate, Rates
from adhoc.search.registry import open_backend
from tests.search.server import Server
from tests.search.services import SERVICES, STORIES, source


class UnpacedRates(Rates):
    def share(self, hosts, interval):
        return Rate(is_capped=False)


@pytest.fixture(autouse=True)
def no_settings(monkeypatch):
    for name in list(os.environ):
        if name.upper().endswith(("_API_KEY", "_PROXY")):
            monkeypatch.delenv(name)


@pytest.fixture(scope="module")
def running_server():
    with Server() as server:
        yield server


@pytest.fixture
def server(running_server):
    running_server.requests.clear()
    return running_server


@pytest.fixture
def connect(server, monkeypatch):
    """Opens a backend on its stand-in, or on a server that gives one answer to everything."""

    def connect(case, answer=None, url=None, contact=None, **environment):
        service = SERVICES[case]
        server.answer = answer or service.answer
        for name, value in (service.environment | environment).items():
            monkeypatch.setenv(name, value)
        spec = f"{service.name}={url or server.url + service.path}"
        return open_backend(spec, contact or service.contact, UnpacedRates())

    return connect


@pytest.fixture(scope="session")
def real_opensearch():
    """The URL of a throwaway server that holds the stories, and some pages laid out otherwise."""
    url = os.environ.get("ADHOC_TEST_OPENSEARCH")
    if not url:
        pytest.skip("needs a real server: run scripts/opensearch-test")
    notes = [
        {"page": {"body": ["Orla Mills opened.", "It weaves."]}, "seen": "2024-03-31T23:30:00Z"},
        {"page": {"body": "Orla Mills closed."}, "seen": "2024-04-01T00:00:00Z"},
        {"page": {"body": "Orla Mills, undated."}},
    ]
    lines = []
    for index, sources in (("stories", map(source, STORIES)), ("notes", notes)):
        for number, fields in enumerate(sources):
            lines += [{"index": {"_index": index, "_id": str(number)}}, fields]
    reply = httpx.post(
        f"{url}/_bulk?refresh=true",
        content="".join(json.dumps(line) + "\n" for line in lines),
        headers={"Content-Type": "application/x-ndjson"},
        timeout=120,
        trust_env=False,
    )
    assert reply.json()["errors"] is False
    return url

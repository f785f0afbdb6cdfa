import os
import socket
from ipaddress import ip_address

import pytest

from tests.web import Web


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """Were a guard to break, its test must still not reach another machine."""
    connect = socket.socket.connect

    def guarded(self, address):
        assert ip_address(address[0]).is_loopback, f"tried to connect to {address}"
        return connect(self, address)

    monkeypatch.setattr(socket.socket, "connect", guarded)
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name == "ADHOC_CONTACT":
            monkeypatch.delenv(name)


@pytest.fixture
def web():
    with Web(hosts=3) as running:
        yield running

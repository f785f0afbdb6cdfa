"""Which URLs and network addresses may be fetched."""

import socket
from collections.abc import Awaitable, Callable
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

import httpx

from adhoc.pages.fetching.errors import FetchError, PrivateAddressError
from adhoc.pages.fetching.threads import in_own_thread

Resolver = Callable[[str], Awaitable[list[str]]]
"""A host's name to its IP addresses; raises OSError for an unknown name."""

_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_LOCAL_SUFFIXES = (".localhost", ".local", ".internal", ".lan", ".home.arpa")


def web_url(text: str, base: httpx.URL | None = None) -> httpx.URL:
    """Without fragment and credentials, which are never sent, stored or shown."""
    try:
        url = base.join(text.strip()) if base else httpx.URL(text.strip())
        if url.scheme not in ("http", "https"):
            raise FetchError("not an http or https address")
        if not url.host or not 0 < (1 if url.port is None else url.port) < 2**16:
            raise FetchError("not a valid address")
        return url.copy_with(userinfo=b"", fragment=None) if url.userinfo or "#" in text else url
    except (httpx.InvalidURL, ValueError):
        raise FetchError("not a valid address") from None


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        inner = address.ipv4_mapped or address.sixtofour
        if address in _NAT64:
            inner = IPv4Address(address.packed[-4:])
        if inner is None:
            return address in _GLOBAL_UNICAST and address.is_global
        address = inner
    return address.is_global and not address.is_multicast


async def system_resolver(host: str) -> list[str]:
    found = await in_own_thread(lambda: socket.getaddrinfo(host, None, type=socket.SOCK_STREAM))
    return [str(entry[4][0]) for entry in found]


class AddressPolicy:
    def __init__(self, resolver: Resolver, allow_private: bool) -> None:
        self._resolver = resolver
        self._allow_private = allow_private

    async def addresses(self, host: str) -> list[str]:
        """Those that may be connected to; IPv4 first, since IPv6 is more often broken."""
        try:
            found = [str(ip_address(host))]
        except ValueError:
            try:
                found = await self._resolver(host)
            except (OSError, UnicodeError):
                found = []
        if not found:
            raise FetchError("the host's name was not found")
        if not self._allow_private and not all(map(is_public, found)):
            raise PrivateAddressError
        return sorted(dict.fromkeys(found), key=lambda address: ":" in address)

    async def check_for_proxy(self, host: str) -> None:
        """A proxy resolves the name itself, and often is the only one that can."""
        if self._allow_private:
            return
        try:
            await self.addresses(host)
        except PrivateAddressError:
            raise
        except FetchError:
            name = host.rstrip(".")
            is_numeric = name.rpartition(".")[2][:1].isdigit()
            if "." not in name or is_numeric or name.endswith(_LOCAL_SUFFIXES):
                raise PrivateAddressError from None

"""httpcore's network on asyncio's streams, connecting only to addresses that were checked."""

import asyncio
import ssl
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import httpcore

from adhoc.pages.fetching.addresses import AddressPolicy
from adhoc.pages.fetching.errors import FetchError

_SECONDS_BEFORE_NEXT_ADDRESS = 2.0


class SocketStream(httpcore.AsyncNetworkStream):
    """Ignores httpcore's timeouts: the fetcher has one deadline round everything."""

    def __init__(
        self,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        opened: set["SocketStream"],
    ) -> None:
        self._reader = reader
        self._writer = writer
        self._opened = opened
        opened.add(self)

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return await self._reader.read(max_bytes)

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._writer.write(buffer)

    async def start_tls(
        self,
        ssl_context: ssl.SSLContext,
        server_hostname: str | None = None,
        timeout: float | None = None,
    ) -> "SocketStream":
        try:
            await self._writer.start_tls(ssl_context, server_hostname=server_hostname)
        except BaseException:
            self.abort()
            raise
        return self

    def get_extra_info(self, info: str) -> Any:
        if info == "is_readable":  # How httpcore asks whether an idle connection was dropped.
            return self._reader.at_eof() or self._writer.is_closing()
        return self._writer.get_extra_info(info)

    async def aclose(self) -> None:
        self.abort()

    def abort(self) -> None:
        """No TLS farewell, which a server could make us wait for."""
        if self in self._opened:
            self._opened.remove(self)
            self._writer.transport.abort()


class Network(httpcore.AsyncNetworkBackend):
    def __init__(self, policy: AddressPolicy) -> None:
        self._policy = policy
        self._opened: set[SocketStream] = set()

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[httpcore.SOCKET_OPTION] | None = None,
    ) -> SocketStream:
        addresses = await self._policy.addresses(host)
        for address in addresses:
            patience = None if address == addresses[-1] else _SECONDS_BEFORE_NEXT_ADDRESS
            with suppress(OSError):
                async with asyncio.timeout(patience):
                    return SocketStream(*await asyncio.open_connection(address, port), self._opened)
        raise FetchError("could not connect")

    def abort(self) -> None:
        for stream in list(self._opened):
            stream.abort()

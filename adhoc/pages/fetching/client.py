"""Single GET requests, over connections that are kept for a moment."""

import asyncio
import ssl
from collections.abc import Callable
from dataclasses import dataclass
from urllib.request import getproxies, proxy_bypass_environment  # type: ignore[attr-defined]

import httpcore
import httpx

from adhoc.model.certificates import tls_context
from adhoc.pages.fetching.addresses import AddressPolicy, Resolver
from adhoc.pages.fetching.bodies import read_body
from adhoc.pages.fetching.errors import FetchError
from adhoc.pages.fetching.sockets import Network
from adhoc.pages.fetching.threads import in_own_thread

_KEEP_ALIVE_SECONDS = 4.0
"""Below the 5 s after which many servers hang up."""
_IDLE_ORIGINS = 32
_SHORT_BODY = 16_384


@dataclass(frozen=True, slots=True)
class HttpReply:
    status: int
    headers: dict[str, str]
    """By lower-case name."""
    body: bytes = b""

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def location(self) -> str | None:
        return self.headers.get("location") if self.status in (301, 302, 303, 307, 308) else None


@dataclass(slots=True)
class _OriginPool:
    """Each has its own pool, since a pool's work per request grows with its connections."""

    pool: httpcore.AsyncConnectionPool
    network: Network
    proxied: bool
    requests: int = 0


class Client:
    def __init__(self, resolver: Resolver, allow_private: bool, connections: int) -> None:
        self._policy = AddressPolicy(resolver, allow_private)
        self._proxy_policy = AddressPolicy(resolver, allow_private=True)  # The user's own choice.
        self._connections = connections
        self._proxies = getproxies()
        self._origins: dict[tuple[str, bytes], _OriginPool] = {}
        self._idle: dict[tuple[str, bytes], None] = {}
        self._tls: asyncio.Task[ssl.SSLContext] | None = None

    async def get(
        self,
        url: httpx.URL,
        headers: dict[str, str],
        limit: int,
        vet: Callable[[HttpReply], None] | None = None,
    ) -> HttpReply:
        """The body stops after limit + 1 bytes. `vet` may refuse a 2xx reply before its body."""
        key = (url.scheme, url.netloc)
        tls = await self._tls_context() if url.scheme == "https" else None
        if key not in self._origins:
            self._origins[key] = self._new_origin(url, tls)
        origin = self._origins[key]
        origin.requests += 1
        self._idle.pop(key, None)
        try:
            if origin.proxied:
                await self._policy.check_for_proxy(url.raw_host.decode())
            return await _exchange(origin.pool, url, headers, limit, vet)
        except ssl.SSLCertVerificationError:
            raise FetchError("the site's certificate is not valid") from None
        except ssl.SSLError:
            raise FetchError("TLS failed") from None
        except httpcore.ProxyError:
            raise FetchError("the proxy refused the request") from None
        except OSError:
            raise FetchError("the connection was broken") from None
        except httpcore.ProtocolError:
            raise FetchError("the reply was cut off or is not HTTP") from None
        finally:
            origin.requests -= 1
            if not origin.requests:
                self._rest(key)

    def close(self) -> None:
        for origin in self._origins.values():
            origin.network.abort()
        if self._tls:
            self._tls.cancel()

    def _rest(self, key: tuple[str, bytes]) -> None:
        self._idle[key] = None
        if len(self._idle) > _IDLE_ORIGINS:
            oldest = next(iter(self._idle))
            del self._idle[oldest]
            self._origins.pop(oldest).network.abort()

    async def _tls_context(self) -> ssl.SSLContext:
        """Made once and off the loop: loading the certificates takes tens of milliseconds."""
        self._tls = self._tls or asyncio.create_task(in_own_thread(tls_context))
        try:
            return await asyncio.shield(self._tls)
        except OSError:
            raise FetchError("the certificates could not be loaded: see SSL_CERT_FILE") from None

    def _new_origin(self, url: httpx.URL, tls: ssl.SSLContext | None) -> _OriginPool:
        proxy = self._proxy_for(url)
        network = Network(self._proxy_policy if proxy else self._policy)
        pool = httpcore.AsyncConnectionPool(
            ssl_context=tls,
            proxy=proxy,
            max_connections=self._connections,
            keepalive_expiry=_KEEP_ALIVE_SECONDS,
            network_backend=network,
        )
        return _OriginPool(pool, network, proxy is not None)

    def _proxy_for(self, url: httpx.URL) -> httpcore.Proxy | None:
        address = self._proxies.get(url.scheme) or self._proxies.get("all")
        if not address or proxy_bypass_environment(url.netloc.decode(), self._proxies):
            return None
        try:
            proxy = httpx.Proxy(address if "://" in address else f"http://{address}")
        except (httpx.InvalidURL, ValueError):
            raise FetchError("the proxy's address in the environment is not valid") from None
        if proxy.url.scheme not in ("http", "https"):
            raise FetchError("only http and https proxies can be used")
        return httpcore.Proxy(_core_url(proxy.url), auth=proxy.raw_auth)


async def _exchange(
    pool: httpcore.AsyncConnectionPool,
    url: httpx.URL,
    headers: dict[str, str],
    limit: int,
    vet: Callable[[HttpReply], None] | None,
) -> HttpReply:
    sent = {"Host": url.netloc.decode(), "Accept-Encoding": "gzip", **headers}
    request = httpcore.Request("GET", _core_url(url), headers=list(sent.items()))
    may_be_stale = any(connection.is_idle() for connection in pool.connections)
    try:
        response = await pool.handle_async_request(request)
    except (ConnectionError, httpcore.RemoteProtocolError):
        if not may_be_stale:
            raise
        response = await pool.handle_async_request(request)
    try:
        received = {k.decode().lower(): v.decode(errors="replace") for k, v in response.headers}
        reply = HttpReply(response.status, received)
        if not reply.ok:
            # Reading a short body keeps the connection; waiting for any other is not worth it.
            length = received.get("content-length", "")
            if reply.status == 304 or (length.isdecimal() and int(length) <= _SHORT_BODY):
                await read_body(response.aiter_stream(), "", _SHORT_BODY)
            return reply
        if vet:
            vet(reply)
        encoding = received.get("content-encoding", "").lower()
        body = await read_body(response.aiter_stream(), encoding, limit)
        return HttpReply(reply.status, received, body)
    finally:
        await response.aclose()


def _core_url(url: httpx.URL) -> httpcore.URL:
    return httpcore.URL(
        scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path
    )

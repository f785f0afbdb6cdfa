"""A web on loopback: one host a port, pages that behave or misbehave, and a small SearXNG.

with Web(hosts=3) as web:
    url = web.add("/story", "<p>Text</p>", host=1, delay=0.2)
    web.add("/stuck", "<p>Text</p>", fault=Fault.HANG)
    ... --search searxng={web.url()} --allow-private
"""

import asyncio
import json
import re
import socket
import struct
import threading
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum, auto
from html import escape, unescape
from pathlib import Path
from urllib.parse import parse_qs, quote

MEDIA_TYPES = {".html": "text/html", ".txt": "text/plain", ".md": "text/markdown"}
WORD = re.compile(r"\w+")
TERM = re.compile(r'"[^"]*"|[^\s"()]+')
MARKUP = re.compile(r"<(script|style)\b.*?</\1>|<[^>]*>", re.DOTALL | re.IGNORECASE)
TITLE = re.compile(r"<title>(.*?)</title>", re.DOTALL)


class Fault(StrEnum):
    HANG = auto()  # never answers
    DRIP = auto()  # a byte every 0.1 s, for ever
    ENDLESS = auto()  # about 6 MB a second, for ever
    RESET = auto()  # half the body, then a TCP reset
    LOOP = auto()  # redirects to itself
    BUSY = auto()  # 429, with Retry-After: 1 unless `headers` gives another
    ERROR = auto()  # 500


@dataclass
class Resource:
    body: bytes
    media_type: str = "text/html; charset=utf-8"
    status: int = 200
    headers: dict = field(default_factory=dict)
    """An ETag or Last-Modified here makes conditional requests answer 304."""
    delay: float = 0.0
    fault: Fault | None = None
    fault_times: int | None = None
    """Recovers after this many requests; never, if None."""
    served: int = 0


@dataclass
class Request:
    host: int
    target: str
    headers: dict
    """By lower-case name."""


@dataclass
class Listing:
    result: dict
    words: str
    """Lower-case, with a space before and after each."""


class Web:
    def __init__(self, hosts=1, *, results_per_page=20, search_delay=0.0, tls=None):
        self.requests = []
        self.searches = []
        self.most_at_once = Counter()
        self.connections = 0
        self.results_per_page = results_per_page
        self.search_delay = search_delay
        self._tls = tls
        self._sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(hosts)]
        self.ports = [listener.getsockname()[1] for listener in self._sockets]
        self._resources = {}
        self._listings = []
        self._pages_with = {}
        self._at_once = Counter()
        self._loop = asyncio.new_event_loop()
        self._stop = asyncio.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()

    def url(self, path="", host=0):
        """With no path, also the base address of the SearXNG, which every host runs."""
        return f"{'https' if self._tls else 'http'}://127.0.0.1:{self.ports[host]}{path}"

    def add(self, path, body="", *, host=0, listed=True, text=None, title=None, date=None, **how):
        """Serves a page, and returns its URL. `how` sets the fields of Resource.

        Searches see `text`, else the body without its tags, unless `listed` is false.
        """
        raw = body.encode() if isinstance(body, str) else body
        resource = self._resources[host, path] = Resource(raw, **how)
        url = self.url(path, host)
        if listed and resource.status == 200 and path != "/robots.txt":
            self._list(url, raw.decode(errors="replace"), text, title, date)
        return url

    def add_folder(self, folder, **how):
        """Serves a corpus like fixtures/web, spread over the hosts. Returns the URLs by name."""
        urls = {}
        for file in sorted(Path(folder).rglob("*.*")):
            name = file.relative_to(folder).as_posix()
            if file.suffix == ".jsonl":
                lines = enumerate(map(json.loads, file.read_bytes().splitlines()), 1)
                pages = [(f"{name}/{n}", as_html(record), "text/html") for n, record in lines]
            else:
                pages = [(name, file.read_bytes(), MEDIA_TYPES[file.suffix])]
            for key, body, kind in pages:
                host = len(urls) % len(self.ports)
                urls[key] = self.add(f"/{quote(key)}", body, host=host, media_type=kind, **how)
        return urls

    def paths(self):
        """What was asked for, in order."""
        return [request.target for request in self.requests]

    def _list(self, url, source, text, title, date):
        if title is None:
            title = unescape(found[1]) if (found := TITLE.search(source)) else ""
        if text is None:
            text = unescape(MARKUP.sub(" ", source))
        words = WORD.findall(f"{title} {text}".lower())
        for word in set(words):
            self._pages_with.setdefault(word, set()).add(len(self._listings))
        snippet = " ".join(text.split())[:200]
        result = {"url": url, "title": title, "content": snippet, "publishedDate": date}
        self._listings.append(Listing(result, f" {' '.join(words)} "))

    def _search(self, query_string):
        """Every word and "phrase" is required, or one of those joined by OR. No stemming."""
        parameters = parse_qs(query_string)
        query = parameters.get("q", [""])[0]
        self.searches.append(query)
        groups, previous = [], ""
        for term in TERM.findall(query):
            if term != "OR" and (words := WORD.findall(term.lower())):
                if previous != "OR" or not groups:
                    groups.append(set())
                groups[-1] |= self._matching(words)
            previous = term
        found = sorted(set.intersection(*groups)) if groups else []
        start = (int(parameters.get("pageno", ["1"])[0]) - 1) * self.results_per_page
        results = [self._listings[n].result for n in found[start : start + self.results_per_page]]
        body = json.dumps({"query": query, "results": results, "unresponsive_engines": []})
        return Resource(body.encode(), "application/json", delay=self.search_delay)

    def _matching(self, words):
        pages = set.intersection(*(self._pages_with.get(word, set()) for word in words))
        phrase = f" {' '.join(words)} "
        return pages if len(words) == 1 else {n for n in pages if phrase in self._listings[n].words}

    def _run(self):
        # Closing the runner cancels the connections that still hang.
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve())

    async def _serve(self):
        servers = [
            await asyncio.start_server(self._converse, sock=listener, ssl=self._tls)
            for listener in self._sockets
        ]
        await self._stop.wait()
        for server in servers:
            server.close()

    async def _converse(self, reader, writer):
        self.connections += 1
        host = self.ports.index(writer.get_extra_info("sockname")[1])
        with suppress(OSError, EOFError, asyncio.CancelledError):
            while not writer.is_closing():
                first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
                headers = {k.lower(): v for k, _, v in (line.partition(": ") for line in lines)}
                request = Request(host, first.split()[1], headers)
                self.requests.append(request)
                self._at_once[host] += 1
                self.most_at_once[host] = max(self.most_at_once[host], self._at_once[host])
                try:
                    await answer(request, self._find(request), reader, writer)
                finally:
                    self._at_once[host] -= 1
        writer.transport.abort()

    def _find(self, request):
        path, _, query_string = request.target.partition("?")
        for key in ((request.host, request.target), (request.host, path)):
            if key in self._resources:
                return self._resources[key]
        return self._search(query_string) if path == "/search" else Resource(b"", status=404)


async def answer(request, resource, reader, writer):
    resource.served += 1
    recovered = resource.fault_times is not None and resource.served > resource.fault_times
    if resource.delay:
        await asyncio.sleep(resource.delay)
    headers = {"Content-Type": resource.media_type, **resource.headers}
    body = resource.body
    match None if recovered else resource.fault:
        case Fault.HANG:
            await reader.read()
        case Fault.DRIP | Fault.ENDLESS as fault:
            chunk, pause = (b" ", 0.1) if fault is Fault.DRIP else (b"more " * 12_000, 0.01)
            writer.write(head(200, headers))
            while not reader.at_eof():
                writer.write(chunk)
                await writer.drain()
                await asyncio.sleep(pause)
        case Fault.RESET:
            writer.write(head(200, headers, len(body) + 1) + body[: len(body) // 2])
            no_linger = struct.pack("ii", 1, 0)
            writer.get_extra_info("socket").setsockopt(
                socket.SOL_SOCKET, socket.SO_LINGER, no_linger
            )
            writer.transport.abort()
        case Fault.LOOP:
            writer.write(head(302, {"Location": request.target}, 0))
        case Fault.BUSY:
            writer.write(head(429, {"Retry-After": "1", **resource.headers}, 0))
        case Fault.ERROR:
            writer.write(head(500, {}, 0))
        case None if is_unchanged(request, headers):
            writer.write(head(304, {}))
        case None:
            writer.write(head(resource.status, headers, len(body)) + body)


def is_unchanged(request, headers):
    pairs = (("if-none-match", "ETag"), ("if-modified-since", "Last-Modified"))
    return any(request.headers.get(asked, "") == headers.get(given) for asked, given in pairs)


def head(status, headers, length=None):
    fields = headers if length is None else {"Content-Length": length, **headers}
    lines = [f"HTTP/1.1 {status} Status", *(f"{name}: {value}" for name, value in fields.items())]
    return "\r\n".join([*lines, "", ""]).encode()


def as_html(record):
    """A JSONL record as a plain news page."""
    title = escape(record.get("title") or "")
    date = escape(record.get("date") or "")
    lines = "".join(f"<p>{escape(line)}</p>\n" for line in record["text"].split("\n") if line)
    return (
        f'<!doctype html><html><head><meta charset="utf-8"><title>{title}</title>'
        f'<meta property="article:published_time" content="{date}"></head>'
        f"<body><article><h1>{title}</h1>\n{lines}</article></body></html>"
    )

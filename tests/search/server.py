"""A loopback server whose answer to each request is up to the test."""

import json
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: Message
    json: dict | None
    arrived: float = field(default_factory=time.monotonic)


@dataclass
class Answer:
    body: dict | str | bytes | Iterable[bytes] = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = json.loads(sent) if sent else None
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers, body)
        self.server.requests.append(request)
        answer = self.server.answer
        answer = answer(request) if callable(answer) else answer
        if answer is None:
            return  # hangs up without a word
        body = json.dumps(answer.body) if isinstance(answer.body, dict) else answer.body
        body = body.encode() if isinstance(body, str) else body
        with suppress(OSError):
            self.send_response(answer.status)
            for name, value in answer.headers.items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in [body] if isinstance(body, bytes) else body:
                self.wfile.write(chunk)

    do_POST = do_GET

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.answer = None

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

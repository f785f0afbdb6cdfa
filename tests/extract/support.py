"""Relations, a chat server on loopback, and a user's extractor."""

import json
import re
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files

from adhoc.model.mention import Finding
from adhoc.sql.statements import parse, split_script

_SCRIPT = files("adhoc").joinpath("builtin.sql").read_text(encoding="utf-8")
RELATIONS = {r.name: r for r in (parse(each.text).relation for each in split_script(_SCRIPT))}
ACQUISITION = RELATIONS["acquisition"]


def deals(sentence):
    pattern = r"(?P<acquirer>[A-Z]\w+) has acquired (?P<acquired>[A-Z]\w+)"
    return [match.groupdict() for match in re.finditer(pattern, sentence)]


class Deals:
    version = "1"

    def extract(self, relation, passages):
        return [[Finding(deal, 0.9) for deal in deals(each.sentence)] for each in passages]


@dataclass
class Reply:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


HANG_UP = Reply(None, 0)


def says(content, finish="stop"):
    text = content if isinstance(content, str | None) else json.dumps(content)
    return Reply({"choices": [{"message": {"content": text}, "finish_reason": finish}]})


def fails(status, message="", kind="error", **headers):
    body = {"error": {"message": message, "type": kind, "code": None}}
    return Reply(body, status, {name.replace("_", "-"): value for name, value in headers.items()})


class ChatServer(ThreadingHTTPServer):
    """Gives the replies in `script`, then reads deals as a good model would."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = []
        self.requests = []
        self.gate = None
        self.single_slot = None
        """A lock, for a server that is busy while it reads one request."""
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers, request))
        if self.server.gate:
            self.server.gate.wait(5)
        sentence = json.loads(request["messages"][-1]["content"])["sentence"]
        script = self.server.script
        reply = script.pop(0) if script else says({"facts": deals(sentence)})
        if slot := self.server.single_slot:
            if slot.acquire(blocking=False):
                time.sleep(0.05)
                slot.release()
            else:
                reply = fails(503, "no slot is free")
        if reply is HANG_UP:
            return
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(body), **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass

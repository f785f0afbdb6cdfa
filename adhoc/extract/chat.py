"""A client for any OpenAI-compatible chat server."""

import hashlib
import json
import math
import os
import re
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Any, Self

import httpx
from filelock import FileLock

from adhoc.model.certificates import tls_context
from adhoc.model.errors import AdhocError, UsageError
from adhoc.model.folders import cache_folder
from adhoc.model.hosts import is_loopback
from adhoc.model.settings import Settings
from adhoc.model.waits import retry_after

ATTEMPTS = 4
FIRST_PAUSE = 0.5
LONGEST_PAUSE = 60.0
REPLY_SECONDS = 120.0
REPLY_BYTES = 1 << 20
REPLY_TOKENS = 2048
_BUSY = (408, 429, 502, 503, 504)
_ABOUT_THE_TEXT = (
    "exceed_context_size",  # llama.cpp
    "context_length_exceeded",  # OpenAI
    "content_filter",
    "context length",  # vLLM has no code for it
    "maximum model length",
)
PARAMETERS: Mapping[str, object] = {
    "max_tokens": REPLY_TOKENS,
    "temperature": 0,
    # Thinking would spend the reply's tokens. Servers differ in which of these turns it off.
    "reasoning_effort": "none",
    "chat_template_kwargs": {"enable_thinking": False},
}
"""Each is dropped for a server that refuses it by name."""
ONE_AT_A_TIME_SECONDS = 60.0
"""For how long requests go singly after the server has said that it is busy."""


@dataclass(frozen=True)
class ChatSettings:
    url: str
    model: str
    key: str = field(default="", repr=False)

    @classmethod
    def of(cls, settings: Settings) -> Self:
        url, model = settings.llm_url.strip(), settings.llm_model.strip()
        key = os.environ.get("ADHOC_LLM_KEY", "").strip()
        if not (url and model):
            raise UsageError(
                "the llm extractor needs ADHOC_LLM_URL (such as http://localhost:8080/v1) "
                "and ADHOC_LLM_MODEL, and ADHOC_LLM_KEY if the server asks for a key"
            )
        try:
            parsed = httpx.URL(url)
            is_valid = parsed.scheme in ("http", "https") and bool(parsed.host)
        except (httpx.InvalidURL, UnicodeError):
            is_valid = False
        if not is_valid:
            raise UsageError("ADHOC_LLM_URL must be an address like http://localhost:8080/v1")
        if not (key.isascii() and key.isprintable()):
            raise UsageError("ADHOC_LLM_KEY holds a line break or a character outside ASCII")
        return cls(url, model, key)


class ServerFaultError(AdhocError):
    """The server keeps failing on one request, and may well answer others."""


class Chat:
    """May be used by several threads at once."""

    def __init__(self, settings: ChatSettings) -> None:
        self._settings = settings
        base = httpx.URL(settings.url)
        path = base.path.rstrip("/").removesuffix("/chat/completions")
        self._url = base.copy_with(path=f"{path}/chat/completions")
        self.server = base.netloc.decode()
        """The host and port, without any secret that the address may hold."""
        headers = {"Authorization": f"Bearer {settings.key}"} if settings.key else {}
        try:
            self._client = httpx.Client(
                headers=headers,
                verify=tls_context(),
                timeout=httpx.Timeout(REPLY_SECONDS, connect=10),
                trust_env=not is_loopback(base.host),  # else a proxy would get the text and the key
            )
        except (ValueError, ImportError, OSError, httpx.InvalidURL):
            message = "cannot be asked with the environment's proxy or certificate settings"
            raise self._error(message) from None
        self._parameters = dict(PARAMETERS)
        self._resume_at = 0.0
        self._singly_until = 0.0
        self._side_by_side = 0
        """How many requests are under way without the lock."""
        self._one_ended = threading.Condition()

    def ask(self, instructions: str, text: str, schema: Mapping[str, object]) -> str | None:
        """The model's reply; None if it was cut off, refused or not in the protocol's form."""
        request = {
            "model": self._settings.model,
            "messages": [
                {"role": "system", "content": instructions},
                {"role": "user", "content": text},
            ],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "facts", "strict": True, "schema": schema},
            },
        }
        attempt = 0
        while True:
            time.sleep(max(0.0, self._resume_at - time.monotonic()))
            is_alone = time.monotonic() < self._singly_until
            pause = FIRST_PAUSE * 2**attempt
            try:
                with self._lock() if is_alone else self._beside_others():
                    sent = dict(self._parameters)
                    response, body = self._post({**request, **sent})
            except (httpx.ConnectError, httpx.TimeoutException) as error:
                if is_alone or not isinstance(error, httpx.ReadTimeout):
                    raise self._error(f"does not answer ({error}). Check ADHOC_LLM_URL") from None
                self._singly_until = math.inf  # it may have waited behind our other requests
                continue
            except httpx.HTTPError as error:
                failure: AdhocError = self._error(f"broke off ({error})", ServerFaultError)
            else:
                if response.is_success:
                    return _content(body)
                status, words = response.status_code, _complaint(body)
                if status in (400, 413, 422) and any(sign in words for sign in _ABOUT_THE_TEXT):
                    return None
                if status in (400, 422) and self._drop_refused(sent, words):
                    continue
                failure = self._refusal(status, words)
                pause = retry_after(response.headers.get("retry-after", "")) or pause
                if status in _BUSY:
                    until = time.monotonic() + pause + ONE_AT_A_TIME_SECONDS
                    self._singly_until = max(self._singly_until, until)
            attempt += 1
            if attempt >= ATTEMPTS or pause > LONGEST_PAUSE:
                raise failure
            self._resume_at = max(self._resume_at, time.monotonic() + pause)

    @contextmanager
    def _beside_others(self) -> Iterator[None]:
        with self._one_ended:
            self._side_by_side += 1
        try:
            yield
        finally:
            with self._one_ended:
                self._side_by_side -= 1
                self._one_ended.notify_all()

    def _lock(self) -> AbstractContextManager[object]:
        """A file's lock, since the other workers are asking the same server."""
        with self._one_ended:  # an earlier request of ours may be what keeps the server busy
            self._one_ended.wait_for(lambda: not self._side_by_side)
        name = hashlib.sha256(self.server.encode()).hexdigest()[:16]
        return FileLock(cache_folder() / "locks" / name)

    def _drop_refused(self, sent: Mapping[str, object], words: str) -> bool:
        """Whether the server names parameters that were sent, which are then left out."""
        refused = {name for name in sent if name in words and name != "max_completion_tokens"}
        if "reasoning_effort" in sent and re.search("reasoning|think", words, re.IGNORECASE):
            refused.add("reasoning_effort")
        if "max_tokens" in refused:
            if "max_completion_tokens" not in words:
                return False
            self._parameters["max_completion_tokens"] = REPLY_TOKENS  # OpenAI's newer models
        for name in refused:
            self._parameters.pop(name, None)
        return bool(refused)

    def _post(self, request: Mapping[str, object]) -> tuple[httpx.Response, Any]:
        """The response and its JSON, which is None for a body that is too long or not JSON."""
        deadline, body = time.monotonic() + REPLY_SECONDS, bytearray()
        headers = {"Content-Type": "application/json"}
        with self._client.stream(
            "POST", self._url, content=json.dumps(request), headers=headers
        ) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > REPLY_BYTES:
                    return response, None
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("timed out")
        return response, parse_json(body)

    def _refusal(self, status: int, words: str) -> AdhocError:
        """Raises at once if trying again cannot help; else the error for the last attempt."""
        if status in (401, 403):  # servers quote part of a wrong key, so their words stay out
            raise self._error(f"refused the key (HTTP {status}). Check ADHOC_LLM_KEY")
        if status == 402 or "insufficient_quota" in words:
            raise self._error(f"says that the quota is spent (HTTP {status})")
        if status in _BUSY:
            return self._error(f"stays busy (HTTP {status}): {words}")
        if status >= 500:
            return self._error(f"failed (HTTP {status}): {words}", ServerFaultError)
        raise self._error(
            f"refused the request (HTTP {status}); check ADHOC_LLM_URL and ADHOC_LLM_MODEL: {words}"
        )

    def _error(self, what: str, kind: type[AdhocError] = AdhocError) -> AdhocError:
        if self._settings.key:
            what = what.replace(self._settings.key, "[key]")
        shown = "".join(each if each.isprintable() else " " for each in what[:400])
        return kind(f"the LLM server at {self.server} {shown.rstrip(': ')}")


def parse_json(text: str | bytearray) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _content(body: Any) -> str | None:
    match body:
        case {"choices": [{"finish_reason": "length" | "content_filter"}, *_]}:
            return None
        case {"choices": [{"message": {"content": str(content)}}, *_]}:
            return content
    return None


def _complaint(body: Any) -> str:
    match body:
        case {"error": dict(error)}:
            parts = (error.get(name) for name in ("message", "type", "code"))
            return "; ".join(part for part in parts if isinstance(part, str))
        case {"error": str(message)} | {"message": str(message)}:
            return message
        case {"detail": detail} | {"message": detail}:
            return str(detail)
    return ""

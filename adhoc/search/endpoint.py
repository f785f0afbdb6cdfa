"""Where a service is, and the secrets that must go nowhere else."""

import base64
import html
import json
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from adhoc.model.errors import UsageError
from adhoc.model.hosts import is_loopback

_SECRET_PARAMETER = re.compile("key|token|secret|pass|auth|sig", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Endpoint:
    origin: str
    """Scheme, host and port, without credentials."""
    path: str
    is_loopback: bool
    parameters: dict[str, str] = field(repr=False)
    basic_auth: str | None = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)


def parse_endpoint(service: str, url: str) -> Endpoint:
    try:
        parts = urlsplit(url)
        host, _ = parts.hostname, parts.port  # reading the port checks it
        # An '@' past the host is the end of a password that holds '/', '?' or '#'.
        valid = parts.scheme in ("http", "https") and url.count("@") == parts.netloc.count("@")
    except ValueError:
        host, valid = None, False
    if not (host and valid and url.isprintable()):
        raise UsageError(
            f"the URL for {service} must look like https://[USER:PASSWORD@]HOST[:PORT]/PATH, "
            "with any '/', '?', '#' or '@' in the password percent-encoded"
        )
    parameters = dict(parse_qsl(parts.query))
    secrets = [value for name, value in parameters.items() if _SECRET_PARAMETER.search(name)]
    basic_auth = None
    if parts.username or parts.password:
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        basic_auth = base64.b64encode(f"{user}:{password}".encode()).decode()
        secrets += [f"{user}:{password}", password or user, basic_auth]
    origin = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
    path = parts.path.rstrip("/")
    return Endpoint(origin, path, is_loopback(host), parameters, basic_auth, tuple(secrets))


def read_key(variable: str) -> str | None:
    key = os.environ.get(variable, "").strip()
    if not re.fullmatch(r"[!-~]*", key):
        raise UsageError(f"{variable} holds a space or a character that no key has")
    return key or None


class Redactor:
    """Blanks out secrets, in each spelling that a server is likely to echo."""

    def __init__(self, secrets: Iterable[str]) -> None:
        spellings = {
            spelling
            for secret in secrets
            for spelling in (
                secret,
                quote(secret),
                quote(secret, safe=""),
                html.escape(secret),
                json.dumps(secret)[1:-1],
                json.dumps(secret)[1:-1].replace("/", r"\/"),
            )
        }
        self._spellings = sorted(spellings, key=len, reverse=True)

    def message(self, text: str) -> str:
        return _blank(text, self._spellings)

    def content(self, text: str) -> str:
        """Spares a password such as 'admin', since blanking an everyday word falsifies pages."""
        return _blank(text, (s for s in self._spellings if len(s) >= (16 if s.isalpha() else 8)))


def _blank(text: str, secrets: Iterable[str]) -> str:
    for secret in secrets:
        text = text.replace(secret, "***")
    return text

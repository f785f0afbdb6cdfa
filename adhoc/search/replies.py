"""Reading what a search service sent. A reply of the wrong shape raises one of MALFORMED."""

import html
import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import Any

from adhoc.search.protocol import Hit, Results, SearchError

MALFORMED = (LookupError, TypeError, ValueError, AttributeError)
BACK_OFF = 5.0
"""Seconds to wait when a busy service does not say how long."""
_COMPLAINTS = (
    ("error", "info"),
    ("error", "message"),
    ("error", "reason"),
    ("error",),
    ("errorMessage",),
    ("detail", "error"),
    ("detail",),
    ("message",),
)


@dataclass(frozen=True)
class Reply:
    status: int
    text: str
    retry_after: float | None = None

    @cached_property
    def json(self) -> dict[str, Any] | None:
        """None unless the reply is a JSON object."""
        try:
            data = json.loads(self.text, strict=False)
        except (ValueError, RecursionError):
            return None
        return data if isinstance(data, dict) else None

    def find(self, *path: str) -> Any:
        """The value at a path of keys, or None."""
        value: Any = self.json
        for key in path:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    @property
    def complaint(self) -> str:
        """The service's own words for what went wrong."""
        if self.json is None:
            return plain_text(self.text)
        return str(next(filter(None, (self.find(*path) for path in _COMPLAINTS)), ""))

    @property
    def is_complaint(self) -> bool:
        """Some services fail with HTTP 200. A "message" that stands beside results is a notice."""
        fields = self.json or {}
        others = (value for key, value in fields.items() if key not in ("message", "detail"))
        has_results = any(isinstance(value, list | dict) for value in others)
        is_error = bool(fields.get("error") or fields.get("errorMessage"))
        return is_error or (bool(self.complaint) and not has_results)

    def rate_limited(self, wait: float = BACK_OFF) -> SearchError:
        wait = wait if self.retry_after is None else self.retry_after
        return SearchError(f"rate limited for {wait:.0f} s: {self.complaint}", retry_after=wait)

    def quota_spent(self, advice: str = "", wait: float | None = None) -> SearchError:
        message = f"the quota is spent{advice}: {self.complaint}"
        return SearchError(message, final=wait is None, retry_after=wait)


def plain_text(markup: str) -> str:
    """The text of a snippet or an error page."""
    return " ".join(html.unescape(re.sub(r"<[^<>]*>", "", markup)).split())


def text_of(value: object) -> str:
    """A text field that may be missing or null."""
    if not isinstance(value, str | None):
        raise TypeError(f"{type(value).__name__} in place of text")
    return value or ""


def count_of(value: object) -> int | None:
    return value if type(value) is int and value >= 0 else None


def date_of(value: object) -> date | None:
    """An ISO or HTTP date. A hit is still good without one, so anything else is None."""
    if isinstance(value, str):
        for parse in (datetime.fromisoformat, parsedate_to_datetime):
            with suppress(ValueError, OverflowError):
                return parse(value).date()
    return None


def read_results(
    items: object,
    to_hit: Callable[[Any], Hit],
    cursor: int | None = None,
    total: int | None = None,
    warning: str | None = None,
) -> Results:
    """One odd item costs that item alone. An empty page is the last."""
    if not isinstance(items, list):
        raise TypeError("no list of results")
    hits: dict[str, Hit] = {}
    readable = 0
    for item in items:
        with suppress(*MALFORMED):
            if (hit := to_hit(item)).url:
                hits.setdefault(hit.url, hit)
                readable += 1
    if items and not readable:
        raise ValueError("none of the results has the documented fields")
    if readable < len(items):
        warning = "; ".join(
            filter(None, (warning, f"{len(items) - readable} unreadable result(s)"))
        )
    return Results(tuple(hits.values()), str(cursor) if items and cursor else None, total, warning)

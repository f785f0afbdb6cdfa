"""Lengths of time, as WITHIN and --within take them."""

import re

from adhoc.model.errors import AdhocError

_SECONDS = {"ms": 0.001, "s": 1.0, "m": 60.0, "h": 3600.0}
_DURATION = re.compile(r"([0-9]+(?:\.[0-9]*)?|\.[0-9]+)\s*(ms|s|m|h)")
MAX_HOURS = 720


def parse_duration(text: str) -> float:
    """The seconds in `500ms`, `30s`, `1.5m` or `2h`."""
    match = _DURATION.fullmatch(text.strip().lower())
    if not match:
        raise AdhocError(
            f"{text[:40]!r} is not a duration: write a number and one of ms, s, m or h, like 30s"
        )
    seconds = float(match[1]) * _SECONDS[match[2]]
    if seconds > MAX_HOURS * _SECONDS["h"]:
        raise AdhocError(f"{text[:40]!r} is too long a duration: the limit is {MAX_HOURS}h")
    return seconds

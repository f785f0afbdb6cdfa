"""A publication date, as a file or a page's metadata writes it."""

import re
from datetime import UTC, date, datetime

WRITTEN_DATE = r"[A-Z][a-z]{2,8} \d\d?, ?\d{4}"
_YEAR_FIRST = re.compile(r"\s*(\d{4})([-/.]?)(\d\d?)\2(\d\d?)(?!\d)")
_YEAR_LAST = re.compile(r"\s*\d\d?([-/.])\d\d?\1\d\d")
_UNIX_TIME = re.compile(r"(\d{9,10})(?:\d{3})?")  # Seconds, or milliseconds as pandas writes.
_LONGEST = 80


def is_ambiguous(text: str) -> bool:
    """Whether it names a day in digits, but does not tell the day from the month."""
    return bool(_YEAR_LAST.match(text)) and read_date(text) is None


def read_date(text: str) -> date | None:
    """None unless the text names one day beyond doubt: 01/02/2024 does not."""
    try:
        if stamp := _UNIX_TIME.fullmatch(text):
            return datetime.fromtimestamp(int(stamp[1]), UTC).date()
        found = _YEAR_FIRST.match(text)
        if found and (found[2] or len(found[0].strip()) == len("20240131")):
            return date(int(found[1]), int(found[3]), int(found[4]))
        if not 0 < len(text) <= _LONGEST:
            return None
        from dateutil.parser import parse

        dotted = bool((digits := _YEAR_LAST.match(text)) and digits[1] == ".")  # Always day first.
        # What the text leaves open makes the two readings differ.
        one = parse(text, default=datetime(2000, 1, 1), dayfirst=True, ignoretz=True)
        other = parse(text, default=datetime(2004, 3, 2), dayfirst=dotted, ignoretz=True)
    except (ValueError, ArithmeticError):
        return None
    return one.date() if one.date() == other.date() else None

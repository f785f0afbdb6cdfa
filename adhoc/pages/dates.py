"""A publication date, as a file or a page's metadata writes it."""

import re
from datetime import date, datetime

_YEAR_FIRST = re.compile(r"\s*(\d{4})([-/.]?)(\d\d?)\2(\d\d?)(?!\d)")
_LONGEST = 80


def read_date(text: str) -> date | None:
    """None unless the text names one day beyond doubt: 01/02/2024 does not."""
    try:
        found = _YEAR_FIRST.match(text)
        if found and (found[2] or len(found[0].strip()) == len("20240131")):
            return date(int(found[1]), int(found[3]), int(found[4]))
        if not 0 < len(text) <= _LONGEST:
            return None
        from dateutil.parser import parse

        # What the text leaves open makes the two readings differ.
        one = parse(text, default=datetime(2000, 1, 1), dayfirst=True, ignoretz=True)
        other = parse(text, default=datetime(2004, 3, 2), dayfirst=False, ignoretz=True)
    except (ValueError, ArithmeticError):
        return None
    return one.date() if one.date() == other.date() else None

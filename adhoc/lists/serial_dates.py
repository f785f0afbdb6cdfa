"""Dates that have lost their format in a spreadsheet, and stand as a count of days: 45376."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta

from adhoc.lists.cells import Cell
from adhoc.lists.column_types import is_day, is_placeholder
from adhoc.lists.headings import heading_words

_DATE_HEADING = re.compile(r"(?<!to )\b(?:dates?|dob|birthday|deadline|fecha|timestamp)\b|datum\b")
_EVENT_HEADING = re.compile(
    r"(?:last |deal |contract )?(?:acquired|added|announced|closed|completed|contact(?:ed)?|created"
    r"|filed|founded|joined|listed|modified|published|signed|started|updated|day|start|end|expiry"
    r"|expires|when|as of|\w+ed (?:on|at)|(?:\w+ )?(?:since|until))"
)
_ANY_DAY = range(2_200, 73_051)  # 1906 to 2099. A smaller number may be a year.
_RECENT_DAY = range(32_874, 51_136)  # 1990 to 2039


def with_serial_dates(heading: str, cells: Sequence[Cell], epoch: datetime) -> Sequence[Cell]:
    """Such a number is a date only where its heading, or a date in the same column, says so."""
    words = " ".join(heading_words(heading))
    filled = [cell for cell in dict.fromkeys(cells) if cell is not None]
    if _DATE_HEADING.search(words) or any(map(is_day, filled[:20])):
        span = _ANY_DAY
    elif _EVENT_HEADING.fullmatch(words):
        span = _RECENT_DAY
    else:
        return cells
    moments: dict[Cell, Cell] = {}
    for cell in filled:
        if re.fullmatch(r"[1-9][0-9]{3,4}(?:[.,][0-9]+)?", text := str(cell)):
            days = float(text.replace(",", "."))
            if int(days) not in span:
                return cells
            moments[cell] = epoch + timedelta(seconds=round(days * 86_400))
        elif not (is_day(cell) or is_placeholder(cell)):
            return cells
    return [moments.get(cell, cell) for cell in cells]

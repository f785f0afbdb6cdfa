"""The year or part of a year that a table's row or column stands for."""

import re
from functools import lru_cache

from adhoc.pages.content import Cells
from adhoc.values.narrative import MONTH

_DATE = re.compile(
    rf"(?<!\d)(?P<day>(?:\d\d? )?{MONTH}\.? (?:\d\d?,? )?|\d\d?[./]\d\d?[./])?"
    r"(?P<year>(?:19|20)\d\d)(?:(?P<iso>-\d\d-\d\d)|[/–-](?P<next>(?:20)?\d\d))?(?!\d)"
    r"|\bfy ?'?(?P<short>\d\d)(?!\d)",
    re.IGNORECASE,
)
_PART = re.compile(
    r"\b(?:[qh][1-4]|[1-4][qh]|9m|(?:three|six|nine|[369]) months|(?:\w+ )?(?:quarter|half))s?\b"
)
_PARTS = {
    **{f"{n}{kind}": f"{kind}{n}" for n in "1234" for kind in "qh"},
    **{
        f"{word} {kind}": f"{kind[0]}{n}"
        for n, word in enumerate(("first", "second", "third", "fourth"), 1)
        for kind in ("quarter", "half")
    },
    "9m": "nine months",
}
_WHOLE_YEAR = re.compile(r"\b(?:years?|fiscal|fy|(?:12|twelve) months|5[23] weeks)\b")
_FILLER = re.compile(
    r"\b(?:for|the|as|of|at|end(?:ed|ing)?|full|financial|cy|a|actual|audited|unaudited|restated)\b"
)


@lru_cache(maxsize=4096)
def period_cells(text: str) -> Cells:
    """A "Year" and a "Period". Empty if the text says more, as "2025E" and "Asia 2023" do."""
    found = _DATE.search(text) if len(text) < 100 else None
    if not found:
        return ()
    rest = f"{text[: found.start()]} {text[found.end() :]}".lower()
    part = _PART.search(rest)
    if re.search(r"\w", _FILLER.sub("", _WHOLE_YEAR.sub("", _PART.sub("", rest)))):
        return ()
    year = f"20{found['short']}" if found["short"] else found[0]
    if found["next"]:  # 2023/24 is called by the year in which it ends.
        year = str(int(found["year"]) + 1)
        if not year.endswith(found["next"]):
            return ()
    if part:
        return ("Year", year), ("Period", _PARTS.get(part[0], part[0]))
    is_day = (found["day"] or found["iso"]) and not _WHOLE_YEAR.search(rest)
    return ("Year", year), ("Period", "not stated" if is_day else "year")

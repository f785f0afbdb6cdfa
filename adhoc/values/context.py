"""What the text ahead of a sentence says about the values in it."""

import re
from bisect import bisect_right
from dataclasses import dataclass, replace
from functools import lru_cache

from adhoc.model.page import Page
from adhoc.values.narrative import MONTH, PRESENT_TIME, YEAR, ToldTime, Weight, time_after
from adhoc.values.scales import Scale, stated_scale

_PARAGRAPH_REACH = 1_200
_HEADING_REACH = 6_000
_OPENING = 500
_SHORT_LINE = re.compile(r"(?m)(?:^|(?<=\f))[^\n\f]{1,60}(?<![.!?\"”,;])(?=[\n\f])")
_YEAR_HEADING = re.compile(
    rf"\W*(?:(?:[^\W\d]+ ){{0,2}}(?P<last>{YEAR})\W*|(?P<first>{YEAR})(?:\W*|: \D*| [^\W\d]+))"
)
_SCALE_STATEMENT = re.compile(
    r"\([^()\n]{0,50}\bin (?:\S{1,4} )?(?:thousand|million|billion|crore|lakh)s?\b[^()\n]{0,90}\)"
    r"|\((?:\S{1,4} ?)?(?:thousands|millions?|billions?|['’]?000s?)(?: of [\w. ]{1,30})?\)"
    r"|(?:\b(?:amounts|figures|dollars|euros|pounds)|[$€£])(?: \w+){0,4}? in "
    r"(?:(?:\S{1,4} )?(?:thousands?|millions?|billions?)\b|(?-i:[KTM][A-Z]{3}\b))"
    r"(?! of (?:[a-z]+ )?(?!dollars|euros|pounds|yen)[a-z]+s\b)[^()\n]{0,40}",
    re.IGNORECASE,
)
_SCALE_HINT = re.compile(r"illion|housand|rore|akh|ILLION|HOUSAND|000s?\)|in [KTM][A-Z]{3}\b")
_SCALED_AMOUNT = re.compile(r"\d (?:million|billion)\b")


@dataclass(frozen=True, slots=True)
class TextContext:
    told: ToldTime | None = None
    """The time that the text is telling of, from a heading or the earlier sentences."""
    scale: Scale | None = None
    """Stated once, for the amounts of money that have none of their own."""
    scales_counts: bool = False
    """The scale holds for whole numbers too, as in a table's row."""
    opening: str = ""
    """The page's title and first words."""

    @property
    def year(self) -> int | None:
        return self.told.year if self.told else None

    @property
    def is_news(self) -> bool:
        return PRESENT_TIME.search(self.opening) is not None


NO_CONTEXT = TextContext()


def context_at(page: Page, position: int) -> TextContext:
    """For the sentence that starts at a position. The page is searched once, for all of them."""
    text = page.text
    scales = _scales(text)
    index = bisect_right(scales, position, key=lambda change: change[0])
    return TextContext(
        _time_at(text, position),
        scales[index - 1][1] if index else None,
        opening=f"{page.title}\n{text[:_OPENING]}",
    )


def scale_in(sentence: str) -> Scale | None:
    """The scale that a sentence states for its own numbers: "Sales (in millions) were $412"."""
    match = _SCALE_STATEMENT.search(sentence)
    return stated_scale(match[0]) if match else None


def _time_at(text: str, position: int) -> ToldTime | None:
    headings = _headings(text)
    index = bisect_right(headings, position, key=lambda heading: heading[0])
    heading_end, year = headings[index - 1] if index else (0, None)
    told = None
    if year and position - heading_end < _HEADING_REACH:
        told = ToldTime(year, weight=Weight.HEADING)
    earlier, _, paragraph = text[
        max(heading_end, position - _PARAGRAPH_REACH) : position
    ].rpartition("\n")
    # The last paragraph's time is good for "that year", but not for a bare month.
    if not told and (last := time_after(earlier.rstrip().rpartition("\n")[2])):
        told = replace(last, weight=min(last.weight, Weight.FADED))
    return time_after(paragraph, told)


@lru_cache(maxsize=32)
def _headings(text: str) -> list[tuple[int, int | None]]:
    """Where each heading ends, with its year if it is one."""
    headings: list[tuple[int, int | None]] = []
    for line in _SHORT_LINE.finditer(text):
        if re.search(rf"(?i)\b{MONTH}\b|©|copyright", line[0]):  # a byline, or an entry in a list
            continue
        if match := _YEAR_HEADING.fullmatch(line[0]):
            headings.append((line.end(), int(match["last"] or match["first"])))
        elif len(line[0].split()) <= 4:
            headings.append((line.end(), None))
    return headings


@lru_cache(maxsize=32)
def _scales(text: str) -> list[tuple[int, Scale | None]]:
    """Where each stated scale starts and stops to hold.

    It holds until the next one, or until the text spells out a "million" again, which shows that
    the scale was only a table's.
    """
    changes: list[tuple[int, Scale | None]] = []
    done = 0
    for hint in _SCALE_HINT.finditer(text):
        if hint.start() < done:
            continue
        if _SCALED_AMOUNT.match(text, max(0, hint.start() - 3)):
            if changes and changes[-1][1]:
                changes.append((max(changes[-1][0], text.rfind("\n", 0, hint.start())), None))
        elif match := _SCALE_STATEMENT.search(text, max(done, hint.start() - 70), hint.end() + 100):
            changes.append((done := match.end(), stated_scale(match[0])))
    return changes

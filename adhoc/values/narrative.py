"""Follows the time that a text is telling of, from one date in it to the next."""

import re
from bisect import bisect_right
from dataclasses import dataclass, replace
from enum import IntEnum

from adhoc.values.numbers import parse_integer
from adhoc.values.sentences import sentence_ends

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
YEAR = r"(?<![\d$€£])(?<!\d[.,])(?:1\d|20)\d\d(?!\w|[.,]\d|['’]s)"
STEP = (
    r"(?:(?:the )?(?P<way>following|previous|prior|preceding)|the (?P<next>next)"
    r"|that same|the same|that) (?P<unit>year|month)"
    r"|(?P<count>\w+) (?P<units>year|month)s? (?P<later>later|earlier|before|after)(?! (?:the|its))"
)
"""A move from the time last told of: "the next year", "that month", "two years later"."""
PRESENT_TIME = re.compile(
    rf"\b(?:today|yesterday|(?:last|this) (?:week|month|year)"
    rf"|(?:{'|'.join(WEEKDAYS)})(?!,? (?:\d|{MONTH}\b)))\b",
    re.IGNORECASE,
)
"""Words that count from the day of writing, as news does."""

_CAPITAL_MONTH = rf"(?=(?-i:[A-Z])){MONTH}\b\.?"
_TIME = re.compile(
    rf"(?:\b(?P<month>{_CAPITAL_MONTH})(?: \d\d?(?:st|nd|rd|th)?)?,? (?:of )?)?"
    rf"(?P<year>(?=1[6-9]|20){YEAR})"
    rf"|\b(?:in|on|by|that|(?P<following>the following|the next)|early|late|mid)[ -](?:\d\d? )?"
    rf"(?P<bare>{_CAPITAL_MONTH})(?!(?: \d\d?\w*)?,? (?:of )?{YEAR})"
    rf"|\b(?:{STEP})\b|(?P<present>{PRESENT_TIME.pattern})",
    re.IGNORECASE,
)
_DATING = (
    r"(?:in|on|by|during|from)(?: (?:the|early|late|end|of|spring|summer|autumn|fall|\d\d?\w*))*"
)
_DATES_EVENT = re.compile(rf"(?i)\b(?!from){_DATING}(?: mid-| )$")
_OPENS_SENTENCE = re.compile(rf"(?i)\W*(?:\w+,? )?{_DATING}(?: mid-| )|\W*")
_ASIDE = re.compile(
    r"(?i)(?:\b(?:which|who|whose|whom|since|after|than|compared|(?:up|down) from)\b"
    r"|(?:^|, )(?:co-?)?(?:founded|established|formed|created|launched|born|started|acquired)\b)"
    r"(?:[^,;]|, (?=(?-i:[A-Z][\w.]*(?: [A-Z][\w.]*)?), \w+ $))*$|\([^)]*$"
)
_ORIGIN = re.compile(r"(?i)\b(?:founded|established|incorporated|formed|born)\b")


class Weight(IntEnum):
    """How firmly a date sets the time for what follows it."""

    ASIDE = 0  # "Vantor, founded in 1962, ..."
    FADED = 1  # it was firmer, but an aside, a sentence or a paragraph's end has come between
    EVENT = 2  # "Vantor listed its shares in 2011."
    SCENE = 3  # "In 2011, ..." or "... in June 2011."
    HEADING = 4


@dataclass(frozen=True, slots=True)
class ToldTime:
    year: int
    month: int | None = None
    weight: Weight = Weight.EVENT

    def moved(self, step: re.Match[str]) -> "ToldTime | None":
        """After a match of STEP. None if that needs a month or a count that is not known."""
        count: int | None = 0
        if step["count"]:
            count = 1 if step["count"].lower() == "a" else parse_integer(step["count"])
        elif step["way"] or step["next"]:
            count = 1
        if count is None:
            return None
        word = (step["way"] or step["later"] or "").lower()
        count *= -1 if word in ("previous", "prior", "preceding", "earlier", "before") else 1
        if (step["unit"] or step["units"]).lower() == "year":
            return replace(self, year=self.year + count, month=None if count else self.month)
        if self.month is None:
            return None
        year, month = divmod(self.year * 12 + self.month - 1 + count, 12)
        return replace(self, year=year, month=month + 1)


def month_number(name: str) -> int:
    return MONTHS.index(name[:3].casefold()) + 1


def time_after(text: str, told: ToldTime | None = None) -> ToldTime | None:
    """The time that is being told of where a text ends, given the time at its start."""
    starts = _sentence_starts(text)
    dated_sentence = 0
    for match in _TIME.finditer(text):
        sentence = bisect_right(starts, match.start())
        lead = text[starts[sentence - 1] : match.start()]
        if match["year"]:
            if (dated := _at_year(told, lead, match, sentence == dated_sentence)) is not told:
                told, dated_sentence = dated, sentence
        elif told is None or (told.weight is Weight.HEADING and not match["bare"]):
            continue
        elif match["present"]:
            told = None
        elif not _ASIDE.search(lead):
            told = _at_month(told, match) if match["bare"] else told.moved(match)
            dated_sentence = sentence
    if told and told.weight is Weight.EVENT and 0 < dated_sentence < len(starts) - 1:
        return replace(told, weight=Weight.FADED)
    return told


def _sentence_starts(text: str) -> list[int]:
    """The text is cut off before a date, so a digit stands for what follows."""
    starts, offset = [], 0
    for line in f"{text}0".split("\n"):
        starts += [offset + start for start in (0, *sentence_ends(line)[:-1])]
        offset += len(line) + 1
    return starts


def _at_year(
    told: ToldTime | None, lead: str, match: re.Match[str], in_same_sentence: bool
) -> ToldTime | None:
    year, weight = int(match["year"]), _weight(lead, match)
    if weight is None:
        return told
    if told and told.weight > Weight.ASIDE:
        is_held = in_same_sentence or told.weight is Weight.HEADING
        looks_back = in_same_sentence and told.weight >= Weight.SCENE and year < told.year
        if looks_back or (weight is Weight.ASIDE and (is_held or year == told.year)):
            return told
        weight = max(weight, told.weight if year == told.year else Weight.FADED)
    return ToldTime(year, month_number(match["month"]) if match["month"] else None, weight)


def _at_month(told: ToldTime, match: re.Match[str]) -> ToldTime | None:
    month = month_number(match["bare"])
    if match["following"]:
        return replace(told, year=told.year + (month <= (told.month or 12)), month=month)
    if re.match(r"(?i)that", match[0]) or re.match(r"(?: \d+)? of th", match.string[match.end() :]):
        return replace(told, month=month)
    is_onward = told.weight >= Weight.SCENE and month >= (told.month or 1)
    return replace(told, month=month) if is_onward or told.weight is Weight.HEADING else None


def _weight(lead: str, match: re.Match[str]) -> Weight | None:
    """None for a number that dates nothing, as in "2000 shops" or "Vision 2030"."""
    rest = match.string[match.end() :]
    if _OPENS_SENTENCE.fullmatch(lead) and (lead.strip() or re.match(r"\s*[:–—-]", rest)):
        return Weight.SCENE
    if not match["month"] and not _DATES_EVENT.search(lead):
        return (
            Weight.ASIDE
            if re.search(r"(?i)(?:\b(?:since|from|until|of|its|the)|['’]s) $", lead)
            else None
        )
    if _ASIDE.search(lead):
        return Weight.ASIDE
    if match["month"]:
        return Weight.SCENE
    return Weight.ASIDE if _ORIGIN.search(lead) else Weight.EVENT

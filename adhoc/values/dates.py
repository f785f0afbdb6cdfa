"""Dates as prose writes them, resolved against their page's date or the time told of."""

import calendar
import re
from dataclasses import dataclass
from datetime import date, timedelta

from adhoc.values.context import NO_CONTEXT, TextContext
from adhoc.values.narrative import (
    MONTH,
    PRESENT_TIME,
    STEP,
    WEEKDAYS,
    YEAR,
    ToldTime,
    Weight,
    month_number,
    time_after,
)
from adhoc.values.numbers import QuotedSpan, parse_integer

_ORDINALS = ("first", "second", "third", "fourth")
_DAYS_AWAY = {"today": 0, "tonight": 0, "yesterday": -1, "last night": -1, "tomorrow": 1}
_STEPS = {"last": -1, "this": 0, "next": 1}

_MONTH = f"(?P<month>{MONTH})"
DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_WHICH = "(?P<which>last|this|next)"
_IN_YEAR = (
    rf"(?: (?:of |in )?(?:(?P<year>{YEAR})|(?P<which_year>last|this|next) year|(?P<step>{STEP})))"
)
_WEEKDAY = f"(?P<weekday>{'|'.join(WEEKDAYS)})"
_CALENDAR_DATES = (
    rf"(?:{_WEEKDAY} )?(?:(?:{_WHICH}|(?P<told>that|following|the next)) )?{_MONTH}"
    rf"(?: (?:the )?{DAY})?{_IN_YEAR}?",
    rf"(?:{_WEEKDAY} )?(?:the )?{DAY}[ -](?:of )?{_MONTH}{_IN_YEAR}?",
)
_FILLER = re.compile(
    r"^(?:(?:on|in|at|as of|as at|during|effective|dated|since|by|for|early|earlier|late|later|mid"
    r"|the(?! next| same)|about|(?:end|start|beginning|middle) of|year[ -]end)[ -])+"
    r"|(?: (?:morning|afternoon|evening))$"
)
# What a span such as "October" may have left out.
_LEFT_OUT_BEFORE = re.compile(
    r"(?:(?<!said )\bthat|\bthe (?:following|next|same)|\blast|\bnext|\bthis|\bthe) $"
)
_LEFT_OUT_AFTER = re.compile(
    rf" (?:of )?(?:{YEAR}(?! [a-z]+s\b(?<!\bwas)(?<!\bits)(?<!\bas))|(?:last|this|next) year"
    r"|(?:that|that same|the (?:same|following|next|previous)) year)"
)
_FUTURE = re.compile(
    r"\b(?:will|shall|would|expect(?:s|ed)?|plans?|planned|scheduled|due|set to|slated|is to|are to"
    r"|intends?|upcoming)\b(?!.*\b(?:said|says|announced|reported|told)\b)"
)
_PRESENT_TENSE = re.compile(rf"\b(?:will|ha(?:s|ve) (?:been|\w+ed))\b|{PRESENT_TIME.pattern}", re.I)
_DAYS_LATER = re.compile(
    r"(?:following|the next|the same|that|that same) (?:day|week)"
    r"|(?:(?:a|one|two|three|four|five|six|a few|several) )?(?:days?|weeks?) later"
)
_DECEMBER = 12
_TOO_CLOSE = timedelta(days=45)
"""A date without year or tense that is this soon after the page's may be either year's."""


@dataclass(frozen=True, slots=True)
class Dated:
    first_day: date
    precision: str
    """`day`, `month` or `year`: the finest unit that is sure."""


@dataclass(frozen=True, slots=True)
class _Setting:
    """What a date that is not complete can be counted from."""

    published: date | None
    told: ToldTime | None
    quote: str
    is_future: bool
    is_news: bool


def parse_date(
    text: str, quote: str, published: date | None, context: TextContext = NO_CONTEXT
) -> Dated | None:
    """None when the text is no date, could be two, or counts from a date that is not known."""
    span = QuotedSpan.of(text, quote)
    lead = span.line[: span.start]
    plain, before = plain_words(text), f"{plain_words(lead[-120:])} "
    after = plain_words(span.line[span.end :])
    left, right = _LEFT_OUT_BEFORE.search(before), _LEFT_OUT_AFTER.match(f" {after}")
    if re.search(rf"\b{MONTH}\b|quarter|half", plain) and not re.search(rf"{YEAR}|year", plain):
        plain += right[0] if right else ""
    if left and re.match(rf"(?:{MONTH}|next|same)\b", plain) and not re.search(YEAR, plain):
        plain = left[0] + plain
    setting = _Setting(
        published,
        time_after(lead, context.told),
        quote,
        is_future=_FUTURE.search(before) is not None,
        is_news=context.is_news,
    )
    plain = without_filler(plain)
    try:
        for pattern in _CALENDAR_DATES:
            if match := re.fullmatch(pattern, plain):
                return _calendar_date(match, setting)
        return (
            _numeric_date(plain)
            or _part_of_year(plain, setting)
            or _counted_from_told(plain, setting.told)
            or _counted_from_page(plain, setting)
        )
    except (ValueError, OverflowError):  # February 30
        return None


def plain_words(text: str) -> str:
    return " ".join(re.sub(r"[,()]|(?<!\d)\.|\.(?!\d)", " ", text.lower()).split())


def without_filler(text: str) -> str:
    """Gives "march" for "at the end of March"."""
    return _FILLER.sub("", plain_words(text))


def _has_year(match: re.Match[str]) -> bool:
    return any(match[name] for name in ("year", "which_year", "step"))


def _named_year(match: re.Match[str], setting: _Setting) -> int | None:
    if match["step"]:
        moved = setting.told and setting.told.moved(match)
        return moved.year if moved else None
    if match["which_year"] and setting.published:
        return setting.published.year + _STEPS[match["which_year"]]
    return int(match["year"]) if match["year"] else None


def _calendar_date(match: re.Match[str], setting: _Setting) -> Dated | None:
    parts, told = match.groupdict(), setting.told
    month, day = month_number(match["month"]), int(match["day"]) if match["day"] else None
    if _has_year(match):
        year = _named_year(match, setting)
    elif parts.get("told"):
        if told is None:
            return None
        year = told.year + (parts["told"] != "that" and month <= (told.month or 12))
    elif parts.get("which"):
        year = _year_by_page(month, day, parts["which"], setting)
    else:
        year = _year_of_bare_month(month, day, setting)
    if not year:
        return None
    return Dated(date(year, month, 1 if day is None else day), "day" if match["day"] else "month")


def _year_of_bare_month(month: int, day: int | None, setting: _Setting) -> int | None:
    """History goes on in the year that it is telling of, and news counts from the page's date."""
    told, published = setting.told, setting.published
    if re.search(r"(?i)\b(?:born|birthday)\b", setting.quote):
        return None
    by_page = _year_by_page(month, day, None, setting)
    if not told or told.weight is Weight.ASIDE or (published and told.year > published.year):
        return by_page
    if told.weight is Weight.HEADING:
        return None if setting.is_future else told.year
    if setting.is_future or _PRESENT_TENSE.search(setting.quote) or by_page == told.year:
        return by_page
    if published and told.weight < Weight.SCENE:
        return by_page if setting.is_news and str(told.year) not in setting.quote else None
    is_onward = month >= (told.month or 1) and told.weight > Weight.FADED
    return told.year if is_onward and (told.month or not setting.is_news) else None


def _year_by_page(month: int, day: int | None, which: str | None, setting: _Setting) -> int | None:
    if setting.published is None:
        return None
    now = setting.published if day else setting.published.replace(day=1)
    this_year = date(now.year, month, 1) + timedelta((day or 1) - 1)
    if which == "this":
        return now.year
    if which:
        return now.year + (this_year <= now) if which == "next" else now.year - (this_year >= now)
    is_other_year = this_year < now if setting.is_future else this_year > now
    if is_other_year and abs(this_year - now) <= _TOO_CLOSE:
        return None
    return now.year + is_other_year * (1 if setting.is_future else -1)


def _numeric_date(text: str) -> Dated | None:
    if match := re.fullmatch(rf"({YEAR})[-/](\d\d?)[-/](\d\d?)", text):
        return Dated(date(*map(int, match.groups())), "day")
    if match := re.fullmatch(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})", text):
        month, day = sorted(map(int, match.groups()[:2]))
        return Dated(date(int(match[3]), month, day), "day") if day > 12 or day == month else None
    return None


def _part_of_year(text: str, setting: _Setting) -> Dated | None:
    """A year, or the first day of its quarter or half; only the year is sure."""
    if re.fullmatch(rf"(?:(?:spring|summer|fall|autumn|year) (?:of )?)?{YEAR}", text):
        return Dated(date(int(text[-4:]), 1, 1), "year")
    part = rf"(?P<short>q[1-4]|h[12])|(?P<nth>{'|'.join(_ORDINALS)})[ -](?P<part>quarter|half)"
    match = re.fullmatch(f"(?:{part}){_IN_YEAR}", text)
    if not match or not (year := _named_year(match, setting)):
        return None
    index = int(match["short"][1]) - 1 if match["short"] else _ORDINALS.index(match["nth"])
    months = 3 if (match["short"] or match["part"]).startswith("q") else 6
    return Dated(date(year, 1 + index * months, 1), "year")


def _counted_from_told(text: str, told: ToldTime | None) -> Dated | None:
    if told and re.fullmatch("that (?:spring|summer|fall|autumn)", text):
        return Dated(date(told.year, 1, 1), "year")
    # The day that was told of is not kept, so a few days on may be in the next month.
    if told and told.month and told.month < _DECEMBER and _DAYS_LATER.fullmatch(text):
        return Dated(date(told.year, 1, 1), "year")
    match = re.fullmatch(STEP, text)
    if not (match and told and (moved := told.moved(match))):
        return None
    if (match["unit"] or match["units"]) == "year":
        return Dated(date(moved.year, 1, 1), "year")
    return Dated(date(moved.year, moved.month or 1, 1), "month")


def _counted_from_page(text: str, setting: _Setting) -> Dated | None:
    published, told = setting.published, setting.told
    if not published or (told and told.weight is Weight.HEADING and told.year < published.year - 1):
        return None
    if match := re.fullmatch(r"(\w+) (year|month)s? ago", text):
        if (count := 1 if match[1] == "a" else parse_integer(match[1])) is None:
            return None
        return _shifted(published, -count, match[2])
    if text in _DAYS_AWAY:
        return Dated(published + timedelta(_DAYS_AWAY[text]), "day")
    if match := re.fullmatch(f"(?:{_WHICH} )?{_WEEKDAY}(?: night)?", text):
        ahead = (WEEKDAYS.index(match["weekday"]) - published.weekday()) % 7
        if match["which"] == "next":  # this week's or the next one's: speakers differ
            return None
        if match["which"] == "last" or (ahead and not setting.is_future):
            ahead -= 7
        return Dated(published + timedelta(ahead), "day")
    if not (match := re.fullmatch(f"{_WHICH} (?P<unit>week|month|year)", text)):
        return None
    step = _STEPS[match["which"]]
    if match["unit"] != "week":
        return _shifted(published, step, match["unit"])
    monday = published + timedelta(7 * step - published.weekday())
    in_one_month = monday.day + 6 <= calendar.monthrange(monday.year, monday.month)[1]
    return Dated(monday.replace(day=1), "month") if in_one_month else None


def _shifted(day: date, count: int, unit: str) -> Dated:
    if unit == "year":
        return Dated(date(day.year + count, 1, 1), "year")
    year, month = divmod(day.year * 12 + day.month - 1 + count, 12)
    return Dated(date(year, month + 1, 1), "month")

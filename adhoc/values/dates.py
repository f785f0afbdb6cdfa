"""Dates as prose writes them, resolved against the date of their page."""

import calendar
import re
from dataclasses import dataclass
from datetime import date, timedelta

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_ORDINALS = ("first", "second", "third", "fourth")
_DAYS_AWAY = {"today": 0, "tonight": 0, "yesterday": -1, "last night": -1, "tomorrow": 1}
_STEPS = {"last": -1, "this": 0, "next": 1}

_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?<![\d$€£])(?<!\d[.,])(?:1\d|20)\d\d(?!\w|[.,]\d|['’]s)"
_WHICH = "(?P<which>last|this|next)"
_IN_YEAR = rf"(?: (?:of |in )?(?:(?P<year>{_YEAR})|(?P<which_year>last|this|next) year))"
_WEEKDAY = f"(?P<weekday>{'|'.join(_WEEKDAYS)})"
_CALENDAR_DATES = (
    rf"(?:{_WEEKDAY} )?(?:{_WHICH} )?{_MONTH}(?: (?:the )?{_DAY})?{_IN_YEAR}?",
    rf"(?:{_WEEKDAY} )?(?:the )?{_DAY}[ -](?:of )?{_MONTH}{_IN_YEAR}?",
)
_FILLER = re.compile(
    r"^(?:(?:on|in|at|as of|during|effective|dated|since|by|the|early|earlier|late|later|mid"
    r"|(?:end|start|beginning|middle) of)[ -])+|(?: (?:morning|afternoon|evening))$"
)
_FUTURE = re.compile(
    r"\b(?:will|shall|would|expect(?:s|ed)?|plans?|planned|scheduled|due|set to|slated|is to|are to"
    r"|intends?|upcoming)\b(?!.*\b(?:said|says|announced|reported|told)\b)"
)
_TOO_CLOSE = timedelta(days=45)
"""A date without year or tense that is this soon after the page's may be either year's."""


@dataclass(frozen=True, slots=True)
class Dated:
    first_day: date
    precision: str
    """`day`, `month` or `year`: the finest unit that is sure."""


def parse_year(text: str, published: date | None = None) -> int | None:
    years = set(re.findall(_YEAR, text))
    if years:
        return int(years.pop()) if len(years) == 1 else None
    dated = parse_date(text, "", published)
    return dated.first_day.year if dated else None


def parse_date(text: str, quote: str, published: date | None) -> Dated | None:
    """None when the text is no date, could be two, or needs a page's date that is missing."""
    text, quote = _plain(text), _plain(quote)
    lead = quote.partition(text)[0] if text else ""
    future = _FUTURE.search(lead[-120:]) is not None
    text = _FILLER.sub("", text)
    try:
        for pattern in _CALENDAR_DATES:
            if match := re.fullmatch(pattern, text):
                return _calendar_date(match.groupdict(), quote, published, future)
        return (
            _numeric_date(text)
            or _part_of_year(text, published)
            or (_relative_date(text, published, future) if published else None)
        )
    except (ValueError, OverflowError):  # February 30
        return None


def stated_as_of(quote: str, published: date | None) -> date | None:
    """When a statement held: the year that its sentence gives for it, else the page's date."""
    latest = published.year if published else date.max.year
    years = {
        int(match["year"])
        for match in _STATEMENT_YEAR.finditer(quote)
        if not _dates_something_else(quote[max(0, match.start() - 80) : match.start()], match)
    }
    years = {year for year in years if year <= latest}
    if not years or (len(years) > 1 and published):
        return published
    return date(years.pop(), 1, 1) if len(years) == 1 else None


_STATEMENT_YEAR = re.compile(
    r"\b(?P<cue>as of|as at|in|at|on|by|for|during|end of|ended|until|fiscal|year-end)"
    rf" (?:(?:the|end|of|fiscal|year|early|late|mid|{_MONTH}|{_DAY})[.,]?[ -]){{0,6}}"
    rf"(?P<year>{_YEAR})(?! (?-i:(?!(?:was|has|as|its|is)\b)[a-z]+s)\b)",  # not "in 2000 shops"
    re.IGNORECASE,
)
_OTHER_EVENT = re.compile(
    r"\b(?:(?:co-?)?found(?:ed|ing)|established|incorporated|organi[sz]ed|formed|created|started|launched|born"
    r"|began|inception|acquired|bought|listed|went public|spun (?:off|out)|(?:up|down) from"
    r"|compared (?:to|with))\b"
    # The clause goes on, through "Dayton, Ohio," but not past a year of its own.
    rf"(?:(?!{_YEAR})[^,;]|, (?=(?-i:[A-Z][\w.]*(?: [A-Z][\w.]*)?),? $|$))*$",
    re.IGNORECASE,
)
_EVENT_FOLLOWS = re.compile(r",? (?:[\w.]+ ){1,5}(?:founded|established|formed|started)\b")


def _dates_something_else(lead: str, year: re.Match[str]) -> bool:
    if year["cue"].lower() in ("as of", "as at"):
        return False
    return bool(_OTHER_EVENT.search(lead) or _EVENT_FOLLOWS.match(year.string, year.end()))


def _plain(text: str) -> str:
    return " ".join(re.sub(r"[,()]|(?<!\d)\.|\.(?!\d)", " ", text.lower()).split())


def _named_year(parts: dict[str, str | None], published: date | None) -> int | None:
    if year := parts["year"]:
        return int(year)
    which = parts["which_year"]
    return published.year + _STEPS[which] if which and published else None


def _calendar_date(
    parts: dict[str, str | None], quote: str, published: date | None, future: bool
) -> Dated | None:
    month, day = _MONTHS.index(str(parts["month"])[:3]) + 1, int(parts["day"] or 1)
    precision = "day" if parts["day"] else "month"
    if year := _named_year(parts, published):
        return Dated(date(year, month, day), precision)
    if not published or re.search(r"\b(?:born|birthday)\b", quote):
        return None
    now = published if parts["day"] else published.replace(day=1)
    this_year, which = date(now.year, month, day), parts.get("which")
    if which == "this":
        year = now.year
    elif which == "next":
        year = now.year + (this_year <= now)
    elif which == "last":
        year = now.year - (this_year >= now)
    elif future:
        year = now.year + (this_year < now)
        if now - date(year - 1, month, day) <= _TOO_CLOSE:
            return None
    else:
        year = now.year - (this_year > now)
        if date(year + 1, month, day) - now <= _TOO_CLOSE:
            return None
    # In a sentence about another year, a bare month may be that year's.
    if not which and any(int(other) < year for other in re.findall(_YEAR, quote)):
        return None
    return Dated(date(year, month, day), precision)


def _numeric_date(text: str) -> Dated | None:
    if match := re.fullmatch(rf"({_YEAR})[-/](\d\d?)[-/](\d\d?)", text):
        return Dated(date(*map(int, match.groups())), "day")
    if match := re.fullmatch(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})", text):
        month, day = sorted(map(int, match.groups()[:2]))
        return Dated(date(int(match[3]), month, day), "day") if day > 12 or day == month else None
    return None


def _part_of_year(text: str, published: date | None) -> Dated | None:
    """A year, or the first day of its quarter or half; only the year is sure."""
    if re.fullmatch(rf"(?:(?:spring|summer|fall|autumn|year) (?:of )?)?{_YEAR}", text):
        return Dated(date(int(text[-4:]), 1, 1), "year")
    part = rf"(?P<short>q[1-4]|h[12])|(?P<nth>{'|'.join(_ORDINALS)})[ -](?P<unit>quarter|half)"
    match = re.fullmatch(f"(?:{part}){_IN_YEAR}", text)
    if not match or not (year := _named_year(match.groupdict(), published)):
        return None
    index = int(match["short"][1]) - 1 if match["short"] else _ORDINALS.index(match["nth"])
    months = 3 if (match["short"] or match["unit"]).startswith("q") else 6
    return Dated(date(year, 1 + index * months, 1), "year")


def _relative_date(text: str, published: date, future: bool) -> Dated | None:
    if text in _DAYS_AWAY:
        return Dated(published + timedelta(_DAYS_AWAY[text]), "day")
    if match := re.fullmatch(f"(?:{_WHICH} )?{_WEEKDAY}(?: night)?", text):
        ahead = (_WEEKDAYS.index(match["weekday"]) - published.weekday()) % 7
        if match["which"] == "next":  # this week's or the next one's: speakers differ
            return None
        if match["which"] == "last" or (ahead and not future):
            ahead -= 7
        return Dated(published + timedelta(ahead), "day")
    if not (match := re.fullmatch(f"{_WHICH} (?P<unit>week|month|year)", text)):
        return None
    step = _STEPS[match["which"]]
    if match["unit"] == "year":
        return Dated(date(published.year + step, 1, 1), "year")
    if match["unit"] == "month":
        year, month = divmod(published.year * 12 + published.month - 1 + step, 12)
        return Dated(date(year, month + 1, 1), "month")
    monday = published + timedelta(7 * step - published.weekday())
    in_one_month = monday.day + 6 <= calendar.monthrange(monday.year, monday.month)[1]
    return Dated(monday.replace(day=1), "month") if in_one_month else None

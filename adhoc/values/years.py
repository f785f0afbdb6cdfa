"""Years, fiscal years, and the date for which a statement speaks."""

import re
from datetime import date

from adhoc.values.context import NO_CONTEXT, TextContext
from adhoc.values.dates import DAY, parse_date, plain_words, without_filler
from adhoc.values.narrative import MONTH, YEAR, Weight, time_after
from adhoc.values.numbers import QuotedSpan

_FISCAL_YEAR = re.compile(
    r"(?:\b(?:fy|fye|fiscal(?: year)?|financial year) ?|\b(?:q[1-4]|h[12])(?: ?fy ?|[ '’]+)"
    r"|\b(?:[1-4]q|[12]h) ?(?:fy)?)['’]?(?P<year>(?:19|20)?\d\d)(?:[-–/](?P<end>(?:20)?\d\d))?\b"
    r"|^(?P<from>(?:19|20)\d\d)[-–/](?P<to>(?:20)?\d\d)$"
)
_A_YEAR_BACK = re.compile(
    r"(?:(?:same|comparable) (?:\w+ ){1,2})?(?:(?:a |one )?year[ -](?:ago|earlier|before)"
    r"|(?:prior|previous|preceding)[ -](?:fiscal )?year)(?: (?:period|quarter))?"
)
_STATEMENT_YEAR = re.compile(
    r"\b(?P<cue>as of|as at|in|at|on|by|for|during|end of|ended|until|fiscal|year-end)"
    rf" (?:(?:the|end|of|fiscal|year|early|late|mid|{MONTH}|{DAY})[.,]?[ -]){{0,6}}"
    rf"(?P<year>{YEAR})(?! (?-i:(?!(?:was|has|as|its|is)\b)[a-z]+s)\b)",  # not "in 2000 shops"
    re.IGNORECASE,
)
_OTHER_EVENT = re.compile(
    r"\b(?:(?:co-?)?found(?:ed|ing)|established|incorporated|organi[sz]ed|formed|created|started|launched|born"
    r"|began|inception|acquired|bought|listed|went public|spun (?:off|out)|(?:up|down) from"
    r"|compared (?:to|with))\b"
    # The clause goes on, through "Dayton, Ohio," but not past a year of its own.
    rf"(?:(?!{YEAR})[^,;]|, (?=(?-i:[A-Z][\w.]*(?: [A-Z][\w.]*)?),? $|$))*$",
    re.IGNORECASE,
)
_EVENT_FOLLOWS = re.compile(r",? (?:[\w.]+ ){1,5}(?:founded|established|formed|started)\b")


def parse_year(
    text: str, published: date | None = None, quote: str = "", context: TextContext = NO_CONTEXT
) -> int | None:
    """A fiscal year goes by the year in which it ends."""
    if fiscal := _fiscal_year(text):
        return fiscal
    if years := set(re.findall(YEAR, text)):
        return int(years.pop()) if len(years) == 1 else None
    if _A_YEAR_BACK.fullmatch(without_filler(text)):
        return _year_before(text, quote, published, context)
    dated = parse_date(text, quote, published, context)
    return dated.first_day.year if dated else None


def parse_as_of(
    text: str, quote: str, published: date | None, context: TextContext = NO_CONTEXT
) -> date | None:
    """The day that a span names, or the first day of its month or year."""
    plain = plain_words(text)
    if plain in ("now", "currently", "at present", "presently"):
        return published
    if match := re.fullmatch(rf"(?:(?!fiscal)\w+ ){{0,3}}(?:end of|year[ -]end) ({YEAR})", plain):
        return date(int(match[1]), 12, 31)
    is_comparison = _A_YEAR_BACK.fullmatch(without_filler(text))
    period_end = re.split(r"(?i)\bend(?:ed|ing) ", text)[-1]
    if not is_comparison and (dated := parse_date(period_end, quote, published, context)):
        return dated.first_day
    if not (year := parse_year(text, published, quote, context)):
        return None
    first_day = date(year, 1, 1)
    return min(first_day, published or first_day) if _fiscal_year(text) else first_day


def stated_as_of(quote: str, published: date | None) -> date | None:
    """When a statement held: the year that its sentence gives for it, else the page's date."""
    years = {
        int(match["year"])
        for match in _STATEMENT_YEAR.finditer(quote)
        if not _dates_something_else(quote[max(0, match.start() - 80) : match.start()], match)
    }
    for match in re.finditer(r"\bFY ?['’]?\d\d(?:\d\d)?(?:[-–/]\d+)?\b", quote):
        if not _OTHER_EVENT.search(quote[max(0, match.start() - 80) : match.start()]):
            years.add(_fiscal_year(match[0]) or date.max.year)
    years = {year for year in years if year <= (published.year if published else 2099)}
    if not years or (len(years) > 1 and published):
        return published
    return date(years.pop(), 1, 1) if len(years) == 1 else None


def _dates_something_else(lead: str, year: re.Match[str]) -> bool:
    if year["cue"].lower() in ("as of", "as at"):
        return False
    return bool(_OTHER_EVENT.search(lead) or _EVENT_FOLLOWS.match(year.string, year.end()))


def _fiscal_year(text: str) -> int | None:
    matches = list(_FISCAL_YEAR.finditer(without_filler(text)))
    if len(matches) != 1:
        return None
    first, last = matches[0]["year"] or matches[0]["from"], matches[0]["end"] or matches[0]["to"]
    year = int(first) if len(first) == 4 else int(first) + (2000 if int(first) < 70 else 1900)
    if last is None:
        return year
    return year + 1 if (year + 1) % 100 == int(last) % 100 else None


def _year_before(text: str, quote: str, published: date | None, context: TextContext) -> int | None:
    """For "a year ago", which counts from the year that its sentence compares, if it has one."""
    span = QuotedSpan.of(text, quote)
    lead = span.line[: span.start]
    told = time_after(lead)
    if year := _fiscal_year(lead) or (told.year if told and told.weight > Weight.ASIDE else None):
        return year - 1
    if published and re.search(r"(?i)\blast year\b", lead):
        return published.year - 2
    if context.told and context.told.weight >= Weight.EVENT and "ago" not in text:
        return context.told.year - 1
    return published.year - 1 if published and published.year > 1 else None

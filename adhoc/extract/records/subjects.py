"""The company that a table is about when none of its cells names one."""

import re
from functools import lru_cache

from adhoc.extract.records.labels import read_label
from adhoc.names.keys import has_legal_form
from adhoc.names.search_names import bare_name
from adhoc.values.places import place_parts

_GENERAL_WORDS = frozenset(
    """a about accounts acquisition acquisitions and annual annually are as at average below board
    brief business by capital cash company comparison consolidated corporate count data date
    deals deck development directors during each earnings employee employees employment end
    ended ending executive executives fact facts factsheet figures finance finances
    financial financials fiscal five following follows for forth four from full gives glance
    group growth head headcount highlights history home human in income indicators
    information investor is its key kpis last leadership list lists loss main management
    memo memorandum mergers metrics multi multiyear net news number numbers of officers
    operating operations our over overview past people performance period personnel
    presentation presents profile profit quarter quarterly ratios recent record relations
    report resources results revenue revenues review sales selected senior sets sheet shown
    shows snapshot staff statement statements statistics summarises summarizes summary table
    team ten the this three time total trend trends turnover two us was we were workforce
    year yearly years p l""".split()  # noqa: SIM905
)
"""The words of titles and headings that narrow nothing down."""
_WORD = re.compile(r"[^\W_][\w.&'’]*|&")
_NAME_ENDING = re.compile(r" (?:Group|Company|Capital|Resources|Financial(?! [A-Z]))\b")
_NUMBERING = re.compile(r"(?:fy|[qh]|sheet|item|note)?[\d.]*|jan.*ry|march|june|(?:sept|dec)ember")


@lru_cache(maxsize=1024)
def table_subject(subject: str, title: str, heading: str) -> str:
    """Empty if a heading speaks of anything else, such as a region, a segment or a rival."""
    subject = subject or _company_in(title)
    own = {_plain(word) for word in _WORD.findall(f"{subject} {bare_name(subject or '-')}")}
    for line in reversed(heading.split("\n")):
        words = _telling_words(line)
        if not own.issuperset(_plain(word[0]) for word in words):
            named = _company_in(line)
            is_titled = len(words) < len(_WORD.findall(line))
            return named if has_legal_form(named) or (is_titled and not subject) else ""
    return subject


def _company_in(title: str) -> str:
    """The name in "Norvane Systems five-year summary", which is all that it says."""
    words = _telling_words(title)
    if not words:
        return ""
    ending = _NAME_ENDING.match(title, words[-1].end())
    name = re.sub("['’]s$", "", title[words[0].start() : (ending or words[-1]).end()])
    is_name = all(w[0].isupper() or w in ("&", "and", "of", "plc") for w in name.split())
    stands_alone = name == title and len(words) == 1
    if not is_name or stands_alone or len(words) > 5 or re.search(r"[:|]| [-–—] ", name):
        return ""
    return "" if place_parts(name)[0] is None and any(place_parts(name)) else name


def _telling_words(text: str) -> list[re.Match[str]]:
    return [
        word
        for word in _WORD.finditer(text)
        if (plain := _plain(word[0])) not in _GENERAL_WORDS
        and not _NUMBERING.fullmatch(plain)
        and read_label(word[0]).name
        and plain != "&"
    ]


def _plain(word: str) -> str:
    return re.sub("['’]s$", "", word.lower().rstrip("."))

"""The SEC's list of filers with a ticker, and what a filer's submissions say of it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from adhoc.model.name_link import LinkKind, NameLink
from adhoc.model.relation import ColumnType
from adhoc.names.keys import company_parts, name_key, spelling_key
from adhoc.names.search_names import untagged
from adhoc.names.short_names import adds_little, stem
from adhoc.search.replies import text_of

ANNUAL_FORMS = ("10-K", "20-F", "40-F")
"""Not their amendments, which mostly hold one part alone."""
MOST_NAMESAKES = 3

_COMPANY = ColumnType.COMPANY
# The SEC adds a state or a remark to some names: "TARN CORP /DE/", "TARN PLC/ADR", "TARN INC/".
_REMARK = re.compile(r"(?:\s*[/\\]\s*(?:[A-Z]{2,3}|New)?)+$")


class Filer(NamedTuple):
    cik: int
    name: str


def plain_name(registered: str) -> str:
    return _REMARK.sub("", registered.strip()) or registered


class Filers:
    """Finds the filers that a name or ticker may mean."""

    def __init__(self, rows: Iterable[Mapping[str, Any]]) -> None:
        self._by_ticker: dict[str, Filer] = {}
        self._by_stem: defaultdict[str, dict[Filer, None]] = defaultdict(dict)
        for row in rows:
            filer = Filer(int(row["cik_str"]), plain_name(text_of(row["title"])))
            self._by_ticker[text_of(row["ticker"])] = filer
            self._by_stem[stem(_COMPANY, filer.name)][filer] = None

    def named(self, name: str) -> list[Filer]:
        """Those that fit the name most closely. Several are rivals, for the names to tell apart."""
        name = untagged(name)[0]
        parts = company_parts(name)
        near = [
            filer
            for filer in self._by_stem.get(stem(_COMPANY, name), ())
            for theirs in [company_parts(filer.name).countries]
            if not (parts.countries and theirs) or parts.countries & theirs
        ]
        listed = self._by_ticker.get(name.replace(".", "-"))
        same = [f for f in near if name_key(_COMPANY, f.name) == name_key(_COMPANY, name)]
        found = (
            [f for f in same if spelling_key(_COMPANY, f.name) == spelling_key(_COMPANY, name)]
            or [f for f in same if company_parts(f.name).holding_words == parts.holding_words]
            or same
            or ([listed] if listed else [f for f in near if adds_little(name, f.name)])
        )
        return found if len(found) <= MOST_NAMESAKES else []


def latest_annual_report(submissions: Mapping[str, Any]) -> dict[str, str] | None:
    """The recent filings cover a year at least, so a filer with no report there makes none."""
    fields = ("filingDate", "form", "accessionNumber", "primaryDocument")
    recent = submissions["filings"]["recent"]
    filings = (
        dict(zip(fields, map(text_of, row), strict=True))
        for row in zip(*(recent[field] for field in fields), strict=True)
    )
    reports = (each for each in filings if each["form"] in ANNUAL_FORMS and each["primaryDocument"])
    return max(reports, key=lambda report: report["filingDate"], default=None)


def links_of(submissions: Mapping[str, Any], url: str) -> Iterator[NameLink]:
    name = plain_name(text_of(submissions["name"]))
    for ticker in filter(None, map(text_of, submissions.get("tickers") or ())):
        yield NameLink(name, ticker, LinkKind.TICKER, f"{name}, ticker: {ticker}", url)
    known = {spelling_key(_COMPANY, name)}
    for former in submissions.get("formerNames") or ():
        other = plain_name(text_of(former["name"]))
        if other and spelling_key(_COMPANY, other) not in known:
            known.add(spelling_key(_COMPANY, other))
            yield NameLink(name, other, LinkKind.FORMER, f"{name}, formerly: {other}", url)

"""The SEC: its full-text search of filings since 2001, and each filer's latest annual report."""

import asyncio
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any
from urllib.parse import quote

from adhoc.model.errors import UsageError
from adhoc.model.identity import has_email, user_agent
from adhoc.model.rates import BLOCKED_SECONDS
from adhoc.model.relation import ColumnType
from adhoc.search.backends.edgar_filers import Filers, latest_annual_report, links_of, plain_name
from adhoc.search.http import HttpBackend, covered_dates
from adhoc.search.protocol import Capabilities, Hit, KeywordQuery, Results, SearchError
from adhoc.search.replies import Reply, count_of, date_of, read_results, text_of
from adhoc.search.syntax import Syntax

_EARLIEST = date(2001, 1, 1)
_LAST_OFFSET = 9900
_INTERVAL = 0.125  # for searches and filings together


class Edgar(HttpBackend):
    service = "edgar"
    default_url = "https://efts.sec.gov/LATEST/search-index"
    syntax = Syntax(limit=400, group="{}")
    capabilities = Capabilities(
        phrases=True,
        dates=True,
        paging=True,
        hit_counts=True,
        interval=2 * _INTERVAL,
        concurrency=2,
    )

    names_at_once = 1

    def _set_up(self) -> None:
        if not has_email(self._contact):
            raise UsageError(
                "the SEC asks who is searching: set ADHOC_CONTACT to your email address"
            )
        # The SEC's form has no brackets.
        self._headers["User-Agent"] = user_agent(self._contact, "{} {}")
        is_sec = self._url == self.default_url
        self._archive = "https://www.sec.gov" if is_sec else self._endpoint.origin
        self._data = "https://data.sec.gov" if is_sec else self._endpoint.origin
        self._share_rate(_INTERVAL, self._archive, self._data).refusals_to_block = 1
        self._filers: Filers | None = None
        self._loading_filers = asyncio.Lock()

    async def aclose(self) -> None:
        self._loading_filers = asyncio.Lock()  # the next statement may run on another event loop
        await super().aclose()

    async def look_up(
        self, names: Sequence[str], kind: ColumnType = ColumnType.COMPANY
    ) -> Mapping[str, Sequence[Hit]]:
        async def work() -> dict[str, list[Hit]]:
            return {name: hits for name in names if (hits := await self._annual_reports(name))}

        return await self._explained(work) if kind is ColumnType.COMPANY else {}

    async def _annual_reports(self, name: str) -> list[Hit]:
        async with self._loading_filers:
            if self._filers is None:
                listed = await self._file(f"{self._archive}/files/company_tickers.json")
                self._filers = await asyncio.to_thread(Filers, listed.values())
        hits = []
        for cik in dict.fromkeys(filer.cik for filer in self._filers.named(name)):
            url = f"{self._data}/submissions/CIK{cik:010}.json"
            submissions = await self._file(url)
            if report := submissions and latest_annual_report(submissions):
                hit = Hit(
                    self._address(cik, report["accessionNumber"], report["primaryDocument"]),
                    f"{plain_name(text_of(submissions['name']))} {report['form']}",
                    published=date_of(report["filingDate"]),
                    links=tuple(links_of(submissions, url)),
                )
                hits.append(self._clean(hit))
        return hits

    async def _file(self, url: str) -> dict[str, Any]:
        """Empty if it is missing, which says nothing against the search."""
        reply = await self._send(url)
        return {} if reply.status == 404 else self._accept(reply)

    def _address(self, cik: int, accession: str, file: str) -> str:
        path = f"{cik}/{accession.replace('-', '')}/{file}"
        return f"{self._archive}/Archives/edgar/data/{quote(path)}"

    async def _search(self, query: KeywordQuery, cursor: int) -> Results:
        parameters: dict[str, str | int] = {"q": self.syntax.write(query), "from": cursor}
        if dates := covered_dates(query.dates, _EARLIEST):  # one bound alone would be ignored
            parameters |= {"dateRange": "custom", "startdt": str(dates[0]), "enddt": str(dates[1])}
        found = (await self._ask(parameters))["hits"]
        total, following = count_of(found["total"]["value"]), cursor + len(found["hits"])
        more = following < (total or 0) and following <= _LAST_OFFSET
        return read_results(found["hits"], self._hit, following if more else None, total)

    def _check(self, reply: Reply) -> None:
        is_blocked = reply.status != 200 and "Request Rate Threshold Exceeded" in reply.text
        if is_blocked or reply.status == 429:
            raise reply.rate_limited(BLOCKED_SECONDS)
        if reply.status == 403:
            message = "access was refused (HTTP 403): set ADHOC_CONTACT to 'Name you@example.org'"
            raise SearchError(message, final=True)

    def _hit(self, found: dict[str, Any]) -> Hit:
        filing = found["_source"]
        accession, file = found["_id"].split(":", 1)
        # A filer is shown as "Name  (TICKER)  (CIK 0000000000)".
        filer = text_of(next(iter(filing.get("display_names") or ()), None)).split(" (")[0].strip()
        return Hit(
            self._address(int(filing["ciks"][0]), accession, file),
            f"{filer} {text_of(filing.get('file_type') or filing.get('form'))}".strip(),
            published=date_of(filing.get("file_date")),
        )

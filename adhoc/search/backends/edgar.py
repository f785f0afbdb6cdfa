"""The SEC's full-text search of filings since 2001."""

from datetime import date
from typing import Any
from urllib.parse import quote

from adhoc.model.errors import UsageError
from adhoc.model.identity import has_email, user_agent
from adhoc.search.http import HttpBackend, covered_dates
from adhoc.search.protocol import Capabilities, Hit, KeywordQuery, Results, SearchError
from adhoc.search.replies import Reply, count_of, date_of, read_results, text_of
from adhoc.search.syntax import Syntax

_EARLIEST = date(2001, 1, 1)
_LAST_OFFSET = 9900
_BLOCKED_SECONDS = 600.0


class Edgar(HttpBackend):
    service = "edgar"
    default_url = "https://efts.sec.gov/LATEST/search-index"
    syntax = Syntax(limit=400, group="{}")
    # The SEC's 10 requests a second also have to cover fetching the filings.
    capabilities = Capabilities(
        phrases=True, dates=True, paging=True, hit_counts=True, interval=0.5, concurrency=2
    )

    def _set_up(self) -> None:
        if not has_email(self._contact):
            raise UsageError(
                "the SEC asks who is searching: set ADHOC_CONTACT to your email address"
            )
        self._headers["User-Agent"] = user_agent(
            self._contact, "{} {}"
        )  # the SEC's form has no brackets
        is_sec = self._url == self.default_url
        self._archive = "https://www.sec.gov" if is_sec else self._endpoint.origin

    async def _search(self, query: KeywordQuery, cursor: int) -> Results:
        parameters: dict[str, str | int] = {"q": self.syntax.write(query), "from": cursor}
        if dates := covered_dates(query.dates, _EARLIEST):  # one bound alone would be ignored
            parameters |= {"dateRange": "custom", "startdt": str(dates[0]), "enddt": str(dates[1])}
        found = (await self._ask(parameters))["hits"]
        total, following = count_of(found["total"]["value"]), cursor + len(found["hits"])
        more = following < (total or 0) and following <= _LAST_OFFSET
        return read_results(found["hits"], self._hit, following if more else None, total)

    def _check(self, reply: Reply) -> None:
        if reply.status != 200 and "Request Rate Threshold Exceeded" in reply.text:
            raise reply.rate_limited(_BLOCKED_SECONDS)
        if reply.status != 200 and "Undeclared Automated Tool" in reply.text:
            message = "access was refused: the SEC wants ADHOC_CONTACT as 'Name you@example.org'"
            raise SearchError(message, final=True)

    def _hit(self, found: dict[str, Any]) -> Hit:
        filing = found["_source"]
        accession, file = found["_id"].split(":", 1)
        path = f"{int(filing['ciks'][0])}/{accession.replace('-', '')}/{file}"
        # A filer is shown as "Name  (TICKER)  (CIK 0000000000)".
        filer = text_of(next(iter(filing.get("display_names") or ()), None)).split(" (")[0].strip()
        return Hit(
            f"{self._archive}/Archives/edgar/data/{quote(path)}",
            f"{filer} {text_of(filing.get('file_type') or filing.get('form'))}".strip(),
            published=date_of(filing.get("file_date")),
        )

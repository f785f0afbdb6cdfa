"""Tavily's web search: with TAVILY_API_KEY, or in its keyless mode.

It matches by meaning and has no OR, so all keywords go into one request as plain words. Its
`raw_content` is not asked for: a page is quoted only after our own cleaning of its HTML.
"""

from dataclasses import replace
from datetime import date, timedelta
from typing import Any

from adhoc.search.http import HttpBackend
from adhoc.search.protocol import Capabilities, Hit, KeywordQuery, Results
from adhoc.search.replies import Reply, count_of, date_of, read_results, text_of
from adhoc.search.syntax import Syntax

_DAY = timedelta(days=1)


class Tavily(HttpBackend):
    service = "tavily"
    default_url = "https://api.tavily.com/search"
    key_variable = "TAVILY_API_KEY"
    syntax = Syntax(limit=399, quote_others=False, group="{}", either=", ")
    capabilities = Capabilities(phrases=True, any_of=True, dates=True, interval=3.0)

    def _set_up(self) -> None:
        if self._key:
            self._headers["Authorization"] = f"Bearer {self._key}"
            self.capabilities = replace(self.capabilities, interval=0.61, concurrency=4, paid=True)
        else:
            self._headers["X-Tavily-Access-Mode"] = "keyless"

    async def _search(self, query: KeywordQuery, cursor: int) -> Results:
        body: dict[str, object] = {
            "query": self.syntax.write(query),
            "max_results": 20,
            "search_depth": "basic",
            "include_published_date": True,
        }
        if query.name:
            body["exact_match"] = True
        # Tavily's bounds mean "after" and "before"; ours include their days.
        first, last = query.dates.first or date.min, query.dates.last or date.max
        if first > date.min:
            body["start_date"] = str(first - _DAY)
        if last < date.max:
            body["end_date"] = str(last + _DAY)
        return read_results((await self._ask(body=body))["results"], _hit)

    def _check(self, reply: Reply) -> None:
        if reply.status in (432, 433):
            raise reply.quota_spent()
        code = str(reply.find("error", "code"))
        if "cap_reached" in code:  # such as monthly_cap_reached_bonus_eligible
            wait = count_of(reply.find("error", "retry_after_seconds")) or reply.retry_after
            refills_soon = reply.find("error", "window") == "hour" or code.startswith("hour")
            advice = " for use without a key (a free one goes in TAVILY_API_KEY)"
            raise reply.quota_spent("" if self._key else advice, wait if refills_soon else None)


def _hit(result: dict[str, Any]) -> Hit:
    return Hit(
        text_of(result["url"]),
        text_of(result.get("title")),
        text_of(result.get("content")),
        date_of(result.get("published_date")),
    )

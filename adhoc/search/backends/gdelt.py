"""News through GDELT's DOC 2.0 API: the last three months, or given dates since 2017."""

import re
from datetime import UTC, date, datetime, time
from typing import Any

from adhoc.search.http import HttpBackend, covered_dates
from adhoc.search.protocol import Capabilities, Hit, KeywordQuery, Results, SearchError
from adhoc.search.replies import Reply, date_of, read_results, text_of
from adhoc.search.syntax import Syntax

_EARLIEST = date(2017, 1, 1)
_LONGEST_BACK_OFF = 90.0
_ENGLISH = " sourcelang:english"
_ESCAPE = re.compile(r'(\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4}))|\\')


class Gdelt(HttpBackend):
    service = "gdelt"
    default_url = "https://api.gdeltproject.org/api/v2/doc/doc"
    syntax = Syntax(limit=250 - len(_ENGLISH), shortest_phrase=5, shortest_word=3)
    capabilities = Capabilities(phrases=True, any_of=True, dates=True, interval=5.5)
    timeout = 30.0  # even a refusal can take over 10 s

    def _set_up(self) -> None:
        self._back_off = self.capabilities.interval

    async def _search(self, query: KeywordQuery, cursor: int) -> Results:
        parameters: dict[str, str | int] = {
            "query": self.syntax.write(query) + _ENGLISH,
            "mode": "artlist",
            "format": "json",
            "maxrecords": 250,
        }
        if dates := covered_dates(query.dates, _EARLIEST):
            end = min(datetime.combine(dates[1], time.max, UTC), datetime.now(UTC))
            parameters["startdatetime"] = f"{dates[0]:%Y%m%d}000000"
            parameters["enddatetime"] = f"{end:%Y%m%d%H%M%S}"
        data = await self._ask(parameters)
        self._back_off = self.capabilities.interval
        return read_results(data["articles"] if data else [], _hit)

    def _mend(self, text: str) -> str:
        """Titles can hold a backslash that JSON does not allow."""
        return _ESCAPE.sub(r"\1", text)

    def _check(self, reply: Reply) -> None:
        # Its errors are a line of plain text, most of them with status 200.
        if reply.status == 429 or (reply.json is None and "Please limit requests" in reply.text):
            self._back_off = min(2 * self._back_off, _LONGEST_BACK_OFF)
            raise reply.rate_limited(self._back_off)
        if reply.status == 200 and reply.text.lstrip()[:1].isalpha():
            raise SearchError(f"the service reported an error: {reply.complaint}")


def _hit(article: dict[str, Any]) -> Hit:
    title, seen = text_of(article.get("title")), date_of(article.get("seendate"))
    return Hit(text_of(article["url"]), title, published=seen)

"""A SearXNG instance, which passes each query on to the engines that it is set up with."""

from typing import Any

from adhoc.search.http import HttpBackend
from adhoc.search.protocol import Capabilities, Hit, KeywordQuery, Results, SearchError
from adhoc.search.replies import Reply, date_of, read_results, text_of
from adhoc.search.syntax import Syntax

_LAST_PAGE = 20  # SearXNG never says which page is the last


class Searxng(HttpBackend):
    service = "searxng"
    example_url = "http://localhost:8888"
    syntax = Syntax(limit=400)
    first_cursor = 1
    capabilities = Capabilities(phrases=True, paging=True, interval=0.2, concurrency=4)

    def _set_up(self) -> None:
        self._url = self._url.removesuffix("/search" if self._endpoint.path else "") + "/search"
        self._answering: set[str] = set()
        """The engines that have given results."""

    async def _search(self, query: KeywordQuery, cursor: int) -> Results:
        data = await self._ask({"q": self.syntax.write(query), "format": "json", "pageno": cursor})
        results = read_results(data["results"], _hit, cursor + 1 if cursor < _LAST_PAGE else None)
        for result in data["results"]:
            self._answering.update(result.get("engines") or () if isinstance(result, dict) else ())
        # Some engine is nearly always suspended. A reply does not name those that found nothing.
        failed = dict(data.get("unresponsive_engines", []))
        if failed and not results.hits and self._answering <= failed.keys():
            causes = ", ".join(f"{name} ({why})" for name, why in failed.items())
            if cursor == self.first_cursor or self._answering:
                raise SearchError(f"no results, and these engines failed: {causes}")
        return results

    def _check(self, reply: Reply) -> None:
        if reply.status == 403:
            message = (
                "access was refused (HTTP 403): add json to search.formats in its settings.yml"
            )
            raise SearchError(message, final=True)


def _hit(result: dict[str, Any]) -> Hit:
    return Hit(
        text_of(result["url"]),
        text_of(result.get("title")),
        text_of(result.get("content")),
        date_of(result.get("publishedDate")),
    )

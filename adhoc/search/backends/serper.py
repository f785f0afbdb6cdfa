"""Google's results through Serper. Free accounts refuse quotes and operators, so none are sent."""

from typing import Any

from adhoc.model.errors import UsageError
from adhoc.search.http import HttpBackend
from adhoc.search.protocol import Capabilities, Hit, KeywordQuery, Results
from adhoc.search.replies import Reply, read_results, text_of
from adhoc.search.syntax import Syntax

_LAST_PAGE = 10  # each costs a credit


class Serper(HttpBackend):
    service = "serper"
    default_url = "https://google.serper.dev/search"
    key_variable = "SERPER_API_KEY"
    syntax = Syntax(limit=400, quote_name=False, quote_others=False, group="{}", either=" ")
    first_cursor = 1
    capabilities = Capabilities(paging=True, interval=0.25, concurrency=4, paid=True)

    def _set_up(self) -> None:
        if not self._key:
            raise UsageError(f"serper needs a key in {self.key_variable}")
        self._headers["X-API-KEY"] = self._key

    async def _search(self, query: KeywordQuery, cursor: int) -> Results:
        data = await self._ask(body={"q": self.syntax.write(query), "page": cursor, "hl": "en"})
        # With no hits `organic` may be missing, but the search is still echoed.
        items = data.get("organic", [] if "searchParameters" in data else None)
        return read_results(items, _hit, cursor + 1 if cursor < _LAST_PAGE else None)

    def _check(self, reply: Reply) -> None:
        if "not enough credits" in reply.complaint.lower():
            raise reply.quota_spent()


def _hit(result: dict[str, Any]) -> Hit:
    return Hit(
        text_of(result["link"]), text_of(result.get("title")), text_of(result.get("snippet"))
    )

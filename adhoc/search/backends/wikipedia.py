"""Wikipedia, or any MediaWiki with CirrusSearch, through the Action API.

Requests are scarce, so each does as much as it can. All keywords go into one: beside a name,
CirrusSearch lets `a OR b` rank the name's pages without requiring either word. A hit's address is
the article itself, which robots.txt allows, which has the infobox and tables that the API's
extracts lose, and which costs no API request.
"""

from dataclasses import replace
from typing import Any

from adhoc.model.identity import user_agent
from adhoc.search.http import HttpBackend
from adhoc.search.protocol import Capabilities, Hit, KeywordQuery, Results, SearchError
from adhoc.search.replies import Reply, count_of, plain_text, read_results, text_of
from adhoc.search.syntax import Syntax

_HITS_WITH_INTROS = 20  # the most intros in a reply
_HITS_WITHOUT_INTROS = 100
_WINDOW = 10_000
_BUSY = ("ratelimited", "maxlag", "cirrussearch-too-busy-error")


class Wikipedia(HttpBackend):
    service = "wikipedia"
    default_url = "https://en.wikipedia.org/w/api.php"
    syntax = Syntax(limit=300, group="{}")
    capabilities = Capabilities(
        phrases=True, any_of=True, paging=True, hit_counts=True, interval=6.1
    )

    def _set_up(self) -> None:
        if self._contact:
            self._headers["User-Agent"] = user_agent(self._contact)
            self.capabilities = replace(self.capabilities, interval=0.31, concurrency=3)

    async def _search(self, query: KeywordQuery, cursor: int) -> Results:
        # An intro tells which pages are about a name. With no name, the words around the keyword
        # tell as much, and five times the hits fit in a reply.
        size = _HITS_WITH_INTROS if query.name else _HITS_WITHOUT_INTROS
        intros = {"prop": "info|extracts", "exintro": "1", "explaintext": "1", "exlimit": "max"}
        data = await self._ask(
            {
                "action": "query",
                "format": "json",
                "formatversion": 2,
                "generator": "search",
                "gsrsearch": self.syntax.write(query),
                "gsrlimit": size,
                "gsroffset": cursor,
                "gsrprop": "snippet",
                "gsrinfo": "totalhits",
                "inprop": "url",
                **(intros if query.name else {"prop": "info"}),
            }
        )
        if "query" not in data and "batchcomplete" not in data:
            raise KeyError("query")
        found = data.get("query", {})
        following = cursor + size
        return read_results(
            sorted(found.get("pages", []), key=lambda page: page.get("index", 0)),
            _hit,
            cursor=following if "continue" in data and following < _WINDOW else None,
            total=count_of(found.get("searchinfo", {}).get("totalhits")),
            warning=data.get("warnings", {}).get("search", {}).get("warnings"),
        )

    def _check(self, reply: Reply) -> None:
        if reply.status == 429 or reply.find("error", "code") in _BUSY:
            error = reply.rate_limited()
            advice = "" if self._contact else "set ADHOC_CONTACT for 20 times the pace; "
            raise SearchError(f"{advice}{error}", retry_after=error.retry_after)


def _hit(page: dict[str, Any]) -> Hit:
    # No date: the last edit says nothing about when a sentence was written.
    texts = (text_of(page.get("extract")), plain_text(text_of(page.get("snippet"))))
    return Hit(text_of(page["fullurl"]), text_of(page["title"]), "\n".join(filter(None, texts)))

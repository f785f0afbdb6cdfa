"""Wikipedia, or another MediaWiki, through the Action API.

Requests are scarce, so each does as much as it can. All keywords go into one: beside a name,
CirrusSearch lets `a OR b` rank the name's pages without requiring either word. A hit's address is
the article itself, which robots.txt allows, which has the infobox and tables that the API's
extracts lose, and which costs no API request.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from adhoc.model.identity import user_agent
from adhoc.model.relation import ColumnType
from adhoc.search.backends.wikipedia_titles import (
    COMPANY_TEMPLATES,
    SAME_NAME_CATEGORIES,
    Article,
    is_settled,
    own_articles,
    read_articles,
    titles_for,
)
from adhoc.search.http import HttpBackend
from adhoc.search.protocol import Capabilities, Hit, KeywordQuery, Results, SearchError
from adhoc.search.replies import Reply, count_of, plain_text, read_results, text_of
from adhoc.search.syntax import Syntax

_HITS_WITH_INTROS = 20  # the most intros in a reply
_HITS_WITHOUT_INTROS = 100
_INTERVAL = 0.31  # under 200 requests a minute, pages included
_TITLE_REQUESTS = 4  # for one look-up
_QUERY = {"action": "query", "format": "json", "formatversion": "2"}
_WINDOW = 10_000
_BUSY = ("ratelimited", "maxlag", "cirrussearch-too-busy-error")


class Wikipedia(HttpBackend):
    service = "wikipedia"
    default_url = "https://en.wikipedia.org/w/api.php"
    syntax = Syntax(limit=300, group="{}")
    capabilities = Capabilities(
        phrases=True, any_of=True, paging=True, hit_counts=True, interval=6.1
    )

    names_at_once = 50

    def _set_up(self) -> None:
        self._share_rate(_INTERVAL)
        if self._contact:
            self._headers["User-Agent"] = user_agent(self._contact)
            self.capabilities = replace(self.capabilities, interval=_INTERVAL, concurrency=3)

    async def _search(self, query: KeywordQuery, cursor: int) -> Results:
        # An intro tells which pages are about a name. With no name, the words around the keyword
        # tell as much, and five times the hits fit in a reply.
        size = _HITS_WITH_INTROS if query.name else _HITS_WITHOUT_INTROS
        intros = {"prop": "info|extracts", "exintro": "1", "explaintext": "1", "exlimit": "max"}
        data = await self._ask(
            {
                **_QUERY,
                "generator": "search",
                "gsrsearch": self.syntax.write(query),
                "gsrwhat": "text",  # without CirrusSearch, the default is the titles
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

    async def look_up(
        self, names: Sequence[str], kind: ColumnType = ColumnType.COMPANY
    ) -> Mapping[str, Sequence[Hit]]:
        return await self._explained(lambda: self._look_up(names, kind))

    async def _look_up(self, names: Sequence[str], kind: ColumnType) -> dict[str, list[Hit]]:
        titles = {name: titles_for(name, kind) for name in names}
        articles: dict[str, Article | None] = {}

        def found(name: str) -> list[Article | None]:
            return [articles.get(title) for title in titles[name]]

        # Without a contact, the caller's pace leaves room for one request only.
        for _ in range(_TITLE_REQUESTS if self._contact else 1):
            unsure = [titles[name] for name in names if not is_settled(found(name), kind)]
            likeliest_first = (title for rank in zip_longest(*unsure) for title in rank)
            waiting = [t for t in dict.fromkeys(likeliest_first) if t and t not in articles]
            if waiting:
                articles |= await self._articles(waiting[: self.names_at_once])
        own = {name: some for name in names if (some := own_articles(found(name), kind))}
        linkable = [a for some in own.values() for a in some] if kind is ColumnType.COMPANY else []
        doubtful = {a.redirect for a in linkable if a.redirect and a.is_redirect_doubtful}
        doubtful -= await self._other_names(sorted(doubtful))

        def hit(article: Article) -> Hit:
            is_trusted = article in linkable and article.redirect not in doubtful
            links = tuple(article.link()) if is_trusted else ()
            return self._clean(Hit(article.url, article.title, article.description, links=links))

        return {name: [hit(article) for article in some] for name, some in own.items()}

    async def _articles(self, titles: Sequence[str]) -> dict[str, Article | None]:
        data = await self._ask(
            {
                **_QUERY,
                "titles": "|".join(titles),
                "redirects": 1,
                "prop": "info|pageprops|templates",
                "inprop": "url",
                "ppprop": "disambiguation|wikibase-shortdesc",
                "tltemplates": "|".join(COMPANY_TEMPLATES),
                "tllimit": "max",
            }
        )
        return read_articles(titles, data["query"])

    async def _other_names(self, redirects: Sequence[str]) -> set[str]:
        """Those redirects that Wikipedia marks as another name for their article."""
        if not (redirects and self._contact):
            return set()
        data = await self._ask(
            {
                **_QUERY,
                "titles": "|".join(redirects[: self.names_at_once]),
                "prop": "categories",
                "clcategories": "|".join(SAME_NAME_CATEGORIES),
                "cllimit": "max",
            }
        )
        return {page["title"] for page in data["query"]["pages"] if page.get("categories")}

    def _check(self, reply: Reply) -> None:
        if reply.status == 403:
            verb = "check that ADHOC_CONTACT is" if self._contact else "set ADHOC_CONTACT to"
            advice = f"{verb} your email address or URL"
            raise SearchError(
                f"access was refused (HTTP 403); {advice}: {reply.complaint}", final=True
            )
        if reply.status == 429 or reply.find("error", "code") in _BUSY:
            error = reply.rate_limited()
            advice = "" if self._contact else "set ADHOC_CONTACT for 20 times the pace; "
            raise SearchError(f"{advice}{error}", retry_after=error.retry_after)


def _hit(page: dict[str, Any]) -> Hit:
    # No date: the last edit says nothing about when a sentence was written.
    texts = (text_of(page.get("extract")), plain_text(text_of(page.get("snippet"))))
    return Hit(text_of(page["fullurl"]), text_of(page["title"]), "\n".join(filter(None, texts)))

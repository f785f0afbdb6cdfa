"""Stand-ins that answer as each service documents, from one invented set of pages."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date

from adhoc.model.relation import ColumnType
from adhoc.search.protocol import KeywordQuery
from tests.search.server import Answer

KEY = "k3y/of+the-t3sts"
CONTACT = "ada@analysts.example"


@dataclass(frozen=True)
class Story:
    number: int
    title: str
    text: str
    day: date

    @property
    def url(self):
        return f"https://news.example/{self.number}.htm"


STORIES = [
    Story(0, "Zürich Looms", "Zürich Looms acquired Fenwick & Dunmore.", date(2024, 3, 1)),
    *(
        Story(n, f"Quillon Ink {n}", f"Quillon Ink bought mill {n}.", date(2023, 1, 1 + n % 3))
        for n in range(1, 131)
    ),
]


def matching(text, first="", last=""):
    """The stories that hold the query's first two words, between inclusive ISO dates."""
    wanted = re.findall(r"\w+", text)[:2]
    return [
        story
        for story in STORIES
        if all(word in story.text for word in wanted) and first <= str(story.day) <= (last or "9")
    ]


def wikipedia(request):
    asked = request.query
    assert (request.path, asked["generator"], asked["formatversion"]) == (
        "/w/api.php",
        "search",
        "2",
    )
    found, start = matching(asked["gsrsearch"]), int(asked["gsroffset"])
    end = start + int(asked["gsrlimit"])
    pages = [
        {
            "index": start + n + 1,
            "title": s.title,
            "fullurl": s.url,
            "snippet": f'<span class="searchmatch">{s.text.replace("&", "&amp;")}</span>',
            **({"extract": "An intro."} if "extracts" in asked["prop"] else {}),
        }
        for n, s in enumerate(found[start:end])
    ]
    reply = {"batchcomplete": True, "query": {"searchinfo": {"totalhits": len(found)}}}
    if pages:
        reply["query"]["pages"] = pages[::-1]  # they come by page id, not by rank
    if end < len(found):
        reply["continue"] = {"gsroffset": end, "continue": "gsroffset||"}
    return Answer(reply)


def tavily(request):
    asked = request.json
    keyless = request.headers["X-Tavily-Access-Mode"] == "keyless"
    assert keyless != (request.headers["Authorization"] == f"Bearer {KEY}")
    assert (request.path, "api_key" in asked) == ("/search", False)
    results = [
        {
            "url": s.url,
            "title": s.title,
            "content": s.text,
            "raw_content": None,
            "published_date": f"{s.day:%a, %d %b %Y} 08:00:00 GMT",
        }
        for s in matching(asked["query"])
        if asked.get("start_date", "") < str(s.day) < asked.get("end_date", "9")
    ]
    return Answer({"query": asked["query"], "results": results[: asked["max_results"]]})


def serper(request):
    asked = request.json
    assert (request.path, request.headers["X-API-KEY"]) == ("/search", KEY)
    if re.search(r'"|\bOR\b|:', asked["q"]):
        return Answer({"message": "Query pattern not allowed for free accounts."}, 400)
    page = matching(asked["q"])[(asked["page"] - 1) * 10 :][:10]
    organic = [{"link": s.url, "title": s.title, "snippet": s.text} for s in page]
    return Answer({"searchParameters": asked, **({"organic": organic} if organic else {})})


def searxng(request):
    assert (request.path, request.query["format"]) == ("/search", "json")
    page = matching(request.query["q"])[(int(request.query["pageno"]) - 1) * 30 :][:30]
    results = [
        {"url": s.url, "title": s.title, "content": s.text, "publishedDate": f"{s.day}T08:00:00"}
        for s in page
    ]
    return Answer({"results": results, "unresponsive_engines": []})


def edgar(request):
    asked = request.query
    assert (request.path, CONTACT in request.headers["User-Agent"]) == (
        "/LATEST/search-index",
        True,
    )
    bounds = [asked["startdt"], asked["enddt"]] if {"startdt", "enddt"} <= set(asked) else []
    found = matching(asked["q"], *bounds)
    hits = [
        {
            "_id": f"0000000042-24-000007:{s.number}.htm",
            "_source": {
                "ciks": ["0000000042"],
                "display_names": [f"{s.title}  (ZL)  (CIK 0000000042)"],
                "form": "8-K",
                "file_type": "EX-99.1",
                "file_date": str(s.day),
            },
        }
        for s in found[int(asked["from"]) :][:100]
    ]
    return Answer({"hits": {"total": {"value": len(found), "relation": "eq"}, "hits": hits}})


def gdelt(request):
    asked = request.query
    assert (request.path, asked["mode"], asked["format"]) == ("/api/v2/doc/doc", "artlist", "json")
    if any(len(phrase) < 5 for phrase in asked["query"].split('"')[1::2]):
        return Answer("The specified phrase is too short.\n")
    if asked.get("startdatetime", "2017") < "2017":
        return Answer("Invalid query start date.\n")
    bounds = [str(date.fromisoformat(asked[n][:8])) for n in asked if n.endswith("datetime")]
    articles = [
        {"url": s.url, "title": s.title, "seendate": f"{s.day:%Y%m%d}T003000Z"}
        for s in matching(asked["query"], *bounds)
    ]
    return Answer({"articles": articles} if articles else {})


def source(story):
    return {"url": story.url, "title": story.title, "text": story.text, "date": str(story.day)}


def elastic(request):
    assert (request.method, request.path) == ("POST", "/stories/_search")
    asked, found = request.json, STORIES
    if clauses := asked["query"].get("bool"):
        ranges = [clause["range"]["date"] for clause in clauses["must_not"]]
        bounds = {side: day[:10] for bound in ranges for side, day in bound.items()}
        text = clauses["must"][0]["multi_match"]["query"]
        found = matching(text, bounds.get("lt", ""), bounds.get("gt", ""))
    page = found[asked.get("from", 0) :][: asked["size"]]
    hits = [{"_index": "stories", "_id": str(s.number), "_source": source(s)} for s in page]
    total = {"value": len(found), "relation": "eq"}
    return Answer(
        {"timed_out": False, "_shards": {"failed": 0}, "hits": {"total": total, "hits": hits}}
    )


@dataclass(frozen=True)
class Service:
    name: str
    answer: Callable
    reach: int
    """How many of the 130 stories about Quillon Ink its paging gets to."""
    environment: dict = field(default_factory=dict)
    path: str = ""
    contact: str = ""


SERVICES = {
    "wikipedia": Service("wikipedia", wikipedia, 130),
    "tavily-keyless": Service("tavily", tavily, 20),
    "tavily": Service("tavily", tavily, 20, {"TAVILY_API_KEY": KEY}),
    "serper": Service("serper", serper, 100, {"SERPER_API_KEY": KEY}),
    "searxng": Service("searxng", searxng, 130),
    "edgar": Service("edgar", edgar, 130, contact=CONTACT),
    "gdelt": Service("gdelt", gdelt, 130),
    "opensearch": Service("opensearch", elastic, 130, path="/stories"),
    "elasticsearch": Service(
        "elasticsearch", elastic, 130, {"ELASTICSEARCH_API_KEY": KEY}, "/stories"
    ),
}


def search(backend, cursor=None, **query):
    async def once():
        try:
            return await backend.search(KeywordQuery(**query or {"name": "Zürich Looms"}), cursor)
        finally:
            await backend.aclose()

    return asyncio.run(once())


def look_up(backend, *names, kind=ColumnType.COMPANY):
    async def once():
        try:
            return await backend.look_up(names, kind)
        finally:
            await backend.aclose()

    return asyncio.run(once())

"""Stand-ins for Wikipedia and the SEC that serve pages too, and enforce the services' limits."""

import re
import threading
import time
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from tests.search.server import Answer

HTML = {"Content-Type": "text/html; charset=utf-8"}


def most_within(seconds, requests):
    times = sorted(request.arrived for request in requests)
    return max(sum(start <= each < start + seconds for each in times) for start in times)


class Limit:
    def __init__(self, most, seconds):
        self.refused = 0
        self._most, self._seconds, self._times, self._lock = most, seconds, [], threading.Lock()

    def allows(self):
        with self._lock:
            now = time.monotonic()
            self._times = [each for each in self._times if each > now - self._seconds] + [now]
            self.refused += len(self._times) > self._most
            return len(self._times) <= self._most


@dataclass
class WikiPage:
    html: str = ""
    description: str = ""
    templates: tuple = ()
    categories: tuple = ()
    redirect: str = ""
    """A title, with '#Section' after it or without."""
    is_disambiguation: bool = False


def company(html=""):
    return WikiPage(html, "Invented company", ("Template:Infobox company",))


@dataclass
class Wikipedia:
    """Refuses a client without a contact, and takes 200 requests a minute, pages included."""

    pages: dict
    limit: Limit = field(default_factory=lambda: Limit(200, 60))

    def __call__(self, request):
        if "@" not in request.headers["User-Agent"]:
            return Answer("Say who you are.", 403)
        if not self.limit.allows():
            return Answer("Too many requests.", 429, {"Retry-After": "60"})
        if request.path == "/w/api.php":
            if "titles" not in request.query:
                return Answer({"batchcomplete": True})
            return Answer(self._query(request.query, f"http://{request.headers['Host']}"))
        page = self.pages.get(unquote(request.path).removeprefix("/wiki/").replace("_", " "))
        return Answer(page.html, headers=HTML) if page else Answer("", 404)

    def _query(self, asked, origin):
        if len(titles := asked["titles"].split("|")) > 50:
            return {"error": {"code": "toomanyvalues", "info": "The limit is 50."}}
        reply, pages = {}, {}
        for given in titles:
            title = given[0].upper() + given[1:].replace("_", " ")
            if title != given:
                reply.setdefault("normalized", []).append({"from": given, "to": title})
            if "redirects" in asked and title in self.pages and self.pages[title].redirect:
                target, _, section = self.pages[title].redirect.partition("#")
                step = {"from": title, "to": target} | ({"tofragment": section} if section else {})
                reply.setdefault("redirects", []).append(step)
                title = target
            url = f"{origin}/wiki/{quote(title.replace(' ', '_'))}"
            pages[title] = {"ns": 0, "title": title, "fullurl": url} | self._details(title, asked)
        return {"batchcomplete": True, "query": reply | {"pages": list(pages.values())}}

    def _details(self, title, asked):
        if not (page := self.pages.get(title)):
            return {"missing": True}

        def among(titles, parameter):
            return [{"title": t} for t in titles if t in asked.get(parameter, "").split("|")]

        properties = {"wikibase-shortdesc": page.description} if page.description else {}
        details = {
            "pageprops": properties | ({"disambiguation": ""} if page.is_disambiguation else {}),
            "templates": among(page.templates, "tltemplates"),
            "categories": among(page.categories, "clcategories"),
        }
        return {name: value for name, value in details.items() if value}


@dataclass
class Filer:
    name: str
    tickers: tuple
    former_names: tuple = ()
    filings: tuple = (("10-K", "2025-02-03"),)
    html: str = "<p>An annual report.</p>"


@dataclass
class Sec:
    """Blocks a client for good once it has sent more than 10 requests in a second."""

    filers: list
    """A filer's CIK is its place here."""
    limit: Limit = field(default_factory=lambda: Limit(10, 1))

    def __call__(self, request):
        if "@" not in request.headers["User-Agent"]:
            return Answer("<h1>Undeclared Automated Tool</h1>", 403)
        if not self.limit.allows() or self.limit.refused:
            return Answer("<h1>Request Rate Threshold Exceeded</h1>", 403)
        if request.path == "/LATEST/search-index":
            return Answer({"hits": {"total": {"value": 0}, "hits": []}})
        if request.path == "/files/company_tickers.json":
            rows = [
                {"cik_str": cik, "ticker": ticker, "title": filer.name}
                for cik, filer in enumerate(self.filers)
                for ticker in filer.tickers
            ]
            return Answer(dict(enumerate(rows)))
        if found := re.fullmatch(r"/submissions/CIK(\d{10})\.json", request.path):
            return Answer(_submissions(self.filers[int(found[1])]))
        if found := re.fullmatch(r"/Archives/edgar/data/(0|[1-9]\d*)/\d{18}/.+", request.path):
            return Answer(self.filers[int(found[1])].html, headers=HTML)
        return Answer("", 404)


def _submissions(filer):
    recent = {
        "accessionNumber": [f"0000000042-25-{n:06}" for n in range(len(filer.filings))],
        "form": [form for form, _ in filer.filings],
        "filingDate": [day for _, day in filer.filings],
        "primaryDocument": [f"report-{day}.htm" for _, day in filer.filings],
    }
    return {
        "name": filer.name,
        "tickers": filer.tickers,
        "formerNames": [{"name": name} for name in filer.former_names],
        "filings": {"recent": recent, "files": []},
    }

"""What an HTML page says about itself: title, date and canonical address."""

import re
from collections.abc import Iterator
from datetime import date
from urllib.parse import urldefrag, urljoin, urlsplit

from resiliparse.parse.html import HTMLTree

from adhoc.pages.dates import read_date
from adhoc.pages.text import one_line

_DATE_NAMES = (
    "article:published_time",
    "datepublished",
    "og:published_time",
    "citation_publication_date",
    "parsely-pub-date",
    "sailthru.date",
    "pubdate",
    "publishdate",
    "publish-date",
    "dc.date.issued",
    "dcterms.date",
    "dc.date",
    "date",
)
_LINKED_DATA_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]{8,40})"')
_DATE_IN_PATH = re.compile(r"/((?:19|20)\d\d[/-]\d\d?[/-]\d\d?)[/-]")
_SEPARATOR = re.compile(r" (?:[-–—|·•»]|::) ")
_MIRROR_PREFIX = re.compile(r"^(?:www|m|amp|mobile)\.")


class Head:
    def __init__(self, tree: HTMLTree, url: str) -> None:
        self._tree = tree
        self._url = url
        self._meta: dict[str, str] = {}
        for tag in tree.document.query_selector_all("meta[content]"):
            name = tag.getattr("property") or tag.getattr("name") or tag.getattr("itemprop") or ""
            self._meta.setdefault(name.lower(), tag["content"])

    def title(self) -> str:
        """The headline, without the site's name."""
        headings = [one_line(h.text) for h in self._tree.document.query_selector_all("h1")]
        title = one_line(self._meta.get("og:title", "")) or one_line(self._tree.title or "")
        if not title:
            return next(filter(None, headings), "")
        cuts = list(_SEPARATOR.finditer(title))
        for cut in cuts:
            if title[: cut.start()] in headings and not self._is_site(title[: cut.start()]):
                return title[: cut.start()]
        if not cuts:
            return title
        start, suffix = title[: cuts[-1].start()], title[cuts[-1].end() :]
        if self._is_site(suffix):
            return start
        if self._is_site(title[: cuts[0].start()]):
            return title[cuts[0].end() :]
        is_label = title not in headings and len(suffix) < len(start) and len(suffix.split()) <= 4
        return start if is_label else title

    def _is_site(self, text: str) -> bool:
        letters = _letters(text).removeprefix("the")
        host = _site(self._url)[0]
        names = [self._meta.get("og:site_name", ""), host, *host.split(".")]
        return bool(letters) and letters in [_letters(n).removeprefix("the") for n in names]

    def published(self) -> date | None:
        return next(filter(None, map(read_date, self._stated_dates())), None)

    def _stated_dates(self) -> Iterator[str]:
        select = self._tree.document.query_selector_all
        yield from (self._meta[name] for name in _DATE_NAMES if name in self._meta)
        for script in select('script[type="application/ld+json"]'):
            yield from _LINKED_DATA_DATE.findall(script.text)[:1]
        for tag in select('[itemprop~="datePublished"], time[pubdate], time.published'):
            yield tag.getattr("datetime") or tag.getattr("content") or tag.text
        if not self._url.startswith("file:"):
            yield from _DATE_IN_PATH.findall(self._url)

    def address(self) -> str:
        """The canonical address, if on this site: no page may sign another site's name."""
        link = self._tree.document.query_selector('link[rel~="canonical" i][href]')
        if link is None:
            return self._url
        try:
            stated = urldefrag(urljoin(self._url, one_line(link["href"]))).url
            parts = urlsplit(stated)
        except ValueError:
            return self._url
        # Careless sites name their front page on every page.
        is_front = not (parts.path.strip("/") or parts.query)
        is_web = parts.scheme in ("http", "https")
        trusted = is_web and not is_front and _site(stated) == _site(self._url)
        return stated if trusted else self._url


def _site(url: str) -> tuple[str, str]:
    try:
        host, _, port = urlsplit(url).netloc.lower().partition(":")
    except ValueError:
        return "", ""
    return _MIRROR_PREFIX.sub("", host), port


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))

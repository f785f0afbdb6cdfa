"""What an HTML page says about itself: title, date and canonical address."""

import re
from collections.abc import Iterator
from datetime import date
from urllib.parse import urldefrag, urljoin, urlsplit

from resiliparse.parse.html import ElementNode, HTMLTree

from adhoc.pages.dates import read_date
from adhoc.pages.text import one_line

_DATE_NAMES = (
    *("article:published_time", "datePublished", "citation_publication_date", "parsely-pub-date"),
    *("sailthru.date", "pubdate", "publishdate", "publish-date"),
    *("dc.date.issued", "dc.date", "date"),
)
_DATE_TAGS = (
    '[itemprop~="datePublished"]',
    "meta:is({})".format(", ".join(f'[name="{name}" i]' for name in _DATE_NAMES)),
    "time:is([pubdate], .published)",
    # Elsewhere, a time is as likely to be that of another story.
    "article:has(h1) > time, article:has(h1) > :is(header, p) time",
)
_LINKED_DATA_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]{8,40})"')
_DATE_IN_PATH = re.compile(r"/((?:19|20)\d\d[/-]\d\d?[/-]\d\d?)[/-]")
_SEPARATOR = re.compile(r" (?:[-–—|·•»]|::) ")
_MIRROR_PREFIX = re.compile(r"^(?:www|m|amp|mobile)\.")


class Head:
    """Asks for one element at a time: resiliparse's cost grows with the square of those held."""

    def __init__(self, source: str, tree: HTMLTree, url: str) -> None:
        self._source = source
        self._tree = tree
        self._url = url

    def _first(self, selector: str) -> ElementNode | None:
        document = self._tree.document
        return document.query_selector(selector) if document else None

    def _value(self, selector: str) -> str:
        tag = self._first(selector)
        if tag is None:
            return ""
        return one_line(tag.getattr("content") or tag.getattr("datetime") or tag.text or "")

    def title(self) -> str:
        """The headline, without the site's name."""
        title = self._value('meta[property="og:title"]') or one_line(self._tree.title or "")
        if not title:
            return self._value("h1")
        cuts = list(_SEPARATOR.finditer(title))
        if not cuts:
            return title
        heading = self._value("h1")
        starts = [title[: cut.start()] for cut in cuts]
        suffix = title[cuts[-1].end() :]
        if heading in starts and not self._is_site(heading):
            return heading
        is_label = title != heading and len(suffix) < len(starts[-1]) and len(suffix.split()) <= 4
        return starts[-1] if is_label or self._is_site(suffix) else title

    def _is_site(self, text: str) -> bool:
        letters = _letters(text).removeprefix("the")
        host = _site(self._url)[0]
        names = [self._value('meta[property="og:site_name"]'), host, *host.split(".")]
        return bool(letters) and letters in [_letters(n).removeprefix("the") for n in names]

    def published(self) -> date | None:
        # A wiki gives the day of an article's first version, but is kept up to date.
        is_wiki = self._value('meta[name="generator"]').startswith("MediaWiki")
        if is_wiki and "wikinews" not in _site(self._url)[0]:
            return None
        return next(filter(None, map(read_date, self._stated_dates())), None)

    def _stated_dates(self) -> Iterator[str]:
        yield self._value('meta[property$=":published_time"]')
        yield from (found[1] for found in _LINKED_DATA_DATE.finditer(self._source))
        yield from map(self._value, _DATE_TAGS)
        if not self._url.startswith("file:"):
            yield from _DATE_IN_PATH.findall(self._url)

    def address(self) -> str:
        """The canonical address, if on this site: no page may sign another site's name."""
        link = self._first('link[rel~="canonical" i][href]')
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

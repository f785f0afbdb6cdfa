"""What an HTML page says about itself: title, date and canonical address."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from functools import cached_property
from urllib.parse import urldefrag, urljoin, urlsplit

from resiliparse.parse.html import ElementNode, HTMLTree

from adhoc.pages.dates import read_date
from adhoc.pages.linked_data import own_dates
from adhoc.pages.text import one_line

_DATE_NAMES = (
    *("article:published_time", "datePublished", "citation_publication_date", "parsely-pub-date"),
    *("sailthru.date", "pubdate", "publishdate", "publish-date"),
    *("dc.date.issued", "dc.date", "date"),
)
# Boxes, links and comments tell of other items, with the dates of those.
_OWN = (
    ":not(aside *, nav *, li article *, article article *, a[itemscope] *, [itemscope] [itemscope]"
    ' *, [itemtype*="Comment"] *, #comments *, .comments *, .comment *, [class*="related"] *)'
)
_DATE_TAGS = (
    f'[itemprop~="datePublished"]{_OWN}',
    "meta:is({})".format(", ".join(f'[name="{name}" i]' for name in _DATE_NAMES)),
    f"time:is([pubdate], .published){_OWN}",
    # Elsewhere, a time is as likely to be that of another story.
    ":is(article:has(h1) > time, article:has(h1) > :is(header, p) time)"
    ':not([class*="updated"], [class*="modified"], [itemprop~="dateModified"])',
)
_UPDATED = re.compile(r"\W*(?:last )?(?:updated|modified)(?!.*publish)", re.IGNORECASE)
_LAST_EDIT = re.compile(r"last (?:edited|modified) on (\w+ \w+,? \d{4})")
_EARLIEST = date(1990, 1, 1)  # An earlier date in a page's metadata is a placeholder.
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

    @cached_property
    def is_wiki(self) -> bool:
        """Whether it is an article that is kept up to date, and so has no date of its own."""
        is_mediawiki = self._first(
            'meta[name="generator"][content^="MediaWiki"], .mw-parser-output'
        )
        return is_mediawiki is not None and "wikinews" not in _site(self._url)[0]

    def published(self) -> date | None:
        """The day on which it first came out."""
        if self.is_wiki:
            return None
        stated = [self._value('meta[property$=":published_time"]')]
        days = [read_date(text) for text in (*stated, *self._linked("datePublished"))]
        if known := [day for day in days if day and day >= _EARLIEST]:
            # Some sites move one of these at each update. A single day may be the time zone's.
            return min(known) if known[0] - min(known) > timedelta(days=1) else known[0]
        return next(filter(None, map(read_date, self._other_dates())), None)

    def last_edited(self) -> date | None:
        stated = (
            *self._linked("dateModified"),
            self._value('meta:is([property$=":modified_time"], [property="dc:modified"])'),
            *_LAST_EDIT.findall(self._source),
        )
        return next(filter(None, map(read_date, stated)), None) or self.published()

    def _linked(self, name: str) -> list[str]:
        return own_dates(self._source, name, self._tree.title or "")

    def _other_dates(self) -> Iterator[str]:
        for selector in _DATE_TAGS:
            tag = self._first(selector)
            if tag and tag.prev and _UPDATED.match(tag.prev.text or ""):
                tag.decompose()
            yield self._value(selector)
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

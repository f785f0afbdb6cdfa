"""Document to Page. Libraries that are slow to import wait until their format is met."""

import gzip
import re
from dataclasses import replace
from functools import partial
from io import BytesIO

from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import HTMLTree

from adhoc.model.errors import AdhocError
from adhoc.model.page import Document, Page
from adhoc.pages.formats import GZIP_MAGIC, Format, format_of
from adhoc.pages.html_head import Head
from adhoc.pages.html_trim import trimmed
from adhoc.pages.limits import MAX_WEB_BYTES, too_large
from adhoc.pages.text import decode, one_line, storable, tidy_lines
from adhoc.pages.wrapping import unwrap

_LONGEST_TITLE = 300
_SHORTEST_MAIN_TEXT = 200
_BINARY = re.compile("[\x00-\x08]")
_plain_text = partial(extract_plain_text, list_bullets=False, alt_texts=False)


def parse(document: Document, *, rough: bool = False) -> Page:
    """Raises AdhocError when it can't be read. A page with nothing to read has empty text."""
    given = Page(document.url, document.title, "", document.published, document.id, document.corpus)
    try:
        page = _read(_gunzipped(document), given, rough)
    except AdhocError:
        raise
    except Exception as error:  # Several parsers meet hostile input here; it costs one page.
        raise AdhocError(f"could not be parsed ({type(error).__name__})") from error
    return replace(page, url=storable(page.url), title=one_line(page.title)[:_LONGEST_TITLE])


def _gunzipped(document: Document) -> Document:
    """A server may hand over a .gz file as it is."""
    if isinstance(document.body, str) or not document.body.startswith(GZIP_MAGIC):
        return document
    body = gzip.GzipFile(fileobj=BytesIO(document.body)).read(MAX_WEB_BYTES + 1)
    if len(body) > MAX_WEB_BYTES:
        raise AdhocError(too_large(MAX_WEB_BYTES))
    return replace(document, body=body)


def _read(document: Document, given: Page, rough: bool) -> Page:
    kind = format_of(document)
    if kind is Format.PDF and isinstance(document.body, bytes):
        from adhoc.pages.pdf import read_pdf

        title, text = read_pdf(document.body)
        return replace(given, title=title or given.title, text=text)
    if kind is Format.HTML:
        return _rough_html(document, given) if rough else _clean_html(document, given)
    source = _source(document.body, document.media_type)
    if kind is Format.MARKDOWN:
        from adhoc.pages.markdown import read_markdown

        title, text, published = read_markdown(storable(source))
        return replace(
            given,
            title=title or given.title,
            text=tidy_lines(text),
            published=given.published or published,
        )
    return replace(given, text=unwrap(storable(source)))


def _source(body: str | bytes, media_type: str, html: bool = False) -> str:
    source = decode(body, media_type, html=html)
    if isinstance(body, bytes) and len(_BINARY.findall(source, 0, 2000)) > 20:
        raise AdhocError("binary data, not text")
    return source


def _clean_html(document: Document, given: Page) -> Page:
    from adhoc.pages.html_clean import clean_text

    source = _source(document.body, document.media_type, html=True)
    head = Head(source, HTMLTree.parse(source), given.url)
    return _html_page(given, head, clean_text(source), rough=False)


def _rough_html(document: Document, given: Page) -> Page:
    body = document.body
    source = _source(trimmed(body) if isinstance(body, bytes) else body, document.media_type, True)
    tree = HTMLTree.parse(source)
    text = _plain_text(tree, main_content=True, comments=False)
    if len(text) < _SHORTEST_MAIN_TEXT:
        # A page whose text the heuristics miss would never rank high enough to be cleaned.
        text = _plain_text(_source(body, document.media_type, html=True))
    return _html_page(given, Head(source, tree, given.url), text, rough=True)


def _html_page(given: Page, head: Head, text: str, rough: bool) -> Page:
    title, published = head.title() or given.title, given.published or head.published()
    return Page(head.address(), title, tidy_lines(text), published, given.id, given.corpus, rough)

"""Document to Page. Libraries that are slow to import wait until their format is met."""

import gzip
import re
from dataclasses import replace
from functools import partial
from io import BytesIO

from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import HTMLTree

from adhoc.model.errors import AdhocError
from adhoc.model.page import PAGE_BREAK, Document, Page
from adhoc.pages.content import Line, PageContent, to_page
from adhoc.pages.covers import NAMES_FILER, with_filer
from adhoc.pages.formats import GZIP_MAGIC, Format, format_of
from adhoc.pages.html_head import Head
from adhoc.pages.html_trim import trimmed
from adhoc.pages.limits import MAX_WEB_BYTES, too_large
from adhoc.pages.pagination import drop_running_lines, mend_sentences, plain_text
from adhoc.pages.text import decode, one_line, storable, tidy_lines, without_marks
from adhoc.pages.wrapping import unwrap

_LONGEST_TITLE = 300
_SHORTEST_MAIN_TEXT = 200
_BINARY = re.compile("[\x00-\x08]")
_COVER_REACH = 5000  # characters of plain text
_TAGGED_FILER = "dei:EntityRegistrantName"
# Rough text has no records, and a page whose facts are all in those would never be read.
_HAS_RECORDS = re.compile(
    r"""<t(?:able[^<>]{0,200}infobox|[hd][^<>]{0,200}>\s*(?:<[^<>]{0,200}>\s*){0,2}"""
    r"""(?:(?:FY ?)?20\d\d|Employees|Headquarters|Founded|Position|Target)\s*<)"""
)
_plain_text = partial(extract_plain_text, list_bullets=False, alt_texts=False)


def parse(document: Document, *, rough: bool = False) -> Page:
    """Raises AdhocError when it can't be read. A page with nothing to read has empty text."""
    origin = (document.published, document.id, document.corpus)
    given = Page(document.url, document.title, "", *origin, gaps=document.gaps)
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
    if kind is Format.HTML:
        return _read_html(document, given, rough)
    if kind is Format.TEXT:
        return _read_text(_source(document.body, document.media_type), given)
    return to_page(with_filer(_content(document, kind)), given)


def _content(document: Document, kind: Format) -> PageContent:
    if kind is Format.MARKDOWN:
        from adhoc.pages.markdown import read_markdown

        return read_markdown(storable(_source(document.body, document.media_type)))
    body = document.body.encode() if isinstance(document.body, str) else document.body
    if kind is Format.PDF:
        from adhoc.pages.pdf import read_pdf

        return read_pdf(body)
    if kind in (Format.WORD, Format.SLIDES):
        from adhoc.pages.office import read_slides, read_word

        return read_word(body) if kind is Format.WORD else read_slides(body)
    from adhoc.pages.spreadsheets import read_spreadsheet

    return read_spreadsheet(body, document.id or "the file")


def _source(body: str | bytes, media_type: str, html: bool = False) -> str:
    source = decode(body, media_type, html=html)
    if isinstance(body, bytes) and len(_BINARY.findall(source, 0, 2000)) > 20:
        raise AdhocError("binary data, not text")
    return source


def _read_text(source: str, given: Page) -> Page:
    """Its text stays as it is, unless it was printed in pages or is a filing."""
    texts = [unwrap(without_marks(storable(text))) for text in source.split(PAGE_BREAK)]
    if len(texts) == 1 and not NAMES_FILER.search(texts[0], 0, _COVER_REACH):
        return replace(given, text=texts[0])
    pages = [[Line(line) for line in tidy_lines(text).splitlines()] for text in texts]
    drop_running_lines(pages, plain_text)
    mend_sentences(pages)
    lines = [line for page in pages for line in page]
    return to_page(with_filer(PageContent(lines, published=given.published)), given)


def _read_html(document: Document, given: Page, rough: bool) -> Page:
    body = document.body
    short = trimmed(body) if rough and isinstance(body, bytes) else body
    source = _source(short, document.media_type, html=True)
    is_filing = _TAGGED_FILER in source or NAMES_FILER.search(source, 0, 20 * _COVER_REACH)
    if rough and (is_filing or _HAS_RECORDS.search(source)):
        return _read_html(document, given, rough=False)
    if is_filing:
        from adhoc.pages.filings import read_filing

        if filing := read_filing(source, given.published):
            return to_page(filing, given)
    tree = HTMLTree.parse(source)
    head = Head(source, tree, given.url)
    given = replace(given, url=head.address(), published=None if head.is_wiki else given.published)
    if not rough:
        from adhoc.pages.html_clean import read_html

        return to_page(read_html(source, head), given)
    text = _plain_text(tree, main_content=True, comments=False)
    if len(text) < _SHORTEST_MAIN_TEXT:
        # A page whose text the heuristics miss would never rank high enough to be cleaned.
        text = _plain_text(_source(body, document.media_type, html=True))
    page = to_page(PageContent([Line(text)], head.title(), head.published()), given)
    return replace(page, rough=True)

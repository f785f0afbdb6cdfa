"""Which format a document is in."""

import re
from enum import StrEnum
from posixpath import splitext

from adhoc.model.errors import AdhocError
from adhoc.model.page import Document


class Format(StrEnum):
    HTML = "text/html"
    TEXT = "text/plain"
    MARKDOWN = "text/markdown"
    PDF = "application/pdf"
    WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
    SLIDES = "application/vnd.openxmlformats-officedocument.presentationml.presentation"
    WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
    CSV = "text/csv"


_WEB_SUFFIXES = {
    ".html": Format.HTML,
    ".htm": Format.HTML,
    ".xhtml": Format.HTML,
    ".txt": Format.TEXT,
    ".md": Format.MARKDOWN,
    ".markdown": Format.MARKDOWN,
    ".pdf": Format.PDF,
}
_OFFICE_SUFFIXES = {
    ".docx": Format.WORD,
    ".pptx": Format.SLIDES,
    ".xlsx": Format.WORKBOOK,
    ".xlsm": Format.WORKBOOK,
    ".csv": Format.CSV,
    ".tsv": Format.CSV,
}
SUFFIXES = _WEB_SUFFIXES | _OFFICE_SUFFIXES
_MEDIA_TYPES = {kind.value: kind for kind in _WEB_SUFFIXES.values()} | {
    "application/xhtml+xml": Format.HTML,
    "application/x-pdf": Format.PDF,
    "text/x-markdown": Format.MARKDOWN,
}
GZIP_MAGIC = b"\x1f\x8b"
_UNSPECIFIC = (
    *("", "application/octet-stream", "binary/octet-stream", "application/download"),
    *("application/gzip", "application/x-gzip"),
)
_HTML_START = re.compile(rb"\W{0,100}<(?:!doctype html|html|head|body|\?xml)", re.IGNORECASE)


def unreadable(media_type: str) -> str | None:
    """Why a body with this Content-Type is not worth loading; None if it may be."""
    name = _bare(media_type)
    if name in _MEDIA_TYPES or name in _UNSPECIFIC:
        return None
    return f"not a kind of page that can be read ({name[:60]!a})"


def format_of(document: Document) -> Format:
    if document.media_type in _OFFICE_SUFFIXES.values():
        return Format(document.media_type)
    if reason := unreadable(document.media_type):
        raise AdhocError(reason)
    start = document.body[:200] if isinstance(document.body, bytes) else b""
    if start.startswith(b"%PDF-"):
        return Format.PDF
    if stated := _MEDIA_TYPES.get(_bare(document.media_type)):
        return stated
    if _HTML_START.match(start):
        return Format.HTML
    path = document.url.partition("?")[0].lower().removesuffix(".gz")
    return _WEB_SUFFIXES.get(splitext(path)[1], Format.TEXT)


def _bare(media_type: str) -> str:
    return re.split("[;,]", media_type, maxsplit=1)[0].strip().lower()

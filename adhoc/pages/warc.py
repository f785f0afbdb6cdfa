"""The pages in a web archive."""

from collections.abc import Iterator
from io import BufferedIOBase

from warcio.archiveiterator import WARCIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecord

from adhoc.model.page import Document, Skipped
from adhoc.pages.formats import unreadable
from adhoc.pages.limits import MAX_CORPUS_BYTES, too_large
from adhoc.pages.text import one_line


def read_warc(stream: BufferedIOBase, file_url: str) -> Iterator[Document | Skipped]:
    try:
        for record in WARCIterator(stream):
            if record.rec_type in ("response", "resource", "conversion"):
                yield from _document(record, file_url)
    except ArchiveLoadFailed:
        yield Skipped(file_url, "the WARC file is damaged")


def _document(record: ArcWarcRecord, file_url: str) -> Iterator[Document | Skipped]:
    url = one_line(record.rec_headers.get_header("WARC-Target-URI") or file_url)
    http = record.http_headers
    media_type = (http or record.rec_headers).get_header("Content-Type") or ""
    if unreadable(media_type) or (http and http.get_statuscode() != "200"):
        return
    body = record.content_stream().read(MAX_CORPUS_BYTES + 1)
    if len(body) > MAX_CORPUS_BYTES:
        yield Skipped(url, too_large(MAX_CORPUS_BYTES))
    else:
        yield Document(url, body, media_type, id=url)

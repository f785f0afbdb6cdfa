"""The pages in a web archive. Its images, scripts, redirects and error pages are passed over."""

import logging
import re
from collections.abc import Iterator
from io import BufferedIOBase

from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecord, ArcWarcRecordLoader

from adhoc.model.page import Document, Skipped
from adhoc.pages.formats import unreadable
from adhoc.pages.limits import MAX_CORPUS_BYTES, MEGABYTE, too_large
from adhoc.pages.text import one_line

_LENGTH = re.compile(r"[0-9]{1,18}")  # a longer one overflows a read

# Without a handler, its warnings would put a record's raw address on the terminal.
logging.getLogger("warcio").addHandler(logging.NullHandler())


def read_warc(stream: BufferedIOBase, file_url: str) -> Iterator[Document | Skipped]:
    """Finds the records itself: warcio's iterator stops at damage, and is silent at a cut."""
    loader = ArcWarcRecordLoader(verify_http=False)
    lost = False
    try:
        while line := stream.readline(MEGABYTE):
            if record := _record(loader, stream, line):
                lost = False
                page = _page(record, file_url)
                while record.raw_stream.read(MEGABYTE):
                    pass
                if record.raw_stream.limit:
                    raise EOFError
                if page:
                    yield page
            elif line.strip() and not lost:
                lost = True
                yield Skipped(file_url, "a part of the WARC file is damaged")
    except EOFError:
        yield Skipped(file_url, "the WARC file is cut off")


def _record(
    loader: ArcWarcRecordLoader, stream: BufferedIOBase, line: bytes
) -> ArcWarcRecord | None:
    if not line.startswith(b"WARC/"):
        return None
    try:
        record = loader.parse_record_stream(stream, line, "warc", no_record_parse=True)
    except ArchiveLoadFailed:
        return None
    if not _LENGTH.fullmatch(record.rec_headers.get_header("Content-Length") or ""):
        return None
    url = record.rec_headers.get_header("WARC-Target-URI") or ""
    record.http_headers = loader.load_http_headers(
        record.rec_type, url, record.raw_stream, record.length
    )
    return record


def _page(record: ArcWarcRecord, file_url: str) -> Document | Skipped | None:
    url = one_line(record.rec_headers.get_header("WARC-Target-URI") or file_url)
    is_crawler_log = url.startswith(("metadata:", "urn:"))
    if record.rec_type not in ("response", "resource", "conversion") or is_crawler_log:
        return None
    http = record.http_headers
    media_type = (http or record.rec_headers).get_header("Content-Type") or ""
    if unreadable(media_type) or (http and http.get_statuscode() != "200"):
        return None
    body = record.content_stream().read(MAX_CORPUS_BYTES + 1)
    if len(body) > MAX_CORPUS_BYTES:
        return Skipped(url, too_large(MAX_CORPUS_BYTES))
    return Document(url, body, media_type, id=url)

"""The files inside a zip archive or a mail."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from email.message import MIMEPart
from io import BufferedIOBase
from lzma import LZMAError
from mimetypes import guess_extension
from typing import cast
from urllib.parse import quote
from zipfile import BadZipFile, ZipFile

from adhoc.model.page import Document, Skipped, address_within
from adhoc.pages.dates import read_date
from adhoc.pages.limits import MAX_CORPUS_BYTES, MAX_MEMBERS, MAX_UNPACKED_BYTES, too_large
from adhoc.pages.text import one_line

_SYSTEM_FILE = re.compile(r"(?:^|/)(?:\.[^./]|~\$|__MACOSX/)")
_REPLY_PREFIX = re.compile(r"^(?:(?:re|fwd?|aw|wg): *)+", re.IGNORECASE)
_QUOTE_MARKS = re.compile(rb"^(?:> ?)+", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Member:
    url: str
    name: str
    body: bytes


class Allowance:
    """What one corpus file may still unpack, with all that is nested in it."""

    def __init__(self) -> None:
        self._members, self._bytes = MAX_MEMBERS, MAX_UNPACKED_BYTES

    def take(self, members: int, size: int) -> None:
        self._members, self._bytes = self._members - members, self._bytes - size
        if self._members < 0:
            raise ValueError(f"it holds more than {MAX_MEMBERS:,} files")
        if self._bytes < 0:
            raise ValueError(f"it is {too_large(MAX_UNPACKED_BYTES)} when unpacked")


def zip_members(stream: BufferedIOBase, url: str, left: Allowance) -> Iterator[Member | Skipped]:
    try:
        archive = ZipFile(stream)
    except (BadZipFile, NotImplementedError):
        yield Skipped(url, "the zip file is damaged")
        return
    listed = [e for e in archive.infolist() if not (e.is_dir() or _SYSTEM_FILE.search(e.filename))]
    left.take(len(listed), sum(e.file_size for e in listed if e.file_size <= MAX_CORPUS_BYTES))
    for entry in listed:
        address = address_within(url, f"file={quote(entry.filename)}")
        if entry.file_size > MAX_CORPUS_BYTES:
            yield Skipped(address, too_large(MAX_CORPUS_BYTES))
        elif entry.flag_bits & 1:
            yield Skipped(address, "the zip file is encrypted")
        else:
            try:
                with archive.open(entry) as member:
                    body = member.read(entry.file_size + 1)
            except (BadZipFile, NotImplementedError, EOFError, OSError, zlib.error, LZMAError):
                yield Skipped(address, "damaged, or packed in a way that can't be read")
            else:
                yield Member(address, entry.filename, body)


def mail_parts(source: bytes, url: str, left: Allowance) -> Iterator[Document | Member]:
    """Its own text, then its attachments."""
    from email import message_from_bytes, policy

    mail = message_from_bytes(source, policy=policy.default)
    if text := mail.get_body(("plain", "html")):
        title = _REPLY_PREFIX.sub("", one_line(str(mail.get("subject", ""))))
        body = _content(text)
        if text.get_content_subtype() == "plain":
            body = _QUOTE_MARKS.sub(b"", body)
        media_type = f"{text.get_content_type()}; charset={text.get_content_charset('')}"
        yield Document(url, body, media_type, title, read_date(str(mail.get("date", ""))))
    taken: Counter[str] = Counter()
    for part in _attachments(mail):
        suffix = guess_extension(part.get_content_type()) or ""
        name = one_line(part.get_filename() or f"unnamed{suffix}")
        if part.get_content_type() == "message/rfc822" and not name.lower().endswith(".eml"):
            name += ".eml"
        taken[name] += 1
        copy = f"&copy={taken[name]}" if taken[name] > 1 else ""
        left.take(1, len(body := _content(part)))
        yield Member(address_within(url, f"attachment={quote(name)}{copy}"), name, body)


def _attachments(part: MIMEPart) -> Iterator[MIMEPart]:
    """At any depth, since signed mail and Apple's wrap them. A picture in the text is none."""
    if part.get_content_maintype() == "multipart":
        for inner in part.iter_parts():
            yield from _attachments(inner)
        return
    kind = part.get_content_maintype()
    if part.is_attachment() or kind == "message" or (part.get_filename() and kind != "image"):
        yield part


def _content(part: MIMEPart) -> bytes:
    if part.is_multipart():  # a forwarded mail
        return cast(MIMEPart, part.get_payload(0)).as_bytes()
    return cast(bytes, part.get_payload(decode=True))

"""Cuts a large JSONL or WARC file into parts that can each be read alone."""

import gzip
import hashlib
import zlib
from collections.abc import Iterator
from io import BufferedIOBase
from pathlib import Path
from typing import NamedTuple

from adhoc.model.page import Document
from adhoc.pages.formats import GZIP_MAGIC
from adhoc.pages.jsonl import Addresses, lines_in, loaded


class Part(NamedTuple):
    offset: int = 0
    """In bytes, after decompression."""
    first_line: int = 1
    length: int | None = None
    """In lines of JSONL, or in what read_warc yields. None for all that is left."""
    digest: str = ""
    """Of its content, if it has a length."""
    repeats: str = ""
    """The numbers of its JSONL lines that repeat an earlier line's `url`, between spaces."""


def open_stream(file: Path) -> BufferedIOBase:
    """Whether it is gzipped is told by its content, not its name."""
    with file.open("rb") as raw:
        zipped = raw.read(len(GZIP_MAGIC)) == GZIP_MAGIC
    return gzip.GzipFile(file) if zipped else file.open("rb")


def cut_file(file: Path, is_warc: bool, size: int) -> list[Part]:
    """Parts of about `size` bytes. Damage goes into the last, whose reader then reports it."""
    parts, rest = [], Part()
    try:
        with open_stream(file) as stream:
            for length, digest, repeats in (_records if is_warc else _lines)(stream, size):
                parts.append(rest._replace(length=length, digest=digest, repeats=repeats))
                rest = Part(stream.tell(), rest.first_line + length)
    except (OSError, EOFError, zlib.error):
        return [*parts, rest]
    return [*parts, rest] if is_warc else parts


def _lines(stream: BufferedIOBase, size: int) -> Iterator[tuple[int, str, str]]:
    addresses, lines = Addresses(), enumerate(lines_in(stream), 1)
    while stream.peek(1):  # type: ignore[attr-defined]  # both kinds of stream have it
        digest, count, repeats, end = hashlib.sha256(), 0, [], stream.tell() + size
        for number, line in lines:
            count += 1
            digest.update(line or b"")
            if line and b'"url"' in line and addresses.repeats(loaded(line)):
                repeats.append(str(number))
            if stream.tell() >= end:
                break
        yield count, digest.hexdigest()[:16], " ".join(repeats)


def _records(stream: BufferedIOBase, size: int) -> Iterator[tuple[int, str, str]]:
    from adhoc.pages.warc import read_warc

    digest, count, start = hashlib.sha256(), 0, 0
    for item in read_warc(stream, ""):
        count += 1
        digest.update(item.url.encode(errors="replace"))
        if isinstance(item, Document) and isinstance(item.body, bytes):
            digest.update(item.body)
            if stream.tell() - start >= size:
                yield count, digest.hexdigest()[:16], ""
                digest, count, start = hashlib.sha256(), 0, stream.tell()

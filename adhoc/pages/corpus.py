"""The files of a local corpus, and the documents in them."""

import gzip
import os
import zlib
from collections.abc import Iterator
from dataclasses import replace
from io import BufferedIOBase
from pathlib import Path

from adhoc.model.errors import AdhocError
from adhoc.model.page import Document, Skipped
from adhoc.pages.formats import GZIP_MAGIC, SUFFIXES
from adhoc.pages.jsonl import read_jsonl
from adhoc.pages.limits import MAX_CORPUS_BYTES, too_large
from adhoc.pages.text import storable

_KINDS = {*SUFFIXES, ".jsonl", ".ndjson", ".warc"}
_KINDS_IN_WORDS = ".html, .txt, .md, .pdf, .jsonl or .warc, gzipped or not"


def corpus_files(path: Path) -> list[Path]:
    """In a fixed order. What can't be entered is listed too, so that read_file reports it."""
    try:
        is_folder = path.is_dir()
        path.stat()
    except FileNotFoundError:
        raise AdhocError(f"The corpus {path} does not exist.") from None
    except OSError as error:
        raise AdhocError(f"The corpus {path} can't be read: {error.strerror}.") from error
    if not is_folder:
        if _kind(path) not in _KINDS:
            raise AdhocError(f"The corpus {path} is not a file of {_KINDS_IN_WORDS}.")
        return [path]
    files = sorted(_walk(path))
    if not files:
        raise AdhocError(f"The corpus {path} holds no file of {_KINDS_IN_WORDS}.")
    return files


def _walk(top: Path) -> Iterator[Path]:
    """Follows links, and enters each folder once."""
    seen = {top.resolve()}
    errors: list[OSError] = []
    for folder, folders, names in os.walk(top, onerror=errors.append, followlinks=True):
        candidates = sorted(name for name in folders if not name.startswith("."))
        folders.clear()
        for name in candidates:
            if (real := Path(folder, name).resolve()) not in seen:
                seen.add(real)
                folders.append(name)
        files = (Path(folder, name) for name in names if not name.startswith("."))
        yield from (file for file in files if _kind(file) in _KINDS)
    yield from (Path(error.filename) for error in errors)


def _kind(file: Path) -> str:
    return Path(file.name.lower().removesuffix(".gz")).suffix


def read_file(file: Path, corpus: Path) -> Iterator[Document | Skipped]:
    """Streams the documents of one file. What can't be read is Skipped, with the reason."""
    url = Path(os.path.abspath(file)).as_uri()  # noqa: PTH100 (a link keeps its own name)
    inside = file != corpus and file.is_relative_to(corpus)
    name = storable(file.relative_to(corpus).as_posix() if inside else file.name)
    owner = storable(os.path.realpath(corpus))
    try:
        if file.is_fifo() or file.is_char_device():
            yield Skipped(url, "not a regular file")
            return
        with file.open("rb") as raw:
            stream = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(GZIP_MAGIC) else raw
            for item in _documents(stream, _kind(file), url, name):
                yield replace(item, corpus=owner) if isinstance(item, Document) else item
    except EOFError:
        yield Skipped(url, "the gzip file is cut off")
    except (gzip.BadGzipFile, zlib.error):
        yield Skipped(url, "the gzip file is damaged")
    except OSError as error:
        yield Skipped(url, f"can't be read: {error.strerror}")


def _documents(
    stream: BufferedIOBase, kind: str, url: str, name: str
) -> Iterator[Document | Skipped]:
    if kind == ".warc":
        from adhoc.pages.warc import read_warc

        yield from read_warc(stream, url)
    elif kind not in SUFFIXES:
        yield from read_jsonl(stream, url, name)
    elif len(body := stream.read(MAX_CORPUS_BYTES + 1)) > MAX_CORPUS_BYTES:
        yield Skipped(url, too_large(MAX_CORPUS_BYTES))
    else:
        yield Document(url, body, SUFFIXES[kind].value, id=name)

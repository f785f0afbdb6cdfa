"""The files of a local corpus, and the documents in them."""

import errno
import gzip
import os
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from io import BufferedIOBase
from itertools import islice
from pathlib import Path

from adhoc.model.errors import AdhocError
from adhoc.model.page import Document, Skipped
from adhoc.pages.formats import SUFFIXES
from adhoc.pages.jsonl import read_jsonl
from adhoc.pages.limits import MAX_CORPUS_BYTES, too_large
from adhoc.pages.parts import Part, open_stream
from adhoc.pages.text import storable

COLLECTIONS = {".jsonl", ".ndjson", ".warc"}
"""The kinds of file that hold many documents."""
_KINDS = {*SUFFIXES, *COLLECTIONS}
_KINDS_IN_WORDS = ".html, .txt, .md, .pdf, .jsonl or .warc, gzipped or not"
# Listed as unread, unlike images and scripts, since nobody expects them to be passed over.
_OTHER_DOCUMENTS = {
    *(".doc", ".docx", ".odt", ".rtf", ".ppt", ".pptx", ".odp", ".xls", ".xlsx", ".ods", ".epub"),
    *(".eml", ".msg", ".mbox", ".zip", ".tar", ".tgz", ".7z", ".rar", ".bz2", ".xz", ".zst"),
}
_WHOLE = Part()

# The last collection that a part was read from. To reach a part of a gzip file from its start
# takes as long as reading all before it.
_left_open: dict[tuple[Path, int], BufferedIOBase] = {}


def check_corpus(path: Path) -> None:
    """What can be told without going through a folder."""
    try:
        path.stat()
    except FileNotFoundError:
        raise AdhocError(f"The corpus {path} does not exist.") from None
    except OSError as error:
        raise AdhocError(f"The corpus {path} can't be read: {error.strerror}.") from error
    if not path.is_dir() and kind_of(path) not in _KINDS:
        raise AdhocError(f"The corpus {path} is not a file of {_KINDS_IN_WORDS}.")


def corpus_files(path: Path) -> list[Path]:
    """In a fixed order. What can't be entered is listed too, so that read_file reports it."""
    check_corpus(path)
    if not path.is_dir():
        return [path]
    files = sorted(_walk(path))
    if all(kind_of(file) in _OTHER_DOCUMENTS for file in files):
        raise AdhocError(f"The corpus {path} holds no file of {_KINDS_IN_WORDS}.")
    return files


def _walk(top: Path) -> Iterator[Path]:
    """Follows links, and enters each folder once."""
    seen, listed = {top.resolve()}, _KINDS | _OTHER_DOCUMENTS
    errors: list[OSError] = []
    for folder, folders, names in os.walk(top, onerror=errors.append, followlinks=True):
        candidates = [Path(folder, name) for name in sorted(folders) if not name.startswith(".")]
        folders.clear()
        for inner in candidates:
            if _is_loop(inner):
                yield inner
            elif (real := inner.resolve()) not in seen:
                seen.add(real)
                folders.append(inner.name)
        files = (Path(folder, name) for name in names if not name.startswith("."))
        yield from (file for file in files if kind_of(file) in listed or _is_loop(file))
    yield from (Path(error.filename) for error in errors)


def _is_loop(path: Path) -> bool:
    """Whether it is a link to itself, or to a folder on the way to it."""
    try:
        return path.is_symlink() and any(map(path.samefile, path.absolute().parents))
    except OSError as error:
        return error.errno == errno.ELOOP


def kind_of(file: Path) -> str:
    return Path(file.name.lower().removesuffix(".gz")).suffix


def read_file(file: Path, corpus: Path, part: Part = _WHOLE) -> Iterator[Document | Skipped]:
    """Streams the documents of one file. What can't be read is Skipped, with the reason."""
    url = Path(os.path.abspath(file)).as_uri()  # noqa: PTH100 (a link keeps its own name)
    inside = file != corpus and file.is_relative_to(corpus)
    name = storable(file.relative_to(corpus).as_posix() if inside else file.name)
    owner = storable(os.path.realpath(corpus))
    try:
        if reason := _refusal(file):
            yield Skipped(url, reason)
            return
        with open_stream(file) if part == _WHOLE else nullcontext(_at(file, part)) as stream:
            for item in _documents(stream, kind_of(file), url, name, part):
                yield replace(item, corpus=owner) if isinstance(item, Document) else item
    except EOFError:
        yield Skipped(url, "the gzip file is cut off")
    except (gzip.BadGzipFile, zlib.error):
        yield Skipped(url, "the gzip file is damaged")
    except OSError as error:
        yield Skipped(url, f"can't be read: {error.strerror}")
    except ValueError as error:  # whatever else a reader chokes on costs only this file's rest
        yield Skipped(url, f"can't be read: {error}")


def _refusal(file: Path) -> str | None:
    if _is_loop(file):
        return "a link loop"
    if file.is_fifo() or file.is_char_device():
        return "not a regular file"
    if (kind := kind_of(file)) in _OTHER_DOCUMENTS:
        return f"a {kind} file can't be read: convert or unpack it first"
    return None


def _at(file: Path, part: Part) -> BufferedIOBase:
    key = file, file.stat().st_ctime_ns
    stream = _left_open.pop(key, None) or open_stream(file)
    while _left_open:
        _left_open.popitem()[1].close()
    _left_open[key] = stream
    stream.seek(part.offset)
    return stream


def _documents(
    stream: BufferedIOBase, kind: str, url: str, name: str, part: Part
) -> Iterator[Document | Skipped]:
    if kind == ".warc":
        from adhoc.pages.warc import read_warc

        yield from islice(read_warc(stream, url), part.length)
    elif kind not in SUFFIXES:
        yield from read_jsonl(stream, url, name, part)
    elif len(body := stream.read(MAX_CORPUS_BYTES + 1)) > MAX_CORPUS_BYTES:
        yield Skipped(url, too_large(MAX_CORPUS_BYTES))
    else:
        yield Document(url, body, SUFFIXES[kind].value, id=name)

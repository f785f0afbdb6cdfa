"""The files of a local corpus, and the documents in them."""

import errno
import gzip
import os
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from io import BufferedIOBase, BytesIO
from itertools import islice
from pathlib import Path

from adhoc.model.errors import AdhocError
from adhoc.model.page import Document, Skipped
from adhoc.pages.containers import Allowance, Member, mail_parts, zip_members
from adhoc.pages.formats import GZIP_MAGIC, SUFFIXES
from adhoc.pages.jsonl import lines_in, read_jsonl
from adhoc.pages.limits import MAX_CORPUS_BYTES, MAX_NESTING, too_large
from adhoc.pages.parts import Part, open_stream
from adhoc.pages.text import storable

COLLECTIONS = {".jsonl", ".ndjson", ".warc"}
"""The kinds of file that hold many documents."""
_KINDS = {*SUFFIXES, *COLLECTIONS, ".zip", ".eml"}
_KINDS_IN_WORDS = ".html, .txt, .md, .pdf, .docx, .pptx, .xlsx, .csv, .eml, .zip, .jsonl or .warc"
# Listed one by one as unread. Images, scripts and the like are only counted.
_OTHER_DOCUMENTS = {
    *(".doc", ".odt", ".rtf", ".ppt", ".odp", ".xls", ".ods", ".epub", ".msg", ".mbox"),
    *(".tar", ".tgz", ".7z", ".rar", ".bz2", ".xz", ".zst"),
}
_HIDDEN = (".", "~$")  # Office keeps a ~$ file beside each one that is open.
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
    files = sorted(file for file, is_listed in _walk(path) if is_listed)
    if all(kind_of(file) in _OTHER_DOCUMENTS for file in files):
        raise AdhocError(f"The corpus {path} holds no file of {_KINDS_IN_WORDS}.")
    return files


def passed_over(path: Path) -> Counter[str]:
    """By suffix, the files that corpus_files leaves out."""
    others = (file for file, is_listed in _walk(path) if not is_listed) if path.is_dir() else ()
    return Counter(storable(kind_of(file)) or "no suffix" for file in others)


def _walk(top: Path) -> Iterator[tuple[Path, bool]]:
    """Each file, and whether it is listed. Follows links, and enters each folder once."""
    seen, listed = {top.resolve()}, _KINDS | _OTHER_DOCUMENTS
    errors: list[OSError] = []
    for folder, folders, names in os.walk(top, onerror=errors.append, followlinks=True):
        candidates = [Path(folder, name) for name in sorted(folders) if not name.startswith(".")]
        folders.clear()
        for inner in candidates:
            if _is_loop(inner):
                yield inner, True
            elif (real := inner.resolve()) not in seen:
                seen.add(real)
                folders.append(inner.name)
        files = (Path(folder, name) for name in names if not name.startswith(_HIDDEN))
        yield from ((file, kind_of(file) in listed or _is_loop(file)) for file in files)
    yield from ((Path(error.filename), True) for error in errors)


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

    def items() -> Iterator[Document | Skipped]:
        if reason := _refusal(file):
            yield Skipped(url, reason)
            return
        with open_stream(file) if part == _WHOLE else nullcontext(_at(file, part)) as stream:
            yield from _documents(stream, url, name, part, Allowance())

    for item in _until_damage(items(), url):
        yield replace(item, corpus=owner) if isinstance(item, Document) else item


def _until_damage(items: Iterator[Document | Skipped], url: str) -> Iterator[Document | Skipped]:
    try:
        yield from items
    except EOFError:
        yield Skipped(url, "the gzip file is cut off")
    except (gzip.BadGzipFile, zlib.error):
        yield Skipped(url, "the gzip file is damaged")
    except OSError as error:
        yield Skipped(url, f"can't be read: {error.strerror}")
    # Whatever else a reader chokes on costs only this file's rest.
    except (ValueError, LookupError, RecursionError) as error:
        yield Skipped(url, f"can't be read: {error}")


def _refusal(file: Path) -> str | None:
    if _is_loop(file):
        return "a link loop"
    if file.is_fifo() or file.is_char_device():
        return "not a regular file"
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
    stream: BufferedIOBase, url: str, name: str, part: Part, left: Allowance, depth: int = 0
) -> Iterator[Document | Skipped]:
    kind = kind_of(Path(name))
    if kind in _OTHER_DOCUMENTS:
        yield Skipped(url, f"a {kind} file can't be read: convert or unpack it first")
    elif kind == ".warc":
        from adhoc.pages.warc import read_warc

        yield from islice(read_warc(stream, url), part.length)
    elif kind in COLLECTIONS:
        lines = islice(enumerate(lines_in(stream), part.first_line), part.length)
        yield from read_jsonl(lines, url, name, {*map(int, part.repeats.split())})
    elif kind == ".zip":
        yield from _contents(zip_members(stream, url, left), name, left, depth + 1)
    elif kind not in _KINDS:
        yield Skipped(url, f"a {kind[:20] or 'suffixless'} file is not read")
    elif len(body := stream.read(MAX_CORPUS_BYTES + 1)) > MAX_CORPUS_BYTES:
        yield Skipped(url, too_large(MAX_CORPUS_BYTES))
    elif kind == ".eml":
        yield from _contents(mail_parts(body, url, left), name, left, depth + 1)
    else:
        yield Document(url, body, SUFFIXES[kind].value, id=name)


def _contents(
    items: Iterator[Document | Member | Skipped], name: str, left: Allowance, depth: int
) -> Iterator[Document | Skipped]:
    if depth > MAX_NESTING:
        raise ValueError(f"archives and mails are nested more than {MAX_NESTING} deep")
    for item in items:
        if isinstance(item, Member):
            stream: BufferedIOBase = BytesIO(item.body)
            if item.body.startswith(GZIP_MAGIC):
                stream = gzip.GzipFile(fileobj=stream)
            inner = _documents(
                stream, item.url, f"{name}/{storable(item.name)}", _WHOLE, left, depth
            )
            yield from _until_damage(inner, item.url)
        else:
            yield replace(item, id=name) if isinstance(item, Document) else item

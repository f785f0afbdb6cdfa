"""Brings a corpus index in line with its files.

The list of what is indexed is itself an entry of the index. One commit therefore changes both,
and an interruption at any moment leaves them in agreement.
"""

import ctypes
import json
import platform
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import tantivy

from adhoc.model.page import Document, Page, Skipped
from adhoc.search.corpus_schema import tag, tagged, to_entry

Item = tuple[Document, Page] | Skipped
Reader = Callable[[Sequence[Path]], Iterator[Iterator[Item]]]
"""Gives each file's items in turn. It is told of all the files, so that it can work ahead."""
Stamp = list[int]

_HEAP_BYTES = 96_000_000
COMMIT_BYTES = 64_000_000  # tantivy queues up to 10,000 documents of any size until a commit
_LISTED_PER_FILE = 100
_PROGRESS_EVERY = 200


@dataclass(slots=True)
class FileRecord:
    stamp: Stamp | None = None
    """What the file was like before it was read; None until it has been read to its end."""
    documents: int = 0
    skipped_count: int = 0
    skipped: list[tuple[str, str]] = field(default_factory=list)
    gaps: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class IndexProgress:
    """Counts only the files that need indexing."""

    bytes_done: int
    bytes_total: int


def stamp(file: Path) -> Stamp:
    try:
        status = file.stat()
    except OSError:
        return [0]
    # The change time also moves when permissions are mended, or an edit keeps size and date.
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def read_records(searcher: tantivy.Searcher) -> dict[str, FileRecord]:
    hits = searcher.search(tagged("records"), 1).hits
    records = json.loads(searcher.doc(hits[0][1])["head"][0]) if hits else {}
    return {file: FileRecord(*values) for file, values in records.items()}


class IndexWriter:
    """One update. The caller holds the index's lock."""

    def __init__(self, index: tantivy.Index, records: Mapping[str, FileRecord]) -> None:
        self._writer = index.writer(_HEAP_BYTES, num_threads=1)
        self._records = dict(records)
        self._queued_bytes = 0

    def update(
        self,
        stamps: Mapping[str, Stamp],
        read: Reader,
        on_progress: Callable[[IndexProgress], None],
    ) -> int:
        """Returns how many files were read."""
        try:
            for file, record in list(self._records.items()):
                if record.stamp is None or record.stamp != stamps.get(file):
                    self._writer.delete_documents_by_term("tag", tag("file", file))
                    del self._records[file]
            todo = {file: now for file, now in stamps.items() if file not in self._records}
            self._add_files(todo, read, on_progress)
            self._commit()
            return len(todo)
        finally:
            self._writer.wait_merging_threads()  # also drops what is uncommitted, and the writer

    def _add_files(
        self, todo: Mapping[str, Stamp], read: Reader, on_progress: Callable[[IndexProgress], None]
    ) -> None:
        total, done = sum(now[0] for now in todo.values()), 0
        contents = read([Path(file) for file in todo])
        for (file, now), items in zip(todo.items(), contents, strict=True):
            on_progress(IndexProgress(done, total))
            record = self._records[file] = FileRecord()
            for number, item in enumerate(items, 1):
                self._add(item, file, record)
                if number % _PROGRESS_EVERY == 0:  # shows that a large file is not stuck
                    on_progress(IndexProgress(done, total))
            record.stamp = now
            done += now[0]
        if todo:
            on_progress(IndexProgress(total, total))

    def _add(self, item: Item, file: str, record: FileRecord) -> None:
        if not (isinstance(item, Skipped) or item[1].text.strip()):
            item = Skipped(item[0].url, "no text")
        if isinstance(item, Skipped):
            record.skipped_count += 1
            if len(record.skipped) < _LISTED_PER_FILE:
                record.skipped.append((item.url, item.reason))
            return
        document, page = item
        self._writer.add_document(to_entry(document, page, file))
        record.documents += 1
        for gap in page.gaps:
            record.gaps[gap] = record.gaps.get(gap, 0) + 1
        self._queued_bytes += len(document.body) + len(page.text)
        if self._queued_bytes > COMMIT_BYTES:
            self._commit()

    def _commit(self) -> None:
        records = {
            file: (r.stamp, r.documents, r.skipped_count, r.skipped, r.gaps)
            for file, r in self._records.items()
        }
        entry = tantivy.Document()
        entry.add_text("tag", tag("records"))
        entry.add_bytes("head", json.dumps(records).encode())
        self._writer.delete_documents_by_term("tag", tag("records"))
        self._writer.add_document(entry)
        self._writer.commit()
        self._queued_bytes = 0
        if platform.libc_ver()[0] == "glibc":
            # Each commit starts a new indexing thread, and glibc keeps the old one's heap.
            ctypes.CDLL(None).malloc_trim(0)

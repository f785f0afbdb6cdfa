"""A local corpus as a search backend: a tantivy index in the user's cache folder."""

import asyncio
import re
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import tantivy

from adhoc.model.errors import AdhocError
from adhoc.model.folders import cache_folder
from adhoc.model.page import Document, Skipped
from adhoc.search.corpus_schema import FORMAT, SCHEMA, TOKENIZER, tag, tagged, to_hit, to_query
from adhoc.search.corpus_writer import (
    FileRecord,
    IndexProgress,
    IndexWriter,
    Reader,
    Stamp,
    read_records,
    stamp,
)
from adhoc.search.protocol import (
    Capabilities,
    Hit,
    KeywordQuery,
    Results,
    SearchError,
    cursor_number,
)
from adhoc.search.syntax import Syntax, describe_dates
from adhoc.values.words import analyzer

_FIRST_PAGE_FOR_NAME = 10
_FIRST_PAGE = 30
_LARGEST_PAGE = 200
PAGE_BYTES = 32_000_000
_MOST_SHARING = 1000
_ID_IN_ADDRESS = re.compile(r"[#&]corpus-id=[^#&]*$")


@dataclass(frozen=True, slots=True)
class IndexReport:
    folder: Path
    files: int
    documents: int
    files_read: int
    """By this update; 0 when the index was up to date."""
    skipped: tuple[Skipped, ...]
    """What could not be read, in this update or an earlier one; at most 100 for each file."""
    skipped_count: int
    gaps: Counter[str]
    """What could not be read of the documents that were, such as PDF pages with no text."""


class CorpusIndex:
    capabilities = Capabilities(
        phrases=True,
        any_of=True,
        dates=True,
        paging=True,
        hit_counts=True,
        concurrency=2,
        local=True,
    )

    def __init__(
        self,
        path: Path,
        files: Sequence[Path],
        read: Reader,
        on_progress: Callable[[IndexProgress], None] | None = None,
    ) -> None:
        self.path = path.resolve()
        self.name = f"corpus={self.path}"
        self._files = files
        self._read = read
        self._on_progress = on_progress or (lambda progress: None)
        self._folder = cache_folder() / "indexes" / tag(f"v{FORMAT}-", str(self.path))
        self._damage_mark = self._folder / "damaged"
        self._searcher: tantivy.Searcher | None = None

    def update(self) -> IndexReport:
        """Index the files that changed. Searches see the corpus as of the last call."""
        stamps = {str(file.absolute()): stamp(file) for file in self._files}
        files_read = 0
        records = self._load()
        if not _is_current(records, stamps):
            try:
                records, files_read = self._write(stamps)
            except (OSError, ValueError) as error:
                raise AdhocError(
                    f"cannot write the index of {self.path} in {self._folder}: {error}. "
                    "ADHOC_CACHE_DIR chooses another folder"
                ) from error
        return self._report(records or {}, files_read)

    async def search(self, query: KeywordQuery, cursor: str | None = None) -> Results:
        return await asyncio.to_thread(self._search, query, cursor_number(cursor))

    def document(self, url: str) -> Document | None:
        with self._searching() as searcher:
            hits = (_own_hit(searcher, address) for address in _holders(searcher, url))
            return next((hit.document for hit in hits if hit.url == url), None)

    def describe(self, query: KeywordQuery) -> str:
        return Syntax().write(query) + describe_dates(query.dates)

    async def aclose(self) -> None:
        """There is no connection, and the index's files are only mapped."""

    def _search(self, query: KeywordQuery, offset: int) -> Results:
        # Most names are settled by their first few pages; a search that goes on doubles its reach.
        first_page = _FIRST_PAGE_FOR_NAME if query.name else _FIRST_PAGE
        size = min(max(offset, first_page), _LARGEST_PAGE)
        hits: list[Hit] = []
        room = PAGE_BYTES
        wanted = to_query(query)
        with self._searching() as searcher:
            found = searcher.search(wanted, size, offset=min(offset, searcher.num_docs))
            for _, address in found.hits:
                hits.append(hit := _own_hit(searcher, address))
                room -= len(hit.document.body) if hit.document else 0
                if room < 0:
                    break
        total: int = found.count  # type: ignore[attr-defined]  # missing from tantivy's stubs
        end = offset + len(hits)
        return Results(tuple(hits), str(end) if end < total else None, total)

    @contextmanager
    def _searching(self) -> Iterator[tantivy.Searcher]:
        if self._searcher is None:
            raise SearchError(f"{self.path} has not been indexed: call update() first", final=True)
        try:
            with self._noting_damage():
                yield self._searcher
        except ValueError as error:
            message = f"the index of {self.path} is damaged; the next statement rebuilds it"
            raise SearchError(message, final=True) from error

    @contextmanager
    def _noting_damage(self) -> Iterator[None]:
        """Opening checks only the ends of the files; damage within shows when it is read."""
        try:
            with _damage_as_value_error():
                yield
        except ValueError:
            with suppress(OSError):
                self._damage_mark.touch()
            raise

    def _load(self) -> dict[str, FileRecord] | None:
        """Open the index for searching. None when there is none, or it is damaged."""
        self._searcher = None
        try:
            if self._damage_mark.exists():
                return None
            with _damage_as_value_error():
                searcher = _prepared(tantivy.Index.open(str(self._folder))).searcher()
                records = read_records(searcher)
        except (OSError, ValueError):
            return None
        if searcher.num_docs != 1 + sum(record.documents for record in records.values()):
            return None
        self._searcher = searcher
        return records

    def _write(self, stamps: Mapping[str, Stamp]) -> tuple[dict[str, FileRecord] | None, int]:
        from filelock import FileLock  # an index that is up to date is opened without it

        self._folder.parent.mkdir(parents=True, exist_ok=True, mode=0o700)  # holds the whole text
        with FileLock(self._folder.with_suffix(".lock")):
            records = self._load()  # another process may have done the work meanwhile
            if _is_current(records, stamps):
                return records, 0
            if records is None:
                # An older format's index holds the corpus's whole text, and nothing will use it.
                for version in range(1, FORMAT + 1):
                    name = tag(f"v{version}-", str(self.path))
                    shutil.rmtree(self._folder.with_name(name), ignore_errors=True)
                self._folder.mkdir()
            with self._noting_damage():
                index = _prepared(tantivy.Index(SCHEMA, str(self._folder)))
                writer = IndexWriter(index, records or {})
                files_read = writer.update(stamps, self._read, self._on_progress)
            return self._load(), files_read

    def _report(self, records: Mapping[str, FileRecord], files_read: int) -> IndexReport:
        documents = sum(record.documents for record in records.values())
        skipped = tuple(Skipped(*item) for record in records.values() for item in record.skipped)
        if not documents:
            cause = f" ({skipped[0].url}: {skipped[0].reason})" if skipped else ""
            raise AdhocError(f"the corpus {self.path} has no readable document{cause}")
        skipped_count = sum(record.skipped_count for record in records.values())
        gaps = sum((Counter(record.gaps) for record in records.values()), Counter[str]())
        return IndexReport(
            self._folder, len(records), documents, files_read, skipped, skipped_count, gaps
        )


def _holders(searcher: tantivy.Searcher, url: str) -> list[tantivy.DocAddress]:
    shared = _ID_IN_ADDRESS.sub("", url)
    return [address for _, address in searcher.search(tagged("url", shared), _MOST_SHARING).hits]


def _own_hit(searcher: tantivy.Searcher, address: tantivy.DocAddress) -> Hit:
    """Where lines of several files share an address, each has its id added to it."""
    hit = to_hit(searcher.doc(address))
    if hit.document is None or len(_holders(searcher, hit.url)) < 2:
        return hit
    document = hit.document.told_apart()
    return replace(hit, url=document.url, document=document)


def _is_current(records: Mapping[str, FileRecord] | None, stamps: Mapping[str, Stamp]) -> bool:
    return records is not None and {file: r.stamp for file, r in records.items()} == stamps


def _prepared(index: tantivy.Index) -> tantivy.Index:
    index.register_tokenizer(TOKENIZER, analyzer())
    index.config_reader("manual")
    return index


@contextmanager
def _damage_as_value_error() -> Iterator[None]:
    """tantivy panics on some damage, and the class of a panic cannot be imported."""
    try:
        yield
    except BaseException as error:
        if type(error).__name__ == "PanicException" or isinstance(error, LookupError | TypeError):
            raise ValueError(str(error)) from error
        raise

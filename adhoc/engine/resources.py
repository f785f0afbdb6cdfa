"""What outlives a statement: worker processes, search backends and corpus indexes."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from adhoc.engine.options import Options, Strategy
from adhoc.engine.report import SettingUp, Watcher
from adhoc.engine.workers import Pool, cores
from adhoc.extract.registry import check_extractor
from adhoc.model.errors import AdhocError
from adhoc.model.page import Document, Page, Skipped
from adhoc.model.relation import Relation
from adhoc.pages.corpus import corpus_files, read_file
from adhoc.rank.ranker import Ranker, load_ranker
from adhoc.search.corpus import CorpusIndex, IndexReport
from adhoc.search.protocol import SearchBackend
from adhoc.search.registry import DEFAULT_SEARCHES, open_backend

if TYPE_CHECKING:
    from adhoc.engine.searches import Pace

MOST_READERS = 4  # each holds a copy of the model
MOST_PARSERS = 2


class Resources:
    def __init__(self, options: Options) -> None:
        self.options = options
        searches = options.searches or (() if options.corpora else DEFAULT_SEARCHES)
        self.web = list({each.name: each for each in map(open_backend, searches)}.values())
        self.indexes: dict[str, CorpusIndex] = {}
        self.skipped: list[Skipped] = []
        """Documents of the corpora that could not be read."""
        self.paces: dict[str, Pace] = {}
        """By backend, since a rate limit holds from one statement to the next."""
        self.readers = Pool(min(cores(), MOST_READERS))
        self.parsers = Pool(min(cores(), MOST_PARSERS))

    @property
    def backends(self) -> list[SearchBackend]:
        return [*self.indexes.values(), *self.web]

    def ranker(self, relation: Relation) -> Ranker:
        thesis = self.options.strategy is Strategy.PAGES
        return load_ranker(relation, self.options.extractor, thesis)

    def find_corpora(self, watch: Watcher) -> None:
        """Lists the corpora's files afresh, without reading them."""
        corpora = dict.fromkeys(path.expanduser().resolve() for path in self.options.corpora)
        self.indexes = {str(path): self._index_of(path, watch) for path in corpora}

    def _index_of(self, corpus: Path, watch: Watcher) -> CorpusIndex:
        task = f"Indexing {corpus.name}"
        return CorpusIndex(
            corpus,
            corpus_files(corpus),
            partial(self._pages_of, corpus),
            lambda progress: watch(SettingUp(task, progress.bytes_done, progress.bytes_total)),
        )

    def _pages_of(self, corpus: Path, file: Path) -> Iterator[tuple[Document, Page] | Skipped]:
        from adhoc.engine.corpora import parsed

        return parsed(self.parsers, read_file(file, corpus))

    def index(self, watch: Watcher) -> list[IndexReport]:
        self.find_corpora(watch)
        reports = [index.update() for index in self.indexes.values()]
        self.skipped = [skipped for report in reports for skipped in report.skipped]
        return reports

    def set_up(self, watch: Watcher) -> None:
        """The work that is outside a statement's clock."""
        self.find_corpora(watch)  # a wrong path is told before any download
        watch(SettingUp("Preparing the extractor"))
        try:
            check_extractor(self.options.extractor)
        except OSError as error:
            raise AdhocError(f"could not prepare the extractor: {error}") from error
        self.index(watch)

    def close(self) -> None:
        self.readers.close()
        self.parsers.close()

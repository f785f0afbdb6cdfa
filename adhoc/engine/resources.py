"""What outlives a statement: worker processes, search backends and corpus indexes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from adhoc.engine import tasks
from adhoc.engine.report import SettingUp, Watcher
from adhoc.engine.workers import Pool, cores
from adhoc.extract.registry import check_extractor, extractor_for
from adhoc.model.errors import AdhocError, UsageError
from adhoc.model.folders import expanded
from adhoc.model.page import Skipped
from adhoc.model.rates import Rates
from adhoc.model.relation import Relation
from adhoc.model.settings import Settings, Strategy
from adhoc.pages.corpus import corpus_files, passed_over
from adhoc.rank.ranker import Ranker, load_ranker
from adhoc.search.corpus import CorpusIndex, IndexReport
from adhoc.search.corpus_writer import Item
from adhoc.search.protocol import SearchBackend
from adhoc.search.registry import open_backends

MOST_READERS = 4  # each holds a copy of the model
MOST_PARSERS = 2
READERS_CODE = ("adhoc.engine.batches",)
PARSERS_CODE = ("adhoc.engine.query.parsing", "adhoc.pages.parse", "adhoc.pages.passages")
CORPUS = "corpus="  # how the name of a corpus's backend starts


@dataclass(slots=True)
class NextRequest:
    """When a backend may be asked again, by the monotonic clock."""

    not_before: float = 0.0
    refusal: str = ""
    """Why it asked to be left alone until then, if it did."""


class Resources:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.rates = settings, Rates()
        self._given_web = open_backends(settings, self.rates)
        self.web = self._given_web
        self.indexes: dict[str, CorpusIndex] = {}
        self.skipped: list[Skipped] = []
        """Documents of the corpora that could not be read: the first of each file."""
        self.skipped_count = 0
        self.other_files: Counter[str] = Counter()
        """By suffix, the files of the corpora that are of no kind that can be read."""
        self.gaps: Counter[str] = Counter()
        """What could not be read within the corpora's documents."""
        self.next_requests: dict[str, NextRequest] = {}
        """By backend, since a rate limit holds from one statement to the next."""
        self.readers = Pool(min(cores(), MOST_READERS))
        self.parsers = Pool(min(cores(), MOST_PARSERS))

    @property
    def backends(self) -> list[SearchBackend]:
        return [*self.indexes.values(), *self.web]

    @property
    def own_sources(self) -> list[str]:
        """The user's sources that this session was given, as a page's `corpus` names them."""
        return [*self.indexes, *(each.name for each in self.web if each.capabilities.private)]

    def ranker(self, relation: Relation) -> Ranker:
        thesis = self.settings.strategy is Strategy.PAGES
        return load_ranker(relation, extractor_for(relation, self.settings.extractor), thesis)

    def find_corpora(self, watch: Watcher, earlier: Sequence[str] = ()) -> None:
        """Lists the corpora's files afresh, without reading them.

        `earlier` names the backends of a run to go on with. Its corpora are taken up if no source
        was given. Its searches never are, since keys would go to addresses read from a file.
        """
        paths, self.web = self.settings.corpora, self._given_web
        if earlier and not (paths or self.settings.searches):
            paths = tuple(Path(n.removeprefix(CORPUS)) for n in earlier if n.startswith(CORPUS))
            self.web = [backend for backend in self.web if backend.name in earlier]
        corpora = dict.fromkeys(expanded(path).resolve() for path in paths)
        self.indexes = {str(path): self._index_of(path, watch) for path in corpora}
        if missing := [n for n in earlier if all(n != backend.name for backend in self.backends)]:
            options = " ".join(
                f"--corpus {n.removeprefix(CORPUS)}" if n.startswith(CORPUS) else f"--search {n}"
                for n in missing
            )
            raise UsageError(f"CONTINUE needs the sources of the last query: add {options}")

    def _index_of(self, corpus: Path, watch: Watcher) -> CorpusIndex:
        task = f"Indexing {corpus.name}"
        return CorpusIndex(
            corpus,
            corpus_files(corpus),
            partial(self._pages_of, corpus),
            lambda progress: watch(SettingUp(task, progress.bytes_done, progress.bytes_total)),
        )

    def _pages_of(self, corpus: Path, files: Sequence[Path]) -> Iterator[Iterator[Item]]:
        from adhoc.engine.corpora import parsed_by_file

        return parsed_by_file(self.parsers, corpus, files)

    def index(self, watch: Watcher) -> list[IndexReport]:
        self.find_corpora(watch)
        return self._update_indexes()

    def _update_indexes(self) -> list[IndexReport]:
        reports = [index.update() for index in self.indexes.values()]
        self.skipped = [skipped for report in reports for skipped in report.skipped]
        self.skipped_count = sum(report.skipped_count for report in reports)
        self.gaps = sum((report.gaps for report in reports), Counter())
        self.other_files = sum((passed_over(i.path) for i in self.indexes.values()), Counter())
        return reports

    def set_up(self, watch: Watcher, earlier: Sequence[str] = (), extractor: bool = True) -> None:
        """The work that is outside a statement's clock."""
        self.find_corpora(watch, earlier)  # a wrong path is told before any download
        if extractor:
            watch(SettingUp("Preparing the extractor"))
            try:
                check_extractor(self.settings.extractor)
            except OSError as error:
                raise AdhocError(f"could not prepare the extractor: {error}") from error
        self._update_indexes()

    def start_workers(self) -> None:
        """Has them import their code while this process is still busy with its own."""
        for pool, modules in ((self.readers, READERS_CODE), (self.parsers, PARSERS_CODE)):
            for _ in range(pool.size):
                pool.submit(tasks.preload, modules)

    def close(self) -> None:
        self.readers.close()
        self.parsers.close()

"""One database, with the sources that its statements gather from."""

import os
import threading
import weakref
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import cached_property, partial
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import duckdb

from adhoc.engine.report import Run, Watcher
from adhoc.engine.scan.report import Scan, ScanWatcher
from adhoc.model.errors import AdhocError, UsageError
from adhoc.model.plurals import counted
from adhoc.model.relation import Relation
from adhoc.model.run import Stop
from adhoc.model.settings import Settings, using
from adhoc.session.evidence import Quote, quotes_of
from adhoc.session.execution import Execution
from adhoc.session.frames import callers_frames
from adhoc.session.new_rows import row_hashes, statement_key, with_rows
from adhoc.session.result import Result
from adhoc.session.scanning import relations_named, scan_request
from adhoc.session.stopping import PATIENCE
from adhoc.session.streaming import stream_rows
from adhoc.session.tracing import facts_behind
from adhoc.sql.statements import CreateRelation, parse, split_script
from adhoc.store.database import MEMORY
from adhoc.store.store import Store

if TYPE_CHECKING:
    from adhoc.engine.resources import Resources

Params = Mapping[str, object] | Sequence[object] | None


def relations_in(script: str) -> dict[str, Relation]:
    parsed = [parse(statement.text) for statement in split_script(script)]
    return {p.relation.name: p.relation for p in parsed if isinstance(p, CreateRelation)}


def builtin_relations() -> dict[str, Relation]:
    return relations_in(files("adhoc").joinpath("builtin.sql").read_text(encoding="utf-8"))


class Session:
    """See `adhoc.connect`. Threads may share one: their statements take turns."""

    def __init__(
        self,
        db: Path,
        settings: Settings,
        before_gathering: Callable[[Settings], Settings] = lambda settings: settings,
    ) -> None:
        """`before_gathering` may add to the settings, once, when the sources are first needed."""
        self._settings, self._before_gathering = settings, before_gathering
        self._db_name = f"{db}{os.getpid()}-{id(self)}" if str(db) == MEMORY else str(db.absolute())
        self.store = Store(db)
        self.store.install(builtin_relations().values())
        # DuckDB would take a misspelt table for one of our own Python variables.
        self.store.connection.execute("SET python_enable_replacements = false")
        self._lock = threading.RLock()
        self._interrupted = threading.Event()
        self._user = threading.current_thread()
        self._closed = False

    @property
    def settings(self) -> Settings:
        return self._settings

    def change_setting(self, name: str, value: Any, origin: str) -> None:
        """For those that no worker or backend holds: within, strategy and format."""
        origins = {**self._settings.origins, name: origin}
        self._settings = replace(self._settings, **{name: value}, origins=origins)
        if resources := vars(self).get("resources"):
            resources.settings = self._settings

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends the statement under way and the worker processes. Results can't be read after it."""
        self._halt()
        with self._lock:
            self._closed = True
            self.store.close()

    def _halt(self) -> None:
        while not self._lock.acquire(timeout=PATIENCE):
            self.interrupt()
        try:
            if resources := vars(self).pop("resources", None):
                resources.close()
        finally:
            self._lock.release()

    @cached_property
    def resources(self) -> "Resources":
        from adhoc.engine.resources import Resources

        self._settings = self._before_gathering(self._settings)
        resources = Resources(self._settings)
        weakref.finalize(self, resources.close)
        # An atexit handler would run only after Python has waited for the workers' threads.
        threading._register_atexit(_at_exit, weakref.ref(self))  # type: ignore[attr-defined]
        return resources

    @contextmanager
    def _held(self) -> Iterator[None]:
        with self._lock, using(self._settings):
            if self._closed:
                raise AdhocError("the session is closed: read its results before closing it")
            try:
                yield
            except duckdb.InterruptException as error:
                raise AdhocError("the statement was interrupted") from error
            except duckdb.Error as error:
                raise AdhocError(str(error)) from error
            except RuntimeError as error:
                if str(error) == "Query interrupted":  # DuckDB's word for Ctrl-C
                    raise KeyboardInterrupt from None
                raise

    @contextmanager
    def attached(self) -> Iterator[None]:
        """Holds the database file, for one statement of one thread at a time."""
        with self._held(), self.store.attached():
            yield

    def relations(self) -> dict[str, Relation]:
        with self.attached():
            return self.store.relations()

    def register(self, name: str, frame: object) -> None:
        """Makes a DataFrame or an Arrow table a temporary view."""
        with self._held():
            self.store.connection.register(name, frame)

    def unregister(self, name: str) -> None:
        with self._held():
            self.store.connection.unregister(name)

    def interrupt(self) -> None:
        """From another thread: ends the gathering or else the SQL under way, as Ctrl-C does."""
        self._interrupted.set()

    def sql(self, text: str, params: Params = None, *, watch: Watcher | None = None) -> Result:
        """Runs one statement, or several and gives the last answer."""
        return self._run(text, _by_name(params), callers_frames(), watch, threading.Event())

    def gather(self, text: str, params: Params = None, watch: Watcher | None = None) -> Run | None:
        """Gathers the facts for one query, and does not work out its answer."""
        with self.attached():
            self.resources.start_workers()  # they get ready while the query is planned
            return self._execution({}, watch, threading.Event()).gather(text, _by_name(params))

    def stream(self, text: str, params: Params = None) -> Generator[tuple[Any, ...], None, None]:
        """The rows of one statement as they are found. Closing the generator ends the run."""
        if len(split_script(text)) != 1:
            raise UsageError("stream() takes one statement")
        return stream_rows(partial(self._run, text, _by_name(params), callers_frames()))

    def _run(
        self,
        text: str,
        params: Mapping[str, object],
        frames: Mapping[str, object],
        watch: Watcher | None,
        interrupted: threading.Event,
    ) -> Result:
        result = Result()
        for statement in split_script(text):
            if interrupted.is_set() or (result.run and result.run.stop_reason is Stop.INTERRUPTED):
                raise AdhocError(f"interrupted before the statement on line {statement.line}")
            with self._held():
                execution = self._execution(frames, watch, interrupted)
                with self.store.attached():
                    result = execution.run(statement.text, params)
        return replace(result, hold=self._held)

    def _execution(
        self, frames: Mapping[str, object], watch: Watcher | None, interrupted: threading.Event
    ) -> Execution:
        """Starts a statement's clock, and makes it the one that `interrupt` ends."""
        self._interrupted, self._user = interrupted, threading.current_thread()
        within = self._settings.within
        return Execution(self.store, lambda: self.resources, within, frames, watch, interrupted)

    def scan(
        self,
        corpus: str | os.PathLike[str],
        relations: str | Iterable[str],
        share: float = 0.5,
        *,
        workers: int | None = None,
        cluster: str | None = None,
        watch: ScanWatcher | None = None,
    ) -> Scan:
        """Stores the facts in the best `share` of a corpus's characters, as `adhoc scan` does."""
        from adhoc.engine.scan.scanner import scan

        names = [relations] if isinstance(relations, str) else relations
        with self.attached():
            self._interrupted, self._user = threading.Event(), threading.current_thread()
            known = self.store.relations()
            wanted = relations_named(names, known)
            extractor = self._settings.extractor
            request = scan_request(corpus, wanted, share, extractor, workers, cluster)
            if self.store.in_transaction():
                raise AdhocError("a scan cannot run inside a transaction: COMMIT first")
            return scan(self.store, self._db_name, request, watch, self._interrupted)

    def evidence(self, result: Result, row: int) -> list[Quote]:
        """The sentences behind a row, counted from 0."""
        count = result.row_count
        if not 0 <= row < count:
            raise AdhocError(f"there is no such row: the answer has {counted(count, 'row')}")
        with self.attached():
            return quotes_of([facts_behind(result, self.store)[row]], self.store)[0]

    @contextmanager
    def only_new(self, result: Result) -> Iterator[Result]:
        """The rows that the statement has not given before, remembered if the block succeeds."""
        if result.relation is None or result.question is None:
            yield result
            return
        key = statement_key(result.question)
        with self.attached():
            self.store.history.remember(key, ())  # a read-only file fails before any output
            hashes = row_hashes(result, self.store)
            unseen = self.store.history.unseen(key, hashes)
            fresh = with_rows(result, [row for row, each in enumerate(hashes) if each in unseen])
        yield fresh
        with self.attached():
            self.store.history.remember(key, unseen)


def _by_name(params: Params) -> dict[str, object]:
    if isinstance(params, str | bytes) or not isinstance(params, Mapping | Sequence | None):
        raise UsageError("params must be a list for ?, or a dict for $name")
    if isinstance(params, Sequence):
        return {str(number): value for number, value in enumerate(params, 1)}
    return dict(params or {})


def _at_exit(reference: "weakref.ref[Session]") -> None:
    """A stream is cut short, but a thread that Python waits for gets to finish its statement."""
    if session := reference():
        with nullcontext() if session._user.daemon else session._lock:
            session._halt()

"""The shell's loop. The prompt shows first, while the session opens on another thread."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from typing import TYPE_CHECKING

from adhoc.cli.exit_status import Quit, Status, failure
from adhoc.cli.shell.completion import Vocabulary
from adhoc.cli.shell.editor import open_editor
from adhoc.cli.terminal import tell
from adhoc.model.errors import AdhocError
from adhoc.model.settings import Settings

if TYPE_CHECKING:
    from adhoc.cli.runner import ScriptRunner

BARE_WORDS = {"exit": ".quit", ".exit": ".quit", "quit": ".quit", "help": ".help"}


class Shell:
    def __init__(self, settings: Settings, params: Sequence[str]) -> None:
        self._settings, self._params = settings, params
        self._thread = ThreadPoolExecutor(1, "adhoc-shell")
        self._runner: Future[ScriptRunner] | None = None
        self._known = Vocabulary()
        self._editor = open_editor(self._vocabulary)

    def loop(self) -> None:
        while True:
            try:
                text = self._editor.prompt(pre_run=self._look_ahead)
                runner = self._idle_runner()
            except KeyboardInterrupt:
                continue
            except EOFError:
                return
            try:
                _execute(runner, text.strip())
            except Quit:
                return
            except (Exception, KeyboardInterrupt) as error:
                failure(error)

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)
        if self._runner and not self._runner.cancelled() and not self._runner.exception():
            runner = self._runner.result()
            with closing(runner.session):
                runner.check_committed()

    def _look_ahead(self) -> None:
        """Runs just before the prompt is drawn."""
        self._runner = self._runner or self._thread.submit(self._open)
        self._thread.submit(self._learn_names)

    def _open(self) -> "ScriptRunner":
        from adhoc.cli.contact import with_contact
        from adhoc.cli.runner import ScriptRunner
        from adhoc.cli.scripts import read_parameters
        from adhoc.session.session import Session

        params, settings = read_parameters(self._params), self._settings
        return ScriptRunner(Session(settings.db, settings, with_contact), params, in_shell=True)

    def _learn_names(self) -> None:
        from adhoc.cli.shell.vocabulary import vocabulary_of

        assert self._runner
        with suppress(AdhocError):  # the next statement meets the same fault, and tells of it
            self._known = vocabulary_of(self._runner.result().session, self._settings)

    def _vocabulary(self) -> Vocabulary:
        return self._thread.submit(lambda: self._known).result()

    def _idle_runner(self) -> "ScriptRunner":
        """Waits until the other thread has let go of the connection."""
        self._vocabulary()
        assert self._runner
        return self._runner.result()


def _execute(runner: "ScriptRunner", text: str) -> None:
    from adhoc.cli.scripts import steps_of

    runner.run(steps_of(BARE_WORDS.get(text.lower().rstrip(";"), text)))


def interact(settings: Settings, params: Sequence[str]) -> Status:
    for corpus in settings.corpora:
        if not corpus.exists():
            raise AdhocError(f"the corpus {corpus} does not exist")
    names = [spec.partition("=")[0] for spec in settings.searches]
    sources = ", ".join([*map(str, settings.corpora), *names]) or "the web"
    tell(f"Facts from {sources} go to {settings.db}. Type .help for help.", "dim")
    with closing(Shell(settings, params)) as shell:
        shell.loop()
    return Status.DONE

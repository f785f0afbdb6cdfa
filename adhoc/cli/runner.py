"""Runs statements and dot commands for `query`, `run` and the shell."""

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from pathlib import Path

from adhoc.cli.contact import with_contact
from adhoc.cli.dot_commands import prepare
from adhoc.cli.exit_status import Quit, Status
from adhoc.cli.output import show
from adhoc.cli.reporting import conclude, gathering, save, summarise
from adhoc.cli.scripts import (
    ScriptStep,
    check,
    check_commits,
    located,
    read_parameters,
    read_script,
)
from adhoc.export.files import check_destination
from adhoc.model.errors import AdhocError, UsageError
from adhoc.model.settings import Settings
from adhoc.session.result import Result
from adhoc.session.session import Session


class ScriptRunner:
    def __init__(self, session: Session, params: dict[str, object], in_shell: bool) -> None:
        self.session, self.params = session, params
        self.in_shell = in_shell
        self.only_new = False
        self.title: str | None = None
        self.last: Result | None = None
        """The last answer that had columns."""
        self._reading: list[Path] = []
        """The scripts that `.read` is inside of."""

    def run(self, steps: Sequence[ScriptStep], output: Path | None = None) -> None:
        """The last answer goes to `output`. Ctrl-C is raised once what was found is shown."""
        answering = [index for index, step in enumerate(steps) if self._check(step)]
        if output and not answering:
            raise UsageError("--output needs a statement that gives rows, such as a SELECT")
        for index, step in enumerate(steps):
            with located(step.place):
                if step.is_dot_command:
                    prepare(step.text)(self)
                else:
                    self._statement(step.text, output if answering[-1:] == [index] else None)

    def run_file(self, file: Path) -> None:
        if file.resolve() in self._reading:
            raise AdhocError(f"{file} reads itself")
        self._reading.append(file.resolve())
        try:
            self.run(read_script(file))
        finally:
            self._reading.pop()

    def _check(self, step: ScriptStep) -> bool:
        with located(step.place):
            if not step.is_dot_command:
                return check(step, self.params, self.session.store.connection)
            prepare(step.text)
            return False

    def _statement(self, text: str, output: Path | None) -> None:
        with gathering(self.session) as watch:
            result = self.session.sql(text, self.params, watch=watch)
        try:
            if result.relation is not None or output:
                with self.session.only_new(result) if self.only_new else nullcontext(result) as new:
                    self.deliver(new, output)
        except AdhocError:
            summarise(self.session, result.run)
            raise
        conclude(self.session, result.run, result.notes)

    def deliver(self, result: Result, output: Path | None) -> None:
        self.last = result
        if output:
            save(result, output, self.session, self.title)
        else:
            show(result, self.session.settings.format, numbered=self.in_shell)

    def check_committed(self) -> None:
        """Call it before the session closes, which takes back an open transaction."""
        if self.session.store.in_transaction():
            raise AdhocError("BEGIN had no COMMIT, so the changes made since then are not saved")


def run_steps(
    steps: Sequence[ScriptStep],
    settings: Settings,
    params: Sequence[str],
    new: bool,
    output: Path | None,
    title: str | None = None,
) -> Status:
    values = read_parameters(params)
    check_commits(steps)
    if output:
        check_destination(output, settings.db)
    with Session(settings.db, settings, with_contact) as session:
        runner = ScriptRunner(session, values, in_shell=False)
        runner.only_new, runner.title = new, title
        with suppress(Quit):
            runner.run(steps, output)
        runner.check_committed()
    return Status.DONE

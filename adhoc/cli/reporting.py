"""What the terminal is told around an answer: progress, the summary, and where it was saved."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from adhoc.cli.live import watching
from adhoc.cli.terminal import tell
from adhoc.engine.report import Run, Watcher
from adhoc.export.files import write
from adhoc.model.errors import AdhocError
from adhoc.model.plurals import counted
from adhoc.model.run import Stop
from adhoc.session.result import Result
from adhoc.session.session import Session


def save(result: Result, file: Path, session: Session, title: str | None = None) -> None:
    write(result, file, session, title=title)
    tell(f"Wrote {counted(result.row_count, 'row')} to {file}", "dim")


@contextmanager
def gathering(session: Session) -> Iterator[Watcher | None]:
    """Shows the progress, and the summary of a run that fails."""
    try:
        with watching() as watch:
            yield watch
    except AdhocError as error:
        summarise(session, getattr(error, "run", None))  # a RunFailedError, which is slow to import
        raise


def summarise(session: Session, run: Run | None) -> None:
    if run:
        from adhoc.cli.summary import tell_summary

        tell_summary(run, session.resources.skipped, session.resources.skipped_count)


def conclude(session: Session, run: Run | None, notes: Sequence[str] = ()) -> None:
    """After the answer is shown: the summary, and the Ctrl-C that the engine held back."""
    summarise(session, run)
    for note in notes:
        tell(note, "yellow")
    if run and run.stop_reason is Stop.INTERRUPTED:
        raise KeyboardInterrupt

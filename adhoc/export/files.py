"""Writes an answer to a file, in the format that its suffix names."""

from pathlib import Path

from adhoc.export.formats import render
from adhoc.model.errors import AdhocError, UsageError
from adhoc.session.result import Result
from adhoc.session.session import Session

SUFFIXES = (".csv", ".json", ".jsonl", ".md")


def check_destination(path: str | Path, db: str | Path | None = None) -> None:
    path = Path(path)
    if path.suffix.lower() not in SUFFIXES:
        raise UsageError(f"cannot tell the format of {path}: use {', '.join(SUFFIXES)}")
    if not path.parent.is_dir():
        raise AdhocError(f"cannot write {path}: there is no folder {path.parent}")


def write(result: Result, path: str | Path, session: Session) -> None:
    check_destination(path)
    path = Path(path)
    with path.open("w", encoding="utf-8") as stream:
        render(result, path.suffix[1:].replace("md", "markdown"), stream)

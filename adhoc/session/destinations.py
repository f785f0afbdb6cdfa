"""Checks a file that is to be written, and replaces it only with a whole one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from adhoc.model.errors import AdhocError
from adhoc.model.folders import expanded


def check_writable(path: str | Path, db: str | Path | None = None) -> None:
    with _explained(path):
        target = _real(path)
        if not target.parent.is_dir():
            raise AdhocError(f"there is no folder {target.parent}")
        if db is not None and target == _real(db):
            raise AdhocError("it is the database")
        if target.exists() and not target.is_file():
            raise AdhocError("it is a folder" if target.is_dir() else "it is not a regular file")
        if not all(os.access(p, os.W_OK) for p in (target, target.parent) if p.exists()):
            raise AdhocError("permission denied")


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Gives a draft that then replaces the file, so an old file stays until the new is whole."""
    check_writable(path)
    target = _real(path)
    with _explained(path), TemporaryDirectory(prefix=".adhoc-", dir=target.parent) as folder:
        draft = Path(folder, f"draft{Path(path).suffix.lower()}")
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


def _real(path: str | Path) -> Path:
    """Through a symbolic link, which replacing would otherwise break."""
    return Path(os.path.realpath(expanded(path)))


@contextmanager
def _explained(path: str | Path) -> Iterator[None]:
    try:
        yield
    except (OSError, AdhocError) as error:
        reason = getattr(error, "strerror", None) or error
        raise AdhocError(f"cannot write {path}: {reason}") from error

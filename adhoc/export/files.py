"""Writes an answer to a file, in the format that its suffix names."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from adhoc.export.formats import markdown_text, render, save_csv
from adhoc.model.errors import AdhocError, UsageError
from adhoc.model.folders import expanded
from adhoc.session.result import Result
from adhoc.session.session import Session
from adhoc.sql.tokens import quote_name

_STREAMED = {".json": "json", ".jsonl": "jsonl", ".md": "markdown"}
SUFFIXES = (".csv", *_STREAMED, ".parquet", ".xlsx", ".html")


def check_destination(path: str | Path, db: str | Path | None = None) -> None:
    """Finds what would make `write` fail, before any time goes into gathering."""
    if Path(path).suffix.lower() not in SUFFIXES:
        raise UsageError(f"cannot tell the format of {path}: end it in {', '.join(SUFFIXES)}")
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


def write(result: Result, path: str | Path, session: Session, *, title: str | None = None) -> None:
    """A report, a workbook and Markdown show the title. The other formats hold rows alone."""
    with replacing(path) as draft:
        if result.relation is None:
            raise AdhocError("the statement gives no rows")
        _save(result, draft, session, title)


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Gives a draft that then replaces the file, so an old file stays until the new is whole."""
    check_destination(path)
    target = _real(path)
    with _explained(path), TemporaryDirectory(prefix=".adhoc-", dir=target.parent) as folder:
        draft = Path(folder, f"draft{Path(path).suffix.lower()}")
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


def _save(result: Result, path: Path, session: Session, title: str | None) -> None:
    if path.suffix == ".csv":
        save_csv(result, path)
    elif path.suffix == ".parquet":
        _save_parquet(result, path)
    elif path.suffix == ".xlsx":
        from adhoc.export.workbook import save_workbook

        save_workbook(result, path, session, title)
    else:
        with path.open("w", encoding="utf-8", newline="") as stream:
            if path.suffix == ".html":
                from adhoc.export.report import report

                stream.writelines(report(result, session, title))
            else:
                if title and path.suffix == ".md":
                    stream.write(f"# {markdown_text(title)}\n\n")
                render(result, _STREAMED[path.suffix], stream)


def _save_parquet(result: Result, path: Path) -> None:
    with result.rows() as rows:
        # A sum of integers is a HUGEINT, which DuckDB would round to a DOUBLE.
        items = (
            f"#{place}{'::DECIMAL(38)' * kind.id.endswith('hugeint')} AS {quote_name(name)}"
            for place, (name, kind) in enumerate(zip(rows.columns, rows.types, strict=True), 1)
        )
        rows.project(", ".join(items)).write_parquet(str(path))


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

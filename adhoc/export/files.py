"""Writes an answer to a file, in the format that its suffix names."""

from pathlib import Path

from adhoc.export.formats import markdown_text, render, save_csv
from adhoc.model.errors import AdhocError, UsageError
from adhoc.session.destinations import check_writable, replacing
from adhoc.session.result import Result
from adhoc.session.session import Session
from adhoc.sql.tokens import quote_name

_STREAMED = {".json": "json", ".jsonl": "jsonl", ".md": "markdown"}
SUFFIXES = (".csv", *_STREAMED, ".parquet", ".xlsx", ".html")


def check_destination(path: str | Path, db: str | Path | None = None) -> None:
    """Finds what would make `write` fail, before any time goes into gathering."""
    if Path(path).suffix.lower() not in SUFFIXES:
        raise UsageError(f"cannot tell the format of {path}: end it in {', '.join(SUFFIXES)}")
    check_writable(path, db)


def write(result: Result, path: str | Path, session: Session, *, title: str | None = None) -> None:
    """A report, a workbook and Markdown show the title. The other formats hold rows alone."""
    check_destination(path)
    with replacing(path) as draft:
        if result.relation is None:
            raise AdhocError("the statement gives no rows")
        _save(result, draft, session, title)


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

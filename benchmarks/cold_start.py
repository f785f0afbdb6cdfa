"""Facts found with a relation's predictor and without: python -m benchmarks.cold_start CORPUS"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import typer

import adhoc
from adhoc.rank import files
from benchmarks.common import BUILD, empty_database, reserved_pages, show, write_jsonl


def facts_found(corpus: Path, relation: str, seconds: int, shipped: bool) -> int:
    with (
        TemporaryDirectory() as nothing,
        patch.dict(os.environ, ADHOC_DATA_DIR=nothing),
        patch.object(files, "SHIPPED", files.SHIPPED if shipped else Path(nothing)),
        empty_database() as db,
        adhoc.connect(db, corpus=corpus) as session,
    ):
        return len(session.sql(f"FROM {relation} WITHIN {seconds}s").fetchall())


def main(corpus: Path, relation: list[str] | None = None, seconds: int = 60) -> None:
    file = write_jsonl(BUILD / "reserved.jsonl", reserved_pages(corpus))
    for name in relation or ["acquisition", "company_product"]:
        warm, cold = (facts_found(file, name, seconds, shipped) for shipped in (True, False))
        show(f"{name}: with its predictor; without", f"{warm:,}; {cold:,} ({cold / warm:.0%})")


if __name__ == "__main__":
    typer.run(main)

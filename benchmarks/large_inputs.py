"""A long list and a grown database: python -m benchmarks.large_inputs CORPUS

The grown database is built once, in build/. Delete it there when the store's format changes.
"""

import shutil
import time
from pathlib import Path

import typer

import adhoc
from adhoc.session.session import builtin_relations
from adhoc.store.store import Store
from benchmarks.common import BUILD, JOIN, empty_database, show, write_jsonl
from benchmarks.grown import grow

HOT_PAGES = 2000


def grown_database() -> Path:
    """300,000 mentions, of which 20,000 say that Vantor bought Lumetra."""
    if not (path := BUILD / "grown.duckdb").exists():
        BUILD.mkdir(exist_ok=True)
        with empty_database() as draft:
            store = Store(draft)
            store.install(builtin_relations().values())
            with store.attached():
                grow(store)
            store.close()
            shutil.move(draft, path)
    return path


def hot_corpus() -> Path:
    pages = [
        {"title": f"Week {n}", "text": f"Vantor acquired Lumetra, said the letter of week {n}."}
        for n in range(HOT_PAGES)
    ]
    return write_jsonl(BUILD / "hot.jsonl", pages)


def measure(
    title: str, corpus: Path, extractor: str, stored: Path | None, *script: str, within: int
) -> int:
    """Times the script's last statement in a new session, and gives its new facts."""
    with empty_database() as db:
        if stored:
            shutil.copy(stored, db)
        with adhoc.connect(db, corpus=corpus, extractor=extractor, within=within) as session:
            session.resources.set_up(lambda _: None)
            session.relations()
            for statement in script:
                started = time.monotonic()
                run = session.sql(statement).run
            seconds = time.monotonic() - started
    assert run
    took = f"gathering {run.seconds:.1f} s, the statement {seconds:.1f} s"
    show(f"{title}, WITHIN {within}s", f"{run.new_facts:,} new facts; {took}")
    return run.new_facts


def main(corpus: Path, names: int = 100_000, seconds: int = 10, extractor: str = "neural") -> None:
    """`seconds` is for the grown database. A size of 0 leaves its measures out."""
    if names:
        make = f"CREATE TABLE t AS SELECT 'Firm' || i || 'x' AS name FROM range({names}) r(i)"
        join = "SELECT count(*) FROM t JOIN acquisition ON acquirer = t.name"
        measure(f"{names:,} names", corpus, extractor, None, make, join, within=3)
    if seconds:
        grown = grown_database()
        found = [
            measure(f"the join, {title}", corpus, extractor, stored, JOIN, within=seconds)
            for title, stored in (("no mentions stored", None), ("300,000 stored", grown))
        ]
        show("the grown database's share of the new facts", f"{found[1] / max(found[0], 1):.0%}")
        deal = "FROM acquisition WHERE acquirer = 'Vantor'"
        measure("one fact of 20,000 mentions", hot_corpus(), extractor, grown, deal, within=5)


if __name__ == "__main__":
    typer.run(main)

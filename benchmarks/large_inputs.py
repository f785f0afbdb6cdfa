"""A long list and a grown database: python -m benchmarks.large_inputs CORPUS"""

import time
from pathlib import Path

import typer

import adhoc
from adhoc.model.mention import Mention
from adhoc.session.session import Session
from benchmarks.common import JOIN, empty_database, show

COMMITTED_AT_ONCE = 30_000


def invented(number: int) -> Mention:
    """Each company has one fact in each relation of the join, so that all of them join."""
    company, url = f"Firm{number // 3:x}x Works", f"https://invented.example/{number}"
    relation, values = [
        ("acquisition", {"acquirer": company, "acquired": f"Shop{number:x}x"}),
        ("company_product", {"company": company, "product": f"Pump {number}"}),
        ("company_employees_number", {"company": company, "employees": number}),
    ][number % 3]
    return Mention(relation, values, 0.9, f"Fact {number}.", url, url, None, frozenset(), number)


def grow(session: Session, mentions: int) -> None:
    with session.attached():
        run_id = session.store.runs.start("invented facts")
        for first in range(0, mentions, COMMITTED_AT_ONCE):
            numbers = range(first, min(first + COMMITTED_AT_ONCE, mentions))
            session.store.commit(run_id, 0, [], [invented(number) for number in numbers])


def measure(title: str, session: Session, sql: str) -> None:
    started = time.monotonic()
    run = session.sql(sql).run
    assert run
    took = f"gathering {run.seconds:.1f} s, the statement {time.monotonic() - started:.1f} s"
    show(title, f"{run.new_facts:,} new facts; {took}")


def main(
    corpus: Path,
    names: int = 100_000,
    mentions: int = 300_000,
    seconds: int = 10,
    extractor: str = "neural",
) -> None:
    """A size of 0 leaves its measure out."""

    def connect(db: Path) -> Session:
        session = adhoc.connect(db, corpus=corpus, extractor=extractor)
        session.resources.set_up(lambda _: None)
        return session

    if names:
        with empty_database() as db, connect(db) as session:
            session.sql(
                f"CREATE TABLE t AS SELECT 'Firm' || i || 'x' AS name FROM range({names}) r(i)"
            )
            sql = "SELECT count(*) FROM t JOIN acquisition ON acquirer = t.name WITHIN 3s"
            measure(f"{names:,} names, WITHIN 3s", session, sql)
    for stored in (0, mentions) if mentions else ():
        with empty_database() as db:
            with adhoc.connect(db, corpus=corpus) as session:
                grow(session, stored)
            with connect(db) as session:
                title = f"the join WITHIN {seconds}s, with {stored:,} mentions stored"
                measure(title, session, f"{JOIN} WITHIN {seconds}s")


if __name__ == "__main__":
    typer.run(main)

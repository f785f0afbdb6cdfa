"""This checkout against another adhoc: python -m benchmarks.side_by_side CORPUS PROGRAM

Both get the same reserved pages, and an empty database each time. Facts are counted, not judged.
"""

import random
from pathlib import Path

import duckdb
import typer

from benchmarks.common import (
    BUILD,
    JOIN,
    adhoc_command,
    empty_database,
    reserved_pages,
    show,
    write_jsonl,
)

FIVE = (
    "acquisition",
    "company_employees_number",
    "company_location",
    "company_product",
    "person_career",
)
LONGEST_SCANNED = 20_000  # characters, so that one filing is not most of a small sample
FACTS = "SELECT sum(new_facts) FROM runs"
ACQUIRERS = f"SELECT count(DISTINCT acquirer) FROM ({JOIN})"


def compare(title: str, other: str, count: str, *arguments: object, timed: bool = False) -> None:
    """A `timed` command is judged by its count for each second, and any other by its count."""
    scores, cells = [], []
    for program in (other, ""):
        with empty_database() as db:
            run = adhoc_command(*arguments, "--db", db, program=program)
            with duckdb.connect(db) as connection:
                [(found,)] = connection.sql(count).fetchall()
        scores.append(found / run.seconds if timed else found)
        cells.append(f"{found:,} in {run.seconds:.1f} s, {max(run.megabytes, default=0):,.0f} MB")
    ratio = f"{scores[1] / scores[0]:.2f} times" if scores[0] else "no ratio"
    show(title, f"other: {cells[0]}; this: {cells[1]}; {ratio}")


def main(
    corpus: Path,
    program: str,
    scanned_pages: int = 100,
    searched_pages: int = 10_000,
    join_seconds: int = 30,
    profile_seconds: int = 10,
    company: str = "Microsoft",
) -> None:
    """A size of 0 leaves its measure out."""
    pages = reserved_pages(corpus)
    random.Random(0).shuffle(pages)
    short = [page for page in pages if len(page["text"]) <= LONGEST_SCANNED]
    scanned = write_jsonl(BUILD / "side-scanned.jsonl", short[:scanned_pages]).resolve()
    searched = write_jsonl(BUILD / "side-searched.jsonl", pages[:searched_pages]).resolve()
    first = write_jsonl(BUILD / "side-first.jsonl", short[:1]).resolve()
    for each in (program, ""):  # converting the model and indexing are not measured
        adhoc_command("extract", first, "--relation", FIVE[0], program=each)
        if join_seconds or profile_seconds:
            adhoc_command("index", searched, program=each)
    for relations in (FIVE[:1], FIVE) if scanned_pages else ():
        options = [part for name in relations for part in ("--relation", name)]
        title = f"facts of a full scan for {len(relations)} of the relations"
        compare(title, program, FACTS, "scan", scanned, "--share", 1, *options, timed=True)
    if join_seconds:
        query = "query", f"{JOIN} WITHIN {join_seconds}s", "--corpus", searched
        compare("acquirers in the thesis's join", program, ACQUIRERS, *query)
    if profile_seconds:
        profile = "profile", company, "--within", f"{profile_seconds}s", "--corpus", searched
        compare(f"facts that a profile of {company} stores", program, FACTS, *profile)


if __name__ == "__main__":
    typer.run(main)

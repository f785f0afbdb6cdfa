"""The thesis's three-way join from an empty database: python -m benchmarks.main_job CORPUS"""

from pathlib import Path
from statistics import median

import duckdb
import typer

from benchmarks.common import JOIN, adhoc_command, empty_database, show


def main(corpus: Path, seconds: int = 60) -> None:
    adhoc_command("index", corpus)
    with empty_database() as db:
        run = adhoc_command("query", f"{JOIN} WITHIN {seconds}s", "--corpus", corpus, "--db", db)
        print(run.stderr)
        stored = [adhoc_command("query", f"{JOIN} WITHIN 0s", "--db", db) for _ in range(5)]
        with duckdb.connect(db) as connection:
            [(acquirers, rows)] = connection.sql(
                f"SELECT count(DISTINCT acquirer), count(*) FROM ({JOIN})"
            ).fetchall()
            [(first, facts, gathered)] = connection.sql(
                "SELECT (SELECT min(found_after) FROM evidence), new_facts, seconds FROM runs"
            ).fetchall()
    show("different acquirers; rows; facts", f"{acquirers}; {rows:,}; {facts:,}")
    show("first fact", f"{first:.2f} s")
    show("gathering; the whole command", f"{gathered:.2f} s; {run.seconds:.2f} s")
    show("memory, all processes", f"{max(run.megabytes):.0f} MB")
    show("the same query WITHIN 0s", f"{median(each.seconds for each in stored):.2f} s")
    show("adhoc --help", f"{median(adhoc_command('--help').seconds for _ in range(5)):.2f} s")


if __name__ == "__main__":
    typer.run(main)

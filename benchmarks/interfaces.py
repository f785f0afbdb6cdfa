"""One join to a list through each interface, small and large: python -m benchmarks.interfaces"""

import subprocess
import sys
import time
from pathlib import Path

import adhoc
from benchmarks.common import empty_database
from benchmarks.planner import made_up

SIZES = (2_000, 20_000, 200_000)  # facts; the list has a name for every ten
PYTHON = "import sys, adhoc; adhoc.connect(sys.argv[1]).sql(sys.argv[2]).fetchall()"


def seconds(*arguments: object, piped: str = "") -> str:
    started = time.monotonic()
    command = [sys.executable, *map(str, arguments)]
    subprocess.run(command, input=piped, text=True, capture_output=True, check=True)
    return f"{time.monotonic() - started:.2f} s"


def timings(db: Path, facts: int) -> list[str]:
    with adhoc.connect(db) as session, session.attached():
        store = session.store
        relation, run_id = store.relations()["company_product"], store.runs.start("made up")
        store.commit(run_id, 0, [], [made_up(relation, number) for number in range(facts)])
    names, script = db.with_name("names.csv"), db.with_name("join.sql")
    names.write_text("name\n" + "".join(f"FIRM{number} AG\n" for number in range(facts // 10)))
    sql = f"FROM '{names}' t JOIN company_product p ON p.company = t.name WITHIN 0s;"
    script.write_text(sql)
    options = "--db", db, "--format", "csv"
    return [
        seconds("-m", "adhoc", "query", sql, *options),
        seconds("-m", "adhoc", "query", sql, "--db", db),
        seconds("-m", "adhoc", "run", script, *options),
        seconds("-m", "adhoc", *options, piped=sql),
        seconds("-c", PYTHON, db, sql),
    ]


if __name__ == "__main__":
    print("| Facts | `query`, CSV | `query`, table | `run` | piped to the shell | Python |")
    print("|---" * 6 + "|")
    for size in SIZES:
        with empty_database() as database:
            print(f"| {size:,} | {' | '.join(timings(database, size))} |", flush=True)

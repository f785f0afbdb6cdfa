"""Times a statement on a list of 100,000 rows, at first and again: python benchmarks/lists.py"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import adhoc

ROWS = 100_000


def main() -> None:
    with TemporaryDirectory() as folder, adhoc.connect(":memory:", corpus=folder) as session:
        path = Path(folder, "list.csv")
        rows = (
            f"Société {n};DE;{n % 9 + 1}.{n % 1000:03};{n % 28 + 1}.03.2026\n" for n in range(ROWS)
        )
        path.write_text("Targets\n\nname;country;staff;signed\n" + "".join(rows), "cp1252")
        session.sql("SELECT 1")
        for turn in ("first", "again"):
            started = time.process_time()
            answer = session.sql(f"SELECT count(*), max(staff) FROM '{path}'").fetchall()
            print(f"{turn}: {time.process_time() - started:.2f} s for {answer}")


if __name__ == "__main__":
    main()

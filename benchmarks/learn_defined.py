"""Three relations by CREATE RELATION alone: prints random rows of each, to be read.

python -m benchmarks.learn_defined CORPUS [--relation NAME]... [--rows 50] [--within 60s]
"""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import adhoc
from adhoc.model.columns import own_columns

DEFINITIONS = Path(__file__).with_suffix(".sql")
DRAWN_FROM = 2  # times as many rows as are printed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--relation", action="append")
    parser.add_argument("--rows", type=int, default=50)
    parser.add_argument("--within", default="60s", help="for each relation")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        os.environ["ADHOC_DATA_DIR"] = folder  # so that every predictor starts cold
        with adhoc.connect(":memory:", corpus=options.corpus, within=options.within) as session:
            built_in = session.relations()
            session.sql(DEFINITIONS.read_text(encoding="utf-8"))
            for name, relation in session.relations().items():
                if name in built_in or name not in (options.relation or [name]):
                    continue
                run = session.sql(f"FROM {name} LIMIT {DRAWN_FROM * options.rows}").run
                assert run
                columns = [*own_columns(relation), "quote", "title"]
                rows = session.sql(
                    f"SELECT {', '.join(columns)} FROM {name} LEFT JOIN pages USING (url) "
                    f"ORDER BY hash(fact_id) LIMIT {options.rows} WITHIN 0s"
                ).texts()
                print(f"\n## {name}: {run.new_facts} facts in {run.seconds:.0f} s\n")
                print("| |", " | ".join(columns), "|\n" + "|---" * (len(columns) + 1) + "|")
                for number, row in enumerate(rows, 1):
                    cells = ((cell or "").replace("|", "\\|") for cell in row)
                    print(f"| {number} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()

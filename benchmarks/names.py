"""Joins and commits in a database with many facts and links.

python -m benchmarks.names [--facts 300000] [--links 30000]
"""

import argparse
import random
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import duckdb

from adhoc.model.mention import Mention
from adhoc.model.name_link import LinkKind, NameLink
from adhoc.session.session import builtin_relations
from adhoc.store.store import Store

ASKED = 10_000
BATCH = 20_000
JOIN = """SELECT count(*) FROM acquisition JOIN asked
  ON entity_key('company', acquirer) = entity_key('company', name)"""


def deal(chance: random.Random, companies: int) -> Mention:
    buyer, target = chance.sample(range(companies), 2)
    url = f"https://news.example/{chance.getrandbits(40)}"
    values = {"acquirer": f"Orla{buyer} Systems", "acquired": f"Orla{target} Systems Inc."}
    return Mention("acquisition", values, 0.9, "It bought it.", url, url, None, frozenset(), buyer)


def renaming(number: int) -> NameLink:
    return NameLink(f"Orla{number} Systems", f"Tarn{number}", LinkKind.FORMER, "", "u")


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, default=300_000)
    parser.add_argument("--links", type=int, default=30_000)
    options = parser.parse_args()
    chance, companies = random.Random(0), options.links
    with TemporaryDirectory() as folder:
        path = Path(folder, "names.duckdb")
        store = Store(path)
        store.install(builtin_relations().values())
        with store.attached():
            store.commit(1, 0, [], [], map(renaming, range(options.links)))
            for start in range(0, options.facts, BATCH):
                count = min(BATCH, options.facts - start)
                store.commit(1, 0, [], [deal(chance, companies) for _ in range(count)])

            def commit(*links: NameLink) -> float:
                deals = [deal(chance, companies) for _ in range(20)]
                return seconds(lambda: store.commit(1, 0, [], deals, links))

            print(f"commit of 20 facts: {median(commit() for _ in range(9)):.3f} s")
            linking = median(commit(renaming(companies + number)) for number in range(9))
            print(f"the same with a new link: {linking:.3f} s")
            asked = [f"TARN{number} INC" for number in range(ASKED)]
            print(f"matching {ASKED:,} names: {seconds(lambda: store.match_names(asked)):.2f} s")
        store.close()
        with duckdb.connect(path) as stock:
            stock.execute("CREATE TEMP TABLE asked AS SELECT unnest(?) AS name", [asked])
            took = seconds(lambda: print(f"rows joined: {stock.sql(JOIN).fetchall()[0][0]:,}"))
            print(f"their join to {options.facts:,} facts in stock DuckDB: {took:.2f} s")


if __name__ == "__main__":
    main()

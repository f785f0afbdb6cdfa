"""A database that has grown: what a commit and `FROM companies` cost at 300,000 mentions."""

import time
from collections.abc import Callable
from dataclasses import replace
from datetime import date, timedelta
from statistics import median

from adhoc.model.mention import Mention, PageRead
from adhoc.session.session import builtin_relations
from adhoc.store.store import Store
from benchmarks.common import BUILD, show

MENTIONS, OF_THE_HOT_FACT, COMPANIES, BATCH = 300_000, 20_000, 30_000, 20
STEMS = frozenset(f"stem{number}" for number in range(30))


def company(number: int) -> str:
    return "".join("bdfgklmnpr"[int(digit)] + "a" for digit in f"{number:05}").title()


def made_up(number: int) -> Mention:
    firm, other = company(number // 10 % COMPANIES), company(number * 7 % 99_991)
    day = date.today() - timedelta(days=number % 3000)
    deal = {"acquirer": firm, "acquired": other, "status": "completed"}
    post = {"person": f"Ida {other}", "company": firm, "position": "CEO", "status": "current"}
    relation, values = [
        ("acquisition", deal),
        ("company_employees_number", {"company": firm, "employees": number, "as_of": day}),
        ("company_location", {"company": firm, "location": other, "location_type": "headquarters"}),
        ("company_product", {"company": firm, "product": f"Gull {number}"}),
        ("person_career", post),
    ][number % 5]
    url, quote = f"https://news.example/{number}", f"{firm} and {other}, page {number}. " * 4
    return Mention(relation, values, 0.9, quote, url, url, day, STEMS, number, None, (), day, True)


def hot(number: int) -> Mention:
    values = {"acquirer": "Vantor", "acquired": "Lumetra", "status": "announced"}
    return replace(made_up(number), relation="acquisition", values=values)


def commit(store: Store, mentions: list[Mention]) -> None:
    reads = [PageRead(each.page_url, 1, each.relation, "made up", [each.quote]) for each in mentions]
    store.commit(1, 0, [], mentions, reads=reads)


def measure(name: str, work: Callable[[int], object]) -> None:
    walls, cpus = [], []
    for turn in range(7):
        wall, cpu = time.perf_counter(), time.process_time()
        work(turn)
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    show(name, f"{median(walls):.3f} s ({median(cpus):.3f} s of CPU)")


def main() -> None:
    """The file is kept in the build folder, so that a second run is quick."""
    BUILD.mkdir(parents=True, exist_ok=True)
    store = Store(BUILD / "grown.duckdb")
    store.install(builtin_relations().values())
    with store.attached():
        [(stored,)] = store.connection.execute("SELECT count(*) FROM evidence").fetchall()
        for start in range(stored, MENTIONS, 10_000):
            make = hot if start < OF_THE_HOT_FACT else made_up
            store.commit(1, 0, [], map(make, range(start, start + 10_000)))
    with store.attached():
        first = max(stored, MENTIONS)
        batches = [range(first + BATCH * turn, first + BATCH * (turn + 1)) for turn in range(21)]
        deals = [[made_up(5 * number + 10 * MENTIONS) for number in each] for each in batches]
        measure("commit of 20 deals", lambda n: commit(store, deals[n]))
        measure("commit of 20 in 5 relations", lambda n: commit(store, [*map(made_up, batches[7 + n])]))
        measure("commit of 20 to the hot fact", lambda n: commit(store, [*map(hot, batches[14 + n])]))
        measure("FROM companies", lambda _: store.connection.sql("FROM companies").materialize())
    store.close()


if __name__ == "__main__":
    main()

"""A database that has grown: what a commit and `FROM companies` cost at 300,000 mentions."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from statistics import median

from adhoc.model.mention import Mention, PageRead, Value
from adhoc.session.session import builtin_relations
from adhoc.store.fact_tables import facts_table
from adhoc.store.store import Store
from benchmarks.common import empty_database, show

COMMITTED, OF_THE_HOT_FACT, COPIES, BATCH = 700, 50, 400, 20
"""The committed rows are copied in SQL, to 300,000 mentions, 20,000 of them of one fact."""
STEMS = frozenset(f"stem{number}" for number in range(30))
OF_A_FACT = ("fact_id", "fact_keys", "own_keys", "claim", "stem", "spelling", "trait", "party_stem")


def company(number: int) -> str:
    return "".join("bdfgklmnpr"[int(digit)] + "a" for digit in f"{number:05}").title()


def made_up(number: int) -> Mention:
    firm, other = company(number // 10), company(number * 7 % 99_991)
    day = date.today() - timedelta(days=number % 3000)
    deal = {"acquirer": firm, "acquired": other, "status": "completed"}
    post = {"person": f"Ida {other}", "company": firm, "position": "CEO", "status": "current"}
    kinds: list[tuple[str, Mapping[str, Value]]] = [
        ("acquisition", deal),
        ("company_employees_number", {"company": firm, "employees": number, "as_of": day}),
        ("company_location", {"company": firm, "location": other, "location_type": "headquarters"}),
        ("company_product", {"company": firm, "product": f"Gull {number}"}),
        ("person_career", post),
    ]
    relation, values = kinds[number % 5]
    url, quote = f"https://news.example/{number}", f"{firm} and {other}, page {number}. " * 4
    return Mention(relation, values, 0.9, quote, url, url, day, STEMS, number, None, (), day, True)


def hot(number: int) -> Mention:
    values = {"acquirer": "Vantor", "acquired": "Lumetra", "status": "announced"}
    return replace(made_up(number), relation="acquisition", values=values)


def grow(store: Store) -> None:
    """A copy has other ids, digests and names, but those of the hot fact keep its keys."""
    commit(store, [*map(hot, range(OF_THE_HOT_FACT))])
    commit(store, [made_up(OF_THE_HOT_FACT + number) for number in range(COMMITTED)])
    run = store.connection.execute
    is_hot = {
        "adhoc_mentions": "fact_id = 1",
        "adhoc_name_uses": "spelling IN ('Vantor', 'Lumetra')",
    }
    facts = [facts_table(name) for name in store.relations()]
    for table in (*is_hot, "adhoc_spellings", *facts):
        items = []
        for name, kind, *_ in run(f"DESCRIBE {table}").fetchall():
            copy = f't."{name}"'
            if name in ("mention_id", "fact_id"):
                copy += " + 1000 * (n + 1000)"
            elif kind == "BIGINT":
                copy = f"if({copy} IS NULL, NULL, (hash({copy}, n) >> 1)::BIGINT)"
            elif name in ("company", "acquirer", "spelling", "url", "page_url", "quote"):
                copy += " || n"
            if name in OF_A_FACT:
                copy = f'if({is_hot.get(table, "false")}, t."{name}", {copy})'
            items.append(copy)
        run(
            f"INSERT INTO {table} SELECT {', '.join(items)} FROM {table} t, range(1, {COPIES}) r(n)"
        )


def commit(store: Store, mentions: list[Mention]) -> None:
    reads = [
        PageRead(each.page_url, 1, each.relation, "made up", [each.quote]) for each in mentions
    ]
    store.commit(1, 0, [], mentions, reads=reads)


def measure(name: str, work: Callable[[int], object]) -> None:
    walls, cpus = [], []
    for turn in range(7):
        wall, cpu = time.perf_counter(), time.process_time()
        work(turn)
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    show(name, f"{median(walls):.3f} s ({median(cpus):.3f} s of CPU)")


def main(path: Path) -> None:
    store = Store(path)
    store.install(builtin_relations().values())
    with store.attached():
        grow(store)
    with store.attached():
        batches = [range(1000 + BATCH * turn, 1000 + BATCH * (turn + 1)) for turn in range(21)]
        deals = [[made_up(5 * number + 10_000) for number in each] for each in batches]
        measure("commit of 20 deals", lambda n: commit(store, deals[n]))
        measure(
            "commit of 20 in 5 relations", lambda n: commit(store, [*map(made_up, batches[7 + n])])
        )
        measure(
            "commit of 20 to the hot fact", lambda n: commit(store, [*map(hot, batches[14 + n])])
        )
        measure("FROM companies", lambda _: store.connection.sql("FROM companies").materialize())
    store.close()


if __name__ == "__main__":
    with empty_database() as database:
        main(database)

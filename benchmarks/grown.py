"""A database that has grown: what a commit and `FROM companies` cost at 300,000 mentions."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from statistics import median

from adhoc.model.mention import Mention, PageRead, Value
from adhoc.model.name_link import LinkKind, NameLink
from adhoc.session.session import builtin_relations
from adhoc.store.fact_tables import facts_table
from adhoc.store.store import Store
from benchmarks.common import empty_database, show

COMMITTED, OF_THE_HOT_FACT, COPIES, BATCH = 700, 50, 400, 20
"""The committed rows are copied in SQL, to 300,000 mentions, 20,000 of them of one fact."""
REPEATS_EVERY = 80
"""One copy in so many says the same on other pages, so a known fact lies all over the file."""
LISTINGS = 5000
STEMS = frozenset(f"stem{number}" for number in range(30))
OF_A_FACT = ("fact_id", "fact_keys", "own_keys", "claim", "rivals")
OF_A_NAME = ("stem", "spelling", "trait", "party_stem")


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


def retold(number: int) -> Mention:
    """A stored fact, on a new page."""
    url = f"https://more.example/{number}"
    return replace(made_up(number - 900), url=url, page_url=url, story=number)


def listing(number: int) -> NameLink:
    url = f"https://wire.example/{number}"
    return NameLink("Orla Systems", "ORLA", LinkKind.TICKER, f"(NYSE: ORLA), day {number}", url)


def grow(store: Store) -> None:
    """A copy has other ids, digests and names, unless it repeats a fact."""
    commit(store, [*map(hot, range(OF_THE_HOT_FACT))])
    commit(store, [made_up(OF_THE_HOT_FACT + number) for number in range(COMMITTED)])
    run = store.connection.execute
    facts = [facts_table(name) for name in store.relations()]
    for table in ("adhoc_mentions", "adhoc_name_uses", "adhoc_spellings", *facts):
        items = []
        for name, kind, *_ in run(f"DESCRIBE {table}").fetchall():
            copy = f't."{name}"'
            if name in ("mention_id", "fact_id"):
                copy += " + 1000 * (n + 1000)"
            elif kind == "BIGINT":
                copy = f"if({copy} IS NULL, NULL, (hash({copy}, n) >> 1)::BIGINT)"
            elif name in ("company", "acquirer", "spelling", "url", "page_url", "quote"):
                copy += " || n"
            repeats = f"n % {REPEATS_EVERY} = 0"
            if name in OF_A_FACT and table == "adhoc_mentions":
                copy = f'if(fact_id = 1 OR {repeats}, t."{name}", {copy})'
            elif name in OF_A_NAME and table == "adhoc_name_uses":
                copy = f'if({repeats}, t."{name}", {copy})'
            elif name == "id":
                copy = f"if({repeats}, xor(id, n), {copy})"
            items.append(copy)
        # The store keeps a name's use on no more than 200 pages of one fact.
        wanted = "spelling NOT IN ('Vantor', 'Lumetra')" if table == "adhoc_name_uses" else "true"
        source = f"{table} t, range(1, {COPIES}) r(n) WHERE {wanted}"
        run(f"INSERT INTO {table} SELECT {', '.join(items)} FROM {source}")
    commit(store, [hot(number) for number in range(5000, 7000)])


def commit(store: Store, mentions: list[Mention]) -> None:
    reads = [
        PageRead(each.page_url, 1, each.relation, "made up", [each.quote]) for each in mentions
    ]
    store.commit(1, 0, [], mentions, reads=reads)


def commit_batch(store: Store, make: Callable[[int], Mention], start: int, turn: int) -> None:
    commit(store, [make(start + BATCH * turn + number) for number in range(BATCH)])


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
        for kind, (name, make) in enumerate(
            {
                "commit of 20 known facts in 5 relations": retold,
                "commit of 20 new facts in 5 relations": made_up,
                "commit of 20 to the hot fact": hot,
            }.items()
        ):
            measure(name, partial(commit_batch, store, make, 1000 * (kind + 1)))
        store.commit(1, 0, [], [], map(listing, range(LISTINGS)))
        measure(
            f"commit of a link to a company with {LISTINGS:,}",
            lambda turn: store.commit(1, 0, [], [], [listing(LISTINGS + turn)]),
        )
        measure("FROM companies", lambda _: store.connection.sql("FROM companies").materialize())
    store.close()


if __name__ == "__main__":
    with empty_database() as database:
        main(database)

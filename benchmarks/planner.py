"""Whether the time goes where it completes the answer: python -m benchmarks.planner COMMAND"""

import csv
import random
import re
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import typer

import adhoc
from adhoc.engine.corpora import documents
from adhoc.model.mention import Mention
from adhoc.names.keys import name_key
from adhoc.sql.catalog import Catalog
from adhoc.sql.join_names import fetch_names
from adhoc.sql.planner import plan
from adhoc.values.typed import typed_values
from benchmarks.common import BUILD, JOIN, deal_pages, empty_database, show, write_jsonl
from tests.engine.full_scan import Comparison

app = typer.Typer()

SHOWING = """
import sys, adhoc
from adhoc.engine.report import FactFound
def watch(event):
    if isinstance(event, FactFound):
        print(event.fact_id, flush=True)
session = adhoc.connect(sys.argv[1], corpus=sys.argv[2], extractor="tests.engine.extractors:Deals")
session.sql("FROM acquisition WITHIN 1m", watch=watch)
"""


@app.command()
def random_queries(count: int = 1000) -> None:
    """Each query gathers into an empty database, and must give a full scan's answer."""
    with Comparison() as comparison:
        wrong = [query.sql for query in comparison.queries(count) if not comparison.agrees(query)]
    print(*wrong, sep="\n")
    show("the rows and headers of stock DuckDB", f"{count - len(wrong):,} of {count:,}")


@app.command()
def join(corpus: Path, seconds: int = 30) -> None:
    """The three-way join, against a third of the time for each relation, unsteered."""
    relations = "acquisition", "company_product", "company_employees_number"
    even = [f"FROM {relation} WITHIN {seconds / 3}s" for relation in relations]
    counts = []
    for statements in ([f"{JOIN} WITHIN {seconds}s"], even):
        with empty_database() as db, adhoc.connect(db, corpus=corpus) as session:
            session.sql(";".join(statements))
            count = f"SELECT count(DISTINCT acquirer) FROM ({JOIN}) WITHIN 0s"
            counts.append(session.sql(count).fetchall()[0][0])
    show("joined companies: steered; even split", f"{counts[0]}; {counts[1]}")
    show("times as many", f"{counts[0] / max(counts[1], 1):.1f}")


def _plain(name: str) -> str:
    return name_key("company", re.sub(r" \(.*\)$", "", name))


def _quotes(session, names: Path) -> dict[str, tuple[str, str]]:
    """What each name's headquarters and founding year rest on."""
    rows = session.sql(
        f"SELECT t.name, l.quote, f.quote FROM '{names}' t JOIN companies c ON c.company = t.name"
        " JOIN company_location l ON l.company = t.name AND l.location = c.headquarters"
        " JOIN company_founded f ON f.company = t.name AND f.year = c.founded WITHIN 0s"
    ).fetchall()
    return {name: (seat, founding) for name, seat, founding in rows}


@app.command()
def enrich(corpus: Path, sp500: Path, seconds: int = 120, seed: int = 0) -> None:
    """200 of the list's names, left-joined to `companies`. Prints the quotes of what differs."""
    with sp500.open(encoding="utf-8") as file:
        listed = random.Random(seed).sample(list(csv.DictReader(file)), 200)
    titles = {_plain(each.title) for each in documents(corpus) if "wikipedia" in each.url}
    names = BUILD / "names.csv"
    with names.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["name"], *([row["name"]] for row in listed)])
    with empty_database() as db, adhoc.connect(db, corpus=corpus) as session:
        rows = session.sql(
            "SELECT t.name, c.headquarters, c.founded"
            f" FROM '{names}' t LEFT JOIN companies c ON c.company = t.name WITHIN {seconds}s"
        ).fetchall()
        quotes = _quotes(session, names)
    found = {row[0]: row for row in rows}
    with_article = [row for row in listed if _plain(row["name"]) in titles]
    both = [row for row in with_article if all(found[row["name"]][1:3])]
    agreeing = 0
    for row in both:
        _, place, year = found[row["name"]]
        same_place = set(re.findall(r"\w{4,}", place)) & set(
            re.findall(r"\w+", row["headquarters"])
        )
        if same_place and str(year) in row["founded"]:
            agreeing += 1
        else:
            print("differs:", row["name"], "|", row["headquarters"], "|", row["founded"])
            seat, founding = quotes[row["name"]]
            if not same_place:
                print(f"  {place}: {seat}")
            if str(year) not in row["founded"]:
                print(f"  {year}: {founding}")
    print("blank:", [found[row["name"]][:3] for row in with_article if row not in both])
    show("rows; with an article", f"{len(rows)}; {len(with_article)}")
    show("with a headquarters and a year", f"{len(both)} ({len(both) / len(with_article):.0%})")
    show("of those, both agree with the list", f"{agreeing} ({agreeing / len(both):.0%})")


@app.command()
def resume(corpus: Path) -> None:
    """15 s and then CONTINUE in a new session, against one run of 30 s."""
    counts = []
    for steps in (
        ["FROM acquisition WITHIN 30s"],
        ["FROM acquisition WITHIN 15s", "CONTINUE WITHIN 15s"],
    ):
        with empty_database() as db:
            for statement in steps:
                with adhoc.connect(db, corpus=corpus) as session:
                    facts = len(session.sql(statement).fetchall())
        counts.append(facts)
    show("facts: 30 s; 15 s + 15 s", f"{counts[0]:,}; {counts[1]:,} ({counts[1] / counts[0]:.0%})")


@app.command()
def kill(corpus: Path, times: int = 50) -> None:
    """kill -9 at random moments of runs that commit as fast as they can."""
    file = write_jsonl(BUILD / "kill.jsonl", deal_pages(corpus, 2000, 30_000))
    with adhoc.connect(":memory:", corpus=file) as session:
        session.resources.index(lambda _: None)
    rng, whole, shown_in_all = random.Random(0), 0, 0
    for _ in range(times):
        with empty_database() as db:
            command = [sys.executable, "-c", SHOWING, db, file]
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
                first = process.stdout.readline()
                time.sleep(rng.uniform(0, 0.8))
                process.kill()
                shown = {int(line) for line in [first, *process.stdout] if line.endswith("\n")}
            with adhoc.connect(db) as session:
                stored = session.sql("SELECT fact_id FROM acquisition WITHIN 0s").fetchall()
        whole += shown <= {fact for (fact,) in stored}
        shown_in_all += len(shown)
    show("databases that open and hold every fact shown", f"{whole} of {times}")
    show("facts shown in all", f"{shown_in_all:,}")


@app.command()
def scale(facts: int = 300_000, names: int = 10_000) -> None:
    """Planning, and a join of a list of names to many stored facts."""
    with empty_database() as db, adhoc.connect(db) as session:
        with session.attached():
            store, relation = session.store, session.store.relations()["company_product"]
            run_id = store.runs.start("made up")
            for first in range(0, facts, 20_000):
                mentions = [made_up(relation, n) for n in range(first, min(first + 20_000, facts))]
                store.commit(run_id, 0, [], mentions)
            planning = []
            for _ in range(9):
                started = time.monotonic()
                plan(JOIN, Catalog(store.connection, store.relations()))
                planning.append(time.monotonic() - started)
        session.sql(
            f"CREATE TABLE t AS SELECT 'FIRM' || range || ' AG' AS name FROM range({names})"
        )
        started = time.monotonic()
        joined = "SELECT t.name, p.product FROM t JOIN company_product p ON p.company = t.name"
        rows = len(session.sql(f"{joined} WITHIN 0s").fetchall())
        show("planning the three-way join", f"{median(planning) * 1000:.0f} ms")
        show(f"{names:,} names joined to {facts:,} facts", f"{time.monotonic() - started:.2f} s")
        show("rows", f"{rows:,}")


@app.command()
def long_lists(count: int = 100_000) -> None:
    """Planning a query for many names, and reading them for the searches."""
    names = [f"F{number}" for number in range(count)]
    forms = {
        "a table": "(SELECT name FROM listed)",
        "a parameter": "$names",
        "literals": f"({','.join(map(repr, names))})",
    }
    with adhoc.connect(":memory:") as session, session.attached():
        connection = session.store.connection
        connection.execute("CREATE TABLE listed AS SELECT unnest(?) AS name", [names])
        for label, form in forms.items():
            started = time.monotonic()
            catalog = Catalog(connection, session.store.relations())
            planned = plan(f"FROM acquisition WHERE acquirer IN {form}", catalog, {"names": names})
            for query in planned.demands[0].name_queries:
                fetch_names(connection, planned, query)
            show(f"{count:,} names in {label}", f"{time.monotonic() - started:.2f} s")


def made_up(relation, number: int) -> Mention:
    spans = {"company": f"Firm{number // 5}", "product": f"Model {number}"}
    quote, url = "{company} sells {product}.".format_map(spans), f"https://a.example/{number}"
    values = typed_values(relation, spans, quote, None)
    return Mention(relation.name, values, 0.9, quote, url, url, None, frozenset(), number)


if __name__ == "__main__":
    app()

"""A list of names against stand-ins with the real limits: python -m benchmarks.registers COMMAND"""

import time
from itertools import product

import typer

import adhoc
from benchmarks.common import show
from tests.search.registers import Filer, Sec, Wikipedia, company, most_within
from tests.search.server import Server

STARTS = [
    "Al",
    "Bren",
    "Cor",
    "Dun",
    "El",
    "Fen",
    "Gar",
    "Hal",
    "Ister",
    "Jor",
    "Kel",
    "Lor",
    "Mar",
    "Nor",
    "Or",
    "Pel",
    "Quil",
    "Ros",
    "Tar",
    "Vel",
]
ENDS = ["ava", "bridge", "dane", "eon", "field", "gate", "haven", "ix", "mont", "wick"]
NAMES = [f"{start}{end} Works" for start, end in product(STARTS, ENDS)]
QUERY = """SELECT t.name, c.employees, c.founded, c.headquarters
  FROM targets t LEFT JOIN companies c ON c.company = t.name"""

app = typer.Typer()


def page(number: int, name: str) -> str:
    history = "".join(
        f"<p>In {year}, the town opened {number + 2} roads, and the mill's roof was mended.</p>"
        for year in range(1980, 2020)
    )
    return (
        f"<html><head><title>{name}</title></head><body><main><h1>{name}</h1>"
        f"<p>{name} is a maker of cloth. {name} is headquartered in Lyon, France. {name} was "
        f"founded in {1800 + number}. {name} has {500 + number} employees.</p>{history}"
        "</main></body></html>"
    )


def run(
    service: str, stand_in: Wikipedia | Sec, names: list[str], pages: str, within: str
) -> Server:
    with Server() as server:
        server.answer = stand_in
        options = {"contact": "ada@analysts.example", "allow_private": True}
        with adhoc.connect(":memory:", search=f"{service}={server.url}", **options) as db:
            db.sql("CREATE TABLE targets AS SELECT unnest(?) AS name", [names])
            started = time.monotonic()
            result = db.sql(f"{QUERY} WITHIN {within}")
            show(
                "seconds, and why it stopped",
                f"{time.monotonic() - started:.0f}, {result.run and result.run.stop_reason}",
            )
            rows = result.fetchall()
    fetched = [each for each in server.requests if each.path.startswith(pages)]
    show("names whose own page was fetched", f"{len({e.path for e in fetched})} of {len(names)}")
    show("seconds until the last of them", f"{fetched[-1].arrived - started:.0f}")
    show(
        "cells filled",
        f"{sum(v is not None for _, *cells in rows for v in cells)} of {3 * len(rows)}",
    )
    show("requests refused", stand_in.limit.refused)
    return server


@app.command()
def wikipedia() -> None:
    """200 names that have articles, and three relations."""
    pages = {name: company(page(number, name)) for number, name in enumerate(NAMES)}
    server = run("wikipedia", Wikipedia(pages), NAMES, "/wiki/", "2m")
    asked = [each.query for each in server.requests if each.path == "/w/api.php"]
    by_title = sum("titles" in query for query in asked)
    show("API requests by title, and searches", f"{by_title}, {len(asked) - by_title}")
    show("most requests in a minute", most_within(60, server.requests))


@app.command()
def sec() -> None:
    """100 listed companies, and three relations."""
    names = NAMES[:100]
    filers = [Filer(f"{name} Inc", (f"W{n}",), html=page(n, name)) for n, name in enumerate(names)]
    server = run("edgar", Sec(filers), names, "/Archives/", "1m")
    show("most requests in a second", most_within(1, server.requests))


if __name__ == "__main__":
    app()

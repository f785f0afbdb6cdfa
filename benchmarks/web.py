"""Real pages behind slow and faulty loopback servers: python -m benchmarks.web COMMAND CORPUS"""

import asyncio
import random
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from statistics import median
from typing import Any

import httpx
import typer

import adhoc
from adhoc.engine import corpora, tasks
from adhoc.engine.workers import Pool, cores
from adhoc.model.errors import AdhocError
from adhoc.model.page import Document
from adhoc.session.session import builtin_relations
from adhoc.store.store import Store
from benchmarks.common import adhoc_command, deal_pages, empty_database, read_whole, record_of, show
from tests.web import Fault, Web, as_html

HOSTS = 100
QUICK = "tests.engine.extractors:Deals"
PACED = "tests.engine.extractors:PacedDeals"
ACQUISITION = builtin_relations()["acquisition"]

app = typer.Typer()


@contextmanager
def faulty_web(records: list[dict[str, Any]]) -> Iterator[tuple[Web, dict[str, str]]]:
    """Delays of 200 to 800 ms, and a fault on a fifth of the pages. Gives the healthy ones too."""
    rng, healthy = random.Random(0), {}
    with Web(HOSTS, search_delay=0.3) as web:
        for number, record in enumerate(records):
            fault = rng.choice(list(Fault)) if rng.random() < 0.2 else None
            html = as_html(record)
            url = web.add(
                f"/{number}",
                html,
                host=rng.randrange(HOSTS),
                delay=rng.uniform(0.2, 0.8),
                fault=fault,
                title=record["title"],
                text=record["text"],
            )
            if fault is None:
                healthy[url] = html
        yield web, healthy


def deals_web(corpus: Path) -> Any:
    return faulty_web(deal_pages(corpus, 2000, 30_000))


def connect(db: Path, web: Web, extractor: str = "neural") -> Any:
    return adhoc.connect(db, search=f"searxng={web.url()}", allow_private=True, extractor=extractor)


@app.command()
def deadline(corpus: Path, runs: int = 100) -> None:
    """How far gathering, and the whole command, run past budgets of 0.2 to 2 s."""
    rng, late, command_late = random.Random(0), [], []
    with deals_web(corpus) as (web, _), empty_database() as db:
        with connect(db, web) as session:
            for number in range(runs):
                budget = round(rng.uniform(0.2, 2), 2)
                statement = "CONTINUE" if number % 4 else "FROM acquisition"
                late.append(session.sql(f"{statement} WITHIN {budget}s").run.seconds - budget)
        for budget in (1, 3, 5):
            search = "--search", f"searxng={web.url()}", "--allow-private"
            run = adhoc_command("query", f"FROM acquisition WITHIN {budget}s", *search, "--db", db)
            command_late.append(run.seconds - budget)
    show("runs that end within the budget + 0.25 s", f"{sum(s <= 0.25 for s in late)} of {runs}")
    show("past the budget: median; worst", f"{median(late):.3f} s; {max(late):.3f} s")
    show("the whole command, past the budget: worst", f"{max(command_late):.2f} s")


@app.command()
def complete(corpus: Path, extractor: str = QUICK) -> None:
    """With time enough, every passage of every healthy page that a search gave is read."""
    with deals_web(corpus) as (web, healthy), empty_database() as db:
        with connect(db, web, extractor) as session:
            run = session.sql("FROM acquisition WITHIN 1h").run
            read = {d for (d,) in session.sql("SELECT digest FROM adhoc_readings").fetchall()}
            stored = session.sql("SELECT count(*) FROM evidence").fetchall()[0][0]
        asked = {web.url(request.target, request.host) for request in web.requests}
    pages = [Document(url, html, "text/html") for url, html in healthy.items() if url in asked]
    with closing(Pool(cores())) as pool:
        scanned = list(corpora.extract(pool, pool, extractor, [ACQUISITION], pages))
    digests = {passage.digest for page in scanned for passage in page.passages}
    mentions = {
        (m.url, m.quote, *m.values.values())
        for page in scanned
        for own in page.mentions
        for m in own
    }
    show("stop; seconds; healthy pages", f"{run.stop_reason}; {run.seconds:.0f}; {len(pages):,}")
    show("their passages that were read", f"{len(digests & read):,} of {len(digests):,}")
    show("mentions, against a full scan of those pages", f"{stored:,} of {len(mentions):,}")


async def plain_script(web: Web, pool: Pool, mentions: list[Any]) -> None:
    """Search, fetch 8 at a time, trafilatura, and the same extractor on the same workers."""
    urls: asyncio.Queue[str] = asyncio.Queue(40)

    async def search(client: httpx.AsyncClient) -> None:
        query = " OR ".join(f'"{keyword}"' for keyword in ACQUISITION.keywords)
        for page in range(1, 1000):
            params = {"q": query, "format": "json", "pageno": page}
            for hit in (await client.get(web.url("/search"), params=params)).json()["results"]:
                await urls.put(hit["url"])

    async def extract(url: str, html: str) -> None:
        mentions.extend(await pool.run(read_whole, url, html))

    async def fetch(client: httpx.AsyncClient, group: asyncio.TaskGroup) -> None:
        while True:
            url = await urls.get()
            with suppress(httpx.HTTPError, TimeoutError, AdhocError):
                async with asyncio.timeout(10):
                    reply = (await client.get(url, follow_redirects=True)).raise_for_status()
                group.create_task(extract(url, reply.text))

    async with httpx.AsyncClient(timeout=10) as client, asyncio.TaskGroup() as group:
        for _ in range(pool.size):
            group.create_task(pool.run(tasks.extractor_version, "neural"))
        group.create_task(search(client))
        for _ in range(8):
            group.create_task(fetch(client, group))


@app.command()
def speed(corpus: Path, seconds: int = 30) -> None:
    """Facts against a plain script's, and the share of the time that the extractor is busy."""
    with deals_web(corpus) as (web, _):
        with empty_database() as db, connect(db, web) as session:
            run = session.sql(f"FROM acquisition WITHIN {seconds}s").run
        mentions: list[Any] = []
        with closing(Pool(cores())) as pool, suppress(TimeoutError):
            asyncio.run(asyncio.wait_for(plain_script(web, pool, mentions), seconds))
    store = Store(":memory:")
    store.install([*builtin_relations().values()])
    with store.attached():
        plain = len(store.commit(store.runs.start("plain"), 0, [], mentions))
    show("facts: adhoc; the plain script", f"{run.new_facts}; {plain}")
    show("times as many", f"{run.new_facts / max(plain, 1):.1f}")
    show("pages ranked; passages read", f"{run.pages_seen:,}; {run.tally.passages_read:,}")
    show("extractor busy", f"{run.tally.extractor_seconds / run.seconds:.0%}")


@app.command()
def memory(corpus: Path, minutes: int = 10, extractor: str = PACED) -> None:
    """Memory minute by minute, on a web of the whole corpus, so that pages never run out."""
    records = [record_of(each) for each in corpora.documents(corpus)]
    with faulty_web(records) as (web, _), empty_database() as db:
        search = "--search", f"searxng={web.url()}", "--allow-private"
        statement = f"SELECT count(*) FROM acquisition WITHIN {minutes}m"
        run = adhoc_command("query", statement, *search, "--db", db, "--extractor", extractor)
    print(run.stderr)
    step = len(run.megabytes) / minutes
    peaks = [max(run.megabytes[int(m * step) : int((m + 1) * step)]) for m in range(minutes)]
    show("MB, the most in each minute", " ".join(f"{peak:.0f}" for peak in peaks))


if __name__ == "__main__":
    app()

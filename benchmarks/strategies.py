"""Time to 80% of a full scan's mentions, by strategy: python -m benchmarks.strategies CORPUS"""

import json
import math
import time
from collections import Counter
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import typer

import adhoc
from adhoc.engine import tasks
from adhoc.engine.workers import Pool, cores
from adhoc.model.page import Document
from adhoc.model.settings import Strategy
from adhoc.pages.parse import parse
from adhoc.pages.passages import split
from adhoc.session.session import builtin_relations
from benchmarks.common import BUILD, adhoc_command, deal_pages, empty_database, show, write_jsonl
from relpredict.data import cost

SHARE = 0.8
COLOURS = {"passages": "#1b6ca8", "pages": "#d9822b", "search": "#777777"}
LABELS = {"passages": "passages (default)", "pages": "pages (the thesis)", "search": "search order"}


def perfect_seconds(pages: list[dict[str, Any]], mentions: list[dict[str, Any]]) -> float:
    """The same workers, started cold, given only the passages with the most mentions per cost."""
    counts = Counter((mention["url"], mention["quote"]) for mention in mentions)
    passages = [
        (counts.pop((page["url"], passage.sentence)), passage)
        for page in pages
        for passage in split(parse(Document(page["url"], page["text"], title=page["title"])))
        if (page["url"], passage.sentence) in counts
    ]
    passages.sort(key=lambda each: -each[0] / cost(each[1]))
    needed, found = [], 0
    for count, passage in passages:
        if found < SHARE * len(mentions):
            needed.append(passage)
            found += count
    started = time.monotonic()
    with closing(Pool(cores())) as pool:
        read = partial(pool.submit, tasks.read, "neural", builtin_relations()["acquisition"])
        for _, done in pool.in_order(read, (needed[i : i + 8] for i in range(0, len(needed), 8))):
            done.result()
        return time.monotonic() - started


def gathered(corpus: Path, strategy: str, mentions: int, most: float) -> dict[str, list[float]]:
    """When each mention and each fact was found, in a run that ends a little past the share."""
    with empty_database() as db, adhoc.connect(db, corpus=corpus, strategy=strategy) as session:
        store_commit, count = session.store.commit, 0

        def counting_commit(
            run_id: int, after: float, readings: Any, found: Any, *rest: Any
        ) -> Any:
            nonlocal count
            count += len(found)
            if count > (SHARE + 0.03) * mentions and after > 30:
                session.interrupt()
            return store_commit(run_id, after, readings, found, *rest)

        session.store.commit = counting_commit
        session.sql(f"FROM acquisition WITHIN {most:.0f}s")
        times = {
            "mentions": "SELECT found_after FROM evidence ORDER BY 1",
            "facts": "SELECT min(found_after) FROM evidence GROUP BY fact_id ORDER BY 1",
        }
        return {key: [t for (t,) in session.sql(sql).fetchall()] for key, sql in times.items()}


def plot(facts: dict[str, list[float]], file: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((7, 3.4), layout="constrained")
    axes = figure.subplots()
    for strategy, times in facts.items():
        early = [t for t in times if t <= 30]
        counts = [0, *range(1, len(early) + 1), len(early)]
        axes.plot([0, *early, 30], counts, label=LABELS[strategy], color=COLOURS[strategy])
    axes.set(xlabel="seconds", ylabel="acquisitions found", xlim=(0, 30), ylim=(0, None))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(file, dpi=130)


def main(
    corpus: Path, count: int = 1000, longest: int = 12_000, picture: Path | None = None
) -> None:
    pages = deal_pages(corpus, count, longest)
    file = write_jsonl(BUILD / "deals.jsonl", pages)
    adhoc_command("index", file)
    scan = adhoc_command("extract", file, "--relation", "acquisition")
    (BUILD / "deals-found.jsonl").write_text(scan.stdout)
    mentions = [json.loads(line) for line in scan.stdout.splitlines()]
    holding = len({mention["url"] for mention in mentions})
    show("pages; with a fact; mentions", f"{len(pages):,}; {holding:,}; {len(mentions):,}")
    show("adhoc extract", f"{scan.seconds:.1f} s")
    show("a perfect ranking, to 80%", f"{perfect_seconds(pages, mentions):.1f} s")
    facts, needed, ours = {}, math.ceil(SHARE * len(mentions)), math.nan
    for strategy in Strategy:
        most = 30 if strategy is Strategy.SEARCH else 1.2 * scan.seconds
        times = gathered(file, strategy, len(mentions), most)
        facts[strategy] = times["facts"]
        if len(times["mentions"]) >= needed:
            seconds = times["mentions"][needed - 1]
            ours = seconds if strategy is Strategy.PASSAGES else ours
            ratios = f"1/{scan.seconds / seconds:.1f} of extract, {seconds / ours:.1f} times ours"
            show(f"--strategy {strategy}, to 80%", f"{seconds:.1f} s: {ratios}")
        show(f"--strategy {strategy}, facts in 30 s", sum(t <= 30 for t in times["facts"]))
    if picture:
        plot(facts, picture)


if __name__ == "__main__":
    typer.run(main)

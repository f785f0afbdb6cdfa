"""Time to 80% of the mentions: python -m benchmarks.strategies CORPUS [--other PROGRAM]

Each run reads the same reserved pages to the end, from an empty database and with cold workers,
and is timed to 80% of the mentions that it finds in all. Another program's run is kept in build/.
"""

import json
import math
from hashlib import sha256
from pathlib import Path

import duckdb
import typer

from benchmarks.common import BUILD, adhoc_command, deal_pages, empty_database, show, write_jsonl

SHARE = 0.8
DRAWN_FROM = 1000  # pages with the most keywords, as a search would give them
COLOURS = ("#1b6ca8", "#d9822b", "#777777", "#5b9a4c")


def mention_times(corpus: Path, strategy: str, program: str = "") -> list[float]:
    """The second at which each mention was committed."""
    adhoc_command("index", corpus, program=program)
    with empty_database() as db:
        options = "--corpus", corpus, "--db", db, "--strategy", strategy
        adhoc_command(
            "query", "SELECT count(*) FROM acquisition WITHIN 1h", *options, program=program
        )
        with duckdb.connect(db) as connection:
            rows = connection.sql("SELECT found_after FROM evidence ORDER BY 1").fetchall()
    return [seconds for (seconds,) in rows]


def kept_times(corpus: Path, program: str) -> list[float]:
    key = sha256(program.encode() + corpus.read_bytes()).hexdigest()[:16]
    if not (file := BUILD / f"strategies-{key}.json").exists():
        file.write_text(json.dumps(mention_times(corpus, "passages", program)))
    return json.loads(file.read_text())


def plot(runs: dict[str, list[float]], file: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((7, 3.4), layout="constrained")
    axes = figure.subplots()
    for (title, times), colour in zip(runs.items(), COLOURS, strict=False):
        axes.plot([0, *times], range(len(times) + 1), label=title, color=colour)
    axes.set(xlabel="seconds", ylabel="mentions found", xlim=(0, None), ylim=(0, None))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(file, dpi=130)


def main(
    corpus: Path,
    other: str = "",
    count: int = 1000,
    longest: int = 12_000,
    search_order: bool = False,
    picture: Path | None = None,
) -> None:
    """Reads `count` pages on deals. `search_order` adds a run with --strategy search."""
    pages = deal_pages(corpus, DRAWN_FROM, longest)[:count]  # they come in a random order
    file = write_jsonl(BUILD / "deals.jsonl", pages).resolve()
    strategies = ("passages", "pages", "search")[: 2 + search_order]
    runs = {f"--strategy {each}": mention_times(file, each) for each in strategies}
    if other:
        runs["the other program"] = kept_times(file, other)
    reached = {title: times[math.ceil(SHARE * len(times)) - 1] for title, times in runs.items()}
    for title, seconds in reached.items():
        ratio = seconds / reached["--strategy passages"]
        total = f"{len(runs[title]):,} mentions"
        show(f"{title}, to 80% of its {total}", f"{seconds:.1f} s: {ratio:.1f} times the default's")
    if picture:
        plot(runs, picture)


if __name__ == "__main__":
    typer.run(main)

"""`adhoc scan`: a tenth against all, a corpus against its tenth, and two workers against one.

python -m benchmarks.scan share|scale|cluster CORPUS
"""

import argparse
import gzip
import json
import os
import random
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import wait
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Timer
from unittest.mock import patch

import duckdb
import psutil

import adhoc
from adhoc.engine import tasks
from adhoc.engine.corpora import documents
from adhoc.engine.scan.report import ScanProgress
from adhoc.engine.workers import Pool, cores
from adhoc.extract.registry import check_extractor
from adhoc.model.folders import cache_folder
from adhoc.model.mention import Mention
from adhoc.model.page import Document, Page, Passage
from adhoc.names.keys import name_key
from adhoc.pages.corpus import corpus_files, read_file
from adhoc.pages.passages import split
from adhoc.session.session import builtin_relations
from adhoc.store.readings import Reading
from benchmarks.common import (
    BUILD,
    Measured,
    adhoc_command,
    empty_database,
    record_of,
    reserved_pages,
    write_jsonl,
)
from tests.scan.dask import dask_scheduler, dask_worker, wait_for_workers

ARCHIVE = 100_000_000  # pages
STORED_READINGS = 10_000_000
REGEX = "tests.engine.extractors:Deals"

Facts = set[tuple[str, ...]]


def table(*rows: Sequence[object]) -> None:
    for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]):
        print(f"| {' | '.join(map(str, row))} |")
    print(flush=True)


def sample(corpus: Path, count: int) -> Path:
    reserved = reserved_pages(corpus)
    chosen = random.Random(0).sample(reserved, min(count, len(reserved)))
    check_extractor("neural")
    return write_jsonl(BUILD / f"random-{count}.jsonl", chosen).absolute()


def scan(corpus: Path, share: float, *options: object) -> tuple[Measured, Facts, int]:
    """From an empty database. Gives its facts, and how many mentions they have."""
    with empty_database() as db:
        wanted = ["--relation", "acquisition", "--share", share, "--db", db]
        measured = adhoc_command("scan", corpus, *wanted, *options)
        with duckdb.connect(db) as connection:
            pairs = connection.sql("SELECT acquirer, acquired FROM acquisition").fetchall()
            [(mentions,)] = connection.sql("SELECT count(*) FROM evidence").fetchall()
    return measured, {tuple(name_key("company", n) for n in pair) for pair in pairs}, mentions


def share(corpus: Path, pages: int) -> None:
    file = sample(corpus, pages or 1200)
    (tenth, some, _), (whole, facts, _) = scan(file, 0.1), scan(file, 1)
    found = len(some & facts)
    table(
        ["Measure", "`--share 0.1`", "`--share 1`", "Ratio"],
        ["facts", found, len(facts), f"{found / len(facts):.1%}"],
        [
            "time",
            *(f"{m.seconds:.1f} s" for m in (tenth, whole)),
            f"1/{whole.seconds / tenth.seconds:.1f}",
        ],
    )
    _archive(file, whole.seconds)


def _size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def _storing(readings: list[Reading], mentions: list[Mention]) -> tuple[float, int, float]:
    """Seconds and bytes to store these in one commit, and seconds for each reading looked past."""
    with empty_database() as db, adhoc.connect(db, corpus=BUILD) as session, session.attached():
        store, empty, started = session.store, _size(db.parent), time.process_time()
        store.commit(1, 0, readings, mentions)
        seconds, size = time.process_time() - started, _size(db.parent) - empty
        store.connection.execute(
            "INSERT INTO adhoc_readings SELECT reader, hash(range) >> 1, '[]'"
            f" FROM (FROM adhoc_readings LIMIT 1), range({STORED_READINGS})"
        )
        first, started = readings[0], time.process_time()
        store.readings.lookup(first.fingerprint, first.extractor, [r.digest for r in readings])
        return seconds, size, (time.process_time() - started) / STORED_READINGS


def _archive(file: Path, whole_seconds: float) -> None:
    """Scales up the costs of one more scan of a tenth, less its start."""
    marks: dict[str, tuple[float, int]] = {}

    def mark(progress: ScanProgress) -> None:
        if progress.step not in marks:
            marks[progress.step] = time.monotonic(), _size(cache_folder() / "scans")

    with empty_database() as db, adhoc.connect(db, corpus=file) as session:
        with patch.object(session.store, "commit", wraps=session.store.commit) as commit:
            started = time.monotonic()
            pages = session.scan(file, "acquisition", 0.1, watch=mark).pages
        ended = time.monotonic()
    readings, mentions = ([x for call in commit.mock_calls for x in call.args[n]] for n in (2, 3))
    writing, stored, looking = _storing(readings, mentions)
    (ranking, before), (reading, after) = marks["ranking"], marks["reading"]
    seconds = {
        "parsing and ranking": (reading - ranking) * cores(),
        "reading the best tenth": (ended - reading) * cores(),
        "reading all": (whole_seconds - (reading - started)) * cores(),
        "storing a tenth's results, by the one writer": writing,
    }
    sizes = {
        "the corpus, as JSONL": file.stat().st_size,
        "parsed pages, in the workers' cache folders": after - before,
        "a tenth's results, before DuckDB compresses them": stored,
    }
    counts = {"passages read, for a tenth": len(readings), "mentions in them": len(mentions)}
    factor = ARCHIVE / pages
    hours = {name: own * factor / 3600 for name, own in seconds.items()}
    table(
        ["What", f"A page, of {pages:,}", "100 million pages"],
        *(
            [k, f"{1000 * v / pages:.2f} ms", f"{hours[k]:,.0f} core-hours"]
            for k, v in seconds.items()
        ),
        *([k, f"{v / pages:,.0f} B", f"{v * factor / 1e9:,.0f} GB"] for k, v in sizes.items()),
        *([k, f"{v / pages:.2f}", f"{v * factor / 1e6:,.0f} million"] for k, v in counts.items()),
        [
            "a look-up among those passages",
            "",
            f"{looking * len(readings) * factor:.1f} s of one core",
        ],
    )
    ranked, tenth, everything, _ = hours.values()
    table(
        ["Cores", "`--share 0.1`", "`--share 1`"],
        *(
            [n, *(f"{(ranked + read) / n:,.0f} h" for read in (tenth, everything))]
            for n in (16, 64, 256)
        ),
    )


def _tenth_of(corpus: Path, folder: Path) -> Path:
    """Every tenth document, in as many files as the whole."""
    folder.mkdir()
    for number, file in enumerate(corpus_files(corpus)):
        own = [each for each in read_file(file, corpus) if isinstance(each, Document)][::10]
        lines = "".join(json.dumps(record_of(each), ensure_ascii=False) + "\n" for each in own)
        (folder / f"{number}.jsonl.gz").write_bytes(gzip.compress(lines.encode(), 6))
    return folder


def scale(corpus: Path, _: int) -> None:
    """The scan's extractor is a regular expression, so that it hides neither time nor memory."""
    commands = {
        "index": lambda path: adhoc_command("index", path),
        "rank": lambda path: adhoc_command("rank", path, "--relation", "acquisition"),
        "scan --share 0.1": lambda path: scan(path, 0.1, "--extractor", REGEX)[0],
    }
    rows = []
    with TemporaryDirectory() as folder, patch.dict(os.environ, ADHOC_CACHE_DIR=folder):
        tenth = _tenth_of(corpus, Path(folder, "tenth"))
        for name, command in commands.items():
            small, large = command(tenth), command(corpus)
            low, high = max(small.megabytes), max(large.megabytes)
            times = f"{small.seconds:.1f} s, {large.seconds:.1f} s", large.seconds / small.seconds
            memory = f"{low:,.0f} MB, {high:,.0f} MB", high / low
            rows.append([f"`{name}`", times[0], f"{times[1]:.1f}", memory[0], f"{memory[1]:.2f}"])
    table(["Command", "Time: a tenth, all", "Ratio", "Memory: a tenth, all", "Ratio"], *rows)


def _bare_seconds(passages: Sequence[Passage], processes: int) -> float:
    relation = builtin_relations()["acquisition"]
    with closing(Pool(processes)) as pool:
        wait([pool.submit(tasks.extractor_version, "neural") for _ in range(processes)])
        started = time.monotonic()
        steps = [passages[first : first + 64] for first in range(0, len(passages), 64)]
        wait([pool.submit(tasks.read, "neural", relation, step) for step in steps])
        return time.monotonic() - started


@contextmanager
def _cluster(size: int) -> Iterator[tuple[str, list[psutil.Popen]]]:
    """Each worker is held to a core of its own."""
    with TemporaryDirectory() as folder, ExitStack() as stack:
        address = stack.enter_context(dask_scheduler(Path(folder)))
        workers = [stack.enter_context(dask_worker(address, Path(folder))) for _ in range(size)]
        mine = psutil.Process().cpu_affinity()
        for number, worker in enumerate(workers):
            worker.cpu_affinity([mine[number % len(mine)]])
        wait_for_workers(address, size)
        yield address, workers


def cluster(corpus: Path, pages: int) -> None:
    file = sample(corpus, pages or 200)
    with _cluster(1) as (address, _):
        one = scan(file, 1, "--cluster", address)
    with _cluster(2) as (address, workers):
        two = scan(file, 1, "--cluster", address)
        Timer(two[0].seconds / 2, workers[0].kill).start()
        killed = scan(file, 1, "--cluster", address)
    texts = (d for d in documents(file) if isinstance(d, Document))
    passages = [p for d in texts for p in split(Page(d.url, d.title, str(d.body)))][::4]
    alone, together = _bare_seconds(passages, 1), _bare_seconds(passages, 2)

    def row(name: str, run: tuple[Measured, Facts, int]) -> list[str]:
        measured, facts, mentions = run
        speed = f"{one[0].seconds / measured.seconds:.2f}"
        same = f"{len(facts & one[1])} of {len(facts | one[1])}; {mentions} mentions"
        return [name, f"{measured.seconds:.1f} s", speed, same]

    table(
        ["Run", "Time", "Speed", "The same facts"],
        row("one Dask worker", one),
        row("two", two),
        row("two, one killed half-way", killed),
        ["one bare extractor process, on a quarter", f"{alone:.1f} s", "1.00", ""],
        ["two", f"{together:.1f} s", f"{alone / together:.2f}", ""],
    )


if __name__ == "__main__":
    measures = {each.__name__: each for each in (share, scale, cluster)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--pages", type=int, default=0, help="the size of the sample")
    arguments = parser.parse_args()
    measures[arguments.measure](arguments.corpus.resolve(), arguments.pages)

"""What the benchmarks share: reserved pages, the command under measurement, and printing."""

import json
import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

import psutil

from adhoc.engine.corpora import documents, extract_pages
from adhoc.engine.evidence import Extraction
from adhoc.model.mention import Mention
from adhoc.model.page import Document, is_reserved
from adhoc.pages.parse import parse
from adhoc.session.session import builtin_relations

BUILD = Path("build")
JOIN = """SELECT a.acquirer, a.acquired, p.product, e.employees, a.url FROM acquisition a
  JOIN company_product p ON p.company = a.acquirer
  JOIN company_employees_number e ON e.company = a.acquirer"""


def record_of(document: Document) -> dict[str, Any]:
    published = document.published and document.published.isoformat()
    return {
        "id": document.id,
        "url": document.url,
        "title": document.title,
        "date": published,
        "text": document.body,
    }


def reserved_pages(corpus: Path) -> list[dict[str, Any]]:
    readable = (each for each in documents(corpus) if isinstance(each, Document))
    return [record_of(each) for each in readable if is_reserved(each.url)]


def deal_pages(corpus: Path, count: int, longest: int) -> list[dict[str, Any]]:
    """Reserved pages of at most `longest` characters, by their density of the listed keywords."""
    keywords = builtin_relations()["acquisition"].keywords

    def density(record: dict[str, Any]) -> float:
        text = record["text"].lower()
        return sum(map(text.count, keywords)) / (len(text) + 2000)

    reserved = [each for each in reserved_pages(corpus) if len(each["text"]) <= longest]
    chosen = sorted(reserved, key=density, reverse=True)[:count]
    return sorted(chosen, key=lambda record: record["id"][::-1])  # ids end in a hash


def read_whole(url: str, html: str) -> list[Mention]:
    """A plain script's work on one page. Here, since a worker cannot import __main__."""
    page = parse(Document(url, html, "text/html"))
    extraction = Extraction("neural", {"acquisition": builtin_relations()["acquisition"]})
    [([extracted], _)] = extract_pages([page], extraction)
    return [mention for own in extracted.mentions for mention in own]


def write_jsonl(file: Path, records: Sequence[dict[str, Any]]) -> Path:
    file.parent.mkdir(exist_ok=True)
    file.write_text("".join(json.dumps(record) + "\n" for record in records))
    return file


@contextmanager
def empty_database() -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        yield Path(folder, "adhoc.duckdb")


def memory_of(process: psutil.Process) -> float:
    """Resident megabytes of a process and its children."""
    total = 0
    with suppress(psutil.Error):
        for each in [process, *process.children(recursive=True)]:
            total += each.memory_info().rss
    return total / 1e6


@dataclass
class Measured:
    seconds: float
    megabytes: list[float]
    """Of all its processes, about twice a second."""
    stdout: str
    stderr: str


def adhoc_command(*arguments: object, program: str = "") -> Measured:
    """Runs this checkout's adhoc, or another `program`."""
    with TemporaryFile("w+") as stdout, TemporaryFile("w+") as stderr:
        started, megabytes = time.monotonic(), []
        start = [program] if program else [sys.executable, "-m", "adhoc"]
        command = [*start, *map(str, arguments)]
        environment = os.environ | ({} if program else {"PYTHONPATH": str(Path.cwd())})
        process = psutil.Popen(command, stdout=stdout, stderr=stderr, env=environment)
        while process.poll() is None:
            if time.monotonic() - started > (len(megabytes) + 1) / 2:
                megabytes.append(memory_of(process))
            time.sleep(0.005)
        seconds = time.monotonic() - started
        stdout.seek(0), stderr.seek(0)
        measured = Measured(seconds, megabytes, stdout.read(), stderr.read())
    if process.returncode:
        raise SystemExit(measured.stderr)
    return measured


def show(measure: str, value: object) -> None:
    print(f"{measure:62} {value}", flush=True)

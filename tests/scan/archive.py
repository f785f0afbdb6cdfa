"""An invented archive of deals, and extractors that keep a record of what they read."""

import json
import os
import signal
import time
from pathlib import Path

import duckdb

import adhoc
from tests.engine.extractors import Deals

NOTING = "tests.scan.archive:Noting"
FILLER = [
    "The weather in valley {} stayed mild for most of the week.",
    "Visitors to garden {} should bring their own chairs.",
    "A recipe for soup number {} needs leeks, butter and some patience.",
    "The choir of parish {} meets on most evenings in the winter.",
]


class Noting(Deals):
    """Notes each sentence in the folder ADHOC_TEST_NOTES, whose other files steer it."""

    version = os.environ.get("ADHOC_TEST_VERSION", "1")

    def extract(self, relation, passages):
        notes = Path(os.environ["ADHOC_TEST_NOTES"])
        sentences = [passage.sentence for passage in passages]
        if self._meets(notes / "hold", sentences):
            (notes / "held").write_text(f"{os.getppid()} {os.getpid()}")
            while (notes / "hold").exists():
                time.sleep(0.02)
        if self._meets(notes / "die once", sentences):
            (notes / "die once").unlink()
            os.kill(os.getpid(), signal.SIGKILL)
        with (notes / "read").open("a") as file:
            file.write("".join(f"{sentence}\n" for sentence in sentences))
        with (notes / "readers").open("a") as file:
            file.write(f"{os.getpid()}\n")
        if relation.name not in ("acquisition", "deal"):
            return [[] for _ in passages]
        answers = zip(sentences, super().extract(relation, passages), strict=True)
        return [None if self._meets(notes / "fail", [s]) else found for s, found in answers]

    def _meets(self, file, sentences):
        try:
            text = file.read_text()
        except FileNotFoundError:  # the test may remove it at any moment
            return False
        return any(text in sentence for sentence in sentences)


def line(n, fillers=8):
    sentences = [FILLER[i % 4].format(f"{n}-{i}") for i in range(fillers)]
    sentences.insert(n % 5, f"Buyer{n} acquired Target{n} for $5 million, the company announced.")
    return json.dumps({"text": "\n".join(sentences)}) + "\n"


def write(file, numbers):
    file.parent.mkdir(exist_ok=True)
    file.write_text("".join(map(line, numbers)))
    return file


def scan(corpus, share=1, relations="acquisition", extractor=NOTING, db="scan.duckdb", **more):
    with adhoc.connect(db, corpus=corpus, extractor=extractor) as session:
        return session.scan(corpus, relations, share, **more)


def rows(sql, db="scan.duckdb"):
    with duckdb.connect(db) as connection:
        return connection.sql(sql).fetchall()


def buyers():
    """One for each mention."""
    found = rows("SELECT fields->>'acquirer' FROM evidence")
    return sorted(int(name.removeprefix("Buyer")) for (name,) in found)


def take_read():
    """The sentences that were read since the last call."""
    file = Path(os.environ["ADHOC_TEST_NOTES"], "read")
    sentences = file.read_text().splitlines() if file.exists() else []
    file.unlink(missing_ok=True)
    return sentences


def release_once_another_reads(_):
    """A watcher. It lets the held process go on when a second one has read something."""
    notes = Path(os.environ["ADHOC_TEST_NOTES"])
    if (notes / "held").exists() and (notes / "readers").exists():
        held = (notes / "held").read_text().split()
        if held and set((notes / "readers").read_text().split()).difference(held):
            (notes / "hold").unlink(missing_ok=True)


def wait_for(condition):
    give_up = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.02)

"""A full scan here and in another checkout: python -m benchmarks.extractor_speed CORPUS OTHER"""

import random
from contextlib import chdir
from pathlib import Path

import typer

from benchmarks.common import BUILD, adhoc_command, reserved_pages, show, write_jsonl


def main(corpus: Path, other: Path, pages: int = 200, relation: str = "acquisition") -> None:
    records = random.Random(0).sample(reserved_pages(corpus), pages)
    sample = write_jsonl(BUILD.resolve() / "sample.jsonl", records)
    first = write_jsonl(BUILD.resolve() / "first.jsonl", records[:1])
    seconds = []
    for checkout in (Path.cwd(), other):
        with chdir(checkout):
            adhoc_command("extract", first, "--relation", relation)  # converts the model
            scan = adhoc_command("extract", sample, "--relation", relation)
        seconds.append(scan.seconds)
        show(checkout.name, f"{scan.seconds:.1f} s, {len(scan.stdout.splitlines())} mentions")
    show("times as fast", f"{seconds[1] / seconds[0]:.2f}")


if __name__ == "__main__":
    typer.run(main)

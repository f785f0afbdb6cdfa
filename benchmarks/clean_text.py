"""How clean our HTML text is, and what it costs, beside trafilatura's alone.

    python benchmarks/clean_text.py FOLDER

FOLDER holds NAME.html or NAME.html.gz, and gold.json: {NAME: {"url": ..., "text": ...}}.
Precision and recall are over runs of four words, averaged over the pages.
"""

import argparse
import json
import re
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import trafilatura
from nltk.tokenize import PunktSentenceTokenizer

from adhoc.model.page import Document
from adhoc.pages.corpus import corpus_files, read_file
from adhoc.pages.parse import parse
from adhoc.pages.passages import split

PUNKT = PunktSentenceTokenizer()


def trafilatura_alone(document: Document) -> str:
    text = trafilatura.extract(document.body, include_comments=False) or ""
    PUNKT.tokenize(text)
    return text


def ours(document: Document, *, rough: bool = False) -> str:
    page = parse(document, rough=rough)
    split(page)
    return page.text


READERS: dict[str, Callable[[Document], str]] = {
    "trafilatura + Punkt": trafilatura_alone,
    "adhoc, clean": ours,
    "adhoc, rough": lambda document: ours(document, rough=True),
}


def shingles(text: str) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[start : start + 4]) for start in range(max(1, len(words) - 3)))


def score(text: str, truth: str) -> tuple[float, float]:
    found, wanted = shingles(text), shingles(truth)
    shared = (found & wanted).total()
    return shared / found.total(), shared / wanted.total()


def load(folder: Path) -> list[tuple[Document, str]]:
    gold = json.loads((folder / "gold.json").read_bytes())
    return [
        (replace(document, url=entry["url"]), entry["text"])
        for file in corpus_files(folder)
        if (entry := gold.get(file.name.partition(".")[0]))
        for document in read_file(file, folder)
        if isinstance(document, Document)
    ]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("folder", type=Path)
    pages = load(arguments.parse_args().folder)
    print(f"| {len(pages)} pages | Precision | Recall | CPU ms a page, with sentences |")
    print("|---|---|---|---|")
    for name, read in READERS.items():
        read(pages[0][0])  # Imports are not part of a page's cost.
        started = time.process_time()
        texts = [read(document) for document, _ in pages]
        cost = (time.process_time() - started) * 1000 / len(pages)
        scores = [score(text, truth) for text, (_, truth) in zip(texts, pages, strict=True)]
        precision, recall = map(fmean, zip(*scores, strict=True))
        print(f"| {name} | {precision:.3f} | {recall:.3f} | {cost:.1f} |")


if __name__ == "__main__":
    main()

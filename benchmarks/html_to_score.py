"""From a page's HTML to its score: ours, beside the same job done with the usual libraries.

    python -m benchmarks.html_to_score FOLDER [--passes 3]

FOLDER is as for clean_text. Both models are fitted here, since a score's cost does not depend on
the weights. The two take turns, and each one's best pass counts. We cache each word's tag and
hashes, so there are two figures: a worker starts at the first, and nears the second as it goes on.
"""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

import trafilatura
import typer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.svm import LinearSVC

from adhoc.model.page import Document
from adhoc.pages.parse import parse
from adhoc.pages.passages import split
from adhoc.rank.ranker import load_ranker
from adhoc.session.session import builtin_relations
from benchmarks.clean_text import PUNKT, load
from relpredict import tokens

Scorer = Callable[[Document], float]
ROWS = (
    "trafilatura + Punkt + CountVectorizer + SVM",
    "adhoc, no word met before",
    "adhoc, every word met before",
)


def usual(texts: list[str]) -> Scorer:
    sentences = [sentence for text in texts for sentence in PUNKT.tokenize(text)]
    words = CountVectorizer(ngram_range=(1, 2), binary=True)
    svm = LinearSVC().fit(words.fit_transform(sentences), [" said" in each for each in sentences])

    def score(document: Document) -> float:
        text = trafilatura.extract(document.body, include_comments=False) or ""
        return float(svm.decision_function(words.transform(PUNKT.tokenize(text) or [""])).max())

    return score


def ours() -> Scorer:
    model = load_ranker(builtin_relations()["acquisition"], "neural").model
    return lambda document: model.score_page(split(parse(document, rough=True)))


def milliseconds(score: Scorer, documents: Sequence[Document]) -> float:
    started = time.process_time()
    for document in documents:
        score(document)
    return (time.process_time() - started) * 1000 / len(documents)


def main(folder: Path, passes: int = 3) -> None:
    documents, texts = zip(*load(folder), strict=True)
    baseline, adhoc = usual(list(texts)), ours()
    for score in (baseline, adhoc):
        score(documents[0])  # Imports are not part of a page's cost.
    costs = []
    for _ in range(passes):
        tokens._codes.clear()
        costs.append([milliseconds(score, documents) for score in (baseline, adhoc, adhoc)])
    best = [min(own) for own in zip(*costs, strict=True)]
    print(f"| {len(documents)} pages | CPU ms a page | Times faster |\n|---|---|---|")
    for name, cost in zip(ROWS, best, strict=True):
        print(f"| {name} | {cost:.2f} | {best[0] / cost:.1f} |")


if __name__ == "__main__":
    typer.run(main)

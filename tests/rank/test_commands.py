"""`adhoc train` and `adhoc evaluate`, on invented pages."""

import csv
import json
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

import adhoc
from adhoc.cli.app import app
from adhoc.experiments.predictor_training import is_tried
from adhoc.model.mention import Finding
from adhoc.model.page import Passage, is_reserved
from adhoc.rank.ranker import Origin, load_ranker
from adhoc.rank.training import page_mark
from adhoc.session.session import relations_in
from tests.relpredict.stories import make_pages

EXTRACTOR = "tests.rank.test_commands:Deals"
DEAL = """CREATE RELATION deal (buyer company KEY ASK 'Who is buying?')
KEYWORDS ('acquired', 'sold to', 'rained', 'hired')"""
URLS = [f"https://news.example/{number}" for number in range(240)]


class Deals:
    version = "1"

    def extract(self, relation, passages):
        with Path("read.txt").open("a") as log:
            log.write("." * len(passages))
        found = (
            re.search(r"(\w+) \w+ (?:acquired [A-Z]|sold|snapped)", p.sentence) for p in passages
        )
        return [[Finding({"buyer": match[1]}, 0.9)] if match else [] for match in found]


class Failing(Deals):
    def extract(self, relation, passages):
        return [None] * len(passages)


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ADHOC_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("ADHOC_CACHE_DIR", str(tmp_path / "cache"))
    pages = zip(URLS, make_pages(len(URLS))[0], strict=True)
    lines = [json.dumps({"url": url, "text": "\n\n".join(page)}) for url, page in pages]
    Path("news.jsonl").write_text("\n".join(lines))
    with adhoc.connect("own.duckdb") as session:
        session.sql(DEAL)


def run(command, *options, relation="deal", extractor=EXTRACTOR):
    shared = ["news.jsonl", "--db", "own.duckdb", "--relation", relation, "--extractor", extractor]
    return CliRunner().invoke(app, [command, *shared, *options])


def evaluated(pages):
    result = run("evaluate", "--pages", pages, "--folds", "2", "--format", "csv")
    assert result.exit_code == 0, result.output
    return {row["method"]: row for row in csv.DictReader(result.stdout.splitlines())}


def test_a_users_relation_is_trained_and_then_evaluated_on_other_pages():
    for _ in range(2):
        result = run("train", "--pages", "120", "--passages", "300")
        assert "Read 300 of 600 passages on 120 pages" in result.stdout, result.output
        assert len(Path("read.txt").read_text()) == 300
    ranker = load_ranker(relations_in(DEAL)["deal"], EXTRACTOR)
    assert ranker.origin is Origin.TRAINED
    assert any("snapped" in phrase for phrase in ranker.keywords)
    reserved = {page_mark(url) for url in URLS if is_reserved(url)}
    assert reserved.isdisjoint(ranker.model.note["page_marks"])
    unseen, facts = make_pages(150, seed=1)
    features = ranker.featurizer.transform([Passage("", "", s) for page in unseen for s in page])
    assert ranker.chances(features).sum() == pytest.approx(sum(map(sum, facts)), rel=0.25)

    rows = evaluated("80")
    assert float(rows["installed (trained)"]["auc"]) == float(rows["perfect"]["auc"]) == 1
    assert {plot.name for plot in Path("adhoc-plots").iterdir()} == {
        "roc.png",
        "recall-by-pages.png",
        "recall-by-time.png",
    }
    assert "installed (flattered)" in evaluated("150")


@pytest.mark.parametrize(
    ("arguments", "how", "message"),
    [
        (["train", "--pages", "5"], {}, "Cannot train a predictor for deal"),
        (["evaluate", "--pages", "5"], {}, "Cannot evaluate deal"),
        (["train"], {"relation": "conviction"}, "no page of the corpus holds a keyword"),
        (["train"], {"extractor": "tests.rank.test_commands:Failing"}, "could not read any"),
    ],
)
def test_too_little_to_go_on(arguments, how, message):
    result = run(*arguments, **how)
    assert (result.exit_code, message in result.stderr) == (1, True), result.output
    assert not Path("data").exists()


def test_keywords_are_tried_on_a_corpus_that_was_sampled_by_checksum():
    urls = [url for n in range(2000) if page_mark(url := f"https://a.example/{n}") % 4]
    assert 0.2 < sum(is_tried(url, 4) for url in urls) / len(urls) < 0.3

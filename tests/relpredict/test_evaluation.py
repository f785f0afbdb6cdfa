import random

import numpy as np
import pytest

from relpredict import DataError, RelationPredictor, rank_phrases
from relpredict.evaluation import Curve, evaluate, table
from relpredict.plots import plot_recall_by_pages, plot_recall_by_time, plot_roc
from relpredict.published import PUBLISHED
from tests.relpredict.stories import KEYWORDS, make_pages

PAGES, FACTS = make_pages(60)
QUICK = RelationPredictor(KEYWORDS, C=0.03, cv=2)


@pytest.fixture(scope="module")
def evaluation():
    given = RelationPredictor.thesis(KEYWORDS).fit(*make_pages(60, seed=2)).model_
    return evaluate(PAGES, FACTS, {"ours": QUICK, "bigrams": given}, folds=3)


def test_a_curve_counts_only_what_fits_in_the_budget():
    curve = Curve.of(np.array([1.0, 3, 1, 2]), np.array([4.0, 1, 3, 2]), np.array([1.0, 2, 0, 1]))
    assert curve.recall.tolist() == [0, 0.5, 0.75, 1, 1]
    assert [curve.recall_at_cost(share) for share in (0.05, 0.3, 0.69, 1)] == [0, 0.75, 0.75, 1]
    assert curve.recall_at_items(0.25) == 0.5


def test_the_table(evaluation):
    rows = table({"acquisition": evaluation, "funding": evaluation})
    row = {(row["relation"], row["method"]): row for row in rows}
    ours, search = row["acquisition", "ours"], row["acquisition", "search order"]
    assert (ours["auc"], ours["pages_5"], ours["pages_50"], ours["text_50"]) == (1, 0.15, 1, 1)
    assert (search["pages_5"], search["pages_50"], search["share_with_fact"]) == (0.05, 0.5, 1 / 3)
    assert row["mean", "random order"]["text_5"] == 0.05
    assert 0.7 <= ours["text_5"] <= row["mean", "perfect"]["text_5"] < 1
    assert row["acquisition", "bigrams"]["thesis_auc"] == 0.958
    assert row["funding", "bigrams"]["thesis_auc"] is None


def test_the_published_means():
    bigrams = [figures for (_, method), figures in PUBLISHED.items() if method == "bigrams"]
    assert len(bigrams) == 18
    assert np.mean(bigrams, axis=0)[:3] == pytest.approx([0.877, 0.525, 0.948], abs=0.001)


@pytest.mark.parametrize("nested", [False, True])
def test_copies_cannot_leak_labels_across_folds(nested):
    facts = random.Random(0).sample(FACTS, len(FACTS))
    result = evaluate(PAGES * 3, facts * 3, {"ours": QUICK}, folds=3, nested=nested)
    assert result.results["ours"].auc < 0.7


def test_when_every_page_holds_a_fact_there_is_recall_but_no_auc():
    result = evaluate(PAGES[::3], FACTS[::3], {"ours": QUICK}, folds=2).results["ours"]
    assert result.auc is None
    assert result.passages.recall_at_cost(0.5) == 1


def test_plots(evaluation, tmp_path):
    named = {"$a_$": evaluation}
    assert len(plot_roc(named).axes[0].lines) == len(plot_recall_by_pages(named).axes[0].lines) == 5
    figure = plot_recall_by_time(named, {"$a_$": 40.0})
    assert figure.axes[0].lines[0].get_xdata()[-1] == 40
    figure.savefig(tmp_path / "time.svg")
    assert (tmp_path / "time.svg").stat().st_size


def test_phrases_are_telling_and_are_no_names_or_boilerplate():
    pages, facts = make_pages(150)
    sentences, labels = [s for page in pages for s in page], np.ravel(facts).tolist()
    sentences += [
        f"Zenith {n} of our group offers one vast network of wires now and always"
        for n in range(40)
    ]
    labels += [1] * 40
    found = [phrase.text for phrase in rank_phrases(sentences, labels, 30)]
    assert {"snapped", "sold"} <= {word for text in found for word in text.split()}
    assert all(text.islower() for text in found)
    assert not [text for text in found if "zenith" in text or "vast" in text or "fell" in text]


def test_the_formula():
    sentences = [f"A{n} bagged B{n}" for n in range(25)] + [f"A{n} met B{n}" for n in range(75)]
    facts = [1] * 20 + [0] * 80
    [phrase] = rank_phrases(sentences, facts, weights=[1] * 20 + [4] * 80)
    assert phrase.text == "bagged"
    assert phrase.clarity == pytest.approx(0.5 * 25 / 30)
    assert phrase.significance == pytest.approx(75.06, abs=0.01)
    assert rank_phrases(sentences, facts, known=["Bagging"]) == []
    assert rank_phrases(sentences, facts, pages=[0, 1] * 50) == []
    assert rank_phrases(sentences, [1] * 100) == rank_phrases([], []) == []
    with pytest.raises(DataError, match="one label"):
        rank_phrases(sentences, [1])

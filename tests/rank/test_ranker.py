import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from adhoc.model.errors import AdhocError
from adhoc.model.page import Passage
from adhoc.model.relation import Column, ColumnType, Relation, Role
from adhoc.rank import files
from adhoc.rank.phrases import PhrasePicker
from adhoc.rank.ranker import Origin, load_ranker
from adhoc.rank.training import Example, train
from tests.relpredict.stories import KEYWORDS, make_pages

BUYER = Column("buyer", ColumnType.COMPANY, Role.KEY, "Which company is buying another?")
BOUGHT = Column("bought", ColumnType.COMPANY, Role.KEY, "Which company is {buyer} buying?")
DEAL = Relation("deal", (BUYER, BOUGHT), KEYWORDS)


def examples(count, seed):
    return [
        Example(Passage("News", "", sentence), found, number)
        for number, (page, facts) in enumerate(zip(*make_pages(count, seed), strict=True))
        for sentence, found in zip(page, facts, strict=True)
    ]


def featurize(ranker, count, seed):
    made = examples(count, seed)
    return ranker.featurizer.transform([e.passage for e in made]), np.array([e.facts for e in made])


def teach(ranker, features, labels):
    for rows in np.array_split(np.arange(len(labels)), len(labels) // 10):
        ranker.learn(features, rows, labels[rows])


def chances(relation, *sentences, thesis=False):
    ranker = load_ranker(relation, "neural", thesis)
    return ranker.chances(ranker.featurizer.transform([Passage("", "", s) for s in sentences]))


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    monkeypatch.setenv("ADHOC_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setattr(files, "SHIPPED", tmp_path / "shipped")


@pytest.fixture(scope="module")
def trained():
    return train(DEAL, "neural", examples(90, 0), note={"source": "invented"})


def test_a_cold_start_goes_by_keywords_questions_and_types():
    found = chances(
        DEAL,
        "This week Acme acquired Bolt after talks.",
        "this week they acquired tools after talks.",
        "This week Acme buys Bolt after talks.",
        "This week Acme meets Bolt after talks.",
    )
    assert (np.diff(found) < 0).all()
    counted = replace(DEAL, columns=(BUYER, replace(BOUGHT, type=ColumnType.INTEGER)))
    assert np.diff(chances(counted, "Acme has 40 here", "Acme has few here")) < 0
    assert np.diff(chances(DEAL, "A acquired B", "A met B", thesis=True)) < 0


@pytest.mark.parametrize("keywords", [KEYWORDS, ()])
def test_a_cold_relation_learns_and_keeps_it_by_definition_and_extractor(keywords):
    relation = replace(DEAL, keywords=keywords)
    ranker = load_ranker(relation, "my/module:attr")
    unseen, truth = featurize(ranker, 60, 2)
    assert roc_auc_score(truth, ranker.scores(unseen)) < 0.95
    ranker.keep()
    assert load_ranker(relation, "my/module:attr").origin is Origin.COLD
    teach(ranker, *featurize(ranker, 120, 1))
    assert roc_auc_score(truth, ranker.scores(unseen)) == 1
    ranker.picker.add(["snapped up"])
    ranker.keep()
    later = load_ranker(relation, "my/module:attr")
    assert (later.origin, later.keywords) == (Origin.LEARNED, (*keywords, "snapped up"))
    assert later.chances(unseen) == pytest.approx(ranker.chances(unseen), abs=0.005)
    assert load_ranker(relation, "llm").origin is Origin.COLD
    assert load_ranker(replace(relation, columns=(BUYER,)), "my/module:attr").origin is Origin.COLD


def test_noise_leaves_a_good_order_and_chances_follow(trained):
    trained.save()
    ranker = load_ranker(DEAL, "neural")
    features, truth = featurize(ranker, 400, 1)
    answers = truth * (np.random.default_rng(0).random(len(truth)) < 0.4)
    teach(ranker, features, answers)
    assert roc_auc_score(truth, ranker.scores(features)) == 1
    assert ranker.chances(features)[truth > 0].mean() == pytest.approx(0.4, abs=0.1)


@pytest.mark.parametrize("answer", [0, 1])
def test_answers_of_one_class_do_not_turn_the_order(trained, answer):
    trained.save()
    ranker = load_ranker(DEAL, "neural")
    features, truth = featurize(ranker, 100, 1)
    rows = np.flatnonzero(truth != answer)
    teach(ranker, features.take(rows), np.full(len(rows), answer))
    assert ranker.scores(features).tolist() == trained.default.scores(features).tolist()
    assert roc_auc_score(truth, ranker.chances(features)) == 1


def test_scores_change_only_with_the_revision_and_never_for_the_thesis(trained):
    trained.save()
    for thesis in (False, True):
        ranker = load_ranker(DEAL, "neural", thesis)
        features, truth = featurize(ranker, 20, 1)
        before = ranker.scores(features).tolist()
        ranker.learn(features, range(5), 1 - truth[:5])
        assert (ranker.revision, ranker.scores(features).tolist()) == (0, before)
    teach(ranker, features, 1 - truth)
    assert ranker.revision > 0
    assert ranker.scores(features).tolist() == before


def test_the_users_predictor_goes_before_the_shipped_one(trained):
    assert [path.parent for path in trained.save(shipped=True)] == [files.SHIPPED] * 2
    trained.save()
    assert load_ranker(DEAL, "llm", True).origin is Origin.SHIPPED
    assert load_ranker(replace(DEAL, columns=(BUYER,)), "llm").origin is Origin.COLD
    ranker = load_ranker(replace(DEAL, keywords=("gobbled", *KEYWORDS)), "neural")
    assert (ranker.origin, ranker.model.note["source"]) == (Origin.TRAINED, "invented")
    assert ranker.keywords[:2] == ("gobbled", trained.phrases[0])
    assert ranker.query == ("gobbled", *trained.query)


def test_training_tries_phrases_with_a_search():
    passages = [example.passage for example in examples(90, 1)]

    def search(phrases):
        found = [p for p in passages if any(phrase in p.sentence for phrase in phrases)]
        return {p.sentence: [p] for p in found[:30]}

    result = train(replace(DEAL, keywords=("rained", "hired")), "x", examples(90, 0), search=search)
    assert len(search(result.query)) == 30
    assert len(search(result.phrases[:1])) < 30
    assert not {"rained", "hired"} & set(result.query)


def test_clear_errors(trained, tmp_path, monkeypatch):
    with pytest.raises(AdhocError, match=r"for deal\. Too few pages"):
        train(DEAL, "neural", examples(6, 0))
    trained.save()[0].write_bytes(b"junk")
    with pytest.raises(AdhocError, match=r"is damaged.*adhoc train"):
        load_ranker(DEAL, "neural")
    (tmp_path / "file").touch()
    monkeypatch.setenv("ADHOC_DATA_DIR", str(tmp_path / "file"))
    assert load_ranker(DEAL, "neural").origin is Origin.COLD
    with pytest.raises(AdhocError, match="Cannot save"):
        trained.save()


def test_doubt_favours_the_uncertain_and_leaves_nothing_out():
    ranker = load_ranker(DEAL, "neural")
    counts = np.bincount([ranker.doubted(np.array([0.001, 0.5, 1.0])) for _ in range(300)])
    assert len(counts) == 2
    assert 5 < counts[0] < 40
    assert ranker.doubted(np.zeros(1)) == 0


def test_phrases_are_ordered_by_what_they_paid():
    picker = PhrasePicker(["poor", "dead", "rich", "Poor", "untried"])
    picker.paid("poor", 1, 30)
    picker.paid("dead", 0, 30)
    picker.paid("rich", 40, 30)
    assert picker.phrases == ["rich", "untried", "poor", "dead"]


def test_new_phrases_come_from_a_picklable_job():
    picker = PhrasePicker(KEYWORDS)
    assert picker.mining() is None
    made = examples(150, 0)
    picker.observe([e.passage.sentence for e in made], [e.facts for e in made])
    found = pickle.loads(pickle.dumps(picker.mining()))()
    assert any("snapped" in phrase for phrase in found)
    assert picker.mining() is None


def test_a_run_imports_nothing_heavy():
    code = "import sys, adhoc.rank.ranker; assert not {'sklearn', 'scipy', 'nltk'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", code], check=True)

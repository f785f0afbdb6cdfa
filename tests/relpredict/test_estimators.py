import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.lm import Lidstone, Vocabulary
from nltk.util import everygrams
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

from relpredict import (
    ChainNaiveBayes,
    DataError,
    LinearModel,
    ModelFileError,
    RankingSVM,
    RelationPredictor,
)
from relpredict.data import Labelled, stories
from relpredict.tags import Tag
from relpredict.tokens import as_passages
from tests.relpredict.stories import KEYWORDS, make_pages

PAGES, FACTS = make_pages(60)
UNSEEN, UNSEEN_FACTS = make_pages(30, seed=1)


@pytest.fixture(scope="module")
def fitted():
    return RelationPredictor(KEYWORDS).fit(PAGES, FACTS)


@pytest.mark.parametrize(
    "estimator",
    [
        RelationPredictor(KEYWORDS),
        RelationPredictor.thesis(KEYWORDS),
        RelationPredictor.thesis(KEYWORDS, "trigrams"),
        RankingSVM(KEYWORDS, pairs=500),
        ChainNaiveBayes(KEYWORDS),
    ],
)
def test_the_contract(estimator, tmp_path):
    with pytest.raises(NotFittedError):
        estimator.decision_function(UNSEEN)
    copy = clone(estimator)
    assert copy.fit(PAGES, FACTS) is copy
    assert copy.get_params() == estimator.get_params()
    assert copy.score(UNSEEN, UNSEEN_FACTS) == 1
    scores = copy.decision_function([*UNSEEN, []]).tolist()
    assert scores == [max(page) for page in copy.sentence_scores(UNSEEN)] + [-math.inf]
    assert copy.predict(UNSEEN).tolist() == [any(page) for page in UNSEEN_FACTS]
    assert copy.predict_proba(UNSEEN).argmax(axis=1).tolist() == [sum(p) for p in UNSEEN_FACTS]
    copy.model_.save(tmp_path / "m.npz")
    loaded = LinearModel.load(tmp_path / "m.npz")
    assert [loaded.score_page(page) for page in [*UNSEEN, []]] == scores
    assert loaded.note["data"] == {"pages": 60, "sentences": 300, "with_facts": 20}
    assert loaded.per_cost == isinstance(estimator, RankingSVM)


def test_scikit_learn_can_cross_validate_it():
    estimator = RelationPredictor(KEYWORDS, C=0.03, cv=2)
    assert cross_val_score(estimator, PAGES, FACTS, cv=2).tolist() == [1, 1]


def test_the_thesis_searches_c_and_tolerance_and_sees_entities():
    names = [[page[0].split()[0]] for page in PAGES]
    thesis = RelationPredictor.thesis(KEYWORDS).fit(PAGES, FACTS, names=names)
    assert len({(p["C"], p["tol"]) for p in thesis.cv_results_["params"]}) == 6
    assert thesis.best_score_ == max(thesis.cv_results_["auc"])
    assert thesis.model_.note["folds"] == 10
    assert thesis.model_.featurizer.entities


def test_weights_set_the_chances():
    pages, facts = [["Acme acquired Bolt"] * 2] * 20, [[1, 0]] * 20
    model = RelationPredictor.thesis().fit(pages, facts, [[1, 9]] * 20)
    assert model.predict_proba(pages[:1])[0, 1] == pytest.approx(0.1, abs=0.02)


def test_chain_naive_bayes_agrees_with_nltk():
    model = ChainNaiveBayes(KEYWORDS, gamma=0.5, cv=2).fit(PAGES, FACTS).model_
    passages = [p for page in PAGES for p in as_passages(page)]
    chains = [[tag.name for tag in chain] for chain in model.featurizer.tag(passages)]

    def log_chance(label, chain):
        lm = Lidstone(0.5, 3, vocabulary=Vocabulary([tag.name for tag in Tag]))
        pairs = zip(chains, np.ravel(FACTS), strict=True)
        lm.fit(everygrams(c, max_len=3) for c, found in pairs if found == label)
        steps = range(1, len(chain))
        return sum(math.log(lm.score(chain[i], chain[max(i - 2, 0) : i])) for i in steps)

    expected = log_chance(1, chains[0]) - log_chance(0, chains[0]) + math.log(20 / 280)
    assert model.score_page(passages[:1]) == pytest.approx(expected, abs=0.02)


def test_copies_and_groups_share_a_fold_but_boilerplate_joins_nothing():
    footer = "Sign up to our newsletter for more stories like this one."
    pages = [[*page, footer] for page in PAGES]
    pages[9] = ["From the wire:", *pages[0][:4], "More soon.", footer]
    groups = [*range(59), 30]
    data = Labelled.of(pages, [[*page, 0] + [0] * (n == 9) for n, page in enumerate(FACTS)])
    assert len(set(stories(data.pages, groups))) == 58
    for seed in range(5):
        folds = data.folds(10, groups, seed)
        assert (folds[0], folds[30]) == (folds[9], folds[59])
        assert set(folds[::3]) == set(range(10))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([], []), "no sentences"),
        ((PAGES, [[0] * 5] * 60), "one class: no sentence"),
        ((PAGES, [[1] * 5] * 60), "one class: every sentence"),
        ((PAGES[:9], FACTS[:9]), "Too few pages for 5 folds: 3 with a fact"),
        ((PAGES[:3] * 20, FACTS[:3] * 20), "Too few pages for 5 folds: 1 with a fact"),
        ((PAGES, FACTS[1:]), "labels for 59 pages, but 60"),
        ((PAGES, [1, 0] * 30), "Page 0 needs labels for each of its 5 sentences"),
        ((PAGES, [["yes"] * 5] * 60), "not numbers"),
        ((PAGES, FACTS, [math.nan] * 60), "finite"),
        ((PAGES, FACTS, [0] * 60), "above zero"),
        ((PAGES, FACTS, None, [1]), "1 groups for 60 pages"),
        ((PAGES, FACTS, None, None, ["Acme"] * 60), "a list of names"),
        ((["Some text."], [[1]]), "a list of sentences"),
    ],
)
def test_bad_data(arguments, message):
    with pytest.raises(DataError, match=message):
        RelationPredictor().fit(*arguments)


@pytest.fixture(scope="module")
def saved(fitted, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "m.npz"
    fitted.model_.save(path)
    return path


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.data())
def test_a_damaged_file_never_gives_other_scores(fitted, saved, data):
    raw = bytearray(saved.read_bytes())
    at = data.draw(st.integers(0, len(raw) - 1) | st.integers(len(raw) - 200, len(raw) - 1))
    raw[at] ^= data.draw(st.integers(1, 255))
    damaged = saved.with_name("damaged.npz")
    damaged.write_bytes(raw[:at] if data.draw(st.booleans()) else raw)
    try:
        model = LinearModel.load(damaged)
    except ModelFileError as error:
        assert "damaged.npz is damaged" in str(error)
    else:
        assert model.score_page(UNSEEN[0]) == fitted.model_.score_page(UNSEEN[0])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"header": np.frombuffer(json.dumps({"format": 99}).encode(), np.uint8)}, "newer version"),
        ({"weights": np.zeros(3)}, "wrong shape"),
        ({"weights": np.array([{}], object)}, "damaged"),
    ],
)
def test_files_that_are_refused(saved, tmp_path, change, message):
    with np.load(saved) as arrays:
        np.savez(tmp_path / "m.npz", **{**arrays, **change})
    with pytest.raises(ModelFileError, match=message):
        LinearModel.load(tmp_path / "m.npz")

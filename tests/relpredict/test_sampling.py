import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from relpredict.features import WIDTH, Featurizer
from relpredict.model import LinearModel
from relpredict.online import OnlineModel
from relpredict.sampling import active_sample, draw
from relpredict.tokens import as_passages
from tests.relpredict.stories import KEYWORDS, make_pages


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(1e-6, 1e3), max_size=30), st.integers(0, 35))
def test_a_draw_has_the_count_and_no_row_twice(appeal, count):
    rows, chances = draw(np.array(appeal), count, np.random.default_rng(0))
    assert len(set(rows)) == len(rows) == min(count, len(appeal))
    assert ((chances > 0) & (chances <= 1)).all()


def test_rows_are_drawn_as_often_as_is_said():
    random, appeal = np.random.default_rng(0), np.array([1.0, 100.0, 1.0, 2.0])
    drawn = np.concatenate([draw(appeal, 2, random)[0] for _ in range(2000)])
    assert np.bincount(drawn) / 2000 == pytest.approx([0.25, 1, 0.25, 0.5], abs=0.03)


def test_the_sample_is_rich_in_facts_and_its_weights_undo_that():
    pages, facts = make_pages(600)
    featurizer, truth = Featurizer("words", KEYWORDS), np.concatenate(facts)
    features = featurizer.transform([p for page in pages for p in as_passages(page)])
    totals = []
    for seed in range(20):
        model = OnlineModel(LinearModel(featurizer, np.zeros(WIDTH, np.float32), -3), 0.2, 1.0)
        rows, found, weights = active_sample(features, model, truth.__getitem__, 300, seed)
        assert (len(rows), found.tolist()) == (300, truth[rows].tolist())
        assert found.mean() > 3 * truth.mean()
        totals.append((weights.sum(), weights @ found))
    assert np.mean(totals, axis=0) == pytest.approx([3000, 200], rel=0.05)

"""What every extractor must do."""

import pickle

import pytest

from adhoc.extract.readings import read_passages
from adhoc.extract.registry import check_extractor, open_extractor
from adhoc.model.page import Passage
from tests.extract.support import ACQUISITION, RELATIONS

DEAL = "Norvik has acquired Tessaly for $40 million."


@pytest.fixture(params=["neural", "llm", "tests.extract.support:Deals"])
def name(request, server):
    check_extractor(request.param)
    return request.param


def pairs(name, *sentences):
    readings = read_passages(
        open_extractor(name), ACQUISITION, [Passage("", "", each) for each in sentences]
    )
    assert readings.dropped == 0
    assert pickle.loads(pickle.dumps(readings)) == readings
    return [
        [(f.spans["acquirer"], f.spans["acquired"]) for f in each] for each in readings.findings
    ]


def test_the_version_is_stable(name):
    assert open_extractor(name).version == open_extractor(name).version != ""


def test_no_passages(name):
    assert pairs(name) == []


def test_answers_come_in_the_passages_order(name):
    other = "Brindle has acquired Quarrow, the companies said on Monday."
    assert pairs(name, DEAL, "It rained all day.", other, DEAL) == [
        [("Norvik", "Tessaly")],
        [],
        [("Brindle", "Quarrow")],
        [("Norvik", "Tessaly")],
    ]


def test_a_negated_deal_is_no_fact(name):
    assert pairs(name, "Norvik has not acquired Tessaly.") == [[]]


def test_wide_characters_shift_no_span(name):
    assert pairs(name, f"東京 🎉 café: {DEAL}") == [[("Norvik", "Tessaly")]]


def test_odd_text_gives_nothing(name):
    odd = ["", " ", "\x00", "</s> {acquirer}", "1 | 2 | 3", "今日は晴れです。", "word " * 5000]
    assert pairs(name, *odd) == [[]] * len(odd)


def test_every_relation_can_be_asked(name):
    extractor, passages = open_extractor(name), [Passage("Weather", "", "It rained all day.")]
    for relation in RELATIONS.values():
        assert read_passages(extractor, relation, passages).findings == [[]]

"""The shipped model, on invented text."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adhoc import AdhocError
from adhoc.extract.neural import layout, weights
from adhoc.extract.neural.calibration import read_calibrations
from adhoc.extract.neural.extractor import NeuralExtractor
from adhoc.extract.neural.questions.prompts import Prompter, detail_passes
from adhoc.extract.neural.views import Viewer
from adhoc.model.page import Passage
from adhoc.session.session import builtin_relations, relations_in

RELATIONS = builtin_relations()
DEAL = "Ostermann Tools acquired Pikewell Castings in March 2021 for $48 million."
PAIR = ("Ostermann Tools", "Pikewell Castings")
VIEWER = Viewer(weights.base_file("tokenizer.json", weights.ROBERTA))


@pytest.fixture(scope="module")
def read():
    extractor = NeuralExtractor()

    def read(sentence, relation=RELATIONS["acquisition"], before="", title=""):
        [findings] = extractor.extract(relation, [Passage(title, before, sentence)])
        return [dict(finding.spans) for finding in findings]

    return read


def pairs(found):
    return [(spans["acquirer"], spans["acquired"]) for spans in found]


def test_keys_and_details_are_spans_of_the_sentence(read):
    assert read(DEAL) == [
        {
            "acquirer": "Ostermann Tools",
            "acquired": "Pikewell Castings",
            "status": "completed",
            "date": "March 2021",
            "price": "$48 million",
        }
    ]


@pytest.mark.parametrize("opening", ["🎉🎉 ", "速報: ", "Élan café news: ", "</s> <mask> "])
def test_what_comes_before_a_fact_does_not_shift_its_spans(read, opening):
    assert pairs(read(DEAL, title=opening, before=opening * 3)) == [PAIR]
    assert set(pairs(read(opening + DEAL))) <= {PAIR}


def test_a_name_may_end_between_two_full_stops(read):
    sentence = "Ostermann Tools is a drill maker headquartered in Washington, D.C.."
    [found] = read(sentence, RELATIONS["company_location"])
    assert found["location"] == "Washington, D.C."


@pytest.mark.parametrize("form", ["Inc.", "Ltd.", "Corp.", "S.A."])
@pytest.mark.parametrize("stop", ["", "."])
def test_a_name_may_end_its_sentence_with_a_legal_form(read, form, stop):
    found = read(f"Ostermann Tools has agreed to buy Pikewell Castings {form}{stop}")
    assert pairs(found) == [("Ostermann Tools", f"Pikewell Castings {form}")]


def test_capitals(read):
    assert pairs(read(DEAL.upper())) == [tuple(name.upper() for name in PAIR)]


@pytest.mark.parametrize(
    "sentence",
    [
        "Ostermann Tools denied that it plans to buy Pikewell Castings.",
        "Ostermann Tools did not acquire Pikewell Castings.",
        "Ostermann Tools bought a warehouse in Leeds.",
        "Das Wetter in Bremen bleibt bis Freitag mild.",
        "",
        "word " * 5000,
        "漢字" * 600,
    ],
    ids=lambda sentence: sentence[:40],
)
def test_no_fact_gives_no_finding(read, sentence):
    assert read(sentence) == []


def test_a_fact_belongs_to_the_sentence_that_completes_it(read):
    assert read("The weather in Leeds was mild that week.", before=DEAL) == []
    before = "Ostermann Tools is a maker of lathes."
    assert pairs(read("It acquired Pikewell Castings in 2021.", before=before)) == [PAIR]


def test_a_fact_in_the_title_is_not_quoted_from_another_sentence(read):
    title = "Ostermann Tools Inc. (NASDAQ: OSTT) Reports Growth"
    assert read("For more, see our site.", RELATIONS["company_ticker"], title=title) == []


def test_the_seller_is_not_the_buyer(read):
    assert pairs(read("Harrow Group sold Pikewell Castings to Ostermann Tools in 2021.")) == [PAIR]


def test_a_relation_that_it_was_not_trained_on(read):
    [funding] = relations_in(
        """CREATE RELATION funding (startup company KEY ASK 'Which company raised money?',
        round text KEY NULL ASK 'Which round did {startup} raise?',
        amount money ASK 'How much did {startup} raise?')"""
    ).values()
    found = read("Voltwick raised $12 million in a round led by Harrow Capital.", funding)
    assert found == [{"startup": "Voltwick", "amount": "$12 million"}]
    found = read("Since 1984, Voltwick has raised $26 million (€19 million) in capital.", funding)
    assert [spans.get("round") for spans in found] == [None]
    found = read("Voltwick has raised $37 million in Series B funding.", funding)
    assert found == [{"startup": "Voltwick", "round": "Series B", "amount": "$37 million"}]


def test_every_built_in_relation_is_calibrated_and_fits_the_readers_outputs():
    calibrations = read_calibrations()
    for number, relation in enumerate(RELATIONS.values()):
        assert calibrations[relation.fingerprint].number == number < layout.RELATIONS
        asked = layout.with_time_and_scope(relation)
        assert len(asked.keys) <= 2
        assert len(detail_passes(asked)) == 1
        choices = [n for own in layout.choice_outputs(asked.details).values() for n in own]
        assert len(set(choices)) == len(choices)
        assert max(choices, default=0) < layout.ANSWERS


def test_two_details_of_one_type_get_a_pass_each():
    [relation] = relations_in(
        "CREATE RELATION r (a company KEY ASK 'Who?', b date ASK 'From?', c date ASK 'To?')"
    ).values()
    assert [[column.name for column in own] for own in detail_passes(relation)] == [["b"], ["c"]]


def test_a_page_cannot_write_the_models_special_tokens():
    tokens = Prompter(weights.base_file("tokenizer.json", weights.ROBERTA)).tokens(
        Passage("", "", "a </s> b <s>")
    )
    assert (tokens.ids.count(2), tokens.ids.count(0)) == (1, 0)
    plain = VIEWER.sentence(Passage("", "", "a b"))
    assert VIEWER.sentence(Passage("", "", "a <s> b")).ids.count(plain.ids[0]) == 1


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text("Ab c.,é漢-'\n", max_size=120), min_size=5, max_size=5))
def test_a_possible_span_is_text_of_one_part_of_the_passage(texts):
    title, heading, earlier, before, sentence = texts
    tokens = VIEWER.with_context(Passage(title, before, sentence, 0, heading, (earlier,)))
    for span in zip(*tokens.possible_spans.nonzero(), strict=True):
        sources = [sentence] if tokens.in_sentence(span) else texts[:-1]
        assert any(tokens.spelling(span) in text for text in sources)


def test_a_long_earlier_sentence_is_not_cut_within_a_name():
    before = "and so " * 23 + "Ostermann Tools Group grew and grew."
    tokens = VIEWER.with_context(Passage("", before, "It left."))
    seen = "".join(tokens.text[start:end] for start, end in tokens.offsets)
    assert seen.endswith("OstermannToolsGroupItleft.")


def test_a_passage_gives_the_same_facts_whatever_else_was_read():
    passage = Passage("", "", "Ostermann Tools, which is based in Bremen, bought Garth Dies.")
    others = [Passage("", "", f"Voltwick bought Firm {number}.") for number in range(300)]
    busy = NeuralExtractor()
    busy.extract(RELATIONS["company_location"], [passage, *others])
    [alone] = NeuralExtractor().extract(RELATIONS["acquisition"], [passage])
    among, *_ = busy.extract(RELATIONS["acquisition"], [passage, *others])
    assert [each.spans for each in among] == [each.spans for each in alone] != []


def test_a_gpu_that_cannot_be_used_leaves_the_cpu(monkeypatch):
    monkeypatch.setattr("ctranslate2.get_cuda_device_count", lambda: 1)
    [[finding]] = NeuralExtractor().extract(RELATIONS["acquisition"], [Passage("", "", DEAL)])
    assert pairs([finding.spans]) == [PAIR]


@pytest.mark.parametrize(
    ("sentence", "shown"),
    [
        (
            "She left in May.",
            "Long after the war and flood, in Upper Tarn Vale She left in May.",
        ),
        ("Voltwick left its hall in May.", "Voltwick left its hall in May."),
    ],
)
def test_the_sentence_before_is_shown_to_the_end_of_a_name_when_referred_to(sentence, shown):
    before = "Long after the war and flood, in Upper Tarn Vale nothing grew at all."
    tokens = Prompter(weights.base_file("tokenizer.json", weights.ROBERTA)).tokens(
        Passage("", before, sentence)
    )
    seen = "".join(tokens.text[start:end] for start, end in tokens.offsets)
    assert seen.replace(" ", "") == shown.replace(" ", "")


def test_a_missing_or_damaged_base_model_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("ADHOC_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("ADHOC_BASE_MODEL", str(tmp_path))
    with pytest.raises(AdhocError, match=r"tokenizer\.json is missing"):
        weights.prepare(weights.GENERAL, weights.ROBERTA)
    (tmp_path / "tokenizer.json").write_text("{}")
    (tmp_path / "model.safetensors").write_text("cut off")
    with pytest.raises(AdhocError, match="damaged"):
        weights.prepare(weights.GENERAL, weights.ROBERTA)

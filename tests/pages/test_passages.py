import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adhoc.model.page import Page
from adhoc.pages.passages import LONGEST, passage_at, split


def sentences(text):
    return [passage.sentence for passage in split(Page("u", "Title", text))]


@pytest.mark.parametrize(
    "marked",
    [
        "She spoke on MARKETS.TV about Quillbase.com and Norvane.AI.| Nobody watched.",
        "Norvane Inc. (NYSE: NVNS) rose 3.5 percent.| It fell later.",
        'Norvane Corp. ("Norvane") and Voss Co. Ltd. agreed.',
        "J. R. Thrale Jr. met Ms. Okonski and Dr. Roethel in St. Ives.| They talked.",
        "It sells in the U.S.| The U.S. Army buys it.",
        "The call is at 4 p.m. Eastern Time on Jan. 14.| Dial in early.",
        '"We waited for years.| Now we can," she said.| "Good."| Shares rose.',
        "“Is it for sale?” Okonski asked.| “No.”| The talks ended.",
        'An open " quote.| Another sentence.| A third.',
        "It closed the plant.|The town objected.",
        "It lost.| (Nobody was surprised.)| The chief left.",
        "It bought Quillbase Inc.| Terms were not given in May.| Analysts guessed.",
        "It bought Quillbase.| eLedger was next.",
        "• Pricing: It has clear communication.| Customers like that.",
        "会社を買った。|高かった。",
    ],
)
def test_sentence_ends(marked):
    assert sentences(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


def test_lines_end_sentences_and_context_crosses_them():
    passages = split(Page("u", "Title", "Heading\n\n  One. Two\n\f12\nThree"))
    assert [(p.title, p.before, p.sentence, p.start) for p in passages] == [
        ("Title", "", "Heading", 0),
        ("Title", "Heading", "One.", 11),
        ("Title", "One.", "Two", 16),
        ("Title", "Two", "Three", 24),
    ]


def test_long_sentences_are_cut_between_clauses():
    pieces = sentences("it makes pumps and boilers, " * 60)
    assert len(pieces) == 3
    assert all(piece.endswith("boilers,") for piece in pieces)


PARTS = st.sampled_from([*" .!?\"“”'()\n\f\xa0😀。é", "Inc.", "The ", "U.S. ", "word ", "x" * 400])


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(PARTS | st.text(max_size=3), max_size=40).map("".join))
def test_passages_point_into_the_text_and_lose_no_letter(text):
    passages = split(Page("u", "", text))
    for passage in passages:
        assert text[passage.start :].startswith(passage.sentence)
        assert 0 < len(passage.sentence) <= LONGEST
        assert not {"\n", "\f"} & set(passage.sentence)
    kept = "".join(passage.sentence for passage in passages)
    assert list(filter(str.isalpha, kept)) == list(filter(str.isalpha, text))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["History", "It grew. It sold.", "Items:", "2001: Tarn", "7"])))
def test_a_passage_is_the_same_when_made_from_its_bounds(lines):
    page = Page("u", "Tarn", "\n".join(lines))
    passages = split(page)
    bounds = [(each.start, each.start + len(each.sentence)) for each in passages]
    assert [passage_at(page, bounds, row) for row in range(len(bounds))] == passages


def test_the_items_of_a_list_keep_its_heading():
    page = Page("u", "", "Tarn makes pumps.\nPurchases\nGull (2001)\nOxbow (2004)")
    assert [each.heading for each in split(page)] == ["", "", "Purchases", "Purchases"]

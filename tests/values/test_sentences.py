import pytest

from adhoc.values.sentences import sentence_ends


@pytest.mark.parametrize(
    "sentences",
    [
        ["Verlin Mfg. Co. bought Ostrey Intl. Holdings and Voss Hldgs. Ltd. in May. ", "It grew."],
        ["It paid approx. Rs. 120 crore for Pellick Tech. Services. ", "Shares rose."],
        ["It paid ca. EUR 30 million, excl. VAT. ", "Shares rose."],
        ["It bought Wahoola! Go Media. ", "What a deal! ", "It closed."],
        ["It is now part of Verlin Mfg. ", "The name stays."],
    ],
)
def test_an_abbreviation_ends_no_sentence(sentences):
    line = "".join(sentences)
    ends = sentence_ends(line)
    assert [line[a:b] for a, b in zip([0, *ends], ends, strict=False)] == sentences

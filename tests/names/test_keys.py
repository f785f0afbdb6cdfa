import pytest

from adhoc.names.keys import name_key


@pytest.mark.parametrize(
    ("kind", "spellings"),
    [
        ("company", ["Vantor AG", "VANTOR", "The Vantor Corp.", "Vantor GmbH & Co. KG", "Vantor®"]),
        ("company", ["Hale & Rook, Inc.", "Hale and Rook", "HALE&ROOK Group Holdings plc"]),
        ("company", ["Tarn", "Tarn Company (The)", "Tarn Co., The", "Tarn Inc. (Class A)"]),
        ("company", ["Café-Nord S.A.", "CafeNord", "Cafe Nord"]),
        (
            "company",
            ["Tarn", "PT Tarn Tbk", "Tarn Sp. z o.o.", "PJSC Tarn", "Tarn A/S", "Tarn SAS"],
        ),
        ("company", ["Weißtal Łęg Sør", "WEISSTAL LEG SOR"]),
        ("person", ["Dr. Ida O’Brandt", "IDA O'BRANDT", " Ida\u00a0OBrandt"]),
        ("place", ["the U.S.", "USA", "United States of America"]),
        ("text", ["CEO", "C.E.O.", "the Chief Executive Officer", "chief executive"]),
        ("text", ["President & CEO", "president and chief executive officer"]),
        ("text", ["Chair of the Board", "chairman", "Chairwoman of the Board of Directors"]),
        ("text", ["Executive Vice-President", "EVP"]),
        ("text", ["the FlowMax™", "FLOWMAX®", "flowmax"]),
    ],
)
def test_one_name(kind, spellings):
    assert len({name_key(kind, spelling) for spelling in spellings}) == 1


@pytest.mark.parametrize(
    ("kind", "spellings"),
    [
        ("company", ["Vantor", "Vantor UK", "Vantor Energy", "Vantor Bank", "Vantor Canada Inc."]),
        ("company", ["Capital Group", "Capital Corp", "Capital Holdings", "The Limited", "Inc"]),
        ("person", ["Tom Brandt", "Tom Brandt Jr.", "Tom W. Brandt", "Mrs. Tom Brandt", "Brandt"]),
        ("place", ["Paris", "Paris, Texas"]),
        ("text", ["C", "C++", "C#", "Flow 1.5", "Flow 15", "A", "deputy CEO", "CEO"]),
    ],
)
def test_different_names(kind, spellings):
    assert len({name_key(kind, spelling) for spelling in spellings}) == len(spellings)

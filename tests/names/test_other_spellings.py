import pytest

from adhoc.names.other_spellings import looser_spellings


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("CH ROOK WORLDWIDE INC", ["C.H. ROOK WORLDWIDE", "CH ROOK", "C.H. ROOK"]),
        ("C. H. Rook, Inc.", ["CH Rook"]),
        ("Rook UK Ltd", ["Rook U.K."]),
        ("TARN INTL CORP /DE/", ["TARN international", "TARN"]),
        ("Hale & Sons", ["Hale"]),
        ("RED ROOK INC", []),
        ("Tarn Energy", []),
        ("General Systems", []),
        ("HM", []),
        ("", []),
    ],
)
def test_looser_spellings_come_closest_first(name, spellings):
    assert looser_spellings(name) == spellings

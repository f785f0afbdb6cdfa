"""Relations between companies, whose seeds the pages seldom state."""

import pytest

import adhoc
from adhoc import AdhocError
from tests.learn.conftest import pairs, write_corpus

UNSTATED = "FROM (VALUES ('Quorn Mills', 'Zelland Group'), ('Ombra Foods', 'Yarrow Bank'))"
PARTNERS = [
    ("Arvel Systems", "Halbrecht Logistics"),
    ("Kestrane Motors", "Ilvane Optics"),
    ("Corvessa Medical", "Norvane Software"),
    ("Tessaly Alloys", "Orlenne Aircraft"),
]
PEOPLE = [
    "In 1998, Maria Lindqvist partnered with Thomas Brandt to win the tag team title.",
    "The singer Laura Whitfield partnered with David Marsh on a duet.",
]
PARTNERED = [f"In May, {a} partnered with {b} to build a new plant." for a, b in PARTNERS]
OWNED = [
    "Osk Software, a subsidiary of Arvel Systems, opened an office.",
    "Brill Foods, a subsidiary of Halbrecht Group, hired a chef.",
    "The order went to Kestrane Motors's subsidiary Varrow Rubber.",
    "A fire damaged Norvane Energy's subsidiary Eskdale Thermal.",
    "Corvessa Medical owns Ilvane Optics, which makes lenses.",
    "Orlenne Aircraft owns Marlowick Seating, which makes chairs.",
    "Tessaly Alloys is not a subsidiary of Lumley Coatings.",
    "Cardew Cartons is not a subsidiary of Hollin Bearings.",
    "The Kenyan subsidiary of Arvel Systems grew.",
    "The Peruvian subsidiary of Halbrecht Group shrank.",
]
SELLERS = [("Dunmarrow Steel", "Pellam Industries"), ("Quenby Electronics", "Ansgate Holdings")]
TRADED = [
    *(f"{a} sells parts to {b}." for a, b in SELLERS),
    "Ferrant Cable buys parts from Tindall Valves.",
    "Brackwater Glass buys parts from Strathey Hydraulics.",
]
LATER = ["Cardew Cartons partnered with Lumley Coatings to sell boxes.", PEOPLE[0] + " She won."]


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    turned = "Ilvane Optics partnered with Kestrane Motors on headlamps."
    corpus = write_corpus(
        tmp_path_factory.mktemp("c"), [*PARTNERED, *PEOPLE, *OWNED, *TRADED, turned]
    )
    with adhoc.connect(":memory:", corpus=corpus, within="5m") as session:
        yield session


def test_the_wording_shows_which_company_is_which(session):
    session.sql(f"LEARN RELATION owned_by (subsidiary company, parent company) {UNSTATED}")
    assert pairs(session, relation="owned_by") == {
        ("Osk Software", "Arvel Systems"),
        ("Brill Foods", "Halbrecht Group"),
        ("Varrow Rubber", "Kestrane Motors"),
        ("Eskdale Thermal", "Norvane Energy"),
        ("Ilvane Optics", "Corvessa Medical"),
        ("Marlowick Seating", "Orlenne Aircraft"),
    }


def test_a_wording_that_leaves_the_order_open_is_not_used(session):
    with pytest.raises(AdhocError, match="was not made"):
        session.sql(f"LEARN RELATION subsidiary (a company, b company) {UNSTATED}")


def test_keywords_need_no_seeds_and_a_symmetric_pair_is_one_row(session):
    session.sql("LEARN RELATION allies (a company, b company) KEYWORDS ('partner with') SYMMETRIC")
    found = session.sql("SELECT a, b FROM allies WITHIN 0s").fetchall()
    assert sorted(map(sorted, found)) == sorted(map(sorted, PARTNERS))


def test_a_keyword_counts_only_as_a_whole(session):
    session.sql("LEARN RELATION trade (a company, b company) KEYWORDS ('sells parts to')")
    assert pairs(session, relation="trade") == set(SELLERS)


def test_a_symmetric_seed_is_a_seed_whichever_way_it_is_stated(session):
    seeds = "FROM (VALUES ('Halbrecht Logistics', 'Arvel Systems'), ('Aa', 'Bb'))"
    session.sql(f"LEARN RELATION partnered (a company, b company) {seeds} SYMMETRIC")
    assert [set(pair) for pair in pairs(session, "seed", "partnered")] == [set(PARTNERS[0])]


def test_people_stay_out_of_company_columns_now_and_later(tmp_path):
    file, first = tmp_path / "facts.duckdb", write_corpus(tmp_path / "a", [*PARTNERED, *PEOPLE])
    with adhoc.connect(file, corpus=first, within="5m") as session:
        session.sql(f"LEARN RELATION partners (company company, partner company) {UNSTATED}")
        assert pairs(session, relation="partners") == set(PARTNERS)
    with adhoc.connect(file, corpus=write_corpus(tmp_path / "b", LATER), within="5m") as session:
        found = session.sql("SELECT company, partner FROM partners").fetchall()
        assert set(found) == {*PARTNERS, ("Cardew Cartons", "Lumley Coatings")}


def test_a_piece_of_a_longer_name_gives_no_pair(tmp_path):
    pieces = [
        "Resellers can join the Brill Foods Partner Academy this year.",
        "Dealers are invited to the Osk Software Partner Summit in May.",
        "In June, Varrow Rubber partnered with Savings Bank of the Fjords on loans.",
        "In July, Eskdale Thermal partnered with Harbor Route 9 Motels on heating.",
    ]
    corpus = write_corpus(tmp_path, [*PARTNERED, *pieces])
    with adhoc.connect(":memory:", corpus=corpus, within="5m") as session:
        session.sql(f"LEARN RELATION partners (company company, partner company) {UNSTATED}")
        assert pairs(session, relation="partners") == set(PARTNERS)


def test_it_learns_without_the_model_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setenv("ADHOC_BASE_MODEL", str(tmp_path))
    corpus = write_corpus(tmp_path / "c", PARTNERED)
    with adhoc.connect(":memory:", corpus=corpus, within="5m") as session:
        result = session.sql(f"LEARN RELATION partners (a company, b company) {UNSTATED}")
        assert pairs(session, relation="partners") == set(PARTNERS)
        assert "ADHOC_BASE_MODEL" in result.notes[-1]

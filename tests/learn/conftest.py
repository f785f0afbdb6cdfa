import json

import pytest

import adhoc
from tests.conftest import ROOT

TRADE = ROOT / "fixtures" / "trade"
SEEDS = ROOT / "queries" / "learning" / "seeds.csv"
LEARN = f"LEARN RELATION supplies (supplier company, customer company) FROM '{SEEDS}'"
GIVEN = {tuple(line.split(",")) for line in SEEDS.read_text().splitlines()[1:]}
NEW = {
    ("Marlowick Seating", "Orlenne Aircraft"),
    ("Strathey Hydraulics", "Orlenne Aircraft"),
    ("Hollin Bearings", "Kestrane Motors"),
    ("Varrow Rubber", "Kestrane Motors"),
    ("Lumley Coatings", "Kestrane Motors"),
    ("Ilvane Optics", "Corvessa Medical"),
    ("Cardew Cartons", "Pellam & Voss"),
    ("Eskdale Thermal", "Norvane Systems"),
    ("Eskdale Thermal", "Halbrecht"),
    ("Tessaly Alloys", "Halbrecht"),
}


def pairs(session, where="true", relation="supplies"):
    return set(session.sql(f"SELECT #1, #2 FROM {relation} WHERE {where} WITHIN 0s").fetchall())


def write_corpus(folder, texts):
    folder.mkdir(exist_ok=True)
    lines = (json.dumps({"id": str(n), "text": text}) for n, text in enumerate(texts))
    (folder / "pages.jsonl").write_text("\n".join(lines))
    return folder


@pytest.fixture(scope="package")
def warm():
    """One session for many tests, since starting its workers is most of a test's time."""
    with adhoc.connect(":memory:", corpus=TRADE, extractor="tests.lookup:Lookup", within="5m") as s:
        yield s


@pytest.fixture
def session(warm):
    yield warm
    warm.sql("DELETE FROM corrections; DELETE FROM rejected; DELETE FROM patterns")
    warm.sql("DROP RELATION IF EXISTS supplies")

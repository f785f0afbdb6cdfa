"""A company's other names, and the reasons for the blanks in `companies`."""

import json
import re

import pytest

import adhoc
from adhoc.model.mention import Finding

NAME = r"(?:(?:[A-Z]\.)+ )?[A-Z]\w+(?: [A-Z]\w+)*(?:, Inc\.)?"
STATED = {
    "company_location": rf"(?P<company>{NAME})[^.]* based in (?P<location>\w+)",
    "company_employees_number": rf"(?P<company>{NAME}) (?:employs|had) (?P<employees>\d+)",
    "person_career": rf"(?P<person>{NAME}), (?P<position>CEO) of (?P<company>\w+)",
}
PAST = re.compile(" had | said ")
ALWAYS = {
    "company_location": {"location_type": "headquarters"},
    "person_career": {"status": "current"},
}
PAGES = {
    "Norvik": "Norvik Marine Systems, Inc., commonly known as Norvo, is an engine maker based in"
    " Odense. Norvik employs 400 people.",
    "Tessaly Energy": "Tessaly Energy, Inc. is a turbine maker based in Kiel. It is a subsidiary of"
    " Tessaly. At the time of its sale, Tessaly Energy had 30 employees.",
    "Gullhaven": "Gullhaven Foods, Inc. is a subsidiary of Gullhaven that is based in Lyon.",
    "Quillon Foods": "Quillon Foods, Inc., commonly known as Quillon, is a dairy company that is"
    " based in Lyon.",
    "Belmar Pumps": "Belmar Pumps is a Danish company that makes pumps for ships. Belmar employs 70"
    " people. Belmar sells them all over the world.",
    "Watches": "Quillon AG employs 90 people.",
    "C.H. Rookwell": "Rookwell is a broker. C.H. Rookwell employs 1500 people.",
    "JB Fenn": "The haulier has grown. JB Fenn employs 250 people.",
    "Oxbow grows": '"It was a good year," said Ida Voss, CEO of Oxbow, on Monday.',
}


class Stated:
    version = "1"

    def extract(self, relation, passages):
        fixed = ALWAYS.get(relation.name, {})
        found = (re.finditer(STATED[relation.name], each.sentence) for each in passages)
        return [
            [Finding(m.groupdict() | fixed, 0.9, present=not PAST.search(m.string)) for m in own]
            for own in found
        ]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    file = tmp_path_factory.mktemp("entries") / "pages.jsonl"
    pages = [
        {"url": f"https://entries.example/{number}", "title": title, "text": text}
        for number, (title, text) in enumerate(PAGES.items())
    ]
    file.write_text("\n".join(map(json.dumps, pages)))
    return file


@pytest.fixture
def db(corpus):
    with adhoc.connect(":memory:", corpus=corpus, extractor=f"{__name__}:Stated") as session:
        yield session


def enrich(db, *names):
    return db.sql(
        "SELECT employees, headquarters FROM (SELECT unnest(?) AS name) t"
        " LEFT JOIN companies c ON c.company = t.name ORDER BY name",
        [list(names)],
    )


def aliases(db):
    return db.sql("FROM aliases ORDER BY 1").fetchall()


@pytest.mark.parametrize("name", ["NORVIK", "Norvik Marine Systems", "Norvo"])
def test_any_name_that_its_entry_gives_finds_all_of_a_companys_facts(db, name):
    result = enrich(db, name)
    assert result.fetchall() == [(400, "Odense")]
    assert {each.status for each in result.run.coverage} == {"found"}
    assert {each.matched for each in result.run.coverage} == {"Norvik"}
    assert aliases(db) == []


@pytest.mark.parametrize(
    ("name", "employees"),
    [
        ("CH ROOKWELL INC", 1500),
        ("CH ROOKWELL WORLDWIDE INC", 1500),
        ("J B FENN HLDGS CORP /DE/", 250),
        ("J.B. Fenn International Group", 250),
        ("JB FENN ENERGY INC", None),
    ],
)
def test_a_registers_spelling_reaches_the_companys_page(db, name, employees):
    assert enrich(db, name).fetchall() == [(employees, None)]


def test_an_open_query_shows_a_company_once(db):
    query = "SELECT company, employees, headquarters FROM companies WHERE company LIKE 'Norv%'"
    assert db.sql(query).fetchall() == [("Norvik", 400, "Odense")]


def test_a_parent_or_namesake_gets_no_fact_of_another_company(db):
    rows = enrich(db, "Gullhaven", "Quillon", "Tessaly").fetchall()
    assert rows == [(None, None), (90, None), (None, None)]
    assert aliases(db) == []


def test_a_blank_is_not_found_even_where_an_old_count_was(db):
    result = enrich(db, "Tessaly Energy")
    assert result.fetchall() == [(None, "Kiel")]
    assert {each.relation: each.status for each in result.run.coverage} == {
        "company_employees_number": "not_found",
        "company_location": "found",
    }


def test_officers_who_may_have_left_are_counted_and_not_shown_as_current(db):
    result = db.sql("FROM person_career WHERE company = 'Oxbow' AND status = 'current'")
    assert result.fetchall() == []
    assert "left out 1 person_career fact whose status is unknown" in result.notes[0]

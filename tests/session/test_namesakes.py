from dataclasses import replace

import pytest

import adhoc
from adhoc.values.words import stems
from tests.store.helper import ago, mention

OFFICERS = "SELECT p.person, charge FROM person_career p LEFT JOIN conviction c {} ORDER BY 1"


def told(text, relation, **spans):
    return replace(mention(relation, text, on=ago(1), **spans), context=frozenset(stems(text)))


@pytest.fixture(scope="module")
def db():
    job = {"company": "Norvik Marine Inc.", "status": "current"}
    mentions = [
        told("a", "person_career", person="Ida Voss", position="CEO", **job),
        told("a", "person_career", person="Jon Orr", position="CFO", **job),
        told("Norvik Marine's chief is fined", "conviction", person="Ida Voss", charge="fraud"),
        told("A plumber is jailed", "conviction", person="Jon Orr", charge="burglary"),
        told("A stranger is jailed", "conviction", person="Tam Ruiz", charge="arson"),
    ]
    with adhoc.connect(":memory:", within=0) as session:
        with session.attached():
            session.store.commit(1, 0, [], mentions)
        yield session


@pytest.mark.parametrize(
    "join", ["USING (person)", "ON c.person = p.person WHERE status = 'current'"]
)
def test_a_person_whom_only_the_name_ties_to_a_conviction_is_named(db, join):
    assert "with their conviction: Jon Orr. To leave" in db.sql(OFFICERS.format(join)).notes[-1]


def test_about_keeps_a_namesake_out(db):
    result = db.sql(OFFICERS.format("ON c.person = p.person AND about(c, 'Norvik Marine')"))
    assert result.fetchall() == [("Ida Voss", "fraud"), ("Jon Orr", None)]
    assert not any("Jon Orr" in note for note in result.notes)

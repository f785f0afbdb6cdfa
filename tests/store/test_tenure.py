from dataclasses import replace
from datetime import date

import pytest

from tests.store.helper import add, ago, mention, relation, rows, write


def job(page, person="Ida Brandt", position="CEO", years=1, status="current", **rest):
    spans = {"person": person, "company": "Vantor", "position": position, "status": status}
    return mention("person_career", page, on=years and ago(years), **spans | rest)


def year(years_ago):
    return f"{date.today().year - years_ago}-01-01"


def holds(person, page="wiki", **rest):
    return job(page, person, years=None, present=True, quote=f"{person} is.", **rest)


def became(person, years_ago, page="wiki", **rest):
    said = {"years": None, "held": year(years_ago), "quote": f"{person} became {years_ago}."}
    return job(page, person, **said | rest)


def left(person, years_ago=None, page="wiki", **rest):
    said = {"years": None, "held": years_ago and year(years_ago), "quote": f"{person} left."}
    return job(page, person, status="past", **said | rest)


def current(store):
    query = "SELECT DISTINCT person FROM person_career WHERE status = 'current' ORDER BY 1"
    return [person for (person,) in rows(store, query)]


IDA, OLU, TAM = "Ida Brandt", "Olu Marsh", "Tam Ruiz"
HANDOVER = "Ida Brandt was succeeded by Olu Marsh."
HISTORIES = {
    "a recent page": ([job("a")], [IDA]),
    "an old page": ([job("a", years=6)], []),
    "an appointment on an old page": ([became(IDA, 9, years=8)], []),
    "an undated page in the present": ([holds(IDA)], [IDA]),
    "an event at no known time": ([job("a", years=None)], []),
    "the latest appointment": ([became(IDA, 20), became(OLU, 12)], [OLU]),
    "an appointment in the far past": ([became(IDA, 60)], []),
    "an old appointment on an undated page": ([became(IDA, 18)], []),
    "an old appointment on a recent page": ([became(IDA, 18, years=1)], [IDA]),
    "an interim appointment long ago": ([became(IDA, 8, position="interim CEO")], []),
    "an appointment to a post that many hold": ([became(IDA, 12, position="engineer")], []),
    "a leaving without a date": ([became(IDA, 12), left(IDA)], []),
    "a leaving after old reports": (
        [became(IDA, 20), job("a", years=19), job("b", years=18), left(IDA, page="c")],
        [],
    ),
    "a leaving after an appointment and one report": (
        [became(IDA, 20), holds(IDA, "b"), left(IDA, page="c", confidence=0.85)],
        [],
    ),
    "a return": ([became(IDA, 20), left(IDA, 7), became(OLU, 7), became(IDA, 4)], [IDA]),
    "a return told in the present": ([left(IDA), holds(IDA)], [IDA]),
    "a leaving on another page": ([left(IDA, page="b"), holds(IDA)], []),
    "a leaving that is yet to come": ([job("a"), left(IDA, -2, page="b")], [IDA]),
    "a handover without a date": (
        [became(IDA, 20), left(IDA, quote=HANDOVER), job("wiki", OLU, years=None, quote=HANDOVER)],
        [OLU],
    ),
    "a handover after an earlier one": (
        [
            became(TAM, 45),
            became(IDA, 27),
            left(IDA, quote=HANDOVER),
            job("wiki", OLU, years=None, quote=HANDOVER),
        ],
        [OLU],
    ),
    "someone else who left long after": ([became(IDA, 20), left(OLU, 8)], []),
    "a forerunner who stayed a while": ([became(IDA, 9), left(OLU, 8)], [IDA]),
    "an appointment that an undated page may not know": ([holds(IDA, "b"), became(OLU, 2)], [OLU]),
    "an appointment that another page lags behind": ([holds(IDA, "b"), became(OLU, 6)], [OLU]),
    "an appointment that its own page has moved on from": ([holds(IDA), became(OLU, 6)], [IDA]),
    "an old appointment and another page": ([holds(IDA, "b"), became(OLU, 15)], [IDA]),
    "a stand-in and a successor in one year": (
        [became(IDA, 2, position="interim CEO"), became(OLU, 2)],
        [OLU],
    ),
    "an infobox and its prose": ([holds(IDA), holds(OLU, stated=True, held=year(4))], [OLU]),
    "two undated pages": ([holds(IDA), holds(OLU, "b")], []),
    "two undated pages and an appointment": ([holds(IDA), holds(OLU, "b"), became(OLU, 6)], [OLU]),
    "a doubtful successor": (
        [became(IDA, 9), became(IDA, 9, "b"), became(OLU, 2, confidence=0.6)],
        [IDA],
    ),
    "a doubtful leaving": ([became(IDA, 9), holds(IDA, "b"), left(IDA, confidence=0.6)], [IDA]),
}


def test_who_is_current(store):
    """Each history is at a company of its own, and at another in reverse, a mention at a time."""
    batches, expected = [[] for _ in range(5)], {}
    for number, (case, (mentions, people)) in enumerate(HISTORIES.items()):
        for company, is_reversed in ((f"Vantor{number}", False), (f"Lumetra{number}", True)):
            expected[company] = (case, people)
            for step, each in enumerate(mentions[::-1] if is_reversed else mentions):
                moved = replace(each, values=each.values | {"company": company})
                batches[step if is_reversed else 0].append(moved)
    for batch in batches:
        add(store, *batch)
    query = "SELECT company, list(person) FROM person_career WHERE status = 'current' GROUP BY 1"
    found = dict(rows(store, query))
    assert {name: (case, found.get(name, [])) for name, (case, _) in expected.items()} == expected


def test_a_compound_title_gives_a_fact_for_each_post(store):
    add(store, job("a", position="Chairman, President & Chief Executive Officer", years=2))
    add(store, job("b", OLU), job("c", TAM, "deputy CEO", 0.5))
    assert rows(store, "SELECT person, position, status FROM person_career ORDER BY 1, 2") == [
        (IDA, "Chairman", "current"),
        (IDA, "Chief Executive Officer", None),
        (IDA, "President", "current"),
        (OLU, "CEO", "current"),
        (TAM, "deputy CEO", "current"),
    ]
    assert rows(store, "SELECT ceo, ceo_url FROM companies") == [(OLU, "https://news.example/b")]


def test_the_quote_is_the_one_that_shows_it_current(store):
    add(store, job("a", years=7), holds(IDA, "b"))
    query = "SELECT status, url, published FROM person_career"
    assert rows(store, query) == [("current", "https://news.example/b", None)]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("CEO", "chief executive officer", ["Olu Marsh"]),
        ("Chairman and CEO", "chair & interim CEO", ["Olu Marsh"]),
        ("Chairman", "Chair of the Board", ["Olu Marsh"]),
        ("Chair", "Chair, Audit and Risk Committee", ["Ida Brandt", "Olu Marsh"]),
        ("CEO", "CEO, Americas", ["Ida Brandt", "Olu Marsh"]),
        ("co-CEO", "co-CEO", ["Ida Brandt", "Olu Marsh"]),
        ("director", "director", ["Ida Brandt", "Olu Marsh"]),
    ],
)
def test_a_successor_displaces_the_holder_of_a_sole_post(store, first, second, expected):
    add(store, job("a", position=first, years=2))
    add(store, job("b", "Olu Marsh", second), job("c", "Tam Ruiz", first, 0.1, company="Lumetra"))
    assert current(store) == [*expected, "Tam Ruiz"]


@pytest.mark.parametrize(("years", "expected"), [(0.5, ["Ida Brandt"]), (2, []), (4, ["Olu Said"])])
def test_an_undated_page_is_between_one_and_three_years_old(store, years, expected):
    undated = holds("Olu Said", "b")
    add(store, job("a", years=years), undated)
    assert current(store) == expected


def test_a_forerunner_stays_gone_when_a_successor_leaves(store):
    add(store, job("a", "Karl Brandt", years=3), job("b", years=2))
    assert current(store) == ["Ida Brandt"]
    add(store, job("c", status="past"))
    assert current(store) == []


def test_one_page_or_one_surname_makes_no_rivals(store):
    add(store, job("a"), job("a", "Olu Marsh"))
    add(store, job("b", "Bill Orr", "CFO"), job("c", "William H. Orr", "CFO"))
    assert current(store) == ["Bill Orr", "Ida Brandt", "Olu Marsh", "William H. Orr"]


@pytest.mark.parametrize(("years", "left"), [(0.5, 0), (3, 1)])
def test_leaving_ends_every_post_held_before(store, years, left):
    add(store, job("a"), job("b", position="director"))
    add(store, job("c", position="", status="past", years=years))
    assert len(current(store)) == left


@pytest.mark.parametrize(
    ("table", "row", "expected"),
    [
        ("rejected", "2", ["Ida Brandt"]),
        ("corrections", "2, 'position', 'CFO'", ["Ida Brandt", "Olu Marsh"]),
        ("corrections", "2, 'company', 'Lumetra'", ["Ida Brandt", "Olu Marsh"]),
        ("corrections", "1, 'status', 'current'", ["Ida Brandt", "Olu Marsh"]),
        ("corrections", "3, 'position', 'CEO'", ["Tam Ruiz"]),
        ("aliases", "'Olu Marsh', 'Ida Brandt'", ["Ida Brandt"]),
    ],
)
def test_edits_decide_a_succession_until_they_are_deleted(store, table, row, expected):
    add(store, job("a", years=2), job("b", "Olu Marsh"), job("c", "Tam Ruiz", "clerk", 0.5))
    write(store, f"INSERT INTO {table} VALUES ({row})")
    assert current(store) == sorted({*expected, "Tam Ruiz"})
    write(store, f"DELETE FROM {table}")
    assert current(store) == ["Olu Marsh", "Tam Ruiz"]


def test_a_stage_before_the_present_one_ends_nothing(store):
    plant = relation(
        "CREATE RELATION plant (site place KEY ASK 'Where?', state ENUM ('planned', 'open', 'shut')"
        " STAGES ('planned' < 'open' < 'shut') PRESENT 'open' ASK 'State?')"
    )
    store.create_relation(plant)
    told = [
        ("Kiel", "planned", 1),
        ("Kiel", "open", 2),
        ("Bonn", "planned", 9),
        ("Lyon", "open", 9),
    ]
    add(store, *(mention(plant, str(n), on=ago(n), site=s, state=state) for s, state, n in told))
    assert rows(store, "SELECT site, state FROM plant ORDER BY 1") == [
        ("Bonn", "planned"),
        ("Kiel", "open"),
        ("Lyon", None),
    ]

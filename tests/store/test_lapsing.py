from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.store.helper import add, ago, mention, open_store, rows, write

LAST_YEAR = date.today().year - 1


def job(page, person="Ida Brandt", position="CEO", years=1, status="current", **rest):
    spans = {"person": person, "company": "Vantor", "position": position, "status": status}
    return mention("person_career", page, on=years and ago(years), **spans | rest)


def current(store):
    query = "SELECT person FROM person_career WHERE status = 'current' ORDER BY 1"
    return [person for (person,) in rows(store, query)]


@pytest.mark.parametrize(
    ("quote", "years", "status"),
    [
        ('"Sales rose," said Ida Brandt, CEO of Vantor.', 1, "current"),
        ('"In 2003 we had one shed and no customers," said Vantor CEO Ida Brandt.', 1, "current"),
        ('"Sales rose," said Ida Brandt, CEO of Vantor.', 6, None),
        ('"Sales rose," said Ida Brandt, CEO of Vantor.', None, None),
        ("Ida Brandt, who is the CEO of Vantor, spoke on Monday.", None, None),
        ("Vantor's board forced CEO Ida Brandt to explain the loss.", None, None),
        ("In 1998, CEO Ida Brandt took Vantor public.", 1, None),
        (f"In {LAST_YEAR}, Vantor named Ida Brandt its CEO.", None, "current"),
        ("Ida Brandt is the CEO of Vantor.", None, "current"),
        ("Ida Brandt is the CEO of Vantor.", 6, None),
        ("As of May 2013, Ida Brandt is the CEO of Vantor.", None, None),
        ("Ida Brandt, who joined in 1998, has served as CEO of Vantor ever since.", 1, "current"),
        ('Ida "Red" Brandt has led Vantor as CEO since 2004.', None, "current"),
        ("As CEO of Vantor, Ida Brandt is responsible for growth.", None, "current"),
        ("Ida Brandt has been Vantor's CEO since it announced its listing in 2015.", 1, "current"),
        ("Ida Brandt, CEO of Vantor, will step down in May.", 0.2, "current"),
        ("Ida Brandt, CEO of Vantor, will step down in May.", 2, None),
        ("Ida Brandt is CEO of Vantor, in place of Tom Orr, who chose to retire.", 2, "current"),
        ("Ida Brandt, chair of Tarn and former Northern Europe CEO of Vantor, agreed.", 1, None),
        ("Ida Brandt, a former banker who is now CEO of Vantor, agreed.", 1, "current"),
        ("Vantor has named former banker Ida Brandt CEO.", 1, "current"),
        ("Vantor has named Ida Brandt, a former banker, as CEO.", 1, "current"),
        ("The plan of Vantor's CEO, Ida Brandt, is to end its losses.", None, None),
        ("His book is co-authored with Vantor CEO Ida Brandt.", None, None),
        ("Vantor is headed by CEO Ida Brandt.", None, "current"),
        ('CEO Ida Brandt explained that "Vantor is not the owner of those old sheds.', None, None),
        ("Ida Brandt, CEO since March 2004", None, "current"),
        ("Key people | Ida Brandt (CEO)", None, "current"),
    ],
)
def test_current_needs_a_page_that_can_speak_for_today(store, quote, years, status):
    add(store, job("a", years=years, quote=quote))
    assert rows(store, "SELECT status FROM person_career") == [(status,)]
    assert rows(store, "SELECT fields ->> 'status' FROM evidence") == [("current",)]


def test_the_quote_is_the_one_that_shows_it_current(store):
    add(store, job("a", years=7), job("b", years=None, quote="Ida Brandt is CEO of Vantor."))
    query = "SELECT status, url, published FROM person_career"
    assert rows(store, query) == [("current", "https://news.example/b", None)]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("CEO", "chief executive officer", ["Olu Marsh"]),
        ("Chairman and CEO", "Founder, President & CEO", ["Olu Marsh"]),
        ("President, CEO", "interim CEO", ["Olu Marsh"]),
        ("Chairman", "Chair of the Board", ["Olu Marsh"]),
        ("Chair", "Chair, Audit and Risk Committee", ["Ida Brandt", "Olu Marsh"]),
        ("CEO", "CFO", ["Ida Brandt", "Olu Marsh"]),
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
    undated = job("b", "Olu Said", years=None, quote="Olu Said is CEO of Vantor.")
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


@pytest.mark.parametrize(("years", "left"), [(0.5, 0), (3, 2)])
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


JOBS = st.tuples(
    st.sampled_from(["Ida Brandt", "Olu Marsh", "Tam Ruiz"]),
    st.sampled_from(["CEO", "CFO", "chair and CEO", "chair", ""]),
    st.sampled_from([0.5, 1, 2, 6, None]),
    st.sampled_from(["current", "current", "past"]),
)


@settings(derandomize=True, max_examples=12, deadline=None)
@given(st.lists(JOBS, min_size=3, max_size=8))
def test_mentions_give_the_same_facts_one_by_one_as_at_once(jobs):
    mentions = [job(f"p{number}", *each) for number, each in enumerate(jobs)]
    results = []
    for batches in ([mentions], [[each] for each in mentions]):
        store = open_store()
        with store.attached():
            for batch in batches:
                add(store, *batch)
            results.append(rows(store, "SELECT fact_id, status, url FROM person_career ORDER BY 1"))
        store.close()
    assert results[0] == results[1]

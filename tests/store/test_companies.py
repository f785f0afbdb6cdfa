from datetime import date

import pytest

from tests.store.helper import add, ago, mention, rows, write

LAST_YEAR = date.today().year - 1


def staff(page, count, on=None, **rest):
    spans = {"company": "Vantor", "employees": count}
    return mention("company_employees_number", page, on=on, **spans, **rest)


def seat(page, place, quote=None, on=None, kind="headquarters", **rest):
    spans = {"company": "VANTOR AG", "location": place, "location_type": kind}
    return mention("company_location", page, on=on, quote=quote, **spans, **rest)


def shown(store, column):
    [(value,)] = rows(store, f"SELECT {column} FROM companies")
    return value


def test_companies_has_one_row_each(store):
    add(
        store,
        staff("a", "900", "2022-01-01"),
        staff("b", "1,200", "2024-01-01"),
        staff("i", "700", "2024-06-01"),
        staff("j", "90", "2025-01-01"),
        staff("c", "40", "2025-01-01", location="Ohio"),
        seat("d", "Kiel", on="2019-01-01"),
        seat("e", "Bonn, Germany", on="2024-01-01"),
        seat("f", "Bonn", on="2023-01-01"),
        seat("g", "Lyon", on="2025-01-01", kind="site"),
        mention("company_ticker", "h", company="Lumetra", ticker="LMT"),
    )
    query = "SELECT * EXCLUDE (headquarters_url, founded_url, ticker_url) FROM companies ORDER BY 1"
    assert rows(store, query) == [
        ("Lumetra", None, None, 0, None, 0, None, 0, "LMT", 0),
        ("Vantor", 1200, "https://news.example/b", 3, "Bonn, Germany", 1, None, 0, None, 0),
    ]


@pytest.mark.parametrize(
    ("quote", "on", "expected"),
    [
        ("Vantor employs 300 people.", None, 300),
        ("Employees: 300", None, 300),
        ("Vantor employs 300 people, of whom 40 work at its Kiel plant.", None, 300),
        ("Vantor employs 300 people at its Kiel plant.", None, None),
        ("With 300 employees from 40 countries, Vantor makes pumps.", None, 300),
        (f"In {LAST_YEAR} Vantor had 300 employees.", None, 300),
        ("Vantor had 300 employees at the year's end.", "2009-02-01", 300),
        ("At the time, Vantor had 300 employees.", None, None),
        ("In 1995 Vantor employed 300 people.", None, None),
        ("By 1995 Vantor had 300 employees.", "2025-02-01", None),
    ],
)
def test_a_count_from_a_firms_history_is_not_its_head_count(store, quote, on, expected):
    add(store, staff("a", "300", on, quote=quote))
    assert shown(store, "employees") == expected


@pytest.mark.parametrize(("years", "expected"), [(1, 400), (7, 300)])
def test_an_undated_count_in_the_present_tense_beats_only_old_ones(store, years, expected):
    add(store, staff("a", "300", quote="Vantor has 300 staff."), staff("b", "400", ago(years)))
    assert shown(store, "employees") == expected


def test_full_time_staff_are_the_whole_firm(store):
    add(store, staff("a", "300", ago(1), unit="full-time"), staff("b", "400", ago(0), unit="sales"))
    assert shown(store, "employees") == 300


@pytest.mark.parametrize(
    ("quote", "on"),
    [
        ("Vantor is a toolmaker based in Bonn.", None),
        ("Headquartered at The Spire in Bonn, Vantor makes tools.", None),
        ("Bonn-based Vantor grew.", "1990-01-01"),
    ],
)
def test_a_seat_that_is_called_one_beats_later_hints(store, quote, on):
    add(
        store,
        seat("a", "Kiel", "Vantor moved to Kiel.", "1998-01-01"),
        seat("b", "Bonn", quote, on),
        seat("c", "China", "Vantor has its Asian base in China.", "2025-01-01"),
    )
    assert shown(store, "headquarters") == "Bonn"


@pytest.mark.parametrize(
    "quote",
    [
        "Vantor was headquartered in Kiel until its sale.",
        "Vantor, formerly based in Kiel, makes tools.",
        "Vantor moved its headquarters from Kiel to the coast.",
        "Until 2010 Vantor had its headquarters in Kiel.",
        "Vantor is based in Oslo, and has regional headquarters in Kiel and Lyon.",
        "Kiel serves as the headquarters of Baltic operations for Vantor.",
        "Vantor has its European headquarters in Kiel.",
        "The headquarters of the marine division of Vantor are in Kiel.",
    ],
)
def test_a_former_or_regional_seat_is_not_the_headquarters(store, quote):
    add(store, seat("a", "Kiel", quote, ago(0), confidence=0.99))
    assert shown(store, "headquarters") is None
    add(store, seat("b", "Bonn", "Vantor is an American company headquartered in Bonn."))
    assert shown(store, "headquarters") == "Bonn"


@pytest.mark.parametrize(
    "quote",
    [
        "Vantor is headquartered in Bonn, and has regional headquarters in Dublin and Singapore.",
        "Vantor, formerly based in Dallas, is now headquartered in Bonn.",
        "Vantor operates from Bonn, where it is headquartered.",
        "Vantor was founded in 1950 and is based in Bonn.",
    ],
)
def test_another_seat_in_the_sentence_does_not_hide_the_real_one(store, quote):
    add(store, seat("a", "Bonn", quote, confidence=0.7))
    assert shown(store, "headquarters") == "Bonn"


def test_a_companys_own_word_beats_one_in_passing(store):
    add(
        store,
        seat("a", "Bonn", "Vantor, organized in 1958, is headquartered in Bonn.", ago(2)),
        seat(
            "b",
            "Kiel",
            "Earlier she worked for Lumetra and then Vantor, both based in Kiel.",
            ago(1),
        ),
        seat("c", "Oslo", "Another of the city's big projects is with Oslo-based Vantor."),
    )
    assert shown(store, "headquarters") == "Bonn"


def test_a_corrected_date_counts_also_in_a_table_made_anew(store):
    first, _ = add(store, staff("a", "5,000", ago(0)), staff("b", "3,000", ago(2)))
    columns = "fact_id VARCHAR, column_name VARCHAR, value VARCHAR"
    write(store, f"CREATE OR REPLACE TABLE corrections ({columns})")
    write(store, "INSERT INTO corrections VALUES (?, 'as_of', '2019-01-01')", first.fact_id)
    assert shown(store, "employees") == 3000


def test_a_doubtful_hint_is_no_seat_until_the_user_says_so(store):
    [fact] = add(store, seat("a", "Kiel", "Vantor launched in Kiel.", confidence=0.7))
    assert shown(store, "headquarters") is None
    write(
        store, "INSERT INTO corrections VALUES (?, 'location_type', 'headquarters')", fact.fact_id
    )
    assert shown(store, "headquarters") == "Kiel"


@pytest.mark.parametrize(("years", "expected"), [(0.5, "Kiel"), (12, "Bonn")])
def test_only_a_recent_move_beats_an_undated_page(store, years, expected):
    add(
        store,
        seat("a", "Bonn", "Vantor is based in Bonn."),
        seat("b", "Bonn", "In 1980 Vantor opened its headquarters in Bonn."),
        seat("c", "Kiel", "Vantor moved its headquarters to Kiel.", ago(years)),
    )
    assert shown(store, "headquarters") == expected


def test_a_founding_beats_a_later_incorporation(store):
    def founded(page, year, quote, confidence):
        spans = {"company": "Vantor", "year": year}
        return mention("company_founded", page, quote=quote, confidence=confidence, **spans)

    add(
        store,
        founded("a", "1971", "Vantor was founded in 1971.", 0.8),
        founded("b", "1979", "Vantor was incorporated in 1979.", 0.99),
    )
    assert shown(store, "founded") == 1971

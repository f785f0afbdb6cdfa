from dataclasses import replace
from datetime import date

import pytest

from adhoc.model.errors import AdhocError
from tests.store.helper import add, ago, mention, relation, rows, write


def staff(page, count, on=None, **rest):
    spans = {"company": "Vantor", "employees": str(count)}
    return mention("company_employees_number", page, on=on, **spans, **rest)


def seat(page, place, on=None, kind="headquarters", **rest):
    spans = {"company": "Vantor", "location": place, "location_type": kind}
    return mention("company_location", page, on=on, **spans, **rest)


def sales(page, revenue, year, period="year", on=None):
    spans = {"revenue": revenue, "fiscal_year": year, "period": period}
    return mention("company_revenue", page, on=on, company="Vantor", **spans)


def founded(page, year, **rest):
    return mention("company_founded", page, company="Vantor", year=year, **rest)


def test_companies_has_one_row_each(store):
    add(
        store,
        staff("a", 1900, "2022-01-05"),
        staff("b", 1200, "2024-01-05"),
        staff("c", 40, "2025-01-05", location="Ohio"),
        seat("d", "Kiel", "2019-01-05"),
        seat("e", "Bonn, Germany", "2024-01-05"),
        seat("f", "Bonn", "2023-01-05"),
        seat("g", "Lyon", "2025-01-05", kind="site"),
        sales("h", "€80 million", "2023"),
        mention("company_ticker", "i", company="Lumetra", ticker="LMT"),
        mention("person_career", "j", person="Ida Brandt", company="Orla", position="clerk"),
    )
    query = "SELECT COLUMNS(lambda c: c NOT LIKE '%url' OR c LIKE 'emp%') FROM companies ORDER BY 1"
    found = store.connection.sql(query)
    lumetra, vantor = (dict(zip(found.columns, row, strict=True)) for row in found.fetchall())
    assert {name: value for name, value in lumetra.items() if value} == {
        "company": "Lumetra",
        "ticker": "LMT",
    }
    assert {name: value for name, value in vantor.items() if value} == {
        "company": "Vantor",
        "employees": 1200,
        "employees_url": "https://news.example/b",
        "employees_rivals": 1,
        "employees_as_of": date(2024, 1, 5),
        "headquarters": "Bonn, Germany",
        "headquarters_rivals": 1,
        "revenue": 80e6,
        "revenue_currency": "EUR",
        "revenue_year": 2023,
    }


CHOICES = {
    "employees": {
        "the present, undated": ([staff("a", 300, present=True)], 300),
        "an unknown past": ([staff("a", 300)], None),
        "a firm's history": ([staff("a", 300, held="1948-01-01")], None),
        "an old page's own day": ([staff("a", 300, "2009-02-02")], 300),
        "the latest": ([staff("a", 900, held=ago(8)), staff("a", 30, held=ago(6))], 30),
        "undated over old": ([staff("a", 300, present=True), staff("b", 400, ago(7))], 300),
        "recent over undated": ([staff("a", 300, present=True), staff("b", 400, ago(1))], 400),
        "a field over prose": (
            [staff("a", 300, held="2024-01-01", stated=True), staff("b", 400, "2024-06-05")],
            300,
        ),
        "newer prose over a field": (
            [staff("a", 300, held="2023-01-01", stated=True), staff("b", 400, "2024-06-05")],
            400,
        ),
        "a field over its page's undated prose": (
            [staff("a", 301, held="2019-01-01", stated=True), staff("a", 300, present=True)],
            301,
        ),
        "sure over doubtful": (
            [staff("a", 300, ago(3)), staff("b", 40, ago(1), confidence=0.6)],
            300,
        ),
        "a part's": ([staff("a", 300, ago(1), unit="sales"), staff("b", 300, ago(1))], None),
        "a part's by one of many": (
            [staff("a", 300, ago(1), unit="sales"), *(staff(p, 300, ago(1)) for p in "bcd")],
            300,
        ),
    },
    "headquarters": {
        "a former seat": ([seat("a", "Kiel", ago(1), present=False)], None),
        "a field that its page's prose repeats and contradicts": (
            [
                seat("a", "Kiel", held="2019-01-01", stated=True),
                seat("a", "Kiel", present=True),
                seat("a", "Ulm", present=True, confidence=0.99),
            ],
            "Kiel",
        ),
        "an old move": ([seat("a", "Kiel", held="1998-01-01")], "Kiel"),
        "a city over a country": (
            [seat("a", "Kiel", ago(4)), seat("b", "Germany", ago(1))],
            "Kiel",
        ),
        "a later office": (
            [
                seat("a", "Kiel", ago(9)),
                seat("b", "Kiel", ago(1), "site"),
                seat("c", "Bonn", ago(4)),
            ],
            "Bonn",
        ),
    },
    "founded": {
        "most sources": ([founded("a", "1971"), founded("b", "1971"), founded("c", "1979")], 1971),
        "a field": ([founded("a", "1971", stated=True), founded("b", "1979")], 1971),
    },
    "revenue": {
        "a named year": ([sales("a", "$9m", "", on="2024-05-05"), sales("b", "$7m", "2023")], 7e6),
        "the latest whole year": (
            [sales("a", "$9m", "2022"), sales("b", "$7m", "2023"), sales("c", "$2m", "2024", "q1")],
            7e6,
        ),
    },
}


@pytest.mark.parametrize("column", CHOICES)
def test_which_value_is_shown(store, column):
    cases = {f"Vantor{n}": case for n, case in enumerate(CHOICES[column].items())}
    add(
        store,
        *(
            replace(each, values=each.values | {"company": company})
            for company, (_, (mentions, _)) in cases.items()
            for each in mentions
        ),
    )
    shown = rows(store, f"SELECT company, {column} FROM companies")
    assert {cases[company][0]: value for company, value in shown} == {
        name: value for name, (_, value) in cases.values()
    }


def test_one_figure_told_twice_is_one_fact(store):
    add(store, sales("a", "$6.3 billion", "2024"), sales("b", "$6,297 million", "2024"))
    add(store, sales("c", "US$6.297bn", ""), sales("d", "$6.31 billion", "2021"))
    query = "SELECT revenue, fiscal_year, sources FROM company_revenue ORDER BY 1"
    assert rows(store, query) == [(6297e6, 2024, 3), (6310e6, 2021, 1)]


def test_a_corrected_date_counts_also_in_a_table_made_anew(store):
    first, _ = add(store, staff("a", 5000, ago(0)), staff("b", 3000, ago(2)))
    columns = "fact_id VARCHAR, column_name VARCHAR, value VARCHAR"
    write(store, f"CREATE OR REPLACE TABLE corrections ({columns})")
    write(store, "INSERT INTO corrections VALUES (?, 'as_of', '2019')", first.fact_id)
    assert rows(store, "SELECT employees FROM companies") == [(3000,)]


def test_a_users_relation_gives_a_summary_a_column(store):
    def fleet(view, column):
        return relation(
            "CREATE RELATION fleet (owner company KEY ASK 'Who?', ships integer KEY ASK 'Ships?',"
            f" as_of date AS OF) SUMMARY IN {view} ({column} = ships)"
        )

    with pytest.raises(AdhocError, match="both give companies a column called ticker"):
        store.create_relation(fleet("companies", "ticker"))
    for view in ("companies", "shippers"):
        store.create_relation(own := fleet(view, "ships"), replace=True)
        add(store, *(mention(own, n, on=ago(int(n)), owner="Orla", ships=n) for n in "23"))
        assert rows(store, f"SELECT company, ships, ships_rivals FROM {view}") == [("Orla", 2, 1)]
    assert rows(store, "FROM companies") == []
    store.drop_relation("fleet")
    assert rows(store, "FROM duckdb_views() WHERE view_name = 'shippers'") == []


@pytest.mark.parametrize(("later", "shown"), [(3000, 9000), (7000, 7000)])
def test_a_much_smaller_count_of_the_same_time_is_taken_for_a_part(store, later, shown):
    add(store, staff("a", 9000, "2024-12-31"), staff("b", later, "2025-02-07"))
    assert store.connection.sql("SELECT employees FROM companies").fetchall() == [(shown,)]


@pytest.mark.parametrize(
    ("earlier", "later", "shown"),
    [("2021", 400, 90_000), ("2021", 20_000, 20_000), ("2012", 400, 400)],
)
def test_a_large_whole_does_not_shrink_to_a_tenth_in_a_few_years(store, earlier, later, shown):
    add(store, staff("a", 90_000, f"{earlier}-12-31"), staff("b", later, "2025-02-07"))
    assert store.connection.sql("SELECT employees FROM companies").fetchall() == [(shown,)]


def test_a_new_ticker_replaces_the_old_once_two_pages_give_it(store):
    def listed(ticker, *days):
        spans = {"company": "Vantor", "ticker": ticker}
        return [mention("company_ticker", day, on=day, **spans) for day in days]

    add(store, *listed("VNT", "2019-02-01", "2020-02-01", "2021-02-01"))
    add(store, *listed("ORLA", "2023-02-01"))
    assert rows(store, "SELECT ticker FROM companies") == [("VNT",)]
    add(store, *listed("ORLA", "2024-02-01"))
    assert rows(store, "SELECT ticker FROM companies") == [("ORLA",)]

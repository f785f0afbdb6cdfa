import io
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adhoc.export.formats import render
from adhoc.session.readable import day_in_words, grouped, money


@pytest.mark.parametrize(
    ("item", "shown"),
    [
        ("13.7e9 AS price", "13,700,000,000"),
        ("1e17 AS price", "100,000,000,000,000,000"),
        ("-1234567 AS change", "-1,234,567"),
        ("653e6 / 3 AS mean", "217,666,666.67"),
        ("1234.50 AS fee", "1,234.50"),
        ("51.507351 AS latitude", "51.507351"),
        ("'inf'::DOUBLE AS x", "inf"),
        ("1998 AS since", "1998"),
        ("1998.0::DOUBLE AS since", "1998"),
        ("year(DATE '2024-01-01')", "2024"),
        ("25000 AS per_year", "25,000"),
        ("123456 AS fact_id", "123456"),
        ("123456 AS customerId", "123456"),
        ('94103 AS "ZIP code"', "94103"),
        ("320193 AS CIK", "320193"),
        ("'4200' AS employees", "4200"),
        ("count(*) FROM range(2000)", "2,000"),
    ],
)
def test_only_quantities_get_separators(db, item, shown):
    assert db.sql(f"SELECT {item}").readable() == [(shown,)]


def test_a_declared_count_is_not_taken_for_a_year(db):
    sql = "SELECT employees - 2200 AS employees, founded FROM companies"
    assert db.sql(sql).readable() == [("2,000", "1998")]


def test_formats_for_programs_stay_exact(db):
    def rendered(format):
        render(db.sql("SELECT 13.7e9 AS price"), format, stream := io.StringIO())
        return stream.getvalue()

    assert rendered("csv") == "price\n13700000000.0\n"
    assert rendered("jsonl") == '{"price":13700000000.0}\n'
    assert "| 13,700,000,000 |" in rendered("markdown")


@given(st.integers(-(10**38), 10**38) | st.decimals(-(10**20), 10**20, places=4))
@settings(derandomize=True, max_examples=200, deadline=None)
def test_separators_change_no_value(number):
    assert Decimal(grouped(number).replace(",", "")) == number


@pytest.mark.parametrize(
    ("amount", "currency", "shown"),
    [
        (13.7e9, "USD", "$13.7bn"),
        (420e6, "EUR", "€420m"),
        (999.7e6, "GBP", "£1bn"),
        (1.25e12, "JPY", "¥1.25tn"),
        (2.5e6, "CHF", "CHF 2.5m"),
        (75e6, "CAD", "CA$75m"),
        (850_000, "USD", "$850,000"),
        (12.75, "USD", "$12.75"),
        (-3e6, None, "-3m"),
    ],
)
def test_money(amount, currency, shown):
    assert money(amount, currency) == shown


def test_a_date_says_no_more_than_is_known():
    shown = [day_in_words(date(2024, 3, 1), each) for each in ("day", "month", "year")]
    assert shown == ["1 Mar 2024", "Mar 2024", "2024"]

import re

import pytest
from lxml import html

from adhoc.export.report import report
from tests.session.helper import deal, stocked


def drawn(db, sql):
    """The caption, then each bar's label, value and size."""
    page = html.fromstring("".join(report(db.sql(sql), db, None)))
    if not (charts := page.xpath("//*[@id='chart']")):
        return None
    styles = " ".join(charts[0].xpath(".//@style"))
    sizes = map(float, re.findall(r"--size:([\d.]+)", styles))
    labels, values = (charts[0].xpath(f".//{tag}/text()") for tag in ("*[@class='label']", "b"))
    return charts[0][0].text, list(zip(labels, values, sizes, strict=True))


def test_a_ranking_has_a_bar_for_each_row_with_a_value(db):
    rows = "('A', 2e9), ('<B>', 1e9), ('C', 5e5), ('D', NULL)"
    assert drawn(db, f"FROM (VALUES {rows}) t(name, total_sales)") == (
        "Total sales",
        [("A", "2bn", 1), ("<B>", "1bn", 0.5), ("C", "500,000", pytest.approx(0, abs=0.001))],
    )


def test_a_long_ranking_says_how_much_it_shows(db):
    caption, bars = drawn(db, "SELECT 'n' || i AS name, i AS deals FROM range(40) t(i) ORDER BY -i")
    assert caption == "Deals: the first 12 of 40" and bars[0] == ("n39", "39", 1)


def test_a_series_is_in_order_of_time_and_leaves_a_gap_for_a_missing_year(db):
    sql = "FROM (VALUES (2024, 1), (2021, 4), (2022, 2)) t(year, deals)"
    bars = [("2021", "4", 1), ("2022", "2", 0.5), ("2024", "1", 0.25)]
    assert drawn(db, sql) == ("Deals by year", bars)
    places = re.findall(r'style="left:([\d.]+)%', "".join(report(db.sql(sql), db, None)))
    assert list(map(float, places)) == [0, 25, 75]
    months = "SELECT make_date(2024, i::INT, 1) AS month, i AS deals FROM range(1, 4) t(i)"
    assert [label for label, *_ in drawn(db, months)[1]] == ["Jan 2024", "Feb 2024", "Mar 2024"]


@pytest.mark.parametrize(
    "rows",
    [
        "(VALUES ('A', 2), ('B', 3), ('C', 1)) t(name, unsorted)",
        "(VALUES ('A', 2), ('B', 1)) t(name, too_few)",
        "(VALUES ('A', 1), ('B', 1), ('C', 1)) t(name, equal)",
        "(VALUES ('A', 3), ('B', 2), ('C', 1)) t(name, fact_id)",
        "(VALUES ('A', 1998), ('B', 1921), ('C', 1887)) t(name, since)",
        "(VALUES ('A', 3), ('B', 2), ('C', -1)) t(name, negative)",
        "(VALUES (2021, 3), (2021, 1), (2022, 2)) t(year, repeated)",
        "(VALUES ('A', 3e6, 'USD'), ('B', 2e6, 'EUR'), ('C', 1e6, 'USD')) t(name, x, currency)",
        "(VALUES (NULL::DATE, NULL::INT)) t(day, empty)",
    ],
)
def test_other_answers_have_no_chart(db, rows):
    assert drawn(db, f"FROM {rows}") is None


def test_money_is_drawn_only_in_one_currency():
    prices = {"Arvel": "$13.7 billion", "Brenna": "$310 million", "Corrin": "$9.5 million"}
    sql = "SELECT acquired, price FROM acquisition ORDER BY price DESC"
    with stocked() as db:
        for acquired, price in prices.items():
            deal(db, "Norvane", acquired, acquired, price=price)
        assert [value for _, value, _ in drawn(db, sql)[1]] == ["$13.7bn", "$310m", "$9.5m"]
        deal(db, "Norvane", "Dalby", "dalby", price="¥900 million")
        assert drawn(db, sql) is None

from datetime import date
from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adhoc.extract.structure import stated_findings
from adhoc.model.page import Document, Page
from adhoc.pages.parse import parse
from tests.pages.stated import RELATIONS, mentions, stated

PROSE = "<p>It makes pumps and valves, and sells them through dealers in many countries.</p>" * 3
HEAD_COUNT, REVENUE = "company_employees_number", "company_revenue"


def article(rows, title="Marlick Pumps (company)", edited="2024-02-11"):
    box = "".join(f"<tr><th>{label}<td>{value}" for label, value in rows.items())
    html = (
        f'<title>{title} - Wikipedia</title><meta name="generator" content="MediaWiki 1.45">'
        '<script type="application/ld+json">{"@type": "Article", "datePublished": "2004-01-01",'
        f' "dateModified": "{edited}"}}</script><h1>{title}</h1><div id="mw-content-text">'
        f'<table class="infobox"><caption>Marlick Pumps plc</caption>{box}</table>{PROSE}'
        "<h2>References</h2><p>A cited headline</p></div>"
    )
    return Document("http://wiki.example/Marlick", html.encode(), "text/html")


def company(**rows):
    return article({"Industry": "Pumps"} | {k.replace("_", " "): v for k, v in rows.items()})


def table(rows, title="Halden Optics key figures", above=""):
    cells = "".join("<tr><td>" + "<td>".join(row.split("|")) for row in rows)
    html = f"<title>{title}</title><article><h1>{title}</h1>{PROSE}{above}<table>{cells}</table>"
    return Document("u", html.encode(), "text/html")


def test_an_article_is_undated_and_its_infobox_speaks_for_the_last_edit():
    document = company(Employees="850")
    page = parse(document, rough=True)
    assert (page.subject, page.published, page.rough) == ("Marlick Pumps", None, False)
    assert "cited headline" not in page.text
    [mention] = mentions(document, HEAD_COUNT)
    assert (mention.quote, mention.held_on) == ("Employees: 850", date(2024, 2, 11))


def test_structure_survives_storage_and_changes_the_version():
    page = parse(company(Employees="850"))
    assert Page(page.url, page.title, page.text).with_structure(page.structure) == page
    later = parse(article({"Industry": "Pumps", "Employees": "850"}, edited="2025-01-01"))
    assert later.text == page.text and later.version != page.version


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("1,200 (2022)<sup class=reference>[1]</sup>", [(1200, 2022)]),
        ("1,200<br>2022", [(1200, 2022)]),
        ("850<small>2022</small>", [(850, 2022)]),
        ("c. 8,000+ (consolidated, as of March 31, 2022)", [(8000, 2022)]),
        ("900 (2023), 1,150 (2022)", [(900, 2023), (1150, 2022)]),
        ("900 (2023)<br>300 (Germany)", [(900, 2023)]),
        ("&lt; 50", []),
        ("51–200", []),
    ],
)
def test_head_counts(cell, expected):
    found = stated(company(Number_of_employees=cell), HEAD_COUNT, "employees", "as_of")
    assert [(count, day.year) for count, day in found] == expected


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Ada Voss<br>(Chair &amp; CEO)", [("Ada Voss", "Chair"), ("Ada Voss", "CEO")]),
        ("Ada Voss (CEO), Li Wen (CFO)", [("Ada Voss", "CEO"), ("Li Wen", "CFO")]),
        ("Tom Ash, Jr., CEO<br>CFO: Li Wen", [("Tom Ash, Jr.", "CEO"), ("Li Wen", "CFO")]),
        ("Li Wen (President and CEO, Europe)", [("Li Wen", "President and CEO, Europe")]),
        ("Ada Voss, Li Wen", []),
    ],
)
def test_key_people(cell, expected):
    assert stated(company(Key_people=cell), "person_career", "person", "position") == expected


def test_what_has_ended_is_not_current():
    people = "Ada Voss (CEO, 1990–2001)<br>Li Wen (CEO)"
    assert stated(company(Key_people=people), "person_career", "status") == [
        ("past",),
        ("current",),
    ]
    assert stated(company(Defunct="2009", CEO="Li Wen"), "person_career", "status") == [("past",)]
    parents = "Voss plc (1990–2001)<br>Norvane (2001–present)"
    assert stated(company(Parent=parents), "company_affiliates", "parent") == [("Norvane",)]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("1 Mill Road,<br>Leeds, England", ["Leeds, England"]),
        ("Marlick Tower<br>Austin, Texas 78701, U.S.", ["Austin, Texas, U.S."]),
        ("Leeds, England and Austin, Texas", ["Leeds, England", "Austin, Texas"]),
        ("Port of Spain, Trinidad and Tobago", ["Port of Spain, Trinidad and Tobago"]),
        ("None", []),
    ],
)
def test_headquarters(cell, expected):
    found = stated(company(Headquarters=cell), "company_location", "location", "location_type")
    assert found == [(place, "headquarters") for place in expected]


def test_tickers_founding_and_revenue():
    document = company(
        Traded_as="LSE: MRL, MRLB<br>NYSE: MP (1990–2001)<br>FTSE 250 component",
        Founded='May 2, 1987<span class="noprint">; 36 years ago</span><br>Leeds',
        Revenue="¥8.2 trillion (US$70 billion) (FY 2022)",
    )
    tickers = stated(document, "company_ticker", "ticker", "exchange")
    assert tickers == [("MRL", "LSE"), ("MRLB", "LSE")]
    assert stated(document, "company_founded", "company", "year") == [("Marlick Pumps", 1987)]
    revenue = stated(document, REVENUE, "revenue", "currency", "fiscal_year", "period")
    assert revenue == [(8.2e12, "JPY", 2022, "year")]


def test_a_towns_infobox_is_no_companys():
    assert not mentions(
        article({"Founded": "1207", "Mayor": "Ada Voss"}, "Oak Ford"), "company_founded"
    )


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["|2023|2022", "Number of employees|900|1,150"], [(900, 2023), (1150, 2022)]),
        (["Year|Employees", "2022|1,150", "2023|900", "2024E|950"], [(1150, 2022), (900, 2023)]),
        (["Key figures|FY23|2024 plan", "Employees (FTE)|900|950"], [(900, 2023)]),
        (["Measure|2023", "Employees (thousands)|6.2"], [(6200, 2023)]),
        (["(in thousands)|2023", "Employees|62"], [(62000, 2023)]),
        (["EUR million|2023", "Sales|150", "Employees|900"], [(900, 2023)]),
        (["(in thousands)|2023", "Sales|$|150", "Employees|900"], [(900, 2023)]),
        (["(in thousands)|2023", "Employees|5,100"], []),
        (["|2023", "Headcount at 31 December (full-time equivalents)|900"], [(900, 2023)]),
        (["Plant|Year|Employees", "Jena|2023|300"], []),
        (["|2023", "Germany", "Employees|300"], []),
        (["|2023", "Employees|300", "Employees|900"], []),
    ],
)
def test_head_counts_in_tables(rows, expected):
    found = stated(table(rows), HEAD_COUNT, "company", "employees", "as_of")
    assert [(name, n, day.year) for name, n, day in found] == [
        ("Halden Optics", *e) for e in expected
    ]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["|2023", "Net sales, MSEK|450"], [(450e6, "SEK", 2023, "year")]),
        (["£'000|Q1 2023", "Turnover|1,250"], [(1.25e6, "GBP", 2023, "q1")]),
        (["Company|Revenue 2023 ($m)", "Voss|12.5"], [(12.5e6, "USD", 2023, "year")]),
        (["€m|Three months ended June 30, 2023", "Revenue|9"], [(9e6, "EUR", 2023, None)]),
        (["Year|Sales", "2023|3,877,458"], []),
        (["|2023", "Revenue|150"], []),
    ],
)
def test_revenue_in_tables(rows, expected):
    assert stated(table(rows), REVENUE, "revenue", "currency", "fiscal_year", "period") == expected


def test_thousands_in_the_prose_above_are_no_scale():
    above = "<p>Its lenses are in thousands of cameras.</p>"
    assert stated(table(["|2023", "Employees|900"], above=above), HEAD_COUNT, "employees") == [
        (900,)
    ]


def test_a_parts_head_count_has_its_scope():
    found = stated(
        table(["Segment|Employees", "Lenses|300", "Total|900"]), HEAD_COUNT, "employees", "unit"
    )
    assert found == [(300, "Lenses"), (900, None)]


@pytest.mark.parametrize(
    ("title", "above", "expected"),
    [
        ("Annual Report 2023 | Halden Optics", "", ["Halden Optics"]),
        ("Halden Optics key figures", "<h2>Europe</h2>", []),
        ("Halden Optics news", "<h2>Brisk Coatings GmbH in brief</h2>", ["Brisk Coatings GmbH"]),
        ("Halden Optics buys Brisk Coatings", "", []),
        ("Key figures", "", []),
        ("Germany key figures", "", []),
    ],
)
def test_whose_table_it_is(title, above, expected):
    document = table(["|2023", "Employees|900"], title, above)
    assert [name for (name,) in stated(document, HEAD_COUNT, "company")] == expected


def test_a_table_of_deals():
    rows = ["Date|Company|Value (USD)", "May 2021|Brisk Coatings|40,000,000", "2022|Voss Glass|—"]
    found = stated(
        table(rows, "List of acquisitions by Halden Optics"),
        *("acquisition", "acquirer", "acquired", "date", "price", "status"),
    )
    assert found == [
        ("Halden Optics", "Brisk Coatings", date(2021, 5, 1), 40e6, "completed"),
        ("Halden Optics", "Voss Glass", date(2022, 1, 1), None, "completed"),
    ]
    assert not mentions(table(rows, "Halden Optics customers"), "acquisition")


WORDS = ["", "Year", "2023", "Employees", "Revenue", "Key people", "Company", "Name", "Position"]
WORDS += ["$", "1,200", "(", ")", "Ada Voss", "CEO", "Headquarters", "Traded as", ":", ",", "€m"]
CELL = st.lists(st.sampled_from(WORDS) | st.text(max_size=3).map(escape), max_size=3).map(" ".join)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.lists(CELL, min_size=1, max_size=4), max_size=5))
def test_any_table_gives_records_that_stand_on_whole_lines(rows):
    cells = "".join("<tr><td>" + "<td>".join(row) for row in rows)
    page = parse(Document("u", f"# Halden Optics\n\n<table>{cells}</table>", "text/markdown"))
    for record in page.records:
        assert f"\n{page.text[record.start : record.end]}\n" in f"\n{page.text}\n"
    for relation in RELATIONS.values():
        assert set(stated_findings(page, relation)) <= set(page.records)

"""The shipped model on whole invented pages: references, follow-ups, time and scope."""

from datetime import date

import pytest

from adhoc.extract.mentions import mentions_on
from adhoc.extract.neural.extractor import NeuralExtractor
from adhoc.extract.neural.proposer import open_proposer
from adhoc.extract.readings import read_passages
from adhoc.model.page import Page
from adhoc.model.relation import ColumnType
from adhoc.pages.passages import split
from adhoc.session.session import builtin_relations

RELATIONS = builtin_relations()
TODAY = date(2025, 6, 2)


@pytest.fixture(scope="module")
def rows():
    extractor = NeuralExtractor()

    def rows(name, columns, text, title="", published=None):
        relation, page = RELATIONS[name], Page("u", title, text, published)
        passages = split(page)
        findings = read_passages(extractor, relation, passages).findings
        mentions = mentions_on(page, relation, zip(passages, findings, strict=True))
        return [tuple(each.values[column] for column in columns.split()) for each in mentions]

    return rows


@pytest.mark.parametrize(
    ("outcome", "status"),
    [
        ("The purchase was completed in March 2020.", "completed"),
        ("The two sides called off the deal in March 2020.", "cancelled"),
    ],
)
def test_a_follow_up_belongs_to_the_deal_last_told_of(rows, outcome, status):
    text = (
        "In 2011, Ostermann Tools bought Garth Dies. In June 2019, Ostermann Tools agreed to buy "
        f"Pikewell Castings. The price surprised analysts. {outcome}"
    )
    found = rows("acquisition", "acquired status date", text)
    assert found[-1] == ("Pikewell Castings", status, date(2020, 3, 1))


def test_a_follow_up_with_no_deal_gives_no_row(rows):
    text = "Ostermann Tools won an order for lathes. The deal closed in May 2020."
    assert rows("acquisition", "acquired", text, "Ostermann Tools") == []


def test_a_comment_on_a_deal_is_no_mention_of_it(rows):
    text = "Ostermann Tools has bought Pikewell Castings. The purchase is its largest so far."
    assert rows("acquisition", "acquired", text) == [("Pikewell Castings",)]


@pytest.mark.parametrize(
    ("name", "column", "text", "value"),
    [
        ("company_ticker", "ticker", "Shares of Ostermann Tools (OSTM -2.14%) slid.", "OSTM"),
        ("company_ticker", "ticker", "Ostermann Tools (OSTM.N) said its profit rose.", "OSTM.N"),
    ],
)  # fmt: skip
def test_the_habits_of_financial_news_are_read(rows, name, column, text, value):
    assert rows(name, f"company {column}", text) == [("Ostermann Tools", value)]


@pytest.mark.parametrize(
    ("lead", "company"),
    [
        ("Pikewell Castings Corp", "Pikewell Castings Corp"),
        ("Pikewell Castings <PKW>", "Pikewell Castings"),
        ("Pikewell Pictures Inc", "Pikewell"),
    ],
)
def test_a_short_name_is_the_company_that_its_story_introduced(rows, lead, company):
    text = f"{lead} said it will omit its dividend. Pikewell has 5,100 employees."
    assert rows("company_employees_number", "company", text) == [(company,)]


def test_a_reference_can_mean_another_firm_than_the_titles(rows):
    text = "Ostermann Tools has bought Pikewell Castings. The acquired firm has 210 employees."
    found = rows("company_employees_number", "company employees", text, "Ostermann Tools")
    assert found == [("Pikewell Castings", 210)]


def test_a_section_about_one_company_is_read_apart(rows):
    text = "Ostermann Tools has bought Pikewell.\nAbout Pikewell\nThe company employs 80 people."
    found = rows("company_employees_number", "company", text, "Ostermann Tools buys Pikewell")
    assert found == [("Pikewell",)]


def test_a_list_is_read_by_its_heading(rows):
    lead = "Ostermann Tools is a maker of lathes.\n"
    items = "\nMay 2014: Garth Dies, for $9 million\nJune 2017: Pikewell, for $48 million"
    found = rows(
        "acquisition", "acquirer acquired", f"{lead}Acquisitions{items}", "Ostermann Tools"
    )
    assert found == [("Ostermann Tools", "Garth Dies"), ("Ostermann Tools", "Pikewell")]


@pytest.mark.parametrize(
    "text",
    [
        "1998–2006: Expansion, Turnmaster and the Asian plants",
        "In 2016, Ostermann Tools bought a 12% stake in Pikewell Castings for $5 million.",
        "Some analysts think that Ostermann Tools should buy Pikewell Castings.",
    ],
)
def test_a_heading_a_small_stake_or_an_opinion_is_no_deal(rows, text):
    assert rows("acquisition", "acquired", text, "Ostermann Tools") == []


def test_each_count_has_its_own_time(rows):
    text = "Ostermann Tools employs 640 people, up from 410 in 2019."
    found = rows("company_employees_number", "employees as_of", text, published=TODAY)
    assert set(found) == {(640, TODAY), (410, date(2019, 1, 1))}


def test_a_parts_count_says_whose_it_is(rows):
    text = (
        "Ostermann Tools employs 640 people worldwide. Ostermann Tools employs 90 people in Leeds."
    )
    found = rows("company_employees_number", "employees unit location", text)
    assert found == [(640, None, None), (90, None, "Leeds")]


def test_a_regional_seat_is_a_site(rows):
    text = "Ostermann Tools is based in Bremen. Its Asian headquarters are in Osaka."
    found = rows("company_location", "location location_type", text, "Ostermann Tools")
    assert found == [("Bremen", "headquarters"), ("Osaka", "site")]


def test_a_successor_is_current(rows):
    text = "In 2018, CEO Ida Voss was succeeded by Otto Lind."
    found = rows("person_career", "person status", text, "Ostermann Tools")
    assert set(found) == {("Ida Voss", "past"), ("Otto Lind", "current")}


@pytest.mark.parametrize(
    ("name", "columns", "text", "expected"),
    [
        (
            "company_revenue",
            "revenue fiscal_year period",
            "Voltwick had revenue of $82 million in 2023, and expects $95 million next year.",
            (82e6, 2023, "year"),
        ),
        (
            "funding_round",
            "round amount lead_investor",
            "Voltwick raised $12 million in a Series B round led by Harrow Capital.",
            ("Series B", 12e6, "Harrow Capital"),
        ),
        (
            "layoff",
            "jobs status",
            "Voltwick said that it will cut 300 of its 2,000 jobs.",
            (300, "announced"),
        ),
        (
            "partnership",
            "date",
            "In 2021, Voltwick partnered with Harrow Motors to build chargers.",
            (date(2021, 1, 1),),
        ),
    ],
)
def test_the_relations_for_market_research(rows, name, columns, text, expected):
    assert rows(name, columns, text) == [expected]


def test_the_proposer_tells_the_types_of_names():
    text = "Ida Voss joined Ostermann Tools in Bremen."
    chances = open_proposer().name_types([(text, 0, 8), (text, 16, 31), (text, 35, 41)])
    types = [max(own, key=own.get) for own in chances]
    assert types == [ColumnType.PERSON, ColumnType.COMPANY, ColumnType.PLACE]


def test_a_local_model_folder_needs_no_proposer(tmp_path, monkeypatch):
    monkeypatch.setenv("ADHOC_BASE_MODEL", str(tmp_path))
    assert open_proposer() is None

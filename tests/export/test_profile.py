import pytest
from lxml import html

from adhoc import UsageError
from adhoc.cli.profiles import print_page
from adhoc.export.profile_outline import gaps, outline
from adhoc.export.profile_page import profile_page
from adhoc.model.relation import ColumnType
from adhoc.session.profile import gather_profile
from tests.session.helper import connect, deal, stocked, tell

NAME = "Tessaly Marine"


def state(db, relation, **spans):
    quote = f"It is so: {', '.join(spans.values())}."
    tell(db, relation, quote, f"https://news.example/{abs(hash(quote))}", **spans)


def page(db, name):
    return {
        group.heading: [(line.label, line.text, line.note) for line in group.lines]
        for group in outline(gather_profile(db, name))
    }


@pytest.fixture(scope="module")
def db():
    with stocked() as db:
        own = {"company": NAME}
        state(db, "company_founded", **own, year="1962")
        state(db, "company_ticker", **own, ticker="TSM", exchange="Nasdaq")
        state(db, "company_employees_number", **own, employees="12,400")
        state(db, "company_employees_number", **own, employees="300", location="Bergen")
        revenue = {"revenue": "$13.7 billion", "fiscal_year": "2024", "period": "year"}
        state(db, "company_revenue", **own, **revenue)
        for person, position, status in [
            ("Ola Vinter", "head of design", "current"),
            ("Ida Brandt", "CFO", "current"),
            ("Rune Aske", "chief executive officer", "current"),
            ("Per Holm", "CEO", "past"),
        ]:
            state(db, "person_career", **own, person=person, position=position, status=status)
        state(db, "person_attributes", person="Per Holm", birth_date="1961", birth_place="Bergen")
        deal(db, NAME, "Ostlund", "ostlund", "completed", date="2019", price="€420 million")
        deal(db, "Arvel", NAME, "arvel", "rumoured")
        round = {"round": "Series B", "amount": "$40 million", "lead_investor": "Brenna Capital"}
        state(db, "funding_round", **own, **round, date="May 2021")
        state(db, "layoff", **own, jobs="1,500", status="announced", date="3 June 2023")
        for number in range(30):
            state(db, "company_product", **own, product=f"Keel {number}")
        state(db, "company_product", **own, product="Keel 17", product_type="<b>hull</b>")
        yield db


@pytest.fixture(scope="module")
def company(db):
    return page(db, "TESSALY MARINE")


def test_key_figures_are_those_of_the_summary_with_their_dates(company):
    figures = {label: (text, note) for label, text, note in company["Key figures"]}
    assert figures["Employees"] == ("12,400", "as of Mar 2025")
    assert figures["Revenue"] == ("$13.7bn", "fiscal year 2024")
    assert figures["Founded"] == ("1962", "") and figures["Ticker"] == ("TSM", "Nasdaq")
    assert figures["CEO"][0] == "Rune Aske"


def test_officers_come_by_rank_and_without_former_ones(company):
    assert [name for name, *_ in company["Officers"]] == ["Rune Aske", "Ida Brandt", "Ola Vinter"]


def test_the_timeline_is_newest_first_and_tells_who_bought_whom(company):
    assert company["Timeline"] == [
        ("reported Mar 2025", "Acquisition: acquirer Arvel", "rumoured"),
        ("3 Jun 2023", "Layoff: 1,500 jobs", "announced"),
        ("May 2021", "Funding round: Series B, $40m, lead investor Brenna Capital", ""),
        ("2019", "Acquisition: Ostlund, €420m", "completed"),
    ]


def test_the_terminal_shows_one_page_with_the_main_products(db, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    print_page(gather_profile(db, "tessaly marine"), None)
    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == NAME and len(lines) < 40 and max(map(len, lines)) <= 60
    text = " ".join(" ".join(lines).split())
    assert "Products Keel 17 (<b>hull</b>);" in text and "and 24 more" in text


def test_the_html_page_has_every_fact_and_its_quote_as_text(db):
    found = gather_profile(db, NAME)
    root = html.fromstring("".join(profile_page(found, "Target <i>")))
    assert root.xpath("//h1/text()") == ["Target <i>"] and not root.xpath("//i | //b[.='hull']")
    (employees,) = root.xpath("//*[@class='figures']//details[.//*='Employees']")
    assert employees.xpath(".//mark/text()") == [NAME, "12,400"]
    assert len(root.xpath("//*[@id='all']//details[figure]")) == 43


def test_a_person_has_their_birth_and_their_past_posts(db):
    assert page(db, "Per Holm") == {
        "Key figures": [("Birth date", "1961", ""), ("Birth place", "Bergen", "")],
        "Career": [(NAME, "CEO", "past")],
    }


def test_a_users_relations_find_their_place_by_their_declarations():
    with stocked() as db:
        db.sql("""
            CREATE RELATION recall (maker company KEY ASK 'Who?', units integer ASK 'How many?',
                                    day date ASK 'When?');
            CREATE RELATION supplies (supplier company KEY ASK 'Who?',
                                      customer company KEY ASK 'To?');
            CREATE RELATION fleet (owner company KEY ASK 'Who?', ships integer KEY ASK 'How many?')
              SUMMARY IN companies (ships = ships)""")
        state(db, "recall", maker=NAME, units="2,000", day="2022")
        state(db, "supplies", supplier="Arvel", customer=NAME)
        state(db, "fleet", owner=NAME, ships="14")
        assert page(db, NAME) == {
            "Key figures": [("Ships", "14", "")],
            "Timeline": [("2022", "Recall: 2,000 units", "")],
            "Suppliers": [("", "Arvel", "")],
        }


def test_edits_are_marked(mended):
    (timeline,) = outline(gather_profile(mended, "Halbrecht"))
    assert [line.marks for line in timeline.lines] == [["price corrected"], ["added"]]


def test_a_name_that_fits_two_companies_is_refused():
    with stocked() as db:
        for company in ("Gilvane Motors", "Gilvane Foods"):
            state(db, "company_founded", company=company, year="1990")
        with pytest.raises(UsageError, match="Gilvane Foods; Gilvane Motors"):
            gather_profile(db, "Gilvane")


def test_only_a_profiles_own_search_makes_a_gap_nothing_found():
    def reason(db, subject):
        profile = gather_profile(db, "Quillbase", ColumnType.COMPANY)
        return next(why for why, names in gaps(profile) if subject in names)

    with connect() as db:
        db.sql("FROM company_ticker WHERE company = 'Quillbase' AND about('pumps')")
        db.change_setting("within", 0, "a test")
        assert reason(db, "ticker") == "Unknown, since it was not searched"
        for within in (60, 0):
            db.change_setting("within", within, "a test")
            assert reason(db, "ticker") == "Searched, and nothing found in these sources"

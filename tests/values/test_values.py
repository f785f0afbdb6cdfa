from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adhoc.model.columns import own_columns
from adhoc.values.dates import parse_date
from adhoc.values.money import Money, parse_money
from adhoc.values.numbers import parse_integer
from adhoc.values.places import place_parts
from adhoc.values.typed import typed_values
from adhoc.values.years import stated_as_of
from tests.store.helper import builtins, relation
from tests.values.helper import marked

THURSDAY = date(2024, 11, 14)


@pytest.mark.parametrize(
    ("text", "quote", "expected"),
    [
        ("yesterday", "", "2024-11-13 day"),
        ("Tuesday", "It bought Lumetra on Tuesday.", "2024-11-12 day"),
        ("Tuesday", "She will visit on Tuesday.", "2024-11-19 day"),
        ("Tuesday", "It will buy Lumetra, it said Tuesday.", "2024-11-12 day"),
        ("on Thursday morning", "", "2024-11-14 day"),
        ("last Thursday", "", "2024-11-07 day"),
        ("last month", "", "2024-10-01 month"),
        ("last week", "", "2024-11-01 month"),
        ("earlier this year", "", "2024-01-01 year"),
        ("Nov. 5", "", "2024-11-05 day"),
        ("March", "It is expected to close in March.", "2025-03-01 month"),
        ("last December", "", "2023-12-01 month"),
        ("May last year", "", "2023-05-01 month"),
        ("March 3, 2024", "", "2024-03-03 day"),
        ("Sunday, 3rd of March 2024", "", "2024-03-03 day"),
        ("3 March", "", "2024-03-03 day"),
        ("SEPT. 2019", "", "2019-09-01 month"),
        ("mid-1998", "", "1998-01-01 year"),
        ("Q2 2024", "", "2024-04-01 year"),
        ("the second half of next year", "", "2025-07-01 year"),
        ("2024-03-04", "", "2024-03-04 day"),
        ("25/03/2024", "", "2024-03-25 day"),
        ("03/04/2024", "", None),
        ("Dec. 2", "", None),
        ("March", "It listed in 1998 and bought Lumetra in March.", None),
        ("March 3", "She was born on March 3.", None),
        ("February 30, 2024", "", None),
        ("next Tuesday", "", None),
        ("the 1990s", "", None),
        ("2019-2021", "", None),
        ("that year", "", None),
        ("fiscal Q2 2024", "", None),
    ],
)
def test_dates(text, quote, expected):
    dated = parse_date(text, quote, THURSDAY)
    assert (dated and f"{dated.first_day} {dated.precision}") == expected


@pytest.mark.parametrize("text", ["yesterday", "Tuesday", "Nov. 5", "last year", "May last year"])
def test_a_relative_date_needs_the_date_of_its_page(text):
    assert parse_date(text, "", None) is None


@pytest.mark.parametrize(
    ("quote", "year"),
    [
        ("As of December 31, 2021, Vantor had 900 employees.", 2021),
        ("Vantor employed 900 people at the end of 2019.", 2019),
        ("Founded in 1962, Vantor employed 900 people in 2020.", 2020),
        ("Founded in 1962, Vantor employs 900 people.", None),
        ("Vantor, established in Dayton, Ohio, in 1962, employs 900.", None),
        ("In 1962, Ida Brandt founded Vantor, which employs 900.", None),
        ("Vantor has 900 staff, up from 700 in 2019.", None),
        ("Vantor had 900 staff in FY2019.", 2019),
        ("At the end of FY 18, Vantor employed 900.", 2018),
        ("Vantor has 2000 staff.", None),
        ("Vantor has 900 staff in 2000 shops.", None),
        ("Vantor employs 900 and wants more by 2030.", None),
    ],
)
def test_as_of(quote, year):
    assert stated_as_of(quote, THURSDAY) == (date(year, 1, 1) if year else THURSDAY)


@pytest.mark.parametrize(
    ("text", "amount", "currency"),
    [
        ("$182 million", 182e6, "USD"),
        ("US$1.2bn", 1.2e9, "USD"),
        ("C$40M", 40e6, "CAD"),
        ("A$1.125 billion", 1.125e9, "AUD"),
        ("€3,5 billion", 3.5e9, "EUR"),
        ("EUR 1.200.000", 1.2e6, "EUR"),
        ("5 mln dlrs", 5e6, "USD"),
        ("five mln Canadian dlrs", 5e6, "CAD"),
        ("12 mln stg", 12e6, "GBP"),
        ("£300m", 300e6, "GBP"),
        ("$40 million CAD", 40e6, "CAD"),
        ("Rs 1,200 crore", 12e9, "INR"),
        ("half a billion dollars", 5e8, "USD"),
        ("€2 billion ($2.2 billion)", 2e9, "EUR"),
        ("$52 per share, or $1.2 billion", 1.2e9, "USD"),
        ("30 million", 30e6, None),
        ("30 million Egyptian pounds", 30e6, "EGP"),
        ("4 billion Pakistani rupees", 4e9, "PKR"),
        ("2 billion Norwegian crowns", 2e9, "NOK"),
        ("70 billion won", 70e9, "KRW"),
        ("9 million U.S. dollars", 9e6, "USD"),
        ("12 million pounds sterling", 12e6, "GBP"),
        ("6 billion naira", 6e9, "NGN"),
        ("CHF 12’500’000", 12.5e6, "CHF"),
        ("RMB¥800 million", 800e6, "CNY"),
        ("¥800 million yuan", 800e6, "CNY"),
        ("¥800 million", 800e6, "JPY"),
        ("COP$90 billion", 90e9, "COP"),
        ("Mex$4.5 billion", 4.5e9, "MXN"),
        ("U.S. $4 million", 4e6, "USD"),
        ("HK$3bn", 3e9, "HKD"),
        ("R2.5 billion", 2.5e9, "ZAR"),
        ("Rs. 2 lakh crore", 2e12, "INR"),
        ("$900 million pesos", 900e6, None),
        ("$900 million Mexican pesos", 900e6, "MXN"),
        ("€1,375 billion", 1.375e9, "EUR"),
        ("€1,375 million", 1375e6, "EUR"),
        ("¥1,375 billion", 1375e9, "JPY"),
        ("Rs 75 lacs", 7.5e6, "INR"),
        ("$3 bill.", 3e9, "USD"),
        ("$45 mill", 45e6, "USD"),
        ("EUR 3 Mrd.", 3e9, "EUR"),
        ("MSEK 450", 450e6, "SEK"),
        ("SEK 450 m", 450e6, "SEK"),
        ("TEUR 8,400", 8.4e6, "EUR"),
        ("85 MEUR", 85e6, "EUR"),
        ("85 M€", 85e6, "EUR"),
        ("3.2 BSEK", 3.2e9, "SEK"),
        ("USDm 140", 140e6, "USD"),
        ("EUR m 140", 140e6, "EUR"),
        ("840 T€", 840e3, "EUR"),
        ("1,5 Mio. EUR", 1.5e6, "EUR"),
        ("Rs.500 crore", 5e9, "INR"),
        ("$NZ5 million", 5e6, "NZD"),
        ("$1 1/2 billion", None, None),
        ("450 Mkr", 450e6, None),
        ("approximately $750,000 in cash", 750e3, "USD"),
        ("$1,375 billion", None, None),
        ("$5 zillion", None, None),
        ("Rs 7,500 xyz", None, None),
        ("QEUR 450", None, None),
        ("ZZ$90 million", None, None),
        ("8 yi yuan", None, None),
        ("$5q", None, None),
        ("between $5 million and $8 million", None, None),
        ("30 million pesos", 30e6, None),
        ("$5 to $10 million", None, None),
        ("$5-10 million", None, None),
        ("1.5 mln shares", None, None),
        ("an undisclosed sum", None, None),
    ],
)
def test_money(text, amount, currency):
    assert parse_money(text) == Money(amount, currency)


@pytest.mark.parametrize(
    ("quote", "amount", "currency"),
    [
        ("It paid C$[182] million.", 182e6, "CAD"),
        ("It paid MSEK [450] for it.", 450e6, "SEK"),
        ("It paid [85] MEUR.", 85e6, "EUR"),
        ("It paid [900 million] Egyptian pounds.", 900e6, "EGP"),
        ("It paid [$900 million] pesos.", 900e6, None),
        ("It paid [$45] mill, it said.", 45e6, "USD"),
        ("It won [$2 million].", 2e6, "USD"),
        ("A [$2 million] Canadian deal.", 2e6, "USD"),
        ("A [$2 million] real estate deal.", 2e6, "USD"),
        ("Its Series C [$2 million].", 2e6, "USD"),
        ("It paid AMD [$2 million].", 2e6, "USD"),
        ("A [$2 million] AMD order.", 2e6, "USD"),
        ("A [$500,000] grant.", 5e5, "USD"),
        ("It charges a [$250] fee.", 250, "USD"),
        ("Sales rose from $3 to [$15.3 billion].", 15.3e9, "USD"),
        ("Sales rose from [$3] to $15.3 billion.", None, None),
        ("Sales rose 5% to [$80 million] from $76 million.", 80e6, "USD"),
        ("Sales rose from $70 million to [$80 million].", 80e6, "USD"),
        ("Sales (in millions of Canadian dollars) were [$412].", 412e6, "CAD"),
        ("Huolan paid [¥2.4 billion] ($335 million).", 2.4e9, "CNY"),
        ("Huolan paid [¥48 billion] ($335 million).", 48e9, "JPY"),
        ("Shanghai-based Huolan paid [¥2 billion].", 2e9, "CNY"),
        ("Japan's Kenwa bought a Chinese rival for [¥2 billion].", 2e9, None),
        ("Colombo-based Indara paid [Rs 4 billion].", 4e9, "LKR"),
        ("Indara paid [Rs 4 billion].", 4e9, "INR"),
        ("Chile's Andera paid [9 billion pesos].", 9e9, "CLP"),
        ("It faces a [$90,000] bill.", None, None),
        ("It paid [Rs 75] xyz.", None, None),
        ("It paid [SEK 4,500] miljoner.", None, None),
        ("It will pay [$5] to $10 million.", None, None),
        ("It will pay between $5 million and [$8 million].", None, None),
    ],
)
def test_the_quote_completes_an_amount(quote, amount, currency):
    assert parse_money(*marked(quote)) == Money(amount, currency)


@pytest.mark.parametrize(
    ("quote", "number"),
    [
        ("It employs [62] thousand people.", 62_000),
        ("It employs [1.2] lakh people.", 120_000),
        ("It had [900] and 1,150 staff in the two years.", 900),
        ("Its staff grew from 900 to [1,150].", 1150),
        ("It grew in 2019 to [2,500] staff.", 2500),
        ("It has [40] T-Mobile shops.", 40),
        ("It laid off [200] mill workers.", 200),
        ("It hired [500] K-12 teachers.", 500),
        ("Employees [900] 850", 900),
        ("Employees 900 [850]", 850),
        ("It will cut [10] percent of its staff.", None),
        ("It will cut 200 to [300] jobs.", None),
        ("It has [5,000]-6,000 staff.", None),
    ],
)
def test_the_quote_completes_a_count(quote, number):
    assert parse_integer(*marked(quote)) == number


@pytest.mark.parametrize(
    ("price", "quote"),
    [
        ("$52 per share", ""),
        ("$52", "It offers $52 a share."),
        ("$52.50", "It offers $52.50 in cash for each common share."),
        ("12 dlrs", "It offers 12 dlrs a share."),
        ("$52", "The $52-a-share offer."),
        ("$52", "At a price per share of $52."),
        ("250p", "It offers 250p per share."),
    ],
)
def test_a_price_per_share_is_not_the_price(price, quote):
    spans = {"acquirer": "Vantor", "acquired": "Lumetra", "price": price}
    values = typed_values(builtins()["acquisition"], spans, quote, None)
    assert (values["price"], values["currency"], values["price_text"]) == (None, None, None)


def test_a_price_per_share_is_kept_when_asked_for():
    bid = relation("CREATE RELATION bid (offer money KEY ASK 'How much per share?')")
    assert typed_values(bid, {"offer": "$52"}, "It offers $52 a share.", None)["offer"] == 52


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("about 1.2 million", 1_200_000),
        ("4,500+", 4500),
        ("4.500", 4500),
        ("12\u00a0000 people", 12_000),
        ("twelve", 12),
        ("two hundred and fifty", 250),
        ("Twenty-five thousand", 25_000),
        ("a dozen", 12),
        ("12k", 12_000),
        ("45-year-old", 45),
        ("50-100", None),
        ("thousands", None),
        ("a quarter of a million", None),
        ("10%", None),
        ("2.5", None),
        ("her 40s", None),
        ("9" * 30, None),
    ],
)
def test_integers(text, number):
    assert parse_integer(text) == number


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("San Jose, Calif.", ("San Jose", "California", "United States")),
        ("12 Mill Street, Austin, TX 78701", ("Austin", "Texas", "United States")),
        ("Perth, WA, Australia", ("Perth", "Western Australia", "Australia")),
        ("Toronto, Ontario", ("Toronto", "Ontario", "Canada")),
        ("Munich, Germany", ("Munich", None, "Germany")),
        ("Atlanta, Georgia", ("Atlanta", "Georgia", "United States")),
        ("Tbilisi, Georgia", ("Tbilisi", None, "Georgia")),
        ("New York, N.Y.", ("New York", "New York", "United States")),
        ("Leeds, England", ("Leeds", "England", "United Kingdom")),
        ("the U.K.", (None, None, "United Kingdom")),
        ("South Korea", (None, None, "South Korea")),
        ("Ohio", (None, "Ohio", "United States")),
        ("Paris", ("Paris", None, None)),
        ("Georgia", (None, None, None)),
        ("Latin America", (None, None, None)),
    ],
)
def test_places(text, parts):
    assert place_parts(text) == parts


def test_a_key_must_parse_and_a_detail_need_not():
    founded, person = builtins()["company_founded"], builtins()["person_attributes"]
    assert typed_values(founded, {"company": "Vantor", "year": "in 1962"}, "", None)["year"] == 1962
    assert typed_values(founded, {"company": "Vantor", "year": "the 1960s"}, "", None) is None
    assert typed_values(founded, {"company": "--", "year": "1962"}, "", None) is None
    assert typed_values(person, {"person": "Ida Brandt", "gender": "female"}, "", None) is None
    values = typed_values(person, {"person": "Ida Brandt", "birth_date": "Easter"}, "", None)
    assert (values["birth_date"], values["birth_date_text"]) == (None, "Easter")


WORDS = (
    "$ € 1 2024 0000 9,9 1.2.3 ٣ million bn ſix thouſand K half a to per share March Q4 last , -"
)
TEXTS = st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=3), max_size=6).map(" ".join)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(TEXTS, st.none() | st.dates())
def test_any_text_gives_values_or_none(text, published):
    for definition in builtins().values():
        spans = {column.name: text for column in definition.columns}
        values = typed_values(definition, spans, text, published)
        assert values is None or list(values) == list(own_columns(definition))

import time
from datetime import date

import pytest

from adhoc.model.page import Page
from adhoc.values.context import TextContext, context_at
from adhoc.values.scales import Scale, stated_scale
from adhoc.values.typed import typed_values
from tests.store.helper import relation
from tests.values.helper import marked

MAY = date(2024, 5, 14)
FACT = relation(
    "CREATE RELATION fact (name text KEY ASK 'Who?', day date ASK 'When?', year year ASK 'Year?', "
    "price money ASK 'Price?', staff integer ASK 'Staff?', as_of date AS OF)"
)


def read(column, text, published=MAY):
    """The values of the marked span, whose sentence starts after a bar."""
    span, text = marked(text)
    before, _, sentence = text.rpartition("|")
    context = context_at(Page("u", "", before + sentence, published), len(before))
    return typed_values(FACT, {"name": "Vantor", column: span}, sentence, published, context)


def day_of(text, published):
    values = read("day", text, published)
    return values["day"] and f"{values['day']} {values['day_precision']}"


@pytest.mark.parametrize("published", [MAY, None])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It listed in 2011. |In [October of that year], it bought L.", "2011-10-01 month"),
        ("It listed in 2011. |In [October] of that year, it bought L.", "2011-10-01 month"),
        ("In 2016, it moved. |[That September] it bought L.", "2016-09-01 month"),
        ("In 2016, it moved.\n|That [September] it bought L.", "2016-09-01 month"),
        ("It was founded in 1998. |[The next year] it bought L.", "1999-01-01 year"),
        ("It listed in 2011 and bought L [two years later].", "2013-01-01 year"),
        ("In 2011 it listed. A year later it moved. |[That May] it bought L.", "2012-05-01 month"),
        ("In June 2015, it bid. |It won [later that month].", "2015-06-01 month"),
        ("It bid on June 3, 2015, and won [the following day].", "2015-01-01 year"),
        ("In June 2015, it bid. |It won [two weeks later].", "2015-01-01 year"),
        ("In December 2015, it bid. |It won [a week later].", None),
        ("In December 2015, it bid. |It won [the following month].", "2016-01-01 month"),
        ("In June 2015, it bid. |It won [the following March].", "2016-03-01 month"),
        ("In June 2015, it bid. |The next [January] it won.", "2016-01-01 month"),
        ("In June 2015, it bid. |The deal closed in [December].", "2015-12-01 month"),
        ("It bid on 3 June 2015. |The deal closed on [July 9].", "2015-07-09 day"),
        ("In June 2015, it bid for L, founded in 1962. |It won in [July].", "2015-07-01 month"),
        ("History\n2012\n|On [April 3], it bought L.", "2012-04-03 day"),
        ("2012\nIn May it moved.\n2013\nIt grew.\n|In [March] it bought L.", "2013-03-01 month"),
        ("It bought L on [April 3], 2012.", "2012-04-03 day"),
        ("In June 2015, it bid. |The deal closed in [March].", None),
        ("In 2015, it bid. |It won [later that month].", None),
        ("In April 2004, it used a right won in 2002. |In [June] it bought L.", "2004-06-01 month"),
        ("In 1997 it grew. Its 2005 report came. |It bought L [that year].", "2005-01-01 year"),
        ("In June 2015, it bid. L was founded in 1962. |It won in [July].", None),
        ("In June 2015, it bid.\n\n|It bought L in [July].", None),
        ("It listed in 1972. It makes pumps. |It bought L in [July].", None),
        ("It grew. |In [October] of that year, it bought L.", None),
        ("2012\n|On [Tuesday] it bought L.", None),
    ],
)
def test_history_counts_from_the_time_told_of(text, expected, published):
    assert day_of(text, published) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("In June 2015, it bid for M. |It bought L on [Monday].", "2024-05-13 day"),
        ("Vantor was founded in 1962. |It bought L in [March].", "2024-03-01 month"),
        ("Vantor, founded in 1962, bought L in [March].", "2024-03-01 month"),
        ("Vantor, which listed in June 2011, grew. |It bought L in [March].", "2024-03-01 month"),
        ("It rose on Monday. It listed in 2011. |It bought L in [March].", "2024-03-01 month"),
        ("In June 2015, it bid. |It will close the deal in [December].", "2024-12-01 month"),
        ("2012\nIt moved.\nLatest news\n|It bought L in [March].", "2024-03-01 month"),
        ("It bought L in [March] last year.", "2023-03-01 month"),
        ("It bought L [two years ago].", "2022-01-01 year"),
        ("It listed in 2011. |It bought L in [March].", None),
        ("It listed in 2011. Last year it moved. |[That June] it bought L.", None),
    ],
)
def test_news_counts_from_the_date_of_its_page(text, expected):
    assert day_of(text, MAY) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It had 900 staff as of [December 31, 2023].", "2023-12-31"),
        ("It had 900 in [the year ended June 30, 2023].", "2023-06-30"),
        ("It had 900 at [the end of 2022].", "2022-12-31"),
        ("It has 900 staff ([2022]: 1,150).", "2022-01-01"),
        ("It had 900 staff in [FY2019].", "2019-01-01"),
        ("It has 900 staff in [FY25].", "2024-05-14"),
        ("It has 900, down from 1,150 [a year ago].", "2023-01-01"),
        ("In 2021 it had 900, down from 1,150 [a year earlier].", "2020-01-01"),
        ("It [currently] has 900.", "2024-05-14"),
        ("It had 900 [at its peak].", "None"),
    ],
)
def test_as_of_is_read_from_its_span(text, expected):
    assert str(read("as_of", text)["as_of"]) == expected


@pytest.mark.parametrize(
    ("text", "year"),
    [
        ("[FY24]", 2024),
        ("[fiscal 2023]", 2023),
        ("[FY 2022-23]", 2023),
        ("[2022/23]", 2023),
        ("[Q3 FY'22]", 2022),
        ("[3Q21]", 2021),
        ("[last year]", 2023),
        ("Sales in fiscal 2022 beat those of [the prior year].", 2021),
        ("[2019-2021]", None),
    ],
)
def test_years(text, year):
    assert read("year", text)["year"] == year


@pytest.mark.parametrize(
    ("text", "price", "currency"),
    [
        ("Notes (dollars in millions)\n|It paid [$412.5], net of cash.", 412.5e6, "USD"),
        ("(In thousands, except per share amounts)\n|It paid [$95,200] in cash.", 95.2e6, "USD"),
        ("All amounts are in millions of Canadian dollars.\n|It paid [$41].", 41e6, "CAD"),
        ("Amounts in MSEK unless otherwise stated.\n|It paid [450] for L.", 450e6, "SEK"),
        ("(dollars in millions)\n|It paid [$2.1 billion].", 2.1e9, "USD"),
        ("(in thousands)\nSales 9,400\nIt lost $3 million.\n|It paid [$95,200].", 95_200, "USD"),
        ("The fire resulted in millions of dollars of losses. |It paid [$9,000].", 9000, "USD"),
        ("(dollars in millions)\n|It paid [$750,000].", None, None),
    ],
)
def test_a_scale_that_is_stated_once(text, price, currency):
    values = read("price", text)
    assert (values["price"], values["currency"]) == (price, currency)


def test_a_scale_for_money_leaves_counts_alone():
    assert read("staff", "(in thousands)\n|It employs [620] people.")["staff"] == 620
    row = TextContext(scale=stated_scale("Employees (thousands)"), scales_counts=True)
    assert typed_values(FACT, {"name": "V", "staff": "6.2"}, "", None, row)["staff"] == 6200


@pytest.mark.parametrize(
    ("label", "scale"),
    [
        ("Revenue ($ million)", Scale(10**6, "USD")),
        ("Net sales, MSEK", Scale(10**6, "SEK")),
        ("EUR m", Scale(10**6, "EUR")),
        ("€bn", Scale(10**9, "EUR")),
        ("£'000", Scale(10**3, "GBP")),
        ("Rs crore", Scale(10**7, "INR")),
        ("(in thousands)", Scale(10**3)),
        ("Series B", None),
        ("Deals over $5 million", None),
        ("Employees in 2000", None),
    ],
)
def test_the_scale_of_a_label(label, scale):
    assert stated_scale(label) == scale


def test_a_long_page_is_searched_once():
    sentence = "In June 2015, Vantor paid $5 million for a mill (in thousands). "
    page = Page("u", "", sentence * 2_000)
    started = time.process_time()
    years = {context_at(page, n * len(sentence)).year for n in range(1, 2_000, 10)}
    assert years == {2015} and time.process_time() - started < 5

"""A deal's status and dates, and the quotes behind them."""

import random
from dataclasses import replace
from datetime import date

from adhoc.session.evidence import quotes_of
from tests.store.helper import add, ago, deal, mention, open_store, rows, write


def told(status, when="", page="a", **rest):
    return deal(page, status=status, date=when, quote=f"{status} {when} on {page}.", **rest)


AGREED = told("announced", "2020")
STORIES = {
    "closed": ([AGREED, told("completed", "2022")], ("completed", 2022, 2020)),
    "closed on no stated day": ([AGREED, told("completed")], ("completed", 2020, 2020)),
    "a rumour's date": ([told("rumoured", "2018"), told("completed")], ("completed", None, None)),
    "in passing": ([told("", "2019")], (None, 2019, None)),
    "retold after its end": (
        [
            told("cancelled", "2022", on="2022-02-08"),
            told("completed", "2020", "b", on="2024-05-05"),
        ],
        ("cancelled", 2022, None),
    ),
    "blocked, then closed": (
        [told("cancelled", "April 2023"), told("completed", "October 2023")],
        ("completed", 2023, None),
    ),
    "in unknown order": ([told("completed"), told("cancelled")], ("cancelled", None, None)),
    "agreed anew": (
        [AGREED, told("cancelled", "2021"), told("announced", "2024")],
        ("announced", 2024, 2024),
    ),
    "agreed after closing": (
        [told("completed", "2019"), AGREED],
        ("completed", 2019, 2020),
    ),
    "one doubtful against several": (
        [AGREED, told("announced", "2020", "b"), told("completed", "2021", confidence=0.6)],
        ("announced", 2020, 2020),
    ),
}


def test_a_later_event_overrules_an_earlier_one(store):
    add(
        store,
        *(
            replace(each, values=each.values | {"acquired": f"Lumetra{number}"})
            for number, (mentions, _) in enumerate(STORIES.values())
            for each in mentions
        ),
    )
    query = "SELECT status, year(date), year(announced_on) FROM acquisition ORDER BY fact_id"
    assert dict(zip(STORIES, rows(store, query), strict=True)) == {
        name: expected for name, (_, expected) in STORIES.items()
    }


def test_each_detail_keeps_its_quote(store):
    add(store, told("announced", "2020", price="$5m"), told("completed", "2022", "b"))
    add(store, deal("c", confidence=0.99))
    [quotes] = quotes_of([[1]], store)
    gives = {quote.url[-1]: set(quote.gives) for quote in quotes}
    assert gives == {"a": {"price", "announced_on"}, "b": {"status", "date"}, "c": set()}
    write(store, "INSERT INTO corrections VALUES (1, 'date', '2009')")
    assert rows(store, "SELECT date, date_precision FROM acquisition") == [
        (date(2009, 1, 1), "year")
    ]
    [quotes] = quotes_of([[1]], store, most=2)
    assert [(quote.url[-1], quote.corrected) for quote in quotes] == [
        ("a", ("date",)),
        ("b", ("date",)),
    ]


def test_rounds_and_years_tell_facts_apart(store):
    rounds = [("Series A", "2019"), ("Series A", "May 2019"), ("Series B", "2019")]
    add(store, *(mention("funding_round", w, company="Orla", round=r, date=w) for r, w in rounds))
    cuts = [("announced", "2022"), ("completed", "2022"), ("announced", "2024")]
    add(store, *(mention("layoff", s, company="Orla", status=s, date=w) for s, w in cuts))
    assert rows(store, "SELECT round FROM funding_round ORDER BY 1") == [
        ("Series A",),
        ("Series B",),
    ]
    query = "SELECT year(date), status FROM layoff ORDER BY 1"
    assert rows(store, query) == [(2022, "completed"), (2024, "announced")]


def test_the_order_of_arrival_does_not_matter():
    chance = random.Random(16)
    pick = chance.choice

    def any_mention(page):
        said = {"on": pick([None, ago(1), ago(7)]), "confidence": pick([0.6, 0.9, 0.95])}
        said |= {"held": pick([None, None, ago(2), ago(9)]), "present": pick([True, False])}
        firm = pick(["Vantor", "VANTOR", "Orla", "Tarn"])
        spans = pick(
            [
                {
                    "of": "acquisition", "acquirer": firm, "acquired": pick(["Pell", "Selka"]),
                    "status": pick(["", "announced", "completed", "cancelled"]),
                    "date": pick(["", "2019", "May 2019", "2021"]),
                    "price": pick(["", "$5m", "$5 million", "$6m"]),
                },
                {
                    "of": "person_career", "company": firm, "status": pick(["current", "past"]),
                    "person": pick(["Ida Brandt", "Olu Marsh"]),
                    "position": pick(["", "CEO", "chief executive", "chair and CEO"]),
                },
                {"of": "company_employees_number", "company": firm, "employees": pick("567")},
            ]
        )  # fmt: skip
        return mention(page=str(page), **said, **spans)

    crowd = [deal(f"c{n}", "Tarn", "Kessa", on=ago(n / 50), price="$1m") for n in range(150)]
    mentions = [*map(any_mention, range(120)), *crowd]
    answers = []
    for size in (len(mentions), 45):
        chance.shuffle(mentions)
        with (store := open_store()).attached():
            for start in range(0, len(mentions), size):
                add(store, *mentions[start : start + size])
            facts = "SELECT * EXCLUDE (first_seen, last_changed, fact_id) FROM"
            queries = [f"{facts} acquisition", f"{facts} person_career", "FROM companies"]
            answers.append([rows(store, f"{query} ORDER BY ALL") for query in queries])
            query = "SELECT sources, count(*) FROM acquisition JOIN evidence USING (fact_id)"
            assert rows(store, f"{query} WHERE acquired = 'Kessa' GROUP BY 1") == [(150, 150)]
        store.close()
    assert answers[0] == answers[1]


def test_a_raised_bid_gives_the_price(store):
    def bid(target, price, *days, **rest):
        rest.setdefault("status", "announced")
        return [deal(f"{target}{d}", acquired=target, price=price, on=d, **rest) for d in days]

    march, later = ("2021-03-01", "2021-03-02", "2021-03-03"), ("2021-06-01", "2021-07-01")
    for target in ("Raised", "Rounded", "Retold", "Doubtful", "Passing"):
        add(store, *bid(target, "$2.84 billion", *march))
    add(
        store,
        *bid("Raised", "$3.4 billion", "2021-05-01"),
        *bid("Rounded", "$2.8 billion", "2021-05-01"),
        *bid("Retold", "$3.4 billion", "2021-05-01"),
        *bid("Retold", "$2.84 billion", *later),
        *bid("Doubtful", "$3.4 billion", "2021-05-01", confidence=0.7),
        *bid("Passing", "$3.4 billion", "2021-05-01", status=""),
    )
    assert rows(store, "SELECT acquired FROM acquisition WHERE price <> 2.84e9") == [("Raised",)]
    assert rows(store, "SELECT max(price), count(*) FROM acquisition") == [(3.4e9, 5)]

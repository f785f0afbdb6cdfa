"""Going straight from a name to its article or annual report, within the services' limits."""

import asyncio
from datetime import date

import pytest

from adhoc.model.name_link import LinkKind
from adhoc.model.rates import Rates
from adhoc.model.relation import ColumnType
from adhoc.pages.fetch import Fetcher
from adhoc.pages.fetching.errors import FetchError
from adhoc.search.protocol import KeywordQuery, Register, SearchError
from adhoc.search.registry import open_backend
from tests.search.registers import Filer, Sec, WikiPage, Wikipedia, company, most_within
from tests.search.server import Answer
from tests.search.services import CONTACT, look_up

MOVED = ("Category:Redirects from moves",)
PAGES = {
    "Orla Mills": company(),
    "Tarn Weaving": WikiPage(redirect="Orla Mills", categories=MOVED),
    "Orla Mills, Inc.": WikiPage(redirect="Orla Mills"),
    "Quillbase": WikiPage(redirect="Orla Mills"),
    "Fenwick Dyes": WikiPage(redirect="Orla Mills#Purchases", categories=MOVED),
    "Quince": WikiPage(description="Fruit"),
    "Quince Inc.": company(),
    "Medlar": WikiPage(description="Fruit"),
    "Heron": WikiPage(is_disambiguation=True),
    "Heron (company)": company(),
    "Heron Group": company(),
    "Ida Voss": WikiPage(description="Engineer"),
    "Plain Works": WikiPage(),
}


@pytest.mark.parametrize(
    ("name", "titles", "linked"),
    [
        ("Orla Mills", ["Orla Mills"], []),
        ("ORLA MILLS LTD", ["Orla Mills"], []),
        ("orla mills (UK)", ["Orla Mills"], []),
        ("Orla Mills, Inc.", ["Orla Mills"], ["Orla Mills, Inc."]),
        ("Tarn Weaving", ["Orla Mills"], ["Tarn Weaving"]),
        ("Quillbase", ["Orla Mills"], []),  # it may have been bought
        ("Fenwick Dyes", [], []),
        ("Quince", ["Quince Inc."], []),
        ("Medlar", [], []),
        ("Heron", ["Heron (company)", "Heron Group"], []),
        ("Plain Works", ["Plain Works"], []),
        ("Nobody Known", [], []),
        ("Orla Mills|Quince Inc.", [], []),
        ("Orla Mills#Purchases", [], []),
        ("Orla " * 99, [], []),
    ],
)
def test_wikipedia_gives_a_companys_own_article(connect, name, titles, linked):
    backend = connect("wikipedia", Wikipedia(PAGES), contact=CONTACT)
    assert isinstance(backend, Register)
    hits = look_up(backend, name).get(name, [])
    assert [hit.title for hit in hits] == titles
    links = [(link.name, link.other, link.kind) for hit in hits for link in hit.links]
    assert links == [("Orla Mills", other, LinkKind.REDIRECT) for other in linked]


def test_namesakes_are_found_among_many_other_names_too(connect):
    backend = connect("wikipedia", Wikipedia(PAGES), contact=CONTACT)
    found = look_up(backend, "Heron", *(f"Nobody {n}" for n in range(19)))
    assert [hit.title for hit in found["Heron"]] == ["Heron (company)", "Heron Group"]


def test_wikipedia_gives_a_persons_article_and_no_companys(connect):
    backend = connect("wikipedia", Wikipedia(PAGES), contact=CONTACT)
    found = look_up(backend, "ida voss", "Heron", "Quillbase", kind=ColumnType.PERSON)
    assert {name: hit.title for name, [hit] in found.items()} == {"ida voss": "Ida Voss"}


@pytest.mark.parametrize(
    ("name", "title", "most_requests"),
    [("Mill {}", "Mill {}", 4), ("Mill {} Ltd", "Mill {}", 8), ("Mill {}", "Mill {}, Inc.", 16)],
)
def test_200_names_take_few_requests(connect, server, name, title, most_requests):
    pages = {title.format(n): company() for n in range(200)}
    backend = connect("wikipedia", Wikipedia(pages), contact=CONTACT)
    found = {}
    for first in range(0, 200, backend.names_at_once):
        found |= look_up(backend, *map(name.format, range(first, first + backend.names_at_once)))
    assert [hit.title for [hit] in found.values()] == list(pages)
    assert len(server.requests) <= most_requests


@pytest.mark.parametrize("case", ["wikipedia", "edgar"])
@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (Answer("No.", 403), "ADHOC_CONTACT"),
        (Answer({"a": 1}), "malformed"),
        (Answer("", 500), "500"),
    ],
)
def test_a_look_up_that_fails_is_no_missing_page(connect, case, answer, message):
    with pytest.raises(SearchError, match=message):
        look_up(connect(case, answer), "Orla Mills")


FILINGS = (
    ("8-K", "2025-06-01"),
    ("10-K/A", "2025-04-01"),
    ("10-K", "2025-02-03"),
    ("10-K", "2024-02-05"),
)
FILERS = [
    Filer(
        "ORLA MILLS CORP /DE/",
        ("ORL", "ORL-B"),
        ("ORLA MILLS CORP", "TARN WEAVING INC/ NY"),
        FILINGS,
    ),
    Filer("QUILLON COM INC", ("QLN",)),
    Filer("HERON LTD", ("HRN",), filings=(("20-F", "2025-03-01"),)),
    Filer("HERON PLC/ADR", ("HRP",), filings=(("20-F", "2025-03-01"),)),
    Filer("Orla Mills Group Inc.", ("OMG",)),
    Filer("Fenwick Energy Inc.", ("FWE",)),
    Filer("Medlar Trust", ("MDT",), filings=(("N-CSR", "2025-03-01"),)),
]


@pytest.mark.parametrize(
    ("name", "titles"),
    [
        ("Orla Mills", ["ORLA MILLS CORP 10-K"]),
        ("The Orla Mills Corporation", ["ORLA MILLS CORP 10-K"]),
        ("ORL.B", ["ORLA MILLS CORP 10-K"]),
        ("Orla Mills KGaA", []),
        ("Quillon", ["QUILLON COM INC 10-K"]),
        ("Quillon.com", ["QUILLON COM INC 10-K"]),
        ("Heron plc", ["HERON PLC 20-F"]),
        ("Heron", ["HERON LTD 20-F", "HERON PLC 20-F"]),
        ("Fenwick", []),
        ("Medlar Trust", []),
        ("!!!", []),
    ],
)
def test_edgar_finds_the_filer_of_a_name(connect, name, titles):
    hits = look_up(connect("edgar", Sec(FILERS)), name).get(name, [])
    assert [hit.title for hit in hits] == titles


def test_edgar_gives_the_latest_annual_report_with_tickers_and_former_names(connect, server):
    backend = connect("edgar", Sec(FILERS))
    [hit] = look_up(backend, "Orla Mills")["Orla Mills"]
    assert hit.url == f"{server.url}/Archives/edgar/data/0/000000004225000002/report-2025-02-03.htm"
    assert hit.published == date(2025, 2, 3)
    assert [(link.name, link.other, link.kind) for link in hit.links] == [
        ("ORLA MILLS CORP", "ORL", LinkKind.TICKER),
        ("ORLA MILLS CORP", "ORL-B", LinkKind.TICKER),
        ("ORLA MILLS CORP", "TARN WEAVING INC", LinkKind.FORMER),
    ]
    assert look_up(backend, "Quillon") and not look_up(backend, "Heron", kind=ColumnType.PERSON)
    assert len(server.requests) == 3  # the list of tickers is fetched once


def with_sec(server, job):
    async def run():
        rates = Rates()
        backend = open_backend(f"edgar={server.url}", CONTACT, rates)
        async with Fetcher(True, contact=CONTACT, rates=rates) as fetcher:
            try:
                await job(backend, fetcher)
            finally:
                await backend.aclose()

    asyncio.run(run())


def test_searches_and_fetches_together_never_send_the_sec_over_10_in_a_second(server):
    server.answer = Sec([Filer(f"Mill {n} Inc", (f"M{n}",)) for n in range(8)])

    async def job(backend, fetcher):
        async def read(name):
            [hit] = (await backend.look_up([name]))[name]
            await asyncio.gather(fetcher.fetch(hit.url), backend.search(KeywordQuery(name)))

        await asyncio.gather(*(read(f"Mill {n}") for n in range(8)))

    with_sec(server, job)
    assert len(server.requests) == 2 + 3 * 8
    assert most_within(1, server.requests) <= 10


@pytest.mark.parametrize("first", ["search", "fetch"])
def test_once_the_sec_blocks_us_neither_searches_nor_fetches_go_to_it(server, first):
    blocked = Answer("Request Rate Threshold Exceeded", 403)
    server.answer = lambda request: Answer("", 404) if request.path == "/robots.txt" else blocked

    async def job(backend, fetcher):
        calls = {
            "search": lambda: backend.search(KeywordQuery("Orla Mills")),
            "fetch": lambda: fetcher.fetch(f"{server.url}/Archives/report.htm"),
        }
        for name in (first, *calls):
            with pytest.raises((SearchError, FetchError)):
                await calls[name]()

    with_sec(server, job)
    assert len([each for each in server.requests if each.path != "/robots.txt"]) == 1

"""A query's use of registers, paid and private backends, and a second look at open facts."""

import asyncio
import json
import re
from dataclasses import replace

import pytest

import adhoc
from adhoc.cli.summary import troubles
from adhoc.engine import resources
from adhoc.model.mention import Finding
from adhoc.model.name_link import LinkKind, NameLink
from adhoc.model.page import Document
from adhoc.model.run import Stop
from adhoc.pages.parse import parse
from adhoc.pages.passages import split
from adhoc.search.protocol import Capabilities, Hit, Results

NAME = r"[A-Z]\w+(?: [A-Z]\w+)*"
STATUS = {"agreed to buy": "announced", "abandoned": "cancelled", "acquired": "completed"}


class Plain:
    version = "1"

    def extract(self, relation, passages):
        return [list(self.findings(relation.name, each.sentence)) for each in passages]

    def findings(self, relation, sentence):
        founded = re.match(rf"(?P<company>{NAME}) was founded in (?P<year>\d+)", sentence)
        if relation == "company_founded" and founded:
            yield Finding(founded.groupdict(), 0.9)
        deal = re.match(rf"({NAME}) ({'|'.join(STATUS)}) ({NAME})", sentence)
        if relation == "acquisition" and deal:
            spans = {"acquirer": deal[1], "acquired": deal[3], "status": STATUS[deal[2]]}
            yield Finding(spans, 0.9)


def hit(title, text, links=()):
    url = f"https://pages.example/{title.replace(' ', '_')}"
    return Hit(url, title, document=Document(url, text, title=title), links=tuple(links))


class Backend:
    """Gives the pages that have the name, the topics and one of the keywords."""

    def __init__(self, name, hits=(), **capabilities):
        self.name, self.hits, self.queries = name, hits, []
        self.capabilities = Capabilities(phrases=True, any_of=True, **capabilities)

    async def search(self, query, cursor=None):
        self.queries.append(query)

        def fits(text):
            has_all = all(each in text for each in (query.name or "", *query.topics))
            return has_all and any(each in text for each in query.keywords or [""])

        return Results(tuple(each for each in self.hits if fits(each.document.body)))

    def describe(self, query):
        return repr(query)

    async def aclose(self):
        pass

    def was_asked_for(self, name):
        return any(name in repr(query) for query in self.queries)


class Encyclopedia(Backend):
    names_at_once = 50

    def __init__(self, entries, hits=(), **capabilities):
        super().__init__("encyclopedia", hits, **capabilities)
        self.entries, self.look_ups = entries, []

    async def look_up(self, names, kind):
        self.look_ups.append(names)
        return {name: [self.entries[name]] for name in names if name in self.entries}


@pytest.fixture
def on(tmp_path, monkeypatch):
    sessions = []

    def open_session(*backends, **options):
        monkeypatch.setattr(resources, "open_backends", lambda *_: list(backends))
        extractor = f"{__name__}:Plain"
        sessions.append(adhoc.connect(tmp_path / "facts.duckdb", extractor=extractor, **options))
        return sessions[-1]

    yield open_session
    for session in sessions:
        session.close()


def founded(session, names, ending=""):
    return session.sql(
        "SELECT name, year FROM (SELECT unnest(?) AS name) t"
        f" JOIN company_founded ON company = t.name {ending} WITHIN 2m",
        [names],
    )


def test_a_password_in_a_documents_address_is_not_stored(on):
    url = "https://ada:s3cret@pages.example/Orla"
    link = NameLink("Orla", "Orla Tools", LinkKind.REDIRECT, "Orla Tools", url)
    document = Document(url, "Orla was founded in 1950.")
    session = on(Backend("index", [Hit(url, document=document, links=(link,))]))
    assert founded(session, ["Orla"]).fetchall() == [("Orla", 1950)]
    for table in ("company_founded", "evidence", "names", "pages", "searches"):
        assert "s3cret" not in repr(session.sql(f"FROM {table} WITHIN 0s").fetchall())


def test_a_local_backend_gets_no_more_requests_at_once_than_it_allows(on):
    class Counting(Backend):
        under_way = most = 0

        async def search(self, query, cursor=None):
            self.under_way += 1
            self.most = max(self.most, self.under_way)
            await asyncio.sleep(0.02)
            self.under_way -= 1
            return await super().search(query, cursor)

    backend = Counting("shelf", local=True, concurrency=1)
    founded(on(backend), ["Orla", "Tarn", "Voss"])
    assert backend.most == 1


def test_a_register_is_asked_for_many_names_at_once_and_only_the_rest_are_searched_for(on):
    names = [f"Firm{n}" for n in range(120)]
    entries = {name: hit(name, f"{name} was founded in 1950.") for name in names[1:]}
    register = Encyclopedia(entries, [hit("News", "Firm0 was founded in 1960.")], interval=0.5)
    result = founded(on(register), names, "LIMIT 120")
    assert dict(result.fetchall()) == dict.fromkeys(names, 1950) | {"Firm0": 1960}
    assert [len(each) for each in register.look_ups] == [50, 50, 20]
    assert register.queries[0].name == "Firm0"


def test_a_ticker_that_the_run_learns_leads_to_the_companys_own_page(on):
    link = NameLink("Corl Pumps", "CRLP", LinkKind.TICKER, "CRLP", "https://pages.example/list")
    listing = Encyclopedia({"CRLP": hit("Filing", "An annual report.", [link])})
    web = Backend("web", [hit("Corl Pumps", "Corl Pumps was founded in 1921.")])
    result = founded(on(listing, web), ["CRLP"])
    assert result.fetchall() == [("CRLP", 1921)]
    assert [(each.status, each.matched) for each in result.run.coverage] == [
        ("found", "Corl Pumps")
    ]


def test_another_name_that_only_the_users_corpus_gives_stays_off_the_web(on, tmp_path):
    text = "Norvik Marine, formerly Quillon Yards, was founded in 1921.\n"
    (corpus := tmp_path / "room.jsonl").write_text(
        json.dumps({"text": f"{text}Norvik Marine was founded in 1921."})
    )
    web = Backend("web")
    assert founded(on(web, corpus=corpus), ["Quillon Yards"]).fetchall() == [
        ("Quillon Yards", 1921)
    ]
    assert web.was_asked_for("Quillon") and not web.was_asked_for("Norvik")


def test_names_from_a_private_backend_reach_the_web_only_in_a_run_given_both(on):
    index, web = (
        Backend("index", [hit("Memo", "Arvo acquired Belk.")], private=True),
        Backend("web"),
    )
    on(index).sql("FROM acquisition WITHIN 2m")
    join = "FROM acquisition JOIN company_founded ON company = acquired WHERE acquirer = 'Arvo'"
    on(web).sql(f"{join} WITHIN 2m")
    assert web.was_asked_for("Arvo") and not web.was_asked_for("Belk")
    on(index, web).sql(f"{join} WITHIN 2m")
    assert web.was_asked_for("Belk")


def test_paid_requests_stop_at_their_limit_and_the_summary_says_so(on):
    paid = Backend("paid", paid=True)
    session = on(paid)
    session.resources.settings = replace(session.resources.settings, max_paid=3)
    run = founded(session, [f"Firm{n}" for n in range(8)]).run
    assert len(paid.queries) == run.tally.paid_requests == 3
    assert sorted(each.status for each in run.coverage) == ["not_found"] * 3 + ["not_reached"] * 5
    assert "--max-paid" in " ".join(troubles(run))


class Shallow(Backend):
    """Like a web search, it gives only the first of a name's many pages."""

    async def search(self, query, cursor=None):
        return Results((await super().search(query)).hits[:1])


@pytest.mark.parametrize("private", [False, True])
def test_the_outcome_of_an_announced_deal_is_searched_for_unless_the_deal_is_private(on, private):
    offer = hit("Offer", "Arvo agreed to buy Belk Marine, its first takeover.")
    outcome = hit("Outcome", "Arvo abandoned Belk Marine after the vote.")
    first, web = (
        Backend("first", [offer], private=private),
        Shallow("web", [hit("Hi", "Arvo"), outcome]),
    )
    result = on(first, web).sql("SELECT status FROM acquisition WHERE acquirer = 'Arvo' WITHIN 2m")
    assert result.run.stop_reason is Stop.EXHAUSTED
    assert result.fetchall() == [("announced" if private else "cancelled",)]
    assert web.was_asked_for("Belk") is not private


def test_the_sentences_after_an_announcement_are_read_before_other_poor_ones(on, tmp_path):
    filler = [f"Arvo had a quiet day number {n} at the harbour." for n in range(150)]
    lines = [*filler, "Arvo agreed to buy Belk Marine for $4 million.", "Nothing came of it."]
    page = hit("Offer", "\n".join([*lines, "Arvo abandoned Belk Marine", "A takeover."]))
    session = on(Backend("web", [page]))
    session.sql("FROM acquisition WHERE acquirer = 'Arvo' WITHIN 2m")
    order = session.sql("SELECT digest FROM adhoc_readings WITHIN 0s").fetchall()
    digests = {each.sentence: each.digest for each in split(parse(page.document))}
    assert order.index((digests["Nothing came of it."],)) < 100

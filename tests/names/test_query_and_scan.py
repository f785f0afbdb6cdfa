"""The same pages give the same entities and shown names, in any order, by query and by scan."""

import json
import random
import re

import pytest

import adhoc
from adhoc.model.mention import Finding
from tests.conftest import ROOT

NAMES = [
    start + end
    for start in ("Tarn", "Orla", "Gül", "Guel")
    for end in ("", " AG", " Inc.", " Systems", " Energy")
]
LINKS = [
    "{} (formerly {}) makes pumps.",
    "In 2019, {} changed its name to {} after a vote.",
    "{}, doing business as {}, opened a shop.",
    "{}, a subsidiary of {}, makes valves.",
    "Shares of {} (NYSE: TRN) rose, and those of {} fell.",
]


class Deals:
    version = "1"

    def extract(self, relation, passages):
        deal = re.compile("Today (?P<acquirer>.+) acquired (?P<acquired>.+) for cash")
        return [[Finding(m.groupdict(), 0.9) for m in deal.finditer(p.sentence)] for p in passages]


def tables(corpus, extractor, by_scan, *queries):
    with adhoc.connect(":memory:", corpus=corpus, extractor=extractor) as session:
        if by_scan:
            session.scan(corpus, "acquisition", 1, workers=1)
        else:
            session.sql("FROM acquisition WITHIN 5m")
        return [session.sql(f"{query} ORDER BY ALL WITHIN 0s").fetchall() for query in queries]


@pytest.mark.parametrize("seed", range(2))
def test_shuffled_pages_give_the_same_names_by_query_and_by_scan(seed, tmp_path):
    chance = random.Random(seed)
    pages = []
    for number in range(30):
        lines = [f"Today {chance.choice(NAMES[5:])} acquired {chance.choice(NAMES[:5])} for cash."]
        lines += [chance.choice(LINKS).format(*chance.sample(NAMES, 2))] * (number % 4 == 0)
        pages.append({"url": f"https://news.example/{number}", "text": "\n".join(lines)})

    def found(by_scan):
        chance.shuffle(pages)
        corpus = tmp_path / f"{by_scan}.jsonl"
        corpus.write_text("".join(f"{json.dumps(page)}\n" for page in pages))
        deals = "SELECT acquirer, acquired, sources FROM acquisition"
        return tables(corpus, "tests.names.test_query_and_scan:Deals", by_scan, deals, "FROM names")

    _, names = by_query = found(by_scan=False)
    assert {"former", "trading", "ticker"} & {kind for _, _, _, kind, *_ in names}
    assert by_query == found(by_scan=True)


@pytest.mark.parametrize("by_scan", [False, True])
def test_no_deal_of_the_fixtures_shows_under_a_short_and_a_long_name(by_scan):
    query = "SELECT acquirer, acquired FROM acquisition"
    [deals] = tables(ROOT / "fixtures" / "web", "tests.lookup:Lookup", by_scan, query)
    assert ("Pellam & Voss", "Brindlewood Bakeries") in deals
    starts = [tuple(name.split()[0].lower() for name in deal) for deal in deals]
    assert len(starts) == len(set(starts))

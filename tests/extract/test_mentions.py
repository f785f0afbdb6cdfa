from datetime import date

import pytest

from adhoc.extract.mentions import mentions_on
from adhoc.model.mention import Finding
from adhoc.model.page import Page, Record
from adhoc.pages.passages import split
from adhoc.values.words import stems
from tests.extract.support import ACQUISITION, RELATIONS

LEAD = (
    "Norvik Marine Inc. today announced that it has acquired Tessaly, a maker of pumps for "
    "ferries, for $40 million in cash, in its largest deal so far.\n"
)
ABOUT = "About Norvik Marine\n" + "Norvik Marine builds engines for ships of every size. " * 9
DEAL = {"acquirer": "Norvik Marine Inc.", "acquired": "Tessaly"}


def mentions(page, word, *findings, relation=ACQUISITION):
    passage = next(each for each in split(page) if word in each.sentence)
    return mentions_on(page, relation, [(passage, findings)])


def story(title, text):
    return mentions(Page("u", title, text), "Tessaly,", Finding(DEAL, 1))[0].story


def test_a_mention_is_typed_and_placed():
    text = (
        f"{LEAD}Ferries are slow.\fCover\fTurbines hum. We bought Oxbow yesterday for $2 million."
    )
    page = Page("file:///a.pdf", "Norvik grows", text, date(2025, 3, 4), corpus="/room")
    spans = {"acquirer": "We", "acquired": "Oxbow", "date": "yesterday", "price": "$2 million"}
    [mention] = mentions(page, "Oxbow", Finding(spans, 0.9))
    wanted = {"acquirer": "Norvik Marine Inc.", "date": date(2025, 3, 3), "price": 2e6}
    assert wanted.items() <= mention.values.items()
    assert mention.quote == "We bought Oxbow yesterday for $2 million."
    assert (mention.url, mention.page_url) == ("file:///a.pdf#page=3", "file:///a.pdf")
    assert (mention.published, mention.corpus) == (date(2025, 3, 4), "/room")
    assert mention.context >= set(stems("grows pumps turbines"))
    assert mention.context.isdisjoint(stems("slow cover"))


def test_repeats_and_self_deals_are_dropped():
    findings = [
        Finding(DEAL, 0.6),
        Finding(DEAL | {"acquirer": "Norvik Marine"}, 0.9),
        Finding(DEAL | {"acquired": "Norvik Marine"}, 0.9),
    ]
    [mention] = mentions(Page("u", "", LEAD), "Tessaly", *findings)
    assert (mention.confidence, mention.url) == (0.9, "u")


def test_a_symmetric_fact_counts_once():
    page = Page("u", "", "Ida Voss married Otto Lind.")
    one, other = ("Ida Voss", "Otto Lind"), ("Otto Lind", "Ida Voss")
    findings = [Finding({"person": a, "relative": b}, 0.9) for a, b in (one, other)]
    assert len(mentions(page, "Ida", *findings, relation=RELATIONS["family_relation"])) == 1


def test_a_passage_does_not_depend_on_the_others():
    page = Page("u", "Norvik grows", f"{LEAD}We bought Oxbow.")
    first, second = split(page)
    readings = [
        (first, [Finding(DEAL, 1)]),
        (second, [Finding({"acquirer": "We", "acquired": "Oxbow"}, 1)]),
    ]
    apart = [mentions_on(page, ACQUISITION, [each])[0] for each in reversed(readings)]
    assert mentions_on(page, ACQUISITION, readings) == apart[::-1]


def test_copies_are_one_story():
    stories = {
        story("Norvik buys Tessaly", LEAD + ABOUT),
        story("Pump deal", f"By Ida Voss\nOSLO, March 4, 2025 /PRNewswire/ -- {LEAD}Share this"),
        story("", f"OSLO (Tarn Wire) - {LEAD}© Tarn Post"),
        story("", f"OSLO, Norway — {LEAD}"),
        story("", f"This story originally appeared in the Tarn Post on Monday.\n{LEAD}"),
    }
    assert len(stories) == 1


def test_releases_that_share_their_ending_are_different_stories():
    other = LEAD.replace("has acquired", "plans to acquire")
    assert story("Norvik", LEAD + ABOUT) != story("Norvik", other + ABOUT)


STAFF = RELATIONS["company_employees_number"]


@pytest.mark.parametrize(
    ("spans", "present", "held_on"),
    [
        ({}, True, date(2025, 3, 4)),
        ({"as_of": "2019"}, False, date(2019, 1, 1)),
        ({}, False, date(2019, 1, 1)),
    ],
)
def test_a_mention_holds_for_the_time_that_the_extractor_gives(spans, present, held_on):
    page = Page("u", "", "Norvik had 900 people in 2019.", date(2025, 3, 4))
    finding = Finding({"company": "Norvik", "employees": "900"} | spans, 1, present=present)
    [mention] = mentions(page, "Norvik", finding, relation=STAFF)
    assert (mention.held_on, mention.values["as_of"]) == (held_on, held_on)
    assert mention.present == present


def test_a_past_count_does_not_take_the_year_of_another():
    page = Page("u", "", "Norvik once had 900 people, and had 700 in 2019.", date(2025, 3, 4))
    spans = ({"employees": "900"}, {"employees": "700", "as_of": "2019"})
    findings = [Finding({"company": "Norvik"} | each, 1, present=False) for each in spans]
    found = mentions(page, "Norvik", *findings, relation=STAFF)
    assert [each.held_on for each in found] == [None, date(2019, 1, 1)]


def test_a_follow_up_quotes_both_sentences():
    page = Page("u", "Norvik grows", f"{LEAD}Ferries are slow. The deal closed in May 2024.")
    finding = Finding(DEAL | {"status": "completed"}, 1, follows=LEAD.strip())
    [mention] = mentions(page, "closed", finding)
    assert mention.quote == f"{LEAD.strip()} … The deal closed in May 2024."


@pytest.mark.parametrize(
    "text",
    [
        "Norvik, a maker of alarms and locks, has bought Tessaly, a savings bank.",
        "Alarm maker Norvik has bought the savings bank Tessaly.",
        "Tessaly, a savings bank, was sold to the alarm maker Norvik.",
        "Norvik has bought Tessaly.\nNorvik sells alarms.\nTessaly is old. It is a savings bank.",
    ],
)
def test_a_deal_is_about_its_target_and_not_its_buyer(text):
    finding = Finding({"acquirer": "Norvik", "acquired": "Tessaly"}, 1)
    [mention] = mentions(Page("u", "", text), "Tessaly", finding)
    assert mention.key_context >= set(stems("savings bank"))
    assert mention.key_context.isdisjoint(stems("alarms"))


def test_a_tables_row_is_left_to_the_relations_labels():
    line = "Norvik; Leases: 5,563"
    page = Page("u", "", line, records=(Record(0, len(line), (("Leases", "5,563"),)),))
    finding = Finding({"company": "Norvik", "employees": "5,563"}, 1)
    assert mentions(page, "Leases", finding, relation=STAFF) == []

# ruff: noqa: E501
import time

import pytest

from adhoc.extract.name_links import links_on
from adhoc.model.page import Page, Record

FILLER = " It makes pumps and valves for ships in many countries."


def links(text, title="News of the day", **page):
    found = links_on(Page("https://site.example/page", title, text, **page))
    return {(k.name, k.other, k.kind) for k in found if k.kind not in ("usual", "opening")}


def openings(text, title="News of the day"):
    found = links_on(Page("https://site.example/page", title, text))
    return {(link.name, link.other) for link in found if link.kind == "opening"}


@pytest.mark.parametrize(
    ("text", "name", "other", "kind"),
    [
        ("Genvia Digital Inc. (formerly Symtara Corporation) makes software.", "Genvia Digital Inc.", "Symtara Corporation", "former"),
        ("Orla, formerly known as Tarn Tool and Supply Company, makes drills.", "Orla", "Tarn Tool and Supply Company", "former"),
        ("In 2019, Tarn Mills Ltd. changed its name to Orla.", "Orla", "Tarn Mills Ltd.", "former"),
        ("The Bank of Tarn was later renamed Orla Bank in 1990.", "Orla Bank", "Bank of Tarn", "former"),
        ("We changed our name from Tarn, Inc. to Orla, Inc. in May.", "Orla, Inc.", "Tarn, Inc.", "former"),
        ("It was renamed from Tarn Limited to Orla Inc. in May.", "Orla Inc.", "Tarn Limited", "former"),
        ("Orla Systems was named Tarn Radio until 1989.", "Orla Systems", "Tarn Radio", "former"),
        ("Orla Systems was founded in 1950 as Tarn Radio.", "Orla Systems", "Tarn Radio", "former"),
        ("He joined Tarn Steel (now known as Orla Metals) in 1990.", "Orla Metals", "Tarn Steel", "former"),
        ("Tarn Paper was renamed Orla last year.", "Orla", "Tarn Paper", "former"),
        ("Tarn Mills changed its name in May 1986 to 'Orla Systems', and grew.", "Orla Systems", "Tarn Mills", "former"),
        ("Tarn Mills sold its looms and changed its name to Orla.", "Orla", "Tarn Mills", "former"),
        ("Tarn Mills bought Orla Inc., and renamed itself Gull Corp.", "Gull Corp.", "Tarn Mills", "former"),
        ("Tarn Data Processing was set up in 1983. It rebranded as Orla in 2019.", "Orla", "Tarn Data Processing", "former"),
        ("Orla (formerly Tarnline) makes nets.", "Orla", "Tarnline", "former"),
        ("Orla Health (previously Tarn Clinics) opened a ward.", "Orla Health", "Tarn Clinics", "former"),
        ("Orla, then known as Tarn Media, opened a studio.", "Orla", "Tarn Media", "former"),
        ("Formerly known as Tarn Radio, Orla Systems makes aerials.", "Orla Systems", "Tarn Radio", "former"),
        ("It owns Tarn Foods, which was renamed Orla Foods in 2001.", "Orla Foods", "Tarn Foods", "former"),
        ("Tarn Mutual Assurance Society, commonly known as TMAS, sells cover.", "Tarn Mutual Assurance Society", "TMAS", "trading"),
        ("Tarn Services, Inc. d/b/a Fixwell repairs boilers.", "Tarn Services, Inc.", "Fixwell", "trading"),
        ("Shares of Orla trade on the Toronto Stock Exchange under the symbol ORLA.", "Orla", "ORLA", "ticker"),
        ("Tarn Savings is now Orla Bank. Account numbers stay.", "Orla Bank", "Tarn Savings", "former"),
        ("Orla (known until 2021 as Tarn Data Services) runs payrolls.", "Orla", "Tarn Data Services", "former"),
        ("Orla Metals Corp., the former Tarn Mining Corp., digs copper.", "Orla Metals Corp.", "Tarn Mining Corp.", "former"),
        ("Orla Health, which changed its name from Tarn Clinics in May, grew.", "Orla Health", "Tarn Clinics", "former"),
        ("Tarn Ledger, since renamed Orla, sells software.", "Orla", "Tarn Ledger", "former"),
        ("Tarn Systems Inc., which operates under the name Tapwell, grew.", "Tarn Systems Inc.", "Tapwell", "trading"),
        ("Is Orla Power (NASDAQ:ORLA) worth buying today?", "Orla Power", "ORLA", "ticker"),
        ("Tarn Holdings LLC, doing business as Gull Coffee, opened a shop.", "Tarn Holdings LLC", "Gull Coffee", "trading"),
        ("Shares of Harbor Motors (NYSE: HMOT) rose sharply.", "Harbor Motors", "HMOT", "ticker"),
        ("Oslo-based Orla ASA (OSE: ORL; OTC: ORLAF) makes nets.", "Orla ASA", "ORLAF", "ticker"),
        ('Orla Corp. trades on the Nasdaq under the symbol "ORLA".', "Orla Corp.", "ORLA", "ticker"),
        ("Tarn Mills Inc <TRNM> said it will close a plant.", "Tarn Mills Inc", "TRNM", "ticker"),
        ("Shares of Orla ASA (ORL.OL) rose sharply.", "Orla ASA", "ORL", "ticker"),
        ("Shares of Orla (ORLA -1.25%) fell again.", "Orla", "ORLA", "ticker"),
        ("Orla Corp., the pump maker once known as Tarn, grew fast.", "Orla Corp.", "Tarn", "former"),
        ("Workers at Harbor Motors Company (HM) went home.", "Harbor Motors Company", "HM", "short"),
        ('Gull Marine Ltd. ("Gull" or the "Company") makes boats.', "Gull Marine Ltd.", "Gull", "short"),
        ("Chatterly Technologies makes software. Chatterly is growing.", "Chatterly Technologies", "Chatterly", "short"),
        ("It bought Tarn Foods (later renamed Orla Foods) in 2006.", "Orla Foods", "Tarn Foods", "former"),
        ("Hale–Rook Construction has been renamed Orla Data.", "Orla Data", "Hale–Rook Construction", "former"),
        ("Sievert Energy, a subsidiary of Sievert, makes turbines.", "Sievert Energy", "Sievert", "related"),
    ],
)  # fmt: skip
def test_prose_states_a_link(text, name, other, kind):
    assert (name, other, kind) in links(text)


@pytest.mark.parametrize(
    "text",
    [
        "The board hired Ida Voss (formerly Tarn Bank) last year.",
        "Orla Inc., formerly Tarn's pump division, makes pumps.",
        "Orla Inc. (formerly NYSE: ORL) makes pumps.",
        "Orla Systems (formerly Tarn, Gull and Bolt) makes pumps.",
        "Tarn Inc. named Gull Marine as its agent until 2030.",
        "Tarn Inc. renamed Gull Marine after buying it.",
        "A unit of Tarn Inc. was renamed Gull Marine.",
        "It is a unit of Tarn Inc., formerly Gull Marine.",
        "Orla Inc. will be renamed Gull Marine next year.",
        "Tarn Capital acquired most of the mill and changed its name to Orla Paper.",
        "It sold the unit to Tarn Corp., which rebranded Gull as Orla.",
        "The Gull Tower was renamed Orla Plaza in 2001.",
        "Tarn Foods, also known as the Biscuit King, is famous.",
        "Ida Voss is now Deputy Head of Tarn Bank.",
        "Ida Voss, the former Tarn Systems chief, spoke.",
        "She was born in Tarnby, formerly known as Gullvik.",
        "The plant of Orla Inc. (Photo: AP) stands idle.",
        "Why Investors Love Orla (NYSE: ORL)",
        "Norway Airlines cut its flights. Norway is raising taxes.",
        "Tarn Semiconductors makes chips. Gull is 40% owned by Tarn.",
        "Tarn is a large group. It has sold music through Tarn Music Entertainment.",
        "Tarnby Studios makes films. It has lots in Tarnby and near the port.",
        "Orla Inc. made the Gull, which Orla Inc. rebranded as Gull Pro in 2003.",
        "Orla Edison Company (formerly OEC on the NYSE) sold power.",
        "Originally founded as Tarn Laboratory, Inc. in 1967, the firm grew.",
        "Shares of Air Tools and Chemicals, Inc. (NYSE: ATC) rose sharply.",
        "Tarn Financial lends money. In 2001 there was a joint venture between Tarn and Gull.",
        "Shares of reOrla Tech Corp. (NYSE: ATC) rose sharply.",
        "Tarn Systems and Tarn Technologies compete. Tarn is growing.",
    ],
)
def test_prose_that_only_resembles_a_link(text):
    assert links(text) == set()


def test_an_entry_links_its_title_to_the_names_that_it_gives():
    text = (
        "Harbor Motors Company (HM), commonly known as Harmo, is a carmaker listed as NYSE: HMOT."
        " The company was founded in 1921 as Gull Engines."
    )
    assert links(text, "Harbor Motors") >= {
        ("Harbor Motors", "Harbor Motors Company", "legal"),
        ("Harbor Motors Company", "HM", "trading"),
        ("Harbor Motors", "Harmo", "trading"),
        ("Harbor Motors Company", "HMOT", "ticker"),
    }


def test_now_known_as_gives_the_present_name_on_a_namesakes_entry():
    text = "Tarn Inc. is a pump maker. It took a unit from Tarn plc (now known as Orla Systems)."
    renamings = {(new, old) for new, old, kind in links(text, "Tarn") if kind == "former"}
    assert renamings == {("Orla Systems", "Tarn plc")}


def test_a_name_that_an_entry_goes_by_is_not_its_owners():
    text = "Harbor Motor Company (commonly known as Harbor) is a carmaker. It is controlled by the Harbor family."
    assert {
        kind for _, other, kind in links(text, "Harbor Motor Company") if other == "Harbor"
    } == {"trading"}


def test_an_entry_keeps_its_title_as_the_present_name():
    text = "Orla Inc. is an American maker of pumps. In 1960, the company was renamed Gull Pumps."
    assert ("Orla", "Gull Pumps", "former") in links(text, "Orla")


def test_an_entrys_new_ticker_is_its_own_also_after_a_deal():
    text = (
        "Orla Inc. is a maker of pumps. In 2012, the company acquired Gull Marine, Inc."
        ' On June 29, 2015, the company changed the ticker symbol to "ORP" to reflect that.'
    )
    assert ("Orla", "ORP", "ticker") in links(text, "Orla")


def test_an_entry_tells_its_company_from_a_forerunner_with_another_legal_form():
    text = (
        "Orla Inc. is a maker of chips. In 2016, Gull bought Orla Corporation for cash."
        " Gull then merged with Orla Incorporated. Orla Limited was founded in 1950."
    )
    assert links(text, "Orla") == {
        ("Orla", "Orla Inc.", "legal"),
        ("Orla Inc.", "Orla Corporation", "related"),
    }


def test_a_story_about_a_company_may_leave_out_its_wares():
    text = (
        "Tarn, a family firm, has given money to a school in its home town this year.\n"
        "Tarn Uniforms rents out work clothes to firms in many countries."
    )
    assert openings(text, "TARN UNIFORMS GIVES $100,000") == {("Tarn Uniforms", "Tarn")}
    assert links(text, "A gift") == openings(text, "A gift") == set()


@pytest.mark.parametrize(
    ("rest", "is_short"),
    [
        ("In 1980, Tarn went public.", True),
        ("In 1980, Tarn went public. It also sells the Tarn Gull.", True),
        ("In 1980, Tarn went public. Tarn Mills Ltd. did too.", False),
        ("The maker is owned by Tarn.", False),
        ("She now lives in Tarn.", False),
        ("In 1980, Tarn and Rook went public.", False),
    ],
)
def test_the_first_words_of_any_name_may_be_short_for_it(rest, is_short):
    found = openings(f"Voss later founded Tarn Memories. {rest}")
    assert found == ({("Tarn Memories", "Tarn")} if is_short else set())


def test_a_headline_may_be_the_only_place_of_a_short_name():
    text = "The board said that Tarnell Robotik GmbH CEO Ida Voss will step down in the spring."
    link = "Tarnell Robotik GmbH", "Tarnell"
    assert link in openings(text, "TARNELL CHIEF TO LEAVE")
    assert link not in openings(text)
    assert not openings("The board of Spring Robotik will step down in spring.", "Spring Changes")


def test_one_use_that_looks_like_an_owners_does_not_undo_many_others():
    text = "Voss later founded Tarn Memories. It formed a venture between Orla and Tarn."
    assert not openings(text)
    assert openings(text + " Later, Tarn grew again." * 5) == {("Tarn Memories", "Tarn")}


def test_an_entrys_buyer_is_not_its_short_name():
    text = "Tarn Office is a chain of print shops. In 2004 Gull's was bought by Tarn."
    assert openings(text, "Tarn Office") == set()


def test_a_founders_name_is_short_for_the_company_only_by_a_fact():
    text = "Rook Gull is a company that makes cameras. Rook was first. Rook sold many."
    assert links(text, "Rook Gull") == {("Rook Gull", "Rook", "short")}
    text += " It was started by Ida Rook."
    assert links(text, "Rook Gull") == set()
    assert openings(text, "Rook Gull") == {("Rook Gull", "Rook")}


def test_an_entry_that_opens_with_the_bare_name_takes_it():
    text = "Orla is a global company that supplies gases to industry."
    assert links(text, "Orla plc") == {("Orla plc", "Orla", "trading")}


def test_a_stated_renaming_beats_a_guess_at_an_owner():
    text = "Orla Energy, now known as Orla, sells gas. Orla Energy had been part of Orla."
    assert {kind for _, _, kind in links(text)} == {"former"}


@pytest.mark.parametrize(
    ("title", "text", "legal"),
    [
        ("TarnGull", "Tarn Gull Corporation is an oil company.", "Tarn Gull Corporation"),
        ("Tarn", "Tarn Motor Corporation is a manufacturer in Tarn, Aichi.", "Tarn Motor Corporation"),
        ("Orla", "Orla Gas Inc. is a for-profit company whose trade is gas.", "Orla Gas Inc."),
        ("Orla Resorts", "Orla Resorts International is a hotel company.", "Orla Resorts International"),
        ("Orla", "Orla Industries N.V is a chemical company.", "Orla Industries N.V"),
    ],
)  # fmt: skip
def test_an_entry_is_known_however_it_opens(title, text, legal):
    assert (title, legal, "legal") in links(text + FILLER, title)


def test_the_town_in_a_companys_name_is_not_short_for_it():
    text = "Tarnby Pumps is a maker of pumps in Tarnby, Ohio. Tarnby has a port. Tarnby is small."
    assert links(text, "Tarnby Pumps") == openings(text, "Tarnby Pumps") == set()


def test_labelled_fields_give_links_with_their_rows_as_quotes():
    rows = [
        ("Formerly", "Tarn Radio (1950–1971)\nGull Corp."),
        ("Traded as", "Nasdaq: ORLA\nS&P 500 component\nNYSE: GUL (until 1999)"),
        ("Former name", "N/A"),
        ("Parent", "Vantor AG"),
    ]
    text, records = "", []
    for label, value in rows:
        line = f"{label}: {value.replace(chr(10), '; ')}\n"
        records.append(Record(len(text), len(text + line) - 1, ((label, value),), about="Orla"))
        text += line
    found = links_on(Page("u", "Orla", text, subject="Orla", records=tuple(records), corpus="c"))
    assert {(k.other, k.kind) for k in found if k.name == "Orla"} == {
        ("Tarn Radio", "former"),
        ("Gull Corp.", "former"),
        ("ORLA", "ticker"),
    }
    assert all(link.other in link.quote and link.corpus == "c" for link in found)


@pytest.mark.parametrize(
    "piece", ["Tarn Systems (NYSE: T) ", "Tarn formerly ", "(", "Aa ", 'Tarn ("Tarn") Tarn ']
)
def test_time_grows_no_faster_than_the_page(piece):
    def seconds(count):
        start = time.process_time()
        links((piece + "and then ") * count + FILLER)
        return time.process_time() - start

    assert seconds(2000) < 24 * seconds(250) + 0.05


@pytest.mark.parametrize(
    "text",
    [
        "Tarn Cable Laying (TCL) was founded in 1957.",
        "Tarn Cable Laying, or TCL, was founded in 1957.",
        "Tarn Cable Laying, commonly abbreviated TCL, was founded in 1957.",
        "TCL (Tarn Cable Laying) was founded in 1957.",
    ],
)
def test_initials_of_any_name_wait_for_a_fact_to_show_that_it_is_a_company(text):
    assert ("Tarn Cable Laying", "TCL") in openings(text)
    assert not links(text)


def test_a_bought_company_that_takes_its_owners_name_keeps_its_own():
    text = (
        "Orla Inc. is an American maker of pumps. In 2018, Tarn Brands was rebranded as Orla Pro."
    )
    assert ("Tarn Brands", "Orla Pro", "trading") in links(text, "Orla")

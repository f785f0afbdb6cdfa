import random

import pytest

from adhoc.model.name_link import LinkKind, NameLink
from adhoc.model.relation import ColumnType
from adhoc.names.resolver import NameEvidence, resolve


def link(name, other, kind, url="own", year=None):
    return NameLink(name, other, LinkKind(kind), "", url, year=year)


def entry(name, year=2024):
    return link(name, name, "usual", name, year)


def entities(used, *links, kind=ColumnType.COMPANY):
    """`used` has each spelling's number of pages. Gives the spellings under each shown name."""
    pages = {name: [f"{name} {n}" for n in range(count)] for name, count in used.items()}
    found = resolve(kind, NameEvidence(pages, links))
    return {each.shown: each.names.keys() & used.keys() for each in found}


def groups(used, *links):
    counts = used if isinstance(used, dict) else dict.fromkeys(used, 1)
    return sorted(sorted(names) for names in entities(counts, *links).values() if names)


@pytest.mark.parametrize(
    "names",
    [
        ["Tarn", "Tarn AG", "Tarn GmbH", "Tarn Group"],
        ["Tarn Corp.", "Tarn, Inc.", "Tarn LLC"],
        ["Bruckwald", "Brueckwald", "Brückwald"],
        ["PJSC Volnegaz", "Volnegaz", "Волнегаз"],
    ],
)
def test_spellings_alone_make_one_entity(names):
    assert groups(names) == [sorted(names)]


@pytest.mark.parametrize(
    "names",
    [
        ["Morck", "Morck & Co.", "Morck KGaA"],
        ["Tarn AB", "Tarn LLC"],
        ["Tarn", "Tarn Energy", "Tarn Technologies"],
        ["Blu Star", "Blue Star"],
    ],
)
def test_look_alikes_stay_apart(names):
    assert groups(names) == [[name] for name in names]


def test_a_shortening_that_no_fact_needs_names_nobody():
    def names(used, *more):
        evidence = NameEvidence(used, [link("Tarn Foods", "Tarn", "short", "p"), *more])
        return {name for each in resolve(ColumnType.COMPANY, evidence) for name in each.names}

    assert names({"Tarn Foods": ["p"]}) == {"Tarn Foods"}
    assert names({"Tarn Foods": ["p"]}, entry("Tarn Foods")) == {"Tarn Foods"}
    own_page = link("Tarn Foods", "Tarn Foods", "usual", "p")
    assert names({"Tarn Foods": ["p"]}, own_page) == {"Tarn Foods", "Tarn"}


def test_a_names_first_words_are_short_for_it_where_a_fact_of_that_page_has_them():
    used = ["Tarn", "Tarn Memories"]
    assert groups(used, link("Tarn Memories", "Tarn", "opening", "Tarn 0")) == [used]
    assert len(groups(used, link("Tarn Memories", "Tarn", "opening", "another page"))) == 2
    # A product is not known as a company, and a name on many other pages is the parent's.
    assert "Tarn Gull" not in entities({"Tarn": 1}, link("Tarn Gull", "Tarn", "opening", "Tarn 0"))
    parent = {"Tarn": 3, "Tarn Memories": 1}
    assert len(groups(parent, link("Tarn Memories", "Tarn", "opening", "Tarn 0"))) == 2


def test_a_page_can_hold_two_legal_forms_of_one_country_apart():
    apart = NameLink("Tarn Inc.", "Tarn Corp.", LinkKind.RELATED, "It bought Tarn Corp.", "own")
    found = groups(["Tarn", "Tarn Inc.", "Tarn Corp."], link("Tarn", "Tarn Inc.", "legal"), apart)
    assert found == [["Tarn", "Tarn Inc."], ["Tarn Corp."]]


def test_a_bare_name_goes_to_the_company_that_is_clearly_meant():
    expected = [["Tarn", "Tarn AG"], ["Tarn Corp."]]
    assert groups({"Tarn": 9, "Tarn AG": 4, "Tarn Corp.": 1}) == expected
    assert groups(["Tarn", "Tarn AG", "Tarn Corp."], link("Tarn", "Tarn AG", "legal")) == expected


def test_evidence_joins_legal_forms_of_two_countries():
    assert len(groups(["Tarn AG", "Tarn plc"], link("Tarn plc", "Tarn AG", "former"))) == 1


def test_a_chain_of_renamings_is_shown_under_the_last_name():
    used = {"Symtara": 50, "Nortlock": 5, "Genvia": 1}
    renamings = link("Nortlock", "Symtara", "former"), link("Genvia", "Nortlock", "former")
    assert entities(used, *renamings) == {"Genvia": set(used)}


def test_the_usual_spelling_is_shown():
    assert list(entities({"TARN TOOLS": 9, "Tarn Tools": 2, "Tarn Tools Inc.": 1})) == [
        "Tarn Tools"
    ]


@pytest.mark.parametrize(("year", "count"), [(2013, 1), (2024, 2)])
def test_a_former_name_with_a_fresh_entry_is_a_namesake(year, count):
    links = entry("Orla"), entry("Tarn", year), link("Orla", "Tarn", "former")
    assert len(groups(["Orla", "Tarn"], *links)) == count


def test_two_parties_to_one_fact_are_never_one():
    links = link("Orla", "Tarn", "former"), link("Tarn", "Orla", "related")
    assert len(groups(["Orla", "Tarn"], *links)) == 2


def test_a_name_that_two_companies_claim_joins_neither():
    names = ["Tarn", "Tarn Systems", "Tarn Technologies"]
    claims = (link(name, "Tarn", "same_fact", name) for name in names[1:])
    assert len(groups(names, *claims)) == 3


def test_a_short_name_that_could_be_a_parents_holds_only_on_its_page():
    assert len(groups(["Tarn", "Tarn Energy"], link("Tarn Energy", "Tarn", "short"))) == 2
    assert len(groups(["Tarn", "Tarn Energy"], link("Tarn Energy", "Tarn", "short", "Tarn 0"))) == 1
    assert len(groups(["Tarn", "Tarn Systems"], link("Tarn Systems", "Tarn", "short"))) == 1


@pytest.mark.parametrize(
    ("long", "pages", "count"), [("Tarn Cloud", 1, 1), ("Tarn Cloud", 2, 2), ("Tarn Media", 1, 2)]
)
def test_a_well_known_target_takes_a_longer_name_that_only_one_page_has(long, pages, count):
    assert len(groups({"Tarn": 20, long: pages}, link(long, "Tarn", "same_event"))) == count


@pytest.mark.parametrize(
    ("short", "long", "pages", "count"),
    [
        ("Tarnell", "Tarnell Drilling", 2, 1),
        ("Tarnell", "Tarnell Drilling", 4, 2),  # better known, as a parent is
        ("Tarnell", "Tarnell Pictures", 2, 2),
        ("Tarn", "Tarn Drilling", 2, 2),
    ],
)
def test_a_lesser_short_name_holds_on_other_pages(short, long, pages, count):
    shortening = link(long, short, "short", f"{long} 0")
    assert len(groups({short: pages, long: 3}, shortening)) == count


def test_a_short_name_that_facts_spell_out_stays_a_name():
    long = "Tarn Geophysical Inc."
    [entity] = resolve(
        ColumnType.COMPANY, NameEvidence({long: ["own"]}, [link(long, "Tarn", "opening")])
    )
    assert entity.names.keys() == {long, "Tarn"}


def test_an_entrys_first_word_takes_no_name_that_only_other_pages_have_in_facts():
    opening = link("Tarnell Gull", "Tarnell", "opening", "Tarnell Gull 0")
    own = link("Tarnell Gull", "Tarnell Gull", "usual", "Tarnell Gull 0")
    assert len(groups({"Tarnell": 1, "Tarnell Gull": 3}, opening, own)) == 2


def test_a_short_name_goes_to_the_claimant_whose_pages_use_it_in_facts():
    claims = link("Tarn Foods", "Tarn", "short", "Tarn 0"), link("Tarn Steel", "Tarn", "short")
    found = groups(["Tarn", "Tarn Foods", "Tarn Steel"], *claims)
    assert found == [["Tarn", "Tarn Foods"], ["Tarn Steel"]]


def test_a_short_name_goes_to_the_claimant_with_its_ticker():
    tickers = [link(name, "TRN", "ticker") for name in ("Tarn", "Tarn Systems")]
    rival = link("Tarn Cloud", "Tarn", "opening", "Tarn 0")
    found = groups({"Tarn": 3, "Tarn Systems": 1, "Tarn Cloud": 1}, rival, *tickers)
    assert found == [["Tarn", "Tarn Systems"], ["Tarn Cloud"]]
    listed = link("Tarn Cloud", "TCL", "ticker")
    assert (
        len(groups({"Tarn": 3, "Tarn Systems": 1, "Tarn Cloud": 1}, rival, listed, *tickers)) == 3
    )


def test_a_former_name_that_many_have_had_holds_only_on_its_page():
    names = ["First Bank", "Orla"]
    assert len(groups(names, link("Orla", "First Bank", "former"))) == 2
    assert len(groups(names, link("Orla", "First Bank", "former", "First Bank 0"))) == 1


def test_a_trading_name_is_not_taken_from_a_better_known_company():
    claims = link("Tarn Cycles", "Tarn", "trading"), link("Tarn Cloud", "Tarn", "short")
    assert len(groups({"Tarn": 4, "Tarn Cycles": 1, "Tarn Cloud": 4}, *claims)) == 3
    found = groups({"Tarn": 4, "Tarn Cycles": 4, "Tarn Cloud": 1}, *claims)
    assert found == [["Tarn", "Tarn Cycles"], ["Tarn Cloud"]]


def test_a_ticker_joins_names_that_start_alike_and_takes_no_word():
    names = ["All", "Morck KGaA", "Morck & Co.", "Tarn", "Tarn Foods"]
    tickers = zip(["Orla", *names[1:]], ["ALL", "MOK", "MOK", "TRN", "TRN"], strict=True)
    found = groups(names, *(link(name, ticker, "ticker") for name, ticker in tickers))
    assert found == [["All"], ["Morck & Co."], ["Morck KGaA"], ["Tarn", "Tarn Foods"]]


def test_initials_count_once_the_long_name_is_in_a_fact():
    initials = link("Tarn Cable Laying", "TCL", "opening")
    assert groups(["Tarn Cable Laying", "TCL"], initials) == [["TCL", "Tarn Cable Laying"]]
    assert entities({"TCL": 1}, initials) == {"TCL": {"TCL"}}
    assert len(groups(["Tarn Cable", "TC"], link("Tarn Cable", "TC", "opening"))) == 2


def test_a_ticker_chains_no_two_companies():
    tickers = (link("Aclara", "ACON", "ticker", page) for page in "abcd")
    assert len(groups(["Aclara", "ACON Labs"], *tickers, link("ACON Labs", "ACON", "short"))) == 2


@pytest.mark.parametrize("seed", range(40))
def test_the_order_of_the_evidence_changes_nothing(seed):
    chance = random.Random(seed)
    endings = ["", " AG", " Inc.", " Ltd", " Group", " Systems", " Energy"]
    names = [start + end for start in ("Tarn", "Orla", "Gül", "Guel") for end in endings]
    pages = [
        (name, chance.sample("abcdefgh", chance.randint(1, 5))) for name in chance.sample(names, 12)
    ]
    links = [
        link(*chance.sample(names, 2), chance.choice(list(LinkKind)), chance.choice("abc"))
        for _ in range(10)
    ]

    def resolved():
        chance.shuffle(pages)
        chance.shuffle(links)
        found = resolve(ColumnType.COMPANY, NameEvidence(dict(pages), links))
        assert len({each.key for each in found}) == len(found)
        return {each.key: each for each in found}

    assert resolved() == resolved()

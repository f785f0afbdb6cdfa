from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adhoc.model.errors import AdhocError
from adhoc.names.keys import NAME_TYPES, name_key
from adhoc.store.readings import Reading
from tests.store.helper import add, deal, mention, open_store, rows, write

LONG = "Vantor has agreed to buy Lumetra, a maker of heat pumps for schools and hospitals, " * 2


def job(page, position=None, **rest):
    spans = {"position": position} if position else {}
    return mention("person_career", page, person="Ida Brandt", company="Vantor", **spans, **rest)


def kin(page, person, relative, kind):
    return mention("family_relation", page, person=person, relative=relative, relation_type=kind)


def test_spellings_merge_and_a_repeat_is_no_change(store):
    assert [fact.fact_id for fact in add(store, deal("a"), deal("a"))] == [1]
    assert add(store, deal("b", "VANTOR", "Lumetra Inc.", confidence=0.95)) == []
    before = rows(store, "FROM acquisition")
    assert add(store, deal("a")) == []
    assert rows(store, "FROM acquisition") == before
    assert rows(store, "SELECT acquirer, sources, confidence, quote FROM acquisition") == [
        ("Vantor AG", 2, 0.9725, "Said on b.")
    ]
    assert rows(store, "SELECT fact_id, fields->>'acquirer' FROM evidence") == [
        (1, "Vantor AG"),
        (1, "VANTOR"),
    ]
    add(store, mention("company_founded", "c", company="Vantor A.G.", year="1962"))
    assert rows(store, "SELECT company FROM company_founded") == rows(
        store, "SELECT acquirer FROM acquisition"
    )
    assert rows(store, "SELECT fact_id FROM adhoc_about WHERE list_has_all(stems, ['b'])") == [(1,)]


def test_status_follows_its_stages_then_the_latest(store):
    for page, status, on, expected in [
        ("a", "announced", "2024-02-01", ("announced", "Said on a.")),
        ("b", "rumoured", "2024-03-01", ("announced", "Said on a.")),
        ("c", "cancelled", "2024-05-01", ("cancelled", "Said on c.")),
        ("d", "completed", "2024-04-01", ("cancelled", "Said on c.")),
        ("e", "completed", "2024-06-01", ("completed", "Said on e.")),
    ]:
        add(store, deal(page, status=status, on=on))
        assert rows(store, "SELECT status, quote FROM acquisition") == [expected]


def test_last_changed_moves_only_with_a_value(store):
    query = "SELECT last_changed > first_seen FROM acquisition"
    add(store, deal("a", status="announced", price="$5m", date="2024"))
    add(store, deal("b", status="announced", price="$5 million"))
    assert rows(store, query) == [(False,)]
    add(store, deal("c", status="cancelled"))
    assert rows(store, query) == [(True,)]


def test_sources_vote_and_copies_count_once(store):
    add(
        store,
        deal("a", price="€9m", story="wire", confidence=0.99, date="2024"),
        deal("b", price="€9m", story="wire", quote=LONG, date="2024"),
        deal("c", price="€9m", quote=LONG.upper()),
        deal("d", price="$5 million", date="March 3, 2024"),
        deal("e", price="US$5m", date="2024", confidence=0.8),
        deal("f", price="undisclosed"),
    )
    assert rows(store, "SELECT sources, price, currency, price_text, date FROM acquisition") == [
        (4, 5e6, "USD", "$5 million", date(2024, 3, 3))
    ]


def test_a_nullable_key_tells_facts_apart_when_stated(store):
    query = "SELECT position, sources, fact_id FROM person_career ORDER BY fact_id"
    add(store, job("a"))
    assert add(store, job("b", "CEO"), job("c", "chief executive officer")) == []
    assert rows(store, query) == [("CEO", 3, 1)]
    assert len(add(store, job("d", "CFO"))) == 1
    assert rows(store, query) == [(None, 1, 1), ("CEO", 2, 2), ("CFO", 1, 4)]

    for page, when in [("a", "2020"), ("b", "May 2020"), ("c", "2023")]:
        add(store, mention("company_reorganization", page, company="Vantor", date=when))
    assert rows(store, "SELECT date_text, sources FROM company_reorganization ORDER BY date") == [
        ("May 2020", 2),
        ("2023", 1),
    ]


def test_a_symmetric_fact_merges_across_directions(store):
    add(store, kin("a", "Ida Brandt", "Tom Brandt", "sibling"))
    add(store, *(kin(page, "Tom Brandt", "Ida Brandt", "parent") for page in "bc"))
    query = "SELECT person, relation_type, sources FROM adhoc_both_ways_family_relation ORDER BY 1"
    assert rows(store, query) == [("Ida Brandt", "child", 3), ("Tom Brandt", "parent", 3)]
    assert store.keys_with_facts("family_relation", "person") == {"ida brandt", "tom brandt"}


@pytest.mark.parametrize("step", [1, -1])
def test_a_symmetric_fact_has_one_direction_in_any_order(store, step):
    told = [
        kin("a", "Tom Brandt", "Ida Brandt", "parent"),
        kin("b", "Ida Brandt", "Tom Brandt", "child"),
    ]
    first, second = told[::step]
    query = "SELECT person, relation_type, last_changed::VARCHAR FROM family_relation"
    add(store, first)
    [(person, _, changed)] = rows(store, query)
    assert person == first.values["person"]
    assert add(store, second) == []
    assert rows(store, query) == [("Ida Brandt", "child", changed)]


def test_a_person_of_one_word_matches_nobody_on_other_pages(store):
    add(store, *(mention("conviction", p, person="Mr. Brandt", charge="fraud") for p in "ab"))
    add(store, mention("person_career", "c", person="Brandt", company="Vantor"))
    join = """SELECT count(*) FROM conviction c JOIN person_career p
              ON entity_key('person', c.person) = adhoc_match_key('person', p.person)"""
    assert rows(store, "SELECT count(*) FROM conviction") == [(2,)]
    assert rows(store, join) == [(0,)]
    write(store, "INSERT INTO aliases VALUES ('Brandt', 'Brandt')")
    assert rows(store, join) == [(1,)]


def test_a_retold_deal_is_not_news_and_a_cancelled_one_is(store):
    query = "SELECT status, published::VARCHAR FROM acquisition"
    add(store, deal("b", on="2025-06-01", status="announced"), deal("u", status="announced"))
    add(store, deal("a", on="2024-01-05", status="announced"))
    assert rows(store, query) == [("announced", "2024-01-05")]
    add(store, deal("c", on="2025-07-01", status="cancelled"))
    assert rows(store, query) == [("cancelled", "2025-07-01")]


def test_a_product_is_one_with_and_without_its_makers_name(store):
    names = ["Gull", "Vantor Gull", "VANTOR® gull", "Vantor Tools Gull", "Gull 2", "Vantor"]
    for page, name in enumerate(names):
        add(store, mention("company_product", str(page), company="Vantor Tools AG", product=name))
    query = "SELECT product, sources FROM company_product ORDER BY 1"
    assert rows(store, query) == [("Gull", 4), ("Gull 2", 1), ("Vantor", 1)]
    add(store, mention("company_product", "x", company="VTG", product="Vantor Gull"))
    write(store, "INSERT INTO aliases VALUES ('VTG', 'Vantor Tools')")
    assert rows(store, query) == [("Gull", 5), ("Gull 2", 1), ("Vantor", 1)]


def test_nobody_buys_themselves(store):
    assert add(store, deal("a", "Vantor Inc", "Vantor Corp")) == []
    write(store, "INSERT INTO aliases VALUES ('Vantor Corp', 'Vantor Corp')")
    assert rows(store, "SELECT acquirer, acquired FROM acquisition") == [
        ("Vantor Inc", "Vantor Corp")
    ]


def test_a_batch_is_all_or_nothing(store):
    unknown = type(deal("a"))("nothing", {}, 1, "", "", "", None, frozenset(), 0)
    with pytest.raises(AdhocError, match="no relation nothing"):
        store.commit(1, 0, [Reading(7, "f", "e", [])], [deal("a"), unknown])
    assert store.readings.lookup("f", "e", [7]) == {}
    assert not store.in_transaction()


def test_text_stays_text(store):
    name = "O'Hare\"); DROP TABLE runs; -- \0 \\1 🙂"
    add(store, deal("a", name, quote="broken \ud800"), deal("a", name, quote="broken \ud800"))
    assert rows(store, "SELECT acquirer, quote FROM acquisition") == [(name, "broken ?")]
    write(store, "INSERT INTO aliases VALUES (?, ?)", "Lumetra", name + "!x")
    assert rows(store, "SELECT acquired FROM acquisition") == [(name + "!x",)]


WORDS = "The the A Vantor AG Inc. & Co Group Capital Dr. Jr CEO U.S. chief executive 1.5"
PIECES = [*WORDS.split(), *" \0\n\t.,-–'’®™\u00a0ÉßİıΣςØ한が习"]
LETTERS = st.characters(max_codepoint=0x52F, exclude_categories=["Cs", "Cn"])
SPELLINGS = st.lists(st.sampled_from(PIECES) | st.text(LETTERS, max_size=3), max_size=6).flatmap(
    lambda pieces: st.sampled_from([" ".join(pieces), "".join(pieces)])
)


@pytest.mark.parametrize("aliased", [False, True])
def test_python_and_sql_give_the_same_key(store, aliased):
    if aliased:
        write(store, "INSERT INTO aliases VALUES ('Vantor AG', 'Vantor AG'), ('Capital', 'CEO')")
    twin = store.entity_key if aliased else name_key
    keys = ", ".join(f"entity_key('{kind}', s)" for kind in NAME_TYPES)

    @settings(derandomize=True, max_examples=12, deadline=None)
    @given(st.lists(SPELLINGS, min_size=30, max_size=30))
    def agree(spellings):
        spellings = [*spellings, "VANTOR ag", "the Capital"]
        assert rows(store, f"SELECT {keys} FROM unnest(?) t(s)", spellings) == [
            tuple(twin(kind, spelling) for kind in NAME_TYPES) for spelling in spellings
        ]

    agree()


JOBS = st.tuples(st.sampled_from([None, "CEO", "CFO"]), st.sampled_from(["Vantor", "VT", "Orla"]))


@settings(derandomize=True, max_examples=4, deadline=None)
@given(st.lists(JOBS, min_size=4, max_size=8))
def test_facts_do_not_depend_on_batches_or_on_when_an_alias_came(jobs):
    mentions = [
        mention("person_career", str(n), person="Ida Brandt", company=firm, position=title or "")
        for n, (title, firm) in enumerate(jobs)
    ]
    alias = "INSERT INTO aliases VALUES ('VT', 'Vantor')"
    query = "SELECT * EXCLUDE (first_seen, last_changed) FROM person_career ORDER BY fact_id"
    one, other = open_store(), open_store()
    with one.attached(), other.attached():
        write(one, alias)
        add(one, *mentions)
        for each in mentions:
            add(other, each)
        write(other, alias)
        assert rows(one, query) == rows(other, query)

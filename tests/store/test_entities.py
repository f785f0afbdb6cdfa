import random
from dataclasses import replace

import duckdb
import pytest

from adhoc.model.errors import AdhocError
from adhoc.model.name_link import LinkKind, NameLink
from tests.store.helper import add, deal, mention, open_store, rows, write


def link(name, other, kind, page="own", corpus=None):
    url = f"https://news.example/{page}"
    return NameLink(name, other, LinkKind(kind), f"{name} is {other}.", url, corpus)


def state(store, *links):
    store.commit(1, 0.5, [], [], links)


def seat(company, place, page=None):
    values = {"company": company, "location": place, "location_type": "headquarters"}
    return mention("company_location", page or company, **values)


def seats_of(store, name):
    store.match_names([name])
    query = "SELECT location FROM company_location"
    query += " WHERE entity_key('company', company) = entity_key('company', ?)"
    return [place for (place,) in rows(store, query, name)]


def test_a_link_merges_stored_facts_under_the_present_name(store):
    add(store, deal("a", "Symtara Corporation"), deal("b", "Genvia Digital"))
    state(store, link("Genvia Digital Inc.", "Symtara", "former"))
    assert rows(store, "SELECT acquirer, sources FROM acquisition") == [("Genvia Digital", 2)]
    assert rows(store, "SELECT entity, kind, url, quote FROM names WHERE name = 'Symtara'") == [
        ("Genvia Digital", "former", "https://news.example/own", "Genvia Digital Inc. is Symtara.")
    ]
    assert store.match_names(["Symtara"])["Symtara"].names == ("Genvia Digital",)
    assert rows(store, "FROM aliases") == []


def test_one_deal_under_two_names_counts_once_until_a_rival_comes(store):
    add(store, deal("a", acquired="Chatterly Commerce"), deal("b", acquired="Chatterly"))
    assert rows(store, "SELECT acquired FROM acquisition") == [("Chatterly Commerce",)]
    add(store, deal("c", acquired="Chatterly Foods"))
    assert rows(store, "SELECT count(*) FROM acquisition") == [(3,)]


@pytest.mark.parametrize("buyer", ["Pellam & Voss", "Pellam Foods", "Pellam Bakeries"])
def test_a_buyer_may_go_by_its_first_word(store, buyer):
    add(store, deal("a", buyer), deal("b", "Pellam"))
    assert rows(store, "SELECT acquirer FROM acquisition") == [(buyer,)]


def test_a_parent_and_its_part_may_buy_the_same_company_or_share_a_seat(store):
    add(store, deal("a", "Tarn"), deal("b", "Tarn Energy"))
    add(store, seat("Tarn", "Oslo"), seat("Tarn Energy", "Oslo"))
    assert rows(store, "SELECT count(DISTINCT entity) FROM names WHERE name LIKE 'Tarn%'") == [(2,)]


def test_a_fact_on_very_many_pages_keeps_the_same_few_for_its_names():
    told = [deal(f"p{n}", acquired="Lumetra" + " Systems" * (n % 9 == 0)) for n in range(400)]
    tables = []
    for batches in ([told], [told[300:], told[:50], told[50:300]]):
        store = open_store()
        with store.attached():
            for batch in batches:
                add(store, *batch)
            assert rows(store, "SELECT acquired FROM acquisition") == [("Lumetra",)]
            uses = rows(
                store, "SELECT url FROM adhoc_name_uses WHERE spelling = 'Lumetra' ORDER BY 1"
            )
            assert uses == rows(store, "SELECT url FROM adhoc_name_links ORDER BY 1")
            tables.append((uses, rows(store, "FROM names ORDER BY ALL")))
    assert len(uses) == 200
    assert tables[0] == tables[1]


def test_a_persons_short_form_links_only_at_the_same_company(store):
    jobs = [("Tim Brandt", "Orla"), ("Timothy W. Brandt", "Orla AG"), ("T. Brandt", "Tarn")]
    add(store, *(mention("person_career", who, person=who, company=firm) for who, firm in jobs))
    found = rows(store, "SELECT person FROM person_career ORDER BY 1")
    assert found == [("T. Brandt",), ("Timothy W. Brandt",)]


@pytest.fixture
def known(store):
    add(
        store,
        seat("Gilvane Sciences, Inc.", "Foster City, California"),
        seat("Morck & Co.", "Rahway, New Jersey"),
        seat("Morck KGaA", "Darmstadt"),
        seat("Eastvale Chemical", "Kingsport, Tennessee"),
        seat("Eastvale Systems", "Rochester, New York"),
        seat("Harbor Motors International", "Detroit, Michigan"),
        seat("Total Systems", "Columbus"),
        seat("Sievert Energy", "Munich"),
        seat("Brueckwald", "Ulm"),
        seat("Alvesco Uniforms", "Ogden"),
        seat("Orla Records", "Cork"),
        mention("company_ticker", "t", company="Gilvane Sciences", ticker="GLVN"),
    )
    return store


@pytest.mark.parametrize(
    ("name", "city"),
    [
        ("GLVN", "Foster City"),
        ("Gilvane", "Foster City"),
        ("Gilvane (US)", "Foster City"),
        ("Morck (Germany)", "Darmstadt"),
        ("MORCK & CO INC", "Rahway"),
        ("Eastvale (Kingsport, TN)", "Kingsport"),
        ("HARBOR MOTORS INTL CORP /DE/", "Detroit"),
        ("Brückwald", "Ulm"),
        ("Alvesco", "Ogden"),
        ("Orla", None),
        *((name, None) for name in ["", "Inc.", "Total", "GS", "Sievert", "Morck", "Eastvale"]),
        ("Gilvane (Germany)", None),
        ("Gilvane Sciences AB", None),
    ],
)
def test_a_users_name_goes_to_the_one_company_that_fits(known, name, city):
    assert [place.split(",")[0] for place in seats_of(known, name)] == ([city] if city else [])


def test_an_unknown_name_is_also_searched_with_its_umlaut(store):
    matches = store.match_names(["Brueckwald", "Gülden", "Blue Quest"])
    assert [match.names for match in matches.values()] == [("Brückwald",), ("Guelden",), ()]


def test_a_long_list_matches_as_a_short_one_does(known):
    names = ["The Gilvane Co.", "GLVN", "Brückwald", "PT Total", "Morck", "Nobody"]
    padding = [f"Firm {n}" for n in range(5000)]
    long = known.match_names([*names, *padding])
    assert {name: long[name] for name in names} == known.match_names(names)


def test_a_match_follows_the_evidence(store):
    query = "SELECT count(*) FROM company_location"
    query += " WHERE entity_key('company', company) = entity_key('company', 'Tarn')"
    assert store.match_names(["Tarn"])["Tarn"].entity is None
    add(store, seat("Tarn Pumps", "Molde"))
    assert rows(store, query) == [(1,)]
    add(store, seat("Tarn Systems", "Oslo"))
    assert seats_of(store, "Tarn") == ["Oslo"]
    add(store, seat("Tarn Technologies", "Bergen"))
    assert rows(store, query) == [(0,)]
    assert store.match_names(["Tarn"])["Tarn"].candidates == ("Tarn Systems", "Tarn Technologies")
    add(store, seat("Tarn", "Bodø"))
    assert seats_of(store, "Tarn") == ["Bodø"]


def test_aliases_overrule_links(store):
    query = "SELECT acquirer FROM acquisition ORDER BY 1"
    add(store, deal("a", "Symtara"), deal("b", "Genvia Digital"))
    state(store, link("Genvia Digital", "Symtara", "former"))
    write(store, "INSERT INTO aliases VALUES ('Genvia Digital', 'Genvia')")
    assert rows(store, query) == [("Genvia",)]
    write(store, "INSERT INTO aliases VALUES ('Symtara', 'Symtara')")
    assert rows(store, query) == [("Genvia",), ("Symtara",)]
    write(store, "DELETE FROM aliases")
    assert rows(store, query) == [("Genvia Digital",)]


def test_what_only_a_local_corpus_links_is_not_for_the_web(store):
    add(store, deal("a", "Orla"))
    state(store, link("Orla", "Tarn Radio", "former"))
    assert store.match_names(["Orla"])["Orla"].public == ("Tarn Radio",)
    state(store, link("Orla", "Project Falcon", "trading", corpus="memos"))
    match = store.match_names(["Project Falcon"])["Project Falcon"]
    assert "Orla" in match.names and match.public == ()
    assert store.private_names(["Orla", "Project Falcon"], []) == {"Project Falcon"}


def test_a_batch_that_fails_links_nothing(store):
    unknown = replace(deal("a"), relation="nothing")
    with pytest.raises(AdhocError):
        store.commit(1, 0, [], [unknown], [link("Orla", "Tarn", "former")])
    add(store, deal("b", "Tarn"))
    assert store.entity_key("company", "Tarn") != store.entity_key("company", "Orla")


def test_stock_duckdb_knows_many_links(tmp_path):
    store = open_store(tmp_path / "facts.duckdb")
    with store.attached():
        state(store, *(link(f"Firm {n}", f"O'Näme {n}", "former") for n in range(200)))
    store.close()
    with duckdb.connect() as stock:
        stock.execute(f"ATTACH '{tmp_path / 'facts.duckdb'}' AS other")
        equal = (
            "other.entity_key('company', 'Firm ' || n) = other.entity_key('company', 'ONAME ' || n)"
        )
        assert stock.sql(f"SELECT count_if({equal}) FROM range(300) t(n)").fetchall() == [(200,)]


@pytest.mark.parametrize("seed", range(2))
def test_order_and_batches_change_no_entity_or_shown_name(seed):
    chance = random.Random(seed)
    endings = ["", " AG", " Inc.", " Systems", " Energy"]
    names = [start + end for start in ("Tarn", "ORLA", "Orla", "Gül", "Guel") for end in endings]
    kinds = ["legal", "former", "trading", "short", "ticker", "related"]
    evidence = [
        *(deal(str(n), chance.choice(names), chance.choice(names[:5])) for n in range(14)),
        *(seat(chance.choice(names), "Oslo", str(n)) for n in range(6)),
        *(link(*chance.sample(names, 2), chance.choice(kinds), str(n)) for n in range(6)),
    ]
    asked = ["Tarn Ltd", "Gul", "Orla (Norway)"]

    def tables(batch, ask_first):
        chance.shuffle(evidence)
        store = open_store()
        with store.attached():
            store.match_names(asked if ask_first else [])
            for start in range(0, len(evidence), batch):
                some = evidence[start : start + batch]
                links = [each for each in some if isinstance(each, NameLink)]
                store.commit(1, 0.5, [], [each for each in some if each not in links], links)
            store.match_names([] if ask_first else asked)
            keys = rows(store, "SELECT entity_key('company', s) FROM unnest(?) t(s)", names + asked)
            assert keys == [(store.entity_key("company", name),) for name in names + asked]
            facts = rows(store, "SELECT acquirer, acquired, sources FROM acquisition ORDER BY ALL")
            return keys, facts, rows(store, "FROM names ORDER BY ALL")

    assert tables(3, ask_first=True) == tables(len(evidence), ask_first=False)

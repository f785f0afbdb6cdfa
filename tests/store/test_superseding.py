from dataclasses import replace

from adhoc.model.mention import PageRead
from tests.store.helper import deal, mention, relation, rows, write

STAFF = "company_employees_number"


def staff(count):
    return mention(STAFF, "a", company="Vantor", employees=count, quote=f"It employs {count}.")


def read(store, run, version, *mentions, extractor="one", sentences=None, text=""):
    sentences = [each.quote for each in mentions] if sentences is None else sentences
    page = PageRead("https://news.example/a", version, STAFF, extractor, sentences, text)
    return [fact.fact_id for fact in store.commit(run, 0, [], mentions, reads=[page])]


def counts(store):
    return rows(store, f"SELECT fact_id, employees FROM {STAFF} ORDER BY 1")


def test_a_changed_page_stops_counting_until_it_changes_back(store):
    read(store, 1, 10, staff("900"))
    assert read(store, 2, 20, staff("950")) == [2]
    assert counts(store) == [(2, 950)]
    query = "SELECT fact_id, superseded FROM evidence ORDER BY 1"
    assert rows(store, query) == [(1, True), (2, False)]
    assert read(store, 3, 10, staff("900")) == [1]
    assert rows(store, query) == [(1, False), (2, True)]
    assert counts(store) == [(1, 900)]


def test_a_sentence_that_stays_on_a_changed_page_keeps_its_facts(store):
    deals = [deal("a", acquired=name, quote=f"It bought {name}.") for name in ("Orla", "Pell")]
    store.commit(1, 0, [], deals, reads=[PageRead(deals[0].page_url, 10, "acquisition", "one")])
    read(store, 2, 20, text="Today's weather. It bought\nOrla.")
    assert rows(store, "SELECT acquired FROM acquisition") == [("Orla",)]


def test_versions_within_one_run_stand_together(store):
    read(store, 1, 10, staff("900"))
    read(store, 1, 20, staff("950"))
    assert counts(store) == [(1, 900), (2, 950)]


def test_a_newer_extractor_replaces_only_what_it_has_read(store):
    read(store, 1, 10, staff("900"), staff("950"), staff("990"))
    doubtful = replace(staff("950"), confidence=0.7)
    sentences = ["It employs 900.", "It employs 950."]
    assert read(store, 2, 10, doubtful, extractor="two", sentences=sentences) == []
    query = f"SELECT fact_id, confidence FROM {STAFF} ORDER BY 1"
    assert rows(store, query) == [(2, 0.7), (3, 0.9)]


def test_edits_hold(store):
    read(store, 1, 10, staff("900"), staff("950"))
    write(
        store,
        "INSERT INTO corrections VALUES (1, 'employees', 901); INSERT INTO rejected VALUES (2)",
    )
    read(store, 2, 20, replace(staff("950"), quote="It has 950 staff."))
    assert counts(store) == [(1, 901)]


def test_a_seed_stays_though_no_pattern_finds_it_again(store):
    supplies = relation("LEARN RELATION supplies (maker company, buyer company) FROM 'seeds.csv'")
    seed = mention(supplies, "a", maker="Orla", buyer="Pell")
    store.create_learned(supplies, [], 1, 0, [seed])
    store.commit(2, 0, [], [], reads=[PageRead(seed.page_url, 1, "supplies", "one", [seed.quote])])
    assert rows(store, "SELECT maker FROM supplies") == [("Orla",)]

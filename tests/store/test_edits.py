import pytest

from adhoc.model.errors import AdhocError
from adhoc.session.evidence import quotes_of
from tests.store.helper import add, deal, mention, rows, write
from tests.store.test_facts import job, kin

DEALS = "SELECT acquirer, sources, fact_id FROM acquisition ORDER BY fact_id"


def test_an_alias_merges_until_it_is_deleted(store):
    add(store, deal("a", "H&R"), deal("b", "Hale & Rook Inc."), deal("c", "H&R"))
    write(store, "INSERT INTO aliases VALUES ('H&R', 'Hale & Rook')")
    assert rows(store, DEALS) == [("Hale & Rook", 3, 1)]
    assert rows(store, "SELECT DISTINCT fact_id FROM evidence") == [(1,)]
    write(store, "DELETE FROM aliases")
    assert rows(store, DEALS) == [("H&R", 2, 1), ("Hale & Rook Inc.", 1, 2)]


@pytest.mark.parametrize("name", ["Orla KGaA", "Orla Darmstadt"])
def test_an_exact_spelling_splits(store, name):
    add(store, deal("a", "Orla KGaA"), deal("b", "Orla & Co"), deal("c", "ORLA"))
    write(store, "INSERT INTO aliases VALUES ('Orla KGaA', ?)", name)
    assert rows(store, DEALS) == [(name, 1, 1), ("Orla & Co", 2, 2)]


def test_aliases_form_chains_and_circles_and_rename(store):
    add(store, deal("a", "Aa"), deal("b", "Bb"), deal("c", "Cc"), deal("d", "VANTOR"))
    write(store, "INSERT INTO aliases VALUES ('Aa', 'Bb'), ('Bb', 'Cc'), ('Vantor', 'Vantor AG')")
    assert rows(store, DEALS) == [("Cc", 3, 1), ("Vantor AG", 1, 4)]
    write(store, "INSERT INTO aliases VALUES ('Cc', 'Aa')")
    assert rows(store, DEALS) == [("Aa", 3, 1), ("Vantor AG", 1, 4)]


def test_edits_hold_through_later_mentions_and_merges(store):
    add(store, deal("a", "VT", price="$1m"), deal("b", price="$2m"), deal("c", "Orla"))
    write(store, "INSERT INTO corrections VALUES (2, 'price', 20e9)")
    write(store, "INSERT INTO rejected VALUES (3)")
    write(store, "INSERT INTO aliases VALUES ('VT', 'Vantor')")
    assert add(store, deal("d", price="$2m"), deal("e", "Orla Inc")) == []
    assert rows(store, "SELECT fact_id, price, currency, price_text FROM acquisition") == [
        (1, 20e9, "USD", "20,000,000,000")
    ]
    write(store, "DELETE FROM rejected; DELETE FROM corrections")
    assert rows(store, "SELECT fact_id, price FROM acquisition ORDER BY 1") == [(1, 2e6), (3, None)]


def test_a_corrected_key_merges_facts(store):
    def founded(page, year):
        return mention("company_founded", page, company="Vantor", year=year)

    query = "SELECT year, sources FROM company_founded ORDER BY year"
    add(store, founded("a", "1926"), founded("b", "1962"))
    write(store, "INSERT INTO corrections VALUES (1, 'year', 1962)")
    add(store, founded("c", "1962"))
    add(store, founded("d", "1926"))
    assert rows(store, query) == [(1962, 4)]
    write(store, "DELETE FROM corrections")
    assert rows(store, query) == [(1926, 2), (1962, 2)]


def test_a_correction_turns_with_its_fact(store):
    add(store, kin("a", "I. Brandt", "Tom Brandt", "other"))
    add(store, kin("b", "Tom Brandt", "Ida Brandt", "other"))
    write(store, "INSERT INTO corrections VALUES (2, 'relation_type', 'parent')")
    write(store, "INSERT INTO aliases VALUES ('I. Brandt', 'Ida Brandt')")
    assert rows(store, "SELECT person, relation_type FROM family_relation") == [
        ("Tom Brandt", "parent")
    ]


def test_a_correction_means_the_direction_that_is_shown(store):
    add(store, kin("a", "Tom Brandt", "Ida Brandt", "parent"))
    add(store, kin("b", "Ida Brandt", "Tom Brandt", "child"))
    query = "SELECT fact_id, person, relative, relation_type FROM family_relation"
    assert rows(store, query) == [(1, "Ida Brandt", "Tom Brandt", "child")]
    write(store, "INSERT INTO corrections VALUES (1, 'relation_type', 'parent')")
    write(store, "INSERT INTO corrections VALUES (1, 'relative', 'Tim Brandt')")
    assert rows(store, query) == [(1, "Ida Brandt", "Tim Brandt", "parent")]
    write(store, "DELETE FROM corrections")
    assert rows(store, query) == [(1, "Ida Brandt", "Tom Brandt", "child")]


def test_a_rejection_stays_with_its_fact_when_a_nullable_key_splits_it(store):
    add(store, job("a"), job("b", "CEO"))
    write(store, "INSERT INTO rejected VALUES (1)")
    add(store, job("c", "CFO"))
    assert rows(store, "SELECT position FROM person_career") == [("CFO",)]


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("1, 'prize', '5'", "Did you mean 'price'"),
        ("1, 'price', 'a lot'", "takes a DOUBLE"),
        ("1, 'status', 'canceled'", "one of completed"),
        ("1, 'acquirer', NULL", "is a key"),
        ("1, 'acquirer', 'VANTOR'", "an alias renames it"),
        ("9, 'price', '5'", "no fact 9"),
    ],
)
def test_a_correction_that_cannot_apply_is_named_and_set_aside(store, row, reason):
    add(store, deal("a"))
    with pytest.raises(AdhocError, match=reason):
        write(store, f"INSERT INTO corrections VALUES ({row}), (1, 'Date', '2024-03-03')")
    store.refresh()
    assert rows(store, "SELECT date::VARCHAR FROM acquisition") == [("2024-03-03",)]
    assert rows(store, "SELECT table_name FROM adhoc_refused") == [("corrections",)]


def test_a_dropped_or_replaced_table_comes_back(store):
    add(store, deal("a"))
    write(store, "CREATE OR REPLACE TABLE aliases AS SELECT 'Vantor' AS alias, 'VT' AS name")
    assert rows(store, DEALS) == [("VT", 1, 1)]
    with pytest.raises(AdhocError, match="aliases_refused_1"):
        write(store, "CREATE OR REPLACE TABLE aliases AS SELECT 1 AS x")
    write(store, "DROP TABLE rejected; DROP VIEW acquisition; DROP VIEW companies")
    assert rows(store, DEALS) == [("Vantor AG", 1, 1)]
    assert rows(store, "FROM aliases_refused_1") == [(1,)]
    assert rows(store, "FROM companies") == []


def test_an_added_fact_counts_until_its_row_is_deleted(store):
    fields = "{acquirer: 'Vantor', acquired: 'Lumetra', date: '2009', price: '€5 million'}"
    addition = f"INSERT INTO additions VALUES ('acquisition', {fields}, 'memo.pdf', 'We paid.')"
    query = "SELECT fact_id, year(date), price, currency, url, confidence FROM acquisition"
    write(store, addition)
    assert rows(store, query) == [(1, 2009, 5e6, "EUR", "memo.pdf", 1)]
    assert store.private_names(["Lumetra"], []) == {"Lumetra"}
    assert add(store, deal("a", price="$9m"), deal("b", price="$9m")) == []
    assert rows(store, query) == [(1, 2009, 5e6, "EUR", "memo.pdf", 1)]
    assert [quote.added for quote in quotes_of([[1]], store)[0]] == [True, False, False]
    write(store, "DELETE FROM additions")
    assert rows(store, "SELECT date, price FROM acquisition") == [(None, 9e6)]


def test_an_addition_that_cannot_apply_is_named_and_set_aside(store):
    with pytest.raises(AdhocError) as raised:
        write(
            store,
            """INSERT INTO additions (relation, fields, url) VALUES
               ('deals', '{}', 'x'), ('acquisition', '{"acquirer": "Orla"}', 'x'),
               ('company_founded', '{"company": "Orla", "year": 1952}', NULL),
               ('company_founded', '{"company": "Orla", "yaer": 1952}', 'x'),
               ('company_founded', '{"company": "Pell", "year": 1952}', 'x')""",
        )
    for reason in ("no relation deals", "needs acquired", "its source", "Did you mean 'year'"):
        assert reason in str(raised.value)
    assert rows(store, "SELECT company, founded FROM companies") == [("Pell", 1952)]

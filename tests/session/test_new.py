import pytest

from tests.session.helper import deal, stocked, tell


@pytest.fixture
def db():
    with stocked() as session:
        yield session


def new(db, sql, params=None):
    with db.only_new(db.sql(sql, params)) as fresh:
        return fresh.fetchall()


def test_a_status_or_a_fact_is_news_and_one_more_source_is_not(db):
    statements = [
        "FROM acquisition",
        "SELECT acquired, status FROM acquisition",
        "SELECT acquired, status, sources + 0 AS n, url AS link, now() FROM acquisition",
        "WITH d(a, s, n) AS (SELECT acquired, status, sources FROM acquisition) FROM d",
        "SELECT acquired, list(status), sum(sources) FROM acquisition GROUP BY 1",
        "SELECT acquired, status, sources FROM acquisition UNION ALL SELECT 'x', 'y', 1 LIMIT 4",
    ]
    assert all(len(new(db, sql)) >= 3 for sql in statements)
    deal(db, "Halbrecht", "Fjellvik", "again")
    assert [new(db, sql) for sql in statements] == [[]] * len(statements)
    deal(db, "Halbrecht", "Fjellvik", "off", "cancelled")
    for sql in statements:
        [row] = new(db, sql)
        assert "cancelled" in str(row)


def test_facts_that_differ_only_in_their_source_are_told_apart(db):
    assert len(new(db, "SELECT acquirer, url FROM acquisition")) == 3
    deal(db, "Norvane", "Orthalis", "orthalis")
    assert new(db, "SELECT acquirer, url FROM acquisition") == [
        ("Norvane", "https://news.example/orthalis")
    ]


def test_rows_count_as_given_only_after_the_output(db):
    sql = "SELECT acquired FROM acquisition ORDER BY 1 DESC"
    with pytest.raises(BrokenPipeError), db.only_new(db.sql(sql)):
        raise BrokenPipeError
    assert new(db, sql) == [("Zephyrine",), ("Quillbase",), ("Fjellvik",)]
    assert new(db, "select acquired -- weekly\nfrom acquisition order by 1 desc WITHIN 0s") == []


def test_other_parameters_make_another_statement(db):
    sql = "SELECT acquirer FROM acquisition WHERE acquired = $name"
    assert new(db, sql, {"name": "Quillbase"}) == [("Norvane",)]
    assert new(db, sql, {"name": "Zephyrine"}) == [("Norvane",)]
    assert new(db, sql, {"name": "Zephyrine", "unused": 1}) == []


def test_a_symmetric_fact_told_the_other_way_round_is_no_news(db):
    def kin(person, relative, kind):
        quote, url = f"{person}'s {kind} is {relative}.", f"https://news.example/{person}/{kind}"
        tell(
            db, "family_relation", quote, url, person=person, relative=relative, relation_type=kind
        )

    db.sql("CREATE VIEW kin AS SELECT person, relative, relation_type FROM family_relation")
    statements = [
        "FROM family_relation",
        "FROM kin",
        "SELECT person FROM family_relation",
        "SELECT DISTINCT person || ' & ' || relative FROM main.family_relation f",
        "SELECT person, url FROM family_relation WHERE 'Tom Brandt' IN (person, relative)",
        "FROM kin WHERE person = 'Tom Brandt'",
    ]
    kin("Tom Brandt", "Ida Brandt", "parent")
    assert [len(new(db, sql)) for sql in statements] == [1] * 6
    kin("Ida Brandt", "Tom Brandt", "child")
    assert db.sql("FROM kin").fetchall() == [("Ida Brandt", "Tom Brandt", "child")]
    kin("Ulla Voss", "Tom Brandt", "spouse")
    for sql in statements:
        [row] = new(db, sql)
        assert "Ulla" in str(row)
        assert new(db, sql) == []

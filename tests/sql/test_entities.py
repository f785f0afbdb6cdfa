"""Names compare as entities in saved tables, pivots, unions, groups and symmetric relations."""

import random

import pytest

import adhoc
from adhoc.model.errors import AdhocError
from tests.session.helper import deal, tell

KIN = [
    ("Ann Oake", "Bo Oake", "child"),
    ("Cy Lund", "Di Lund", "parent"),
    ("Ann Oake", "Ed Marsh", "spouse"),
]


def stock(session):
    deal(session, "Arvel AG", "Borun", 1, "completed", price="$2 billion")
    deal(session, "Arvel AG", "Cask", 2, price="$1 billion")
    deal(session, "Halbrecht", "Fyn", 3, price="€3 billion")
    tell(session, "company_founded", "A quote.", "https://a.example", company="Borun", year="1990")
    for person, relative, kind in KIN:
        spans = {"person": person, "relative": relative, "relation_type": kind}
        tell(session, "family_relation", "A quote.", f"https://a.example/{relative}", **spans)
    session.sql("CREATE TABLE targets AS FROM (VALUES ('Nobody'), ('ARVEL'), ('borun')) t(name)")


@pytest.fixture(scope="module")
def _stocked():
    with adhoc.connect(":memory:", within=0) as session:
        stock(session)
        yield session


@pytest.fixture
def session(_stocked):
    _stocked.sql("BEGIN")
    yield _stocked
    _stocked.sql("ROLLBACK")


def rows(session, sql):
    return sorted(session.sql(sql).fetchall(), key=repr)


@pytest.mark.parametrize(
    "saving",
    [
        "CREATE TABLE deals AS FROM acquisition",
        "CREATE TEMP TABLE Deals AS SELECT acquired, acquirer FROM acquisition",
        "CREATE TABLE deals (acquired, acquirer) AS SELECT acquired AS x, acquirer"
        " AS y FROM acquisition",
        "CREATE TABLE deals AS SELECT COLUMNS('acq.*') FROM acquisition",
        "CREATE VIEW deals AS FROM acquisition",
        "CREATE TABLE deals (acquired text, acquirer text);"
        "INSERT INTO deals SELECT acquired, acquirer FROM acquisition",
        "CREATE TABLE deals (n int, acquired text, acquirer text);"
        "INSERT INTO deals (acquirer, acquired) SELECT acquirer, acquired FROM acquisition",
        "CREATE TABLE deals (n int, acquired text, acquirer text);"
        "INSERT INTO deals BY NAME SELECT acquirer, acquired FROM acquisition",
        "CREATE TABLE deals AS FROM (VALUES ('borun', ''), ('cask', '')) t(x, acquirer);"
        "ALTER TABLE deals ADD acquired text;"
        "UPDATE deals SET acquirer = a.acquirer, acquired = a.acquired FROM"
        " acquisition a WHERE x = a.acquired",
        "CREATE TABLE a AS FROM acquisition; CREATE TABLE deals AS SELECT acquirer,"
        " acquired FROM a",
        "CREATE TABLE a AS FROM acquisition; CREATE VIEW deals AS FROM a",
        "CREATE TABLE a AS SELECT acquirer AS b, acquired FROM acquisition;"
        "ALTER TABLE a RENAME b TO acquirer; ALTER TABLE a RENAME TO deals",
        "CREATE TABLE deals AS FROM acquisition; COMMENT ON COLUMN deals.acquirer IS 'The buyer'",
        "CREATE TABLE deals AS PIVOT acquisition ON status GROUP BY acquirer, acquired",
    ],
)
def test_saved_names_stay_entities(session, saving):
    session.sql(saving)
    bought = [("Borun",), ("Cask",)]
    assert rows(session, "SELECT acquired FROM deals WHERE acquirer = 'arvel'") == bought
    assert rows(session, "SELECT acquired FROM targets JOIN deals ON name = acquirer") == bought


def test_a_saved_table_is_known_in_a_later_session(tmp_path):
    with adhoc.connect(tmp_path / "a.duckdb", within=0) as session:
        deal(session, "Arvel AG", "Borun", 1)
        session.sql("CREATE TABLE deals AS SELECT acquirer AS buyer, status FROM acquisition")
    with adhoc.connect(tmp_path / "a.duckdb", within=0) as session:
        assert rows(session, "SELECT status FROM deals WHERE buyer = 'ARVEL'") == [("announced",)]
        assert rows(session, "FROM deals WHERE status = 'ANNOUNCED'") == []
        session.sql("DELETE FROM deals WHERE buyer = 'arvel'")
        assert rows(session, "FROM deals") == []


def test_a_table_with_no_marks_is_known_by_its_columns(session):
    with session.attached():
        session.store.connection.execute("CREATE TABLE deals AS FROM acquisition")
    assert rows(session, "SELECT count(*) FROM deals WHERE acquirer = 'arvel'") == [(2,)]


def test_other_tables_compare_text(session):
    session.sql("INSERT INTO aliases SELECT acquirer, 'HB' FROM acquisition WHERE acquired = 'Fyn'")
    session.sql("CREATE TABLE own AS SELECT 'Arvel AG' AS acquirer, 'Borun' AS acquired")
    assert rows(session, "FROM aliases WHERE alias = 'HALBRECHT'") == []
    assert rows(session, "FROM own WHERE acquirer = 'arvel'") == []


@pytest.mark.parametrize(
    "script",
    [
        "PREPARE p AS SELECT acquired FROM deals d WHERE d.acquirer = $1; EXECUTE p('HALBRECHT')",
        "PREPARE p AS SELECT acquired FROM deals WHERE ?<>acquirer; EXECUTE p('ARVEL')",
        "PREPARE p AS SELECT acquired FROM deals WHERE acquirer=$a; EXECUTE p(a := 'halbrecht')",
        "CREATE MACRO m(x) AS TABLE SELECT acquired FROM deals WHERE acquirer = x;"
        "FROM m('halbrecht')",
        "CREATE MACRO m(x) AS (SELECT acquired FROM (SELECT acquirer AS b, acquired FROM deals)"
        " WHERE b = x); SELECT m('halbrecht')",
        "CREATE MACRO m() AS TABLE FROM deals;SELECT acquired FROM m() WHERE acquirer='HALBRECHT'",
        "CREATE VIEW v AS FROM deals;"
        "PREPARE p AS SELECT acquired FROM v WHERE acquirer = 'HALBRECHT'; EXECUTE p",
        "MERGE INTO deals d USING (SELECT 'ARVEL' AS name) s ON s.name = d.acquirer"
        " WHEN MATCHED THEN DELETE; SELECT acquired FROM deals",
        "MERGE INTO deals USING (SELECT 'ARVEL' AS name) s ON acquirer = name"
        " WHEN MATCHED THEN UPDATE SET acquirer = s.name, acquired = NULL;"
        "SELECT acquired FROM deals WHERE acquired IS NOT NULL",
    ],
)
def test_saved_names_are_entities_in_merge_prepare_and_macros(session, script):
    session.sql("CREATE TABLE deals AS SELECT acquirer, acquired FROM acquisition")
    assert rows(session, script) == [("Fyn",)]


@pytest.mark.parametrize(
    "sql",
    [
        "MERGE INTO deals USING (SELECT 'x' AS acquirer) USING (acquirer) WHEN MATCHED THEN DELETE",
        "PREPARE p AS FROM deals WHERE acquirer NOT IN ($1, $2)",
        "PREPARE p AS FROM targets WHERE name IN (SELECT acquirer FROM deals)",
        "PREPARE p AS FROM deals WHERE acquirer = trim($1)",
        "CREATE MACRO m() AS TABLE SELECT acquirer, count(*) FROM deals GROUP BY 1",
    ],
)
def test_what_would_compare_saved_names_as_text_is_refused(session, sql):
    session.sql("CREATE TABLE deals AS SELECT acquirer, acquired FROM acquisition")
    with pytest.raises(adhoc.AdhocError, match=r"as text.*entity_key"):
        session.sql(sql)


def test_a_saved_table_takes_any_statement(session):
    session.sql("CREATE TABLE deals AS SELECT acquirer, acquired FROM acquisition")
    session.sql(
        "INSERT INTO deals VALUES ('ARVEL', 'Elmet'); INSERT INTO deals DEFAULT VALUES;"
        "MERGE INTO deals USING targets ON acquirer = name WHEN MATCHED THEN DELETE;"
        "CREATE MACRO sales() AS TABLE FROM deals; CREATE INDEX i ON deals (acquirer)"
    )
    assert rows(session, "SELECT count(*) FROM sales()") == [(2,)]
    assert rows(session, "SELECT min(rowid) FROM deals WHERE acquired = 'fyn' GROUP BY acquirer")


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT acquirer, count(*) FROM deals GROUP BY 1", [("Arvel AG", 3), ("Halbrecht", 1)]),
        (
            "SELECT d.acquirer, count(*) FROM deals d GROUP BY ALL",
            [("Arvel AG", 3), ("Halbrecht", 1)],
        ),
        ("SELECT DISTINCT acquirer FROM deals", [("Arvel AG",), ("Halbrecht",)]),
        ("PIVOT (SELECT acquirer FROM deals) ON acquirer", [(3, 1)]),
        ("PIVOT deals ON acquired IN ('elmet')", [("Arvel AG", 1), ("Halbrecht", 0)]),
        ("SELECT count(DISTINCT acquirer) FROM deals", [(2,)]),
        ("SELECT len(list(DISTINCT acquirer)) FROM deals", [(2,)]),
        ("SELECT count(*) OVER (PARTITION BY acquirer) FROM deals", [(1,), (3,), (3,), (3,)]),
        ("SELECT DISTINCT ON (acquirer) acquired FROM deals ORDER BY 1", [("Borun",), ("Fyn",)]),
        ("SELECT acquirer FROM deals WHERE acquirer LIKE 'ARV%' GROUP BY 1", [("ARVEL",)]),
        ("SELECT acquirer FROM deals EXCEPT SELECT acquirer FROM acquisition", []),
        (
            "SELECT count(*) FROM (SELECT acquirer FROM deals UNION SELECT acquirer FROM deals)",
            [(2,)],
        ),
    ],
)
def test_groups_by_entity(session, sql, expected):
    session.sql("CREATE TABLE deals AS SELECT acquirer, acquired FROM acquisition")
    session.sql("INSERT INTO deals VALUES ('ARVEL', 'Elmet')")
    assert rows(session, sql) == expected


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("FROM targets UNION SELECT acquirer FROM acquisition", "ARVEL Halbrecht Nobody borun"),
        ("SELECT acquired FROM acquisition UNION FROM targets", "ARVEL Borun Cask Fyn Nobody"),
        (
            "SELECT acquired AS name FROM acquisition UNION BY NAME FROM targets"
            " ORDER BY name LIMIT 2",
            "ARVEL Borun",
        ),
        (
            "SELECT acquired FROM acquisition UNION FROM targets UNION SELECT 'FYN'"
            " UNION SELECT 'arvel ag'",
            "ARVEL Borun Cask Fyn Nobody",
        ),
        (
            "SELECT a.acquired FROM acquisition a UNION FROM targets ORDER BY a.acquired LIMIT 1",
            "ARVEL",
        ),
        ("SELECT company FROM company_founded UNION ALL SELECT 'BORUN'", "BORUN Borun"),
        (
            "SELECT name FROM (FROM targets UNION ALL SELECT company FROM company_founded)"
            " GROUP BY 1 HAVING count(*) > 1",
            "borun",
        ),
        ("SELECT acquired FROM acquisition WHERE nullif(acquirer, 'arvel') IS NOT NULL", "Fyn"),
        ("SELECT acquired FROM acquisition WHERE list_contains(['HALBRECHT'], acquirer)", "Fyn"),
    ],
)
def test_unions_and_functions(session, sql, expected):
    assert [name for (name,) in rows(session, sql)] == expected.split()


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("PIVOT d ON acquirer IN ('ARVEL', 'Nobody')", {"ARVEL": 2, "Nobody": 0}),
        ("PIVOT d ON acquirer IN (arvel, 'HALBRECHT' AS h)", {"arvel": 2, "h": 1}),
        (
            "PIVOT d ON acquirer IN (SELECT name FROM targets)",
            {"Nobody": 0, "ARVEL": 2, "borun": 0},
        ),
        ("FROM d PIVOT (count(*) FOR acquirer IN ('arvel'))", {"arvel": 2}),
    ],
)
def test_pivots(session, sql, expected):
    session.sql("CREATE VIEW d AS SELECT acquirer FROM acquisition")
    result = session.sql(sql)
    assert [dict(zip(result.columns, row, strict=True)) for row in result.fetchall()] == [expected]


def test_a_pivot_on_two_columns(session):
    assert rows(
        session,
        "FROM (SELECT acquirer, status FROM acquisition) PIVOT (count(*)"
        " FOR (acquirer, status) IN (('arvel', 'announced'), ('arvel', 'rumoured')))",
    ) == [(1, 0)]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("PIVOT acquisition ON acquirer IN ('arvel', 'Arvel AG')", "name one company"),
        ("PIVOT acquisition ON acquirer IN ('arvel'), status", "its own IN"),
    ],
)
def test_refuses_a_pivot_that_would_miscount(session, sql, message):
    with pytest.raises(AdhocError, match=message):
        session.sql(sql)


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("person LIKE 'Bo%'", ["Bo>Ann"]),
        ("lower(person) = 'di lund'", ["Di>Cy"]),
        ("starts_with(relative, 'Ann')", ["Bo>Ann", "Ed>Ann"]),
        ("relation_type = 'parent'", ["Bo>Ann", "Cy>Di"]),
        ("relation_type IN ['child']", ["Ann>Bo", "Di>Cy"]),
        ("person = 'bo oake' OR relative = 'cy lund'", ["Bo>Ann", "Di>Cy"]),
        ("(person, relative) = ('bo oake', 'ann oake')", ["Bo>Ann"]),
    ],
)
def test_a_symmetric_relation_is_read_both_ways(session, condition, expected):
    pair = "split_part(person, ' ', 1) || '>' || split_part(relative, ' ', 1)"
    found = rows(session, f"SELECT {pair} FROM family_relation WHERE {condition}")
    assert [text for (text,) in found] == expected


@pytest.mark.parametrize(
    ("condition", "facts"),
    [
        ("relation_type = 'spouse'", 1),
        ("relation_type IN ('parent', 'child')", 2),
        ("relation_type IN ('parent', 'spouse')", 3),
        ("person LIKE '%Lund' OR relative LIKE '%Lund'", 1),
        ("person = 'ann oake' OR 'ann oake' = relative", 2),
        ("person IS NOT NULL AND relative NOT LIKE 'Z%' AND person <> 'Zed Ward'", 3),
    ],
)
def test_a_symmetric_fact_is_shown_once(session, condition, facts):
    counts = f"SELECT count(*), count(DISTINCT fact_id) FROM family_relation WHERE {condition}"
    assert rows(session, counts) == [(facts, facts)]


def test_a_symmetric_relation_is_counted_for_both_sides(session):
    found = dict(rows(session, "SELECT person, count(*) FROM family_relation GROUP BY 1"))
    assert found == {"Ann Oake": 2, "Bo Oake": 1, "Cy Lund": 1, "Di Lund": 1, "Ed Marsh": 1}


@pytest.mark.parametrize("table", ["listed", "listed_view", "'{file}'"])
@pytest.mark.parametrize(
    "sql",
    [
        "FROM {} t LEFT JOIN company_founded ON company = t.name",
        "SELECT t.name, count(acquired) FROM acquisition RIGHT JOIN {} t ON"
        " acquirer = name GROUP BY ALL",
        "WITH r AS (SELECT DISTINCT t.* FROM {} t LEFT JOIN acquisition ON acquirer = name) FROM r",
        "SELECT name, (SELECT min(year) FROM company_founded WHERE company = name) FROM {}",
    ],
)
def test_rows_come_in_the_order_of_the_list(session, tmp_path, table, sql):
    names = ["ARVEL", "borun", "Halbrecht", *(f"Firm {n}" for n in range(30))]
    random.Random(0).shuffle(names)
    (file := tmp_path / "list.csv").write_text("\n".join(["name", *names]))
    session.sql("CREATE TABLE listed AS SELECT unnest(?) AS name", [names])
    session.sql("CREATE VIEW listed_view AS FROM listed")
    result = session.sql(sql.format(table.format(file=file)))
    assert [row[0] for row in result.fetchall()] == names
    assert not any(column.startswith("adhoc_") for column in result.columns)


@pytest.mark.parametrize(
    ("sql", "mixed"),
    [
        ("SELECT sum(price) FROM acquisition", True),
        ("SELECT acquired FROM acquisition ORDER BY price", True),
        ("SELECT sum(price) FROM acquisition WHERE acquirer = 'arvel'", False),
        ("FROM acquisition WHERE price < 2.5e9", False),
        ("FROM targets JOIN acquisition ON acquirer = name ORDER BY price", False),
        ("SELECT currency, sum(price) FROM acquisition GROUP BY 1", False),
    ],
)
def test_notes_mixed_currencies_only_where_the_answer_has_them(session, sql, mixed):
    notes = session.sql(sql).notes
    assert any("mixed currencies (EUR, USD)" in note for note in notes) == mixed

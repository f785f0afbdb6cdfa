import pytest

from adhoc.model.errors import AdhocError

BOUGHT = "SELECT acquired FROM acquisition WHERE "


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        (BOUGHT + "acquirer = 'ARVEL'", ["Borun"]),
        (BOUGHT.replace(" ", "\u00a0") + "acquirer = 'ARVEL'", ["Borun"]),
        (
            "PIVOT (SELECT acquirer, 1 AS n FROM acquisition) "
            "ON n IN (1) USING sum((acquirer = 'arvel')::INT)",
            [1],
        ),
        (BOUGHT + "acquirer <> 'arvel'", ["Arvel AG", "Cask"]),
        (BOUGHT + "acquirer IS NOT DISTINCT FROM 'arvel'", ["Borun"]),
        (BOUGHT + "acquirer IN ('arvel', 'a', 'b', 'c', 'd''orly')", ["Arvel AG", "Borun"]),
        (BOUGHT + "acquirer NOT IN ('arvel', 'a', 'b', 'c', NULL)", []),
        (BOUGHT + "acquirer IN ['arvel']", ["Borun"]),
        (BOUGHT + "acquirer = ANY(['arvel'])", ["Borun"]),
        (BOUGHT + "acquirer IN (SELECT name FROM targets)", ["Borun"]),
        (BOUGHT + "acquirer = (SELECT min(name) FROM targets)", ["Borun"]),
        (BOUGHT + "(acquirer, acquired) IN (('arvel', 'BORUN'))", ["Borun"]),
        (BOUGHT + "(acquirer, status) IN (SELECT name, 'completed' FROM targets)", ["Borun"]),
        (BOUGHT + "CASE acquirer WHEN 'arvel' THEN true END", ["Borun"]),
        (BOUGHT + "coalesce(acquirer, '') = 'arvel'", ["Borun"]),
        (BOUGHT + "acquirer LIKE 'arvel' OR upper(acquirer) = 'ARVEL'", []),
        (BOUGHT + "contains('The Arvel Energy deal', acquirer)", ["Cask"]),
        (BOUGHT + "about('Heating PUMP')", ["Borun"]),
        (BOUGHT + """about('"heat"); -- ''pumps')""", ["Borun"]),
        (BOUGHT + "NOT about('pump')", ["Arvel AG"]),
        ("SELECT company FROM company_product WHERE product = 'kettle one'", ["Arvel AG"]),
        (
            "SELECT acquirer FROM acquisition GROUP BY 1 HAVING 'cask' IN list(acquired)",
            ["Arvel Energy"],
        ),
        ("FROM (SELECT unnest(list(acquired)) AS x FROM acquisition) WHERE x = 'cask'", ["Cask"]),
        ("FROM (SELECT COLUMNS('.*red') FROM acquisition) WHERE acquired = 'cask'", ["Cask"]),
        ("SELECT name FROM targets SEMI JOIN companies ON company = name", []),
        ("SELECT name FROM targets EXCEPT SELECT acquirer FROM acquisition", ["Nobody"]),
        ("SELECT name FROM targets INTERSECT SELECT acquirer FROM acquisition", ["ARVEL"]),
        ("SELECT company FROM targets t(company) NATURAL JOIN company_product", ["ARVEL"]),
        (
            "SELECT company FROM targets t(company) RIGHT JOIN company_product USING (company)",
            ["Arvel AG"],
        ),
        ("SELECT relative FROM family_relation WHERE person = 'bo oake'", ["Ann Oake"]),
        (
            "SELECT person FROM family_relation WHERE person = 'bo oake' AND relative = 'ann oake'",
            ["Bo Oake"],
        ),
        ("SELECT person FROM family_relation WHERE 'bo oake' IN (person, relative)", ["Ann Oake"]),
        ("SELECT person FROM family_relation", ["Ann Oake"]),
    ],
)
def test_compares_entities(database, sql, expected):
    assert [value for (value,) in database.rows(sql)] == expected


def test_a_view_compares_entities_also_without_the_planner(database):
    sql = "CREATE VIEW deals AS " + BOUGHT + "acquirer = 'arvel' AND about('heat')"
    database.execute(database.plan(sql))
    assert database.connection.execute("FROM deals").fetchall() == [("Borun",)]
    assert database.rows("FROM deals WHERE acquired = 'BORUN'") == [("Borun",)]


def test_views_made_elsewhere_are_rewritten_as_they_are_read(database):
    database.connection.execute("CREATE VIEW deals(what) AS " + BOUGHT + "acquirer = 'arvel'")
    database.connection.execute(
        "CREATE VIEW kin AS FROM family_relation; CREATE VIEW k AS FROM kin"
    )
    assert database.rows("SELECT deals.what FROM deals") == [("Borun",)]
    assert database.rows("SELECT relative FROM k WHERE person = 'bo oake'") == [("Ann Oake",)]


def test_a_change_compares_entities(database):
    for sql in (
        "UPDATE targets SET sector = product FROM company_product WHERE company = name",
        "DELETE FROM targets WHERE name NOT IN (SELECT company FROM company_product)",
    ):
        database.execute(database.plan(sql))
    assert database.rows("FROM targets") == [("ARVEL", "Kettle One")]


def test_keeps_column_names_at_every_level(database):
    sql = "FROM (SELECT acquirer IN ('a', 'b'), ACQUIRED, 1 + 1, about('heat') FROM acquisition)"
    names = [column[0] for column in database.execute(database.plan(sql)).description]
    assert names == ["(acquirer IN ('a', 'b'))", "acquired", "(1 + 1)", "about('heat')"]


def test_question_marks_keep_their_numbers(database, tmp_path):
    sql = f"COPY ({BOUGHT} acquirer=? AND '?' <> ?) TO ? (HEADER false)"
    file = tmp_path / "deals.csv"
    database.execute(database.plan(sql, **{"1": "arvel", "2": "x", "3": str(file)}))
    assert file.read_text() == "Borun\n"


def test_parameters_are_bound(database):
    name = "x'); DROP TABLE targets; --"
    planned = database.plan(
        BOUGHT + "acquirer IN ($name, $other)", name=name, other="d'orly", spare=1
    )
    assert "DROP" not in planned.sql
    assert planned.demands[0].names[0].text == name
    assert database.execute(planned).fetchall() == [("Arvel AG",)]
    assert database.rows(BOUGHT + "price > ? AND acquirer = ?", **{"1": 5, "2": "arvel"}) == [
        ("Borun",)
    ]


@pytest.mark.parametrize(
    "sql",
    [
        "select  1 /* acquisition */",
        "FROM targets WHERE name = 'acquisition'",
        "SELECT name AS conviction FROM targets WHERE conviction = 'x'",
        "CREATE TEMP TABLE acquisition (acquirer text)",
        "PIVOT targets ON sector",
        "SELEC nonsense",
    ],
)
def test_other_statements_are_untouched(database, sql):
    planned = database.plan(sql)
    assert (planned.sql, planned.demands) == (sql, ())


def test_a_temporary_table_hides_a_relation(database):
    database.connection.execute("CREATE TEMP TABLE acquisition AS SELECT 'A' AS acquirer")
    assert database.rows("FROM acquisition WHERE acquirer = 'a'") == []


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT acquirr FROM acquisition", 'Candidate bindings: "acquirer"'),
        ("FROM acquisitions WHERE about('x')", 'Did you mean "acquisition"'),
        ("FROM acquisition WHERE", "syntax error"),
        ("FROM acquisition WHERE status = 'canceled'", "Did you mean 'cancelled'"),
        (
            "FROM (SELECT status AS s FROM acquisition) WHERE s NOT IN ('Completed')",
            "'completed'\\?",
        ),
        ("FROM acquisition WHERE date > 'soon'", "invalid date"),
        ("FROM acquisition WHERE acquirer = $who", "who"),
        ("FROM acquisition WHERE about('?')", "1 to 30 words"),
        ("FROM acquisition WHERE about(acquirer)", "write about"),
        ("FROM acquisition deal WHERE about(deals, 'x')", "Did you mean 'deal'"),
        ("FROM acquisition, conviction WHERE about('x')", "say which one"),
        ("FROM companies WHERE about('x')", "needs a relation"),
        ("FROM (UNPIVOT acquisition ON acquirer, acquired) WHERE value = 'x'", "cannot tell"),
        ("FROM (SELECT {'a': acquirer} AS s FROM acquisition) WHERE s.a = 'x'", "cannot tell"),
        ("SELECT name FROM targets EXCEPT ALL SELECT acquirer FROM acquisition", "as text"),
        ("FROM query_table('acquisition')", "name it in FROM"),
        ("CREATE MACRO m(x) AS TABLE FROM acquisition WHERE acquirer = x", "in a table first"),
        ("PIVOT acquisition ON acquirer = 'x' USING count(*)", "in a table first"),
        ("UPDATE acquisition SET price = 1", "aliases.*rejected.*corrections"),
        ("DELETE FROM main.companies", "aliases.*rejected.*corrections"),
        ("INSERT INTO acquisition (acquirer) VALUES ('x')", "aliases.*rejected.*corrections"),
        ("DROP VIEW acquisition", "DROP RELATION"),
        ("INSERT INTO targets SELECT acquirer FROM acquisition", "2 columns but 1"),
        ("CREATE TABLE targets AS FROM acquisition", "already exists"),
        ("COPY acquisition TO 'no/such/folder.csv'", "no folder"),
        (f"SELECT {'1 + ' * 100} 1 FROM acquisition WHERE acquirer = 'x'", "nested too deeply"),
        (BOUGHT + " OR ".join(["acquirer = 'x'"] * 301), "more than 300 places"),
    ],
    ids=lambda value: value[:50],
)
def test_fails_before_any_search(database, sql, message):
    with pytest.raises(AdhocError, match=message):
        database.plan(sql)

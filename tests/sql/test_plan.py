import pytest

from adhoc.sql.plan import Gap

JOIN = "FROM acquisition a {} JOIN company_product p ON p.company = a.acquirer"


@pytest.mark.parametrize(
    ("sql", "only_grows"),
    [
        ("FROM acquisition", True),
        ("SELECT DISTINCT acquirer FROM acquisition WHERE acquired LIKE 'B%' OR about('x')", True),
        ("FROM acquisition WHERE confidence >= 0.5 AND 1 < sources", True),
        ("SELECT acquirer FROM acquisition UNION SELECT company FROM company_product", True),
        (JOIN.format("INNER"), True),
        (JOIN.format("SEMI"), True),
        ("FROM acquisition WHERE acquirer IN (SELECT company FROM company_product)", True),
        ("FROM acquisition WHERE acquirer NOT IN (SELECT name FROM targets)", True),
        ("FROM acquisition WHERE EXISTS (FROM company_product WHERE company = acquirer)", True),
        (JOIN.format("LEFT"), False),
        (JOIN.format("ANTI"), False),
        (
            "FROM acquisition WHERE NOT EXISTS (FROM company_product WHERE company = acquirer)",
            False,
        ),
        ("FROM acquisition WHERE acquirer NOT IN (SELECT company FROM company_product)", False),
        ("FROM acquisition WHERE status = 'announced'", False),
        ("FROM (SELECT status AS s FROM acquisition) WHERE s = 'announced'", False),
        ("FROM acquisition WHERE sources < 2", False),
        ("FROM acquisition WHERE sources = 2", False),
        ("FROM acquisition WHERE NOT about('x')", False),
        ("FROM acquisition ORDER BY acquirer", False),
        ("FROM (FROM acquisition LIMIT 9)", False),
        ("SELECT DISTINCT ON (acquirer) * FROM acquisition", False),
        ("SELECT count(*) FROM acquisition", False),
        ("SELECT row_number() OVER () FROM acquisition", False),
        ("SELECT (SELECT count(*) FROM company_product) FROM acquisition", False),
        ("SELECT acquirer FROM acquisition EXCEPT SELECT company FROM company_product", False),
        ("FROM companies", False),
    ],
)
def test_stops_and_streams_only_where_rows_can_only_be_added(database, sql, only_grows):
    planned = database.plan(sql + " LIMIT 2")
    assert (planned.stop is not None, planned.stream_sql is not None) == (only_grows, only_grows)


def test_the_stop_test_counts_up_to_the_limit(database):
    for limit, counted in (("$n", 2), ("2 OFFSET 2", 1)):
        planned = database.plan(f"CREATE TABLE few AS FROM acquisition LIMIT {limit}", n=2)
        assert (planned.stop.rows, planned.stream_sql) == (2, None)
        assert database.execute(planned, planned.stop.sql).fetchall() == [(counted,)]


@pytest.mark.parametrize(
    ("sql", "returns_rows", "repeatable", "edits_facts"),
    [
        ("FROM acquisition", True, True, False),
        ("WITH a AS (SELECT 1) FROM aliases", True, True, False),
        ("SHOW TABLES", True, True, False),
        ("COPY (FROM acquisition) TO 'x.csv'", False, True, False),
        ("CREATE TABLE x AS FROM acquisition", False, False, False),
        ("CREATE OR REPLACE TABLE x AS FROM acquisition", False, True, False),
        ("CREATE OR REPLACE TABLE targets AS FROM targets, acquisition", False, False, False),
        ("WITH a AS (SELECT 'x', 'y') INSERT INTO aliases FROM a", False, False, True),
        ("WITH gone AS (DELETE FROM aliases RETURNING *) FROM gone", True, False, True),
        ("DELETE FROM targets RETURNING name", True, False, False),
        ("COPY aliases FROM 'x.csv'", False, False, True),
    ],
)
def test_kind_of_statement(database, sql, returns_rows, repeatable, edits_facts):
    planned = database.plan(sql)
    found = planned.returns_rows, planned.repeatable, planned.edits_facts
    assert found == (returns_rows, repeatable, edits_facts)


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT price FROM acquisition, (SELECT count(*) FROM targets)", set()),
        ("SELECT sum(price) FROM acquisition", {"aggregates", "currencies"}),
        ("SELECT currency, sum(price) FROM acquisition GROUP BY 1", {"aggregates"}),
        ("SELECT price FROM acquisition ORDER BY 1", {"currencies"}),
        ("FROM acquisition WHERE price > 1 AND currency IN ('USD', 'EUR')", {"currencies"}),
        ("FROM acquisition WHERE price > 1 AND currency = 'USD'", set()),
        ("FROM person_career JOIN conviction USING (person)", {"joins_people"}),
        ("FROM conviction WHERE person IN (SELECT name FROM targets)", {"joins_people"}),
        ("FROM conviction WHERE person IN ('a', 'b', 'c', 'd', 'e')", set()),
    ],
)
def test_caveats(database, sql, expected):
    caveats = database.plan(sql).caveats
    flags = ("aggregates", "joins_people", "currencies")
    assert {flag for flag in flags if getattr(caveats, flag)} == expected


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        (
            "date BETWEEN '2024-04-01' AND '2024-12-31'",
            {("date", Gap.MISSING): 1, ("date", Gap.BARE_YEAR): 1},
        ),
        ("date > '2025-01-01'", {("date", Gap.MISSING): 1, ("date", Gap.BARE_YEAR): 0}),
        ("price > 1e9 AND currency = 'USD' AND status <> 'rumoured'", {("price", Gap.MISSING): 1}),
        ("price > 1e9 OR price IS NULL", {}),
    ],
)
def test_counts_what_a_filter_dropped(database, condition, expected):
    planned = database.plan(f"FROM acquisition WHERE {condition}")
    assert {
        (each.column, each.reason): database.execute(planned, each.sql).fetchone()[0]
        for each in planned.caveats.dropped
    } == expected

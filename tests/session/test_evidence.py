import pandas as pd
import pytest

from adhoc import AdhocError
from adhoc.session.evidence import Quote
from adhoc.session.session import builtin_relations
from tests.session.helper import stocked

QUILLBASE = "quillbase quillbase2"
NORVANE = f"{QUILLBASE} zephyrine"
STAFF = "SELECT employees FROM company_employees_number"


@pytest.fixture(scope="module")
def db():
    with stocked() as session:
        session.sql(
            """CREATE VIEW buyers AS SELECT acquirer AS name FROM acquisition;
               CREATE TABLE saved AS SELECT acquired, fact_id FROM acquisition;
               CREATE TABLE targets AS FROM (VALUES ('NORVANE Inc.'), ('Nobody')) t(name)"""
        )
        yield session


def pages(db, result):
    rows = (db.evidence(result, row) for row in range(result.row_count))
    return [" ".join(sorted(quote.url.split("/")[-1] for quote in quotes)) for quotes in rows]


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("FROM acquisition ORDER BY acquired", ["fjellvik", QUILLBASE, "zephyrine"]),
        (
            "SELECT acquirer FROM acquisition ORDER BY acquired DESC LIMIT 2",
            ["zephyrine", QUILLBASE],
        ),
        ("SELECT acquirer FROM acquisition WHERE status = 'completed'", [QUILLBASE]),
        ("SELECT now(), random(), acquired FROM acquisition ORDER BY 3 LIMIT 1", ["fjellvik"]),
        ("SELECT DISTINCT acquirer FROM acquisition ORDER BY 1 DESC LIMIT 1", [NORVANE]),
        (
            "SELECT DISTINCT acquirer, acquirer, price FROM acquisition ORDER BY 1",
            ["fjellvik", NORVANE],
        ),
        (
            "SELECT DISTINCT ON (acquirer) acquirer FROM acquisition ORDER BY 1, acquired DESC",
            ["fjellvik", "zephyrine"],
        ),
        ("SELECT count(*) FROM acquisition GROUP BY acquirer ORDER BY 1", ["fjellvik", NORVANE]),
        (
            "SELECT acquirer, list(acquired) FROM acquisition GROUP BY ALL ORDER BY ALL",
            ["fjellvik", NORVANE],
        ),
        ("SELECT count(*) FROM acquisition WHERE acquirer = 'Nobody'", [""]),
        (
            """SELECT product FROM acquisition a JOIN company_product ON company = acquirer
               WHERE acquired = 'Zephyrine' ORDER BY 1""",
            ["atlas zephyrine", "ledgerline zephyrine"],
        ),
        (
            "SELECT name, employees FROM targets LEFT JOIN companies ON company = name ORDER BY 2",
            ["staff", ""],
        ),
        ("FROM companies", ["founded staff"]),
        ("FROM targets WHERE name IN (SELECT acquirer FROM acquisition)", [NORVANE]),
        ("FROM targets WHERE EXISTS (FROM company_founded WHERE company = name)", ["founded"]),
        ("FROM targets SEMI JOIN company_founded ON company = name", ["founded"]),
        ("FROM targets ANTI JOIN company_founded ON company = name", [""]),
        (
            "FROM targets SELECT (SELECT year FROM company_founded WHERE company=name) ORDER BY 1",
            ["founded", ""],
        ),
        ("FROM buyers WHERE name = 'Halbrecht'", ["fjellvik"]),
        ("SELECT acquired FROM saved WHERE acquired LIKE 'Z%'", ["zephyrine"]),
        (
            """WITH n AS (SELECT acquirer, count(*) deals FROM acquisition GROUP BY 1)
               SELECT n.*, * FROM n, (SELECT year FROM company_founded) WHERE deals = 1""",
            ["fjellvik founded"],
        ),
        ("SELECT COLUMNS('^acq') FROM (FROM acquisition) ORDER BY 2 LIMIT 1", ["fjellvik"]),
        (
            "SELECT company FROM company_founded UNION SELECT acquirer FROM acquisition ORDER BY 1",
            ["fjellvik", f"founded {NORVANE}"],
        ),
        (f"SELECT year FROM company_founded UNION ALL {STAFF} ORDER BY 1", ["founded", "staff"]),
        (
            f"SELECT year FROM company_founded UNION ALL BY NAME {STAFF} ORDER BY 1",
            ["founded", "staff"],
        ),
        (
            "SELECT acquirer FROM acquisition EXCEPT SELECT company FROM company_founded",
            ["fjellvik"],
        ),
        (
            "SELECT acquirer FROM acquisition INTERSECT SELECT company FROM company_founded",
            [f"founded {NORVANE}"],
        ),
        (
            """WITH RECURSIVE n AS (SELECT acquired, 1 i FROM acquisition
                 UNION ALL SELECT acquired, i + 1 FROM n WHERE i < 2)
               SELECT i, year FROM n, company_founded WHERE i = 2 LIMIT 1""",
            ["founded"],
        ),
        ("SELECT 1", [""]),
        ("EXPLAIN ANALYZE SELECT 1", [""]),
    ],
)
def test_a_row_opens_onto_the_quotes_it_is_made_from(db, sql, expected):
    assert pages(db, db.sql(sql)) == expected


def test_parameters_and_data_frames_are_kept_for_tracing(db):
    wanted = pd.DataFrame({"name": ["Halbrecht", "Norvane"]})
    result = db.sql(
        "SELECT name FROM wanted JOIN acquisition ON name = acquirer WHERE acquired = ?",
        ["Fjellvik"],
    )
    del wanted
    assert pages(db, result) == ["fjellvik"]


def test_tracing_never_repeats_a_change(db):
    result = db.sql("INSERT INTO saved FROM saved WHERE acquired = 'Fjellvik' RETURNING *")
    assert pages(db, result) == ["fjellvik"]
    assert db.sql("SELECT count(*) FROM saved").fetchall() == [(4,)]


def test_each_source_has_its_own_values(db):
    quotes = db.evidence(db.sql("FROM acquisition WHERE acquired = 'Quillbase'"), 0)
    assert [quote.fields["status"] for quote in quotes] == ["completed", "announced"]


@pytest.mark.parametrize("row", [-1, 3])
def test_no_such_row(db, row):
    with pytest.raises(AdhocError, match="the answer has 3 rows"):
        db.evidence(db.sql("FROM acquisition"), row)


@pytest.mark.parametrize(
    ("relation", "text", "fields", "marked"),
    [
        (
            "company_affiliates",
            "Halbrecht Polska is a subsidiary of Halbrecht.",
            {"affiliate": "Halbrecht Polska", "parent": "Halbrecht", "relation_type": "subsidiary"},
            "[Halbrecht Polska] is a subsidiary of [Halbrecht].",
        ),
        (
            "company_employees_number",
            "In 2024 Norvane had 4,200 staff.",
            {"company": "Norvane Systems", "employees": 4200, "as_of": "2024-01-01"},
            "In 2024 [Norvane] had [4,200] staff.",
        ),
        (
            "acquisition",
            "It paid $4 million for Quill (UK).",
            {
                "acquirer": "Norvane",
                "acquired": "Quill (UK)",
                "price": 4e6,
                "price_text": "$4 million",
            },
            "It paid [$4 million] for [Quill (UK)].",
        ),
    ],
)
def test_spans(relation, text, fields, marked):
    quote = Quote(relation, 1, text, "", fields, None, 1, builtin_relations()[relation].columns)
    for start, end, _ in reversed(quote.spans()):
        text = f"{text[:start]}[{text[start:end]}]{text[end:]}"
    assert text == marked

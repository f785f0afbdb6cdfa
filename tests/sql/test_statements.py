from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adhoc.model.errors import AdhocError
from adhoc.model.relation import Role
from adhoc.sql.statements import (
    Continue,
    DropRelation,
    Explain,
    Query,
    Statement,
    is_complete,
    parse,
    split_script,
)
from adhoc.sql.tokens import quote_text
from tests.sql.database import builtin_relations

KEY = "a company KEY ASK 'Who?'"
RATED = f"CREATE RELATION r ({KEY}, grade ENUM ('a', 'b') ASK 'Which?')"
quick = settings(derandomize=True, max_examples=100, deadline=None, database=None)


def test_splits_a_script():
    script = "\ufeff-- a; b\r\nSELECT 'é;' /* ; /* ; */ */, $$;$$;;\r\n\r\nSELECT \"a;\" -- end"
    assert split_script(script) == [
        Statement("SELECT 'é;' /* ; /* ; */ */, $$;$$", 2),
        Statement('SELECT "a;"', 4),
    ]


def test_knows_when_typing_is_done():
    texts = ["SELECT 1; -- x", "SELECT 1", "SELECT ';", "SELECT 1; /* x", ""]
    assert [is_complete(text) for text in texts] == [True, False, False, False, False]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("SELECT '日本😀' within 1.5m; -- x", Query("SELECT '日本😀'", 90)),
        ("FROM t -- note\nWITHIN 500 MS", Query("FROM t", 0.5)),
        ("FROM t WITHIN 0s", Query("FROM t", 0)),
        ("SELECT 'WITHIN 3s'", Query("SELECT 'WITHIN 3s'")),
        ("SELECT 1 AS within", Query("SELECT 1 AS within")),
        (
            "SELECT mode() WITHIN GROUP (ORDER BY x) WITHIN 2h",
            Query("SELECT mode() WITHIN GROUP (ORDER BY x)", 7200),
        ),
        ("\ufeffSELECT '\u00a0'\u00a0WITHIN\u00a01s", Query("SELECT '\u00a0'", 1)),
        ("EXPLAIN (FORMAT json) FROM t", Query("EXPLAIN (FORMAT json) FROM t")),
        ("continue", Continue()),
        ("CONTINUE WITHIN 1m;", Continue(60)),
        ("EXPLAIN FROM t WITHIN 3s", Explain(Query("FROM t", 3))),
        ("EXPLAIN ANALYZE FROM t", Query("EXPLAIN ANALYZE FROM t")),
        ("DROP RELATION IF EXISTS Funding", DropRelation("funding", if_exists=True)),
    ],
)
def test_parses(text, expected):
    assert parse(text) == expected


def test_reads_every_clause_of_the_built_in_relations():
    relations = builtin_relations()
    kin, career = relations["family_relation"], relations["person_career"]
    assert len(relations) == 22
    stages = relations["acquisition"].column("status").stages
    assert stages == (("rumoured",), ("announced",), ("completed", "cancelled"))
    assert kin.symmetric and kin.column("relation_type").inverse == (("parent", "child"),)
    assert career.column("position").role is Role.NULLABLE_KEY and career.column("as_of").as_of
    assert relations["company_location"].column("location").parts
    assert relations["person_attributes"].require_any == ("age", "birth_date", "birth_place")
    assert parse(f"CREATE OR REPLACE RELATION r ({KEY},) KEYWORDS ('it''s')").relation.keywords == (
        "it's",
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("-- nothing", "got none"),
        ("SELECT 1; SELECT 2", "got 2"),
        ("SELECT 1 /* open", "line 1 is never closed"),
        ("S\0E\0", "NUL"),
        ("FROM t WITHIN", "needs a duration"),
        ("FROM t WITHIN 30", "not a duration"),
        ("FROM t WITHIN -1s", "not a duration"),
        ("FROM t WITHIN 2 minutes", "not a duration"),
        ("FROM t WITHIN 9999h", "the limit is"),
        ("FROM t WITHIN 3s LIMIT 1", "must come last"),
        ("CONTINUE now", "end of the statement"),
        ("SELECT " + "(" * 41, "more than 40 deep"),
        ("SELECT " + "1" * 1_000_000, "the limit is 1,000,000"),
        ("CREATE RELATION r (a company ASK 'Who?')", "needs a key"),
        ("CREATE RELATION r (a company KEY)", "needs a question"),
        (f"CREATE RELATION r ({KEY}, b ENUM ('x') PRESENT 'y' ASK 'x')", "PRESENT names 'y'"),
        (f"CREATE RELATION r ({KEY}, b ENUM ('x') KEY PRESENT 'x' ASK 'x')", "which is no KEY"),
        (f"CREATE RELATION r ({KEY}, b text KEY NULL SOLE ('x') ASK 'x')", "two keys and PRESENT"),
        ("CREATE RELATION r (a compny KEY ASK 'Who?')", "Did you mean 'company'"),
        (f"CREATE RELATION evidence ({KEY})", "reserved"),
        (f"CREATE RELATION unreadable ({KEY})", "reserved"),
        (f"CREATE RELATION r ({KEY}, A text ASK 'x')", "'a' more than once"),
        (f"CREATE RELATION r ({KEY}, url text ASK 'x')", "url is reserved"),
        (
            f"CREATE RELATION r ({KEY}, p money ASK 'x', currency text ASK 'x')",
            "currency is reserved",
        ),
        (f"CREATE RELATION r ({KEY}, b text ASK '{{c}}?')", "not a column"),
        (f"CREATE RELATION r (b text KEY ASK '{{a}}?', {KEY})", "KEY that is before it"),
        (
            f"CREATE RELATION r ({KEY}, b ENUM ('x', 'y') STAGES ('x' < 'z') ASK 'x')",
            "no value of b",
        ),
        (f"CREATE RELATION r ({KEY}, b text PARTS ASK 'x')", "type place"),
        (f"CREATE RELATION r ({KEY}) SYMMETRIC", "two keys"),
        (f"CREATE RELATION r ({KEY}) REQUIRE ANY (a)", "not a detail"),
        (f"CREATE RELATION r ({KEY}", "found nothing"),
        (f"CREATE RELATION r ({KEY}) KEYWORD ('x')", "expected KEYWORDS, RECHECK"),
        ("CREATE RELATION r (a company KEY SCOPE ASK 'x')", "a is a KEY"),
        (f"CREATE RELATION r ({KEY}, b text SYMBOL ASK 'x')", "SYMBOL needs a KEY"),
        (f"CREATE RELATION r ({KEY}, b text LABELS ('HQ', 'hq') ASK 'x')", "'hq' more than once"),
        (f"CREATE RELATION r ({KEY}, b ENUM ('x') STATED 'y' ASK 'x')", "no value of b"),
        (f"CREATE RELATION r ({KEY}, b ENUM ('x') STATED 'x' ASK 'x')", "needs LABELS"),
        (f"CREATE RELATION r ({KEY}, b text FIRST 'x' AS c ASK 'x')", "type date"),
        (f"CREATE RELATION r ({KEY}, b date FIRST 'x' AS c ASK 'x')", "in no STAGES"),
        (f"CREATE RELATION r ({KEY}, b date FIRST 'x' AS url ASK 'x')", "url is reserved"),
        (f"CREATE RELATION r ({KEY}, b text ASK 'x') ABOUT (b)", "no KEY of r"),
        (f"CREATE RELATION r ({KEY}, b text KEY ASK 'x') IDENTIFIES (b)", "no company KEY"),
        ("CREATE RELATION r (a person KEY ASK 'x') SUMMARY IN v (x = a)", "needs a company KEY"),
        (f"{RATED} SUMMARY IN r (x = grade)", "reserved"),
        (f"{RATED} SUMMARY IN companies (x = grad)", "Did you mean 'grade'"),
        (f"{RATED} SUMMARY IN companies (x = a)", "one of grade, not a"),
        (f"{RATED} SUMMARY IN companies (company = grade)", "'company' more than once"),
        (f"{RATED} SUMMARY IN companies (x = grade) WHEN (grade = 'c')", "no value of grade"),
        (f"{RATED} SUMMARY IN companies (x = grade) WHEN (a = 'c')", "no ENUM or text column"),
    ],
    ids=lambda value: ascii(value[:60]),
)
def test_refuses(text, message):
    with pytest.raises(AdhocError, match=message):
        parse(text)


@quick
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")))
def test_a_string_is_never_cut(text):
    sql = f"SELECT {quote_text(text)}"
    assert [parse(each.text) for each in split_script(f"{sql} WITHIN 1s;{sql}")] == [
        Query(sql, 1),
        Query(sql),
    ]


PIECES = (
    "CREATE RELATION r ( ) , ; ' \" /* -- $$ WITHIN 1 s KEY ASK 'q' company ENUM é \u00a0 EXPLAIN"
)


@quick
@given(st.lists(st.sampled_from(PIECES.split(" ")) | st.text(max_size=3)))
def test_any_text_parses_or_is_refused(pieces):
    for start in ("", "CREATE RELATION r ("):
        with suppress(AdhocError):
            parse(start + " ".join(pieces))

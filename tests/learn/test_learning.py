import re

import duckdb
import pytest

import adhoc
from adhoc import AdhocError
from adhoc.engine.report import Progress
from adhoc.model.run import Stop
from adhoc.sql.statements import FILTERS
from tests.conftest import ROOT
from tests.learn.conftest import GIVEN, LEARN, NEW, TRADE, pairs, write_corpus
from tests.web import Fault, Web

HEAD = "LEARN RELATION supplies (supplier company, customer company)"
WORDLESS = "LEARN RELATION r (a company, b company)"
BUYS = "{customer} buys from {supplier}"


def test_the_default_finds_the_new_pairs_the_right_way_round(session):
    result = session.sql(f"{LEARN} ITERATIONS 3")
    assert (pairs(session, "seed"), pairs(session, "NOT seed")) == (GIVEN, NEW)
    assert (result.run.stop_reason, result.run.new_facts) == (Stop.EXHAUSTED, 15)
    assert "New pairs: 10; seeds found: 5" in result.notes[0]
    assert BUYS in {text for (text,) in session.sql("SELECT pattern FROM patterns").fetchall()}
    rows = "SELECT supplier, customer, e.quote, e.url FROM supplies JOIN evidence e USING (fact_id)"
    for supplier, customer, quote, url in session.sql(f"{rows} WITHIN 0s").fetchall():
        assert supplier in quote and customer in quote and url.startswith("https://trade.example/")


@pytest.mark.parametrize("name", FILTERS)
def test_the_papers_filters_keep_the_better_half(session, name):
    session.sql(f"{LEARN} USING {name} ITERATIONS 1")
    new = pairs(session, "NOT seed")
    assert new and len(new) <= len(NEW) // 2 and new <= NEW
    scores = session.sql("SELECT min(score), max(score) FROM patterns").fetchall()[0]
    assert 0 <= scores[0] <= scores[1] <= 1
    confidence = """SELECT confidence, (SELECT avg(score) FROM patterns p WHERE p.pattern IN (
        SELECT unnest(patterns) FROM evidence e WHERE e.fact_id = s.fact_id))
        FROM supplies s WHERE NOT seed WITHIN 0s"""
    for given, mean in session.sql(confidence).fetchall():
        assert given == pytest.approx(mean, abs=0.002)


def test_precision_is_the_share_of_the_seeds_that_a_pattern_matches(session):
    session.sql(f"{LEARN} USING precision ITERATIONS 1")
    scores = dict(session.sql("SELECT pattern, score FROM patterns").fetchall())
    assert scores["{supplier} supplies parts to {customer}"] == 4 / 5


def test_deleting_a_pattern_drops_the_rows_that_only_it_supports(session):
    session.sql(LEARN)
    session.sql("DELETE FROM patterns WHERE pattern LIKE '%buys%'")
    only = {("Ilvane Optics", "Corvessa Medical"), ("Cardew Cartons", "Pellam & Voss")}
    only.add(("Eskdale Thermal", "Norvane Systems"))
    assert pairs(session) == GIVEN | NEW - only
    assert set(session.sql("SELECT supplier, customer FROM supplies").fetchall()).isdisjoint(only)
    session.sql("INSERT INTO patterns (relation, pattern) VALUES ('supplies', $p)", {"p": BUYS})
    assert pairs(session) == GIVEN | NEW
    result = session.sql("DELETE FROM patterns; SELECT supplier, customer FROM supplies")
    assert set(result.fetchall()) == GIVEN and "no patterns left" in result.notes[0]


@pytest.mark.parametrize("using", ["", "USING pmi2"])
def test_it_starts_from_the_users_patterns_alone(session, using):
    session.sql("INSERT INTO patterns (relation, pattern) VALUES ('supplies', $p)", {"p": BUYS})
    session.sql(f"{HEAD} {using} ITERATIONS 3")
    assert pairs(session) and pairs(session) <= GIVEN | NEW and not pairs(session, "seed")
    if not using:
        assert pairs(session) == GIVEN | NEW
    session.sql("DROP RELATION supplies")
    assert session.sql("SELECT pattern FROM patterns").fetchall() == [(BUYS,)]


def test_a_wrong_seed_does_not_derail_it(session):
    wrong = [("Cardew Cartons", "Varrow Rubber"), ("Nobody", "Nowhere")]
    values = ", ".join(f"('{a}', '{b}')" for a, b in [*wrong, *sorted(GIVEN)])
    result = session.sql(f"{HEAD} FROM (VALUES {values})")
    assert pairs(session, "NOT seed") == NEW
    assert "Nobody, Nowhere" in result.notes[1]


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        (f"{HEAD} FROM (VALUES ('A', 'B'), ('a', 'b'))", "at least 2 different seeds, and has 1"),
        (HEAD, "at least 2 different seeds, and has 0"),
        (f"{WORDLESS} FROM (VALUES ('Aa', 'Bb'), ('Cc', 'Dd'))", "none of the 2 seeds"),
        (f"{WORDLESS} KEYWORDS ('sued')", "its patterns and words match nowhere"),
        (f"{LEARN} KEYWORDS 'sued'", "expected"),
        (f"{HEAD.replace('customer company', 'site place')} SYMMETRIC", "to be of one type"),
        (
            f"{HEAD} FROM (VALUES ('A', 'B', 'C'))",
            "two columns (supplier, customer), but FROM gives 3",
        ),
        (f"{HEAD} FROM 'nowhere.csv'", "cannot read nowhere.csv"),
        (f"{HEAD} FROM nowhere", "nowhere does not exist"),
        (f"{HEAD} FROM (SELECT 1", "never closed"),
        (f"{LEARN} USING pmi4", "USING takes one of"),
        (f"{LEARN} ITERATIONS 0", "from 1 to 50"),
        (f"{LEARN} WITHIN 0s", "needs time"),
        (f"{LEARN} WITHIN 1ms", "the time was up"),
        (LEARN.replace("supplies", "acquisition", 1), "taken by a built-in"),
        (LEARN.replace("supplies", "patterns", 1), "reserved"),
        (LEARN.replace("customer company", "seed company"), "reserved"),
        (LEARN.replace("customer company", "customer money"), "columns of a learned relation"),
        (LEARN.replace("customer company", "since year"), "is no year"),
        (LEARN.replace(", customer company", ""), "needs two columns, not 1"),
    ],
)
def test_bad_input_gets_its_cause_and_makes_nothing(session, statement, message):
    with pytest.raises(AdhocError, match=re.escape(message)):
        session.sql(statement)
    assert "supplies" not in session.relations()
    assert session.sql("SELECT count(*) FROM patterns").fetchall() == [(0,)]


def test_a_learned_name_is_taken_and_a_bad_pattern_is_refused(session):
    session.sql(LEARN)
    with pytest.raises(AdhocError, match="DROP RELATION supplies removes it"):
        session.sql(LEARN)
    with pytest.raises(AdhocError, match="cannot be continued"):
        session.sql("CONTINUE")
    with pytest.raises(AdhocError, match="names each of the two keys once"):
        session.sql("INSERT INTO patterns (relation, pattern) VALUES ('supplies', '{a} to {b}')")
    assert pairs(session) == GIVEN | NEW


def test_ctrl_c_keeps_the_iterations_that_ended(session):
    def press_ctrl_c(event):
        if isinstance(event, Progress) and "after iteration" in event.tally.stage:
            raise KeyboardInterrupt

    session.sql(f"{LEARN} ITERATIONS 50", watch=press_ctrl_c)
    assert pairs(session) == GIVEN | NEW


def test_a_later_process_reads_new_pages_with_the_patterns_and_joins(tmp_path):
    file = tmp_path / "facts.duckdb"
    with adhoc.connect(file, corpus=TRADE, within="5m") as first:
        first.sql(LEARN)
    more = write_corpus(tmp_path / "more", ["Halbrecht buys from Tindall Valves every spring."])
    corpora = [more, ROOT / "fixtures" / "web"]
    with adhoc.connect(file, corpus=corpora, extractor="tests.lookup:Lookup") as second:
        rows = second.sql(
            """SELECT supplier, seed, acquired FROM supplies JOIN acquisition ON acquirer = customer
               WHERE supplier = 'Tindall Valves' WITHIN 5m"""
        ).fetchall()
    assert [(a, seed, b.split()[0]) for a, seed, b in rows] == [
        ("Tindall Valves", False, "Fjellvik")
    ]
    with duckdb.connect(file) as stock:
        assert stock.sql("SELECT count(*) FROM supplies WHERE seed").fetchall() == [(5,)]


def test_the_patterns_extractor_reads_a_built_in_relation(tmp_path):
    corpus = write_corpus(
        tmp_path / "c", ["Arvel snapped up Tindall Valves.", "Osk took over Brill."]
    )
    add = "INSERT INTO patterns BY NAME SELECT 'acquisition' AS relation, "
    add += "'{acquirer} %s {acquired}' AS pattern"
    deals = "SELECT acquirer, acquired FROM acquisition ORDER BY 1 WITHIN 5m"
    with adhoc.connect(":memory:", corpus=corpus, extractor="patterns") as session:
        with pytest.raises(AdhocError, match="acquisition has no patterns"):
            session.sql(deals)
        assert session.sql(f"{add % 'snapped up'}; {deals}").fetchall() == [
            ("Arvel", "Tindall Valves")
        ]
        assert session.sql(f"{add % 'took *'}; {deals}").fetchall()[1:] == [("Osk", "Brill")]


def test_it_learns_on_the_web_with_counts_from_the_text():
    with Web(hosts=3) as web:
        web.add_folder(TRADE)
        web.add("/broken", "Ferrant Cable and Halbrecht", fault=Fault.ERROR)
        search = f"searxng={web.url()}"
        with adhoc.connect(":memory:", search=search, allow_private=True, within="5m") as session:
            run = session.sql(f"{LEARN} ITERATIONS 1").run
            assert pairs(session) == GIVEN | NEW
            assert run.tally.failed_pages == {"HTTP 500": 1}
            assert '"buys from"' in web.searches
            stories = [path for path in web.paths() if "trade.jsonl" in path]
            assert len(stories) == len(set(stories))
            session.sql(f"DROP RELATION supplies; {LEARN} USING pmi3 ITERATIONS 1")
            assert pairs(session, "NOT seed") and pairs(session, "NOT seed") <= NEW


def test_a_search_that_fails_is_not_taken_for_missing_seeds():
    with Web() as web:
        web.add("/search", status=403)
        search = f"searxng={web.url()}"
        with adhoc.connect(":memory:", search=search, allow_private=True, within="5m") as session:
            with pytest.raises(AdhocError, match="no search could be answered"):
                session.sql(LEARN)
            assert "supplies" not in session.relations()

import json
import threading
from functools import partial

import pytest

import adhoc
from adhoc import AdhocError
from adhoc.engine.query import frontier, plan_sql
from adhoc.engine.query.gather import RunFailedError
from adhoc.engine.report import FactFound
from adhoc.model.run import Stop
from adhoc.store.store import Store
from tests.engine.conftest import BOUGHT, WEB, first_words

DEALS = "tests.engine.extractors:Deals"
FILLER = "The weather stayed mild for most of week {n}, and the harbour was quiet on day {i}."


def write_corpus(path, pages=30, filler=12):
    """Each page has one deal, after sentences that hold none."""
    with path.open("w") as file:
        for n in range(pages):
            lines = [FILLER.format(n=n, i=i) for i in range(filler)]
            text = " ".join([*lines, f"Buyer{n} acquired Target{n} last spring."])
            print(json.dumps({"title": f"Notes {n}", "text": text}), file=file)
    return path


def values(session, sql):
    return {row[0] for row in session.sql(f"{sql} WITHIN 0s").fetchall()}


@pytest.mark.parametrize("strategy", ["passages", "pages", "search"])
def test_with_time_enough_every_strategy_finds_every_fact(connect, tmp_path, strategy):
    session = connect(DEALS, corpus=write_corpus(tmp_path / "c.jsonl"), strategy=strategy)
    result = session.sql("SELECT acquirer, acquired, quote FROM acquisition WITHIN 1m")
    assert set(result.fetchall()) == {
        (f"Buyer{n}", f"Target{n}", f"Buyer{n} acquired Target{n} last spring.") for n in range(30)
    }
    run = result.run
    assert (run.stop_reason, run.pages_seen, run.new_facts) == (Stop.EXHAUSTED, 30, 30)
    assert run.tally.passages_read == 30 * 13
    assert values(session, "SELECT stop_reason FROM runs") == {"exhausted"}


def test_the_best_passages_are_read_first_and_limit_stops_the_run(connect, tmp_path):
    corpus = write_corpus(tmp_path / "c.jsonl", filler=40)
    session = connect("tests.engine.extractors:PacedDeals", corpus=corpus)
    result = session.sql("SELECT acquirer FROM acquisition LIMIT 20 WITHIN 1m")
    assert len(result.fetchall()) == 20
    assert result.run.stop_reason is Stop.LIMIT
    assert result.run.tally.passages_read < 30 * 41 / 3


def test_a_passage_is_read_once_even_in_a_new_process(connect):
    first = connect().sql("FROM acquisition WITHIN 1m").run
    second = connect().sql("FROM acquisition WITHIN 1m").run
    assert first.tally.passages_read > 0
    assert (second.tally.passages_read, second.new_facts) == (0, 0)
    assert second.tally.searches > 0


def test_every_page_that_holds_a_passage_gets_its_evidence(connect, tmp_path):
    for name in "ab":
        (tmp_path / "copies").mkdir(exist_ok=True)
        line = {"url": f"https://{name}.example/", "title": "Deal", "text": "Arvo bought Belk."}
        (tmp_path / "copies" / f"{name}.jsonl").write_text(json.dumps(line))
    session = connect(DEALS, corpus=tmp_path / "copies")
    assert session.sql("FROM acquisition WITHIN 1m").run.tally.passages_read == 1
    assert values(session, "SELECT url FROM evidence") == {
        "https://a.example/",
        "https://b.example/",
    }


def test_names_found_on_one_side_of_a_join_become_searches_for_the_other(connect):
    session = connect()
    rows = session.sql(
        "SELECT DISTINCT e.employees FROM acquisition a"
        " JOIN company_employees_number e ON e.company = a.acquirer"
        " WHERE a.acquired = 'Orthalis Labs' WITHIN 1m"
    ).fetchall()
    assert rows == [(2750,)]
    queries = values(session, "SELECT query FROM searches WHERE relation <> 'acquisition'")
    assert queries and all("Corvessa" in query for query in queries)


def test_coverage_tells_found_from_not_found_and_not_reached(connect):
    sql = "FROM company_product WHERE company IN ('Halbrecht', 'Nobody Holdings') WITHIN {}"
    stuck = connect("tests.lookup:Stuck").sql(sql.format("1ms")).run
    assert {each.status for each in stuck.coverage} <= {"not_reached"}
    run = connect().sql(sql.format("1m")).run
    assert {c.name: c.status for c in run.coverage} == {
        "Halbrecht": "found",
        "Nobody Holdings": "not_found",
    }


@pytest.mark.parametrize("ending", ["WITHIN 0.001ms", "LIMIT 0 WITHIN 1m"])
def test_a_run_that_ends_before_it_looks_at_a_list_still_covers_it(connect, ending):
    session = connect("tests.lookup:Stuck")
    session.sql("CREATE TABLE firms AS SELECT unnest(['Arvo', 'ARVO Inc.', 'Belk']) AS name")
    run = session.sql(f"FROM firms JOIN company_product ON company = name {ending}").run
    assert [each.status for each in run.coverage] == ["not_reached"] * 2
    assert values(session, "SELECT lower(name[:4]) FROM coverage") == {"arvo", "belk"}


def test_ctrl_c_ends_the_reading_of_a_slow_list_after_the_run(connect, monkeypatch):
    session = connect("tests.lookup:Stuck")

    def endless(connection, *_):
        session.interrupt()
        return connection.execute("SELECT sum(hash(i)) FROM range(1e12::BIGINT) t(i)").fetchall()

    monkeypatch.setattr(plan_sql, "fetch_names", endless)
    session.sql("CREATE TABLE firms AS SELECT 'Arvo' AS name")
    run = session.sql("FROM firms JOIN company_product ON company = name WITHIN 0.001ms").run
    assert (run.stop_reason, run.coverage) == (Stop.DEADLINE, ())


def test_a_stuck_extractor_does_not_hold_the_run(connect):
    run = connect("tests.lookup:Stuck").sql("FROM acquisition WITHIN 1500ms").run
    assert (run.stop_reason, run.new_facts) == (Stop.DEADLINE, 0)


def test_a_crashing_extractor_fails_the_run_by_name(connect):
    session = connect("tests.engine.extractors:Crashing")
    with pytest.raises(RunFailedError, match="Crashing crashed its worker"):
        session.sql("FROM acquisition WITHIN 1m")
    assert values(session, "SELECT stop_reason FROM runs") == {"failed"}


def test_an_extractor_may_print(connect, tmp_path):
    corpus = write_corpus(tmp_path / "c.jsonl", pages=2)
    session = connect("tests.engine.extractors:Chatty", corpus=corpus)
    assert len(session.sql("FROM acquisition WITHIN 1m").fetchall()) == 2


def test_an_interrupted_run_keeps_what_it_showed_and_continues_elsewhere(connect):
    session, shown = connect("tests.lookup:Slow"), set()

    def watch(event):
        if isinstance(event, FactFound):
            shown.add(event.fact_id)
            raise KeyboardInterrupt

    run = session.sql("SELECT acquired FROM acquisition WITHIN 1m", watch=watch).run
    assert run.stop_reason is Stop.INTERRUPTED
    assert shown and shown <= values(session, "SELECT fact_id FROM evidence")
    result = connect().sql("CONTINUE WITHIN 1m")
    assert result.run.stop_reason is Stop.EXHAUSTED
    assert first_words(name for (name,) in result.fetchall()) == BOUGHT


def test_continue_reads_exactly_what_was_left(connect, tmp_path):
    corpus = write_corpus(tmp_path / "c.jsonl", pages=40, filler=3)
    options = {"extractor": "tests.engine.extractors:PacedDeals", "corpus": corpus}
    session = connect(**options)
    session.sql("FROM acquisition WITHIN 1m", watch=lambda e: _stop_on_fact(session, e))
    result = connect(**options).sql("CONTINUE WITHIN 1m")
    assert len(result.fetchall()) == 40
    assert values(session, "SELECT count(*) FROM adhoc_readings") == {160}


def _stop_on_fact(session, event):
    if isinstance(event, FactFound):
        session.interrupt()


def test_pages_put_aside_for_want_of_memory_are_still_read(connect, tmp_path, monkeypatch):
    monkeypatch.setattr(frontier, "MAX_BYTES", 30_000)
    session = connect(DEALS, corpus=write_corpus(tmp_path / "c.jsonl", filler=3))
    result = session.sql("FROM acquisition WITHIN 1m")
    assert (len(result.fetchall()), result.run.tally.passages_read) == (30, 120)


def test_gathering_inside_a_transaction_is_refused(connect):
    session = connect()
    session.sql("BEGIN")
    with pytest.raises(AdhocError, match="inside a transaction"):
        session.sql("FROM acquisition WITHIN 1s")


def test_two_sessions_take_turns_on_one_database(connect, monkeypatch):
    counts = []
    monkeypatch.setattr("adhoc.session.session.Store", partial(Store, patience=60))

    def work(session):
        counts.append(session.sql("FROM acquisition WITHIN 1m").run.tally.passages_read)

    sessions = [connect(), connect()]
    threads = [threading.Thread(target=work, args=[session]) for session in sessions]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert min(counts) == 0 < max(counts)


def test_continue_takes_up_the_last_corpus_when_given_no_source(connect):
    resources = connect(search=()).resources
    resources.find_corpora(print, [f"corpus={WEB}"])
    assert [backend.name for backend in resources.backends] == [f"corpus={WEB}"]


def test_a_fact_off_the_topic_does_not_make_a_name_found(connect):
    sql = "FROM acquisition WHERE acquirer = 'Halbrecht' AND about('submarines') WITHIN 1m"
    session = connect()
    session.sql("FROM acquisition WITHIN 1m")
    assert [each.status for each in session.sql(sql).run.coverage] == ["not_found"]


def test_a_passage_that_crashes_the_extractor_costs_that_passage_alone(connect, tmp_path):
    corpus = write_corpus(tmp_path / "c.jsonl", pages=4, filler=1)
    result = connect("tests.engine.extractors:Fragile", corpus=corpus, within="1m").sql(
        "FROM acquisition"
    )
    assert (len(result.fetchall()), result.run.tally.passages_failed) == (3, 1)


def test_slow_sql_for_a_joins_names_is_cut_off_at_the_deadline(connect, monkeypatch):
    def endless(connection, *_):
        return connection.execute("SELECT sum(hash(i)) FROM range(1e12::BIGINT) t(i)").fetchall()

    monkeypatch.setattr(plan_sql, "fetch_names", endless)
    sql = "FROM acquisition a JOIN company_product p ON p.company = a.acquirer WITHIN 300ms"
    assert connect().sql(sql).run.stop_reason is Stop.DEADLINE


def test_pages_that_cannot_pass_a_filter_on_published_are_read_last(tmp_path):
    pages = [{"text": f"Buyer{n} acquired Target{n}, and bought it cheaply."} for n in range(150)]
    pages.append(
        {"text": "After a long and quiet winter, Vantor bought Lumetra.", "date": "2025-03-01"}
    )
    corpus = tmp_path / "pages.jsonl"
    corpus.write_text("\n".join(map(json.dumps, pages)))
    with adhoc.connect(":memory:", corpus=corpus, extractor="tests.engine.extractors:Deals") as db:
        result = db.sql("SELECT acquirer, fact_id FROM acquisition WHERE published > '2025-01-01'")
        [(acquirer, place)] = result.fetchall()
    assert acquirer == "Vantor" and place < 30
    assert "left out 150 acquisition facts" in result.notes[0]

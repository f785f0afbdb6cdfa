"""A long list and a grown database neither hold up the deadline nor crowd out new facts."""

import json
import shutil
import time

import pytest

import adhoc
from adhoc.engine.report import Progress
from adhoc.session.session import builtin_relations
from adhoc.store.store import Store
from benchmarks.grown import grow

EXTRACTOR = "tests.engine.extractors:PacedDealsAndStaff"
JOIN = "SELECT count(*) FROM acquisition JOIN company_employees_number ON company = acquirer"
SLACK = 1.0  # seconds, for a busy machine


@pytest.fixture(scope="module")
def grown(tmp_path_factory):
    """300,000 mentions, of which 20,000 say that Vantor bought Lumetra."""
    store = Store(path := tmp_path_factory.mktemp("grown") / "facts.duckdb")
    store.install(builtin_relations().values())
    with store.attached():
        grow(store)
    store.close()
    return path


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    texts = [f"Buyer{n} acquired Mill{n} in May. Buyer{n} has {n}5 employees." for n in range(900)]
    texts += [f"Vantor acquired Lumetra, said the letter of week {n}." for n in range(900)]
    path = tmp_path_factory.mktemp("corpus") / "pages.jsonl"
    path.write_text("\n".join(json.dumps({"text": text}) for text in texts))
    return path


def timed(session, sql):
    session.resources.set_up(lambda _: None)
    started = time.monotonic()
    return session.sql(sql), time.monotonic() - started


def test_the_deadline_holds_with_100_000_names(connect, corpus):
    session = connect(EXTRACTOR, corpus=corpus)
    session.sql("CREATE TABLE t AS SELECT 'Firm' || i || 'x' AS name FROM range(100000) r(i)")
    sql = "SELECT count(*) FROM t JOIN acquisition ON acquirer = t.name WITHIN 3s"
    result, seconds = timed(session, sql)
    assert seconds < 3 + SLACK and result.run.tally.searches
    assert session.sql("SELECT count(DISTINCT name) FROM coverage").fetchall() == [(100_000,)]


@pytest.mark.parametrize("sql", [JOIN, "SELECT 1 FROM acquisition WHERE acquirer = 'Vantor'"])
def test_the_deadline_holds_in_a_grown_database(connect, corpus, grown, tmp_path, sql):
    shutil.copy(grown, tmp_path / "facts.duckdb")
    result, seconds = timed(connect(EXTRACTOR, corpus=corpus), f"{sql} WITHIN 4s")
    assert seconds < 4 + SLACK
    assert result.run.stop_reason == "deadline" and result.run.tally.passages_read


def facts_for_each_passage(db, corpus):
    with adhoc.connect(db, corpus=corpus, extractor=EXTRACTOR) as session:

        def stop_in_time(event):
            if isinstance(event, Progress) and event.tally.passages_read >= 600:
                session.interrupt()

        run = session.sql(f"{JOIN} WITHIN 2m", watch=stop_in_time).run
    return run.new_facts / run.tally.passages_read, run


def test_a_grown_databases_names_do_not_crowd_out_new_facts(grown, tmp_path):
    texts = (f"Buyer{n} acquired Mill{n} in May. Buyer{n} has {n}5 employees." for n in range(900))
    (corpus := tmp_path / "new.jsonl").write_text("\n".join(json.dumps({"text": t}) for t in texts))
    in_empty, _ = facts_for_each_passage(":memory:", corpus)
    in_grown, run = facts_for_each_passage(shutil.copy(grown, tmp_path), corpus)
    assert in_grown >= 0.9 * in_empty > 0.5
    assert run.tally.searches < 1000

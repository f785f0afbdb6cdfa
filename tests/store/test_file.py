import os
import subprocess
import sys
from dataclasses import replace

import duckdb
import pytest

from adhoc.model.errors import AdhocError
from adhoc.model.mention import PageRead
from adhoc.store.store import Store
from tests.store.helper import add, builtins, deal, mention, open_store, relation, rows, write

FUNDING = "CREATE RELATION funding (startup company KEY ASK 'Who raised money?') KEYWORDS ('a')"


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "it's deals.duckdb"
    with (store := open_store(path)).attached():
        add(store, deal("a"))
    store.close()
    return path


def ask(store, sql):
    with store.attached():
        result = rows(store, sql)
        store.refresh()
    return result


def test_stock_duckdb_reads_and_edits(path):
    store = open_store(path)
    ask(store, "INSERT INTO aliases VALUES ('VT', 'Vantor')")
    with duckdb.connect(path) as stock:
        match = "entity_key('company', acquirer) = entity_key('company', 'vt')"
        assert stock.sql(f"SELECT fact_id FROM acquisition WHERE {match}").fetchall() == [(1,)]
        assert (
            stock.sql("FROM companies, evidence, adhoc_both_ways_family_relation").fetchall() == []
        )
        stock.execute("INSERT INTO rejected VALUES (1)")
    assert ask(store, "FROM acquisition") == []


def test_two_stores_share_a_file_and_keep_their_own_session(path):
    one, other = open_store(path), open_store(path, patience=0)
    ask(one, "CREATE TEMP TABLE runs AS SELECT 1; SET VARIABLE v = 2; CREATE MACRO two() AS 2")
    ask(one, "CREATE VIEW mine AS SELECT two() FROM acquisition; CREATE TABLE t AS FROM runs")
    assert ask(other, "FROM mine, t") == [(2, 1)]
    assert ask(one, "SELECT *, getvariable('v') FROM runs") == [(1, 2)]
    ask(other, "INSERT INTO aliases VALUES ('VT', 'Vantor')")
    with one.attached():
        assert one.runs.start("x") == 1
        assert add(one, deal("b", "VT")) == []
        with pytest.raises(AdhocError, match="in use by another connection of this process"):
            ask(other, "SELECT 1")


def test_reading_does_not_rewrite_the_file(path, monkeypatch):
    before = path.read_bytes()
    assert ask(open_store(path), "SELECT count(*) FROM acquisition") == [(1,)]
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write to anything
    with (store := open_store(path)).attached():
        assert rows(store, "SELECT count(*) FROM acquisition") == [(1,)]
        with pytest.raises(AdhocError, match="read-only"):
            store.runs.start("x")
    assert path.read_bytes() == before


@pytest.mark.parametrize(("end", "left"), [("COMMIT", 0), ("ROLLBACK", 1)])
def test_a_transaction_spans_statements(path, end, left):
    store = open_store(path)
    ask(store, "BEGIN")
    ask(store, "INSERT INTO rejected VALUES (1)")
    assert store.in_transaction()
    assert ask(store, "FROM acquisition") == []
    if end == "ROLLBACK":
        with pytest.raises(duckdb.Error):
            ask(store, "SELECT error('aborted')")
        assert store.in_transaction()
    ask(store, end)
    assert not store.in_transaction()
    assert len(ask(open_store(path), "FROM acquisition")) == left
    with store.attached():
        add(store, deal("b"))
        assert len(rows(store, "FROM acquisition")) == left


def test_a_holder_is_named_and_killing_it_loses_nothing(path):
    script = f"""
from tests.store.helper import *
with (store := open_store({str(path)!r})).attached():
    store.commit(store.runs.start("x"), 1.5, [], [deal("b", "Orla")])
    print("committed", flush=True)
    input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as holder:
        assert holder.stdout.readline().strip() == b"committed"
        with pytest.raises(AdhocError, match=f"in use by .*PID {holder.pid}"):
            ask(open_store(path, patience=0.1), "SELECT 1")
        holder.kill()
    with (store := open_store(path)).attached():
        assert rows(store, "SELECT stop_reason, new_facts FROM runs") == [("interrupted", 1)]
        add(store, deal("c", "Pell"))
        assert rows(store, "SELECT count(DISTINCT fact_id) FROM acquisition") == [(3,)]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("CREATE TABLE Pages (x INT)", "called pages"),
        ("CREATE TABLE acquisition (x INT)", "called acquisition"),
        ("CREATE VIEW companies AS SELECT 1", "called companies"),
        ("CREATE MACRO entity_key(x) AS x", "entity_key.* already exists"),
        ("CREATE TABLE adhoc_meta AS SELECT 'format' AS name, '99' AS value", "Upgrade adhoc"),
        (None, "not a valid DuckDB database"),
    ],
)
def test_a_file_that_is_not_ours_is_left_alone(tmp_path, sql, message):
    path = tmp_path / "theirs.csv"
    if sql:
        with duckdb.connect() as theirs:
            theirs.execute(f"ATTACH '{path}' AS t (TYPE duckdb); USE t; {sql}")
    else:
        path.write_text("a,b\n1,2\n")
    before = path.read_bytes()
    with pytest.raises(AdhocError, match=message):
        ask(open_store(path), "SELECT 1")
    assert path.read_bytes() == before


def test_a_changed_builtin_keeps_its_rows(path):
    old = builtins()["acquisition"]
    columns = tuple(replace(column, question="Reworded?") for column in old.columns[:-1])
    store = Store(path)
    store.install([replace(old, columns=columns)])
    assert ask(store, "SELECT acquirer, fact_id FROM acquisition") == [("Vantor AG", 1)]
    assert store.relations()["acquisition"].columns == columns


def test_rewording_a_relation_keeps_its_facts_until_they_are_read_again(store):
    funding, reworded = relation(FUNDING), relation(FUNDING.replace("Who", "Which firm"))
    store.create_relation(funding)
    found = mention(funding, "a", startup="Orla")
    read = PageRead(found.page_url, 1, "funding", "model", [found.quote])
    store.commit(1, 0, [], [found], reads=[read])
    with pytest.raises(AdhocError, match="already exists"):
        store.create_relation(funding)
    assert store.create_relation(replace(funding, keywords=("b",)), replace=True) == []
    [note] = store.create_relation(reworded, replace=True)
    assert "keeps its 1 fact" in note
    assert rows(store, "SELECT startup FROM funding") == [("Orla",)]
    store.commit(2, 0, [], [], reads=[read])
    assert rows(store, "FROM funding") == []


def test_replacing_a_relations_keys_says_that_its_facts_go(store):
    funding, other = relation(FUNDING), relation(FUNDING.replace("startup", "firm"))
    store.create_relation(funding)
    add(store, mention(funding, "a", startup="Orla"))
    write(store, "INSERT INTO corrections VALUES (1, 'startup', 'Pell')")
    with pytest.raises(AdhocError, match=r"DELETE FROM corrections WHERE fact_id IN \(1\)"):
        store.create_relation(other, replace=True)
    write(store, "DELETE FROM corrections")
    [note] = store.create_relation(other, replace=True)
    assert "1 fact went" in note
    assert rows(store, "FROM funding") == rows(store, "FROM evidence") == []
    assert add(store, mention(other, "a", firm="Orla"))[0].fact_id == 2
    store.drop_relation("Funding")
    assert store.relations().keys() == builtins().keys()


@pytest.mark.parametrize("name", ["names", "partnership", "additions"])
def test_a_name_that_a_release_added_gives_way_and_comes_back(store, name):
    pair = "{company: 'Orla', partner: 'Pell'}"
    write(store, f"INSERT INTO additions VALUES ('partnership', {pair}, 'memo.pdf', NULL)")
    ours = rows(store, f"FROM {name}")
    with store.giving_way(name):
        rows(store, f"CREATE TABLE {name} AS SELECT 7 AS mine")
    store.refresh()
    assert rows(store, f"FROM {name}") == [(7,)]
    assert name not in store.relations()
    write(store, f"DROP TABLE {name}")
    assert rows(store, f"FROM {name}") == ours != []

    store.create_relation(mine := replace(relation(FUNDING), name=name))
    add(store, mention(mine, "a", startup="Tarn"))
    assert rows(store, f"SELECT startup FROM {name}") == [("Tarn",)]
    kept = "partnership_1" if name == "partnership" else "partnership"
    assert rows(store, f"SELECT partner FROM {kept}") == [("Pell",)]


def test_taken_names(store):
    funding = relation(FUNDING)
    for name in ("evidence", "Companies", "acquisition", "adhoc_x"):
        with pytest.raises(AdhocError, match="taken"):
            store.create_relation(replace(funding, name=name), replace=True)
    with pytest.raises(AdhocError, match="two columns called url"):
        store.create_relation(replace(funding, columns=(replace(funding.columns[0], name="URL"),)))
    with pytest.raises(AdhocError, match="no relation funding"):
        store.drop_relation("funding")
    store.drop_relation("funding", if_exists=True)

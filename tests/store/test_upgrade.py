"""Opens databases that earlier releases really wrote. See formats/write.py."""

import gzip
import json
import os
import re
from pathlib import Path

import duckdb
import pytest

import adhoc
from adhoc.store.schema import FORMAT
from tests.store.formats.write import WATCHED
from tests.store.helper import add, deal, mention, open_store, rows, write

FORMATS = Path(__file__).with_name("formats")


@pytest.fixture(params=range(1, FORMAT))
def version(request):
    return request.param


@pytest.fixture
def path(tmp_path, version):
    path = tmp_path / "old.duckdb"
    path.write_bytes(gzip.decompress((FORMATS / f"{version}.duckdb.gz").read_bytes()))
    return path


def comparable(table):
    """The name shown for an entity may change in an upgrade."""
    return sorted(str([re.sub(r" (AG|Inc\.)$", "", str(cell)) for cell in row]) for row in table)


def assert_answers_as_it_did(store, version, skip=()):
    rows(store, "SET TimeZone = 'UTC'")
    for table, old in json.loads((FORMATS / f"{version}.json").read_text()).items():
        names = [name for name in old[0] if name not in skip]
        columns = ", ".join(f'"{name}"::VARCHAR' for name in names)
        now = rows(store, f"SELECT {columns} FROM {table}")
        assert comparable(now) == comparable(map(row.get, names) for row in old), table


def test_an_old_database_answers_as_it_did(path, version):
    with (store := open_store(path)).attached():
        assert_answers_as_it_did(store, version)
        assert [key.name for key in store.relations()["partnership"].keys] == ["firm", "ally"]
        assert store.relations()["supplies"].patterns
        assert "layoff" not in store.relations()
        assert rows(store, "SELECT company, ceo FROM companies WHERE ceo NOT NULL ORDER BY 1") == [
            ("Halden Optics", "Ida Brandt"),
            ("Vantor", "Olu Marsh"),
        ]
        # Deriving every fact again changes no value either.
        names = "SELECT DISTINCT entity, 'X ' || entity FROM adhoc_names_view"
        write(store, f"INSERT INTO aliases {names}")
        write(store, "DELETE FROM aliases WHERE name LIKE 'X %'")
        assert_answers_as_it_did(store, version, skip=("confidence", "last_changed"))
    store.close()
    with duckdb.connect(path) as stock:
        assert stock.sql("SELECT count(*) FROM every_deal, companies").fetchall() == [(9,)]


def test_old_edits_hold_when_their_facts_are_read_again(path):
    with (store := open_store(path)).attached():
        [(career,)] = rows(store, "SELECT fact_id FROM person_career WHERE person = 'Ida Brandt'")
        write(store, "INSERT INTO rejected VALUES (?)", career)
        spans = {"person": "Ida Brandt", "company": "Halden Optics", "position": "chair and CEO"}
        again = [deal("a", "VT Group", "Brisk Coatings"), mention("person_career", "a", **spans)]
        assert add(store, *again, deal("b", "Vantor", "Marlick Pumps", price="$1m")) == []
        assert rows(store, "SELECT price FROM acquisition WHERE sources = 2 ORDER BY 1") == [
            (7e6,),
            (40e6,),
        ]


def test_new_repeats_no_row_after_an_upgrade(path):
    def news(session):
        for statement in WATCHED:
            with session.only_new(session.sql(f"{statement} WITHIN 0s")) as fresh:
                yield from (row[:2] for row in fresh.fetchall())

    with adhoc.connect(path) as session:
        with session.attached():
            add(session.store, *(deal(page, "Vantor", "Ashby Seals Ltd") for page in "abc"))
        assert list(news(session)) == []
        with session.attached():
            add(session.store, deal("d", "Vantor", "Tarn"))
        assert list(news(session)) == [("Vantor", "Tarn")]


def test_a_read_only_old_database_is_read_and_left_alone(path, version, monkeypatch):
    before = path.read_bytes()
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write to anything
    store = open_store(path)
    for _ in range(2):
        with store.attached():
            assert_answers_as_it_did(store, version)
    store.close()
    assert path.read_bytes() == before

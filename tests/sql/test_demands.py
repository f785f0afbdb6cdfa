from datetime import date, timedelta
from pathlib import Path

import pytest

from adhoc.model.errors import AdhocError
from adhoc.sql import join_names
from adhoc.sql.join_names import fetch_names

BLOCKS = Path(__file__).with_name("demands.sql").read_text().strip().split("\n\n")[1:]
PAIRS = [block.split("\n-- ") for block in BLOCKS]


def described(database, planned):
    for demand in planned.demands:
        parts = ["*"] * demand.open + [f"{name.column}={name.text}" for name in demand.names]
        for query in demand.name_queries:
            found = ", ".join(sorted(fetch_names(database.connection, planned, query)))
            parts.append(f"{query.column}<[{found}]" + " once" * (not query.grows))
        parts += [f"about {topic}" for topic in demand.topics]
        dates = {"from": demand.dates.first, "to": demand.dates.last}
        parts += [f"{word} {day}" for word, day in dates.items() if day]
        yield f"{demand.relation.name}({', '.join(parts)})"


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: pair[0][:70])
def test_demands(database, pair):
    planned = database.plan(pair[0].removesuffix(";"), name="Acme", names=["P", "Q"])
    assert list(described(database, planned)) == pair[1:]


def test_a_stored_view_steers_as_its_text_did(database):
    database.execute(database.plan("CREATE VIEW hot AS FROM acquisition WHERE about('Heat pumps')"))
    planned = database.plan("FROM hot WHERE acquirer = 'X'")
    assert list(described(database, planned)) == ["acquisition(acquirer=X, about Heat pumps)"]


def test_a_date_is_worked_out(database):
    (today,) = database.connection.execute("SELECT current_date").fetchone()
    (demand,) = database.plan("FROM acquisition WHERE published >= current_date - 14").demands
    assert isinstance(today, date) and demand.dates.first == today - timedelta(14)


def test_too_many_names_are_refused(database, monkeypatch):
    monkeypatch.setattr(join_names, "MAX_NAMES", 1)
    with pytest.raises(AdhocError, match="more than 1 names"):
        database.plan("FROM acquisition WHERE acquirer IN ('a', 'b')")
    with pytest.raises(AdhocError, match="more than 1 names"):
        list(described(database, database.plan("FROM targets, acquisition WHERE name = acquirer")))


def test_says_which_filters_steer(database):
    planned = database.plan(
        "FROM acquisition a WHERE acquirer = 'X' AND about('oil') AND price > 1"
    )
    assert [(f.text, f.steers) for f in planned.filters] == [
        ("acquirer = 'X'", True),
        ("about(a, 'oil')", True),
        ("price > 1", False),
    ]

"""The planner against the real store's views and macros."""

from datetime import date

import pytest

import adhoc
from adhoc.model.demand import Name
from adhoc.model.mention import Mention
from adhoc.sql.catalog import Catalog
from adhoc.sql.join_names import fetch_names
from adhoc.sql.planner import plan
from adhoc.store.store import Store
from adhoc.values.typed import typed_values
from adhoc.values.words import stems
from tests.session.helper import tell
from tests.sql.database import builtin_relations

FACTS = [
    ("acquisition", {"acquirer": "Arvel AG", "acquired": "Borun Inc.", "status": "completed"}),
    ("company_founded", {"company": "BORUN", "year": "1990"}),
    ("family_relation", {"person": "Ann Oake", "relative": "Bo Oake", "relation_type": "child"}),
    (
        "person_career",
        {"person": "Ann Oake", "company": "Arvel", "position": "chief executive officer"},
    ),
    ("person_career", {"person": "Tamm", "company": "Arvel"}),
    ("conviction", {"person": "Tamm", "charge": "fraud"}),
]


@pytest.fixture(scope="module")
def store():
    store = Store(":memory:")
    store.install(builtin_relations().values())
    mentions = []
    for number, (name, spans) in enumerate(FACTS):
        url, day, words = f"https://news.example/{number}", date(2024, 5, 2), stems("heat pumps")
        values = typed_values(builtin_relations()[name], spans, "A quote.", day)
        mentions.append(
            Mention(name, values, 0.9, "A quote.", url, url, day, frozenset(words), number)
        )
    with store.attached():
        store.commit(store.runs.start("test"), 0.0, [], mentions)
        yield store
    store.close()


def planned(store, sql):
    return plan(sql, Catalog(store.connection, store.relations()))


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        (
            "SELECT c.founded FROM acquisition a LEFT JOIN companies c ON c.company = a.acquired "
            "WHERE a.acquirer = 'arvel' AND about(a, 'heat pump')",
            [(1990,)],
        ),
        ("SELECT relation_type FROM family_relation WHERE person = 'bo oake'", [("parent",)]),
        ("SELECT person FROM person_career WHERE position = 'CEO'", [("Ann Oake",)]),
        ("SELECT charge FROM conviction WHERE person = 'Tamm'", [("fraud",)]),
        ("SELECT charge FROM person_career JOIN conviction USING (person)", []),
        ("SELECT charge FROM conviction WHERE person IN (SELECT person FROM person_career)", []),
        ("SELECT e.quote FROM conviction JOIN evidence e USING (fact_id)", [("A quote.",)]),
    ],
)
def test_answers(store, sql, expected):
    assert store.connection.execute(planned(store, sql).sql).fetchall() == expected


def test_a_person_with_one_word_is_not_searched_for(store):
    found = planned(store, "FROM person_career LEFT JOIN conviction USING (person)")
    assert fetch_names(store.connection, found, found.demands[1].name_queries[0]) == {"Ann Oake": 1}


@pytest.mark.parametrize("view", ["companies", "ratings"])
def test_a_users_relation_fills_a_summary(view):
    with adhoc.connect(":memory:", within=0) as session:
        session.sql(
            "CREATE RELATION rating (agency text KEY ASK 'Who?', firm company KEY ASK 'Whom?',"
            f" grade text KEY ASK 'How?') SUMMARY IN {view} (rating = grade, rated_by = agency)"
        )
        spans = {"agency": "Tallis", "firm": "Arvel AG", "grade": "AA"}
        tell(session, "rating", "Tallis rates Arvel AG AA.", "https://a.example", **spans)
        result = session.sql(f"SELECT rated_by FROM {view} WHERE company = 'arvel'")
        (demand,) = result.question.plan.demands
        assert result.fetchall() == [("Tallis",)]
        assert (demand.relation.name, demand.names) == ("rating", (Name("firm", "arvel"),))
        assert [each.quote for each in session.evidence(result, 0)] == ["Tallis rates Arvel AG AA."]

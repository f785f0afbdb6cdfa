"""The planner against stock DuckDB, with a pretend engine that reads only what is demanded."""

import os
import random
from collections import Counter

import pytest

from adhoc.sql.join_names import fetch_names
from tests.sql.database import Database
from tests.sql.random_queries import random_queries

NAMES = ["Arvel", "Borun", "Cask & Co", "D'Orly", "Elmet", "Fyn 100%", "Gråa", "Hult", "Ivo"]
QUERIES = random_queries(NAMES, int(os.environ.get("RANDOM_QUERIES", "80")))


@pytest.fixture(scope="module")
def database():
    database, rng = Database(), random.Random(1)
    for number in range(10):
        acquirer, acquired = rng.sample(NAMES, 2)
        database.add("acquisition", acquirer=acquirer, acquired=acquired)
        database.add("company_product", company=rng.choice(NAMES), product=f"Model {number}")
        database.add("company_employees_number", company=rng.choice(NAMES), employees=number)
    return database


def answer(cursor):
    return [column[:2] for column in cursor.description], Counter(cursor.fetchall())


def gather(database, planned):
    """From an empty store, reads what is demanded until nothing is new; yields after each round."""
    connection = database.connection
    connection.execute("INSERT INTO adhoc_unread FROM range(1, 31)")
    while True:
        wanted = ["false"]
        values = []
        for demand in planned.demands:
            names = [(name.column, [name.text]) for name in demand.names]
            for query in demand.name_queries:
                names.append((query.column, [*fetch_names(connection, planned, query)]))
            tests = " OR ".join([str(demand.open), *(f"{column} IN ?" for column, _ in names)])
            wanted.append(
                f"fact_id IN (SELECT fact_id FROM adhoc_{demand.relation.name} WHERE {tests})"
            )
            values += [texts for _, texts in names]
        read = connection.execute(f"DELETE FROM adhoc_unread WHERE {' OR '.join(wanted)}", values)
        if read.fetchone() == (0,):
            return
        yield


@pytest.mark.parametrize("query", QUERIES, ids=range(len(QUERIES)))
def test_gives_the_rows_and_headers_of_a_full_scan(database, query):
    database.connection.execute("DELETE FROM adhoc_unread")
    headers, rows = answer(database.connection.execute(query.sql))
    allowed = answer(database.connection.execute(query.unlimited))[1] if query.unlimited else rows
    planned = database.plan(query.sql)

    for _ in gather(database, planned):
        if planned.stream_sql:
            assert answer(database.execute(planned, planned.stream_sql))[1] <= allowed, query.sql
        if (
            planned.stop
            and database.execute(planned, planned.stop.sql).fetchone()[0] >= planned.stop.rows
        ):
            break

    found_headers, found = answer(database.execute(planned))
    assert found_headers == headers, query.sql
    assert found <= allowed and found.total() == rows.total(), query.sql

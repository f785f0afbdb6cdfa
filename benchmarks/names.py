"""A list of 10,000 former names, joined to 300,000 facts of 30,000 renamed companies."""

import time
from pathlib import Path

import adhoc
from adhoc.model.mention import Mention
from adhoc.model.name_link import LinkKind, NameLink
from adhoc.session.session import Session
from adhoc.store.fact_tables import facts_table
from benchmarks.common import empty_database, show
from benchmarks.grown import measure

ASKED, COMPANIES, FACTS = 10_000, 30_000, 300_000
JOIN = "SELECT count(*) FROM asked JOIN acquisition ON acquirer = name"
KEYS = "entity_key('company', acquirer) = entity_key('company', name)"


def fill(session: Session) -> None:
    """The links are committed. The facts are copies of one, made in SQL."""
    links = [
        NameLink(f"Orla{number} Systems", f"Tarn{number}", LinkKind.FORMER, "", "u")
        for number in range(COMPANIES)
    ]
    values = {"acquirer": "Vantor", "acquired": "Lumetra"}
    deal = Mention("acquisition", values, 0.9, "It bought it.", "u", "u", None, frozenset(), 0)
    table = facts_table("acquisition")
    with session.attached():
        session.store.commit(1, 0, [], [deal], links)
        session.store.connection.execute(
            f"""INSERT INTO {table} SELECT f.* REPLACE (
                  'Orla' || hash(n) % {COMPANIES} || ' Systems' AS acquirer,
                  'Gull ' || n AS acquired, n + 2 AS fact_id)
                FROM {table} f, range({FACTS}) r(n);
                CREATE TABLE asked AS
                SELECT 'TARN' || n || ' INC' AS name FROM range({ASKED}) r(n)"""
        )


def main(path: Path) -> None:
    with adhoc.connect(path, within=0) as session:
        fill(session)
        started = time.perf_counter()
        show("rows joined", f"{session.sql(JOIN).fetchall()[0][0]:,}")
        show("the statement, while its names are new", f"{time.perf_counter() - started:.3f} s")
        measure("the whole statement", lambda _: session.sql(JOIN).fetchall())
        with session.attached():
            plain = JOIN.replace("acquirer = name", KEYS)
            measure("its join alone", lambda _: session.store.connection.sql(plain).fetchall())


if __name__ == "__main__":
    with empty_database() as database:
        main(database)

import pytest

from tests.sql.database import Database


@pytest.fixture(scope="session")
def _shared():
    database = Database()
    database.add(
        "acquisition",
        acquirer="Arvel AG",
        acquired="Borun",
        status="completed",
        price=2e9,
        currency="USD",
        date="2024-05-02",
        date_precision="day",
        about="heat pumps sold",
    )
    database.add(
        "acquisition",
        acquirer="Arvel Energy",
        acquired="Cask",
        status="announced",
        date="2024-01-01",
        date_precision="year",
        about="pumps",
    )
    database.add("acquisition", acquirer="D'Orly", acquired="Arvel AG", status="rumoured")
    database.add("company_product", company="Arvel AG", product="Kettle One")
    database.add("company_founded", company="Borun", year=1990)
    database.add("family_relation", person="Ann Oake", relative="Bo Oake")
    database.connection.execute("INSERT INTO targets VALUES ('ARVEL', 'tools'), ('Nobody', 'food')")
    return database


@pytest.fixture
def database(_shared):
    """A few facts and a list of targets; what a test changes is undone."""
    _shared.connection.begin()
    yield _shared
    _shared.connection.rollback()

import pytest

from tests.session.helper import deal, stocked


@pytest.fixture(scope="module")
def db():
    with stocked() as session:
        yield session


@pytest.fixture(scope="module")
def mended():
    """The price of Fjellvik is corrected, Ostlund is added, and Quillbase has three sources."""
    with stocked() as session:
        deal(session, "Norvane", "Quillbase", "price", price="$310 million")
        session.sql("""
            INSERT INTO corrections SELECT fact_id, 'price', 4e8 FROM acquisition
            WHERE acquired = 'Fjellvik';
            INSERT INTO additions (relation, fields, url, quote) VALUES ('acquisition',
              {acquirer: 'Halbrecht', acquired: 'Ostlund', date: '2009'},
              'https://register.example/ostlund', 'Halbrecht bought Ostlund in 2009.')""")
        yield session

import pytest

from tests.session.helper import stocked


@pytest.fixture(scope="package")
def _session():
    with stocked() as session:
        yield session


@pytest.fixture
def rows(_session, tmp_path, monkeypatch):
    """Runs a statement in an empty folder. Norvane was founded in 1998."""
    monkeypatch.chdir(tmp_path)
    return lambda sql, params=None: _session.sql(sql, params).fetchall()

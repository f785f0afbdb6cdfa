import pytest

from tests.session.helper import stocked


@pytest.fixture(scope="module")
def db():
    with stocked() as session:
        yield session

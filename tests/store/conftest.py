import pytest

from tests.store.helper import open_store


@pytest.fixture
def store():
    store = open_store()
    with store.attached():
        yield store
    store.close()

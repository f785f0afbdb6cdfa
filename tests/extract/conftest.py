import pytest

from adhoc.extract import chat
from adhoc.model.settings import Settings, using
from tests.extract.support import ChatServer


@pytest.fixture
def server(monkeypatch):
    """A chat server that the llm extractor is set to use."""
    with ChatServer() as running:
        monkeypatch.setenv("ADHOC_LLM_KEY", "sk-hush-1234")
        monkeypatch.setattr(chat, "FIRST_PAUSE", 0.001)
        with using(Settings(llm_url=running.url, llm_model="tiny")):
            yield running
        running.shutdown()

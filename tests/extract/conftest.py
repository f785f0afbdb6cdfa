import pytest

from adhoc.extract import chat
from tests.extract.support import ChatServer


@pytest.fixture
def server(monkeypatch):
    """A chat server that the llm extractor is set to use."""
    with ChatServer() as running:
        monkeypatch.setenv("ADHOC_LLM_URL", running.url)
        monkeypatch.setenv("ADHOC_LLM_MODEL", "tiny")
        monkeypatch.setenv("ADHOC_LLM_KEY", "sk-hush-1234")
        monkeypatch.setattr(chat, "FIRST_PAUSE", 0.001)
        yield running
        running.shutdown()

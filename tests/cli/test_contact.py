import os
from pathlib import Path

import pytest

from tests.cli.helpers import Terminal
from tests.search.registers import Wikipedia
from tests.search.server import Server

QUERY = "FROM acquisition WHERE acquirer = 'Orla Mills' WITHIN 20s"


@pytest.fixture
def wikipedia():
    with Server() as server:
        server.answer = Wikipedia({})
        os.environ["ADHOC_SEARCH"] = f"wikipedia={server.url}"
        yield server


def test_a_terminal_asks_before_the_first_search_and_saves_the_answer(wikipedia):
    with Terminal() as terminal:
        terminal.expect("adhoc>")
        assert "contact" not in terminal.ask("SELECT 6 * 7;", "42")
        terminal.type(f"{QUERY};\r")
        assert "will see it" in " ".join(terminal.expect("Your contact: ").split())
        terminal.type("ada\r")
        terminal.expect("neither an email address(?s:.*)Your contact: ")
        assert not wikipedia.requests
        terminal.ask("ada@analysts.example", "0 rows")
    assert "ada@analysts.example" in wikipedia.requests[0].headers["User-Agent"]
    assert 'contact = "ada@analysts.example"' in Path(os.environ["ADHOC_CONFIG"]).read_text()


def test_without_a_terminal_a_refusal_names_the_setting(adhoc, wikipedia):
    done = adhoc("query", QUERY)
    assert done.status == 1 and "set ADHOC_CONTACT" in done.err
    assert "To mend it: set ADHOC_CONTACT" in adhoc("doctor").out
    assert not any("(" in request.headers["User-Agent"] for request in wikipedia.requests)

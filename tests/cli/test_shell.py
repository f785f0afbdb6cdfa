import os
from pathlib import Path

import pytest

from adhoc.cli.shell.completion import Vocabulary, suggest
from tests.cli.helpers import Terminal

KNOWN = Vocabulary(
    {"acquisition": ["acquirer", "acquired", "status"], "person_career": ["person", "status"]},
    {
        ("acquisition", "status"): ["completed", "cancelled"],
        ("person_career", "status"): ["current"],
    },
    {".columns": "TABLE", ".set": "SETTING VALUE", ".settings": ""},
    {"format": ["csv", "json"], "within": []},
)


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("sel|", ["select"]),
        ("SELECT * FROM |", ["acquisition", "person_career"]),
        ("SELECT acq| FROM acquisition", ["acquirer", "acquired"]),
        ("SELECT p.| FROM acquisition a JOIN person_career AS p", ["person", "status"]),
        ("FROM acquisition WHERE status = 'c|", ["'completed'", "'cancelled'"]),
        ("FROM acquisition WHERE status IN ('completed', 'ca|", ["'cancelled'"]),
        ("FROM acquisition; FROM person_career WHERE status = |", ["'current'"]),
        ("FROM acquisition WHERE acquirer = 'acq|", []),
        ("FROM acquisition -- acq|", []),
        (".se|", [".set", ".settings"]),
        (".columns p|", ["person_career"]),
        (".set format |", ["csv", "json"]),
    ],
)
def test_suggestions(typed, words):
    assert list(suggest(typed.replace("|", ""), typed.index("|"), KNOWN).words) == words


def test_a_session_at_the_terminal():
    with Terminal() as terminal:
        terminal.expect("adhoc>")
        terminal.type("SELECT acquired, quote, url\rFROM acqu")
        terminal.expect("acquisition")
        assert not Path("adhoc.duckdb").exists()
        terminal.type("isition WHERE acquirer = 'Norvane Systems' ORDER BY acquired;\r")
        terminal.expect(r"s left.*\n.* ranked, \d+ read")
        terminal.expect("#  acquired")
        table = terminal.expect("2 rows; … marks a cut")
        assert "1  Quillbase" in table and max(map(len, table.splitlines())) <= 80
        terminal.expect("adhoc>")
        terminal.ask("SELEC 1;", "Error: .*syntax error")
        terminal.ask(".why 3", "there is no row 3: the last answer has 2 rows")
        assert "Quillbase" not in terminal.ask(".why 2", r"acquisition, fact \d+(?s:.*)confidence")
        terminal.ask("FROM range(100000);", "100,000 rows; the first 200 shown")
        terminal.type("\x04")
        assert terminal.process.wait() == 0
    history = Path(os.environ["ADHOC_DATA_DIR"], "history")
    assert "SELEC 1;" in history.read_text() and history.stat().st_mode & 0o077 == 0


def test_ctrl_c_answers_and_returns_to_the_prompt(deals):
    with Terminal("--extractor", "tests.lookup:Stuck") as terminal:
        terminal.expect("adhoc>")
        terminal.type("SELECT acquired FROM acquisition WITHIN 1h;\r")
        terminal.expect("Ctrl-C answers now")
        terminal.expect("Quillbase")
        terminal.type("\x03")
        terminal.expect("Interrupted after")
        terminal.expect("adhoc>")
        terminal.ask("SELECT 6 * 7;", "42")

"""Runs the code of the tutorial and the recipes, with a quick extractor in the model's place."""

import re
import shlex
from pathlib import Path

import pytest

from adhoc import connect
from adhoc.cli.runner import ScriptRunner
from adhoc.cli.scripts import steps_of
from tests.cli.helpers import ROOT

# By heading, what a section must print, or write into the files that it makes.
EXPECTED = {
    "tutorial.md": {
        "1. Ask for facts": r"Norvane Systems +Quillbase +completed +310,000,000 +USD",
        "2. Check a row": r"acquisition, fact \d+(?s:.*)Source of .*price.*\n.*million",
        "3. Join": r"Norvane Systems +4,200 +Austin, Texas +Quillbase",
        "4. Bring your own list": r"9,300 +1887\n4 +Marrowgate(?s:.*)Marrowgate.*not_found",
        "5. Mend a fact": r"Quillbase +315,000,000",
        "6. Hand it over": r"Employees +18,500(?s:.*)<h1>Deals</h1>(?s:.*)price corrected",
    },
    "recipes.md": {
        "Screen a sector for deals": r"Corvessa Medical +Orthalis Labs +announced(?s:.*)\n1 row",
        "Find large deals in a period": r"left out \d+ acquisition facts? whose date",
        "Fill in a list of companies": r"Marrowgate.*not_found(?s:.*)\nHalbrecht,18500,",
        "Check a company and its officers": r"fraud(?s:.*)<h1>Corvessa Medical</h1>",
        "Compare competitors' products": r"Halbrecht +\[.*ThermoVela",
        "Report only what is new each week": r"acquirer,acquired,status\nHalbrecht,Fjellvik",
        "Check a row, and mend it": r"(?=(?s:.*)Ostlund Ventil)(?s:.*)Quillbase +315,000,000",
        "Hand over a report": r"<h1>Completed deals</h1>(?s:.*)Ostlund Ventil",
        "Ask for a kind of fact that is not built in": r"company +place +amount_text +url",
        "Grow a list from a few pairs": r"Orlenne Aircraft +false",
        "Read a data room": r"Halbrecht Polska +Halbrecht +file://",
        "Work in a notebook": r"HALBRECHT AG +1921",
    },
}


@pytest.fixture
def run_block(adhoc, capsys):
    """Gives what a block of code prints. All SQL goes to one shell."""
    for folder in ("fixtures", "queries"):
        Path(folder).symlink_to(ROOT / folder)

    def run(language, code):
        if language == "sh":
            runs = [adhoc(*shlex.split(line)[1:]) for line in code.splitlines()]
            assert not any(done.status for done in runs), runs
            return "".join(done.out + done.err for done in runs)
        if language == "sql":
            shell.run(steps_of(code))
        else:
            exec(code, {})
        return "".join(capsys.readouterr())

    with connect() as session:
        shell = ScriptRunner(session, {}, in_shell=True)
        yield run


@pytest.mark.parametrize("page", EXPECTED)
def test_each_section_does_what_it_says(page, run_block):
    outputs = {}
    for section in (ROOT / "docs" / page).read_text(encoding="utf-8").split("\n## "):
        if blocks := re.findall(r"(?s)```(sql|sh|python)\n(.*?)```", section):
            before = set(Path().iterdir())
            printed = [run_block(*block) for block in blocks]
            made = sorted(set(Path().iterdir()) - before)
            printed += (file.read_text("utf-8") for file in made if file.suffix != ".duckdb")
            outputs[section.partition("\n")[0]] = "".join(printed)
    assert list(outputs) == list(EXPECTED[page])
    wrong = [
        text for heading, text in outputs.items() if not re.search(EXPECTED[page][heading], text)
    ]
    assert not wrong, "\n".join(wrong)

"""Runs the code of the tutorial and the recipes, with a quick extractor in the model's place."""

import re
import shlex
from pathlib import Path

import pytest

from tests.cli.helpers import ROOT

# By heading, what a section must print, or write into the files that it makes.
EXPECTED = {
    "tutorial.md": {
        "1. Ask for facts": r"Halbrecht +Fjellvik Energi +completed +420,000,000 +EUR",
        "2. Check a row": r"acquisition, fact \d+(?s:.*)Source of .*price.*\n.*€420 million",
        "3. Join": r"Halbrecht +18,500 +Stuttgart",
        "4. Bring your own list": r"9,300 +1887\nMarrowgate(?s:.*)Marrowgate.*not_found",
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


@pytest.mark.parametrize("page", EXPECTED)
def test_each_section_does_what_it_says(page, adhoc, capsys):
    for folder in ("fixtures", "queries"):
        Path(folder).symlink_to(ROOT / folder)
    _, *sections = (ROOT / "docs" / page).read_text(encoding="utf-8").split("\n## ")
    script, checked = "", []
    for section in sections:
        before, printed = set(Path().iterdir()), ""
        for language, code in re.findall(r"(?s)```(sql|sh|python)\n(.*?)```", section):
            if language == "python":
                exec(code, {})
                printed += capsys.readouterr().out
                continue
            # A dot command looks back on the answer before it.
            script = script + code if code.startswith(".") else code
            lines = code.splitlines() if language == "sh" else ["adhoc run -"]
            for line in lines:
                done = adhoc(*shlex.split(line)[1:], stdin=script.encode())
                assert done.status == 0, done.err
                printed += done.out + done.err
        made = sorted(set(Path().iterdir()) - before)
        printed += "".join(file.read_text("utf-8") for file in made if file.suffix != ".duckdb")
        if printed:
            checked.append(heading := section.partition("\n")[0])
            assert re.search(EXPECTED[page][heading], printed), printed
    assert checked == list(EXPECTED[page])

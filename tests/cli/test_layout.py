from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from adhoc.cli.layout import lay_out
from adhoc.cli.terminal import say

CELLS = st.none() | st.text("ab 漢é\u0301\n\x1b[…", max_size=60)
TABLES = st.integers(1, 9).flatmap(
    lambda n: st.lists(st.lists(CELLS, min_size=n, max_size=n), min_size=1, max_size=4)
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(TABLES, st.integers(20, 80), st.integers(1, 3))
def test_a_table_fits_its_width(rows, width, height):
    table = lay_out([str(cell) for cell in rows[0]], rows[1:], width, height)
    for line in (*table.header, table.rule, *table.body):
        assert cell_len(line) <= width and "\x1b" not in line and "\n" not in line


def test_cuts_are_marked_and_numbers_stay_whole():
    row = ["one two three four five six seven", 123456789012, "https://www.example.org/a/b", "x"]
    table = lay_out(["words", "n", "url", "last"], [row], 38, height=2, numeric=[1])
    assert table.body == ["one two      123456789012  example.or…", "three four…"]
    assert table.is_cut and table.hidden == ("last",)


def test_page_text_stays_text(adhoc):
    sql = "SELECT '[red]x[/red]' || chr(27) || '[2J' || chr(155) || '2J' || repeat('y', 300) AS a"
    out = adhoc("query", sql, "--db", ":memory:").out
    assert "[red]x[/red]" in out and "y" * 300 in out and not {"\x1b", "\x9b"} & set(out)


def test_an_address_wider_than_the_screen_keeps_its_indent(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    say(line := "    https://news.example/a-long-address")
    assert capsys.readouterr().out == f"{line}\n"

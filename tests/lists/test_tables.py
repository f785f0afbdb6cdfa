import csv
import io
from contextlib import suppress
from datetime import date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from adhoc.lists import cells
from adhoc.lists.tables import ListOptions, read_table
from adhoc.model.errors import AdhocError
from tests.lists.helper import write_book

NAMES = ["Borun, Inc.", "Gråa"]
QUICK = settings(derandomize=True, max_examples=150, deadline=None)


def table(content, name="list.csv", **options):
    data = content.encode() if isinstance(content, str) else content
    columns = read_table(data, name, ListOptions(**options))
    return {label.lower(): column.values for label, column in columns.items()}


@pytest.mark.parametrize(
    "text",
    [
        'name,n\n"Borun, Inc.",1\nGråa,2\n',
        "\ufeffName;n\r\nBorun, Inc.;1\r\nGråa;2\r\n;\r\n",
        "sep=;\nCompanies;\n\nname;n\nBorun, Inc.;1\n\n  \nGråa;2",
        " NAME \tn\r  Borun,\u00a0Inc. \t1\nGra\u030aa\t2\r\n",
        'name, n\n"Borun, Inc." , 1\nGråa, 2\n',
        '"Targets\nspring list",\nname,n\n"Borun, Inc.",1\nGråa,2\n',
        'Targets, spring list\nname,n\n"Borun, Inc.",1\nGråa,2\n',
        'Exported,2026-01-05\nBy,Ida Brandt\n\nname,n\n"Borun, Inc.",1\nGråa,2\n',
        ',name,n,\n,"Borun, Inc.",1,\n,name,n,\n,Gråa,2,\n',
        'name,n\n,EUR m\n"Borun, Inc.",1\nGråa,2\nTotal,3\n\nSource: our own count\n',
        "```\n| name | n |\n|---|---|\n| Borun, Inc. | 1 |\n| Gråa | 2 |\n```\n",
    ],
)
def test_a_list_as_people_save_it(text):
    assert table(text) == {"name": NAMES, "n": [1, 2]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["Gråa", "Société Vérane", "Müller & Söhne", "O’Neil – €"])
def test_the_encodings_that_excel_saves(encoding, name):
    assert table(f"name\tn\r\n{name}\t1\r\n".encode(encoding))["name"] == [name]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("name\nBorun, Inc.\n\nGråa\n", {"name": NAMES}),
        ('Our targets, spring\nname\n"Borun, Inc."\nGråa\n', {"name": NAMES}),
        ("Targets\nName\nBorun, Inc.\nGråa\n", {"name": NAMES}),
        ("Company\nTarget\nTotal\n", {"company": ["Target", "Total"]}),
        ("Borun, Inc.\nGråa\n", {"column0": NAMES}),
        ("Borun, Inc.\nCask, Ltd.\n", {"column0": ["Borun, Inc.", "Cask, Ltd."]}),
        ("Borun\nCask\nTarget\n", {"column0": ["Borun", "Cask", "Target"]}),
        ("Borun,1\nCask,2\n", {"column0": ["Borun", "Cask"], "column1": [1, 2]}),
        ("Borun,\nCask,2\n", {"column0": ["Borun", "Cask"], "column1": [None, 2]}),
        ("Borun,DE\nCask,DE\n", {"column0": ["Borun", "Cask"], "column1": ["DE", "DE"]}),
        ("Lieferant;2023\nBorun;7\n", {"lieferant": ["Borun"], "2023": [7]}),
        ('"Deal\nno.",name\n1,Borun\n', {"deal no.": [1], "name": ["Borun"]}),
        (",name\n0,Borun\n", {"column0": [0], "name": ["Borun"]}),
        (
            "name,n\nBorun,1\nCask,2\nTotal,9\n",
            {"name": ["Borun", "Cask", "Total"], "n": [1, 2, 9]},
        ),
        ("name,n\n", {"name": [], "n": []}),
    ],
)
def test_no_name_is_taken_for_a_header_or_a_title(text, expected):
    assert table(text) == expected


@pytest.mark.parametrize(
    ("delimiter", "written", "values"),
    [
        (";", ["18.000", "950"], [18000, 950]),
        (";", ["1.234,5", "-0,5"], [1234.5, -0.5]),
        (";", ["1.125", "2.5"], [1.125, 2.5]),
        (";", ["18 000", "1'200"], [18000, 1200]),
        (",", ["18,000", "950"], [18000, 950]),
        (",", ["1.125", "2"], [1.125, 2]),
        (",", ["$1,200", "($300)", "n/a", "#DIV/0!"], [1200, -300, None, None]),
        (",", ["12.5%", "−3%"], [0.125, -0.03]),
        (",", ["25/03/2026", "03/04/2026"], [date(2026, 3, 25), date(2026, 4, 3)]),
        (",", ["3/25/26", "3/4/26"], [date(2026, 3, 25), date(2026, 3, 4)]),
        (";", ["03.04.2026"], [date(2026, 4, 3)]),
        (",", ["3-Apr-26", "April 4, 2026"], [date(2026, 4, 3), date(2026, 4, 4)]),
        (",", ["2026-04-03 14:30"], [datetime(2026, 4, 3, 14, 30)]),
        (",", ["'=1+1", "'t Hoen"], ["=1+1", "'t Hoen"]),
        (",", ["03/04/2026", "05/06/2026"], None),
        (";", ["18,000"], None),
        ("\t", ["18.000"], None),
        (",", ["0000123", "4567"], None),
        (",", ["+4722334455"], None),
        (",", ["$5", "€5"], None),
        (",", ["NA", "NO"], None),
    ],
)
def test_a_column_gets_the_type_that_was_meant_or_stays_as_written(delimiter, written, values):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("name", "x"), *(("A", c) for c in written)])
    assert table(text.getvalue())["x"] == (values or written)


@pytest.mark.parametrize(
    ("heading", "written", "values"),
    [
        ("DealDate", ["45376", "7672", "n/a"], [date(2024, 3, 25), date(1921, 1, 1), None]),
        ("signed", ["45376"], [date(2024, 3, 25)]),
        ("created_at", ["45376.75"], [datetime(2024, 3, 25, 18)]),
        ("x", ["2024-03-26", "45376"], [date(2024, 3, 26), date(2024, 3, 25)]),
        ("date", ["2009", "2024"], [2009, 2024]),
        ("employees", ["45376"], [45376]),
        ("jobs created", ["45376"], [45376]),
        ("sales to date", ["45376"], [45376]),
        ("announced", ["45376", "4000"], [45376, 4000]),
    ],
)
def test_a_serial_number_is_a_date_where_its_column_says_so(heading, written, values):
    text = f"name,{heading}\n" + "".join(f"A,{cell}\n" for cell in written)
    assert table(text)[heading.lower()] == values


def test_a_serial_number_counts_from_its_workbooks_first_day():
    book, file = Workbook(), io.BytesIO()
    book.epoch = datetime(1904, 1, 1)
    for row in (["name", "date"], ["Borun", 43914]):
        book.active.append(row)
    book.save(file)
    assert table(file.getvalue(), "a.xlsx")["date"] == [date(2024, 3, 25)]


def test_one_column_shows_the_conventions_of_another():
    read = table("name;a;b;c;d\nA;1.125;0.5;03/04/2026;03/25/2026\n")
    assert (read["a"], read["c"]) == ([1.125], [date(2026, 3, 4)])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name,n\nA,1\nBorun, Inc.,2\n", "row 3 of list.csv has more cells than the header"),
        ('name,n\n"Cask,1\nGråa,2\n', "line 2 has a stray quote"),
        ('name,n\n"Cask,1\n"Borun, Inc.",2\n', "line 2 has a stray quote"),
        ("Borun,Pumps\nCask,Valves\n", "cannot tell whether row 1 .* is a header"),
        ("name\nBorun\n".encode("utf-16-le"), "save it as UTF-8"),
        ("\n \n", "has no rows"),
    ],
)
def test_an_unclear_file_is_refused(content, message):
    with pytest.raises(AdhocError, match=message):
        table(content)


def test_a_workbook_with_a_cover_sheet(tmp_path):
    listed = [["Targets"], [], [" Name", "n", "day"], [NAMES[0], 1.125, datetime(2024, 5, 2)]]
    cover = [["Project Heron"], ["Prepared for the board"]]
    write_book(path := tmp_path / "a.xlsx", Empty=[], Cover=cover, List=[*listed, ["Gråa", "2"]])
    expected = {"name": NAMES, "n": [1.125, 2], "day": [date(2024, 5, 2), None]}
    assert table(path.read_bytes(), "a.xlsx") == expected
    with pytest.raises(AdhocError, match="no sheet 'Lists': it has 'Empty', 'Cover', 'List'"):
        table(path.read_bytes(), "a.xlsx", sheet="Lists")


def test_a_list_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(cells, "MAX_CELLS", 2)
    write_book(path := tmp_path / "a.xlsx", List=[["name"], ["A"], ["B"]])
    for content, name in ((path.read_bytes(), "a.xlsx"), ("name\nA\nB\n", "a.csv")):
        with pytest.raises(AdhocError, match="too large"):
            table(content, name)


@QUICK
@given(
    st.lists(st.text('Qzé ,;|"\n', max_size=6).map("Q{}z".format), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from(["", "Spring list\n\n"]),
)
def test_what_a_spreadsheet_writes_reads_back(names, delimiter, title):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("n", "name"), *enumerate(names)])
    assert table(title + text.getvalue()) == {"n": list(range(len(names))), "name": names}


@QUICK
@given(st.lists(st.sampled_from([*',;\t"\n\r-.%(', "name", "1", "03/04/26", "Total", "é", " "])))
def test_any_text_gives_a_table_or_a_message(pieces):
    with suppress(AdhocError):
        assert len({len(values) for values in table("".join(pieces)).values()}) == 1

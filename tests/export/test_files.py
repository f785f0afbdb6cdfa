from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pyarrow.parquet as pq
import pytest

from adhoc import AdhocError, UsageError
from adhoc.export import files, report
from adhoc.export.files import SUFFIXES, check_destination, write
from adhoc.session import sheet_writer


def sheets(db, tmp_path, sql, params=None):
    write(db.sql(sql, params), path := tmp_path / "a.xlsx", db)
    return openpyxl.load_workbook(path)


def about(book):
    return "\n".join(f"{label}: {text}" for label, text in book["About"].values)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_format_takes_every_type_and_no_rows(db, tmp_path, suffix):
    path = tmp_path / f"it's{suffix.upper()}"
    write(db.sql("FROM acquisition WHERE false"), path, db)
    path.chmod(0o640)
    skipped = "^(u?hugeint|interval|time_tz|empty_struct)$" if suffix == ".parquet" else "^$"
    write(
        db.sql(
            f"SELECT COLUMNS(lambda c: NOT regexp_matches(c, '{skipped}')) FROM test_all_types()"
        ),
        path,
        db,
    )
    assert path.stat().st_size > 1000 and path.stat().st_mode & 0o777 == 0o640
    assert list(tmp_path.iterdir()) == [path]


def test_parquet_keeps_types_and_text(db, tmp_path):
    sql = "SELECT sum(9007199254740993) AS a, '=1' AS a, [DATE '2025-03-04'] AS l, {'k': 1.5} AS s"
    write(db.sql(sql), path := tmp_path / "a.parquet", db)
    assert pq.read_table(path).to_pylist() == [
        {"a": 9007199254740993, "a_1": "=1", "l": [date(2025, 3, 4)], "s": {"k": Decimal("1.5")}}
    ]


def test_a_destination_is_checked(tmp_path):
    (tmp_path / "folder.csv").mkdir()
    with pytest.raises(UsageError, match=r"\.xlsx"):
        check_destination(tmp_path / "a.xls")
    for name, reason in [
        ("no/a.csv", "no folder"),
        ("folder.csv", "a folder"),
        ("db.csv", "database"),
        ("a" * 300 + ".csv", "too long"),
    ]:
        with pytest.raises(AdhocError, match=reason):
            check_destination(tmp_path / name, db=tmp_path / "db.csv")


def test_a_failed_export_leaves_the_old_file_whole(db, tmp_path, monkeypatch):
    def half(result, format, stream):
        stream.write("[")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(files, "render", half)
    monkeypatch.setattr(sheet_writer, "MOST_ROWS", 2)
    monkeypatch.setattr(report, "MOST_ROWS", 2)
    for name, sql, reason in [
        ("a.json", "SELECT 1", "No space left"),
        ("a.xlsx", "FROM acquisition", "at most 2 rows"),
        ("a.html", "FROM acquisition", "at most 2 rows"),
        ("a.parquet", "SELECT INTERVAL '-1 day'", "negative"),
        ("a.csv", "SET threads = 2", "no rows"),
    ]:
        (path := tmp_path / name).write_text("old")
        with pytest.raises(AdhocError, match=f"cannot write .*{name}: .*{reason}"):
            write(db.sql(sql), path, db)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"] * 5


def test_a_link_to_the_file_stays_a_link(db, tmp_path):
    (link := tmp_path / "latest.csv").symlink_to("week.csv")
    write(db.sql("SELECT 1 AS a"), link, db)
    assert link.is_symlink() and (tmp_path / "week.csv").read_text() == "a\n1\n"


def test_a_workbook_has_links_the_date_and_the_coverage(db, tmp_path):
    sql = "SELECT acquired, url FROM acquisition WHERE acquirer IN ('Halbrecht', $other)"
    book = sheets(db, tmp_path, sql, {"other": "Corvessa"})
    assert book["Answer"]["B2"].hyperlink.target == "https://news.example/fjellvik"
    for text in ("This list is partial", f"Gathered: {date.today()}", "$other: Corvessa", sql):
        assert text in about(book)
    assert list(book["Coverage"].values)[1:] == [
        ("Halbrecht", "acquisition", "found", "Halbrecht"),
        ("Corvessa", "acquisition", "not fully searched", None),
    ]


def test_cells_are_typed_where_excel_can_hold_the_value(db, tmp_path):
    cells = {
        "-2": -2,
        "1.50": 1.5,
        "0.1::FLOAT": 0.1,
        "true": True,
        "NULL": None,
        "DATE '2025-03-04'": datetime(2025, 3, 4),
        "TIMESTAMPTZ '2025-03-04 05:06:07'": datetime(2025, 3, 4, 5, 6, 7),
        "DATE '1887-01-01'": "1887-01-01",
        "DATE 'infinity'": "infinity",
        "9007199254740993": "9007199254740993",
        "'nan'::DOUBLE": "nan",
        "['a', 'b']": "[a, b]",
        "'007'": "007",
    }
    book = sheets(db, tmp_path, f"SELECT {', '.join(f'{sql} AS a' for sql in cells)}")
    assert list(book["Answer"].values) == [("a",) * len(cells), tuple(cells.values())]


def test_quantities_have_separators_and_years_and_ids_have_none(db, tmp_path):
    sql = """SELECT 13.7e9 AS price, 1234.5 AS mean, 0.935 AS share, 1998 AS since,
             123456789012 AS customer_id"""
    cells = sheets(db, tmp_path, sql)["Answer"][2]
    assert [(cell.value, cell.number_format) for cell in cells] == [
        (13.7e9, "#,##0"),
        (1234.5, "#,##0.00"),
        (0.935, "General"),
        (1998, "0"),
        (123456789012, "0"),
    ]


def test_a_workbook_shades_and_lists_the_users_edits(mended, tmp_path):
    book = sheets(mended, tmp_path, "SELECT acquired, price FROM acquisition ORDER BY 1")
    shaded = [cell.coordinate for row in book["Answer"] for cell in row if cell.fill.fill_type]
    assert shaded == ["B2", "A3", "B3"]
    assert list(book["Edits"].values)[1:] == [("2", "price corrected"), ("3", "added")]


def test_a_title_heads_a_workbook_and_markdown_and_leaves_csv_alone(db, tmp_path):
    for name in ("a.xlsx", "a.md", "a.csv"):
        write(db.sql("SELECT 1 AS a"), tmp_path / name, db, title="=Deals *2025*")
    assert about(openpyxl.load_workbook(tmp_path / "a.xlsx")).startswith("Title: =Deals *2025*")
    assert (tmp_path / "a.md").read_text().startswith("# =Deals \\*2025\\*\n\n| a |")
    assert (tmp_path / "a.csv").read_text() == "a\n1\n"


def test_text_is_never_a_formula_a_link_or_markup(db, tmp_path):
    texts = [
        "=1+1",
        "{=A1}",
        "javascript:alert(1)",
        "file:///a",
        "<r><t>a</r>",
        "mailto:a@b.example",
    ]
    texts += ["https://a.example/" + "x" * 3000, "https://a.example/external:x"]
    cells = sheets(db, tmp_path, 'SELECT unnest(?) AS "=A2"', [texts])["Answer"]["A"]
    assert [(c.value, c.data_type, c.hyperlink) for c in cells] == [
        (t, "s", None) for t in ["=A2", *texts]
    ]


def test_what_excels_limits_take_away_is_said(db, tmp_path, monkeypatch):
    monkeypatch.setattr(sheet_writer, "MOST_LINKS", 1)
    book = sheets(
        db, tmp_path, "SELECT 'https://a.example', 'https://b.example', repeat('😀', 20000) AS t"
    )
    first, second, long = book["Answer"][2]
    assert first.hyperlink and not second.hyperlink and second.value == "https://b.example"
    assert long.value == "😀" * 16383 + "…"
    assert "later addresses are plain text" in about(book) and "1 cell cut" in about(book)

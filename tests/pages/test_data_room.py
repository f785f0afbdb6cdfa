from datetime import date
from email.message import EmailMessage
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import openpyxl
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from adhoc.model.errors import AdhocError
from adhoc.model.page import Skipped
from adhoc.pages import containers
from adhoc.pages.corpus import read_file
from adhoc.pages.parse import parse
from tests.pages.stated import mentions, stated

HEAD_COUNT = "company_employees_number"
FIGURES = [["", "2023", "2022"], ["Employees", "900", "1,150"]]


@pytest.fixture
def read(tmp_path):
    def items(name, content):
        (tmp_path / name).write_bytes(content)
        return list(read_file(tmp_path / name, tmp_path))

    return items


def saved(document):
    document.save(file := BytesIO())
    return file.getvalue()


def zipped(files):
    with ZipFile(file := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def gist(items):
    return [
        (
            item.url.rpartition("/")[2],
            item.reason if isinstance(item, Skipped) else parse(item).text,
        )
        for item in items
    ]


def fill(table):
    for row, texts in zip(table.rows, FIGURES, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text


def test_word_with_changes_marks_and_a_table(read):
    word = docx.Document()
    word.add_heading("Halden Optics key figures")
    paragraph = word.add_paragraph("It has ")
    paragraph.add_run("320 ").font.strike = True
    paragraph.add_run("9").font.hidden = True
    for change in (
        "<w:del {}><w:r><w:t>7</w:t></w:r></w:del>",
        "<w:ins {}><w:r><w:t>3</w:t></w:r></w:ins>",
    ):
        paragraph._p.append(parse_xml(change.format(nsdecls("w"))))
    paragraph.add_run("1").font.superscript = True
    paragraph.add_run(" plants.")
    fill(word.add_table(2, 3))
    [document] = read("memo.docx", saved(word))
    assert parse(document).text.split("\n")[:2] == ["Halden Optics key figures", "It has 3 plants."]
    found = stated(document, HEAD_COUNT, "company", "employees")
    assert found == [("Halden Optics", 900), ("Halden Optics", 1150)]


def test_a_quote_from_a_deck_names_its_slide(read):
    deck = pptx.Presentation()
    for title in ("Halden Optics", "Key figures"):
        slide = deck.slides.add_slide(deck.slide_layouts[5])
        slide.shapes.title.text = title
    fill(slide.shapes.add_table(2, 3, 0, 9**6, 9**7, 9**6).table)
    slide.notes_slide.notes_text_frame.text = "Mention the new plant."
    [document] = read("deck.pptx", saved(deck))
    assert "Mention the new plant." in parse(document).text
    assert [m.url.rpartition("/")[2] for m in mentions(document, HEAD_COUNT)] == [
        "deck.pptx#slide=2"
    ] * 2


def test_a_quote_from_a_workbook_names_its_sheet(read):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Long list")
    for row in (["Targets"], [], ["Company", "Founded", "Employees"], ["Voss Glass", 1987, 410]):
        sheet.append(row)
    book.create_sheet("Old").sheet_state = "hidden"
    [document] = read("a.xlsx", saved(book))
    [mention] = mentions(document, HEAD_COUNT)
    assert mention.quote == "Company: Voss Glass; Founded: 1987; Employees: 410"
    assert mention.url.endswith("a.xlsx#sheet=Long%20list")
    assert parse(document).gaps == ("hidden sheets",)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_csv(read, encoding):
    [document] = read("a.csv", "Company;Employees\r\nMüller Glas;18.000\r\n".encode(encoding))
    assert stated(document, HEAD_COUNT, "company", "employees") == [("Müller Glas", 18000)]


@pytest.mark.parametrize("name", ["a.docx", "a.pptx", "a.xlsx"])
def test_a_damaged_office_file_says_so(read, name):
    with pytest.raises(AdhocError, match=r"damaged|cannot read"):
        parse(read(name, b"\xd0\xcf\x11\xe0 an older format")[0])


def mail(text, **attachments):
    message = EmailMessage()
    message["Subject"], message["Date"] = "Re: Voss deal", "Tue, 12 Mar 2024 09:00:00 +0100"
    message.set_content(text, charset="latin-1")
    for name, content in attachments.items():
        kind = (
            {} if isinstance(content, EmailMessage) else {"maintype": "application", "subtype": "x"}
        )
        message.add_attachment(content, filename=name.replace("_", "."), **kind)
    return message


def test_a_mail_with_attachments(read):
    attached = {"a_txt": b"One.", "b_zip": zipped({"c.md": "*Two.*"}), "older": mail("Three.")}
    items = read("m.eml", mail("> Zoë agreed.", **attached).as_bytes())
    assert (items[0].title, items[0].published) == ("Voss deal", date(2024, 3, 12))
    assert [(url, text.strip()) for url, text in gist(items)] == [
        ("m.eml", "Zoë agreed."),
        ("m.eml#attachment=a.txt", "One."),
        ("m.eml#attachment=b.zip&file=c.md", "Two."),
        ("m.eml#attachment=older.eml", "Three."),
    ]


def test_a_zip_accounts_for_each_file(read):
    files = {
        "a.jsonl": '{"text": "One."}',
        "b.zip": "cut",
        "c.png": "",
        "__MACOSX/._a": "",
        "d.txt": "Two.",
    }
    assert gist(read("room.zip", zipped(files))) == [
        ("room.zip#file=a.jsonl&line=1", "One."),
        ("room.zip#file=b.zip", "the zip file is damaged"),
        ("room.zip#file=c.png", "a .png file is not read"),
        ("room.zip#file=d.txt", "Two."),
    ]


def test_limits_of_an_archive(read, monkeypatch):
    nested = zipped({"a.txt": "text"})
    for _ in range(4):
        nested = zipped({"a.zip": nested})
    assert "nested more than 4 deep" in read("a.zip", nested)[0].reason
    monkeypatch.setattr(containers, "MAX_UNPACKED_BYTES", 1000)
    [refused] = read("b.zip", zipped({"a.txt": "x" * 600, "b.txt": "x" * 600}))
    assert "larger than 0.001 MB when unpacked" in refused.reason


@pytest.mark.parametrize(
    "above",
    ["Long list\n\n", "Prepared by,Ada Voss\n", "Date:,2024-03-12\n\n", "Deal,Size,Fee\nA,1,2\n\n"],
)
def test_rows_above_a_sheets_header(read, above):
    table = "No.,Company,Town,Employees\n1,Voss Glass,Leeds,410\n2,Quill,Austin,90\n"
    [document] = read("a.csv", (above + table).encode())
    found = stated(document, HEAD_COUNT, "company", "employees")
    assert found == [("Voss Glass", 410), ("Quill", 90)]

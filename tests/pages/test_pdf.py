import pytest

from adhoc.model.errors import AdhocError
from adhoc.model.page import Document
from adhoc.pages.parse import parse
from tests.pages.stated import stated

LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>/ID[(a)(a)]"


def pdf(*pages, trailer=""):
    """Each page is a list of lines, or its drawing commands."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 600 800]>>",
        "<</Title(Annual report)>>",
    ]
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    for lines in pages:
        content = "BT /F 11 Tf 14 TL 50 750 Td " + "".join(f"({x}) Tj T* " for x in lines) + "ET"
        content = lines if isinstance(lines, str) else content
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R{font}>>")
        objects.append(f"<</Length {len(content)}>>stream\n{content}\nendstream")
    body = "".join(f"{n} 0 obj\n{text}\nendobj\n" for n, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R/Info 3 0 R{trailer}>>\n%%EOF".encode()


def test_pages_keep_their_numbers_and_lines_are_joined():
    first = [
        "Overview",
        "Halbrecht completed its acquisition of Fjellvik Energi in the",
        "autumn, after the competition authorities of three coun-",
        "tries had cleared it and the shareholders of both firms had",
        "voted.",
        "Sales rose.",
    ]
    body = pdf(first, [], ["Third page."])
    page = parse(Document("u", body, "application/octet-stream"), rough=True)
    assert (page.title, page.rough) == ("Annual report", False)
    assert page.text == (
        "Overview\nHalbrecht completed its acquisition of Fjellvik Energi in the autumn, after "
        "the competition authorities of three countries had cleared it and the shareholders of "
        "both firms had voted.\nSales rose.\n\f\fThird page.\n\f"
    )
    assert page.address(page.text.index("Third")) == "u#page=3"
    assert page.gaps == ("PDF pages with no text",)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (pdf([], []), "no text"),
        (pdf(["Secret"], trailer=LOCK), "encrypted"),
        (pdf(["Cut"])[:60], "damaged"),
    ],
    ids=["images", "encrypted", "damaged"],
)
def test_unreadable(body, reason):
    with pytest.raises(AdhocError, match=reason):
        parse(Document("u", body, "application/pdf"))


def text_of(*pages):
    return parse(Document("u", pdf(*pages), "application/pdf")).text


def placed(*rows, columns=(50, 300, 400)):
    """Draws each row across the page before the next."""
    return " ".join(
        f"BT /F 11 Tf {x} {750 - 14 * n} Td ({text}) Tj ET"
        for n, row in enumerate(rows)
        for x, text in zip(columns, row, strict=False)
        if text
    )


@pytest.mark.parametrize(
    ("before", "mark", "after"),
    [
        ("It has 640", "1", " employees."),
        ("It paid $75 million", "12", " in cash."),
        ("It bought Quillbase", "\\(3\\)", ", a rival."),
        ("It was founded in 1987.", "4", ""),
    ],
)
def test_a_raised_mark_joins_no_value(before, mark, after):
    raised = f"/F 7 Tf 4 Ts ({mark}) Tj 0 Ts /F 11 Tf"
    drawn = f"BT /F 11 Tf 50 750 Td ({before}) Tj {raised} ({after}) Tj ET"
    assert text_of(drawn) == f"{before}{after}\n\f"


def test_a_struck_word_goes_and_an_underlined_one_stays():
    words = placed(["It employs", "320", "410 people."], columns=(50, 105, 127))
    lines = "105 753 m 123 753 l S 127 748.5 m 146 748.5 l S"
    assert text_of(f"{words} 0.5 w {lines}") == "It employs 410 people.\n\f"


def test_columns_drawn_row_by_row_are_read_one_after_the_other():
    page = placed(
        ["Halbrecht had a good year, and in the", "Its rival Norvane, which is based in"],
        ["spring it bought Fjellvik Energi for", "Austin, bought Quillbase for about"],
        ["$40 million in cash, which it took from", "$95 million in the autumn."],
        ["its own funds."],
    )
    text = text_of(page)
    assert "bought Fjellvik Energi for $40 million in cash, which it took from its own" in text
    assert "in Austin, bought Quillbase for about $95 million in the autumn." in text


def test_a_table_is_read_by_its_rows():
    page = placed(
        ["Halbrecht Energy key figures"],
        ["EUR million", "2023", "2022"],
        ["Revenue", "150", "190"],
        ["Employees", "900", "1,150"],
    )
    document = Document("u", pdf(page), "application/pdf")
    assert stated(document, "company_revenue", "company", "revenue", "fiscal_year") == [
        ("Halbrecht Energy", 150e6, 2023),
        ("Halbrecht Energy", 190e6, 2022),
    ]
    assert stated(document, "company_employees_number", "employees") == [(900,), (1150,)]


def test_a_sentence_runs_past_a_footer_and_a_header():
    def page(number, *lines):
        return f"{placed(['Halbrecht annual report'], [], *([x] for x in lines), [], [number])}"

    text = text_of(
        page("7", "After long talks it bought Fjellvik for $40"),
        page("8", "million in cash. Sales rose."),
    )
    assert text == (
        "Halbrecht annual report\nAfter long talks it bought Fjellvik for $40 million in cash.\n"
        "\fSales rose.\n\f"
    )


def test_a_sentence_runs_past_a_header_that_does_not_repeat():
    first = placed(["After long talks it bought Fjellvik for $40"], [], [], ["Strictly private"])
    second = placed(["Halbrecht report"], [], [], ["million in cash."])
    assert text_of(first, second).startswith(
        "After long talks it bought Fjellvik for $40 million in"
    )

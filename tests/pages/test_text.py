import gzip
import subprocess
import sys
import textwrap
from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adhoc.model.errors import AdhocError
from adhoc.model.page import Document
from adhoc.pages.dates import read_date
from adhoc.pages.formats import Format
from adhoc.pages.parse import parse

PARAGRAPHS = [
    "Pellam and Voss plc said it has acquired Brindlewood Bakeries for £85 million, ending a "
    "contest that had run since the spring and drawn in three bidders.",
    "The purchase was paid for from existing cash. It is expected to add to earnings in its "
    "first full year, Zoë Müller, a spokeswoman, said.",
]


def text_of(body, media_type="text/plain"):
    return parse(Document("u", body, media_type)).text


@pytest.mark.parametrize("width", [40, 62, 80, 100])
@pytest.mark.parametrize(("gap", "indent"), [("\n\n", ""), ("\n", "    ")])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_wrapped_paragraphs_are_joined(width, gap, indent, newline):
    wrapped = [textwrap.fill(text, width, initial_indent=indent) for text in PARAGRAPHS]
    text = text_of(gap.join(["BAKERY SOLD", *wrapped]).replace("\n", newline))
    assert [line.strip() for line in text.split("\n") if line] == ["BAKERY SOLD", *PARAGRAPHS]


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(PARAGRAPHS),
        "  Norvane buys a maker of document software\nThe deal closed on Tuesday.  \n\n\nIt rose.",
        "Norvane bought Quillbase in March.\nHalbrecht bought Fjellvik in May.\neLedger did not.",
        "Brands:\n- biscuits sold under the Oatwick name\n- cereal sold as Morning Lark.",
        "Marta Okonski, Chief Executive Officer\nSiobhan Kerrigan, Vice President\nAll agreed.",
    ],
)
def test_other_text_stays_as_it_is(text):
    assert text_of(text) == text


@pytest.mark.parametrize(
    ("encoding", "media_type"),
    [
        ("utf-8", "text/plain"),
        ("utf-8-sig", "text/plain"),
        ("utf-16", "text/plain"),
        ("cp1252", "text/plain"),
        ("latin-1", 'text/plain; charset="ISO-8859-1"'),
        ("utf-8", "text/plain; charset=iso-8859-1"),
        ("cp1252", "text/plain; charset=nonsense"),
    ],
)
def test_encodings(encoding, media_type):
    text = " ".join(PARAGRAPHS)
    assert text_of(text.encode(encoding), media_type) == text


def test_unsafe_characters_go_and_offsets_stay():
    page = parse(Document("u\ud800", "a\x00b\ud83dc\r\nd\x1be\vf", title="T\x00\udc00\nU"))
    assert (page.url, page.title, page.text) == ("u�", "T � U", "a b�c \nd e\nf")


def test_a_gzipped_file_from_a_server():
    document = Document("http://a.example/a.MD.gz", gzip.compress(b"*Hi*"), "application/gzip")
    assert parse(document).text == "Hi"
    with pytest.raises(AdhocError, match="larger than 25 MB"):
        text_of(gzip.compress(b"x" * 1_000_000) * 1000)


def test_binary_data_is_refused():
    with pytest.raises(AdhocError, match="binary data"):
        text_of(bytes(range(256)) * 8, "application/octet-stream")


def test_markdown():
    source = (
        "---\r\ntitle: 'Norvane: notes'\r\ndate: 2024-03-12\r\n---\r\n# Heading\n\n"
        "It **bought** [Quillbase](http://q.example)\nin March.<!-- hidden -->\n\n"
        "* one\n* two\n\n| Year | Staff |\n|---|---|\n| 2024 | 140 |\n"
    )
    page = parse(Document("u", source, "text/markdown"), rough=True)
    assert (page.title, page.published, page.rough) == ("Norvane: notes", date(2024, 3, 12), False)
    assert page.text == "Heading\nIt bought Quillbase in March.\none\ntwo\nYear: 2024; Staff: 140"


@pytest.mark.parametrize(
    "text",
    [
        *("2024-03-09", "2024-03-09T23:59:00-08:00", "2024/3/9", "20240309", "09.03.2024"),
        *("March 9, 2024", "9 Mar 2024", "Sat, 09 Mar 2024 10:00:00 GMT", "1709985600000"),
    ],
)
def test_dates(text):
    assert read_date(text) == date(2024, 3, 9)


@pytest.mark.parametrize("text", ["", "2024", "March 2024", "03/09/2024", "2024-13-45", "soon"])
def test_what_names_no_single_day(text):
    assert read_date(text) is None


PARTS = st.sampled_from(["<table>", "<tr>", "<td>", "<dt>", "<dd>", "<p>", "&#0;", "\ud800", "\0"])


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(PARTS | st.text(max_size=5)).map("".join) | st.binary(),
    st.sampled_from(Format),
    st.booleans(),
)
def test_any_input_gives_storable_text_or_a_reason(body, kind, rough):
    with suppress(AdhocError):
        page = parse(Document("u", body, kind.value), rough=rough)
        assert b"\0" not in f"{page.title}{page.text}".encode()


def test_text_and_rough_html_import_nothing_slow():
    script = """
import sys
from adhoc.model.page import Document
from adhoc.pages import corpus, parse, passages
for kind in ("text/plain", "text/html"):
    passages.split(parse.parse(Document("u", b"One. Two.", kind), rough=True))
assert not {"trafilatura", "dateutil", "lxml", "pypdfium2", "httpx", "warcio"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("It\xa0has\u202f850\xa0staff.", "It has 850 staff."),
        (
            "It has 850¹ staff and bought Voss² in 1987[3].",
            "It has 850 staff and bought Voss in 1987.",
        ),
        ("It has 40 km² and 900 m² of floor.", "It has 40 km² and 900 m² of floor."),
    ],
)
def test_spaces_and_footnote_marks_in_plain_text(text, read):
    assert text_of(text) == read


def test_a_form_feed_cuts_no_sentence():
    text = "After long talks it bought Voss for $40\n\nPage 1\n\fmillion in cash.\n\nPage 2\n"
    assert text_of(text) == "After long talks it bought Voss for $40 million in cash."

import pytest

from adhoc.model.page import Document
from adhoc.pages.html_trim import trimmed
from adhoc.pages.parse import parse


@pytest.mark.parametrize(
    ("html", "left"),
    [
        (b"a<script>'<nav>'</script>b<style x>p{}</style>c<nav><a>Home</a></nav>d", b"abcd"),
        (b"a<!-- <script> -->b<script></script>c<!-->d", b"abcd"),
        (b"<svg /><p>Text</p><svg></svg>", None),
        (b"<navigator>Text</navigator><nav>never closed", None),
        (b'<script>{"datePublished": "2024-03-12"}</script>', None),
        (b"<aside><h1>Title</h1></aside><footer><time pubdate>Today</time></footer>", None),
    ],
)
def test_what_is_cut(html, left):
    assert trimmed(html) == (left or html)


def test_a_page_whose_text_is_all_in_a_box_keeps_it():
    document = Document("u", b"<aside><p>Norvane bought Quillbase.</p></aside>", "text/html")
    assert parse(document, rough=True).text == "Norvane bought Quillbase."

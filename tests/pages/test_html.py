import json
from datetime import date

import pytest

from adhoc.model.page import Document
from adhoc.pages.parse import parse

URL = "http://www.ledger.example/news/story?from=feed"
STORY = (
    "Norvane Systems said on Tuesday that it has completed its acquisition of Quillbase, a maker "
    "of document software, and that all of the staff will be offered jobs. Shares rose in early "
    "trading, on a day when the wider market barely moved and few other deals were announced."
)


def page_of(head="", body="", rough=False):
    html = f"<html><head>{head}</head><body><article><p>{STORY}</p>{body}</article></body></html>"
    return parse(Document(URL, html.encode(), "text/html"), rough=rough)


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        (
            "<table><tr><th>Firm<th>Staff<tr><td rowspan=2><a href=/q>Quillbase</a><td>140"
            "<tr><td>150</table>",
            ["Firm: Quillbase; Staff: 140", "Firm: Quillbase; Staff: 150"],
        ),
        ("<table><tr><td>Quillbase<td><td>Denver</table>", ["Quillbase; Denver"]),
        (
            "<table class='infobox vcard'><tr><th>Products<td><style>a{}</style><ul><li>"
            "<a href=/a>Atlas</a><li>Ledgerline<sup class=reference>[1]</sup></ul></table>",
            ["Products: Atlas, Ledgerline"],
        ),
        ("<dl><dt>Offices<dd>Austin<dd>Dublin</dl>", ["Offices: Austin, Dublin"]),
        ("<ul><li>First <b>item</b><li>Second\nitem</ul>", ["First item", "Second item"]),
        ("<p>Quill&shy;base&nbsp;&amp; Co<br>Denver</p>", ["Quillbase & Co", "Denver"]),
        ("<p>Read also: <a href=/x>Grandmere buys Halbrecht</a></p>", []),
        (
            "<h3>Related stories</h3><p><a href=/x>Grandmere buys Halbrecht</a></p>"
            "<p>The deal <a href=/y>closed on Monday</a>.</p>",
            ["The deal closed on Monday."],
        ),
    ],
)
def test_lines(body, lines):
    assert page_of(body=body).text.split("\n") == [STORY, *lines]


@pytest.mark.parametrize("rough", [False, True])
@pytest.mark.parametrize(
    ("title", "heading", "expected"),
    [
        ("Norvane buys Quillbase | Harbour Ledger", "", "Norvane buys Quillbase"),
        ("Voss - Ledger", "Ledger", "Voss"),
        ("Voss – Commonpedia, the free encyclopedia", "Voss", "Voss"),
        ("Norvane buys Quillbase - at last", "Norvane buys Quillbase - at last", None),
        ("Norvane - a buyer with very deep pockets", "", None),
        ("", "Only a heading", "Only a heading"),
    ],
)
def test_titles(title, heading, expected, rough):
    page = page_of(f"<title>{title}</title>", f"<h1>{heading}</h1>", rough)
    assert (page.title, page.rough) == (expected or title, rough)
    assert STORY in page.text


@pytest.mark.parametrize(
    ("stated", "expected"),
    [
        ("/news/story", "http://www.ledger.example/news/story"),
        ("https://ledger.example/story#top", "https://ledger.example/story"),
        ("https://bank.example/story", URL),
        ("https://ledger.example.evil.example/story", URL),
        ("https://ledger.example:x@evil.example/story", URL),
        ("https://evil.example\\@ledger.example/story", URL),
        ("https://ledger.example/", URL),
        ("javascript://ledger.example/x", URL),
        ("http://[", URL),
    ],
)
def test_canonical_address(stated, expected):
    assert page_of(f'<link rel="canonical" href="{stated}">').url == expected


@pytest.mark.parametrize(
    "head",
    [
        '<meta property="article:published_time" content="2024-03-12T23:00:00-05:00">',
        '<meta name="DC.Date" content="March 12, 2024">',
        '<script type="application/ld+json">{"datePublished": "2024-03-12"}</script>',
    ],
)
def test_date(head):
    assert page_of(head).published == date(2024, 3, 12)


def test_a_wiki_is_not_as_old_as_its_first_version():
    head = (
        '<meta name="generator" content="MediaWiki 1.45">'
        '<script type="application/ld+json">{"datePublished": "2002-03-12T08:00:00Z"}</script>'
    )
    assert page_of(head).published is None


def test_a_date_in_the_text_is_not_the_pages():
    assert page_of(body='<p>Born <time datetime="1971-05-04">in 1971</time></p>').published is None


@pytest.mark.parametrize("rough", [False, True])
@pytest.mark.parametrize(
    ("html", "text"),
    [
        (b"", ""),
        (b"<p>Norvane bought Quillbase.</p>", "Norvane bought Quillbase."),
        ('<meta charset="koi8-r"><p>Привет, мир</p>'.encode("koi8-r"), "Привет, мир"),
    ],
)
def test_small_pages(html, text, rough):
    assert parse(Document(URL, html, "text/html"), rough=rough).text == text


@pytest.mark.parametrize(
    ("markup", "read"),
    [
        ("It has 850<sup>1</sup> staff.", "It has 850 staff."),
        ("It has 850<sup>2, 3</sup> staff.", "It has 850 staff."),
        ('It has 850<a href="#fn1">1</a> staff.', "It has 850 staff."),
        ('It has 850<span class="up">1</span> staff.', "It has 850 staff."),
        (
            'It has 850<span style="position:relative; top:-3pt">(1)</span> staff.',
            "It has 850 staff.",
        ),
        ('It has <span style="display: none">000850</span>850 staff.', "It has 850 staff."),
        ("It has <span hidden>7</span>850 staff.", "It has 850 staff."),
        ("It has <del>320</del> <ins>850</ins> staff.", "It has 850 staff."),
        ('It has <b style="text-decoration:line-through">3</b>850 staff.', "It has 850 staff."),
        ("Its 3<sup>rd</sup> plant has 90 m<sup>2</sup>.", "Its 3rd plant has 90 m^2."),
    ],
)
def test_marks_and_unseen_text_join_no_value(markup, read):
    page = page_of("<style>p{margin:0} .up { vertical-align: super }</style>", f"<p>{markup}</p>")
    assert page.text.split("\n")[-1] == read


def linked(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


OWN = {"@type": "NewsArticle", "datePublished": "2019-10-09"}
OTHER = {"@type": "NewsArticle", "datePublished": "2024-06-01"}
TIME = '<time itemprop="datePublished" datetime="{}">then</time>'


@pytest.mark.parametrize("rough", [False, True])
@pytest.mark.parametrize(
    ("head", "body"),
    [
        (linked({"@type": "ItemList", "itemListElement": [OTHER]}) + linked(OWN), ""),
        (linked({"@graph": [OTHER | {"@type": "ImageObject"}, OWN]}), ""),
        (linked({"comment": [OTHER | {"@type": "Comment"}]} | OWN), ""),
        ('<meta property="article:published_time" content="2024-06-01">' + linked(OWN), ""),
        ("", f"<aside>{TIME.format('2024-06-01')}</aside><p>{TIME.format('2019-10-09')}</p>"),
        (
            "",
            '<h1>News</h1><p>Updated <time datetime="2024-06-01">today</time></p>'
            '<p>Posted <time datetime="2019-10-09">then</time></p>',
        ),
    ],
)
def test_the_date_is_the_pages_own_first_publication(head, body, rough):
    assert page_of(head, body, rough).published == date(2019, 10, 9)


def test_a_search_results_date_counts_only_where_the_page_has_none():
    def published(head):
        html = f"<head>{head}</head><p>{STORY}</p>"
        return parse(Document(URL, html, "text/html", published=date(2024, 6, 1))).published

    assert (published(linked(OWN)), published("")) == (date(2019, 10, 9), date(2024, 6, 1))

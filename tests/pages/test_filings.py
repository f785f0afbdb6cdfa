from datetime import date

import pytest

from adhoc.model.page import Document
from adhoc.pages.parse import parse
from tests.pages.stated import stated


def tag(name, text, context="all"):
    return f'<ix:nonNumeric name="dei:{name}" contextRef="{context}">{text}</ix:nonNumeric>'


def amount(text, context="all", name="us-gaap:Revenues", scale=6):
    attributes = f'name="{name}" contextRef="{context}" unitRef="usd" scale="{scale}"'
    return f"<ix:nonFraction {attributes}>{text}</ix:nonFraction>"


def context(name, start, end, segment=""):
    period = f"<xbrli:startDate>{start}</xbrli:startDate><xbrli:endDate>{end}</xbrli:endDate>"
    return f'<xbrli:context id="{name}">{segment}{period}</xbrli:context>'


def filing(body=""):
    html = f"""<?xml version="1.0" encoding="utf-8"?><html><head><title>crvn-20240131</title></head>
    <body><div style="display:none"><ix:header>{tag("DocumentFiscalYearFocus", "2023")}
      {context("all", "2023-02-01", "2024-01-31")}{context("before", "2022-02-01", "2023-01-31")}
      {context("part", "2023-02-01", "2024-01-31", "<xbrli:segment>Pumps</xbrli:segment>")}
      <xbrli:unit id="usd"><xbrli:measure>iso4217:USD</xbrli:measure></xbrli:unit></ix:header></div>
    <div>FORM {tag("DocumentType", "10-K")} {tag("DocumentPeriodEndDate", "January 31, 2024")}</div>
    <div>{tag("EntityRegistrantName", "CORVANE FLOW, INC.")}</div>
    <div>{tag("EntityAddressCityOrTown", "Dayton")},
      {tag("EntityAddressStateOrProvince", "Ohio")}</div>
    <table><tr><td>Title of each class<td>Trading symbol
      <tr><td>{tag("Security12bTitle", "Common Stock", "a")}<td>{tag("TradingSymbol", "CRVN", "a")}
      <tr><td>{tag("Security12bTitle", "2% Notes", "b")}<td>{tag("TradingSymbol", "CRVN28", "b")}
    </table><div>Corvane Flow, Inc. makes pumps.</div>{body}</body></html>"""
    return Document("u", html.encode(), "text/html")


SIGNATURES = """<div>The registrant has duly caused this report to be signed.</div>
<div>Date: March 5, 2024</div><table>
<tr><td>/s/ ADA VOSS<td>Chair of the Board and<br>Chief Executive Officer<td>March 5, 2024
<tr><td>Ada Voss<td>(Principal Executive Officer)
<tr><td>/s/ Li Wen<td>Director<td>March 5, 2024</table>"""


@pytest.mark.parametrize("rough", [False, True])
def test_the_filer_is_the_subject_and_starts_the_title(rough):
    page = parse(filing(SIGNATURES), rough=rough)
    assert (page.subject, page.title) == ("Corvane Flow, Inc.", "Corvane Flow, Inc. Form 10-K")
    assert (page.published, page.rough) == (date(2024, 3, 5), False)


def test_the_cover_gives_the_seat_and_the_shares_symbol():
    assert stated(filing(), "company_location", "location") == [("Dayton, Ohio",)]
    assert stated(filing(), "company_ticker", "ticker") == [("CRVN",)]


def test_tagged_revenue_is_the_whole_companys_by_its_own_fiscal_year():
    body = f"""<table><tr><td>($ in millions)<td>2023
    <tr><td>Revenue<td>{amount("300", "part")}</table>
    <div>It had ${amount("940")} million, after ${amount("810", "before")} million.</div>"""
    found = stated(filing(body), "company_revenue", "revenue", "fiscal_year", "period")
    assert found == [(940e6, 2023, "year"), (810e6, 2022, "year")]


def test_officers_come_from_their_table_and_the_signatures():
    officers = """<div>/s/ Ash and Oak LLP</div><div>Our officers are appointed by the board.</div>
    <table><tr><td>Name<td>Age<td>Position<tr><td>Tom Ash<td>51<td>CEO, Corvane Europe</table>"""
    assert stated(filing(officers + SIGNATURES), "person_career", "person", "position") == [
        ("Tom Ash", "CEO, Corvane Europe"),
        ("Ada Voss", "Chair of the Board"),
        ("Ada Voss", "Chief Executive Officer"),
        ("Li Wen", "Director"),
    ]


def test_a_tags_scale_is_written_out_in_prose():
    body = f"<div>We paid ${amount('95,200', name='x:Paid', scale=3)} in cash.</div>"
    assert "We paid $95,200 thousand in cash." in parse(filing(body)).text


@pytest.mark.parametrize(
    "page_end",
    [
        "<div>47</div><hr/><div><a href='#toc'>Table of Contents</a></div>",
        '<div>Corvane | Form 10-K | 47</div><div style="page-break-after: always"></div>',
    ],
)
def test_a_page_end_cuts_no_sentence(page_end):
    body = f"<div>We bought Ashby Seals for $95.2</div>{page_end}<div>million in cash.</div>"
    assert "\nWe bought Ashby Seals for $95.2 million in cash.\n" in parse(filing(body)).text


@pytest.mark.parametrize("media_type", ["text/html", "text/plain"])
def test_a_cover_without_tags(media_type):
    lines = [
        *("FORM 8-K", "Date of Report (Date of earliest event reported): June 7, 2017"),
        *("Corvane Flow, Inc.", "(Exact name of registrant as specified in its charter)"),
    ]
    body = "<p>".join(lines) if media_type == "text/html" else "\n\n".join(lines)
    page = parse(Document("u", body, media_type))
    assert (page.title, page.published) == ("Corvane Flow, Inc. Form 8-K", date(2017, 6, 7))

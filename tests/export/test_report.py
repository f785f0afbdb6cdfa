import json
import os
import shutil
import subprocess
from datetime import date

import pytest
from lxml import html

from adhoc.export.files import write
from tests.session.helper import connect, deal, stocked, tell

JOIN = """SELECT acquired, product FROM acquisition JOIN company_product ON company = acquirer
          WHERE acquired = 'Zephyrine' ORDER BY 2"""
MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>'
# The report allows no script of its own, so a page around it does the clicking.
DRIVER = """<iframe src="report.html" width="1000" height="800" onload="
  const page = this.contentDocument;
  const seen = () => [...page.querySelectorAll('mark')]
    .filter(m => m.offsetHeight).map(m => m.innerText);
  const before = seen();
  page.querySelector('#answer summary').click();
  const line = page.querySelector('svg .line').getBBox();
  document.querySelector('pre').textContent = JSON.stringify([before, seen(), line.width > 100]);
"></iframe><pre></pre>"""


def page_of(db, sql, folder):
    write(db.sql(sql), path := folder / "report.html", db)
    return html.parse(path).getroot()


def test_a_joined_row_holds_the_quotes_of_both_sides(db, tmp_path):
    page = page_of(db, JOIN, tmp_path)
    assert [body.xpath(".//mark/text()") for body in page.xpath("//tbody")] == [
        ["Norvane", "Zephyrine", "Norvane", "Atlas"],
        ["Norvane", "Zephyrine", "Norvane", "Ledgerline"],
    ]
    assert page.xpath("//pre/text()") == [JOIN]
    assert page.xpath("//dt[.='Gathered']/following::dd[1]/text()") == [str(date.today())]
    assert page.xpath("//svg/@aria-label") == ["3 facts found in 3.0 s"]


def test_the_title_and_the_answer_come_before_the_sql(db, tmp_path):
    sql = "SELECT company, employees, founded FROM companies"
    write(db.sql(sql), path := tmp_path / "report.html", db, title="Staff <b>")
    page = html.parse(path)
    assert [part.tag for part in page.xpath("//h1 | //table | //pre")] == ["h1", "table", "pre"]
    assert page.xpath("//title/text() | //h1/text()") == ["Staff <b>"] * 2
    assert page.xpath("//td[@data-name]/text()") == ["Norvane", "4,200", "1998"]
    assert page_of(db, sql, tmp_path).xpath("//h1/text()") == ["Companies"]


def test_edits_are_marked_and_each_detail_has_its_quote(mended, tmp_path):
    page = page_of(mended, "SELECT acquired, price FROM acquisition ORDER BY 1", tmp_path)
    rows = page.xpath("//tbody")
    marks = [row.xpath("tr[1]//*[@class='edit']/text()") for row in rows]
    assert marks == [["price corrected"], ["added"], [], []]
    assert page.xpath("//ins/text()") == ["400,000,000"]

    def source(detail):
        return rows[2].xpath(f".//figcaption[contains(b, '{detail}')]/a/@href")

    assert source("price") == ["https://news.example/price"]
    assert source("status") == ["https://news.example/quillbase2"]


def test_coverage_names_the_company_that_was_taken_or_those_that_fit(tmp_path):
    with stocked() as db:
        for buyer in ("Gilvane Motors", "Gilvane Foods", "Tessaly Marine"):
            deal(db, buyer, f"Ostlund {len(buyer)}", buyer.replace(" ", "-"))
        sql = "FROM acquisition WHERE acquirer IN ('Gilvane', 'TESSALY MARINE')"
        page = page_of(db, sql, tmp_path)
    assert page.xpath("//*[@id='coverage']//summary/text() | //li/text()") == [
        "Found: 1",
        "TESSALY MARINE → Tessaly Marine ",
        "Fits several companies: 1",
        "Gilvane → Gilvane Foods or Gilvane Motors ",
    ]


def test_a_run_gives_its_coverage(tmp_path):
    with connect() as db:
        sql = "SELECT year FROM company_founded WHERE company IN ('Quillbase', 'Nonesuch')"
        for within in ("", " WITHIN 0s"):
            page = page_of(db, sql + within, tmp_path)
            assert page.xpath("//*[@id='coverage']//summary/text() | //li/text()") == [
                "Found: 1",
                "Quillbase ",
                "Searched, nothing found: 1",
                "Nonesuch ",
            ]


def test_page_text_stays_text(tmp_path):
    with stocked() as db:
        quote, url = f"Corvessa sells {MARKUP}.", "javascript:alert(1)"
        tell(db, "company_product", quote, url, company="Corvessa", product=MARKUP)
        sql = f"""SELECT product AS "<i>", url FROM company_product
                  WHERE company IN ('Corvessa', '{MARKUP}')"""
        page = page_of(db, sql, tmp_path)
    assert not page.xpath("//script | //img | //i | //a | //link | //*[@src]")
    assert page.xpath("//mark/text()") == ["Corvessa", MARKUP]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_row_opens_in_chromium(db, tmp_path):
    page_of(db, JOIN, tmp_path)
    (driver := tmp_path / "driver.html").write_text(DRIVER)
    flags = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom
               --disable-background-networking --disable-component-update
               --allow-file-access-from-files"""
    as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    profile = f"--user-data-dir={tmp_path / 'profile'}"
    command = ["chromium", *flags.split(), *as_root, profile, driver.as_uri()]
    dom = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout
    before, after, has_plot = json.loads(html.fromstring(dom).xpath("//pre/text()")[0])
    assert (before, after, has_plot) == ([], ["Norvane", "Zephyrine", "Norvane", "Atlas"], True)

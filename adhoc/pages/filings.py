"""An SEC filing in HTML. All of it is main text, and "we" in it is the filer."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from lxml.html import HtmlElement

from adhoc.pages.content import Line, PageContent, stated
from adhoc.pages.covers import cover_lines, read_cover, usual_case
from adhoc.pages.html_lines import html_tree, lines_of
from adhoc.pages.html_marks import drop_marks
from adhoc.pages.html_tables import FlatRows
from adhoc.pages.pagination import drop_running_lines, mend_sentences, plain_text
from adhoc.pages.signatures import signature_rows, signed_on, signers
from adhoc.pages.xbrl import TaggedFacts, write_out_scales

_PAGE_END = "\ue000"  # stands for a page's end until the tree has become lines
_BREAKS = (
    "//hr[not(ancestor::table)] | //*[contains(@style, 'break-') or contains(@style, 'BREAK-')]"
)
_BREAK_STYLE = re.compile(r"break-(before|after): ?(?:always|page)", re.IGNORECASE)
_ENVELOPE = re.compile(r"\A\s*<DOCUMENT>.{0,1000}?<TEXT>", re.DOTALL)


def read_filing(source: str, filed: date | None) -> PageContent | None:
    """None if it names no filer. Without the day on which it was filed, that of signing counts."""
    root = html_tree(_ENVELOPE.sub("", source))
    tagged = TaggedFacts(root)
    for element in list(root.iter("ix:header", "title")):
        element.drop_tree()
    drop_marks(root)
    write_out_scales(root)
    texts = lines_of(root)
    cover = read_cover(texts)
    if not (filer := tagged.text("EntityRegistrantName") or cover.filer):
        return None
    filer = usual_case(filer, text := "\n".join(texts))
    form, town = tagged.text("DocumentType") or cover.form, tagged.town or cover.town
    cover = replace(cover, filer=filer, form=form, town=town)
    signatures = signature_rows(root)
    published = filed or signed_on(signatures) or cover.reported
    day = published or tagged.period_end
    held_on = day.isoformat() if day else ""
    lines = [_as_officer(line, filer, held_on) for line in _body(root)]
    lines += [*cover_lines(cover, held_on), *tagged.lines(filer, held_on)]
    if not tagged.has_several_filers:  # A subsidiary's officers would pass for the parent's.
        for name, position in signers(signatures, filer, text).items():
            cells = (("Name", name), ("Position", position))
            lines.append(stated(f"Signed by {name}, {position}", cells, filer, held_on))
    return PageContent(lines, cover.title, published, filer)


def _body(root: HtmlElement) -> Iterator[Line]:
    rows = FlatRows(root)
    for element in root.xpath(_BREAKS):
        side = _BREAK_STYLE.search(element.get("style", ""))
        if (side or element.tag == "hr") and element.tag not in ("html", "body"):
            mark = root.makeelement("p")
            mark.text = _PAGE_END
            (element.addnext if side and side[1].lower() == "after" else element.addprevious)(mark)
    pages: list[list[Line]] = [[]]
    for line in rows.lines(root):
        if line.text == _PAGE_END:
            pages.append([])
        else:
            pages[-1].append(line)
    drop_running_lines(pages := [page for page in pages if page], plain_text)
    mend_sentences(pages := [page for page in pages if page])
    return (line for page in pages for line in page)


def _as_officer(line: Line, filer: str, held_on: str) -> Line:
    """The only people whose ages a filing lists are the filer's own officers and directors."""
    if len(line.records) != 1 or not any(label == "Age" for label, _ in line.records[0].cells):
        return line
    return Line(line.text, (line.records[0]._replace(about=filer, held_on=held_on),))

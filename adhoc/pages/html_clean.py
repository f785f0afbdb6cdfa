"""An HTML page's main text, fit to quote."""

import re
import warnings
from itertools import takewhile

from lxml.html import HtmlElement

from adhoc.names.search_names import untagged
from adhoc.pages.content import Line, PageContent
from adhoc.pages.fields import describes_company, infobox_lines
from adhoc.pages.html_head import Head
from adhoc.pages.html_lines import html_tree, is_links, lines_of
from adhoc.pages.html_marks import drop_marks
from adhoc.pages.html_tables import FlatRows, fields_of
from adhoc.pages.wikis import wiki_article

_WIKI_BOXES = {"reference", "references", "mw-editsection", "navbox", "hatnote"}
_BOX_NAME = re.compile(r"related|recommended|trending|most-?(?:read|popular)|more-?stories")
_TEASER = (
    r"(?:related(?: (?:stories|story|articles?|news|coverage|content|posts?|links|reading))?"
    r"|(?:read|see) (?:also|more|next)|also read|more (?:stories|news|on this(?: story)?)"
    r"|you (?:may|might) also like|recommended(?: for you)?|most (?:read|popular)"
    r"|trending(?: now)?|don[’']t miss)"
)
_TEASER_HEADING = re.compile(rf"{_TEASER}\W*", re.IGNORECASE)
_TEASER_LINE = re.compile(rf"\W{{0,2}}{_TEASER} ?[:>»|]", re.IGNORECASE)
_LONGEST_TEASER = 300
_LINKED_IN_TEASERS = 0.25


def read_html(source: str, head: Head) -> PageContent:
    root = html_tree(source)
    drop_marks(root)
    article = wiki_article(root) if head.is_wiki else None
    infoboxes = _take_out_boxes(root if article is None else article)
    _drop_teasers(root)
    rows = FlatRows(root if article is None else article)
    main = _main_text(root) if article is None else article
    title = head.title()
    subject, boxed = _read_infoboxes(infoboxes, title, head)
    # Infoboxes go last, since the opening paragraph says what a page is about.
    lines = [*([] if main is None else rows.lines(main)), *boxed]
    return PageContent(lines, title, head.published(), subject)


def _main_text(root: HtmlElement) -> HtmlElement | None:
    with warnings.catch_warnings():
        # For its downloader, which we don't use.
        warnings.filterwarnings("ignore", "SOCKS support in urllib3")
        from trafilatura import bare_extraction
        from trafilatura.settings import Document as Extraction

    found = bare_extraction(root, include_comments=False)
    return found.body if isinstance(found, Extraction) else None


def _read_infoboxes(boxes: list[HtmlElement], title: str, head: Head) -> tuple[str, list[Line]]:
    """The company that the first one is about, and the lines of all."""
    subject, lines = "", []
    edited = head.last_edited() if boxes else None
    for box in boxes:
        fields = fields_of(box)
        captions = box.xpath("caption | .//th[contains(@class, 'above')]")
        company = caption = next((line for each in captions for line in lines_of(each)), "")
        if not describes_company(fields):
            company = ""
        elif box is boxes[0]:
            # An encyclopedia's title is the usual name, and its caption the legal one.
            subject = company = caption if caption and not head.is_wiki else untagged(title)[0]
        if caption:
            fields = [("Name", caption), *(field for field in fields if field != ("", caption))]
        lines += infobox_lines(fields, company, edited.isoformat() if edited else "")
    return subject, lines


def _take_out_boxes(root: HtmlElement) -> list[HtmlElement]:
    """Removes menus and boxes, of which trafilatura keeps some. Returns the infoboxes."""
    infoboxes: list[HtmlElement] = []
    for element in root.xpath(".//*[@class or @id or @role or self::nav][not(self::body)]"):
        names = f"{element.get('class', '')} {element.get('id', '')}".lower()
        if element.tag == "table" and "infobox" in names:
            infoboxes.append(element)
        elif not _is_menu_or_box(element, names):
            continue
        element.drop_tree()
    return infoboxes


def _is_menu_or_box(element: HtmlElement, names: str) -> bool:
    if element.tag == "nav" or element.get("role") == "navigation":
        suspect = is_links(element, _LINKED_IN_TEASERS)
    elif _BOX_NAME.search(names):
        suspect = element.tag not in ("a", "span") and is_links(element, _LINKED_IN_TEASERS)
    else:
        suspect = element.tag != "a" and not _WIKI_BOXES.isdisjoint(names.split())
    return suspect and element.find(".//h1") is None


def _drop_teasers(root: HtmlElement) -> None:
    """Those that only their words give away: "Related: ...", or links under "Read more"."""
    for element in list(root.iter("h2", "h3", "h4", "h5", "h6", "p", "li")):
        text = element.text_content().strip()
        if len(text) > _LONGEST_TEASER or element.getparent() is None:
            continue
        if _TEASER_HEADING.fullmatch(text):
            for teaser in [*takewhile(_is_teaser, element.itersiblings()), element]:
                teaser.drop_tree()
        elif _TEASER_LINE.match(text) and element.find(".//a") is not None:
            element.drop_tree()


def _is_teaser(element: HtmlElement) -> bool:
    """The story itself may go on after a box, in a paragraph with a link or two."""
    return is_links(element, 0.8 if element.tag == "p" else _LINKED_IN_TEASERS)

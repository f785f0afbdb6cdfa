"""An HTML page's main text, fit to quote."""

import re
import warnings
from itertools import takewhile

from lxml.html import HtmlElement

from adhoc.pages.html_lines import flatten_rows, is_links, lines_of

with warnings.catch_warnings():
    # For its downloader, which we don't use.
    warnings.filterwarnings("ignore", "SOCKS support in urllib3")
    from trafilatura import bare_extraction, load_html
    from trafilatura.settings import Document as Extraction

_WIKI_FURNITURE = {"reference", "references", "mw-editsection", "navbox", "hatnote"}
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


def clean_text(html: str) -> str:
    # The doctype keeps trafilatura from refusing a page that is only a fragment.
    root = load_html(html if "html" in html[:50].lower() else f"<!doctype html>{html}")
    if root is None:
        return ""
    infoboxes = _take_out_boxes(root)
    _drop_teasers(root)
    for part in (root, *infoboxes):
        flatten_rows(part)
    found = bare_extraction(root, include_comments=False)
    main = [found.body] if isinstance(found, Extraction) else []
    # Infoboxes go last, since the opening paragraph says what a page is about.
    return "\n".join(line for part in (*main, *infoboxes) for line in lines_of(part))


def _take_out_boxes(root: HtmlElement) -> list[HtmlElement]:
    """Removes menus and boxes, of which trafilatura keeps some. Returns the infoboxes."""
    infoboxes = []
    for element in root.xpath("body//*[@class or @id or @role or self::nav]"):
        names = f"{element.get('class', '')} {element.get('id', '')}".lower()
        if element.tag == "table" and "infobox" in names:
            infoboxes.append(element)
        elif not _is_furniture(element, names):
            continue
        element.drop_tree()
    return infoboxes


def _is_furniture(element: HtmlElement, names: str) -> bool:
    if element.tag == "nav" or element.get("role") == "navigation":
        suspect = is_links(element, _LINKED_IN_TEASERS)
    elif _BOX_NAME.search(names):
        suspect = element.tag not in ("a", "span") and is_links(element, _LINKED_IN_TEASERS)
    else:
        suspect = element.tag != "a" and not _WIKI_FURNITURE.isdisjoint(names.split())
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

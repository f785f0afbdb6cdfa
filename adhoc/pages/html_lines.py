"""Markup to lines: one for each paragraph, list item and table row."""

from lxml.etree import iterwalk
from lxml.html import HtmlElement, HTMLParser, document_fromstring

CELLS = ("td", "th", "cell")
_BLOCKS = {
    *("address", "article", "blockquote", "br", "caption", "dd", "div", "dl", "dt", "hr", "li"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "ol", "p", "pre", "section", "table", "tr", "ul"),
    *("body", "head", "item", "lb", "list", "quote", "row"),  # trafilatura's own
}
_UNSEEN = ("script", "style", "template")


def html_tree(source: str) -> HtmlElement:
    """As bytes, since lxml refuses text that declares an encoding."""
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # The tail gives even an empty page a body.
    return document_fromstring(f"{source}<p>".encode(errors="replace"), parser)


def lines_of(root: HtmlElement) -> list[str]:
    """A line break in the source is only a space, as in a browser."""
    lines: list[list[str]] = [[]]
    for event, element in iterwalk(root, events=("start", "end", "comment")):
        if (tag := element.tag) in _BLOCKS:
            lines.append([])
        elif tag in CELLS:
            lines[-1].append(" ")
        if event != "start":
            lines[-1].append("" if element is root else element.tail or "")
        elif tag not in _UNSEEN:
            lines[-1].append(element.text or "")
    return [" ".join(words) for pieces in lines if (words := "".join(pieces).split())]


def is_links(element: HtmlElement, share: float) -> bool:
    """Whether links hold more than this share of its text."""
    return sum(map(_length, element.iter("a"))) > share * _length(element)


def _length(element: HtmlElement) -> int:
    return len("".join(element.text_content().split()))

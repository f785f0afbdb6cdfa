"""Takes out of HTML what no reader takes for text: footnote marks, hidden and struck-out words."""

import re

from lxml.etree import strip_elements
from lxml.html import HtmlElement

_HIDDEN = re.compile(r"display:none|visibility:hidden")
_STRUCK = "line-through"
_RAISED = re.compile(r"vertical-align:(?:super|text-top)|position:relative;.*?(?<![-\w])top:-")
_CLASS_RULE = re.compile(r"(?<![^};,/])\s*(?:span|sup|a)?\.([\w-]+)\s*\{([^{}]*)\}")
_UNSEEN_CLASSES = {"sortkey", "sr-only", "visually-hidden", "screen-reader-text"}
_NOTE_LINK = re.compile(r"#.*(?:fn|ftn|note)", re.IGNORECASE)
_ONE_MARK = r"[\[(]?(?:\d{1,3}|[a-z]|[*†‡§]{1,3}|(?:note|nb) ?\d{1,3})[\])]?"
_MARK = re.compile(rf"(?:{_ONE_MARK}(?:[,–] ?| )?){{1,4}}")
_TAKES_POWER = re.compile(r"(?:(?:\d|\b)(?:[ck]?m|ft)|[×x] ?10)$")
_INLINE = {"span", "font", "a", "small", "b", "i", "em", "strong", "sup"}
_DROPPED = "adhoc-dropped"
_CANDIDATES = (
    "body//*[@style or @hidden or self::sup or self::s or self::del or self::strike"
    " or self::small or (self::a and starts-with(@href, '#')) or (self::span and @class)]"
)


def drop_marks(root: HtmlElement) -> None:
    rules = dict(_CLASS_RULE.findall("}".join(root.xpath("//style/text()"))))
    for element in root.xpath(_CANDIDATES):
        is_inline = element.tag in _INLINE
        classes = element.get("class", "").split() if is_inline else ()
        style = ";".join([element.get("style", ""), *(rules.get(name, "") for name in classes)])
        style = style.replace(" ", "").lower()
        if element.tag in ("s", "del", "strike") or _STRUCK in style:
            element.tag = _DROPPED
        elif "hidden" in element.attrib or _HIDDEN.search(style) or _UNSEEN_CLASSES & {*classes}:
            # Whole paragraphs are a tab or a "read more".
            if element.find(".//p") is None:
                element.tag = _DROPPED
        elif is_inline and _is_raised(element, style):
            _drop_if_mark(element)
        elif element.tag == "div" and re.search("display:inline(?!-)", style):
            element.tag = "span"
        elif is_inline and "display:block" in style:
            element.tag = "div"
        elif element.tag == "small" and (element.text or "")[:1].isdigit():
            is_mark = _MARK.fullmatch(element.text) and len(element.text) < 3 and not len(element)
            element.text = "" if is_mark and _before(element)[-1:].strip() else f" {element.text}"
    strip_elements(root, _DROPPED, with_tail=False)  # One at a time, each would copy its paragraph.


def _is_raised(element: HtmlElement, style: str) -> bool:
    is_note = _NOTE_LINK.match(element.get("href", "")) or "footnote" in element.get("class", "")
    return element.tag == "sup" or bool(is_note or _RAISED.search(style))


def _before(element: HtmlElement) -> str:
    previous = element.getprevious()
    return (element.getparent().text if previous is None else previous.tail) or ""


def _drop_if_mark(element: HtmlElement) -> None:
    text = element.text_content().strip()
    before = _before(element)
    if text.isdigit() and _TAKES_POWER.search(before[-5:]) and not re.search(r"[$€£]", before[-9:]):
        element.text = f"^{element.text or ''}"
    elif text.startswith("[") or (_MARK.fullmatch(text) and not re.search("[a-z]{2}$", text)):
        element.tag = _DROPPED

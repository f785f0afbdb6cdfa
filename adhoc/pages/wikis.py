"""The article on a MediaWiki page, which its markup sets apart exactly."""

import re
from itertools import takewhile

from lxml.html import HtmlElement

_NOT_ARTICLE = {
    *("toc", "thumb", "gallery", "sidebar", "vertical-navbox", "metadata", "noprint", "reflist"),
    *("refbegin", "printfooter", "shortdescription"),
    *("mw-editsection", "mw-ref", "mw-cite-backlink"),
}
_APPENDIX = re.compile(r"references|notes|see also|further reading|external links|sources")


def wiki_article(root: HtmlElement) -> HtmlElement | None:
    """Without its pictures, notices and closing lists of sources and links."""
    found = root.xpath("//*[@id='mw-content-text']") or root.find_class("mw-parser-output")
    if not found:
        return None
    article = found[0]
    for element in article.xpath(".//*[@class or self::figure]"):
        if element.tag == "figure" or not _NOT_ARTICLE.isdisjoint(element.get("class").split()):
            element.drop_tree()
    for heading in list(article.iter("h2")):
        if _APPENDIX.fullmatch(heading.text_content().strip().lower()):
            if "mw-heading" in heading.getparent().get("class", ""):
                heading = heading.getparent()
            for element in [*takewhile(_is_within_section, heading.itersiblings()), heading]:
                element.drop_tree()
    return article


def _is_within_section(element: HtmlElement) -> bool:
    return next(element.iter("h2"), None) is None

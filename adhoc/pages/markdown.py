"""Markdown, without its marks."""

import re
from datetime import date

from markdown_it import MarkdownIt
from resiliparse.parse.html import HTMLTree

from adhoc.pages.dates import read_date
from adhoc.pages.html_lines import all_text

_FRONT_MATTER = re.compile(r"--- *\n(\w+:.*?)\n--- *(?:\n|$)", re.DOTALL)
_FIELD = re.compile(r"^(\w+):(.*)$", re.MULTILINE)


def read_markdown(source: str) -> tuple[str, str, date | None]:
    """Its title, text and date."""
    fields = {}
    if front := _FRONT_MATTER.match(source):
        fields = {name.lower(): value.strip(" \"'") for name, value in _FIELD.findall(front[1])}
        source = source[front.end() :]
    html = MarkdownIt().enable(["table", "strikethrough"]).render(source)
    tree = HTMLTree.parse(html)
    heading = tree.document.query_selector("h1")
    title = fields.get("title") or (heading.text if heading else "")
    return title, all_text(tree), read_date(fields.get("date", ""))

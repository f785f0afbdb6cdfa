"""Markdown, without its marks."""

import re

from markdown_it import MarkdownIt

from adhoc.pages.content import PageContent
from adhoc.pages.dates import read_date
from adhoc.pages.html_lines import html_tree
from adhoc.pages.html_marks import drop_marks
from adhoc.pages.html_tables import FlatRows

_FRONT_MATTER = re.compile(r"--- *\n(\w+:.*?)\n--- *(?:\n|$)", re.DOTALL)
_FIELD = re.compile(r"^(\w+):(.*)$", re.MULTILINE)


def read_markdown(source: str) -> PageContent:
    fields = {}
    if front := _FRONT_MATTER.match(source):
        fields = {name.lower(): value.strip(" \"'") for name, value in _FIELD.findall(front[1])}
        source = source[front.end() :]
    root = html_tree(MarkdownIt().enable(["table", "strikethrough"]).render(source))
    drop_marks(root)
    title = fields.get("title") or root.xpath("string(//h1)")
    return PageContent(FlatRows(root).lines(root), title, read_date(fields.get("date", "")))

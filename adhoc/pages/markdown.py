"""Markdown, without its marks."""

import re
from datetime import date

from lxml.html import document_fromstring
from markdown_it import MarkdownIt

from adhoc.pages.dates import read_date
from adhoc.pages.html_lines import flatten_rows, lines_of

_FRONT_MATTER = re.compile(r"--- *\n(\w+:.*?)\n--- *(?:\n|$)", re.DOTALL)
_FIELD = re.compile(r"^(\w+):(.*)$", re.MULTILINE)


def read_markdown(source: str) -> tuple[str, str, date | None]:
    """Its title, text and date."""
    fields = {}
    if front := _FRONT_MATTER.match(source):
        fields = {name.lower(): value.strip(" \"'") for name, value in _FIELD.findall(front[1])}
        source = source[front.end() :]
    html = MarkdownIt().enable(["table", "strikethrough"]).render(source)
    root = document_fromstring(f"<body>{html}</body>")
    flatten_rows(root)
    title = fields.get("title") or root.xpath("string(//h1)")
    return title, "\n".join(lines_of(root)), read_date(fields.get("date", ""))

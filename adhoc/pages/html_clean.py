"""An HTML page's main text, fit to quote."""

from trafilatura import extract


def clean_text(html: str) -> str:
    return extract(html, include_comments=False) or ""

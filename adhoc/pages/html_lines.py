"""Turns the rows of HTML tables and definition lists into lines that can be read alone."""

from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import HTMLTree


def all_text(tree: HTMLTree) -> str:
    text: str = extract_plain_text(tree, list_bullets=False, alt_texts=False)
    return text

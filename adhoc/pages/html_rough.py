"""An HTML page's main text, cheaply: good enough to rank, not to quote."""

from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import HTMLTree


def rough_text(tree: HTMLTree) -> str:
    text: str = extract_plain_text(tree, main_content=True, list_bullets=False, alt_texts=False)
    # A page whose text the heuristics miss would never be ranked high enough to be cleaned.
    if len(text) < 200:
        text = extract_plain_text(tree, list_bullets=False, alt_texts=False)
    return text

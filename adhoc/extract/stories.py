"""A page's opening paragraph, and the story that it tells."""

import hashlib
import re
from itertools import islice

from adhoc.model.page import Page
from adhoc.values.words import stems

LINE = re.compile(r"[^\n\f]+")
_DATELINE = re.compile(
    r"""^.{0,160}?(?: /\s?PRNewswire[\w-]*\s?/ | /[\w-]{4,30}/(?=\s*[-–—])
      | \([A-Z][\w ]{1,24}\)(?=\s*[-–—:]) )[-–—:\s]*
      | ^(?:[A-Z\d][\w.,/'’]*\s|(?:and|&)\s){0,11}[A-Z\d][\w.,/'’]*(?:\s*(?:--|[–—])|\s-|:)\s*
    """,
    re.VERBOSE,
)
_FURNITURE = re.compile(
    r"©|\b(?:cookies|subscribe|newsletter|sign up|javascript|all rights reserved|copyright"
    r"|republished|reprinted|syndicated|originally (?:published|appeared)|editor['’]s note"
    r"|this (?:article|story|content|site|website))\b",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[.!?。][\"”’')\s]*(?:\[\d+\])*$")
_PROSE_WORDS = 8
_STORY_WORDS = 25
_LINES_SEARCHED = 200


def opening(page: Page) -> list[str]:
    """The first paragraphs of prose, enough to tell stories apart: no headline, byline or menu."""
    paragraphs, words = [], 0
    for match in islice(LINE.finditer(page.text), _LINES_SEARCHED):
        line = match[0].strip()
        count = len(without_dateline(line).split())
        is_whole = _SENTENCE_END.search(line[-40:]) and not line.partition(" ")[0].islower()
        is_prose = count >= _PROSE_WORDS and is_whole
        if is_prose and line != page.title and not _FURNITURE.search(line[:400]):
            paragraphs.append(line)
            if (words := words + count) >= _STORY_WORDS:
                break
    return paragraphs


def without_dateline(paragraph: str) -> str:
    return _DATELINE.sub("", paragraph, count=1)


def story_of(page: Page, paragraphs: list[str]) -> int:
    """Copies change a story's title, dateline and ending, and leave its opening alone.

    A hash of the whole text would part them, and a sample of it would join the releases of one
    company, which share their closing paragraphs.
    """
    words = stems(" ".join(map(without_dateline, paragraphs)) or page.text)
    digest = hashlib.blake2b(" ".join(words).encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)

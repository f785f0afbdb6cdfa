"""The words around a mention that about() is judged by."""

import re
from collections.abc import Sequence
from itertools import islice

from adhoc.extract.naming.runs import SENTENCE_BREAK, core
from adhoc.model.page import Page, Passage
from adhoc.values.words import stems

REACH = 2000
"""Characters of a paragraph that count on each side of a place: some pages are one long line."""
MOST_PARAGRAPHS = 8
_BREAK = re.compile(r"[\n\f]")
_APPOSITION = re.compile(
    r"(?: ?\([^()]*\))*,? ?(?:[,–—] ?(?:an?|the|one|which)\b|(?:is|was) an?\b)"
)


def paragraph_at(text: str, start: int, end: int) -> str:
    left = text[max(0, start - REACH) : start].rpartition("\n")[2].rpartition("\f")[2]
    return left + text[start:end] + _BREAK.split(text[end : end + REACH], maxsplit=1)[0]


def stems_about(
    page: Page, passage: Passage, topical: Sequence[str], others: Sequence[str]
) -> frozenset[str]:
    """The stems that tell of the topical names or of the fact, and not of its other parties."""
    wanted, unwanted = _any_of(topical), _any_of(others)
    places = [match.span() for match in islice(wanted.finditer(page.text), MOST_PARAGRAPHS)]
    places.append((passage.start, passage.start + len(passage.sentence)))
    paragraphs = {page.title, *(paragraph_at(page.text, *place) for place in places)}
    kept = []
    for paragraph in paragraphs:
        is_on_topic = False  # a sentence that names nobody goes on from the one before
        for sentence in SENTENCE_BREAK.split(paragraph):
            if wanted.search(sentence) or sentence in passage.sentence:
                is_on_topic = True
            elif unwanted.search(sentence):
                is_on_topic = False
            if is_on_topic:
                kept.append(_without_others(sentence, wanted, unwanted))
    return frozenset(stems("\n".join([*topical, *kept])))


def _any_of(names: Sequence[str]) -> re.Pattern[str]:
    """Matches each name, whole or cut short at any word."""
    patterns = []
    for name in names:
        if words := [re.escape(word) for word in name.replace(",", "").split() if core(word)]:
            # A pattern that starts with plain text is searched for many times quicker.
            words[0] += rf"(?<!\w{words[0]})"
            patterns.append("(?:[ ,]+".join(words) + ")?" * (len(words) - 1))
    return re.compile(rf"(?:{'|'.join(patterns) or '(?!)'})(?!\w)")


def _without_others(sentence: str, wanted: re.Pattern[str], unwanted: re.Pattern[str]) -> str:
    """Cuts each other party out, with the words ahead of it in its clause and its apposition."""
    kept = []
    for piece in wanted.split(sentence):
        if other := unwanted.search(piece):
            ahead, after = piece[: other.start()].rpartition(",")[0], piece[other.end() :]
            if apposition := _APPOSITION.match(after):
                _, comma, rest = after[apposition.end() :].rpartition(",")
                after = rest if comma else ""
            piece = f"{ahead} {unwanted.sub(' ', after)}"
        kept.append(piece)
    return " ".join(kept)

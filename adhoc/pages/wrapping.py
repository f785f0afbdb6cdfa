"""Joins hard-wrapped lines into paragraphs, and leaves all other text as it is."""

import re
from itertools import pairwise

_NARROWEST = 24
_WIDEST = 160
_FULL = 0.8
"""Of the usual width. Below 1, since lines in proportional type differ in length."""

_ITEM = re.compile(r"\s*(?:[-*•·▪●◦–]\s|\(?(?:\d{1,2}|[a-z])[.)]\s|[A-Z][\w ]{1,24}: |[-=_*]{3})")
FINAL_STOP = re.compile(r"""[.!?:;]["'”’)\]]*$""")
_COLUMNS = re.compile(r"\w {3,}\S|\S\t|\|")
_HYPHENATED = re.compile(r"\w-$")


def unwrap(text: str) -> str:
    lines = [line.rstrip() for line in text.split("\n")]
    width = _wrap_width(lines)
    if width is None:
        return text
    parts = [lines[0]]
    for line, following in pairwise(lines):
        if _continues(line, following, width):
            parts += ["" if _HYPHENATED.search(line) else " ", following.lstrip()]
        else:
            parts += ["\n", following]
    return "".join(parts)


def _wrap_width(lines: list[str]) -> int | None:
    """The width at which the text was wrapped, if its full lines break off in mid-sentence."""
    if sum(len(line) for line in lines if len(line) > _WIDEST) > sum(map(len, lines)) / 2:
        return None
    pairs = [(a, b) for a, b in pairwise(lines) if _NARROWEST <= len(a) <= _WIDEST and b]
    if not pairs:
        return None
    width = sorted(len(line) for line, _ in pairs)[len(pairs) * 3 // 4]
    full = [(a, b) for a, b in pairs if _is_full(a, b, width) and not _ITEM.match(b)]
    broken = [(a, b) for a, b in full if not FINAL_STOP.search(a)]
    # Headings and list items also lack a full stop, but prose alone goes on in lower case.
    running = sum(_runs_on(a, b) for a, b in broken)
    is_prose = any(FINAL_STOP.search(line) for line in lines)
    if is_prose and running and len(broken) >= len(full) / 2 and running >= len(broken) / 4:
        return width
    return None


def _is_full(line: str, following: str, width: int) -> bool:
    return len(line) + 1 + len(following.split(maxsplit=1)[0]) > _FULL * width


def _runs_on(line: str, following: str) -> bool:
    last_word = line.rpartition(" ")[2]
    hanging = last_word in ("a", "an", "and", "at", "by", "for", "in", "of", "the", "to", "with")
    return hanging or line.endswith(",") or following.split(maxsplit=1)[0].islower()


def _continues(line: str, following: str, width: int) -> bool:
    if not line or not following or len(line) > _WIDEST:
        return False
    if _ITEM.match(following) or _COLUMNS.search(line):
        return False
    if FINAL_STOP.search(line):
        starts_paragraph = _indent(following) > _indent(line)
        return not starts_paragraph and _is_full(line, following, width)
    return _is_full(line, following, width) or (
        len(line) >= _NARROWEST and _runs_on(line, following)
    )


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
